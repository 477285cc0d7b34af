"""The command line, on a finished study."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from samples import fitted, reviews
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer

from termwise import TextClassifier
from termwise.dataset.rows import Rows
from termwise.scoring.comparison import Outcomes, paired_differences


def table(done):
    return pd.read_csv(io.StringIO(done.stdout), keep_default_na=False)


def as_json(project, *arguments):
    return json.loads(project.termwise(*arguments, "--json").stdout)


@pytest.fixture(scope="module")
def classifier(finished):
    return TextClassifier.load(finished.root / "data/model")


@pytest.mark.parametrize(
    "command", ["init", "predict", "explain", "terms", "compare", "similar", "export"]
)
def test_help_has_an_example(finished, command):
    assert f"example:\n  termwise {command} " in finished.termwise(command, "--help").stdout


def test_the_python_api_fits_the_pipelines_model(finished, classifier):
    rows, texts = Rows.load(finished.root / "data/corpus/train.parquet"), reviews(50, seed=3).text
    own = fitted(pd.DataFrame({"text": rows.texts[::-1], "label": rows.labels[::-1]}))
    np.testing.assert_array_equal(own.predict_proba(texts), classifier.predict_proba(texts))


def test_explain_sums_to_the_score_in_whole_words(finished, tmp_path):
    model = fitted(reviews(200), char_ngrams=4, word_ngrams=2)
    model.save(tmp_path / "model")
    text = "Awfully boring, [b]not good[/b]"
    record = as_json(finished, "explain", text, "--model", tmp_path / "model")
    score = -model.model_.predict([text])[0][0, 0]
    assert record["label"] == "neg"
    assert record["intercept"] + sum(
        amount for _, amount in record["contributions"]
    ) == pytest.approx(score, abs=1e-5)
    assert {"awfully", "boring", "not good"} <= {term for term, _ in record["contributions"]}
    assert not any("‹" in term for term, _ in record["contributions"])
    assert text in finished.termwise("explain", text).stdout
    assert (
        "48;2;"
        in finished.termwise(
            "explain", text, env={"FORCE_COLOR": "1", "COLORTERM": "truecolor", "TERM": "xterm"}
        ).stdout
    )


def test_terms_lists_and_looks_up(finished, tmp_path):
    top = as_json(finished, "terms", "-n", "8")
    assert "superb" in [row["term"] for row in top if row["label"] == "pos"]
    rows = Rows.load(finished.root / "data/corpus/train.parquet")
    holders = [
        label
        for text, label in zip(rows.texts, rows.labels, strict=True)
        if "not good" in text.lower()
    ]
    record = as_json(finished, "terms", "Not Good")
    assert record["texts_by_class"] == {label: holders.count(label) for label in set(holders)}
    assert {context["match"].lower() for context in record["contexts"]} == {"not good"}
    assert "[not good]" in finished.termwise("terms", "not good").stdout
    shutil.copy(finished.root / "data/model", tmp_path)
    assert (
        as_json(finished, "terms", "not good", "--model", tmp_path / "model")["weight"]
        == record["weight"]
    )


@pytest.mark.parametrize("blocks", [{"char_ngrams": 0}, {"word_ngrams": 0, "char_ngrams": 3}])
def test_the_export_for_scikit_learn_finds_the_same_terms(finished, tmp_path, blocks):
    rows = reviews(100).assign(text=lambda rows: rows.text + " C++ नमस्ते!")
    model = fitted(rows, tokens="symbols", **blocks)
    model.save(tmp_path / "model")
    options = json.loads(
        finished.termwise("export", "--format", "sklearn", "--model", tmp_path / "model").stdout
    )
    theirs = TfidfVectorizer(
        **options | {"ngram_range": tuple(options["ngram_range"])}
    ).fit_transform(rows.text)
    assert list(theirs.getnnz(axis=1)) == list(model.model_.predict(list(rows.text)).n_known)


def test_exported_terms_are_safe_and_read_back(finished, tmp_path):
    rows = reviews(200).assign(
        text=lambda rows: rows.text + np.where(rows.label == "pos", " =sum @x 好吃", "")
    )
    settings = {"categorical": ["colour"], "weighting": "tfidf", "c": 1}
    model = fitted(rows, tokens="symbols", char_ngrams=3, top_n=900, **settings)
    model.save(tmp_path / "model")
    exported = table(finished.termwise("export", "--model", tmp_path / "model"))
    assert len(exported) == 900
    assert "'= sum" in set(exported.term)
    assert not exported.term.str.match("[=@+-]").any()

    listed = finished.termwise(
        "export", "--format", "vocabulary", "--model", tmp_path / "model"
    ).stdout
    (tmp_path / "terms.txt").write_text(listed, encoding="utf-8")
    again = fitted(rows, vocabulary=tmp_path / "terms.txt", **settings)
    assert again.model_.features.names(np.arange(again.n_terms_)) == model.model_.features.names(
        np.arange(900)
    )
    np.testing.assert_allclose(again.model_.weights, model.model_.weights, atol=1e-3)


def test_top_terms_pass_over_lone_letters(finished, tmp_path):
    fitted(reviews(200, shares=[0.9, 0.1]), char_ngrams=1, c=0.01).save(tmp_path / "model")
    arguments = "--model", tmp_path / "model"
    assert "‹a›" in set(table(finished.termwise("export", *arguments)).term)
    assert not {"‹a›", "‹␣›"} & {row["term"] for row in as_json(finished, "terms", *arguments)}


def test_similar(project):
    assert "word2vec.train=always" in project.termwise("similar", "awful", ok=False).stderr
    project.set(
        {
            "word2vec.train": "always",
            "word2vec.epochs": 60,
            "word2vec.architecture": "skipgram",
            "word2vec.window": 30,
        }
    )
    project.stages("vectorize")
    assert {"boring", "waste"} & {row["word"] for row in as_json(project, "similar", "Awful")}
    assert "no vector" in project.termwise("similar", "zzz", ok=False).stderr


def test_compare_commits_and_experiments(project):
    project.dvc(
        "exp", "run", "--name", "tiny", "-S", "top_n=1", "-S", "c=1e-6", "-S", "model.penalty=l1"
    )
    record = as_json(project, "compare", "HEAD", "tiny")
    assert record["params"] == {
        "c": ["auto", 1e-6],
        "top_n": ["all", 1],
        "model.penalty": ["l2", "l1"],
    }
    assert record["scores"]["accuracy"]["after"] == pytest.approx(
        project.scores["accuracy"], abs=1e-6
    )
    assert record["scores"]["accuracy"]["beyond_noise"]
    assert record["terms"]["went"] and not record["terms"]["came"]
    assert "within noise" in project.termwise("compare", "tiny").stdout

    project.set({"seed": 1})
    project.dvc("repro", "train")
    assert "The test rows differ" in project.termwise("compare", "HEAD").stdout
    project.set({"data.test_size": 0})
    project.dvc("repro", "train")
    assert as_json(project, "compare", "HEAD")["scores"] == {}
    assert "no commit or experiment" in project.termwise("compare", "nowhere", ok=False).stderr
    shutil.rmtree(project.root / ".dvc/cache")
    assert "git checkout HEAD" in project.termwise("compare", "HEAD", ok=False).stderr


@pytest.mark.parametrize("lost, gained", [(40, 50), (20, 50), (0, 2), (0, 4), (0, 9), (0, 0)])
def test_more_than_noise_agrees_with_mcnemars_test(lost, gained):
    labels = np.arange(1000) % 2
    before, after = labels.copy(), labels.copy()
    before[:gained] ^= 1
    after[500 : 500 + lost] ^= 1
    outcomes = [Outcomes(np.arange(1000), labels, p, ["a", "b"], "test") for p in (before, after)]
    difference = paired_differences(*outcomes)[1]["accuracy"]
    assert difference.beyond_noise == (gained > 0 and binomtest(lost, lost + gained).pvalue < 0.05)
    assert difference.interval[0] <= (gained - lost) / 1000 <= difference.interval[1]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["predict", "absent.csv"], "absent.csv does not exist"),
        (["predict", "-", "--model", "params.yaml"], "params.yaml is damaged"),
        (["terms", "--model", "absent"], "run `dvc repro`"),
        (["terms", "zzzzzzzz"], "not one of the model's"),
        (["explain", "x", "--label", "other"], "the classes are neg, pos"),
    ],
)
def test_errors_are_one_line(finished, arguments, message):
    done = finished.termwise(*arguments, ok=False, input="")
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
