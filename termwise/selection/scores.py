"""Turning each feature's score into a ranking."""

from typing import NamedTuple

import numpy as np

from termwise.linear.targets import Targets


class FeatureScores(NamedTuple):
    scores: np.ndarray  # 0 or more; higher is better
    best_class: np.ndarray

    def rank(self, columns: np.ndarray, targets: Targets) -> np.ndarray:
        """Places in `columns`, best first, ties by column. Classes with own scores take turns."""
        # The bits of a float32 of 0 or more sort as it does, so one integer holds both keys.
        bits = np.abs(self.scores).astype(np.float32).view(np.uint32)
        order = np.argsort((~bits).astype(np.uint64) << np.uint64(32) | columns.astype(np.uint64))
        if targets.n_scores == 1:
            return order
        classes, places = self.best_class[order].astype(np.uint16), np.arange(len(order))
        sizes, turns = np.bincount(classes), np.empty_like(places)
        turns[np.argsort(classes, stable=True)] = places - np.repeat(
            np.cumsum(sizes) - sizes, sizes
        )
        return order[np.argsort(turns * len(order) + places)]


class BestOfClasses:
    """Collects, for each feature, the highest value that any class gives it, and that class."""

    def __init__(self, n_features: int) -> None:
        self.values, self.classes = np.full(n_features, -np.inf), np.zeros(n_features, np.int32)

    def offer(self, label: int | np.ndarray, values: np.ndarray) -> None:
        np.copyto(self.classes, label, where=values > self.values)
        np.maximum(self.values, values, out=self.values)
