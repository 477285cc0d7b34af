"""Turning scores into probabilities: softmax(slope * (stretches * scores + offsets)).

All are fitted to make out-of-fold labels likeliest. A model keeps the slope, and takes each class's
stretch and offset into its weights, so its answer is always its likeliest class. For several labels
a text, see label_thresholds.py and label_curves.py.
"""

# The recipe search imports this module for `spread` alone.
__lazy_modules__ = ["scipy.special"]

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from termwise.linear.label_curves import LabelCurves
from termwise.linear.label_thresholds import ScoreBins
from termwise.linear.targets import LabelSets, Targets

SPREAD_ROWS = 5000  # enough training rows to measure a spread on
_MOST_SCORES = 4_000_000  # so few numbers do not need more to be fitted well
# Calibrating by class changes answers. Its gain must be beyond chance, and either a class's sum of
# probabilities must be wrong by this share, or the log loss fall by this share.
_CHANCE, _WRONG_SUM, _GAIN = 0.01, 0.05, 0.05
# Of normal priors on the logs of the slope and the stretches, and on the logits' intercepts. They
# matter only to classes of a few rows.
_SLOPE_SD, _STRETCH_SD, _INTERCEPT_SD = 5.0, 0.7, 3.0
_UNFITTED = -50.0  # the logit of a class that a fold had no row of
_MAX_STEPS = 50


class HeldOut(NamedTuple):
    """What one fold made of the rows that it held out."""

    scores: np.ndarray
    labels: np.ndarray
    fitted_labels: np.ndarray
    spread: Sequence[float]  # of its training scores


class Calibration(NamedTuple):
    slope: float
    stretches: np.ndarray  # (scores,)
    offsets: np.ndarray  # (scores,)
    held_scores: np.ndarray  # as the calibrated model would give them
    label_curves: LabelCurves | None = None


def spread(scores: np.ndarray) -> list[float]:
    """How far scores lie from the mean of their column, and then those means, as a list."""
    means = scores.mean(axis=0, dtype=float)
    return [max(float((scores - means).std()), 1e-12), *means.tolist()]


@singledispatch
def calibrate(
    targets: Targets, folds: Sequence[HeldOut], final: Sequence[float], independent: float = 1.0
) -> Calibration:
    """`final` is the final model's spread, and `independent` the groups' number over the rows'."""
    plain, centred = map(
        np.concatenate, zip(*(_as_final(targets, fold, final) for fold in folds), strict=True)
    )
    unchanged = np.ones(targets.n_scores), np.zeros(targets.n_scores), plain

    labels = np.concatenate([fold.labels for fold in folds])
    fitted = np.array([np.bincount(fold.fitted_labels, None, targets.n_classes) for fold in folds])
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.labels) for fold in folds])
    if not len(rows := np.flatnonzero(fitted[fold_of, labels])):
        return Calibration(1.0, *unchanged)
    rows = rows[:: math.ceil(len(rows) * targets.n_scores / _MOST_SCORES)]
    likelihood = _Likelihood.of(labels[rows], (fitted > 0)[fold_of[rows]], independent)

    shared = likelihood.maximize(targets.logits(plain[rows]), by_class=False)
    own = likelihood.maximize(targets.logits(centred[rows]), by_class=True)
    counts, gain = likelihood.truth.sum(axis=0), shared.loss - own.loss
    errors = np.abs(shared.probabilities.sum(axis=0) - counts) / np.maximum(counts, 1)
    matters = errors.max() > _WRONG_SUM or gain > _GAIN * shared.loss
    freedom = targets.n_classes + targets.n_scores - 2
    if not (matters and 2 * gain > chdtri(freedom, _CHANCE)):
        return Calibration(float(shared.slopes[0]), *unchanged)
    slopes = own.slopes[-targets.n_scores :]  # of two classes' logits, the first is always 0
    slope = float(np.median(slopes))
    stretches, shifts = slopes / slope, targets.from_logits(own.intercepts) / slope
    return Calibration(
        slope, stretches, shifts - stretches * final[1:], stretches * centred + shifts
    )


@calibrate.register
def _calibrate_labels(
    targets: LabelSets, folds: Sequence[HeldOut], final: Sequence[float], independent: float = 1.0
) -> Calibration:
    scores = np.concatenate([(_centred(f, final) + final[1:]).astype(np.float32) for f in folds])
    labels = np.concatenate([fold.labels for fold in folds])
    bins = ScoreBins.of(scores, labels)
    curves, margins = LabelCurves.fit(bins), bins.margins(scores)
    answers = targets.answers(margins)
    # A row keeps the answer that it had no say in. If the model agrees, it gets its scores.
    scores -= np.array(curves.thresholds, np.float32)
    np.copyto(margins, scores, where=targets.is_right(answers, targets.answers(scores))[:, None])
    curves = curves.with_whole(margins, answers, targets.is_right(labels, answers))
    return Calibration(
        1.0, np.ones(targets.n_scores), -np.array(curves.thresholds), margins, curves
    )


