"""A short list that finds a class, for a filter: a text matches if it holds any keyword.

Keywords are added one at a time, each for the most new texts of the class, less a price for the
new texts of other classes. Cross-validation sets that price and the list's length, so that the
precision holds on texts that did not choose the list.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from termwise.dataset.label_sets import names_in
from termwise.dataset.rows import Rows
from termwise.explanation.candidates import Evidence
from termwise.features.matching import Matcher

_CANDIDATES, _FOLDS = 1000, 5
_PRICES = 2.0 ** np.arange(-2, 6, 0.5)  # of a wrong match, in right ones
_REACH = 0.2  # a keyword's new texts are few and noisy, so all its texts count for this much
_MARGIN = 1.645  # standard errors: the precision must hold with 95% confidence


class Step(NamedTuple):
    """The list up to and including a keyword, on the rows that checked it."""

    keyword: str
    matches: int
    precision: float | None
    recall: float | None


def choose_keywords(
    evidence: Evidence, rows: Rows, label: int, precision: float, length: int
) -> list[str]:
    """From those of the training `rows` that have a weight in the evidence."""
    if not (names := _candidates(evidence, label, precision)):
        return []
    witnesses = evidence.witnesses
    used = witnesses.rows[witnesses.weights > 0]
    weights = witnesses.weights[witnesses.weights > 0]
    holders = _holders(names, rows.texts.take(used))
    is_inside = witnesses.targets.holds(witnesses.labels, label)[witnesses.weights > 0]
    folds = rows.groups[used] % _FOLDS

    right, matched = np.zeros((2, len(_PRICES), length))
    for fold in range(_FOLDS):
        fitted, held = holders[folds != fold], holders[folds == fold].tocsc()
        cover = _Cover(fitted, is_inside[folds != fold], weights[folds != fold])
        for at, price in enumerate(_PRICES):
            order = cover.order(price, length)
            tallies = _cumulative(held[:, order], is_inside[folds == fold], length)
            right[at] += tallies[0]
            matched[at] += tallies[1]
    estimate = right / np.maximum(matched, 1)
    error = np.sqrt(estimate * (1 - estimate) / np.maximum(matched, 1))
    recall = right * (estimate - _MARGIN * error >= precision)
    if not recall.any():
        return []
    best, last = np.unravel_index(recall.argmax(), recall.shape)
    order = _Cover(holders, is_inside, weights).order(_PRICES[best], int(last) + 1)
    return [names[term] for term in order]


def check_keywords(keywords: list[str], rows: Rows, name: str) -> list[Step]:
    is_inside = np.array([name in names_in(label) for label in rows.labels])
    right, matched = _cumulative(_holders(keywords, rows.texts).tocsc(), is_inside, len(keywords))
    size = int(is_inside.sum())
    return [
        Step(keyword, n, n_right / n if n else None, n_right / size if size else None)
        for keyword, n_right, n in zip(keywords, right.tolist(), matched.tolist(), strict=True)
    ]


def _candidates(evidence: Evidence, label: int, precision: float) -> list[str]:
    """The bar is low, since the folds must be left to tell which are precise."""
    terms, phrases = evidence.claims.terms[label], evidence.phrases
    inside = evidence.weighted[[label]].toarray()[0][terms]
    is_word = np.where(phrases.is_unspaced, phrases.can_stand_alone, phrases.shape.lengths <= 2)
    is_word = np.append(is_word, np.ones(len(evidence.others), bool))
    likely = np.flatnonzero(is_word[terms] & (inside >= precision / 2 * evidence.totals[terms]))
    return evidence.names(terms[likely[np.argsort(-inside[likely], stable=True)[:_CANDIDATES]]])


def _holders(keywords: list[str], texts: Sequence[str]) -> csr_array:
    return (Matcher.of(keywords, "a keyword").count(texts) > 0).astype(np.float32)


class _Cover:
    def __init__(self, holders: csr_array, is_inside: np.ndarray, weights: np.ndarray) -> None:
        self.by_text, self.by_term = holders, holders.tocsc()
        self.sides = np.array([weights * is_inside, weights * ~is_inside])  # right, and wrong
        self.totals = self.sides @ holders

    def order(self, price: float, length: int) -> list[int]:
        left, is_new = self.totals.copy(), np.ones(self.sides.shape[1], bool)
        starts, reach = self.by_term.indptr, self.totals[0] ** _REACH
        order: list[int] = []
        while len(order) < length:
            right, wrong = left.clip(0)
            gains = right ** (1 - _REACH) * reach - price * wrong
            if gains.max() <= 1:
                break
            order.append(best := int(gains.argmax()))
            matched = self.by_term.indices[starts[best] : starts[best + 1]]
            matched = matched[is_new[matched]]
            left -= self.sides[:, matched] @ self.by_text[matched]
            is_new[matched] = False
        return order


def _cumulative(
    holders: csc_array, is_inside: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """After each of `length` keywords: the right matches, and all matches."""
    first, cells = np.full(len(is_inside), length), holders.tocoo()
    np.minimum.at(first, cells.row, cells.col)
    right, matched = (np.bincount(own, minlength=length + 1) for own in (first[is_inside], first))
    return np.cumsum(right[:-1]), np.cumsum(matched[:-1])
