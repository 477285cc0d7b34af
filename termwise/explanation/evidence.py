"""What the training rows say of terms, whatever the model: who holds them, and is it chance?"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import betainc

from termwise.dataset.groups import group_sizes
from termwise.dataset.label_sets import strata
from termwise.dataset.rows import Rows
from termwise.dataset.splits import classes_of, number_values
from termwise.linear.targets import Targets

_FALSE_ALARMS = 0.01  # how often labels that mean nothing get any term at all
_FALSE_DISCOVERIES = 0.05  # the share of claims that may be chance, once some term is sure
_RAREST_P_VALUE = 0.001


@dataclass(frozen=True)
class Witnesses:
    """The distinct training texts. Copies that are labelled differently each count."""

    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # under 1 where related rows tend to share a label, and so say less
    targets: Targets

    @classmethod
    def of(cls, rows: Rows, hashes: np.ndarray) -> Witnesses:
        kinds, classes = number_values(rows.labels), classes_of(rows.labels)
        pairs = np.unique(hashes, return_inverse=True)[1] * (kinds.max() + 1) + kinds
        distinct = np.sort(np.unique(pairs, return_index=True)[1])
        weights = _design_weights(
            rows.groups[distinct], number_values(strata(rows.labels))[distinct]
        )
        targets = Targets.to_learn(rows.labels, len(classes))
        return cls(distinct, targets.encode(rows.labels, classes)[distinct], weights, targets)

    @cached_property
    def sizes(self) -> np.ndarray:
        rows, classes = self.targets.cells(self.labels)
        return np.bincount(classes, self.weights[rows], self.targets.n_classes)

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    def within(self, rows: np.ndarray) -> Witnesses:
        return replace(self, weights=self.weights * np.isin(self.rows, rows))

    def holders(self, counts: csr_array) -> csr_array:
        """From counts in all rows: 1 where a distinct text holds a term."""
        holders = counts[self.rows] if len(self.rows) < counts.shape[0] else counts
        ones = np.ones(holders.nnz, np.int32)
        return csr_array((ones, holders.indices, holders.indptr), holders.shape)

    def by_class(self, holders: csr_array, *, weighted: bool = False) -> csr_array:
        """Classes by terms: how many distinct texts hold each."""
        weights = self.weights if weighted else np.ones(len(self.rows))
        rows, classes = (own.astype(np.int32) for own in self.targets.cells(self.labels))
        shape = self.targets.n_classes, len(weights)
        return csr_array((weights[rows].astype(np.float32), (classes, rows)), shape) @ holders

    def passes(self, holders: csr_array, bar: float) -> np.ndarray:
        """For each term, whether its p-value in some class is at most `bar`."""
        inside = self.by_class(holders, weighted=True).tocoo()
        p_values = _p_values(inside, self.weights @ holders, self)
        return np.bincount(inside.col, p_values <= bar, holders.shape[1]) > 0


@dataclass(frozen=True)
class Claims:
    """Where a term is commoner in a class than chance allows, among so many terms and classes."""

    terms: list[np.ndarray]  # by class
    bar: float  # the largest p-value that passes

    @classmethod
    def among(cls, by_class: csr_array, totals: np.ndarray, witnesses: Witnesses) -> Claims:
        """Benjamini and Hochberg's procedure."""
        inside, sizes = by_class.tocoo(), witnesses.sizes
        # A term too rare to pass, even if all its texts were of one class, is not tested.
        fewest = np.maximum(
            np.log(_RAREST_P_VALUE) / np.log(np.maximum(sizes, 1e-9) / (witnesses.total + 1e-6)),
            2.5,
        )
        n_tests = np.sum(len(totals) - np.searchsorted(np.sort(totals), fewest))
        p_values = np.where(
            totals[inside.col] >= fewest[inside.row], _p_values(inside, totals, witnesses), 1
        )
        ordered = np.sort(p_values[p_values <= _FALSE_DISCOVERIES])
        ranks = np.arange(1, len(ordered) + 1) / max(n_tests, 1)
        is_passed = (ordered <= _FALSE_DISCOVERIES * ranks) & np.any(
            ordered <= _FALSE_ALARMS * ranks
        )
        bar = float(_FALSE_DISCOVERIES * ranks[is_passed].max(initial=0))
        passed = (p_values <= bar) & (bar > 0)
        ends = np.searchsorted(inside.row[passed], np.arange(1, len(sizes)))
        return cls([np.sort(own) for own in np.split(inside.col[passed], ends)], bar)


def _p_values(inside: coo_array, totals: np.ndarray, witnesses: Witnesses) -> np.ndarray:
    """A one-sided binomial test of each cell. Those that are plainly chance get 1."""
    k, share = inside.data.astype(np.float64), (witnesses.sizes / witnesses.total)[inside.row]
    n, p_values = totals[inside.col], np.ones(len(k))
    is_enough = k > 2
    # A term in many of the texts leaves less to chance: the finite population correction.
    k, n = np.array([k, n]) / np.maximum(1 - n / witnesses.total, 0.5)
    high = is_enough & (k - n * share > 2 * np.sqrt(n * share * (1 - share)))
    p_values[high] = betainc(k[high], np.maximum(n - k, 0)[high] + 1, share[high])
    return p_values


def _design_weights(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """One over Kish's design effect, from how much more often than chance a group agrees."""
    sizes = group_sizes(groups)
    if not (related := sizes > 1).any():
        return np.ones(len(groups))
    alike = group_sizes(np.unique(groups, return_inverse=True)[1] * (labels.max() + 1) + labels)
    agreement = np.mean((alike - 1)[related] / (sizes - 1)[related])
    chance = np.sum((np.bincount(labels) / len(labels)) ** 2)
    return 1 / (1 + (sizes - 1) * max((agreement - chance) / max(1 - chance, 1e-9), 0))
