"""What a careful colleague would point out about a study. All of it is judged on training rows."""

from collections.abc import Iterator

import numpy as np

from termwise.runtime.phrases import some
from termwise.scoring.predictions import Predictions
from termwise.study import Study
from termwise.study.final_fit import FinalFit

_LOW_RECALL = 0.25
_NO_GAIN = 0.001


def warnings_for(study: Study, final: FinalFit, held: Predictions) -> list[str]:
    return [
        *_about_classes(study, held),
        *_about_c(study, final),
        *final.notes,
    ]


def _about_classes(study: Study, held: Predictions) -> Iterator[str]:
    classes, folds = held.classes, study.training.folds
    found, _, sizes = held.targets.tallies(held.labels, held.predicted)
    n_folds, totals = len(folds), folds.targets.sizes(folds.labels)
    if rare := [f"{classes[k]} ({totals[k]})" for k in np.flatnonzero(totals < n_folds)]:
        yield f"Classes with fewer training rows than folds, too few to score: {some(rare)}."
    missed = np.flatnonzero((found < _LOW_RECALL * sizes) & (sizes >= n_folds))
    if len(missed):
        names = some([f"{classes[k]} ({found[k]} of {sizes[k]})" for k in missed])
        yield (
            f"The model finds few held-out rows of: {names}. Label more of them, or rank texts by"
            " their probability of that class, which `termwise predict --top` gives."
        )


def _has_levelled_off(study: Study, final: FinalFit) -> bool:
    """Once C is large enough to fit every row, a larger one changes next to nothing."""
    grid, metric = study.validation.grid, study.validation.metric
    if final.score is not grid[-1] or len(grid) < 2:
        return False
    return grid[-1].mean(metric) - grid[-2].mean(metric) < _NO_GAIN


def _about_c(study: Study, final: FinalFit) -> Iterator[str]:
    grid, c = study.params.c_grid, final.score.c
    if (
        study.params.c == "auto"
        and len(grid) > 1
        and c in (grid[0], grid[-1])
        and final.score.mean("accuracy") < 1
        and not _has_levelled_off(study, final)
    ):
        side = "smaller" if c == grid[0] else "larger"
        yield f"The best C, {c:g}, lies at the edge of c_grid: a {side} value may do better."
