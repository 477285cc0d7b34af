"""Cross-validating the grid of C and the sweep of sizes, and choosing from the results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from termwise.features.recipe import Recipe
from termwise.features.weighting import Weighter
from termwise.findings import GridRow, SizeRow
from termwise.params import CvParams, Metric, Selection
from termwise.runtime.storage import read_arrays, write_arrays
from termwise.runtime.tasks import run_tasks
from termwise.selection.rankings import Rankings
from termwise.training import ALL_ROWS, Training
from termwise.tuning.folds import FoldFit, Score, fit_grid
from termwise.tuning.sweep import Shortlist, Sweep, Trainings

_SCORES_KEPT = 30_000_000  # past this many held-out scores, only the best setting's are stored


class EncoderTrial(NamedTuple):
    weight: float  # 0 if the terms alone did as well
    alone: Score  # all terms, at their best C
    joined: Score  # with the encoder at its best weight above 0


@dataclass(frozen=True)
class Validation:
    metric: Metric
    grid: list[Score]  # all terms, by C
    sizes: list[Score]  # of terms alone, without any encoder
    weights: list[tuple[float, int]]  # by C, on all rows: the largest, and how many are not 0
    notes: list[str]
    encoder: EncoderTrial | None = None

    def best(self) -> Score:
        """Of the models with all terms. A tie goes to the smaller C."""
        return max(self.grid, key=lambda score: score.mean(self.metric))

    def all_terms(self) -> Score:
        """What the sizes are measured against."""
        return self.encoder.alone if self.encoder else self.best()

    def fewest(self) -> Score:
        """The smallest model within one standard error of the best of any size."""
        scores = [*self.sizes, self.all_terms()]
        top = max(scores, key=lambda score: score.mean(self.metric))
        bar = top.mean(self.metric) - top.standard_error(self.metric)
        return next(score for score in scores if score.mean(self.metric) >= bar)

    def grid_table(self) -> list[GridRow]:
        return [
            GridRow(
                c=score.c,
                cv_accuracy=score.mean("accuracy"),
                cv_se=score.standard_error("accuracy"),
                train_accuracy=score.mean("train_accuracy"),
                train_se=score.standard_error("train_accuracy"),
                max_abs_weight=largest,
                nonzero_weights=nonzero,
                cv_macro_f1=score.mean("macro_f1"),
                cv_macro_f1_se=score.standard_error("macro_f1"),
            )
            for score, (largest, nonzero) in zip(self.grid, self.weights, strict=True)
        ]

    def size_table(self, asked: Sequence[int], n_terms: int) -> list[SizeRow]:
        """Sizes that are more than there are terms share one row, that of all terms."""
        scores = self.sizes + [self.all_terms()] * (len(asked) > len(self.sizes))
        return [size_row(score, n_terms) for score in scores]

    def save(self, path: Path) -> None:
        scores, best = [*self.grid, *self.sizes], self.best()
        held = {str(at): s.held_scores for at, s in enumerate(scores) if s.held_scores is not None}
        if sum(array.size for array in held.values()) > _SCORES_KEPT:
            held = {at: array for at, array in held.items() if array is best.held_scores}
        records = [vars(replace(score, held_scores=None)) for score in scores]
        header: dict[str, Any] = {
            "metric": self.metric,
            "scores": records,
            "weights": self.weights,
            "notes": self.notes,
        }
        if trial := self.encoder:
            header["encoder"] = [trial.weight, vars(trial.alone), vars(trial.joined)]
        write_arrays(path, held, header)

    @classmethod
    def load(cls, path: Path) -> Validation:
        arrays, header = read_arrays(path)
        scores = [
            Score(**record | {"held_scores": arrays.get(str(index))})
            for index, record in enumerate(header["scores"])
        ]
        n_grid = len(header["weights"])
        loaded = cls(
            header["metric"], scores[:n_grid], scores[n_grid:], header["weights"], header["notes"]
        )
        if "encoder" not in header:
            return loaded
        weight, alone, joined = header["encoder"]
        return replace(loaded, encoder=EncoderTrial(weight, Score(**alone), Score(**joined)))


def cross_validate(
    training: Training,
    rankings: Rankings,
    cs: Sequence[float],
    sizes: Sequence[int],
    cv: CvParams,
) -> Validation:
    trainings = rankings.trainings(training)
    sizes = [size for size in sizes if size < rankings.n_features]
    folds = [ALL_ROWS, *range(len(training.folds))]  # the longest task first
    (whole, _), *results = _fit_folds(trainings, rankings, folds, cs, max(sizes, default=0))
    grid = _gather(training, [fits for fits, _ in results], cs, cv.metric)
    weights = [(fit.max_abs_weight, fit.nonzero_weights) for fit in whole]
    validation = Validation(cv.metric, grid, [], weights, [])

    tried = cs if cv.sweep_c == "each" else [validation.best().c]
    shortlists = [tops for _, tops in results]
    swept = Sweep.of(trainings, shortlists, cv.metric).score(sizes, tried) if sizes else []
    notes = [note for score in [*grid, *swept] for note in score.notes()]
    notes += [
        f"The fit on all rows did not converge at C={c:g}."
        for c, fit in zip(cs, whole, strict=True)
        if not fit.converged
    ]
    return replace(validation, sizes=swept, notes=notes)


def _gather(
    training: Training, by_fold: list[list[FoldFit]], cs: Sequence[float], metric: Metric
) -> list[Score]:
    """Empties `by_fold`. Where held-out scores are many, only the best C's are kept."""
    grid: list[Score] = []
    for c in cs:
        grid.append(Score.gather(training.folds, [fits.pop(0) for fits in by_fold], c))
        if len(cs) * len(training.folds.held) * training.folds.targets.n_scores > _SCORES_KEPT:
            best = max(grid, key=lambda score: score.mean(metric))
            grid = [own if own is best else replace(own, held_scores=None) for own in grid]
    return grid


