"""The training rows as counts, with their classes and folds: what every fit is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from termwise.dataset.rows import Rows
from termwise.dataset.splits import Split, classes_of, cv_splits
from termwise.features.blocks.vectors import centre_of, centred
from termwise.features.counting import Counts
from termwise.features.recipe import Recipe
from termwise.features.space import side_by_side
from termwise.features.weighting import Layout, Sample, Weighter
from termwise.linear.path import FOLD_TOLERANCE, Objective, Problem
from termwise.linear.targets import Targets
from termwise.params import Params, Weighting
from termwise.runtime.sparse import take_columns

ALL_ROWS = -1  # the fold that holds nothing out
_MANY_SCORES = 10_000  # rows times scores
_MANY_MARKS = 100_000  # rows times labels; with fewer, exact fits cost little

# Dense columns make the last digits of a fit dear, and a quantized encoder's are noise.
_ENCODER_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Folds:
    """The rows' classes and splits, whatever their features."""

    targets: Targets
    labels: np.ndarray
    splits: Sequence[Split]

    @classmethod
    def of(cls, rows: Rows, params: Params) -> Folds:
        classes = classes_of(rows.labels)
        targets = Targets.to_learn(rows.labels, len(classes))
        labels = targets.encode(rows.labels, classes)
        return cls(targets, labels, cv_splits(rows, params.cv, params.seed))

    def __len__(self) -> int:
        return len(self.splits)

    def __getitem__(self, fold: int) -> Split:
        everything = np.arange(len(self.labels))
        return Split(everything, everything[:0]) if fold == ALL_ROWS else self.splits[fold]

    @cached_property
    def held(self) -> np.ndarray:
        """The held-out rows of one fold after another: the order of all held-out scores."""
        return np.concatenate([split.held for split in self.splits])

    def by_fold(self, held: np.ndarray) -> list[np.ndarray]:
        """Of an array in the order of `held`."""
        return np.split(held, np.cumsum([len(split.held) for split in self.splits])[:-1])


@dataclass(frozen=True)
class Training:
    folds: Folds
    counts: csr_array
    layout: Layout
    recipe: Recipe
    objective: Objective
    vectors: np.ndarray | None  # one a feature, when the weighting is word2vec
    encoded: np.ndarray | None = None  # one a row: an encoder's vector, times that block's weight

    @classmethod
    def of(cls, folds: Folds, counts: Counts, recipe: Recipe, params: Params) -> Training:
        balanced = bool(recipe.class_weight)
        objective = Objective(params.model.loss, params.model.penalty, balanced, params.seed)
        return cls(folds, counts.matrix, counts.features.layout, recipe, objective, counts.vectors)

    @property
    def fold_objective(self) -> Objective:
        """Where thresholds are tuned afterwards, rough fits score nearly as well as exact ones."""
        targets, n_rows = self.folds.targets, len(self.folds.labels)
        if targets.is_multi_label and self.folds.labels.size > _MANY_MARKS:
            return self.objective.rough()
        is_large = n_rows * targets.n_scores > _MANY_SCORES
        return self.objective.looser(FOLD_TOLERANCE) if is_large else self.objective

    def beside(self, vectors: np.ndarray, weight: float) -> Training:
        objective = self.objective.looser(_ENCODER_TOLERANCE)
        return replace(self, encoded=vectors * np.float32(weight), objective=objective)

    def weighted_by(self, weighting: Weighting) -> Training:
        if weighting == self.recipe.weighting:
            return self
        return replace(self, recipe=self.recipe.model_copy(update={"weighting": weighting}))

    def sample(self, fold: int) -> Sample:
        rows = self.folds[fold].fitted
        members = self.folds.targets.members(self.folds.labels[rows])
        return Sample(self.counts, rows, [rows[own] for own in members])

    def weighter(self, fold: int) -> Weighter:
        return Weighter.fit(self.sample(fold), self.layout, self.recipe)

    def problem(self, fold: int, weighter: Weighter, objective: Objective | None = None) -> Problem:
        rows, folds = self.folds[fold].fitted, self.folds
        matrix = self.values(fold, weighter, rows)
        return Problem(matrix, folds.labels[rows], folds.targets, objective or self.objective)

    def narrowed(self, columns: np.ndarray) -> Training:
        """Just these columns, for a weighter that has been fitted already."""
        vectors = None if self.vectors is None else self.vectors[columns]
        return replace(self, counts=take_columns(self.counts, columns), vectors=vectors)

    def values(self, fold: int, weighter: Weighter, rows: np.ndarray) -> csr_array:
        """What the solver sees: weighted features or their mean vector, then any encoder's."""
        matrix = weighter(self.counts, rows)
        if self.vectors is not None:
            matrix = csr_array(matrix @ self.vectors[weighter.columns])
        if self.encoded is None:
            return matrix
        centre = centre_of(self.encoded[self.folds[fold].fitted])
        return side_by_side([matrix, centred(self.encoded[rows], centre)])

    @property
    def encoder_columns(self) -> slice:
        """Among the solver's weights, which end in the intercept."""
        return np.s_[-1 - (0 if self.encoded is None else self.encoded.shape[1]) : -1]

    def feature_weights(self, weighter: Weighter, weights: np.ndarray) -> np.ndarray:
        """The solver's weights by feature. A model on mean vectors is linear in its words too."""
        if self.encoded is not None:
            weights = np.delete(weights, self.encoder_columns, axis=1)
        if self.vectors is None:
            return weights
        by_feature = np.einsum("kd,td->kt", weights[:, :-1], self.vectors[weighter.columns])
        return np.hstack([by_feature, weights[:, -1:]])
