"""Grids of C on four fifths of the training rows, one thread each, beside LIBLINEAR and skglm.

For each C a peer gets its fastest setting that comes within 1e-4 of the best objective known, or
its tightest if none does. With many classes, the first eight are fitted against the rest.
"""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from benchmarks.harness import timed, versus
from benchmarks.peer import C_GRID, SIZES
from termwise import TermVectorizer
from termwise.linear import losses
from termwise.linear.path import Objective, Problem, solve
from termwise.linear.targets import Targets
from termwise.params import Loss, Params
from termwise.runtime.tasks import running_on

_TARGETS = 8
_L1_PATH = [0.3, 0.5, 1, 2, 3, 5, 10, 20]
_SWEEP_C = 10
_TOO_SLOW = 5  # seconds, after which a peer is not asked for more digits

Fit = Callable[[np.ndarray], np.ndarray]  # from signs to weights, the intercept last


class Race:
    def __init__(
        self, matrix: csr_array, labels: np.ndarray, loss: Loss, penalty: str, cs: Sequence[float]
    ) -> None:
        self.matrix = matrix.astype(float).sorted_indices()
        self.loss, self.penalty, self.cs = loss, penalty, cs
        n_classes = min(labels.max() + 1, _TARGETS)
        problem = Problem(matrix, labels, Targets.of(n_classes), Objective(loss, penalty))
        self.signs = [*problem.signs_and_costs(np.arange(problem.targets.n_scores))[0].T]
        self.seconds, batches = timed(lambda: list(solve(problem, cs)), 2)
        self.ours = np.empty((len(cs), len(self.signs)))
        for batch in batches:
            for lane, (index, target) in enumerate(batch.fits):
                self.ours[index, target] = self.objective(
                    cs[index], self.signs[target], batch.weights[:, lane]
                )

    def objective(self, c: float, signs: np.ndarray, weights: np.ndarray) -> float:
        weights = weights.astype(float)
        size = np.abs(weights).sum() if self.penalty == "l1" else weights @ weights / 2
        return (
            size
            + c * losses.value(self.loss, signs * (self.matrix @ weights[:-1] + weights[-1])).sum()
        )

    def peer_seconds(self, *families: Callable[[float], Iterator[Fit]]) -> float:
        """Each family yields fits from the loosest to the tightest."""
        total = 0.0
        for c, ours in zip(self.cs, self.ours, strict=True):
            results = []
            for family in families:
                for fit in family(c):
                    seconds, weights = timed(lambda fit=fit: [fit(signs) for signs in self.signs])
                    values = np.array(
                        [self.objective(c, *pair) for pair in zip(self.signs, weights, strict=True)]
                    )
                    if any(ours > values * (1 + 1e-4)):
                        sys.exit(
                            f"termwise's objective is too high at C={c}: {ours} against {values}"
                        )
                    missed = any(values > ours * (1 + 1e-4))
                    if not missed or seconds > min([_TOO_SLOW, *(s for m, s in results if not m)]):
                        break
                results.append((missed, seconds))
            total += min(results)[1]
        return total

    def liblinear(self, c: float, dual: bool) -> Iterator[Fit]:
        for tol in 10.0 ** -np.arange(0 if dual else 1, 8):
            options = {"C": c, "dual": dual, "tol": tol, "random_state": 0}
            if self.loss == "svm":
                yield partial(self._fit, LinearSVC(penalty=self.penalty, **options))
            else:
                l1_ratio = int(self.penalty == "l1")
                yield partial(
                    self._fit, LogisticRegression(solver="liblinear", l1_ratio=l1_ratio, **options)
                )

    def skglm_seconds(self) -> float:
        """Its whole path with warm starts, at the loosest tolerance that reaches the objective."""
        from skglm import SparseLogisticRegression

        columns = hstack([self.matrix, csr_array(np.ones((len(self.signs[0]), 1)))], "csc")

        def path(tol: float) -> bool:
            reached = True
            for signs, ours in zip(self.signs, self.ours.T, strict=True):
                model = SparseLogisticRegression(fit_intercept=False, warm_start=True)
                for c, value in zip(self.cs, ours, strict=True):
                    alpha = 1 / (c * len(signs))
                    model.set_params(alpha=alpha, tol=tol * alpha).fit(columns, signs)
                    reached &= self.objective(c, signs, model.coef_.ravel()) <= value * (1 + 1e-4)
            return reached

        path(1)  # compiles
        for tol in (0.1, 0.03, 0.01, 0.003):
            seconds, reached = timed(partial(path, tol))
            if reached:
                break
        return seconds

    def _fit(self, model: Any, signs: np.ndarray) -> np.ndarray:
        model.fit(self.matrix, signs)
        return np.append(model.coef_, model.intercept_)


def run(train: pd.DataFrame) -> None:
    warnings.simplefilter("ignore")
    rows = train.sample(frac=0.8, random_state=0)
    matrix = TermVectorizer(tokens="words", min_df=2).fit_transform(rows.text)
    matrix = matrix[:, np.argsort(-np.bincount(matrix.indices))]
    labels = np.unique(rows.label, return_inverse=True)[1]
    with running_on(lambda task, shared, items: (task(shared, item) for item in items)):
        grids: dict[Loss, list[float]] = {"logistic": C_GRID, "svm": Params().c_grid}
        for loss, cs in grids.items():
            race = Race(matrix, labels, loss, "l2", cs)
            versus(f"L2 grid, {loss}", race.seconds, _either_solver(race), "LIBLINEAR")
        race = Race(matrix, labels, "logistic", "l1", _L1_PATH)
        versus(
            "L1 path",
            race.seconds,
            race.peer_seconds(partial(race.liblinear, dual=False)),
            "LIBLINEAR",
        )
        versus("L1 path", race.seconds, race.skglm_seconds(), "skglm")

        ranking = np.argsort(-chi2(matrix, labels)[0])
        narrow = (csr_array(normalize(matrix[:, np.sort(ranking[:size])])) for size in SIZES)
        races = [Race(columns, labels, "logistic", "l2", [_SWEEP_C]) for columns in narrow]
        versus(
            "Top-n sweep",
            sum(r.seconds for r in races),
            sum(map(_either_solver, races)),
            "LIBLINEAR",
        )


def _either_solver(race: Race) -> float:
    return race.peer_seconds(
        partial(race.liblinear, dual=True), partial(race.liblinear, dual=False)
    )
