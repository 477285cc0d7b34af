"""A set of n-grams as a trie of integer keys: finding it in texts, and counting it in texts.

Node s, below len(symbols), is the 1-gram symbols[s]. A longer n-gram is a key that packs the node
of its prefix with its last symbol, so no two n-grams can share one. Nodes are numbered by length,
then alphabetically. Strings are made only on request.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, repeat, starmap
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termwise.features.tokens import Stream
from termwise.runtime.jit import kernel
from termwise.runtime.sparse import as_csr
from termwise.runtime.storage import Arrays, pack_strings, unpack_strings
from termwise.runtime.tasks import run_tasks

MAX_N = 32
_SYMBOL_BITS = 32
_SYMBOL_MASK = (1 << _SYMBOL_BITS) - 1
_MIX = 0x2545F4914F6CDD1D


class Shape(NamedTuple):
    """By node."""

    lengths: np.ndarray
    heads: np.ndarray  # the node without the last symbol, or -1
    tails: np.ndarray  # without the first
    firsts: np.ndarray
    lasts: np.ndarray


@dataclass(frozen=True)
class Ngrams:
    symbols: list[str]  # sorted tokens or characters
    keys: np.ndarray  # ascending int64; keys[k] is node len(symbols) + k
    is_term: np.ndarray  # by node; the others are only prefixes or parts of terms

    @classmethod
    def found_in(
        cls, symbols: list[str], streams: Sequence[Stream], max_n: int, min_count: int
    ) -> Ngrams:
        """All symbols, and the n-grams up to `max_n` that occur `min_count` times or more."""
        found = cls.of_symbols(symbols)
        nodes = [stream.ids for stream in streams]
        for reach in range(1, max_n):
            pairs = [(own, s.ids[reach:]) for own, s in zip(nodes, streams, strict=True)]
            keys = np.concatenate([found.keys, _repeated(pairs, min_count)])
            found = cls(symbols, keys, np.ones(len(symbols) + len(keys), bool))
            if reach + 1 < max_n:
                nodes = run_tasks(_extend_pair, found, pairs)
        return found

    @classmethod
    def of_symbols(cls, symbols: list[str]) -> Ngrams:
        return cls(symbols, np.empty(0, np.int64), np.ones(len(symbols), bool))

    @classmethod
    def listing(cls, phrases: Sequence[Sequence[str]]) -> Ngrams:
        """Exactly these sequences of symbols."""
        symbols = sorted(set(chain.from_iterable(phrases)))
        stream = cls.of_symbols(symbols)._stream_of(phrases)
        every = cls.found_in(symbols, [stream], max(map(len, phrases), default=1), 1)
        return every.take(every.find(phrases))

    def __len__(self) -> int:
        return len(self._term_nodes)

    def symbol_ids(self, symbols: Iterable[str]) -> np.ndarray:
        """Each symbol's number, or -1 where it is unknown."""
        return np.fromiter(map(self._symbol_index.get, symbols, repeat(-1)), np.int32)

    def locate(self, stream: Stream) -> np.ndarray:
        """At [n - 1, i], the term that is the n-gram from position i, or -1."""
        terms = np.empty((self.max_n, len(stream.ids)), np.int32)
        nodes = stream.ids
        for reach in range(self.max_n):
            if reach:
                nodes = self._extend(nodes, stream.ids[reach:])
            self._term_of_node.take(nodes, out=terms[reach], mode="wrap")
        return terms

    def find(self, phrases: Sequence[Sequence[str]]) -> np.ndarray:
        """The term that each sequence of symbols is, or -1."""
        stream = self._stream_of(phrases)
        lengths = np.diff(stream.starts) - 1
        terms = self.locate(stream)[np.clip(lengths, 1, self.max_n) - 1, stream.starts[:-1]]
        return np.where(lengths <= self.max_n, terms, -1)

    def count(self, stream: Stream) -> csr_array:
        """Texts by terms."""
        terms = self.locate(stream)
        indptr = np.zeros(len(stream.starts), np.int32)
        indices, counts = np.empty(terms.size, np.int32), np.empty(terms.size, np.int32)
        _tally(terms, stream.starts, np.zeros(len(self), np.int32), indptr, indices, counts)
        return as_csr(counts[: indptr[-1]], indices[: indptr[-1]], indptr, len(self))

    def spell(self, terms: np.ndarray) -> list[list[str]]:
        """The symbols of each of `terms`."""
        parts = np.full((len(terms), self.max_n), -1)
        nodes = self._term_nodes[terms]
        for column in reversed(range(self.max_n)):
            alive = nodes >= 0
            parts[alive, column] = self._last_symbols[nodes[alive]]
            nodes = np.where(alive, self._prefixes[nodes], -1)
        symbols = list(map(self.symbols.__getitem__, parts[parts >= 0].tolist()))
        ends = np.cumsum((parts >= 0).sum(axis=1)).tolist()
        return [symbols[begin:end] for begin, end in pairwise([0, *ends])]

    def shape(self) -> Shape:
        nodes = np.arange(len(self.is_term), dtype=np.int32)
        lasts, heads = self._last_symbols.astype(np.int32), self._prefixes
        lengths, tails, firsts = np.ones_like(nodes), np.full_like(nodes, -1), nodes.copy()
        for length, level in enumerate(starmap(slice, pairwise(self._level_ends)), 2):
            before = heads[level]
            tails[level] = (
                lasts[level] if length == 2 else self._extend(tails[before], lasts[level])
            )
            lengths[level], firsts[level] = length, firsts[before]
        return Shape(lengths, heads, tails, firsts, lasts)

    def take(self, terms: np.ndarray) -> Ngrams:
        """Only `terms`, in their present order, with just the nodes that lead to them."""
        is_term = np.zeros(len(self.is_term), bool)
        is_term[self._term_nodes[terms]] = True
        needed = is_term.copy()
        first = len(self.symbols)
        for _ in range(1, self.max_n):
            needed[self._prefixes[first:][needed[first:]]] = True
        keys = self.keys[needed[first:]]
        needed[keys & _SYMBOL_MASK] = True
        renumber = np.cumsum(needed) - 1
        return Ngrams(
            [self.symbols[symbol] for symbol in np.flatnonzero(needed[:first]).tolist()],
            renumber[keys >> _SYMBOL_BITS] << _SYMBOL_BITS | renumber[keys & _SYMBOL_MASK],
            is_term[needed],
        )

    def to_arrays(self, name: str) -> Arrays:
        parts = {"symbols": pack_strings(self.symbols), "keys": self.keys, "is_term": self.is_term}
        return {f"{name}.{part}": array for part, array in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> Ngrams | None:
        if f"{name}.symbols" not in arrays:
            return None
        ngrams = cls(
            unpack_strings(arrays[f"{name}.symbols"]),
            arrays[f"{name}.keys"].astype(np.int64, casting="no", copy=False),
            arrays[f"{name}.is_term"].astype(bool, casting="no", copy=False),
        )
        if not ngrams._is_sound():
            raise ValueError("the n-grams do not form a trie")
        return ngrams

    def _is_sound(self) -> bool:
        """Whether the arrays form a trie, which the kernels take on trust."""
        prefixes, nodes = self.keys >> _SYMBOL_BITS, len(self.symbols) + np.arange(len(self.keys))
        return bool(
            self.keys.ndim == 1
            and self.is_term.shape == (len(self.symbols) + len(self.keys),)
            and np.all(self.keys[1:] > self.keys[:-1])
            and np.all((prefixes >= 0) & (prefixes < nodes))
            and np.all(self.keys & _SYMBOL_MASK < len(self.symbols))
            and self.max_n <= MAX_N
        )

    @property
    def max_n(self) -> int:
        return len(self._level_ends)

    def _stream_of(self, phrases: Sequence[Sequence[str]]) -> Stream:
        ids = self.symbol_ids(chain.from_iterable([*phrase, ""] for phrase in phrases))
        return Stream(ids, np.cumsum([0, *(len(phrase) + 1 for phrase in phrases)]))

    def _extend(self, prefixes: np.ndarray, symbols: np.ndarray) -> np.ndarray:
        nodes = np.full(len(prefixes), -1, np.int32)
        _find_nodes(prefixes, symbols, self.keys, self._slots, len(self.symbols), nodes)
        return nodes

    @cached_property
    def _level_ends(self) -> list[int]:
        ends = [len(self.symbols)]
        while ends[-1] < len(self.is_term) and len(ends) <= MAX_N:
            ends.append(ends[0] + int(np.searchsorted(self.keys, ends[-1] << _SYMBOL_BITS)))
        return ends

    @cached_property
    def _term_nodes(self) -> np.ndarray:
        return np.flatnonzero(self.is_term)

    @cached_property
    def _term_of_node(self) -> np.ndarray:
        terms = np.full(len(self.is_term) + 1, -1, np.int32)  # the extra entry answers for node -1
        terms[self._term_nodes] = np.arange(len(self))
        return terms

    @cached_property
    def _prefixes(self) -> np.ndarray:
        return np.concatenate([np.full(len(self.symbols), -1), self.keys >> _SYMBOL_BITS])

    @cached_property
    def _last_symbols(self) -> np.ndarray:
        return np.concatenate([np.arange(len(self.symbols)), self.keys & _SYMBOL_MASK])

    @cached_property
    def _symbol_index(self) -> dict[str, int]:
        return dict(zip(self.symbols, range(len(self.symbols)), strict=True))

    @cached_property
    def _slots(self) -> np.ndarray:
        slots = np.full(4 << len(self.keys).bit_length(), -1, np.int32)
        _fill_slots(self.keys, slots)
        return slots


def _extend_pair(ngrams: Ngrams, pair: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    return ngrams._extend(*pair)


def _repeated(pairs: list[tuple[np.ndarray, np.ndarray]], min_count: int) -> np.ndarray:
    """The distinct keys of (prefixes, symbols) that occur `min_count` times or more, ascending."""
    keys, size = np.empty(sum(len(symbols) for _, symbols in pairs) + 1, np.int64), 0
    for prefixes, symbols in pairs:
        size += _pack(prefixes, symbols, keys[size:])
    keys = keys[:size]
    keys.sort()
    heads = keys[: max(len(keys) - min_count + 1, 0)]
    keep = heads == keys[min_count - 1 :]
    keep[1:] &= heads[1:] != heads[:-1]
    return heads[keep]


@kernel
def _pack(prefixes: np.ndarray, symbols: np.ndarray, keys: np.ndarray) -> int:
    """Write the valid keys, and return their number. A -1 on either side makes a key negative."""
    size = np.uint64(0)
    for at in range(len(symbols)):
        keys[size] = key = np.int64(prefixes[at]) << _SYMBOL_BITS | symbols[at]
        size += np.uint64(key >= 0)
    return int(size)


@kernel
def _fill_slots(keys: np.ndarray, slots: np.ndarray) -> None:
    mask = len(slots) - 1
    for index in range(len(keys)):
        slot = (keys[index] * _MIX >> 32) & mask
        while slots[slot] >= 0:
            slot = (slot + 1) & mask
        slots[slot] = index


@kernel
def _find_nodes(
    prefixes: np.ndarray,
    symbols: np.ndarray,
    keys: np.ndarray,
    slots: np.ndarray,
    first_node: int,
    nodes: np.ndarray,
) -> None:
    """Two passes: the first has no branch on what it loads, so its cache misses overlap."""
    mask = len(slots) - 1
    for at in range(len(symbols)):
        key = np.int64(prefixes[at]) << _SYMBOL_BITS | symbols[at]
        nodes[at] = slots[(key * _MIX >> 32) & mask]
    for at in range(len(symbols)):
        key = np.int64(prefixes[at]) << _SYMBOL_BITS | symbols[at]
        slot = (key * _MIX >> 32) & mask
        index = nodes[at]
        while index >= 0 and keys[index] != key:
            slot = (slot + 1) & mask
            index = slots[slot]
        nodes[at] = index + first_node if index >= 0 else -1


@kernel
def _tally(
    terms: np.ndarray,
    starts: np.ndarray,
    running: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
) -> None:
    filled = np.uint64(0)
    for text in range(len(starts) - 1):
        for level in range(len(terms)):
            for at in range(starts[text], starts[text + 1]):
                term = terms[level, at]
                if term >= 0:
                    indices[filled] = term
                    filled += np.uint64(running[np.uint32(term)] == 0)
                    running[np.uint32(term)] += 1
        for entry in range(indptr[text], np.int64(filled)):
            counts[entry] = running[indices[entry]]
            running[indices[entry]] = 0
        indptr[text + 1] = filled
