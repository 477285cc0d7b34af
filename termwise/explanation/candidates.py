"""The terms that deserve a place in a class's list: more than chance, and whole to a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from termwise.explanation.evidence import Claims, Witnesses
from termwise.explanation.phrases import INSEPARABLE, Phrases
from termwise.features.blocks.base import Block
from termwise.features.space import side_by_side
from termwise.runtime.sparse import column_totals

_COMMONEST = 60  # words; those of them that say little of a class are its function words
_WEAK_ODDS, _FUNCTION_WORD_ODDS = 2, 3  # odds ratios
_SHARPER, _MUCH_SHARPER = 1, 3  # standard errors by which a phrase beats its part
_SET_PHRASE = 0.6  # the share of a part's texts that hold the whole phrase
_PHANTOM_TEXTS = 6  # of other classes, so that a rare term's precision is not taken at its word


@dataclass(frozen=True)
class Candidates:
    """Of one class, strongest first."""

    terms: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    is_common: np.ndarray  # whether it is among the commonest words of all
    function_words: set[str]


@dataclass(frozen=True)
class Evidence:
    """Its terms are the phrases, and then any others: a model's stems and category levels."""

    witnesses: Witnesses
    phrases: Phrases
    others: list[str]
    holders: csr_array  # distinct texts by terms

    @classmethod
    def of(
        cls, witnesses: Witnesses, phrases: Phrases, blocks: Sequence[tuple[Block, csr_array]]
    ) -> Evidence:
        others = [name for block, _ in blocks for name in block.names(np.arange(len(block)))]
        counts = side_by_side([phrases.counts, *(own for _, own in blocks)])
        return cls(witnesses, phrases, others, witnesses.holders(counts))

    def names(self, terms: np.ndarray) -> list[str]:
        n_phrases = len(self.phrases)
        spelled = iter(self.phrases.names(terms[terms < n_phrases]))
        return [
            next(spelled) if t < n_phrases else self.others[t - n_phrases] for t in terms.tolist()
        ]

    def find(self, names: list[str]) -> np.ndarray:
        others = {name: len(self.phrases) + at for at, name in enumerate(self.others)}
        found = zip(names, self.phrases.find(names).tolist(), strict=True)
        return np.array([others.get(name, at) for name, at in found], np.int64)

    @cached_property
    def texts(self) -> csr_array:
        """Classes by terms."""
        return self.witnesses.by_class(self.holders)

    @cached_property
    def n_texts(self) -> np.ndarray:
        return column_totals(self.holders).astype(int)

    @cached_property
    def weighted(self) -> csr_array:
        return self.witnesses.by_class(self.holders, weighted=True)

    @cached_property
    def totals(self) -> np.ndarray:
        return self.witnesses.weights @ self.holders

    @cached_property
    def claims(self) -> Claims:
        return Claims.among(self.weighted, self.totals, self.witnesses)

    def candidates(self, label: int, count: int) -> Candidates:
        sizes, terms = self.witnesses.sizes, self.claims.terms[label]
        share = max(sizes[label], 1e-9) / self.witnesses.total
        inside, totals = self.weighted[[label]].toarray()[0], self.totals

        def odds_ratio(of: np.ndarray) -> np.ndarray:
            return (inside[of] + 0.5) / (totals[of] - inside[of] + 0.5) * (1 - share) / share

        function_words = self._commonest[odds_ratio(self._commonest) < _FUNCTION_WORD_ODDS]
        is_good = odds_ratio(terms) >= _WEAK_ODDS
        is_phrase = terms < len(self.phrases)
        is_good[is_phrase] &= self._reads_whole(terms[is_phrase], inside, function_words)
        terms = terms[is_good]
        precision = inside[terms] / (totals[terms] + _PHANTOM_TEXTS)
        recall = inside[terms] / sizes[label]
        best = np.argsort(-precision * recall**0.25, stable=True)[:count]
        return Candidates(
            terms[best],
            precision[best],
            recall[best],
            np.isin(terms[best], self._commonest),
            set(self.names(function_words)),
        )

    @cached_property
    def _commonest(self) -> np.ndarray:
        return np.argsort(-self.totals[: len(self.phrases.ngrams.symbols)], stable=True)[
            :_COMMONEST
        ]

    def _reads_whole(
        self, terms: np.ndarray, inside: np.ndarray, function_words: np.ndarray
    ) -> np.ndarray:
        """The word at each end of a phrase must earn its place.

        A function word may only start a pair, and sharpen it much: `not worth`, but not `waste of`.
        """
        shape, totals = self.phrases.shape, self.totals
        lengths, is_unspaced = shape.lengths[terms], self.phrases.is_unspaced[terms]
        earned = np.ones(len(terms), bool)
        for rests, ends in [(shape.heads, shape.lasts), (shape.tails, shape.firsts)]:
            rest, end = rests[terms], ends[terms]
            precision = inside[rest] / (totals[rest] + 1)
            spread = np.sqrt(totals[terms] * precision * (1 - precision) + 1e-9)
            gain = (inside[terms] - totals[terms] * precision) / spread
            is_set = totals[terms] >= _SET_PHRASE * totals[rest]
            is_weak = np.isin(end, function_words)
            may_be_weak = is_unspaced | ((lengths == 2) & (ends is shape.firsts))
            is_worth = np.where(
                is_weak, may_be_weak & (gain > _MUCH_SHARPER), (gain > _SHARPER) | is_set
            )
            is_bound = totals[terms] >= INSEPARABLE * totals[rest]
            earned &= is_worth | (is_bound & is_unspaced)
        # Without spaces, one character is seldom a word, and a close pair nearly always is.
        earned = np.where(lengths == 1, ~is_unspaced, earned)
        return (earned | self.phrases.is_bound_pair[terms]) & self.phrases.can_stand_alone[terms]
