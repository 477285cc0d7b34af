"""Intervals and verdicts on simulated answers, whose truth is known."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from termwise.linear.targets import Targets
from termwise.scoring.bands import bands
from termwise.scoring.baseline import baseline
from termwise.scoring.intervals import Jackknife, share_interval
from termwise.scoring.metrics import class_report

pytestmark = pytest.mark.slow

TRIALS = 400
SIZES = {
    "single rows": np.ones(60, int),
    "ten times each": np.full(40, 10),
    "a few large groups": np.full(12, 40),
    "uneven groups": np.array([60, 30, 20, 10, 10, *[3] * 20, *[1] * 100]),
}


def draws(random, groups, alike):
    """Uniform numbers, of which a share `alike` are their group's."""
    shared = random.random(groups.max() + 1)[groups]
    return np.where(random.random(len(groups)) < alike, shared, random.random(len(groups)))


@pytest.mark.parametrize("hits, n_rows", [(0, 7), (3, 10), (930, 1000), (25, 25)])
def test_independent_rows_get_wilsons_interval(hits, n_rows):
    ours = share_interval(np.arange(n_rows) < hits, np.arange(n_rows))
    assert ours == pytest.approx(binomtest(hits, n_rows).proportion_ci(method="wilson"))


@pytest.mark.parametrize("alike", [0, 0.5, 1])
@pytest.mark.parametrize("accuracy", [0.5, 0.9])
@pytest.mark.parametrize("shape", SIZES)
def test_the_interval_misses_about_one_time_in_twenty(shape, accuracy, alike):
    random, sizes = np.random.default_rng(0), SIZES[shape]
    groups = np.repeat(np.arange(len(sizes)), sizes)
    ends = np.array(
        [share_interval(draws(random, groups, alike) < accuracy, groups) for _ in range(TRIALS)]
    )
    missed = np.mean((ends[:, 0] > accuracy) | (ends[:, 1] < accuracy))
    assert missed < 0.085
    assert missed >= 0.005 or len(sizes) < 20  # few groups cannot show that they are harmless


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
@pytest.mark.parametrize("shape", SIZES)
def test_equal_models_differ_by_more_than_noise_about_one_time_in_twenty(shape, metric):
    random, sizes = np.random.default_rng(0), SIZES[shape]
    groups, alarms = np.repeat(np.arange(len(sizes)), sizes), 0
    for _ in range(TRIALS):
        labels, before, after = ((3 * draws(random, groups, 1)).astype(int) for _ in range(3))
        alarms += (
            Jackknife(Targets(3), labels, groups).difference(metric, before, after).beyond_noise
        )
    assert 0.005 <= alarms / TRIALS < 0.085


def test_a_real_gain_is_found_in_many_groups():
    random, groups = np.random.default_rng(0), np.arange(9000) // 3
    labels = (3 * draws(random, groups, 1)).astype(int)
    before, after = (np.where(draws(random, groups, 1) < share, labels, 0) for share in (0.7, 0.8))
    found = Jackknife(Targets(3), labels, groups).difference("macro_f1", before, after)
    assert [found.before, found.after] == pytest.approx(
        [f1_score(labels, one, average="macro") for one in (before, after)]
    )
    assert found.beyond_noise


def test_the_baseline_is_judged_by_the_metric():
    labels = (np.arange(1000) < 80).astype(int)
    answers = ((np.arange(1000) >= 20) & (np.arange(1000) < 140)).astype(int)  # also right on 92%
    by_accuracy, by_f1 = (
        baseline(metric, ["a", "b"], labels, answers, np.arange(1000))
        for metric in ("accuracy", "macro_f1")
    )
    assert (by_accuracy["score"], by_accuracy["verdict"]) == (0.92, "unclear")
    assert (by_f1["label"], by_f1["score"], by_f1["verdict"]) == ("a", 0.5, "better")
    assert (
        baseline("macro_f1", ["a", "b"], labels, 1 - labels, np.arange(1000))["verdict"] == "worse"
    )


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_guessing_does_not_beat_the_baseline_by_macro_f1(share):
    guesses = (np.random.default_rng(0).random((100, 2, 200)) < share).astype(int)
    verdicts = [
        baseline("macro_f1", ["a", "b"], *pair, np.arange(200))["verdict"] for pair in guesses
    ]
    assert verdicts.count("better") <= 6


def test_bands_show_errors_that_cancel_in_the_mean():
    stated, truly = np.repeat([[0.64, 0.75, 0.96], [0.70, 0.75, 0.90]], 3000, axis=1)
    found = bands(stated, np.random.default_rng(0).random(9000) < truly, np.arange(9000))
    assert [(band["low"], band["n_rows"], band["verdict"]) for band in found] == [
        (0.6, 3000, "underconfident"),
        (0.7, 3000, "true"),
        (0.9, 3000, "overconfident"),
    ]


def test_the_averages_are_named_apart_from_any_class():
    classes = ["Macro Average", "(macro average)", "other"]
    names = [row["name"] for row in class_report(np.arange(3), np.arange(3), classes)]
    assert names == [*classes, "micro average", "((macro average))", "weighted average"]
