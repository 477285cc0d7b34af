"""From the parameters, labels and matrices of scikit-learn's users to what the library takes."""

import json
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from termwise.api.label_lists import LabelLists
from termwise.api.texts import COLLECTIONS, as_strings, cells_of, plain
from termwise.dataset.label_sets import are_sets
from termwise.dataset.labels import label_keys
from termwise.dataset.rows import Rows
from termwise.errors import TermwiseError
from termwise.params import Params, parse_flat_params
from termwise.runtime.sparse import has_duplicates


def params_of(estimator: BaseEstimator, **fixed: Any) -> Params:
    """The estimator's parameters, checked as params.yaml is."""
    return parse_flat_params(
        {key: plain(value) for key, value in estimator.get_params().items()} | fixed
    )


def as_labels(y: Any, several: LabelLists | None) -> list[str]:
    """As a file's cells would hold them."""
    if not several:
        return as_strings(y)
    as_list = lru_cache(None, typed=True)(lambda *names: json.dumps(as_strings(names)))
    return ["" if own is None else as_list(*own) for own in several.lists]


def callers_values(
    y: Any, several: LabelLists | None, rows: Rows, classes: list[str]
) -> list[Any] | None:
    """For each class, the commonest of the labels as they were given, if a model can keep them."""
    if several:
        given = [label for at in rows.positions for label in several.lists[at - 1] or []]
        known = dict(zip(label_keys(classes), classes, strict=True))
        names = [known.get(key, "") for key in label_keys(as_strings(given))]
    elif are_sets(rows.labels):
        return None
    else:
        cells = cells_of(y)
        names, given = rows.labels, [cells[at - 1] for at in rows.positions]
    pairs = Counter(zip(names, map(_hashable, given), strict=True))
    commonest = {name: value for (name, value), _ in reversed(pairs.most_common())}
    values = [commonest[name] for name in classes]
    if all(isinstance(value, bool | int | float) for value in values):
        return np.array(values).tolist()  # 1 beside 2.5 is 1.0
    return values if all(isinstance(value, str) for value in values) else None


def as_matrix(estimator: BaseEstimator, matrix: Any, *, fitting: bool) -> csr_array:
    checked = validate_data(estimator, matrix, reset=fitting, accept_sparse="csr", dtype=np.float32)
    rows = csr_array(checked)
    # The kernels take arrays that they could write to, with one entry a cell and none of 0.
    if not (rows.data.flags.writeable and rows.data.all()) or has_duplicates(rows):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    return rows


def as_classes(labels: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's number among them."""
    if labels is None:
        raise TermwiseError("this estimator requires y to be passed, but the target y is None")
    labels = column_or_1d(labels, warn=True)
    check_classification_targets(labels)
    check_one_a_row(labels, n_rows)
    classes, numbers = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise TermwiseError("the labels hold only one class: at least two are needed")
    return classes, numbers


def check_one_a_row(values: Any, n_rows: int) -> None:
    if len(values) != n_rows:
        raise TermwiseError(f"there are {n_rows:,} rows but {len(values):,} labels or groups")


def _hashable(label: Any) -> Any:
    return None if isinstance(label, COLLECTIONS) else plain(label)
