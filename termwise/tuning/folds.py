"""Fitting a grid of C on one fold, and gathering folds into a cross-validated score."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np

from termwise.features.weighting import Weighter
from termwise.linear.calibration import SPREAD_ROWS, spread
from termwise.linear.path import Problem, lane_scores, solve
from termwise.params import Metric, Selection
from termwise.training import ALL_ROWS, Folds, Training


@dataclass
class FoldFit:
    """One value of C on one fold."""

    held_scores: np.ndarray  # (held-out rows, scores)
    train_accuracy: float = 0.0
    train_spread: list[float] = field(default_factory=list)
    max_abs_weight: float = 0.0
    nonzero_weights: int = 0
    converged: bool = True

    def score(self, folds: Folds, fold: int, metric: Metric) -> float:
        targets, labels = folds.targets, folds.labels[folds[fold].held]
        return targets.score(metric, labels, targets.held_answers(self.held_scores, labels))


@dataclass(frozen=True)
class Score:
    """One setting on every fold."""

    c: float
    top_n: int | None
    method: Selection | None
    by_fold: dict[str, list[Any]]  # each metric, train_accuracy and train_spread
    unconverged_folds: list[int]
    held_scores: np.ndarray | None = field(repr=False)  # for `Folds.held`, if they were kept

    @classmethod
    def gather(
        cls,
        folds: Folds,
        fits: Sequence[FoldFit],
        c: float,
        top_n: int | None = None,
        method: Selection | None = None,
    ) -> Score:
        targets, labels = folds.targets, folds.labels[folds.held]
        held_scores = np.concatenate([fit.held_scores for fit in fits])
        answers = targets.held_answers(held_scores, labels)
        pairs = list(zip(folds.by_fold(labels), folds.by_fold(answers), strict=True))
        by_fold: dict[str, list[Any]] = {
            metric: [targets.score(metric, *pair) for pair in pairs] for metric in get_args(Metric)
        }
        by_fold["train_accuracy"] = [fit.train_accuracy for fit in fits]
        by_fold["train_spread"] = [fit.train_spread for fit in fits]
        unconverged = [fold for fold, fit in enumerate(fits) if not fit.converged]
        return cls(c, top_n, method, by_fold, unconverged, held_scores)

    def mean(self, name: str) -> float:
        # Rounded, so that equal scores tie whatever the order of their sums.
        return round(float(np.mean(self.by_fold[name])), 10)

    def standard_error(self, name: str) -> float:
        return float(np.std(self.by_fold[name], ddof=1) / np.sqrt(len(self.by_fold[name])))

    def notes(self) -> list[str]:
        folds = ", ".join(str(fold + 1) for fold in self.unconverged_folds)
        terms = f"{self.top_n:,}" if self.top_n else "all"
        note = f"The fit of {terms} terms at C={self.c:g} did not converge on fold {folds}."
        return [note] if folds else []


def fit_grid(
    training: Training, fold: int, weighter: Weighter, problem: Problem, cs: Sequence[float]
) -> Iterator[FoldFit]:
    """One fit for each C, in order. A caller that stops early saves the work for the rest."""
    held, targets = training.values(fold, weighter, training.folds[fold].held), problem.targets

    def blank() -> tuple[FoldFit, np.ndarray]:
        fit = FoldFit(np.empty((held.shape[0], targets.n_scores), np.float32))
        return fit, np.empty((len(problem.labels), targets.n_scores), np.float32)

    pending: dict[int, tuple[FoldFit, np.ndarray]] = defaultdict(blank)
    for batch in solve(problem, cs):
        held_scores = lane_scores(held, batch.weights)
        for index, lanes, own in batch.runs():
            fit, train_scores = pending[index]
            fit.held_scores[:, own] = held_scores[:, lanes]
            train_scores[:, own] = batch.train_scores[:, lanes]
            fit.converged &= bool(batch.converged[lanes].all())
            if fold == ALL_ROWS:  # this fit is there to describe the weights
                weights = training.feature_weights(weighter, batch.weights.T[lanes])[:, :-1]
                fit.max_abs_weight = max(fit.max_abs_weight, float(np.abs(weights).max()))
                fit.nonzero_weights += int(np.count_nonzero(weights))
            if own.stop == targets.n_scores:
                answers = targets.answers(train_scores)
                fit.train_accuracy = targets.score("accuracy", problem.labels, answers)
                fit.train_spread = spread(train_scores[:SPREAD_ROWS])
                yield pending.pop(index)[0]
