"""An encoder's vectors, against its network run by hand."""

import json
import sys

import numpy as np
import pytest
from skip_policy import require_onnx_runtime

from termwise import TermwiseError, TextClassifier
from termwise.encoder.network import encode, load
from termwise.encoder.source import Source

TEXT = "My unaffordable café, 很好!"
TOKENS = [["my"], ["una", "##ff", "##ord", "##able"], ["cafe"], [","], ["[UNK]", "[UNK]"], ["!"]]


def by_hand(folder, tokens):
    import onnxruntime

    numbers = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    ids = np.array([[numbers[token] for token in ["[CLS]", *tokens, "[SEP]"]]])
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    session = onnxruntime.InferenceSession(folder / "onnx/model_quantized.onnx")
    return session.run(None, inputs)[0][0]


@pytest.mark.parametrize(
    ("flag", "pool"),
    [
        ("mean_tokens", lambda vectors: vectors.mean(axis=0)),
        ("max_tokens", lambda vectors: vectors.max(axis=0)),
        ("cls_token", lambda vectors: vectors[0]),
    ],
)
def test_the_models_own_pooling_and_length_are_followed(copy_encoder, tmp_path, flag, pool):
    settings = {
        "1_Pooling/config.json": {"pooling_mode_lasttoken": False, f"pooling_mode_{flag}": True},
        "sentence_bert_config.json": {"max_seq_length": 5},
    }
    own = Source.find(str(copy_encoder(tmp_path, settings)))
    vectors, is_cut = encode(own, ["the card came late", "The card  came", " "])
    expected = pool(by_hand(tmp_path, ["the", "card", "came"]))
    expected /= np.linalg.norm(expected)
    np.testing.assert_allclose(vectors, [expected, expected, 0 * expected], atol=1e-5)
    assert is_cut.tolist() == [True, False, False]


def test_each_word_gets_its_own_tokens(encoder_source, copy_encoder, tmp_path):
    vectors = by_hand(copy_encoder(tmp_path), [token for word in TOKENS for token in word])
    sizes = np.array([len(word) for word in TOKENS])
    expected = np.add.reduceat(vectors[1:-1], sizes.cumsum() - sizes)
    parts, shares = load(encoder_source).split(TEXT, [2, 15, 20, 21, 24, 25])
    np.testing.assert_allclose(parts, expected / np.linalg.norm(vectors.sum(axis=0)), atol=1e-5)
    np.testing.assert_allclose(shares, sizes / sizes.sum())


def test_a_vector_does_not_depend_on_the_other_texts(encoder_source):
    texts = [f"{TEXT} {'again ' * (k % 7)}{k}" for k in range(130)]
    together = encode(encoder_source, texts).vectors
    for row in (0, 70, 129):
        assert np.array_equal(encode(encoder_source, [texts[row]]).vectors[0], together[row])


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"modules.json": [{"type": "their_code.Dense"}]}, "does not run its Dense module"),
        ({"1_Pooling/config.json": {"pooling_mode": "weightedmean"}}, "pools by weightedmean"),
        ({"onnx/model_quantized.onnx": "a Git LFS pointer"}, "cannot be used"),
        ({"tokenizer.json": []}, "cannot be used"),
    ],
)
def test_what_cannot_be_followed_is_refused(copy_encoder, tmp_path, more, message):
    with pytest.raises(TermwiseError, match=message):
        load(Source.find(str(copy_encoder(tmp_path, more))))


def test_errors_say_what_to_do(tmp_path):
    def fit(encoder):
        TextClassifier(encoder=encoder).fit([f"a {k}" for k in range(20)], [0, 1] * 10)

    require_onnx_runtime()
    with pytest.raises(TermwiseError, match="exported to ONNX"):
        fit(tmp_path)
    with pytest.raises(TermwiseError, match="use a folder that exists"):
        fit(tmp_path / "missing")


def test_missing_onnx_runtime_gets_the_remedy_for_this_python(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    remedy = (
        "use Python 3.14" if sys.version_info >= (3, 15) else "install termwise's encoder extra"
    )
    with pytest.raises(TermwiseError, match=remedy):
        TextClassifier(encoder=tmp_path).fit([f"a {k}" for k in range(20)], [0, 1] * 10)
