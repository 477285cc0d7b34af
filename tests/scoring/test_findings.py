"""Probabilities, advice and the learning curve of whole studies, against new rows."""

import csv

import numpy as np
import pandas as pd
import pytest
from samples import PLAIN, fitted, reviews, topics

from termwise.params import parse_params
from termwise.study import STEPS, Study

pytestmark = pytest.mark.slow

RECIPE = {key: value for key, value in PLAIN.items() if key != "class_weight"}


def study_of(rows, folder, data=None, **params):
    rows.to_parquet(folder / "rows.parquet")
    data = {"source": str(folder / "rows.parquet"), "text": "text", **(data or {})}
    settings = {"vectorize": RECIPE, "top_n_sweep": [], "select": {"method": "chi2"}}
    study = Study(parse_params(settings | params | {"data": data}), folder)
    for step in STEPS:
        study.run(step)
    return study


def split_at(rows, n_train):
    return rows.assign(split=np.where(np.arange(len(rows)) < n_train, "train", "test"))


def row_table(study):
    with (study.folder / "data/predictions.csv").open(newline="", encoding="utf-8") as file:
        return pd.DataFrame(csv.DictReader(file))


@pytest.fixture(scope="module", params=[[0.94, 0.06], [0.8, 0.14, 0.06]], ids=len)
def skewed(request):
    return reviews(8000, topics(len(request.param)), noise=0.45, shares=request.param)


@pytest.mark.parametrize("c", [0.01, 1])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_rare_classs_probabilities_add_up_to_its_share(skewed, class_weight, c):
    rows, new = skewed[:3000], skewed[3000:]
    classifier = fitted(rows, **PLAIN | {"class_weight": class_weight}, c_grid=[c], top_n_sweep=[])
    chances, answers = classifier.predict_proba(new.text), classifier.predict(new.text)
    shares = rows.label.value_counts(normalize=True)[classifier.classes_]
    assert chances.mean(axis=0) == pytest.approx(shares, rel=0.12)
    assert list(answers) == list(classifier.classes_[chances.argmax(axis=1)])
    rare = answers == classifier.classes_[-1]
    assert chances[rare, -1].mean() == pytest.approx(
        np.mean(new.label[rare] == answers[rare]), abs=0.15
    )
    assert classifier.cv_accuracy_ == pytest.approx(np.mean(answers == new.label), abs=0.015)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_labels_that_the_texts_say_nothing_of_get_their_shares(class_weight):
    rows = reviews(2000, noise=1, shares=[0.9, 0.1])
    classifier = fitted(rows[:1000], **PLAIN | {"class_weight": class_weight}, c_grid=[0.01])
    chances = classifier.predict_proba(rows.text[1000:])[:, 1]
    assert chances.mean() == pytest.approx(np.mean(rows.label[:1000] == "pos"), rel=0.1)
    assert chances.max() < 0.3


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rows = split_at(reviews(9000, topics(3), noise=0.5, shares=[0.5, 0.3, 0.2]), 3000)
    return study_of(rows, tmp_path_factory.mktemp("study"), c_grid=[0.01])


def test_out_of_fold_probabilities_are_as_true_as_the_models(study):
    table = row_table(study).astype({"probability": float})
    assert list(table.row) == [str(row) for row in range(1, 9001)]
    for _, rows in table.groupby("split"):
        assert rows.probability.mean() == pytest.approx(
            np.mean(rows.label == rows.prediction), abs=0.02
        )


def test_the_advised_thresholds_deliver_on_new_rows(study):
    found, test = study.findings["thresholds"], row_table(study).query("split == 'test'")
    cases = [(test, found["advice"][1], 0.025)]
    cases += [(test[test.prediction == c["name"]], c["advice"][1], 0.05) for c in found["by_class"]]
    for rows, advice, near in cases:
        accepted = rows[rows.probability.astype(float) >= advice["cut"]["threshold"]]
        precision = np.mean(accepted.label == accepted.prediction)
        assert precision == pytest.approx(advice["target"], abs=near)
        assert advice["on_test"]["precision"] == pytest.approx(precision, abs=0.002)
    assert found["advice"][-1]["cut"] is None  # no three cues make a class that sure


