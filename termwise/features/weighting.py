"""From counts to feature values: value = frequency(count) * scale[feature], then unit length.

Scales and the document-frequency cut are fitted, so they come from the rows being fitted alone.
To add a weighting, add a row to SCHEMES and its name to `params.Weighting`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termwise.errors import TermwiseError
from termwise.features.recipe import Recipe
from termwise.params import Weighting
from termwise.runtime.jit import kernel
from termwise.runtime.sparse import Parts, as_csr, column_totals, parts, take_columns
from termwise.runtime.tasks import stop_if_cancelled

# The exponents of `nb_tfidf`, chosen by cross-validation on the benchmarks' training rows.
_RATIO_POWER, _IDF_POWER = 0.75, 0.5
_FEW_CLASSES = 4


class Layout(NamedTuple):
    """What weighting needs to know of the blocks of columns."""

    ends: Sequence[int]
    block_groups: Sequence[int]  # blocks that are scaled together share one; 0 if not weighted
    blanks: Sequence[int] = ()  # columns that count only beside others

    def groups(self, columns: np.ndarray) -> np.ndarray:
        return np.repeat(np.array(self.block_groups, np.uint8), np.diff([0, *self.ends]))[columns]


@dataclass(frozen=True)
class Sample:
    """Some rows of a matrix of counts, with their classes: all that a fit may learn from."""

    counts: csr_array
    rows: np.ndarray
    members: Sequence[np.ndarray]  # for each class, its share of `rows`

    @cached_property
    def frequency(self) -> np.ndarray:
        if self._few_classes is not None:
            return self._few_classes.sum(axis=0)
        return column_totals(self.counts, self.rows)

    @cached_property
    def occurrences(self) -> np.ndarray:
        return column_totals(self.counts, self.rows, repeats=True)

    def by_class(self, columns: np.ndarray, *, repeats: bool = False) -> Iterator[np.ndarray]:
        """For each class, how many of its rows hold each of `columns`, or how often they occur."""
        for label, rows in enumerate(self.members):
            stop_if_cancelled()
            if repeats or self._few_classes is None:
                yield column_totals(self.counts, rows, repeats=repeats)[columns]
            else:
                yield self._few_classes[label, columns]

    @cached_property
    def _few_classes(self) -> np.ndarray | None:
        """Each class's frequencies, if they are small enough to keep and add up to the whole."""
        if not 0 < len(self.members) <= _FEW_CLASSES:
            return None
        if not np.array_equal(np.sort(np.concatenate(self.members)), np.sort(self.rows)):
            return None
        return np.array([column_totals(self.counts, rows) for rows in self.members])


def _flat(sample: Sample, columns: np.ndarray) -> np.ndarray:
    return np.ones(len(columns))


def _idf(sample: Sample, columns: np.ndarray) -> np.ndarray:
    return np.log((1 + len(sample.rows)) / (1 + sample.frequency[columns])) + 1


def _log_count_ratio(sample: Sample, columns: np.ndarray) -> np.ndarray:
    """Naive Bayes' ratio (Wang and Manning 2012), for the class that the term favours most.

    With two classes that is the ratio's absolute value. With more, one matrix serves every class.
    """
    frequency, largest = sample.frequency[columns], np.zeros(len(columns))
    for inside in sample.by_class(columns):
        p, q = inside + 1.0, frequency - inside + 1.0
        np.maximum(largest, p / q * (q.sum() / p.sum()) * inside.any(), out=largest)
    # The floor keeps a term that is equally common in all classes from vanishing.
    return np.log(np.maximum(largest, 1.001))


def _ratio_and_idf(sample: Sample, columns: np.ndarray) -> np.ndarray:
    return _log_count_ratio(sample, columns) ** _RATIO_POWER * _idf(sample, columns) ** _IDF_POWER


def _root_ratio_and_idf(sample: Sample, columns: np.ndarray) -> np.ndarray:
    return np.sqrt(_log_count_ratio(sample, columns)) * _idf(sample, columns)


def _presence(counts: np.ndarray) -> np.ndarray:
    return np.ones(len(counts))


def _raw(counts: np.ndarray) -> np.ndarray:
    return counts


def _logarithm(counts: np.ndarray) -> np.ndarray:
    return np.log1p(counts)


def _sublinear(counts: np.ndarray) -> np.ndarray:
    return 1 + np.log(counts)


@dataclass(frozen=True)
class Scheme:
    frequency: Callable[[np.ndarray], np.ndarray]
    scale: Callable[[Sample, np.ndarray], np.ndarray]
    norm: int  # each block of a row gets an L1 or L2 norm of 1; 0 for neither
    needs_labels: bool = False

    @property
    def counts_repeats(self) -> bool:
        return self.frequency is not _presence


SCHEMES: dict[Weighting, Scheme] = {
    "binary": Scheme(_presence, _flat, norm=0),
    "count": Scheme(_raw, _flat, norm=0),
    "log_count": Scheme(_logarithm, _flat, norm=0),
    "tfidf": Scheme(_raw, _idf, norm=2),
    "log_tfidf": Scheme(_sublinear, _idf, norm=2),
    "nb": Scheme(_presence, _log_count_ratio, norm=2, needs_labels=True),
    "nb_idf": Scheme(_presence, _root_ratio_and_idf, norm=2, needs_labels=True),
    "nb_tfidf": Scheme(_sublinear, _ratio_and_idf, norm=2, needs_labels=True),
    "word2vec": Scheme(_raw, _flat, norm=1),  # each word's share of the text; see word_vectors.py
}


