"""Models of several labels a text, against scikit-learn and against known truth."""

import warnings

import numpy as np
import pandas as pd
import pytest
from samples import PLAIN, TAGS, fitted, tickets
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from termwise import TextClassifier
from termwise.errors import TermwiseError
from termwise.linear.label_curves import LabelCurves
from termwise.linear.label_thresholds import ScoreBins
from termwise.linear.targets import Targets
from termwise.scoring.baseline import baseline
from termwise.scoring.metrics import class_report

ROWS, NEW = tickets(500), tickets(2000, seed=1)
BINARIZER = MultiLabelBinarizer().fit(ROWS.label)
QUICK = PLAIN | {"c_grid": [1], "top_n_sweep": [], "method": "chi2"}


@pytest.fixture(scope="module")
def model():
    return fitted(ROWS, **QUICK)


def fit(y, **params):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return TextClassifier(**QUICK | params).fit(ROWS.text, y)


def test_scores_are_scikit_learns():
    labels, answers = np.random.default_rng(0).random((2, 200, 6)) < [0.5, 0.3, 0.2, 0.1, 0.02, 0]
    targets = Targets.of(6, is_multi_label=True)
    assert targets.score("accuracy", labels, answers) == accuracy_score(labels, answers)
    report = class_report(labels, answers, list("abcdef"))
    for kind, row in zip(["micro", "macro", "weighted"], report[-3:], strict=True):
        theirs = precision_recall_fscore_support(labels[:, :5], answers[:, :5], average=kind)
        assert [row["precision"], row["recall"], row["f1"]] == pytest.approx(theirs[:3])
        if kind != "weighted":
            assert targets.score(f"{kind}_f1", labels, answers) == pytest.approx(theirs[2])


@pytest.mark.parametrize("metric", ["accuracy", "micro_f1", "macro_f1"])
def test_the_baseline_is_the_best_of_all_constant_answers(metric):
    labels = np.random.default_rng(0).random((200, 4)) < [0.6, 0.4, 0.2, 0.05]

    def score(answer):
        answers = np.tile(answer, (200, 1))
        if metric == "accuracy":
            return accuracy_score(labels, answers)
        return f1_score(labels, answers, average=metric[:5])

    found = baseline(metric, list("abcd"), labels, labels, np.arange(200))
    assert found["score"] == pytest.approx(max(map(score, np.ndindex(2, 2, 2, 2))))


def test_the_weights_are_those_of_one_vs_rest(model):
    vectorizer = TfidfVectorizer()
    svm = OneVsRestClassifier(LinearSVC(C=1, tol=1e-8))
    svm.fit(vectorizer.fit_transform(ROWS.text), BINARIZER.transform(ROWS.label))
    scores = model.model_.predict(list(NEW.text)).scores + model.model_.targets.curves.thresholds
    assert scores == pytest.approx(svm.decision_function(vectorizer.transform(NEW.text)), abs=2e-3)


def test_answers_and_probabilities_hold_on_new_texts(model):
    answers, truth = model.predict(NEW.text), BINARIZER.transform(NEW.label)
    assert [] in answers and max(map(len, answers)) > 1
    assert f1_score(truth, BINARIZER.transform(answers), average="micro") > 0.88
    assert model.predict_proba(NEW.text).mean(axis=0) == pytest.approx(truth.mean(axis=0), abs=0.04)
    assert model.score(NEW.text, NEW.label) == accuracy_score(truth, BINARIZER.transform(answers))


def test_where_every_text_has_a_label_so_has_every_answer():
    assert all(fitted(ROWS[ROWS.label.map(bool)], **QUICK).predict(NEW.text))


def test_every_form_of_y_gives_one_model_and_gets_its_own_form_back(model, tmp_path):
    marks, answers = BINARIZER.transform(ROWS.label), model.predict(NEW.text)
    expected = np.c_[BINARIZER.transform(answers), np.zeros(len(NEW), int)]
    frame = pd.DataFrame(marks, columns=BINARIZER.classes_).assign(unused=0)
    fit(frame).save(tmp_path / "model")
    assert (TextClassifier.load(tmp_path / "model").predict(NEW.text) == expected).all()
    assert fit(ROWS.label.map("; ".join)).predict(NEW.text) == answers
    for y in (frame.to_numpy(), csr_array(frame.to_numpy())):
        numbered = fit(y)
        assert numbered.classes_.tolist() == [0, 1, 2, 3, 4]
        assert (numbered.predict(NEW.text) == expected).all()
    numbers = fit([set(np.flatnonzero(row) + 9) for row in marks]).predict(NEW.text)
    assert numbers == [(np.flatnonzero(row) + 9).tolist() for row in expected]
    with pytest.raises(TermwiseError, match="only 0 and 1"):
        fit(2 * marks)


def test_terms_count_a_text_once(model):
    terms = model.top_terms(2)
    for k, tag in enumerate(TAGS):
        assert set(terms.term[terms.label == tag]) == {f"cue{k}x0", f"cue{k}x1"}
    for row in terms.itertuples():
        holders = ROWS[ROWS.text.str.contains(row.term)]
        assert row.texts == len(holders)
        assert row.texts_by_class == holders.label.explode().value_counts().to_dict()


def test_random_labels_get_no_terms_and_beat_no_baseline():
    shuffled = fit(ROWS.label.sample(frac=1, random_state=0))
    assert shuffled.top_terms().empty
    assert shuffled._findings["evaluation"]["baseline"]["verdict"] != "better"


@pytest.mark.parametrize(
    "params",
    [
        {"top_n": 8, "method": "auto", "weighting": "auto", "min_df": "auto", "metric": "micro_f1"},
        {"loss": "logistic", "class_weight": "balanced"},
        {"penalty": "l1", "weighting": "count", "method": "l1", "top_n": 10},
    ],
)
def test_other_settings_with_a_label_of_one_row(params):
    other = fit([*ROWS.label[:-1], ["once"]], **params)
    assert other.score(NEW.text, NEW.label) > 0.7
    assert any("once (1)" in note for note in other.notes_)


def simulated(seed, n_rows, offsets):
    """Scores, their true probabilities, and labels drawn from those."""
    random = np.random.default_rng(seed)
    scores = random.normal(size=(n_rows, len(offsets))) + offsets
    chances = expit(3 * scores)
    return scores, chances, random.random(scores.shape) < chances


def test_probabilities_come_close_to_the_true_ones():
    scores, chances, labels = simulated(0, 5000, [0, -1, -2, -3])
    curves = LabelCurves.fit(ScoreBins.of(scores, labels))
    assert np.abs(curves.probabilities(scores - curves.thresholds) - chances).mean() < 0.01


def test_rare_labels_get_steadier_and_better_thresholds_than_their_own_peaks():
    offsets = np.r_[[-1.5] * 5, [-3] * 30]
    scores, _, labels = simulated(0, 600, offsets)
    new_scores, _, new_labels = simulated(1, 20_000, offsets)

    def peak(own, truth):
        order = np.argsort(-own)
        return own[order][np.argmax(truth[order].cumsum() / (np.arange(1, 601) + truth.sum()))]

    ours = ScoreBins.of(scores, labels).thresholds()
    peaks = np.array(list(map(peak, scores.T, labels.T, strict=True)))
    assert ours[5:].std() < peaks[5:].std() / 2
    f1, at_peaks = (f1_score(new_labels, new_scores > t, average="macro") for t in (ours, peaks))
    assert f1 > at_peaks
