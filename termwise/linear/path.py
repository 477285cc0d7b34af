"""The one routine behind every fit: all classes and all values of C on one matrix.

The objective is LIBLINEAR's: the penalty plus C times the summed loss, the intercept being a
constant feature of 1, and one-vs-rest above two classes. A *target* is one binary problem.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product, zip_longest
from operator import itemgetter

import numpy as np
from scipy.sparse import csc_array, csr_array

from termwise.linear.dual import Start, mean_squared_norm, solve_dual
from termwise.linear.dual_kernels import score_rows
from termwise.linear.l1 import solve_l1, with_intercept
from termwise.linear.losses import MAX_CURVATURE
from termwise.linear.targets import Targets
from termwise.params import Loss
from termwise.runtime import lanes
from termwise.runtime.sparse import parts
from termwise.runtime.tasks import iter_tasks

# Duality gaps, relative to the objective.
TOLERANCE = 1e-4
FOLD_TOLERANCE = 1e-3  # for large fits that are only scored
ROUGH_TOLERANCE = 1e-2  # for fits that only rank terms or recipes
# With few rows and classes, one prediction shows in a score, and more digits cost next to nothing.
_FEW_ROWS, _FEW_TARGETS, _EXACT_TOLERANCE = 1000, 8, {"l2": 1e-9, "l1": 1e-7}

# How many fits may share a pass over the matrix. With more than 8, too few rows can be skipped.
MOST_LANES = 8
# But on a small matrix, starting a pass costs more than making it.
_FEW_ENTRIES, _MOST_LANES_IF_FEW = 250_000, 32
_WIDTHS = (1, 4, MOST_LANES, _MOST_LANES_IF_FEW)


@dataclass(frozen=True)
class Objective:
    loss: Loss = "svm"
    penalty: str = "l2"
    balanced: bool = False
    seed: int = 0  # for the order in which a solver visits rows or terms
    tolerance: float = TOLERANCE

    def looser(self, tolerance: float) -> Objective:
        return replace(self, tolerance=max(tolerance, self.tolerance))

    def rough(self) -> Objective:
        return self.looser(ROUGH_TOLERANCE)


@dataclass(frozen=True)
class Problem:
    matrix: csr_array  # float32
    labels: np.ndarray  # class numbers
    targets: Targets
    objective: Objective
    class_weights: np.ndarray | None = None  # all above 0

    def unit_c(self) -> float:
        """The C that is to this loss and matrix what C = 1 is to an SVM on rows of unit length."""
        return 2 / MAX_CURVATURE[self.objective.loss] / max(mean_squared_norm(self.matrix), 1e-6)

    def signs_and_costs(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(rows, targets), at C = 1."""
        weights = self.class_weights
        if self.objective.balanced:
            weights = self.targets.balanced_weights(self.labels)
        elif weights is None:
            weights = np.ones(self.targets.n_classes)
        return self.targets.signs_and_costs(self.labels, targets, weights)


@dataclass(frozen=True)
class Batch:
    """Fits that were solved together, one a lane. Any lanes after theirs are spare."""

    fits: Sequence[tuple[int, int]]  # (index of C, target)
    weights: np.ndarray  # (terms + 1, lanes), the intercept last
    train_scores: np.ndarray  # (rows, lanes)
    converged: np.ndarray
    start: Start | None = None  # for a larger C

    def runs(self) -> Iterator[tuple[int, slice, slice]]:
        """For each C: its index, its lanes, and their targets."""
        lane = 0
        for index, fits in groupby(self.fits, itemgetter(0)):
            targets = [target for _, target in fits]
            yield index, np.s_[lane : lane + len(targets)], np.s_[targets[0] : targets[-1] + 1]
            lane += len(targets)


