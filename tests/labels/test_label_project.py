"""A project with several labels a text, through its stages and commands."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from projects import Project
from samples import PLAIN, fitted, reviews, tickets
from sklearn.metrics import accuracy_score, f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from termwise.scoring.comparison import Outcomes, paired_differences

pytestmark = pytest.mark.dvc

ROWS = tickets(500).assign(split=["train"] * 350 + ["test"] * 150)
ROWS.label[0].append("once")
ROWS.label[499].append("only tested")
TEST = ROWS[350:]
BINARIZER = MultiLabelBinarizer().fit(ROWS.label)


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    ROWS.to_parquet(folder / "tickets.parquet")
    project = Project.init(folder / "study", "--data", folder / "tickets.parquet")
    project.dvc("repro")
    project.commit()
    TEST.to_json(project.root / "new.jsonl", orient="records", lines=True)
    return project


def asked(project, *arguments):
    return json.loads(project.termwise(*arguments, "--json").stdout)


def table(file):
    return pd.read_csv(file, keep_default_na=False, dtype=str)


def test_scores_tables_and_predict_agree_with_scikit_learn(tagged):
    rows = table(tagged.root / "data/predictions.csv")
    assert list(rows.label) == list(map("; ".join, map(sorted, ROWS.label)))
    lines = tagged.termwise("predict", "new.jsonl", "--json").stdout.splitlines()
    answers = [json.loads(line)["prediction"] for line in lines]
    assert list(rows.prediction[350:]) == list(map("; ".join, answers))
    truth, marks = BINARIZER.transform(TEST.label), BINARIZER.transform(answers)
    expected = {"accuracy": accuracy_score(truth, marks)} | {
        f"{kind}_f1": f1_score(truth, marks, average=kind, zero_division=np.nan)
        for kind in ("micro", "macro")
    }
    for file in (["new.jsonl"], ["data/predictions.csv", "--where", "split=test"]):
        found = asked(tagged, "evaluate", *file)
        assert found["unseen_labels"] == {"only tested": 1}
        for scores in (tagged.scores, found):
            assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    confusion = tagged.table("confusion").query("actual != predicted")
    assert confusion.rows.sum() == (truth != marks).any(axis=1).sum()


def test_predict_with_a_threshold_and_the_top_labels(tagged):
    arguments = "predict", "-", "--top", "2", "--threshold", "0.5"
    rows = table(io.StringIO(tagged.termwise(*arguments, input="\n".join(TEST.text)).stdout))
    assert ((rows.prediction == "unsure") == (rows.probability.astype(float) < 0.5)).all()
    assert (rows.probability_1.astype(float) >= rows.probability_2.astype(float)).all()
    one = rows[rows.prediction == rows.prediction_1]
    assert len(one) and (one.label_probabilities == one.probability_1).all()


def test_explain_gives_each_label_its_sum(tagged):
    found = asked(tagged, "explain", "cue0x0 cue1x1")
    assert sorted(found["prediction"]) == ["billing", "login"]
    for one in [found, *found["others"]]:
        total = one["intercept"] + sum(amount for _, amount in one["contributions"])
        assert 0 < one["score"] == pytest.approx(total)
    assert "no label" in tagged.termwise("explain", "nothing known").stderr


def test_keywords_terms_and_export(tagged):
    found = asked(tagged, "keywords", "login", "--precision", "0.7")
    matches, truth = TEST.text.str.contains(found["regex"]), TEST.label.map({"login"}.issubset)
    assert found["precision"] == pytest.approx(truth[matches].mean())
    assert found["recall"] == pytest.approx(matches[truth].mean())
    assert asked(tagged, "terms", "cue1x0")["texts"] == ROWS.text[:350].str.contains("cue1x0").sum()
    weights = table(io.StringIO(tagged.termwise("export").stdout)).set_index("term")
    assert weights.label["cue1x0"] == "login" and "weight: once" in weights


def test_compare_pairs_sets_of_labels(tagged):
    scores = asked(tagged, "compare", "HEAD")["scores"]
    assert scores["micro_f1"]["after"] == pytest.approx(tagged.scores["micro_f1"], abs=1e-6)
    after = Outcomes.load(tagged.root / "data/predictions")
    before = replace(after, predicted=np.roll(after.predicted, 1, axis=0))
    difference = paired_differences(before, after).differences["micro_f1"]
    assert difference.beyond_noise
    assert difference.before == pytest.approx(
        f1_score(before.labels, before.predicted, average="micro")
    )


def test_a_model_of_one_class_a_text_refuses_to_be_scored_on_several(tagged, tmp_path):
    fitted(reviews(100), **PLAIN).save(tmp_path / "model")
    done = tagged.termwise("evaluate", "new.jsonl", "--model", tmp_path / "model", ok=False)
    assert "several labels" in done.stderr