@dataclass(frozen=True)
class Weighter:
    """The one transform from counts to values, for folds, models and `TermVectorizer` alike."""

    weighting: Weighting
    columns: np.ndarray  # of the counts; the other arrays have an entry for each
    scales: np.ndarray  # float32
    groups: np.ndarray  # see Layout
    is_blank: np.ndarray

    @classmethod
    def fit(cls, sample: Sample, layout: Layout, recipe: Recipe) -> Weighter:
        (low, high), frequency = recipe.df_range(len(sample.rows)), sample.frequency
        is_weighted = layout.groups(np.arange(len(frequency))) > 0
        allowed = np.where(is_weighted, (frequency >= low) & (frequency <= high), frequency > 0)
        if not len(columns := np.flatnonzero(allowed)):
            raise TermwiseError(
                f"no term occurs in {low:g} to {high:g} of the {len(sample.rows):,} texts being"
                " fitted: lower vectorize.min_df, or raise vectorize.max_df"
            )
        # Common features first, so that their weights share the processor's cache.
        rarity = ~np.minimum(frequency[columns], 65535).astype(np.uint16)
        columns = columns[np.argsort(rarity, stable=True)]
        scales, is_weighted = np.ones(len(columns), np.float32), is_weighted[columns]
        if is_weighted.any():
            scales[is_weighted] = SCHEMES[recipe.weighting].scale(sample, columns[is_weighted])
        return cls.of(recipe.weighting, scales, layout, columns)

    @classmethod
    def of(
        cls,
        weighting: Weighting,
        scales: np.ndarray,
        layout: Layout,
        columns: np.ndarray | None = None,
    ) -> Weighter:
        columns = np.arange(len(scales)) if columns is None else columns
        return cls(
            weighting, columns, scales, layout.groups(columns), np.isin(columns, layout.blanks)
        )

    def take(self, places: np.ndarray) -> Weighter:
        arrays = self.columns, self.scales, self.groups, self.is_blank
        return type(self)(self.weighting, *(array[places] for array in arrays))

    def only(self, columns: np.ndarray) -> Weighter:
        return self.take(np.flatnonzero(np.isin(self.columns, columns, kind="table")))

    def column_order(self) -> np.ndarray:
        """`argsort(columns)`, in linear time."""
        place = np.full(self.columns.max() + 1, -1)
        place[self.columns] = np.arange(len(self.columns))
        return place[place >= 0]

    def renumbered(self) -> Weighter:
        """For counts that hold just this weighter's columns, in its order."""
        return replace(self, columns=np.arange(len(self.columns)))

    def __call__(self, counts: csr_array, rows: np.ndarray | None = None) -> csr_array:
        return self.weigh(take_columns(counts, self.columns, rows))

    def weigh(self, counts: csr_array, *, in_place: bool = True) -> csr_array:
        """Turn counts of just this weighter's columns, in its order, into values."""
        scheme = SCHEMES[self.weighting]
        frequencies = scheme.frequency(np.arange(counts.data.max(initial=1) + 1).clip(1))
        # In place, each value overwrites the count that it comes from.
        values = counts.data.view(np.float32) if in_place else np.empty(counts.nnz, np.float32)
        table, sizes = frequencies.astype(np.float32), np.empty(self._n_groups)
        _weigh(parts(counts), table, self.scales, self.groups, scheme.norm, sizes, values)
        matrix = as_csr(values, counts.indices, counts.indptr, counts.shape[1])
        alone = matrix.indptr[:-1][np.diff(matrix.indptr) == 1]
        if len(blank := alone[self.is_blank[matrix.indices[alone]]]):
            values[blank] = 0
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        return matrix

    @cached_property
    def _n_groups(self) -> int:
        return int(self.groups.max(initial=0)) + 1


@kernel
def _weigh(
    counts: Parts,
    frequencies: np.ndarray,
    scales: np.ndarray,
    groups: np.ndarray,
    norm: int,
    sizes: np.ndarray,
    values: np.ndarray,
) -> None:
    indptr, indices, data = counts
    for row in range(len(indptr) - 1):
        for group in range(len(sizes)):
            sizes[group] = 0.0
        # A row's entries come block by block, so a group's sum can stay in a register.
        begin, end = indptr[row], indptr[row + 1]
        group, size, is_mixed = groups[indices[begin]] if begin < end else 0, 0.0, False
        for entry in range(begin, end):
            values[entry] = value = frequencies[np.uint32(data[entry])] * scales[indices[entry]]
            if groups[indices[entry]] != group:
                sizes[group] += size
                group, size, is_mixed = groups[indices[entry]], 0.0, True
            size += value * value if norm == 2 else value
        sizes[group] += size
        if norm == 0:
            continue
        for other in range(1, len(sizes)):
            sizes[other] = 1 / math.sqrt(sizes[other]) if norm == 2 else 1 / sizes[other]
        sizes[0] = 1.0
        factor = sizes[group]
        for entry in range(begin, end):
            values[entry] *= sizes[groups[indices[entry]]] if is_mixed else factor
