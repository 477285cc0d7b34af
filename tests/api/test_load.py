"""`termwise.load`, on files and on projects."""

import numpy as np
import pytest
from projects import BIN, run
from samples import CUES, PLAIN, fitted, reviews, tickets

import termwise


def test_answers_are_the_callers_own_values_in_the_order_of_classes(tmp_path):
    rows = reviews(200, {10: CUES["neg"], 9: CUES["pos"]}).astype({"label": int})
    fitted(rows, **PLAIN).save(tmp_path / "model")
    model, texts = termwise.load(tmp_path / "model"), ["awful boring waste", "superb lovely"]
    assert model.classes == [9, 10]
    assert model.predict(texts).tolist() == [10, 9]
    assert model.predict_proba(texts).argmax(axis=1).tolist() == [1, 0]
    assert model.predict([]).shape == (0,)
    explanation = model.explain(texts[0], 9)
    assert explanation.probability == pytest.approx(model.predict_proba(texts)[0, 0])
    with pytest.raises(termwise.TermwiseError, match="pass a list"):
        model.predict(texts[0])


def test_several_labels_and_several_columns(tmp_path):
    rows = tickets(400).assign(colour="red")
    fitted(rows, categorical=["colour"], **PLAIN).save(tmp_path / "model")
    model = termwise.load(str(tmp_path / "model"))
    new = {"colour": ["red"], "text": ["cue0x0 cue0x1 cue1x0 cue1x1"]}
    assert model.predict(new) == [["billing", "login"]]
    is_likely = model.predict_proba(new)[0] > 0.5
    assert np.array(model.classes)[is_likely].tolist() == [
        "billing",
        "login",
    ]
    explanation = model.explain({"colour": "red", "text": "cue1x0 cue1x1"})
    assert explanation.label == "login"


def test_a_folder_stands_for_the_model_in_its_lock(project, tmp_path):
    assert termwise.load(project.root).predict(["awful waste"]).tolist() == ["neg"]
    for command in [["explain", "awful"], ["compare", "HEAD"]]:
        assert run([BIN / "termwise", *command, "--model", project.root], tmp_path).stdout
    fitted(reviews(100), **PLAIN).save(project.root / "data/model")
    with pytest.raises(termwise.TermwiseError, match=r"not the model in dvc\.lock"):
        termwise.load(project.root)
    with pytest.raises(termwise.TermwiseError, match="there is no model"):
        termwise.load(tmp_path)
