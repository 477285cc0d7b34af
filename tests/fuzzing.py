"""Run by test_model_file.py in a process of its own, where the kernels check every index."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import PLAIN, fitted, reviews, topics
from test_model_file import VERSION_1

from termwise import TermwiseError
from termwise.explanation.texts import explain
from termwise.features.documents import Documents
from termwise.features.ngrams import _fill_slots
from termwise.features.tokens import normalize, split
from termwise.features.word2vec import train_word2vec
from termwise.model import Model
from termwise.params import Word2VecParams
from termwise.runtime.storage import read_arrays, write_arrays

ANY_TEXT = st.text(
    st.characters(exclude_categories=[]) | st.sampled_from("ab .\n\u0301İ好"), max_size=40
)
MODEL = Model.load(VERSION_1)


def test_the_checks_are_on():
    with pytest.raises(IndexError):
        _fill_slots(np.arange(3), np.empty(0, np.int32))


@settings(max_examples=300)
@given(ANY_TEXT | st.sampled_from(["not good", "awful"]), ANY_TEXT)
def test_any_text_is_tokenized_and_explained(start, end):
    text = f"{start} {end}"
    pieces = normalize(text).replace("␣", " ").encode(errors="replace").decode().split()
    assert split([text], "pieces") == [pieces]
    explanation = explain(MODEL, text)
    assert normalize("".join(piece for piece, _ in explanation.pieces)) == normalize(text)
    for parts in (explanation.contributions, explanation.pieces):
        total = explanation.intercept + sum(amount for _, amount in parts)
        assert total == pytest.approx(abs(MODEL.predict([text])[0][0, 0]), abs=1e-5)


def test_a_forged_model_is_refused_or_harmless(tmp_path):
    """The checksum is made right, so that the checks behind it are reached."""
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(600):
        arrays, header = read_arrays(VERSION_1)
        name, key = random.choice(sorted(arrays)), random.choice(sorted(header))
        array = arrays[name]
        match random.integers(6):
            case 0 | 1:
                array.reshape(-1).view(np.uint8)[random.integers(array.nbytes)] = random.integers(
                    256
                )
            case 2:
                arrays[name] = array[: random.integers(len(array))]
            case 3:
                with np.errstate(all="ignore"):
                    arrays[name] = array.astype(random.choice(["i8", "f4", "u1", "?"]))[:, None]
            case 4:
                del arrays[name]
            case 5:
                header[key] = [None, -1, "x", [], ["a"] * 3, {}][random.integers(6)]
        write_arrays(tmp_path / "model", arrays, header)
        try:
            model = Model.load(tmp_path / "model")
        except TermwiseError:
            outcomes.add("refused")
        else:
            outcomes.add("opened")
            with np.errstate(all="ignore"):
                assert model.predict(["not good, an awful waste"], {"colour": ["red"]})[
                    0
                ].shape == (
                    1,
                    1,
                )
            assert len(model.features.names(np.arange(len(model.features)))) == len(model.weights)
    assert outcomes == {"refused", "opened"}


def test_every_solver_stays_in_bounds():
    for penalty, loss in [("l2", "logistic"), ("l1", "svm")]:
        assert (
            fitted(reviews(120, topics(3)), **PLAIN, penalty=penalty, loss=loss).cv_accuracy_ > 0.7
        )


def test_word2vec_stays_in_bounds():
    texts = ["", "a", *reviews(60).text, "a " * 500, ""]
    for architecture, dimensions, window in [("cbow", 1, 100), ("skipgram", 33, 2)]:
        params = Word2VecParams(architecture=architecture, dimensions=dimensions, window=window)
        words, vectors = train_word2vec(Documents(texts), "words", params, 0)
        assert vectors.shape == (len(words), dimensions) and np.isfinite(vectors).all()
