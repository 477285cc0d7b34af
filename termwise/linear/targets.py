"""The kind of label: one class a row, of two or of many, or any number of labels.

`labels` and `answers` hold a class number for each row, or for `LabelSets` a row of booleans. Other
code only takes rows of them, and leaves the rest to these methods. `scores` is (rows, n_scores),
with a column for each binary problem that the solver fits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from termwise.dataset.label_sets import LabelSet, are_sets, names_in
from termwise.linear.label_curves import LabelCurves
from termwise.linear.label_thresholds import ScoreBins
from termwise.params import Metric

_HARDLY_ANY = 0.02  # if fewer of the training rows have no label, every text is given one


@dataclass(frozen=True)
class Targets:
    """One class a row, fitted one against the rest."""

    n_classes: int
    at_least_one: bool = True  # whether every row is given a class
    metrics: ClassVar[tuple[Metric, ...]] = ("accuracy", "macro_f1")  # those worth reporting
    is_multi_label: ClassVar[bool] = False

    @staticmethod
    def of(n_classes: int, is_multi_label: bool = False) -> Targets:
        if is_multi_label:
            return LabelSets(n_classes, at_least_one=False)
        return TwoClasses(2) if n_classes == 2 else Targets(n_classes)

    @staticmethod
    def like(labels: np.ndarray, n_classes: int) -> Targets:
        """For scoring labels that have been encoded."""
        return Targets.of(n_classes, labels.ndim > 1)

    @staticmethod
    def to_learn(labels: Sequence[str], n_classes: int) -> Targets:
        if are_sets(labels):
            return LabelSets(n_classes, labels.count("") < _HARDLY_ANY * len(labels))
        return Targets.of(n_classes)

    @property
    def n_scores(self) -> int:
        return self.n_classes

    def encode(self, labels: Sequence[str], classes: Sequence[str]) -> np.ndarray:
        numbers = {name: number for number, name in enumerate(classes)}
        return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))

    def decode(self, answers: np.ndarray, classes: Sequence[str]) -> list[str]:
        return np.array(classes, object)[answers].tolist()

    def widen(self, answers: np.ndarray) -> np.ndarray:
        """The answers of a model that knows only the first of these classes."""
        return answers

    def cells(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and the class of each label that is given, by row."""
        return np.arange(len(labels)), labels

    def holds(self, labels: np.ndarray, columns: int | np.ndarray) -> np.ndarray:
        return np.equal.outer(labels, columns)

    def is_right(self, labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return labels == answers

    def sizes(self, labels: np.ndarray) -> np.ndarray:
        return np.bincount(self.cells(labels)[1], minlength=self.n_classes)

    def members(self, labels: np.ndarray) -> list[np.ndarray]:
        """The rows of each class."""
        rows, classes = self.cells(labels)
        return np.split(rows[np.argsort(classes, stable=True)], np.cumsum(self.sizes(labels))[:-1])

    def balanced_weights(self, labels: np.ndarray) -> np.ndarray:
        sizes = self.sizes(labels)
        return len(labels) / (np.count_nonzero(sizes) * np.maximum(sizes, 1))

    def signs_and_costs(
        self, labels: np.ndarray, columns: np.ndarray, class_weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """(rows, columns). As in LIBLINEAR, the rest of one-vs-rest keeps a weight of 1."""
        inside = self.holds(labels, columns)
        return 2.0 * inside - 1, np.where(inside, class_weights[columns], 1.0)

    def by_class(self, scores: np.ndarray) -> np.ndarray:
        """Scores or weights with a column for each class, in which positive favours that class."""
        return scores

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """(rows, classes), for a softmax."""
        return scores

    def from_logits(self, logits: np.ndarray) -> np.ndarray:
        return logits

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return self.logits(scores).argmax(axis=1)

    def held_answers(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """To held-out rows, from fits that have not been calibrated."""
        return self.answers(scores)

    def favoured(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of weights, the class that it favours most, and the one weight to show."""
        return self.logits(weights).argmax(axis=1), weights.max(axis=1)

    def probabilities(self, scores: np.ndarray, slope: float) -> np.ndarray:
        """(rows, classes). The answer is always the likeliest class."""
        logits = slope * self.logits(scores).astype(np.float64)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def confidence(self, probabilities: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """The probability that each answer is right."""
        return probabilities[np.arange(len(answers)), answers]

    def confused(
        self, labels: np.ndarray, answers: np.ndarray, probabilities: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For wrong answers: the class missed, and the one given for it. `n_classes` is none."""
        return labels, answers

    def best_constant(self, metric: Metric, labels: np.ndarray) -> np.ndarray:
        """One answer for all rows, to be beaten."""
        return np.full_like(labels, self.sizes(labels).argmax())

    def guessing(self, metric: Metric, labels: np.ndarray) -> float | None:
        """The score of guessing in proportion, if that beats any constant."""
        return 1 / int(np.count_nonzero(self.sizes(labels))) if metric == "macro_f1" else None

    def noise(self, metric: Metric, labels: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
        """About one standard error of two scores' difference. In macro-F1, rare rows weigh more."""
        shares = np.full(len(labels), 1 / len(labels))
        if metric == "macro_f1":
            shares = 1 / (np.count_nonzero(sizes := self.sizes(labels)) * sizes[labels])
        return np.sqrt(np.sum(shares**2 * (self.is_right(labels, a) != self.is_right(labels, b))))

    def tallies(self, labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """By class: true positives, rows predicted, and rows."""
        counted = labels[labels == answers], answers, labels
        return np.array(list(map(self.sizes, counted)))

    def tallies_for(self, metric: Metric, labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """What `score_tallies` takes. Those of two sets of rows add up."""
        if metric == "accuracy":
            return np.array([[self.is_right(labels, answers).sum()], [len(labels)], [len(labels)]])
        return self.tallies(labels, answers)

    def score(self, metric: Metric, labels: np.ndarray, answers: np.ndarray) -> float:
        """As scikit-learn defines it. Importing that would slow every stage."""
        return float(self.score_tallies(metric, self.tallies_for(metric, labels, answers)))

    def score_tallies(self, metric: Metric, tallies: np.ndarray) -> np.ndarray:
        """A score for each set of tallies, given as (..., 3, classes)."""
        true_positives, n_predicted, support = np.moveaxis(tallies, -2, 0)
        both = n_predicted + support
        if metric != "macro_f1":
            return 2 * true_positives.sum(axis=-1) / np.maximum(both.sum(axis=-1), 1)
        n_scored = np.maximum((both > 0).sum(axis=-1), 1)
        return (2 * true_positives / np.maximum(both, 1)).sum(axis=-1) / n_scored


class TwoClasses(Targets):
    """Both share one score, in which positive favours the second."""

    @property
    def n_scores(self) -> int:
        return 1

    def signs_and_costs(
        self, labels: np.ndarray, columns: np.ndarray, class_weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        labels = np.broadcast_to(labels[:, None], (len(labels), len(columns)))
        return 2.0 * labels - 1, class_weights[labels]

    def by_class(self, scores: np.ndarray) -> np.ndarray:
        return np.concatenate([-scores, scores], axis=-1)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros_like(scores), scores], axis=-1)

    def from_logits(self, logits: np.ndarray) -> np.ndarray:
        return logits[..., 1:] - logits[..., :1]

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return (scores[:, 0] > 0).astype(np.int64)


@dataclass(frozen=True)
class LabelSets(Targets):
    """Any number of labels a row. Each is given where its score is above 0.

    With `at_least_one`, so is the label with the highest score.
    """

    curves: LabelCurves | None = None  # once calibrated
    metrics = ("micro_f1", "macro_f1", "accuracy")
    is_multi_label = True

    def encode(self, labels: Sequence[str], classes: Sequence[str]) -> np.ndarray:
        names = list(map(names_in, labels))
        columns = super().encode([name for own in names for name in own], classes)
        marks = np.zeros((len(labels), self.n_classes), bool)
        marks[np.repeat(np.arange(len(labels)), np.fromiter(map(len, names), int)), columns] = True
        return marks

    def decode(self, answers: np.ndarray, classes: Sequence[str]) -> list[str]:
        names = np.array(classes, object)
        keys = list(map(bytes, np.packbits(answers, axis=1)))
        rows = dict(zip(keys, range(len(keys)), strict=True))
        sets = {key: LabelSet(names[answers[row]]) for key, row in rows.items()}
        return [sets[key] for key in keys]

    def widen(self, answers: np.ndarray) -> np.ndarray:
        return np.pad(answers, [(0, 0), (0, self.n_classes - answers.shape[1])])

    def cells(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.divmod(np.flatnonzero(labels), self.n_classes)

    def holds(self, labels: np.ndarray, columns: int | np.ndarray) -> np.ndarray:
        return labels[:, columns]

    def is_right(self, labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return (labels == answers).all(axis=1)

    def balanced_weights(self, labels: np.ndarray) -> np.ndarray:
        sizes = self.sizes(labels)
        return np.maximum(len(labels) - sizes, 1) / np.maximum(sizes, 1)

    def answers(self, scores: np.ndarray) -> np.ndarray:
        answers = scores > 0
        answers[np.arange(len(scores)), scores.argmax(axis=1)] |= self.at_least_one
        return answers

    def held_answers(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return self.answers(ScoreBins.of(scores, labels).margins(scores))

    def probabilities(self, scores: np.ndarray, slope: float) -> np.ndarray:
        assert self.curves
        return self.curves.probabilities(scores)

    def confidence(self, probabilities: np.ndarray, answers: np.ndarray) -> np.ndarray:
        assert self.curves
        return self.curves.confidence(probabilities, answers)

    def confused(
        self, labels: np.ndarray, answers: np.ndarray, probabilities: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of several, those that the model is surest of."""
        chances = self.widen(probabilities)
        missed, given = (
            np.where(wrong.any(axis=1), np.where(wrong, sure, -1).argmax(axis=1), self.n_classes)
            for wrong, sure in [(labels & ~answers, 1 - chances), (answers & ~labels, chances)]
        )
        return missed, given

    def best_constant(self, metric: Metric, labels: np.ndarray) -> np.ndarray:
        sizes = self.sizes(labels)
        answer = sizes > 0  # by macro-F1, no label loses by being given
        if metric == "accuracy":
            sets = np.packbits(labels, axis=1)
            _, rows, counts = np.unique(sets, axis=0, return_index=True, return_counts=True)
            answer = labels[rows[counts.argmax()]]
        elif metric == "micro_f1":
            ordered = np.sort(sizes)[::-1]
            n_given = len(labels) * np.arange(1, len(sizes) + 1)
            answer = sizes >= ordered[np.argmax(ordered.cumsum() / (n_given + sizes.sum()))]
        return np.broadcast_to(answer, labels.shape)

    def guessing(self, metric: Metric, labels: np.ndarray) -> float | None:
        return None

    def noise(self, metric: Metric, labels: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
        if metric == "accuracy":
            return super().noise(metric, labels, a, b)
        # One changed answer moves an F1 by about one over twice its rows.
        sizes = np.maximum(self.sizes(labels), 1)
        rows = len(sizes) * sizes if metric == "macro_f1" else sizes.sum()
        return np.sqrt(np.sum(self.sizes(a != b) / (2.0 * rows) ** 2))

    def tallies(self, labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return np.array(list(map(self.sizes, (labels & answers, answers, labels))))