def _centred(fold: HeldOut, final: Sequence[float]) -> np.ndarray:
    """At a small C, scores move with the rows fitted, so the final model is bolder than a fold."""
    return max(final[0] / fold.spread[0], 1) * (fold.scores - fold.spread[1:])


def _as_final(
    targets: Targets, fold: HeldOut, final: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """A fold's scores on the final model's scale: with their answers kept, and less their means."""
    centred = _centred(fold, final)
    old, new = (_size(targets.logits(scores)) for scores in (fold.scores, centred + final[1:]))
    return fold.scores.astype(float) * (new / old), centred


def _size(logits: np.ndarray) -> float:
    return max(float(logits.std(axis=1).mean()), 1e-9)


class _Fit(NamedTuple):
    slopes: np.ndarray  # (classes,)
    intercepts: np.ndarray  # (classes,)
    loss: float
    probabilities: np.ndarray


@dataclass(frozen=True)
class _Likelihood:
    """The log loss of softmax(slopes * logits + intercepts). Arrays are (rows, classes)."""

    truth: np.ndarray
    barred: np.ndarray  # added to the logits
    weight: float  # of a row

    @classmethod
    def of(cls, labels: np.ndarray, is_fitted: np.ndarray, weight: float) -> _Likelihood:
        # As in Platt 1999, a trace of doubt in each label keeps the slope finite if none is missed.
        doubt = 2 / (weight * len(labels) + 2)
        truth = doubt * is_fitted / is_fitted.sum(axis=1, keepdims=True)
        truth[np.arange(len(labels)), labels] += 1 - doubt
        return cls(truth, np.where(is_fitted, 0, _UNFITTED), weight)

    def maximize(self, logits: np.ndarray, *, by_class: bool) -> _Fit:
        """By Fisher scoring, over the slope's log, the stretches' logs and the intercepts."""
        n_classes, unit = logits.shape[1], 1 / _size(logits)
        prior = np.repeat([_SLOPE_SD, _STRETCH_SD, _INTERCEPT_SD], [1, n_classes, n_classes]) ** -2

        def at(point: np.ndarray) -> tuple[float, _Fit]:
            stretches, intercepts = point[1:].reshape(2, -1)
            fit = self._at(logits, unit * np.exp(point[0] + stretches), intercepts)
            return fit.loss + prior @ point**2 / 2, fit

        point, free = np.zeros(len(prior)), slice(None if by_class else 1)
        value, fit = at(point)
        for _ in range(_MAX_STEPS):
            gradient, information = self._derivatives(logits, fit, by_class)
            step = np.zeros(len(point))
            step[free] = -np.linalg.solve(
                information + np.diag(prior[free]), gradient + (prior * point)[free]
            )
            step /= max(np.abs(step[: n_classes + 1]).max(), 1)
            before = value
            for share in 0.5 ** np.arange(20):
                value, fit = at(point + share * step)
                if value <= before:
                    break
            point += share * step
            if before - value < 0.01:
                break
        return fit

    def _at(self, logits: np.ndarray, slopes: np.ndarray, intercepts: np.ndarray) -> _Fit:
        shifted = slopes * logits + intercepts + self.barred
        shifted -= shifted.max(axis=1, keepdims=True)
        odds = np.exp(shifted)
        totals = odds.sum(axis=1, keepdims=True)
        loss = np.log(totals).sum() - np.einsum("ij,ij", self.truth, shifted)
        return _Fit(slopes, intercepts, self.weight * float(loss), odds / totals)

    def _derivatives(
        self, logits: np.ndarray, fit: _Fit, by_class: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the information, for the slope alone or for all that is fitted."""
        chances, sloped = fit.probabilities, fit.slopes * logits
        errors, weighted = chances - self.truth, chances * sloped
        pulls, squares = (
            np.einsum("ij,ij->j", errors, sloped),
            np.einsum("ij,ij->j", weighted, sloped),
        )
        gradient, moments = pulls.sum(keepdims=True), squares.sum(keepdims=True)[None]
        means = weighted.sum(axis=1, keepdims=True)
        if by_class:
            firsts, counts = weighted.sum(axis=0), chances.sum(axis=0)
            gradient = np.concatenate([gradient, pulls, errors.sum(axis=0)])
            moments = np.block([
                [moments, squares, firsts],
                [squares[:, None], np.diag(squares), np.diag(firsts)],
                [firsts[:, None], np.diag(firsts), np.diag(counts)],
            ])  # fmt: skip
            means = np.hstack([means, weighted, chances])
        return self.weight * gradient, self.weight * (moments - means.T @ means)