def solve(problem: Problem, cs: Sequence[float]) -> Iterator[Batch]:
    """`cs` ascend."""
    targets = range(problem.targets.n_scores)
    if problem.objective.penalty == "l1":
        shared = problem, cs, with_intercept(problem.matrix)
        for batches in iter_tasks(_solve_l1, shared, targets, "Fitting"):
            yield from batches
        return
    indices = range(len(cs))
    # Where one C fills the lanes, each C starts from the one before.
    steps = [[index] for index in indices] if len(targets) >= MOST_LANES else [[*indices]]
    is_wide = problem.matrix.nnz <= _FEW_ENTRIES and len(targets) >= _MOST_LANES_IF_FEW
    width = _MOST_LANES_IF_FEW if is_wide else MOST_LANES
    starts: list[Start | None] = []
    for step in steps:
        tasks, starts = list(zip_longest(_batches(list(product(step, targets)), width), starts)), []
        for batch in iter_tasks(_solve_l2, (problem, cs), tasks, "Fitting"):
            starts.append(batch.start)
            yield batch


def fit(problem: Problem, c: float) -> tuple[np.ndarray, bool]:
    """Weights as (targets, terms + 1), the intercepts last, and whether all converged."""
    weights = np.empty((problem.targets.n_scores, problem.matrix.shape[1] + 1), np.float32)
    converged = True
    for batch in solve(problem, [c]):
        weights[[target for _, target in batch.fits]] = batch.weights.T[: len(batch.fits)]
        converged &= bool(batch.converged.all())
    return weights, converged


def lane_scores(matrix: csr_array, weights: np.ndarray) -> np.ndarray:
    scores = lanes.zeros(matrix.shape[0], weights.shape[1])
    score_rows(parts(matrix), lanes.packed(weights), lanes.packed(scores))
    return scores


def _batches(fits: list[tuple[int, int]], width: int = MOST_LANES) -> list[list[tuple[int, int]]]:
    return [fits[start : start + width] for start in range(0, len(fits), width)]


def _width(n_fits: int) -> int:
    return next(width for width in _WIDTHS if width >= n_fits)


def _tolerance(problem: Problem) -> float:
    objective = problem.objective
    is_small = len(problem.labels) <= _FEW_ROWS and problem.targets.n_scores <= _FEW_TARGETS
    is_exact = is_small and objective.tolerance <= TOLERANCE
    return _EXACT_TOLERANCE[objective.penalty] if is_exact else objective.tolerance


def _solve_l2(
    shared: tuple[Problem, Sequence[float]], task: tuple[list[tuple[int, int]], Start | None]
) -> Batch:
    (problem, cs), (fits, start) = shared, task
    matrix, loss, tolerance = problem.matrix, problem.objective.loss, _tolerance(problem)
    spare = [fits[-1]] * (_width(len(fits)) - len(fits))
    indices, targets = np.array(fits + spare).T
    signs, costs = problem.signs_and_costs(targets)
    signs, costs = (
        np.ascontiguousarray(a, np.float32) for a in (signs, costs * np.take(cs, indices))
    )
    weights, scores, alphas, converged = solve_dual(
        matrix, signs, costs, loss, tolerance, problem.objective.seed, start
    )
    converged = converged[: len(fits)]
    if converged.all():
        return Batch(fits, weights, scores, converged, Start(alphas, weights[-1].copy()))
    for lane in np.flatnonzero(~converged).tolist():
        from termwise.linear.newton import solve_newton

        weights[:, lane], converged[lane] = solve_newton(
            matrix, signs[:, lane], costs[:, lane], loss, tolerance, weights[:, lane]
        )
    return Batch(fits, weights, lane_scores(matrix, weights), converged)


def _solve_l1(shared: tuple[Problem, Sequence[float], csc_array], target: int) -> list[Batch]:
    problem, cs, columns = shared
    signs, costs = (own[:, 0] for own in problem.signs_and_costs(np.array([target])))
    path = solve_l1(
        columns,
        signs,
        costs,
        cs,
        problem.objective.loss,
        _tolerance(problem),
        problem.objective.seed,
    )
    batches = []
    for fits in _batches([(index, target) for index in range(len(cs))]):
        weights, scores = (lanes.zeros(n, _width(len(fits))) for n in columns.shape[::-1])
        converged = np.zeros(len(fits), bool)
        for lane in range(len(fits)):
            weights[:, lane], scores[:, lane], converged[lane] = next(path)
        batches.append(Batch(fits, weights, scores, converged))
    return batches
