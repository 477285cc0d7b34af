"""Keeping the best columns of a matrix."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative

from termwise.api.inputs import as_classes, as_matrix, params_of
from termwise.errors import TermwiseError
from termwise.features.weighting import Layout, Sample, Weighter
from termwise.linear.path import Objective
from termwise.linear.targets import Targets
from termwise.params import Loss, Method
from termwise.selection.methods import METHODS, Fold


class TermSelector(SelectorMixin, BaseEstimator):
    """Keeps the `top_n` best columns by any `select.method`. `ranking_` lists them all, best first.

    `loss` is that of the fits behind the methods `weight` and `l1`.
    """

    def __init__(
        self, top_n: int = 1000, *, method: Method = "rfe", loss: Loss = "svm", seed: int = 0
    ) -> None:
        self.top_n = top_n
        self.method = method
        self.loss = loss
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        params = params_of(self)
        if params.select.method == "auto" or isinstance(params.top_n, str):
            raise TermwiseError(
                "TermSelector needs a number and a named method: for auto, use TextClassifier"
            )
        matrix = as_matrix(self, X, fitting=True)
        check_non_negative(matrix, "TermSelector")
        n_rows, n_columns = matrix.shape
        classes, labels = as_classes(y, n_rows)
        targets, layout = Targets.of(len(classes)), Layout([n_columns], [0])
        sample = Sample(matrix, np.arange(n_rows), targets.members(labels))
        weighter = _AsGiven.of("count", np.ones(n_columns, np.float32), layout)
        objective = Objective(self.loss, seed=self.seed)
        self.ranking_, _ = METHODS[self.method](Fold(sample, weighter, labels, targets, objective))
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.argsort(self.ranking_) < self.top_n

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class _AsGiven(Weighter):
    def weigh(self, counts: csr_array, *, in_place: bool = True) -> csr_array:
        return counts
