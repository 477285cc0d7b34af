"""Forward selection, for models of very few terms.

With so few, each term must say what the others have not, and a stem such as `wast*` says more than
a word. Rows are not scaled: most hold one or two of the terms, which scaling would make all equal.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from termwise.features.blocks.base import Block
from termwise.features.blocks.stems import StemBlock
from termwise.features.counting import Counts
from termwise.features.documents import Documents
from termwise.features.recipe import Recipe
from termwise.runtime.jit import kernel
from termwise.runtime.sparse import Parts, column_norms, column_totals, parts, take_columns
from termwise.runtime.tasks import stop_if_cancelled
from termwise.selection.chi2 import chi2_table
from termwise.training import Training

MOST_TERMS = 100  # past this, elimination does as well
_SCREENED = 600  # by chi-squared; more candidates did not raise cross-validated scores
_RAREST = 0.004  # a share of the rows; a rarer term is no use among so few
_RIDGE = 2.0  # in rows; keeps a term of two or three texts from looking decisive


def few_terms_training(training: Training, counts: Counts) -> Training:
    changes = {"char_ngrams": 0, "stems": True, "min_df": _RAREST, "weighting": "log_count"}
    recipe = training.recipe.model_copy(update=changes)
    return replace(training, counts=counts.matrix, layout=counts.features.layout, recipe=recipe)


def count_candidates(counts: Counts, documents: Documents, recipe: Recipe) -> Counts:
    """The common words, phrases, marks and category levels of `counts`, and the common stems."""
    min_df = max(int(_RAREST * len(documents) / 2), 1)  # a fold has fewer rows
    is_common = column_totals(counts.matrix) >= min_df
    counted_blocks: list[tuple[Block, csr_array]] = [StemBlock.learn(documents, recipe, min_df)]
    for start, block in counts.features.with_starts():
        if not block.is_fragments:
            kept = np.flatnonzero(is_common[start : start + len(block)])
            counted_blocks.append((block.take(kept), take_columns(counts.matrix, start + kept)))
    return Counts.from_blocks(counted_blocks)


def select_fold(training: Training, fold: int) -> np.ndarray:
    weighter, folds, sample = training.weighter(fold), training.folds, training.sample(fold)
    screened = chi2_table(sample, weighter.columns).rank(weighter.columns, folds.targets)
    weighter = weighter.take(np.sort(screened[:_SCREENED]))
    members = folds.targets.members(folds.labels[sample.rows])
    return weighter.columns[select_forward(training.values(fold, weighter, sample.rows), members)]


def select_forward(matrix: csr_array, members: list[np.ndarray]) -> np.ndarray:
    """Orthogonal least squares (Chen, Billings and Luo 1989) on the classes' indicators.

    Each step takes the column that lowers the squared error most, once those taken are refitted.
    """
    n_rows, n_columns = matrix.shape
    by_class = np.array([column_totals(matrix, rows, repeats=True) for rows in members])
    means, sizes = (
        column_totals(matrix, repeats=True) / n_rows,
        np.array([len(rows) for rows in members]),
    )
    # Of each column, less its projection on those taken: its products with the classes and itself.
    products = by_class - sizes[:, None] * means
    squares = column_norms(matrix).astype(np.float64) ** 2 - n_rows * means**2 + _RIDGE
    basis = np.zeros((min(MOST_TERMS, n_columns), n_columns))
    taken: list[int] = []
    by_column = matrix.tocsc()
    for step in range(len(basis)):
        stop_if_cancelled()
        gains = np.einsum("kc,kc->c", products, products) / np.maximum(squares, _RIDGE)
        gains[taken] = -1
        taken.append(best := int(gains.argmax()))
        overlaps = -n_rows * means[best] * means
        _add_overlaps(parts(matrix), parts(by_column), best, overlaps)
        length = np.sqrt(max(squares[best], _RIDGE))
        basis[step] = (overlaps - np.einsum("s,sc->c", basis[:step, best], basis[:step])) / length
        products -= np.outer(products[:, best] / length, basis[step])
        squares -= basis[step] ** 2
    return np.array(taken)


@kernel
def _add_overlaps(by_row: Parts, by_column: Parts, column: int, overlaps: np.ndarray) -> None:
    """Add each column's dot product with `column`."""
    indptr, indices, data = by_row
    starts, rows, values = by_column
    for own in range(starts[column], starts[column + 1]):
        for entry in range(indptr[rows[own]], indptr[rows[own] + 1]):
            overlaps[indices[entry]] += values[own] * data[entry]
