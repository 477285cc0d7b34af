"""Studies with the real encoder, on texts whose class only a word's meaning gives away."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from light_install import run_light
from projects import Project, stages_run
from samples import NOUNS, PLAIN, fitted, reviews, things
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from termwise import TermwiseError, TextClassifier
from termwise.encoder import network
from termwise.encoder.network import encode
from termwise.explanation.texts import explain
from termwise.features.blocks import vectors
from termwise.model import Model
from termwise.params import read_params
from termwise.study import Study
from termwise.tuning import encoder_weight

NEW = ["I saw a kangaroo", "I saw a watermelon", "I saw a convertible"]
QUICK = {**PLAIN, "c_grid": [0.3, 3], "top_n_sweep": [5], "folds": 3}
TEXTS = ["İki CAFÉS, cafe\u0301 and a 很好 kangaroo!", "dog " * 200, "\x00", "", "[SEP] 🐕"]


@pytest.fixture(scope="module")
def classifier(encoder_source):
    return fitted(things(), encoder=encoder_source.name, **QUICK)


def test_it_knows_words_that_training_lacks(classifier, encoder_source):
    assert classifier.predict(NEW).tolist() == list(NOUNS)
    about = classifier.encoder_
    assert about["score_alone"] == fitted(things(), **QUICK).c_grid_.cv_macro_f1.max()
    assert about["score_joined"] == classifier.c_grid_.cv_macro_f1.max() > 0.85
    assert (about["revision"], about["n_cut"]) == (encoder_source.revision, 0)


def test_the_light_install_needs_the_extra(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    code = f"import termwise; print(*termwise.load('model').predict({NEW}))"
    assert run_light(code, tmp_path, extra="encoder").stdout.split() == list(NOUNS)
    command = "from termwise.commands.main import main; main()"
    done = run_light(command, tmp_path, "explain", "dog", "--model", "model", ok=False)
    assert "encoder extra" in done.stderr


def test_the_model_is_an_svm_on_terms_and_centred_vectors(classifier, encoder_source):
    rows, terms = things(), TfidfVectorizer(token_pattern=r"\w+")
    terms.fit(rows.text)
    centre = encode(encoder_source, list(rows.text)).vectors.mean(axis=0)

    def features(texts):
        encoded = (encode(encoder_source, texts).vectors - centre) * classifier.encoder_["weight"]
        return np.hstack([terms.transform(texts).toarray(), encoded])

    peer = LinearSVC(C=classifier.c_, tol=1e-8).fit(features(list(rows.text)), rows.label)
    scores = classifier.model_.predict(NEW).scores
    np.testing.assert_allclose(scores, peer.decision_function(features(NEW)), atol=0.03)


@pytest.mark.parametrize("start", [1e-4, 0.1, 100])
def test_a_large_study_scores_the_values_of_c_around_the_best(encoder_source, monkeypatch, start):
    rows = things()
    rows.loc[::9, "label"] = "fruit"  # so that too large a C does harm
    settings = QUICK | {
        "encoder": encoder_source.name,
        "c_grid": [1e-4, 1e-3, 0.01, 0.1, 1, 10, 100],
    }
    monkeypatch.setattr(encoder_weight, "_best_weight", lambda score: 4.0)
    whole = fitted(rows, **settings)
    monkeypatch.setattr(encoder_weight, "_LARGE", 0)
    monkeypatch.setattr(encoder_weight, "_likely_c", lambda *_: lambda weight: start)
    part = fitted(rows, **settings)
    assert part.c_ == whole.c_ and part.c_grid_.c.min() < part.c_ < part.c_grid_.c.max()
    assert len(part.c_grid_) < len(whole.c_grid_)
    shared = whole.c_grid_[whole.c_grid_.c.isin(part.c_grid_.c)]
    np.testing.assert_allclose(part.c_grid_.max_abs_weight, shared.max_abs_weight, rtol=0.05)
    # Fits stop at a tolerance, which can tip one row.
    np.testing.assert_allclose(part.c_grid_.cv_accuracy, shared.cv_accuracy, atol=1.5 / len(rows))


def test_a_text_gets_the_same_answer_alone(classifier):
    together = classifier.predict_proba([*NEW, *TEXTS])
    assert np.array_equal(together, [classifier.predict_proba([t])[0] for t in [*NEW, *TEXTS]])


@pytest.mark.parametrize("text", [*NEW, *TEXTS], ids=lambda text: ascii(text[:20]))
def test_an_explanation_adds_up_word_by_word(classifier, text):
    found = classifier.explain(text)
    assert found.score == pytest.approx(classifier.model_.predict([text]).scores.max(), abs=1e-5)
    for rows in (found.contributions, found.pieces):
        assert found.intercept + sum(share for _, share in rows) == pytest.approx(found.score)
    if text in NEW:
        assert found.contributions[0][0] == text.split()[-1]


def test_words_past_the_encoders_end_get_nothing_from_it(classifier):
    pieces = classifier.explain("house " * 200).pieces
    assert [share != 0 for _, share in pieces[::2]] == [True] * 126 + [False] * 74


def test_a_first_tokens_vector_belongs_to_no_word(copy_encoder, tmp_path):
    folder = copy_encoder(tmp_path, {"1_Pooling/config.json": {"pooling_mode": "cls"}})
    found = fitted(things(), encoder=folder, **QUICK).explain("kangaroo")
    whole = pytest.approx(found.score - found.intercept)
    assert found.contributions == [("(the text as a whole)", whole)]


def test_top_n_counts_terms_and_cleaning_comes_first(encoder_source):
    few = fitted(things(), encoder=encoder_source.name, top_n=5, ignore=["kangaroo"], **QUICK)
    assert few.n_terms_ == 5 and few.cv_accuracy_ > 0.85 > few.top_n_.cv_accuracy.max()
    hidden, absent = few.predict_proba(["I saw a kangaroo", "I saw a"])
    assert np.array_equal(hidden, absent)


def test_a_listed_terms_weight_is_what_it_gives_the_whole_model(encoder_source):
    rows = things()
    rows.loc[::2, "text"] = rows.label + " " + rows.text
    model = fitted(rows, encoder=encoder_source.name, **QUICK)
    listed = model.top_terms()
    assert model.encoder_["weight"] and len(listed)
    for term in listed.itertuples():
        found = model.explain(term.term)
        assert found.label == term.label
        assert found.score - found.intercept == pytest.approx(term.weight, abs=1e-5)


def test_an_encoder_that_cannot_help_is_left_out(copy_encoder, tmp_path):
    folder = copy_encoder(tmp_path, {"sentence_bert_config.json": {"max_seq_length": 3}})
    rows = reviews(120).assign(text=lambda own: "so " + own.text)
    model = fitted(rows, encoder=folder, **QUICK)
    assert (model.encoder_["weight"], model.encoder_["n_cut"]) == (0, 120)
    (folder / "tokenizer.json").unlink()
    alone = fitted(rows, **QUICK)
    assert np.array_equal(model.predict_proba(rows.text), alone.predict_proba(rows.text))


def test_several_labels(encoder_source):
    rows = things()
    other = rows.sample(frac=1, random_state=0).reset_index(drop=True)
    pairs = pd.DataFrame({"text": rows.text + " and " + other.text.str.split().str[-1]})
    pairs["label"] = [sorted({*pair}) for pair in zip(rows.label, other.label, strict=True)]
    model = fitted(pairs, encoder=encoder_source.name, **QUICK)
    assert model.encoder_["weight"]
    assert sorted(model.predict(["I saw a kangaroo and watermelon"])[0]) == ["animal", "fruit"]
    found = model.explain(NEW[0])
    assert found.score == pytest.approx(model.model_.predict(NEW[:1]).scores.max(), abs=1e-5)


def test_a_saved_model_takes_its_own_encoder_and_no_other(
    classifier, copy_encoder, tmp_path, monkeypatch
):
    def answers(name):
        classifier.save(tmp_path / name)
        return TextClassifier.load(tmp_path / name).predict_proba(NEW)

    expected = classifier.predict_proba(NEW)
    assert np.array_equal(pickle.loads(pickle.dumps(classifier)).predict_proba(NEW), expected)
    assert np.array_equal(answers("from the hub"), expected)
    monkeypatch.setenv("TERMWISE_ENCODER", str(folder := copy_encoder(tmp_path / "copy")))
    assert np.array_equal(answers("from a copy"), expected)
    (folder / "config.json").write_text("{}")
    with pytest.raises(TermwiseError, match="checksum differs"):
        answers("from another")


def test_without_the_network(classifier, encoder_source, project, tmp_path):
    classifier.save(tmp_path / "model")
    command, offline = ["explain", "--model", tmp_path / "model", NEW[0]], {"HF_HUB_OFFLINE": "1"}
    assert "animal" in project.termwise(*command, env=offline).stdout
    offline["HF_HUB_CACHE"] = str(tmp_path / "empty")
    done = project.termwise(*command, env=offline, ok=False)
    assert re.search(f"{encoder_source.revision}.*Connect to the network once", done.stderr)
    project.set({"model.encoder": encoder_source.name})
    assert "Check the name and the network" in project.stages("encode", env=offline, ok=False)


@pytest.mark.dvc
def test_the_pipeline_encodes_once_and_watches_a_folder(copy_encoder, tmp_path, monkeypatch):
    rows = things().assign(split=["test", "train", "train"] * 24, shop=["north", "south"] * 36)
    rows.loc[0, "label"] = "fruit"  # a mistake to quote
    rows.to_csv(tmp_path / "things.csv", index=False)
    project = Project.init(tmp_path / "study", "--data", tmp_path / "things.csv")
    folder = copy_encoder(project.root / "encoders/mini")
    project.set({"model.encoder": "encoders/mini", "data.categorical": ["shop"]})
    said = " ".join(project.dvc("repro").stdout.split())
    assert re.search(r"adds \d+\.\d points.*cuts short 0 of the \d+ training texts", said)
    assert "points: in cross-validation" in (project.root / "plots/report.html").read_text("utf-8")
    assert "encoders" not in project.git("status", "--short")
    found = Project(project.root / "plots").termwise("explain", NEW[1], "--json").stdout
    assert json.loads(found)["label"] == "fruit"

    project.set({"c": 10})
    assert stages_run(project.dvc("repro", "train")) == ["check", "train"]
    with monkeypatch.context() as patch:
        patch.setattr(network, "load", lambda *_: pytest.fail("the network was loaded"))
        patch.setattr(vectors, "load", network.load)
        (study := Study(read_params(project.root / "params.yaml"), project.root)).run("train")
    (quote,) = [one for one in study.findings["mistakes"]["quotes"] if one["row"] == 1]
    whole = explain(Model.load(project.root / "data/model"), rows.text[0], {"shop": ["north"]})
    pulls = quote["encoder"] + sum(pull for _, pull in quote["pieces"])
    assert quote["encoder"] > 0 and quote["predicted"] == whole.label == "animal"
    assert pulls == pytest.approx(sum(pull for _, pull in whole.pieces), abs=1e-3)

    project.set({"vectorize.word_ngrams": 3, "vectorize.tokens": "symbols"})
    assert stages_run(project.dvc("repro", "encode")) == ["check", "vectorize"]
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    assert "encode" in stages_run(project.dvc("repro", "encode"))