def test_the_table_of_thresholds_is_of_the_out_of_fold_rows(study):
    table, rows = pd.read_csv(study.folder / "plots/thresholds.csv"), row_table(study)[:3000]
    assert list(table) == ["threshold", "coverage", "precision"]
    for threshold, coverage, precision in table.query("coverage > 0.2").values:
        accepted = rows[rows.probability.astype(float) >= threshold]
        assert len(accepted) / 3000 == pytest.approx(coverage, abs=0.002)
        assert np.mean(accepted.label == accepted.prediction) == pytest.approx(precision, abs=0.002)
    assert study.findings["shift"] == []


def test_repeated_texts_with_random_labels_promise_nothing(tmp_path):
    findings = study_of(pd.concat([reviews(200, noise=1)] * 10), tmp_path).findings
    evaluation = findings["evaluation"]
    assert (evaluation["n_rows"], evaluation["n_groups"]) == (400, 40)
    assert evaluation["interval"][0] < 0.5 < evaluation["interval"][1]
    assert evaluation["baseline"]["verdict"] != "better"
    assert findings["learning"]["verdict"] == "unclear"
    assert not any(advice["cut"] for advice in findings["thresholds"]["advice"])


@pytest.mark.parametrize("n_cues, verdict", [(2, "flat"), (600, "rising")])
def test_more_labels_help_only_while_cues_are_still_unseen(tmp_path, n_cues, verdict):
    cues = {name: [f"{name}{k}" for k in range(n_cues)] for name in "ab"}
    study = study_of(reviews(1200, cues, noise=0), tmp_path, {"test_size": 0})
    table = pd.read_csv(tmp_path / "plots/learning.csv")
    assert list(table.n_rows) == pytest.approx([120, 240, 480, 960], abs=2)
    assert study.findings["learning"]["verdict"] == verdict


def test_a_shifted_mix_is_named_and_the_baseline_is_the_test_rows_own(tmp_path):
    sides = reviews(400, shares=[0.9, 0.1]), reviews(200, seed=1, shares=[0.1, 0.9])
    findings = study_of(split_at(pd.concat(sides), 400), tmp_path).findings
    share = np.mean(sides[1].label == "pos")
    assert {c["name"]: c["test_share"] for c in findings["shift"]} == pytest.approx(
        {"pos": share, "neg": 1 - share}
    )
    baseline = findings["evaluation"]["baseline"]
    assert (baseline["label"], baseline["accuracy"]) == ("pos", share)


def test_a_class_that_arrives_late_is_neither_silenced_nor_inflated(tmp_path):
    rows = pd.concat([reviews(1050, topics(2), noise=0.1), reviews(450, topics(3), 1, 0.1)])
    rows["day"] = pd.date_range("2020-01-01", periods=1500).strftime("%Y-%m-%d")
    table = row_table(study_of(rows, tmp_path, {"time": "day"}))
    assert list(table.prediction == "") == [row < 200 for row in range(1500)]
    test = table.query("split == 'test'")
    assert np.sum(test.prediction == "topic 2") == pytest.approx(
        np.sum(test.label == "topic 2"), rel=0.2
    )


@pytest.mark.parametrize("n_rows, n_classes", [(10, 2), (600, 250)])
def test_tiny_classes_get_no_advice(tmp_path, n_rows, n_classes):
    classes = np.arange(n_rows) % n_classes
    rows = reviews(n_rows, noise=1).assign(label=[f"class {k}" for k in classes])
    findings = study_of(rows, tmp_path, c_grid=[1]).findings
    assert len(findings["thresholds"]["by_class"]) == n_classes
    assert not any(a["cut"] for c in findings["thresholds"]["by_class"] for a in c["advice"])


def test_the_table_of_rows_is_safe_and_says_where_each_is(tmp_path):
    rows = reviews(60).replace({"label": {"neg": "-bad"}})
    rows.loc[:3, "text"] = ["=1+1", "", 'a "b",\r\n=c;=d', "😀" * 20_000]
    reviews(20, seed=1).replace({"label": {"neg": "-bad"}}).to_csv(tmp_path / "new.csv")
    table = row_table(study_of(rows, tmp_path, {"test_source": str(tmp_path / "new.csv")}))
    assert list(table) == ["row", "file", "split", "text", "label", "prediction", "probability"]
    assert list(table.row.astype(int)) == [1, *range(3, 61), *range(1, 21)]
    assert list(table.file) == [""] * 59 + ["new.csv"] * 20
    assert list(table.text[:4]) == ["'=1+1", rows.text[2], "😀" * 16_000 + "…", rows.text[4]]
    assert set(table.label) == set(table.prediction) == {"'-bad", "pos"}
