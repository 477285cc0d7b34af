"""L2-penalised fits by dual coordinate descent, several at a time.

    minimise  |w|^2 / 2  +  sum over rows of  cost * loss(y * w.x)

The method is that of Hsieh et al. 2008 (SVM) and Yu et al. 2011 (logistic). It is slow where C is
large and the rows cannot be separated, as on narrow matrices. Such a lane gets a proximal term
kappa * |w - centre|^2 / 2 whose centre follows w with momentum (Shalev-Shwartz and Zhang 2014).
The intercept, a feature of every row, would halve each step. It has a proximal term of its own,
which slows it to a small pace, and the rows together still move it as far as it needs to go.
A lane stops when the duality gap of the problem without those terms is small enough.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termwise.linear import losses
from termwise.linear.dual_checks import add_squares, measure_gaps, plan_visits
from termwise.linear.dual_kernels import advance_centres, descend, score_rows, shuffle, weights_from
from termwise.params import Loss
from termwise.runtime import lanes
from termwise.runtime.lanes import packed
from termwise.runtime.memory import reuse_freed_memory
from termwise.runtime.sparse import parts
from termwise.runtime.tasks import stop_if_cancelled

_MAX_PASSES = 400  # over all rows; a pass over few rows counts for as little as a tenth
# The condition number left to coordinate descent. Much above this, the momentum is unstable.
_CONDITION = {"svm": 2.0, "logistic": 6.0}
# The intercept's pace, beside a squared norm of 1. Any slower, and one-vs-rest takes more passes.
_PACE = 0.25
_FIRM = 100  # where the objective is less curved than this in the intercept, it keeps its full pace


class Solution(NamedTuple):
    """A column for each lane."""

    weights: np.ndarray  # the intercept last
    scores: np.ndarray
    alphas: np.ndarray  # the rows' dual variables
    converged: np.ndarray


class Start(NamedTuple):
    """What a fit hands on to the same lanes at a larger C."""

    alphas: np.ndarray
    intercepts: np.ndarray


def solve_dual(
    matrix: csr_array,
    signs: np.ndarray,
    costs: np.ndarray,
    loss: Loss,
    tolerance: float,
    seed: int,
    start: Start | None = None,
) -> Solution:
    reuse_freed_memory()
    n_rows, n_terms = matrix.shape
    state = _State(matrix, signs, costs, loss)
    random = np.random.default_rng(seed)
    rows, passes = np.arange(n_rows), round(min(-math.log10(max(tolerance, 1e-9)), 4))
    if start is not None and n_terms >= n_rows:  # with momentum, a fresh start is quicker
        state.resume(start)
        rows, passes = state.visits(np.ones(len(state.live))), 2
    elif n_terms < n_rows:
        state.accelerate(state.live)

    done, effort, last_gap = 0, 0.0, None
    while effort < _MAX_PASSES:
        state.run_passes(rows, random.integers(2**62, size=passes).tolist())
        done, effort = done + passes, effort + passes * max(len(rows) / n_rows, 0.1)
        gap, objective = state.measure()
        state.live &= ~(gap <= tolerance * objective)
        if not state.live.any():
            break

        fall = np.log((objective if last_gap is None else last_gap) / gap) / passes
        needed = np.log(gap / (tolerance * objective)) / np.maximum(fall, 1e-9)
        if last_gap is not None:
            state.accelerate(needed > 10 + 8 * np.sqrt(1 + state.suitable_kappa))
        passes = math.ceil(min(np.fmax(needed[state.live], 1).max(), max(3, done // 2)))
        rows, last_gap = state.visits(gap), gap
    return Solution(state.weights, state.scores, state.alphas, ~state.live)


def mean_squared_norm(matrix: csr_array) -> float:
    """Of the first thousand rows, which is close enough to set a scale."""
    n_rows = min(matrix.shape[0], 1000)
    return float(np.square(matrix.data[: matrix.indptr[n_rows]]).sum()) / n_rows


class _State:
    def __init__(self, matrix: csr_array, signs: np.ndarray, costs: np.ndarray, loss: Loss) -> None:
        (n_rows, n_terms), width = matrix.shape, signs.shape[1]
        self.matrix, self.signs, self.costs, self.loss = parts(matrix), signs, costs, loss
        self.alphas, self.logits, self.scores = (lanes.zeros(n_rows, width) for _ in range(3))
        if loss == "logistic":
            self.logits[:] = 2 + np.log1p(costs[0])  # a first guess, which only saves steps
        self.weights, self.rates = lanes.zeros(n_terms + 1, width), lanes.zeros(4, width)
        self.gaps = lanes.zeros(n_rows, width)  # -1 where a row is idle
        self.planned = lanes.zeros(n_rows, width)  # `alphas` when visits were last planned
        self.streak, self.arrears = lanes.zeros(1, width), lanes.zeros(1, width)
        self.live, self.kappa = np.ones(width, bool), np.zeros(width)
        squared_norm = mean_squared_norm(matrix)
        curvature = np.einsum("ij->j", costs) / n_rows * losses.MAX_CURVATURE[loss]
        firmness = n_rows / (squared_norm + 1 / curvature)
        self.pace = np.minimum(np.maximum(_FIRM / firmness, _PACE * min(squared_norm, 1)), 1)
        condition = (1 + squared_norm) * curvature
        self.suitable_kappa = np.maximum(condition / _CONDITION[loss] - 1, 0)

    @cached_property
    def centres(self) -> np.ndarray:
        return lanes.zeros(*self.weights.shape)

    @cached_property
    def previous(self) -> np.ndarray:
        return lanes.zeros(*self.weights.shape)

    def resume(self, start: Start) -> None:
        self.alphas[:], self.gaps[:] = start.alphas, np.sign(start.alphas) - 1
        weights_from(self.matrix, packed(start.alphas * self.signs), packed(self.weights))
        # Paying the intercept's arrears at once would shift every row's margin.
        self.arrears[0], self.weights[-1] = self.weights[-1] - start.intercepts, start.intercepts

    def accelerate(self, slow: np.ndarray) -> None:
        slow = slow & self.live & (self.kappa < self.suitable_kappa)
        if slow.any():
            self.weights[-1, slow] += self.arrears[0, slow]
            self.arrears[0, slow], self.pace[slow] = 0, 1
            np.copyto(self.centres, self.weights, where=slow)
            np.copyto(self.previous, self.weights, where=slow)
            self.kappa[slow] = self.suitable_kappa[slow]

    def run_passes(self, rows: np.ndarray, seeds: list[int]) -> None:
        shrink, root = 1 / (1 + self.kappa), (1 + self.kappa) ** -0.5
        self.rates[:] = self.live * np.array(
            [shrink, 1 - shrink, (1 - root) / (1 + root), self.pace]
        )
        rates, weights = packed(self.rates), packed(self.weights)
        problem = packed(self.signs), packed(self.costs), rates, self.loss == "logistic"
        variables = packed(self.alphas), packed(self.logits), weights, packed(self.arrears)
        centres = (self.centres, self.previous) if self.rates[1].any() else ()
        for seed in seeds:
            stop_if_cancelled()
            shuffle(rows, seed)
            if centres:
                advance_centres(rates, packed(self.streak), weights, *map(packed, centres))
            descend(self.matrix, rows, *problem, *variables)

    def measure(self) -> tuple[np.ndarray, np.ndarray]:
        """The live lanes' duality gaps and objectives."""
        score_rows(self.matrix, packed(self.weights), packed(self.scores))
        totals, is_logistic = np.zeros((2, len(self.live))), self.loss == "logistic"
        measure_gaps(
            self.scores, self.signs, self.costs, self.alphas, is_logistic, self.gaps, totals
        )
        gap = totals[0] + self.arrears[0] ** 2 / 2
        if self.kappa[self.live].any():
            gap += self.kappa**2 * _squared_norms(self.centres - self.weights) / 2
        objective = totals[1] + _squared_norms(self.weights) / 2
        return np.maximum(gap, 1e-300), np.maximum(objective, 1e-300)

    def visits(self, gap: np.ndarray) -> np.ndarray:
        """The rows for the next passes, some of them several times."""
        moves, n_rows = self.alphas - self.planned, len(self.alphas)
        self.planned[:] = self.alphas
        weights = self.live / np.maximum([gap, _squared_norms(moves)], 1e-30)
        order = np.empty(2 * n_rows + 1, np.int64)
        return order[: plan_visits(self.gaps, moves, weights, np.empty(n_rows), order)]


def _squared_norms(values: np.ndarray) -> np.ndarray:
    totals = np.zeros((1, values.shape[1]), np.float32)
    add_squares(packed(values), packed(totals))
    return totals[0]
