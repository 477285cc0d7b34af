"""A threshold for each label, from held-out scores: where its F1 peaks, made steady.

The peak of a few rows is mostly luck. So the rows are smoothed along the scores, and each label's
curve of F1 is blended with the mean curve of all labels, which a rare label then follows.
"""

# Every model imports this module, and only a multi-label model calls it.
__lazy_modules__ = ["scipy.special"]

from typing import NamedTuple

import numpy as np
from scipy.special import expit

# These three were chosen on held-out training rows of the benchmarks' corpora.
_SMOOTHING = 0.04  # as a share of how far a label raises its rows' scores
_PRIOR_ROWS = 10  # the mean curve weighs as much as this many of a label's own rows
_MICRO_WEIGHT = 0.5  # beside 1 for macro-F1: a common label is not given out too freely
_BINS, _PARTS = 256, 5


class ScoreBins(NamedTuple):
    """Counts as (parts, labels, bins). Part k is every fifth row, from row k."""

    centres: np.ndarray
    rows: np.ndarray
    positives: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, labels: np.ndarray) -> ScoreBins:
        # Unscaled counts give a few long texts scores far beyond all the others.
        low, high = np.quantile(scores[:: len(scores) // 1000 + 1], [0.001, 0.999])
        low, high = np.quantile(np.append(scores[labels], [low, high]), [0.01, 0.99]).clip(
            [-np.inf, high], [low, np.inf]
        )
        low, width = float(low), max(float(high - low), 1e-3) / (_BINS - 2)
        counts = np.empty((2, _PARTS, labels.shape[1] * _BINS), np.float32)
        for part in range(_PARTS):
            bins = ((scores[part::_PARTS] - low) / width + 1).clip(0, _BINS - 1).astype(np.intp)
            bins += np.arange(labels.shape[1]) * _BINS
            for own, cells in zip(counts, (bins.ravel(), bins[labels[part::_PARTS]]), strict=True):
                own[part] = np.bincount(cells, minlength=counts.shape[2])
        return cls(low + (np.arange(_BINS) - 0.5) * width, *counts.reshape(2, _PARTS, -1, _BINS))

    def thresholds(self, without: int | None = None) -> np.ndarray:
        used = np.arange(_PARTS) != without
        rows, positives = (a[used].sum(axis=0, dtype=float) for a in (self.rows, self.positives))
        if not (sizes := positives.sum(axis=1, keepdims=True)).any():
            return np.zeros(len(rows))
        centres, width = self.centres, self.centres[1] - self.centres[0]
        means = [np.average(centres, weights=own.sum(axis=0)) for own in (rows, positives)]
        reach = max(_SMOOTHING * (means[1] - means[0]), width)
        # For the rows of each bin, the share that lies above each threshold once they are smoothed.
        above = expit(1.7 * (centres[:, None] - centres) / reach)  # close to the normal's integral
        given, right = rows @ above, positives @ above

        f1 = 2 * right / np.maximum(given + sizes, 1e-9)
        micro_f1 = np.max(2 * right.sum(axis=0) / (given.sum(axis=0) + sizes.sum()))
        adds_to_micro = (2 * right - micro_f1 * given) / (2 * sizes.mean())
        mean_f1 = f1[sizes[:, 0] > 0].mean(axis=0)
        merits = sizes * (f1 + _MICRO_WEIGHT * adds_to_micro) + _PRIOR_ROWS * mean_f1
        return centres[merits.argmax(axis=1)]

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """The same scores, each less a threshold that its own row had no say in."""
        margins = np.empty(scores.shape, np.float32)
        for part in range(_PARTS):
            margins[part::_PARTS] = scores[part::_PARTS] - self.thresholds(without=part)
        return margins
