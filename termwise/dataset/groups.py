"""Which rows repeat one another, and which must therefore stay together."""

import unicodedata
from collections.abc import Sequence
from hashlib import sha1
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from termwise.runtime.jit import kernel
from termwise.runtime.tasks import run_tasks, running_on
from termwise.runtime.texts import Texts, string_buffers

if TYPE_CHECKING:
    import pyarrow as pa

LARGEST_GROUP = 0.2  # of all rows: more than a fold
# For each byte: itself in lower case, and whether it stays in the key.
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_STAYS = np.array([code > 127 or not chr(code).isspace() for code in range(256)], np.uint8)


def hash_texts(texts: Sequence[str]) -> np.ndarray:
    """A uint64 for each text, blind to case, spacing and Unicode composition."""
    blocks = Texts.of(texts).blocks()
    with running_on(None):
        hashes = run_tasks(lambda _, block: hash_column(block.to_arrow()), None, blocks)
    return np.concatenate([np.zeros(0, np.uint64), *hashes])


def hash_column(column: pa.LargeStringArray) -> np.ndarray:
    """A kernel makes the keys, but for texts with a character that takes Unicode's rules."""
    import pyarrow.compute as pc

    offsets, utf8 = string_buffers(column)
    folded, ends = np.empty(len(utf8) + 1, np.uint8), np.zeros(len(offsets), np.int64)
    _fold_ascii(utf8, offsets, _LOWER, _STAYS, folded, ends)
    keys = folded.data
    digests = [sha1(keys[begin:end]).digest() for begin, end in pairwise(ends.tolist())]
    wide_rows = pc.indices_nonzero(pc.invert(pc.string_is_ascii(column)))
    wide = string_buffers(column := column.take(wide_rows))[1]
    if changing := "".join(filter(_may_change, set(wide[wide > 127].tobytes().decode()))):
        changes = pc.match_substring_regex(column, f"[{changing}]")
        rows, texts = (part.filter(changes).to_pylist() for part in (wide_rows, column))
        for row, text in zip(rows, texts, strict=True):
            digests[row] = sha1(_duplicate_key(text).encode()).digest()
    return np.array(digests, "S8").view("<u8")


def link_groups(hashes: np.ndarray, values: Sequence[str]) -> np.ndarray:
    """For each row, the least hash that a chain of equal hashes or equal values leads to.

    An empty value links nothing.
    """
    return join_groups(hashes, _ranks(values))


def join_groups(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Join the groups of rows that have the same key, unless it is 0, under their least name."""
    rows = np.flatnonzero(keys)
    rows = rows[np.argsort(keys[rows])]
    same = np.flatnonzero(keys[rows[1:]] == keys[rows[:-1]])
    if (groups[rows[same]] == groups[rows[same + 1]]).all():
        return groups
    names, nodes = np.unique(groups, return_inverse=True)
    return names[components(len(names), nodes[rows[same]], nodes[rows[same + 1]])[nodes]]


def components(n_nodes: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each node, the least node that the edges from `left` to `right` lead to."""
    parents = np.arange(n_nodes)
    _union_find(parents, left, right)
    return parents


def count_groups(groups: np.ndarray) -> int:
    return len(np.unique_counts(groups).values)


def group_sizes(groups: np.ndarray) -> np.ndarray:
    """For each row, how many rows its group has."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return sizes[group_of]


def chaining_rows(hashes: np.ndarray, values: Sequence[str]) -> np.ndarray:
    """Rows to leave out, if texts that many groups repeat, such as "Thanks", fuse those groups.

    Each such text then stays in one group only. Short chains do no harm, and are left alone.
    """
    ranks = _ranks(values)
    if not ranks.any() or group_sizes(join_groups(hashes, ranks)).max() <= max(
        np.bincount(ranks)[1:].max(), LARGEST_GROUP * len(ranks)
    ):
        return np.zeros(len(hashes), bool)
    _, text_of = np.unique(hashes, return_inverse=True)
    homes = np.zeros_like(ranks)
    np.maximum.at(homes, text_of, ranks)
    return (ranks > 0) & (ranks != homes[text_of])


def _ranks(values: Sequence[str]) -> np.ndarray:
    """Each trimmed value's place in sorted order, and 0 for an empty one."""
    distinct, codes = Texts.of(values).stripped().distinct()
    ranks = {value: rank for rank, value in enumerate(sorted({"", *distinct}))}
    return np.array([ranks[value] for value in distinct], np.int64)[codes]


def _duplicate_key(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def _may_change(character: str) -> bool:
    # Marks, and the letters of which Hangul syllables are made, compose with their neighbours.
    composes = unicodedata.category(character)[0] == "M" or "\u1100" <= character <= "\u11ff"
    return composes or _duplicate_key(character) != character


@kernel
def _fold_ascii(
    utf8: np.ndarray,
    offsets: np.ndarray,
    lower: np.ndarray,
    stays: np.ndarray,
    folded: np.ndarray,
    ends: np.ndarray,
) -> None:
    end = np.uint64(0)
    for text in range(len(offsets) - 1):
        for byte in utf8[offsets[text] : offsets[text + 1]]:
            folded[end] = lower[byte]
            end += stays[byte]
        ends[text + 1] = end


@kernel
def _union_find(parents: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    for edge in range(len(left)):
        a, b = left[edge], right[edge]
        while parents[a] != parents[b]:  # Rem's algorithm, which splices the paths as it climbs
            if parents[a] < parents[b]:
                a, b = b, a
            above, parents[a] = parents[a], parents[b]
            a = above if above != a else b
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]
