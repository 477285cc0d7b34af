"""How much an encoder's vectors weigh beside the terms, if at all.

Rough fits double or halve the weight while that helps. Values of C are then scored with that weight
on all folds. The encoder stays if it beats the terms alone by more than noise.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from termwise.linear.dual import mean_squared_norm
from termwise.params import CvParams, Metric
from termwise.runtime.tasks import run_tasks
from termwise.selection.rankings import Rankings
from termwise.training import Training
from termwise.tuning.folds import fit_grid
from termwise.tuning.validation import EncoderTrial, Validation, cross_validate

_LIGHTEST, _HEAVIEST = 0.25, 32
# Rows times scores. Above this, fits on dense columns are dear, so fewer settings are tried.
_LARGE = 100_000


def with_encoder(
    alone: Validation, training: Training, rankings: Rankings, vectors: np.ndarray, cv: CvParams
) -> Validation:
    """`alone` is of the terms. Its sweep of sizes stays, whichever grid wins."""
    is_large = len(vectors) * training.folds.targets.n_scores > _LARGE
    likely_c = _likely_c(training, vectors, alone.best().c)
    folds, steps = (range(2), [1]) if is_large else (range(len(training.folds)), [1, 3])

    def probe(weight: float) -> float:
        cs = [step * likely_c(weight) for step in steps]
        shared = training.beside(vectors, weight), cs, cv.metric
        by_fold = run_tasks(_probe, shared, folds, f"Trying the encoder at weight {weight:g}")
        return float(np.mean(by_fold, axis=0).max())

    def validate(cs: Sequence[float]) -> Validation:
        return cross_validate(training.beside(vectors, weight), rankings, cs, [], cv)

    weight, cs = _best_weight(probe), [score.c for score in alone.grid]
    joined = _around_the_best(validate, cs, likely_c(weight)) if is_large else validate(cs)
    before, after = (replace(one.best(), held_scores=None) for one in (alone, joined))
    gains = np.subtract(after.by_fold[cv.metric], before.by_fold[cv.metric])
    if gains.mean() <= gains.std(ddof=1) / np.sqrt(len(gains)):
        return replace(alone, encoder=EncoderTrial(0.0, before, after))
    trial, notes = EncoderTrial(weight, before, after), [*alone.notes, *joined.notes]
    return replace(joined, sizes=alone.sizes, notes=notes, encoder=trial)


def _likely_c(training: Training, vectors: np.ndarray, c: float) -> Callable[[float], float]:
    """By weight. A heavier encoder makes the rows longer, which calls for a smaller C."""
    matrix = training.values(0, training.weighter(0), training.folds[0].fitted)
    ratio = float(vectors.var(axis=0).sum()) / max(mean_squared_norm(matrix), 1e-6)
    return lambda weight: c / (1 + ratio * weight**2)


def _best_weight(score: Callable[[float], float]) -> float:
    best, top = 1.0, score(1.0)
    for step in (2, 0.5):
        while _LIGHTEST <= best * step <= _HEAVIEST and (value := score(best * step)) > top:
            best, top = best * step, value
        if best != 1:
            break
    return best


def _around_the_best(
    validate: Callable[[Sequence[float]], Validation], cs: list[float], start: float
) -> Validation:
    """From the C nearest to `start`, until the best one's neighbours in `cs` have been scored."""

    def around(c: float) -> list[float]:
        return cs[max(cs.index(c) - 1, 0) : cs.index(c) + 2]

    tried = around(min(cs, key=lambda c: abs(np.log(c / start))))
    found = validate(tried)
    while more := [c for c in around(found.best().c) if c not in tried]:
        new = validate(more)
        low, high = (new, found) if more[0] < tried[0] else (found, new)
        grid, weights = [*low.grid, *high.grid], [*low.weights, *high.weights]
        found = replace(found, grid=grid, weights=weights, notes=[*low.notes, *high.notes])
        tried = [score.c for score in grid]
    return found


def _probe(shared: tuple[Training, Sequence[float], Metric], fold: int) -> Sequence[float]:
    training, cs, metric = shared
    weighter = training.weighter(fold)
    problem = training.problem(fold, weighter, training.objective.rough())
    fits = fit_grid(training, fold, weighter, problem, cs)
    return [fit.score(training.folds, fold, metric) for fit in fits]
