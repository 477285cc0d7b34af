"""Find texts that are nearly the same: retweets, quoted replies and filled-in templates.

One pass sums each text up, leaving out numbers, links and handles. Two texts are near-copies if
1. their words are the same: they have one *wording*. So do a text and a reply that quotes it, and
   two replies that quote the same *original*, which is the most deeply quoted passage;
2. their words are the same but for capitalized ones, such as names: they have one *template*;
3. they are short, and differ in no more word pairs than a name makes; or
4. they share about half their word pairs. Here, pairs that many texts have, as those of a signature
   or a stock phrase, are no evidence.
Word pairs are compared by one-permutation MinHash (Li, Owen and Zhang 2012).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from termwise.dataset.groups import LARGEST_GROUP, components, group_sizes, hash_column, join_groups
from termwise.runtime.jit import kernel
from termwise.runtime.lanes import prefetch
from termwise.runtime.tasks import run_tasks, running_on
from termwise.runtime.texts import Texts, string_buffers

# With fewer letters in common, two people may well have written the same. A Chinese, Japanese or
# Korean character counts as three. These were set by reading the groups of eight public corpora.
_WORDING_LETTERS, _TEMPLATE_LETTERS, _OVERLAP_LETTERS = 16, 20, 40
_BINS = 64
_BAND = 8  # bins that one task searches, so that its marks fill a byte
_AHEAD = 8  # pairs whose sketches are being fetched from memory
_MIN_JACCARD, _MIN_RARE_PAIRS = 0.45, 4
# In a longer text, the bins are too few to show every word pair that has changed.
_SHORT_LETTERS, _NAME_PAIRS = 200, 4
# What more wordings than this have in common is boilerplate: from 12 in a small corpus to 40, or
# this share of a large one.
_FAMILY, _FAMILY_SHARE = (12, 40), 0.01

# A character's role. The lowest two bits are how many letters it counts as.
_LETTERS, _CAPITAL, _VARIABLE, _HANDLE, _UNSPACED, _SPACE, _SMALL = 3, 4, 8, 16, 32, 64, 128
_KEY, _SIZE, _FIRST, _LAST = range(4)  # of a bucket: the nodes with one hash in one bin
_EMPTY = 0xFFFFFFFF
_MIX = 0x2545F4914F6CDD1D


def _word_hash(word: str) -> int:
    return sum(ord(letter) * 33**place for place, letter in enumerate(reversed(word)))


_RT, _HTTP, _HTTPS, _SUBJECT = map(_word_hash, ["rt", "http", "https", "subject"])
_WROTE, _WRITES = map(_word_hash, ["wrote", "writes"])
_NEWLINE, _BLANK, _QUOTED, _COLON, _WIDE_COLON = map(ord, "\n >:\uff1a")


@dataclass(frozen=True)
class Sketches:
    """A row for each text. A hash is 0 if the text is too short to have one."""

    hashes: np.ndarray  # as by `hash_texts`, which every text has
    wordings: np.ndarray
    originals: np.ndarray
    templates: np.ndarray
    letters: np.ndarray
    minima: np.ndarray  # (texts, bins): the least hash of a word pair in each bin

    @classmethod
    def of(cls, texts: Texts) -> Sketches:
        hashes = np.empty(len(texts), np.uint64)
        arrays = *np.zeros((4, len(texts)), np.int64), np.empty((len(texts), _BINS), np.uint32)
        blocks = texts.blocks()
        starts = np.cumsum([0, *map(len, blocks)])

        def sketch(roles: np.ndarray, block: int) -> None:
            rows, column = slice(*starts[block : block + 2]), blocks[block].to_arrow()
            offsets, utf8 = string_buffers(column)
            _sketch(utf8, offsets, roles, *(array[rows] for array in arrays))
            # Hashing holds the GIL, so it is best done while other threads are sketching.
            hashes[rows] = hash_column(column)

        with running_on(None):
            run_tasks(sketch, _roles(), range(len(blocks)), "Finding near-copies")
        return cls(hashes, *arrays)

    def join(self, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """The `groups` of `rows`, joined by near-copies, unless that makes one too large."""
        if not len(rows):
            return groups
        exact = (hashes[rows] for hashes in (self.wordings, self.originals, self.templates))
        for keys in (*exact, *self._families(rows)):
            joined = join_groups(groups, keys)
            if joined is not groups:
                groups = np.where(group_sizes(joined) > LARGEST_GROUP * len(rows), groups, joined)
        return groups

    def _families(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """By rule 3 and then by rule 4, a number that linked rows share, or 0."""
        # Wordings are sorted, so the order of the rows decides nothing.
        _, first, node_of = np.unique(self.wordings[rows], return_index=True, return_inverse=True)
        nodes, n_nodes = rows[first], len(first)
        letters = self.letters[nodes]
        largest = int(max(np.clip(n_nodes / 20, *_FAMILY), _FAMILY_SHARE * n_nodes))
        searched = np.flatnonzero(letters >= _OVERLAP_LETTERS)
        found = _meetings(self.minima, nodes[searched], letters[searched], largest)
        left, right, differ_little, overlap = found
        left, right = searched[left], searched[right]
        for linked in (differ_little, overlap):
            families = components(n_nodes, left[linked], right[linked])
            sizes = np.bincount(families)[families]
            is_family = sizes <= largest
            if linked is differ_little:
                # A template's copies meet one another. Short texts under a signature meet all
                # the others that have it.
                ends = np.append(families[left], families[right])
                signs = np.tile(np.where(families[left] == families[right], 1, -1), 2)
                is_family |= np.bincount(ends, signs, n_nodes)[families] > 0
            yield np.where(is_family & (sizes > 1), families + 1, 0)[node_of]


def _meetings(
    minima: np.ndarray, rows: np.ndarray, letters: np.ndarray, largest: int
) -> Iterator[np.ndarray]:
    """The pairs of nodes that meet in several bins, and whether rules 3 and 4 hold for each."""
    n_nodes, n_bands, is_short = len(rows), _BINS // _BAND, letters <= _SHORT_LETTERS
    # A bit for each bin, which is set if the node's word pair there is not boilerplate.
    rare = np.zeros((n_bands, n_nodes), np.uint8)
    # For each band: where a node's list of the nodes that it met starts, and its length.
    starts, n_met = np.zeros((n_bands, n_nodes + 1), np.uint32), np.zeros_like(rare)

    def search(_: None, band: int) -> np.ndarray:
        bins = minima.reshape(-1, _BAND).take(rows * n_bands + band, axis=0)
        entries, counts = np.empty((_BAND, 2, n_nodes), np.uint32), np.zeros(_BAND, np.int64)
        _gather(bins, entries, counts, starts[band])
        met = np.empty(starts[band, -1], np.uint32)
        buckets = np.empty((counts.max() + 1, 4), np.int32)
        for bit, count in enumerate(counts.tolist()):
            nodes, keys = entries[bit, 0, :count], entries[bit, 1, :count]
            _fill_buckets(keys, np.zeros(2 << count.bit_length(), np.uint32), buckets)
            results = met, starts[band], n_met[band], rare[band]
            _meet(nodes, keys, buckets, largest, is_short, bit, *results)
        return met

    def compare(masks: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, ...]:
        pairs = np.empty((2, len(nodes) * _BINS + 1), np.int32)
        others, counts = np.empty(2 * _BINS, np.uint32), np.zeros(n_nodes, np.uint8)
        n_pairs = _met_twice(nodes, met, starts, n_met, others, counts, *pairs)
        left, right = pairs[:, :n_pairs].astype(np.int64)
        differ_little, overlap = np.zeros((2, n_pairs), bool)
        _compare(left, right, minima, rows, masks, letters, differ_little, overlap)
        # Two long texts that do not overlap have no say in any family.
        kept = overlap | is_short[left] | is_short[right]
        return left[kept], right[kept], differ_little[kept], overlap[kept]

    with running_on(None):
        met = tuple(run_tasks(search, None, range(n_bands)))
        masks = rare.T.copy().view("<i8").ravel()
        parts = run_tasks(compare, masks, np.array_split(np.arange(n_nodes), 16))
    return map(np.concatenate, zip(*parts, strict=True))


@cache
def _roles() -> np.ndarray:
    """By code point. Those past 0xFFFF, mostly emoji, take the last one's role, which is none."""
    codes = np.arange(0x10000, dtype=np.uint32)
    characters = codes.view("U1")
    is_letter, is_wide = np.strings.isalpha(characters), codes >= 0x3000
    is_thai = (codes >= 0xE00) & (codes < 0x10A0)  # and Lao, Tibetan and Burmese
    roles = np.where(is_wide, 3, 1) * is_letter
    roles += _UNSPACED * (is_letter & (is_wide | is_thai))
    roles += _CAPITAL * np.strings.isupper(characters) + _SMALL * np.strings.islower(characters)
    roles[np.strings.isspace(characters) | (is_wide & ~is_letter)] = _SPACE
    roles[np.strings.isdigit(characters)] = _VARIABLE
    roles[[ord(":"), ord("/"), ord("@"), -1]] = _SPACE, _VARIABLE, _VARIABLE | _HANDLE, 0
    return roles.astype(np.uint8)


