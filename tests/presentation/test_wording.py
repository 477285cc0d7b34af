"""The sentences say only what the findings support."""

from copy import deepcopy
from pathlib import Path

import pytest

from termwise.features.recipe import Recipe
from termwise.features.weighting import SCHEMES
from termwise.presentation.next_steps import next_steps
from termwise.presentation.recipe import plain_recipe
from termwise.presentation.summary import summary
from termwise.presentation.verdicts import calibration, headline, how_few_terms
from termwise.presentation.wording import percent, reading_notes


@pytest.fixture
def findings(awkward):
    return deepcopy(awkward.findings)


def said(study):
    return " ".join(summary(study.findings, study.audit, Path("report.html")).split())


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
@pytest.mark.parametrize(
    ("verdict", "words"),
    [("better", "is better"), ("unclear", "is not clearly"), ("worse", "is worse")],
)
def test_the_verdict_decides_the_sentence_and_the_first_step(findings, metric, verdict, words):
    findings["evaluation"]["baseline"] |= {"verdict": verdict, "metric": metric}
    assert words in " ".join(headline(findings))
    assert next_steps(findings)[0].action.startswith("Do not rely") == (verdict != "better")


def test_random_labels_give_no_advice_to_use_the_model(studied):
    text = said(studied("random"))
    assert "Do not rely" in text
    assert "enough" not in text
    assert "--threshold" not in text


def test_a_study_without_test_rows_or_a_sweep_says_so(studied):
    text = said(studied("bare"))
    assert "held-out training texts" in text
    assert "no test texts" in text
    assert "top_n_sweep" in text


@pytest.mark.parametrize(
    ("thresholds", "expected"),
    [
        ([0.6, 0.7, 0.8, None], "probability is 0.7 or more"),
        ([0, 0, 0.8, 0.9], "probability is 0.8 or more"),
        ([0.6, None, None, None], "probability is 0.6 or more"),
        ([0, 0, 0, None], "every answer, if 95% right will do"),
        ([None] * 4, "a person check every answer"),
    ],
)
def test_the_advised_threshold(findings, thresholds, expected):
    for advice, threshold in zip(findings["thresholds"]["advice"], thresholds, strict=True):
        cut = {
            "threshold": threshold,
            "coverage": 0.5 if threshold else 1,
            "precision": advice["target"],
        }
        advice["cut"] = None if threshold is None else cut
    assert expected in next_steps(findings)[0].action


def test_nearly_all_the_terms_are_not_called_enough(findings):
    findings["all_terms"] = findings["all_terms"] | {"n": 13_440}
    for n, start in [(400, "400 terms are enough"), (13_000, "No short list")]:
        findings["enough"] = findings["enough"] | {"n": n}
        assert how_few_terms(findings).startswith(start)


@pytest.mark.parametrize(
    ("metric", "macro_f1", "words"),
    [
        ("macro_f1", 0.76, "76.0% with all"),
        ("macro_f1", 0.925, "93.0% with all"),
        ("accuracy", 0.76, "93.0% with all"),
    ],
)
def test_enough_terms_are_shown_by_the_score_that_chose_them(findings, metric, macro_f1, words):
    findings["setting"]["metric"] = metric
    findings["all_terms"] = {"n": 7000, "cv_accuracy": 0.93, "cv_macro_f1": macro_f1}
    assert words in how_few_terms(findings)


def test_overlap_shift_and_overconfidence_are_named(findings):
    findings["evaluation"] |= {"n_seen": 7, "unseen_accuracy": 0.123}
    findings["shift"] = [{"name": "$$", "train_share": 0.9, "test_share": 0.1}]
    text = " ".join(headline(findings))
    assert all(part in text for part in ["7 test texts", "12.3%", "“$$” is 10.0% of them"])
    band = {"verdict": "overconfident", "probability": 0.96, "accuracy": 0.9}
    findings["evaluation"]["bands"][-1] |= band
    assert "says about 96%, it is right 90%" in calibration(findings["evaluation"])


@pytest.mark.parametrize("weighting", SCHEMES)
def test_a_recipe_has_a_sentence_without_its_jargon(findings, weighting):
    sizes = {"word_ngrams": 2, "char_ngrams": 5, "min_df": 3, "max_df": 1.0}
    recipe = Recipe(tokens="words", weighting=weighting, class_weight="balanced", **sizes)
    findings["setting"] |= {"recipe": str(recipe), "weighting": weighting}
    text = plain_recipe(findings)
    assert all(part in text for part in ["2 words", "5 characters", "than 3 ", "small class"])
    assert not any(jargon in text for jargon in ["_", "1-", "weighted by"])


def test_rounding_never_claims_all_or_none():
    assert list(map(percent, [0, 1e-6, 0.99999, 1])) == ["0.0%", "0.1%", "99.9%", "100.0%"]


def test_notation_is_explained_only_where_it_is_used(findings):
    assert reading_notes(findings, ["=", "a = b", "not good"]) == []
    assert len(reading_notes(findings, ["shop=other"])) == 1


def test_the_summary_stays_short_and_sends_no_control_characters(studied):
    study = studied("many")
    text = summary(study.findings | {"notes": ["\x1b[2J"]}, study.audit, Path("report.html"))
    assert "8 largest of 100 classes" in text
    assert len(text.splitlines()) < 50
    assert r"Note: \x1b[2J" in text
