"""Several labels a text, as scikit-learn's users hold them: in lists, or in an indicator matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from termwise.errors import TermwiseError

_LISTS = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True)
class LabelLists:
    lists: list[list[Any] | None]  # None for a row that was never labelled
    columns: list[int | str] | None  # of the matrix, if it was one

    @classmethod
    def of(cls, y: Any) -> LabelLists | None:
        """None if each row has one label, as a list of one has."""
        if issparse(y):
            y = y.toarray()
        if isinstance(y, pd.DataFrame) and y.shape[1] > 1:
            return cls._of_matrix(y.to_numpy(), [c if type(c) is int else str(c) for c in y])
        if not isinstance(y, (*_LISTS, pd.Series)) or isinstance(y, set | frozenset):
            return None
        rows = np.asarray(y).tolist() if hasattr(y, "ndim") else y
        if not any(isinstance(row, _LISTS) and len(row) != 1 for row in rows):
            return None
        lists = [list(r) if isinstance(r, _LISTS) else None if pd.isna(r) else [r] for r in rows]
        items = [item for own in lists for item in own or []]
        if any(issubclass(kind, (*_LISTS, dict)) for kind in set(map(type, items))):
            raise TermwiseError("each of a text's labels must be a string or a number")
        is_grid = len({len(own or []) for own in lists}) == 1 and items
        if is_grid and all(item in (0, 1) for item in items):
            return cls._of_matrix(np.array(lists), list(range(len(items) // len(lists))))
        if getattr(y, "ndim", 1) > 1 and np.asarray(y).dtype.kind in "iuf":
            raise TermwiseError("a matrix of labels must hold only 0 and 1")
        return cls(lists, None)

    @classmethod
    def _of_matrix(cls, matrix: np.ndarray, columns: list[int | str]) -> LabelLists:
        if pd.isna(matrix).any() or not ((matrix == 0) | (matrix == 1)).all():
            raise TermwiseError("a matrix of labels must hold only 0 and 1")
        return cls([[columns[at] for at in np.flatnonzero(row)] for row in matrix], columns)
