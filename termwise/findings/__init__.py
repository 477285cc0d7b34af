"""What a study found, as plain records. Figures, the report and the summary read nothing else."""

from typing import Literal, NotRequired, TypedDict

from termwise.findings.quotes import QuoteFindings
from termwise.findings.terms import TermFindings


class Candidate(TypedDict):
    recipe: str
    score: float  # cv.metric, from rough fits on the folds that the search used


class GridRow(TypedDict):
    c: float
    cv_accuracy: float
    cv_se: float
    train_accuracy: float
    train_se: float
    max_abs_weight: float
    nonzero_weights: int
    cv_macro_f1: float
    cv_macro_f1_se: float


class SizeRow(TypedDict):
    n: int
    cv_accuracy: float
    cv_accuracy_se: float
    cv_macro_f1: float
    cv_macro_f1_se: float
    c: float
    method: str  # "all" for the model with every term


class ClassScores(TypedDict):
    name: str
    precision: float
    recall: float
    f1: float
    support: int


class Setting(TypedDict):
    recipe: str
    weighting: str
    loss: str
    penalty: str
    c: float
    c_was_chosen: bool
    n_terms: int
    method: str  # how those terms were selected, or "all"
    metric: str
    folds: int
    cv_accuracy: float
    is_inflated: bool  # if the vocabulary was selected on these rows, so are all held-out scores


class Curves(TypedDict):
    """One class against the rest, thinned to a few dozen points."""

    name: str
    false_positive_rate: list[float]
    recall: list[float]
    precision: list[float]
    roc_auc: float
    average_precision: float


class Baseline(TypedDict):
    """The best that can be done on the scored rows without reading their texts."""

    label: str  # their commonest class, or set of labels
    accuracy: float  # of always answering it
    metric: str  # cv.metric, by which the rest is judged
    score: float  # of the best constant answer, or of guessing in proportion if that is better
    model_score: float
    verdict: Literal["better", "unclear", "worse"]  # the model against it, at 95%


class ShiftedClass(TypedDict):
    name: str
    train_share: float
    test_share: float


class Band(TypedDict):
    """The rows whose answer has a probability from `low` to `high`."""

    low: float
    high: float
    n_rows: int
    probability: float  # their mean
    accuracy: float
    interval: tuple[float, float]  # 95%, of the accuracy
    verdict: Literal["true", "overconfident", "underconfident"]  # "true" if near, or within noise


class Cut(TypedDict):
    """What comes of accepting only the answers whose probability is `threshold` or more."""

    threshold: float  # as `predict --threshold` takes it; 0 accepts every answer
    coverage: float  # the share of answers accepted
    precision: float  # the share of those that are right


class Advice(TypedDict):
    target: float  # the precision wanted: 0.8, 0.9, 0.95 and 0.99
    cut: Cut | None  # None if it is out of reach, or too few rows show it
    on_test: Cut | None  # that threshold on the test rows, if it accepts any


class ClassAdvice(TypedDict):
    """Coverage and precision are among the rows that get this class as their answer."""

    name: str
    n_answers: int
    advice: list[Advice]


class Thresholds(TypedDict):
    """From out-of-fold rows."""

    n_rows: int
    curve: list[Cut]  # by rising threshold, about a hundred points at most
    advice: list[Advice]
    by_class: list[ClassAdvice]  # one for each of the model's classes


class LearningRow(TypedDict):
    n_rows: int  # fitted, in a fold
    cv_accuracy: float
    cv_macro_f1: float


class Learning(TypedDict):
    """Would more labels help? All terms at the best C, on a few folds: not quite `cv_accuracy`."""

    curve: list[LearningRow]  # by rising size, each twice the one before; empty for tiny data
    gain: float  # in cv.metric, from the last doubling of the rows
    interval: tuple[float, float]  # 95%, of that gain
    verdict: Literal["rising", "flat", "unclear"]  # "flat": surely under a point


class Evaluation(TypedDict):
    rows: Literal["test", "folds"]  # without test rows, the training rows' out-of-fold predictions
    n_rows: int
    n_groups: int  # independent ones: repeats, near-copies and a data.group each count once
    accuracy: float
    interval: tuple[float, float]  # 95%, allowing for the groups
    macro_f1: float
    baseline: Baseline
    bands: list[Band]  # by rising probability; only those that have rows
    mean_probability: float  # of the predicted class
    n_seen: int  # test rows that are copies or near-copies of training texts
    unseen_accuracy: float | None  # on the others, if there are rows of both kinds
    unseen_macro_f1: float | None
    classes: list[str]  # the model's, then any that only the test rows have
    by_class: list[ClassScores]  # one for each of `classes`, then three averages, named apart
    confusion: list[tuple[int, int, int]]  # (true class, predicted class, rows), where rows > 0
    curves: list[Curves]
    # Only where a text may have several labels. An answer is then right if all of it is, and in
    # `confusion` the class after the last stands for no label.
    micro_f1: NotRequired[float]
    micro_f1_interval: NotRequired[tuple[float, float]]
    unseen_micro_f1: NotRequired[float | None]
    n_predicted: NotRequired[list[int]]  # by class


class EncoderFindings(TypedDict):
    name: str
    revision: str | None
    weight: float  # 0 if the model does without it
    score_alone: float  # cv.metric, of all terms at their best C
    score_joined: float  # the same with the encoder
    max_tokens: int
    n_cut: int  # training texts with more tokens than that
    n_texts: int


class Findings(TermFindings, QuoteFindings):
    setting: Setting
    candidates: list[Candidate]  # the chosen recipe first; empty if there was nothing to choose
    notes: list[str]  # warnings, as sentences
    evaluation: Evaluation
    shift: list[ShiftedClass]  # if the test rows have another mix of classes; the largest first
    thresholds: Thresholds
    learning: Learning
    c_grid: list[GridRow]
    top_n: list[SizeRow]
    all_terms: SizeRow
    enough: SizeRow  # the fewest terms within one standard error of the best
    encoder: EncoderFindings | None  # `top_n`, `all_terms` and `enough` are scored without it


def headline_scores(findings: Findings) -> dict[str, float]:
    """The few numbers that `dvc exp show` has room for."""
    evaluation, setting = findings["evaluation"], findings["setting"]
    on_test = {"accuracy": evaluation["accuracy"], "macro_f1": evaluation["macro_f1"]}
    if "micro_f1" in evaluation:
        on_test["micro_f1"] = evaluation["micro_f1"]
    scores = on_test if evaluation["rows"] == "test" else {}
    scores |= {} if setting["is_inflated"] else {"cv_accuracy": setting["cv_accuracy"]}
    rounded = {name: round(value, 6) for name, value in scores.items()}
    return rounded | {"c": setting["c"], "n_terms": setting["n_terms"]}
