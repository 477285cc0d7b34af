"""Cross-validating models of few terms, each size with a method and a C that suit it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from termwise.features.weighting import Weighter
from termwise.linear.path import Objective
from termwise.params import Metric, Selection
from termwise.runtime.tasks import run_tasks
from termwise.training import Training
from termwise.tuning.folds import FoldFit, Score, fit_grid

_PROBE_ROWS = 4000  # held-out rows that are enough to choose a size's setting by
_PROBE_SCORES = 80_000  # with many classes, as many rows as have this many scores
_PAST_THE_PEAK = 0.003  # once a score falls this far, larger values of C are not tried

Trainings = dict[Selection | None, Training]  # see Rankings.trainings
# The weighter of a fold's best terms, and those terms, best first.
Shortlist = tuple[Weighter, np.ndarray]
# For each size, values of C in ascending order.
Plan = dict[int, Sequence[float]]
# For each size and each of its values of C, the held-out score and the fit.
Results = dict[int, list[tuple[float, FoldFit]]]


@dataclass(frozen=True)
class Sweep:
    trainings: Trainings
    shortlists: Sequence[dict[Selection, Shortlist]]  # by fold
    metric: Metric

    @classmethod
    def of(
        cls, trainings: Trainings, shortlists: Sequence[dict[Selection, Shortlist]], metric: Metric
    ) -> Sweep:
        """Keeps just the columns that are on some shortlist, since every task reads the counts."""
        whole = trainings[None]
        methods = [method for method in shortlists[0] if trainings[method].counts is whole.counts]
        is_listed = np.zeros(whole.counts.shape[1], bool)
        for method, own in product(methods, shortlists):
            is_listed[own[method][1]] = True
        narrow = trainings[methods[0]].narrowed(np.flatnonzero(is_listed))
        place = np.cumsum(is_listed) - 1

        def moved(weighter: Weighter, ranking: np.ndarray) -> Shortlist:
            return replace(weighter, columns=place[weighter.columns]), place[ranking]

        return cls(
            trainings | dict.fromkeys(methods, narrow),
            [own | {method: moved(*own[method]) for method in methods} for own in shortlists],
            metric,
        )

    @property
    def training(self) -> Training:
        return self.trainings[None]

    def score(self, sizes: Sequence[int], cs: Sequence[float]) -> list[Score]:
        """Rough fits on a few folds choose each size's setting. Exact fits on all score it."""
        chosen, folds = self._choose(sizes, cs), range(len(self.training.folds))
        plans: dict[Selection, Plan] = defaultdict(dict)
        for size, (method, c) in chosen.items():
            plans[method][size] = [c]
        fitted = self._run(plans, folds, self.training.fold_objective)
        return [
            Score.gather(
                self.training.folds,
                [fitted[method, fold][size][0][1] for fold in folds],
                c,
                size,
                method,
            )
            for size, (method, c) in chosen.items()
        ]

    def _choose(
        self, sizes: Sequence[int], cs: Sequence[float]
    ) -> dict[int, tuple[Selection, float]]:
        """The first method tries every C. The others challenge it at the C that suited it best.

        Forward selection has another weighting, so it too tries every C.
        """
        first, *others = self.shortlists[0]
        if len(cs) == 1 and not others:
            return dict.fromkeys(sizes, (first, cs[0]))
        tried: dict[int, dict[tuple[Selection, float], float]] = {size: {} for size in sizes}

        def best(methods: Sequence[Selection]) -> dict[int, tuple[Selection, float]]:
            return {
                size: max((key for key in scores if key[0] in methods), key=scores.__getitem__)
                for size, scores in tried.items()
            }

        def probe(plans: dict[Selection, Plan]) -> None:
            folds = range(self._n_probes)
            results = self._run(plans, folds, self.training.objective.rough())
            for method, size in [(m, size) for m, plan in plans.items() for size in plan]:
                by_fold = [results[method, fold][size] for fold in folds]
                for c, *fits in zip(plans[method][size], *by_fold, strict=False):
                    tried[size][method, c] = round(sum(value for value, _ in fits), 10)

        challengers = [method for method in others if method != "forward"]
        plans: dict[Selection, Plan] = {first: dict.fromkeys(sizes, cs)}
        if "forward" in others:
            reach = min(len(by_method["forward"][1]) for by_method in self.shortlists)
            plans["forward"] = {size: cs for size in sizes if size <= reach}
        probe(plans)
        probe(
            {
                method: {size: [c] for size, (_, c) in best([first]).items()}
                for method in challengers
            }
        )
        return best([first, *others])

    @property
    def _n_probes(self) -> int:
        folds = self.training.folds
        n_rows = min(_PROBE_ROWS, _PROBE_SCORES / folds.targets.n_scores)
        return int(np.clip(math.ceil(n_rows * len(folds) / len(folds.held)), 2, len(folds)))

    def _run(
        self, plans: dict[Selection, Plan], folds: Sequence[int], objective: Objective
    ) -> dict[tuple[Selection, int], Results]:
        # A size costs about as much as all smaller ones together, so two are tasks of their own.
        shares = [
            (method, sorted(plans[method])[part])
            for part in (np.s_[-1:], np.s_[-2:-1], np.s_[:-2])
            for method in plans
        ]
        tasks = [(method, fold, sizes) for (method, sizes), fold in product(shares, folds) if sizes]
        items = [
            (
                m,
                fold,
                self.shortlists[fold][m],
                {n: plans[m][n] for n in sizes},
                objective,
                self.metric,
            )
            for m, fold, sizes in tasks
        ]
        results: dict[tuple[Selection, int], Results] = defaultdict(dict)
        done = run_tasks(_fit_sizes, self.trainings, items, "Trying fewer terms")
        for (method, fold, _), result in zip(tasks, done, strict=True):
            results[method, fold] |= result
        return results


def _fit_sizes(
    trainings: Trainings, item: tuple[Selection, int, Shortlist, Plan, Objective, Metric]
) -> Results:
    method, fold, (weighter, ranking), plan, objective, metric = item
    training = trainings[method]
    results: Results = {}
    for size in sorted(plan, reverse=True):
        # Each size is cut from the one before it, which is far smaller than the whole matrix.
        weighter = weighter.only(ranking[:size])
        training = training.narrowed(weighter.columns)
        by_column = np.argsort(weighter.columns)
        ranking = by_column[np.searchsorted(weighter.columns, ranking[:size], sorter=by_column)]
        weighter = weighter.renumbered()

        problem, results[size] = training.problem(fold, weighter, objective), []
        # An L1 path ends one class before it starts the next, so it could not be cut short.
        is_l1 = objective.penalty == "l1"
        steps = [[c] for c in plan[size]] if is_l1 else [plan[size]]
        for fit in (fit for cs in steps for fit in fit_grid(training, fold, weighter, problem, cs)):
            value = fit.score(training.folds, fold, metric)
            results[size].append((value, fit if len(plan[size]) == 1 else FoldFit(np.empty(0))))
            peak = max(earlier for earlier, _ in results[size])
            if (is_l1 or problem.targets.n_scores > 1) and value < peak - _PAST_THE_PEAK:
                break
    return results
