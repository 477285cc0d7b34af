"""The selection methods. To add one, add it to METHODS and its name to `params.Method`.

A method gets the rows being fitted and their weighter. It returns positions in `weighter.columns`,
best first, and whether its fits converged.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from termwise.features.weighting import SCHEMES, Sample, Weighter
from termwise.linear.path import Objective, Problem, solve
from termwise.linear.targets import Targets
from termwise.params import Method
from termwise.runtime.sparse import column_norms, keep_columns, take_columns
from termwise.selection.chi2 import chi2, chi2_table
from termwise.selection.scores import BestOfClasses, FeatureScores

Ranked = tuple[np.ndarray, bool]

_MANY_FEATURES = 100_000  # above this, three quarters go at once
_L1_PATH = 2.0 ** np.arange(-7, 5, 0.5)


@dataclass(frozen=True)
class Fold:
    sample: Sample
    weighter: Weighter
    labels: np.ndarray  # one for each of the sample's rows
    targets: Targets
    objective: Objective

    def rank(self, scores: FeatureScores, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        return scores.rank(self.weighter.columns[among], self.targets)

    def problem(self, objective: Objective, matrix: csr_array | None = None) -> Problem:
        if matrix is None:
            matrix = self.weighter(self.sample.counts, self.sample.rows)
        return Problem(matrix, self.labels, self.targets, objective)


def _by_chi2(fold: Fold) -> Ranked:
    repeats = SCHEMES[fold.weighter.weighting].counts_repeats
    return fold.rank(chi2(fold.sample, fold.weighter.columns, repeats=repeats)), True


def _by_chi2_table(fold: Fold) -> Ranked:
    return fold.rank(chi2_table(fold.sample, fold.weighter.columns)), True


def _by_weight(fold: Fold) -> Ranked:
    """The usual recipe: the size of a term's weight in one L2 fit at C = 1."""
    sizes, converged = _weight_sizes(fold.problem(replace(fold.objective, penalty="l2")), 1.0)
    return fold.rank(sizes), converged


def _by_elimination(fold: Fold) -> Ranked:
    """Fit an SVM, drop the half of the terms that move its scores least, and repeat.

    Rows are normalised again each time. The fits are strongly penalised, because a model that can
    memorise its rows gives weight to rare terms; the more rows a class has, the smaller C can be.
    """
    objective = replace(fold.objective, loss="svm", penalty="l2").rough()
    strength = 4 / np.sqrt(len(fold.sample.rows) / fold.targets.n_classes)
    counts = take_columns(fold.sample.counts, fold.weighter.columns, fold.sample.rows)
    weighter = fold.weighter
    left, converged = np.arange(len(weighter.columns)), True
    dropped: list[np.ndarray] = []
    while True:
        problem = fold.problem(objective, weighter.weigh(counts, in_place=False))
        sizes, done = _weight_sizes(problem, strength * problem.unit_c())
        converged &= done
        order = fold.rank(
            FeatureScores(sizes.scores * column_norms(problem.matrix), sizes.best_class), left
        )
        survivors = len(left) // (4 if len(left) > _MANY_FEATURES else 2)
        if survivors <= max(fold.targets.n_classes // 8, 1):  # too few for another fit to matter
            return np.concatenate([left[order], *reversed(dropped)]), converged
        del problem
        dropped.append(left[order[survivors:]])
        kept = np.sort(order[:survivors])
        left, weighter, counts = left[kept], weighter.take(kept), keep_columns(counts, kept)


def _by_l1_path(fold: Fold) -> Ranked:
    """The order in which terms enter an L1 path to stay. The rest follow by chi-squared."""
    problem = fold.problem(replace(fold.objective, penalty="l1").rough())
    norms = column_norms(problem.matrix)
    strongest, converged = BestOfClasses(len(norms)), True
    stay, entry_size = np.zeros(len(norms)), np.zeros(len(norms))
    for batch in solve(problem, (_L1_PATH * problem.unit_c() ** 0.5).tolist()):
        converged &= bool(batch.converged.all())
        for lane, (index, target) in enumerate(batch.fits):
            size = np.abs(batch.weights[:-1, lane]) * norms
            stay = (stay * (index > 0) + 1) * (size > 0)
            np.copyto(entry_size, size / (1 + size), where=stay == 1)
            if index == len(_L1_PATH) - 1:
                strongest.offer(target, stay + entry_size * (stay > 0))
    rest, entered = chi2_table(fold.sample, fold.weighter.columns), strongest.values > 0
    scores = np.where(entered, strongest.values, rest.scores / (len(fold.sample.rows) + 1))
    return fold.rank(
        FeatureScores(scores, np.where(entered, strongest.classes, rest.best_class))
    ), converged


def _weight_sizes(problem: Problem, c: float) -> tuple[FeatureScores, bool]:
    """The length of each term's weights over all classes."""
    squares, strongest = np.zeros(problem.matrix.shape[1]), BestOfClasses(problem.matrix.shape[1])
    converged = True
    for batch in solve(problem, [c]):
        converged &= bool(batch.converged.all())
        ((_, lanes, targets),) = batch.runs()
        weights = batch.weights[:-1, lanes]
        squares += np.einsum("tk,tk->t", weights, weights)
        best = weights.argmax(axis=1)
        strongest.offer(targets.start + best, np.take_along_axis(weights, best[:, None], 1)[:, 0])
    return FeatureScores(np.sqrt(squares), strongest.classes), converged


METHODS: dict[Method, Callable[[Fold], Ranked]] = {
    "chi2": _by_chi2,
    "chi2_table": _by_chi2_table,
    "weight": _by_weight,
    "l1": _by_l1_path,
    "rfe": _by_elimination,
}
