"""Operations on a matrix of counts for which SciPy would copy it, or pass over it twice."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from termwise.runtime.jit import kernel

Parts = tuple[np.ndarray, np.ndarray, np.ndarray]


def parts(matrix: csr_array | csc_array) -> Parts:
    """(indptr, indices, data). Unsigned indices spare numba a test for negatives at each access."""
    indptr, indices = (
        a.astype(np.int32, copy=False).view(np.uint32) for a in (matrix.indptr, matrix.indices)
    )
    return indptr, indices, matrix.data


def column_totals(
    counts: csr_array, rows: np.ndarray | None = None, *, repeats: bool = False
) -> np.ndarray:
    """For each term, how many of `rows` hold it, or with `repeats` how often it occurs in them."""
    totals = np.zeros(counts.shape[1])
    _add_rows(parts(counts), _chosen(counts, rows), repeats, totals)
    return totals


def column_norms(matrix: csr_array) -> np.ndarray:
    squares = np.zeros(matrix.shape[1], np.float32)
    _add_squares(parts(matrix), squares)
    return np.sqrt(squares)


def take_columns(
    counts: csr_array, columns: np.ndarray, rows: np.ndarray | None = None
) -> csr_array:
    """`counts[rows][:, columns]`, in one pass."""
    rows = _chosen(counts, rows)
    room = int(np.diff(counts.indptr)[rows].sum()) + 1  # pages that are never written cost nothing
    return _take_into(counts, columns, rows, np.empty(room, np.int32), np.empty(room, counts.dtype))


def keep_columns(counts: csr_array, columns: np.ndarray) -> csr_array:
    """`counts[:, columns]` in the same memory, which spoils `counts`."""
    indices = counts.indices.astype(np.int32, copy=False)
    return _take_into(counts, columns, _chosen(counts, None), indices, counts.data)


def expand_counts(tokens_by_features: csr_array, texts_by_tokens: csr_array) -> csr_array:
    """Texts by features. The shared matrix comes first, as `run_tasks` passes it."""
    return texts_by_tokens @ tokens_by_features


def has_duplicates(matrix: csr_array) -> bool:
    """Whether some cell has two entries. SciPy can only tell once it has sorted every row."""
    return _repeats_a_column(parts(matrix), np.full(matrix.shape[1], -1, np.int32))


def as_csr(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, n_columns: int) -> csr_array:
    """The constructor would copy arrays that are views of much larger ones."""
    matrix = csr_array((len(indptr) - 1, n_columns), dtype=data.dtype)
    matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
    return matrix


def _take_into(
    counts: csr_array, columns: np.ndarray, rows: np.ndarray, indices: np.ndarray, data: np.ndarray
) -> csr_array:
    renumber, indptr = np.full(counts.shape[1], -1, np.int32), np.empty(len(rows) + 1, np.int32)
    renumber[columns] = np.arange(len(columns))
    size = _copy_columns(parts(counts), rows, renumber, indptr, indices, data)
    return as_csr(data[:size], indices[:size], indptr, len(columns))


def _chosen(counts: csr_array, rows: np.ndarray | None) -> np.ndarray:
    return np.arange(counts.shape[0]) if rows is None else rows


@kernel
def _add_rows(counts: Parts, rows: np.ndarray, repeats: bool, totals: np.ndarray) -> None:
    indptr, indices, data = counts
    for row in rows:
        for entry in range(indptr[row], indptr[row + 1]):
            totals[indices[entry]] += data[entry] if repeats else 1


@kernel
def _add_squares(matrix: Parts, squares: np.ndarray) -> None:
    indptr, indices, values = matrix
    for entry in range(indptr[-1]):
        squares[indices[entry]] += values[entry] * values[entry]


@kernel
def _copy_columns(
    counts: Parts,
    rows: np.ndarray,
    renumber: np.ndarray,
    new_indptr: np.ndarray,
    new_indices: np.ndarray,
    new_data: np.ndarray,
) -> int:
    indptr, indices, data = counts
    size, new_indptr[0] = np.uint64(0), 0
    for place in range(len(rows)):
        for entry in range(indptr[rows[place]], indptr[rows[place] + 1]):
            new_indices[size] = column = renumber[indices[entry]]
            new_data[size] = data[entry]
            size += np.uint64(column >= 0)
        new_indptr[place + 1] = size
    return int(size)


@kernel
def _repeats_a_column(matrix: Parts, last_row: np.ndarray) -> bool:
    indptr, indices, _ = matrix
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            if last_row[indices[entry]] == row:
                return True
            last_row[indices[entry]] = row
    return False