@kernel
def _sketch(
    utf8: np.ndarray,
    offsets: np.ndarray,
    roles: np.ndarray,
    wordings: np.ndarray,
    originals: np.ndarray,
    templates: np.ndarray,
    letters: np.ndarray,
    minima: np.ndarray,
) -> None:
    one = np.uint64(1)
    for text in range(len(offsets) - 1):
        at, end = np.uint64(offsets[text]), np.uint64(offsets[text + 1])
        wording = template = n_letters = n_plain = previous = 0
        # A word's depth counts the marks that began a quote above it, and its line's `>` signs.
        original = n_original = deepest = n_marks = n_signs = is_subject = 0
        least, code = minima[text], _NEWLINE
        least[:] = _EMPTY
        while at < end:
            if code == _NEWLINE:
                n_marks, n_signs, is_subject = n_marks + is_subject, 0, 0
                while at < end and utf8[at] in (_QUOTED, _BLANK):
                    n_signs += utf8[at] == _QUOTED
                    at += one
            word = size = found = 0
            while at < end:  # over one word: up to a space, or one character of unspaced script
                code, width = utf8[at] + 0, 1  # as int64
                if code > 127:
                    width = 2 + (code >= 0xE0) + (code >= 0xF0)
                    code &= 0xFF >> (width + 1)
                    for byte in range(1, width):
                        code = code << 6 | utf8[at + np.uint64(byte)] & 0x3F
                    code = min(code, 0xFFFF)
                    if roles[code] & _UNSPACED and not found & _HANDLE:
                        if not found:
                            word, size = int(code), roles[code] & _LETTERS
                            at += np.uint64(width)
                        break
                    at += np.uint64(width - 1)
                at += one
                role = roles[np.uint64(code)]
                if role == _SPACE:
                    break
                found |= role
                size += role & _LETTERS
                word = word * 33 + int(code | 32) if role & _LETTERS else word
            if code in (_COLON, _WIDE_COLON):
                is_subject |= word == _SUBJECT
                if found & _HANDLE or word in (_WROTE, _WRITES):
                    n_marks += 1
                    continue
            if not size or found & _VARIABLE or word in (_RT, _HTTP, _HTTPS):
                n_marks += word == _RT
                continue
            word = (word ^ word >> 29) * _MIX
            wording = (wording + word ^ wording >> 31) * _MIX
            if n_marks + n_signs > deepest:
                deepest, original, n_original = n_marks + n_signs, 0, 0
            if n_marks + n_signs == deepest:
                original = (original + word ^ original >> 31) * _MIX
                n_original += size
            is_name = n_letters > 0 and found & _CAPITAL and found & _SMALL
            n_letters += size
            if not is_name:
                template = (template + word ^ template >> 31) * _MIX
                n_plain += size
            pair = (word + (previous >> 17) ^ previous << 7) * _MIX
            bin_ = np.uint64(pair >> 20 & _BINS - 1)
            least[bin_] = min(least[bin_], pair >> 32 & _EMPTY)
            previous = word
        letters[text] = n_letters
        wordings[text] = wording if n_letters >= _WORDING_LETTERS else 0
        originals[text] = original if n_original >= _WORDING_LETTERS else 0
        templates[text] = template if n_plain >= max(_TEMPLATE_LETTERS, n_letters // 3) else 0


@kernel
def _gather(bins: np.ndarray, entries: np.ndarray, counts: np.ndarray, starts: np.ndarray) -> None:
    """For each bin of a band, list the nodes that fill it and their hashes."""
    room = 0
    for node in range(len(bins)):
        for bit in range(_BAND):
            least, count = bins[node, bit], np.uint64(counts[bit])
            entries[bit, 0, count], entries[bit, 1, count] = node, least
            counts[bit] += least != _EMPTY
            room += 2 * (least != _EMPTY)
        starts[node + 1] = room


@kernel
def _fill_buckets(keys: np.ndarray, slots: np.ndarray, buckets: np.ndarray) -> None:
    """Replace each key by the number of its bucket, from 1. `slots` is an empty hash table."""
    n_buckets, last_slot = 0, len(slots) - 1
    for at in range(len(keys)):
        key = np.int32(keys[at])
        slot = key & last_slot
        while slots[slot] and buckets[slots[slot], _KEY] != key:
            slot = slot + 1 & last_slot
        if not slots[slot]:
            n_buckets += 1
            slots[slot] = n_buckets
            buckets[n_buckets, _KEY], buckets[n_buckets, _SIZE] = key, 0
            buckets[n_buckets, _FIRST] = buckets[n_buckets, _LAST] = -1
        keys[at] = slots[slot]
        buckets[keys[at], _SIZE] += 1


@kernel
def _meet(
    nodes: np.ndarray,
    bucket_of: np.ndarray,
    buckets: np.ndarray,
    largest: int,
    is_short: np.ndarray,
    bit: int,
    met: np.ndarray,
    starts: np.ndarray,
    n_met: np.ndarray,
    rare: np.ndarray,
) -> None:
    """A node meets its bucket's first and last so far. In a crowded one, only short texts meet."""
    for at in range(len(nodes)):
        node, bucket = nodes[at], buckets[bucket_of[at]]
        is_rare = bucket[_SIZE] <= largest
        rare[node] |= is_rare << bit
        if is_rare | is_short[node]:
            first, last = bucket[_FIRST], bucket[_LAST]
            end = starts[node] + n_met[node]
            met[end], met[end + 1] = first, last
            n_met[node] += (first >= 0) + (last != first)
            bucket[_FIRST], bucket[_LAST] = first if first >= 0 else node, node


@kernel
def _met_twice(
    nodes: np.ndarray,
    met: tuple[np.ndarray, ...],
    starts: np.ndarray,
    n_met: np.ndarray,
    others: np.ndarray,
    counts: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
) -> int:
    """Near-copies meet in several bins, and most strangers in one."""
    n_pairs = 0
    for node in nodes:
        n_others = 0
        for band in range(len(met)):
            start = starts[band, node]
            for other in met[band][start : start + n_met[band, node]]:
                others[n_others] = other
                n_others += 1
        for other in others[:n_others]:
            counts[other] += 1
            left[n_pairs], right[n_pairs] = other, node
            n_pairs += counts[other] == 2
        for other in others[:n_others]:
            counts[other] = 0
    return n_pairs


@kernel
def _compare(
    left: np.ndarray,
    right: np.ndarray,
    minima: np.ndarray,
    nodes: np.ndarray,
    masks: np.ndarray,
    letters: np.ndarray,
    differ_little: np.ndarray,
    overlap: np.ndarray,
) -> None:
    for pair in range(len(left)):
        coming = min(pair + _AHEAD, len(left) - 1)
        for bin_ in range(0, _BINS, 15):  # each cache line, however the row is aligned
            prefetch(minima[nodes[left[coming]]], bin_)
            prefetch(minima[nodes[right[coming]]], bin_)
        a, b = left[pair], right[pair]
        least_a, least_b, mask = minima[nodes[a]], minima[nodes[b]], masks[a] | masks[b]
        filled_a = filled_b = shared = rare = rare_shared = 0
        for bin_ in range(_BINS):
            is_same, is_rare = least_a[bin_] == least_b[bin_], mask >> bin_ & 1
            filled_a += least_a[bin_] != _EMPTY
            filled_b += least_b[bin_] != _EMPTY
            shared += is_same & (least_a[bin_] != _EMPTY)
            rare += is_rare
            rare_shared += is_rare & is_same
        if letters[a] * shared >= _OVERLAP_LETTERS * filled_a:
            changed = max(filled_a, filled_b) - shared
            is_short = max(letters[a], letters[b]) <= _SHORT_LETTERS
            differ_little[pair] = is_short and changed <= min(_NAME_PAIRS, shared / 2)
            overlap[pair] = rare_shared >= max(_MIN_RARE_PAIRS, _MIN_JACCARD * rare)
