"""Published figures, and scikit-learn's, through the pipeline's stages."""

import json

import numpy as np
import pandas as pd
import pytest
from projects import Project
from samples import PLAIN, reviews, topics
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from termwise import TextClassifier
from termwise.runtime.storage import read_record
from termwise.tuning.validation import Validation

pytestmark = pytest.mark.dvc

RECIPE = {f"vectorize.{key}": value for key, value in PLAIN.items() if key != "class_weight"}
# From Aron Culotta's CS579 course at Illinois Tech, but for the two largest values of C.
REGULARIZATION = RECIPE | {
    "data.source": "data/sources/imdb-400.yaml",
    "data.test_size": 0,
    "vectorize.weighting": "binary",
    "model.loss": "logistic",
    "select.method": "chi2",
    "cv.order": "as_given",
    "c_grid": [0.001, 0.01, 0.1, 1, 5, 10, 1000, 10000],
    "top_n_sweep": [],
    "c": 1,
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    project = Project.clone(tmp_path_factory.mktemp("reviews"))
    project.set(REGULARIZATION)
    project.dvc("repro")
    return project


def test_the_400_review_study_with_l2(study):
    grid = study.table("c_grid")
    assert study.scores["n_terms"] == 10708
    assert list(grid.cv_accuracy) == [0.71, 0.7275, 0.745, 0.7525, 0.755, 0.755, 0.7425, 0.74]
    assert list(grid.train_accuracy.round(4)) == [0.9425, 0.9894, 1, 1, 1, 1, 1, 1]
    assert list(grid.max_abs_weight) == pytest.approx(
        [0.0164, 0.1147, 0.4079, 0.8405, 1.1764, 1.3264, 2.378, 2.927], abs=0.005
    )
    at_1 = Validation.load(study.root / "data/validation").grid[3]
    assert at_1.by_fold["accuracy"] == [0.825, 0.8, 0.7125, 0.7375, 0.6875]
    assert TextClassifier.load(study.root / "data/model").model_.intercepts == pytest.approx(
        [0.0506], abs=0.005
    )


def test_the_400_review_chi_squared(study):
    top = study.table("terms").nlargest(10, "chi2")
    assert dict(zip(top.term, top.chi2.round(2), strict=True)) == {
        "worst": 29.88, "waste": 20.0, "terrible": 16.13, "nothing": 16.07, "worth": 15.21,
        "boring": 14.44, "bad": 13.79, "superb": 13.0, "poor": 12.57, "awful": 12.57,
    }  # fmt: skip
    worst = json.loads(study.termwise("terms", "worst", "--json").stdout)
    assert worst["texts_by_class"] == {"neg": 38, "pos": 3}
    assert round(worst["chi2_table"], 2) == 33.29
    assert worst["p_value"] == pytest.approx(4.6e-8, rel=0.01)


def test_the_400_review_study_with_l1(study):
    study.set(
        {"model.penalty": "l1", "c": 0.1, "c_grid": [0.1, 0.5, 1, 10, 100, 1000, 10000, 100000]}
    )
    assert "converge" not in study.dvc("repro", "train").stdout
    grid = study.table("c_grid")
    assert list(grid.cv_accuracy[:2]) == [0.62, 0.68]
    assert list(grid.nonzero_weights.drop(1)) == pytest.approx(
        [9, 181, 230, 249, 255, 258, 257], rel=0.04
    )
    weights = {
        row["term"]: row["weight"] for row in json.loads(study.termwise("export", "--json").stdout)
    }
    assert {term: weight for term, weight in weights.items() if weight} == pytest.approx(
        {"worst": -0.727, "bad": -0.314, "nothing": -0.3, "great": 0.208, "best": 0.208,
         "will": 0.112, "film": 0.067, "worth": 0.025, "well": 0.002},
        abs=0.005,
    )  # fmt: skip


def test_the_scores_and_the_report_are_scikit_learns(tmp_path):
    rows = reviews(500, topics(3), noise=0.6, shares=[0.6, 0.3, 0.1]).assign(
        split=["train", "test"] * 250
    )
    rows.loc[1, "label"] = "a class of the test rows only"
    rows.loc[3, ["text", "label"]] = rows.loc[0, ["text", "label"]]
    rows.to_parquet(tmp_path / "rows.parquet")
    project = Project.clone(tmp_path / "clone")
    project.set(
        RECIPE
        | {"data.source": str(tmp_path / "rows.parquet"), "model.class_weight": "balanced", "c": 1}
    )
    project.stages()

    train, test = rows[::2], rows[1::2]
    vectorizer = TfidfVectorizer(token_pattern=r"\w+")
    model = LinearSVC(class_weight="balanced", tol=1e-8).fit(
        vectorizer.fit_transform(train.text), train.label
    )
    theirs = model.decision_function(vectorizer.transform(test.text))
    saved = TextClassifier.load(project.root / "data/model")
    # Calibration only stretches and shifts each class's score.
    for one, other in zip(saved.model_.predict(list(test.text)).scores.T, theirs.T, strict=True):
        assert np.corrcoef(one, other)[0, 1] == pytest.approx(1, abs=1e-5)
    predicted = saved.predict(test.text)
    assert project.scores["accuracy"] == pytest.approx(
        metrics.accuracy_score(test.label, predicted)
    )
    ours = project.table("classes").set_index("class")
    classes = list(ours.index[:-3])
    for average, names in [
        (None, classes),
        *((kind, f"{kind} average") for kind in ("micro", "macro", "weighted")),
    ]:
        theirs = metrics.precision_recall_fscore_support(
            test.label, predicted, labels=classes, average=average, zero_division=0
        )
        np.testing.assert_allclose(
            ours.loc[names, ["precision", "recall", "f1"]].T, theirs[:3], atol=1e-5
        )
    assert project.scores["macro_f1"] == pytest.approx(ours.f1["macro average"], abs=1e-5)
    assert dict(ours.support[:-3]) == dict(test.label.value_counts())
    cells = project.table("confusion").query("rows > 0").set_index(["actual", "predicted"]).rows
    assert dict(cells) == dict(pd.Series(zip(test.label, predicted, strict=True)).value_counts())

    evaluation = read_record(project.root / "data/findings")["evaluation"]
    unseen = test.index != 3
    assert evaluation["unseen_accuracy"] == pytest.approx(
        np.mean((predicted == test.label)[unseen])
    )
    chances = saved.predict_proba(test.text)
    for curves, column in zip(evaluation["curves"], chances.T, strict=True):
        inside = test.label == curves["name"]
        assert curves["roc_auc"] == pytest.approx(metrics.roc_auc_score(inside, column))
        assert curves["average_precision"] == pytest.approx(
            metrics.average_precision_score(inside, column)
        )