def validate_one(
    training: Training,
    rankings: Rankings,
    cs: Sequence[float],
    size: int | None,
    metric: Metric,
) -> Score:
    """A setting off the grid: all terms at the one C given, or `size` terms at the best of `cs`."""
    folds, trainings = range(len(training.folds)), rankings.trainings(training)
    if size is None:
        results = _fit_folds(trainings, rankings, folds, cs, 0)
        return Score.gather(training.folds, [fits[0] for fits, _ in results], cs[0])
    results = _fit_folds(trainings, rankings, folds, [], size)
    return Sweep.of(trainings, [tops for _, tops in results], metric).score([size], cs)[0]


def size_row(score: Score, n_terms: int) -> SizeRow:
    return SizeRow(
        n=score.top_n or n_terms,
        cv_accuracy=score.mean("accuracy"),
        cv_accuracy_se=score.standard_error("accuracy"),
        cv_macro_f1=score.mean("macro_f1"),
        cv_macro_f1_se=score.standard_error("macro_f1"),
        c=score.c,
        method=score.method or "all",
    )


_Result = tuple[list[FoldFit], dict[Selection, Shortlist]]


def _fit_folds(
    trainings: Trainings,
    rankings: Rankings,
    folds: Sequence[int],
    cs: Sequence[float],
    most: int,
) -> list[_Result]:
    items = [
        (fold, {m: rankings.top(m, fold, most) for m in rankings.orders if fold != ALL_ROWS}, cs)
        for fold in folds
    ]
    return run_tasks(_fit_fold, trainings, items, "Cross-validating")


def _fit_fold(
    trainings: Trainings, item: tuple[int, dict[Selection, np.ndarray], Sequence[float]]
) -> _Result:
    (fold, tops, cs), training = item, trainings[None]
    sample = training.sample(fold)

    @cache
    def weighter(recipe: Recipe) -> Weighter:
        return Weighter.fit(sample, training.layout, recipe)

    fits: list[FoldFit] = []
    if cs:
        whole = weighter(training.recipe)
        problem = training.problem(fold, whole, training.fold_objective)
        fits += fit_grid(training, fold, whole, problem, cs)
    shortlists = {}
    for method, top in tops.items():
        own = trainings[method]
        ranked = weighter(own.recipe) if own.counts is training.counts else own.weighter(fold)
        shortlists[method] = ranked.only(top), top
    return fits, shortlists
