"""From the lists, arrays and tables that callers pass to documents. It needs no pandas."""

import os
import sys
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from termwise.dataset.columns import find_text_columns, join_texts
from termwise.errors import TermwiseError
from termwise.features.documents import Documents
from termwise.readers.batches import as_cell
from termwise.readers.names import find_column

COLLECTIONS = (list, tuple, set, dict, np.ndarray)


def as_documents(
    X: Any, text: str | Sequence[str], categorical: Sequence[str]
) -> tuple[Documents, list[str]]:
    """Also the names of the text columns, if X has named columns."""
    if not (isinstance(X, Mapping) or is_pandas(X, "DataFrame")):
        if categorical:
            raise TermwiseError(
                "pass a DataFrame or a dictionary, with the texts and the columns"
                f" {list(categorical)}"
            )
        return Documents(join_texts({"text": as_texts(X)}, ["text"])), []
    given = {str(name): cells_of(column) for name, column in X.items()}
    if len(set(map(len, given.values()))) != 1:
        raise TermwiseError("pass one or more columns, all of one length")
    table = {name: as_strings(cells) for name, cells in given.items()}
    found = {name: find_column(table, name, "categorical") for name in categorical}
    columns = list(table) if len(table) == 1 else find_text_columns(table, text, [*found.values()])
    texts = join_texts({name: as_texts(given[name]) for name in columns}, columns)
    return Documents(texts, {name: table[column] for name, column in found.items()}), columns


def as_texts(values: Any) -> list[str]:
    cells = cells_of(values)
    if any(issubclass(kind, COLLECTIONS) for kind in set(map(type, cells))):
        raise TermwiseError("each text must be one string, not a list of tokens: join them")
    return as_strings(cells)


def as_strings(values: Any) -> list[str]:
    """One string a row, from a list, array or Series. A missing value is an empty string."""
    pandas = sys.modules.get("pandas")  # `as_cell` knows None and NaN, but not NA or NaT
    return [
        cell
        if type(cell) is str
        else as_cell(None if pandas and pandas.isna(cell) is True else plain(cell))
        for cell in cells_of(values)
    ]


def cells_of(values: Any) -> list[Any]:
    if isinstance(values, Mapping):
        if len(values) != 1:
            raise TermwiseError(f"pass one column of texts or labels, not {len(values)}")
        (values,) = values.values()
    if isinstance(values, str | bytes | Set) or not hasattr(values, "__iter__"):
        raise TermwiseError(f"pass a list of texts or labels, not one {type(values).__name__}")
    if getattr(values, "ndim", 1) != 1:
        if values.ndim != 2 or values.shape[1] != 1:
            raise TermwiseError(
                f"pass one column of texts or labels, not a shape of {values.shape}"
            )
        values = np.asarray(values)[:, 0]
    return values.tolist() if hasattr(values, "tolist") else list(values)


def plain(value: Any) -> Any:
    """In Python's own types."""
    if isinstance(value, list | tuple | range | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def is_pandas(value: Any, kind: str) -> bool:
    """A caller who has made a DataFrame or a Series has imported pandas."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))
