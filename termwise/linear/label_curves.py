"""From a label's score to its probability: expit(slope * curve(score + threshold) + intercept).

The curve is one isotonic regression over all labels, since a sigmoid fits an SVM's scores badly
where positives are rare. A label's own slope and intercept stay near 1 and 0 if it has few rows.
"""

# Every model imports this module, and only a multi-label model calls it.
__lazy_modules__ = ["scipy.special"]

from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator
from scipy.special import expit, logit

from termwise.linear.label_thresholds import ScoreBins

_PRIOR_MEANS, _PRIOR_SDS = np.array([1.0, 0.0]), np.array([0.3, 1.0])  # of slope and intercept
_SUREST, _ROWS_AT_ONCE, _MAX_STEPS = 1e-6, 2048, 50


class LabelCurves(BaseModel):
    knots: list[FiniteFloat]
    logits: list[FiniteFloat]  # the curve at each knot
    # By label. A model takes the thresholds into its intercepts, so it gives labels above 0.
    thresholds: list[FiniteFloat]
    slopes: list[FiniteFloat]
    intercepts: list[FiniteFloat]
    # Labels are not independent, so a whole answer's odds have a slope and an intercept too.
    whole: tuple[FiniteFloat, FiniteFloat] = (1.0, 0.0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_whole = len(self.thresholds) == len(self.slopes) == len(self.intercepts)
        if not (is_whole and len(self.knots) == len(self.logits) > 0):
            raise ValueError("its label curves are incomplete")
        return self

    @classmethod
    def fit(cls, bins: ScoreBins) -> Self:
        rows, positives = (own.sum(axis=0, dtype=float) for own in (bins.rows, bins.positives))
        knots, logits = _isotonic(bins.centres, rows.sum(axis=0), positives.sum(axis=0))
        slopes, intercepts = _platt(np.interp(bins.centres, knots, logits), rows, positives).T
        arrays = knots, logits, bins.thresholds(), slopes, intercepts
        return cls(**{name: a.tolist() for name, a in zip(cls.model_fields, arrays, strict=False)})

    def with_whole(self, scores: np.ndarray, answers: np.ndarray, is_right: np.ndarray) -> Self:
        logits = _if_independent(self.probabilities(scores), answers)
        (whole,) = _platt(logits, np.ones((1, len(logits))), is_right[None]).tolist()
        return self.model_copy(update={"whole": tuple(whole)})

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        probabilities = np.empty(scores.shape, np.float32)
        for start in range(0, len(scores), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            logits = np.interp(scores[rows] + self.thresholds, self.knots, self.logits)
            probabilities[rows] = expit(logits * self.slopes + self.intercepts)
        return probabilities

    def confidence(self, probabilities: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """The probability that a row has just the labels of its answer."""
        return expit(self.whole[0] * _if_independent(probabilities, answers) + self.whole[1])


def _if_independent(probabilities: np.ndarray, answers: np.ndarray) -> np.ndarray:
    chances = np.where(answers, probabilities, 1 - probabilities).prod(axis=1, dtype=float)
    return logit(chances.clip(_SUREST, 1 - _SUREST))


def _isotonic(
    scores: np.ndarray, rows: np.ndarray, positives: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A knot at the centre of each level, and one far out each way, so that no two scores tie."""
    from scipy.optimize import isotonic_regression

    far = 2 * np.ptp(scores)
    scores, rows, positives = (array[rows > 0] for array in (scores, rows, positives))
    starts = isotonic_regression(positives / rows, weights=rows).blocks[:-1]
    sums, rows, positives = (np.add.reduceat(a, starts) for a in (scores * rows, rows, positives))
    # Only the levels at the ends can be pure. Half a row of doubt keeps their logits finite.
    logits = np.log(np.maximum(positives, 0.5) / np.maximum(rows - positives, 0.5))
    if len(logits) > 1:
        logits[0] = min(logits[0], logits[1] - 0.1)
        logits[-1] = max(logits[-1], logits[-2] + 0.1)
    knots = sums / rows
    return np.r_[knots[0] - far, knots, knots[-1] + far], np.r_[
        logits[0] - 1, logits, logits[-1] + 1
    ]


def _platt(values: np.ndarray, rows: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """A slope and an intercept for each row of counts, by Newton's method."""
    design = np.array([values, np.ones(len(values))])
    fits, precisions = np.tile(_PRIOR_MEANS, (len(rows), 1)), _PRIOR_SDS**-2
    for _ in range(_MAX_STEPS):
        chances = expit(fits @ design)
        gradients = (rows * chances - positives) @ design.T + (fits - _PRIOR_MEANS) * precisions
        curvatures = (rows * chances * (1 - chances))[:, None] * design @ design.T
        steps = np.linalg.solve(curvatures + np.diag(precisions), gradients[..., None])[..., 0]
        moves = np.abs(steps @ design).max(axis=1, keepdims=True)
        fits -= steps / np.maximum(moves, 1)  # no logit moves by more than 1
        if moves.max() < 1e-3:
            break
    fits[:, 0] = np.maximum(fits[:, 0], 0.01)
    return fits
