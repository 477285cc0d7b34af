"""The one tokenizer. It serves counting, prediction and highlighting."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

import numpy as np

from termwise.runtime.jit import kernel
from termwise.runtime.texts import Texts, as_numpy, string_buffers

# `pieces` are the runs between spaces, in which character n-grams lie.
Kind = Literal["words", "symbols", "pieces"]

UNSEEN, GAP, LETTER, SYMBOL, MARK = range(5)
# How each kind of token treats each class of character. A mark extends whatever precedes it.
_ROLES = {
    "words": np.array([GAP, GAP, LETTER, GAP, MARK], np.uint8),
    "symbols": np.array([GAP, GAP, LETTER, SYMBOL, MARK], np.uint8),
    "pieces": np.array([GAP, GAP, LETTER, LETTER, LETTER], np.uint8),
}
VISIBLE_SPACE = "␣"  # stands for a space in the name of a character n-gram
_JOINERS = "\u200c\u200d"
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han, in which a run of letters is not one word.
UNSPACED = re.compile(
    "[\\u0e00-\\u109f\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\U00020000-\\U0003ffff]"
)
_NEWLINE = ord("\n")
# Normalizing one text apart costs about as much as this much ASCII saves.
_BYTES_A_STRING = 4000


def _classify(character: str) -> int:
    if character.isalnum() or character == "_":
        return LETTER
    if character.isspace() or character == VISIBLE_SPACE:
        return GAP
    is_mark = unicodedata.category(character).startswith("M") or character in _JOINERS
    return MARK if is_mark else SYMBOL


# Filled as characters turn up: classifying all of Unicode would slow every start.
_classes = np.zeros(0x110000, np.uint8)
_classes[:128] = [_classify(chr(code)) for code in range(128)]


@dataclass(frozen=True)
class Stream:
    """Texts as numbers. Each text ends in -1, so that no n-gram spans two."""

    ids: np.ndarray  # int32
    starts: np.ndarray  # where each text begins in `ids`, and where the last one ends

    def renumbered(self, new_ids: np.ndarray) -> Stream:
        return Stream(np.append(new_ids, -1).astype(np.int32).take(self.ids), self.starts)


def token_pattern(kind: Literal["words", "symbols"]) -> str:
    """A regular expression for other programs that finds the same tokens in normalized text."""
    runs = groupby(range(0x110000), lambda code: _classify(chr(code)) == MARK)
    ranges = [list(codes) for is_mark, codes in runs if is_mark]
    marks = "".join(f"{chr(codes[0])}-{chr(codes[-1])}" for codes in ranges)
    word = rf"\w[\w{marks}]*"
    return word if kind == "words" else rf"{word}|[^\w\s{VISIBLE_SPACE}{marks}][{marks}]*"


def normalize(text: str) -> str:
    """Lower case and composed. Lower-casing leaves a stray dot on Turkish İ, which goes."""
    lower = text.lower()
    return lower if lower.isascii() else unicodedata.normalize("NFC", lower.replace("i\u0307", "i"))


def as_shown(text: str, normal: str) -> str:
    """The text in its own case, where that lines up with its normal form character by character."""
    composed = unicodedata.normalize("NFC", text)
    return composed if len(composed) == len(normal) else normal


def is_word(text: str) -> bool:
    classes = [_classify(character) for character in text]
    return classes[:1] == [LETTER] and set(classes) <= {LETTER, MARK}


def code_points(text: str) -> np.ndarray:
    codes = np.array([text]).view(np.uint32)[: len(text)]  # quicker than encoding as UTF-32
    if not text.isascii():
        codes[codes >> 11 == 0xD800 >> 11] = ord("?")  # half a surrogate pair, which no file holds
    return codes


def spans(text: str, kind: Kind) -> np.ndarray:
    """The (begin, end) of each token in a normalized text."""
    return _find_spans(code_points(text + "\n"), kind)


def split(texts: Sequence[str], kind: Kind) -> list[list[str]]:
    """Each text as a list of tokens."""
    distinct, stream = tokenize(texts, kind)
    tokens = np.array([*distinct, ""], object)[stream.ids].tolist()
    return [tokens[begin : end - 1] for begin, end in pairwise(stream.starts.tolist())]


def tokenize(texts: Sequence[str], kind: Kind) -> tuple[list[str], Stream]:
    """The distinct tokens of `texts`, and the texts as indices into them."""
    pool, stream = pool_tokens(texts, kind)
    return _strings(pool), stream


def pool_tokens(texts: Sequence[str], kind: Kind) -> tuple[np.ndarray, Stream]:
    """As `tokenize`, with the distinct tokens left as code points, each ending in a newline."""
    if isinstance(texts, Texts) and (spelled := _spell_mostly_ascii(texts)):
        return _number(*spelled, kind)
    normal = [normalize(text) for text in texts]
    codes = code_points("\n".join([*normal, ""]))
    return _number(codes, [len(text) + 1 for text in normal], kind)


def merge_pools(pools: Sequence[np.ndarray], *, sort: bool) -> tuple[list[str], list[np.ndarray]]:
    """The tokens of all pools, and where each pool's tokens are among them."""
    merged, stream = _number(np.concatenate(pools), list(map(len, pools)), "pieces")
    tokens = _strings(merged)
    if sort:
        order = sorted(range(len(tokens)), key=tokens.__getitem__)
        tokens, stream = [tokens[index] for index in order], stream.renumbered(np.argsort(order))
    return tokens, [stream.ids[begin : end - 1] for begin, end in pairwise(stream.starts)]


def _spell_mostly_ascii(texts: Texts) -> tuple[np.ndarray, list[int]] | None:
    """The normalized texts' code points, each text ending in a newline, and their lengths.

    The bytes of ASCII are its code points. None if so many texts need a Python string that it is
    quicker to make one of each.
    """
    import pyarrow.compute as pc

    column = pc.ascii_lower(texts.to_arrow())
    offsets, utf8 = string_buffers(column)
    others = np.flatnonzero(~as_numpy(pc.string_is_ascii(column))).tolist()
    if len(others) * _BYTES_A_STRING >= offsets[-1]:
        return None
    lines = np.insert(utf8[: offsets[-1]], offsets[1:], _NEWLINE)
    starts = (offsets + np.arange(len(offsets))).tolist()
    parts, lengths, done = [], np.diff(starts).tolist(), 0
    for row in others:
        codes = code_points(normalize(texts[row]) + "\n")
        parts += [lines[done : starts[row]], codes]
        lengths[row], done = len(codes), starts[row + 1]
    return np.concatenate([*parts, lines[done:]], dtype=np.uint32), lengths


def _strings(pool: np.ndarray) -> list[str]:
    return pool.tobytes().decode("utf-32-le").split("\n")[:-1]


def _number(codes: np.ndarray, lengths: list[int], kind: Kind) -> tuple[np.ndarray, Stream]:
    edges, text_ends = _find_spans(codes, kind), np.cumsum(lengths, dtype=np.int64)
    ids = np.empty(len(edges) + len(lengths), np.int32)
    starts = np.zeros(len(lengths) + 1, np.int64)
    slots = np.zeros(1 << (len(edges) * 5 // 4).bit_length(), np.uint32)
    pool = np.empty(len(codes) + len(edges), np.uint32)
    offsets = np.zeros(len(edges) + 1, np.uint32)
    used = _number_tokens(codes, edges, text_ends, slots, pool, offsets, ids, starts)
    return pool[:used].copy(), Stream(ids, starts)


def _find_spans(codes: np.ndarray, kind: Kind) -> np.ndarray:
    wide = codes[codes > 127]
    for code in set(wide[_classes[wide] == UNSEEN].tolist()):
        _classes[code] = _classify(chr(code))
    edges = np.empty(2 * len(codes) + 2, np.uint32)
    return edges[: _scan(codes, _classes, _ROLES[kind], edges)].reshape(-1, 2)


@kernel
def _scan(codes: np.ndarray, classes: np.ndarray, roles: np.ndarray, edges: np.ndarray) -> int:
    """Write each token's begin and end to `edges`, without a branch that would be mispredicted."""
    found = np.uint64(0)
    previous = np.uint8(GAP)
    for position in range(len(codes)):
        role = roles[classes[codes[position]]]
        if role == MARK:
            continue
        boundary = (role != previous) | (role == SYMBOL)
        edges[found] = position
        found += np.uint64(boundary & (previous != GAP))
        edges[found] = position
        found += np.uint64(boundary & (role != GAP))
        previous = role
    return found  # type: ignore[return-value]


@kernel
def _number_tokens(
    codes: np.ndarray,
    edges: np.ndarray,
    text_ends: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Number tokens through a hash table that compares whole tokens, so that none are merged.

    Token k is spelled in `pool` from `offsets[k]`, and ends in a newline. Returns the pool's size.
    """
    mask = len(slots) - 1
    distinct = token = 0
    for text in range(len(text_ends)):
        while token < len(edges) and edges[token, 0] < text_ends[text]:
            begin, length = edges[token, 0], edges[token, 1] - edges[token, 0]
            digest = 0
            for at in range(length):
                digest = (digest + codes[begin + at]) * 0x2545F4914F6CDD1D
            slot = (digest >> 32) & mask
            while slots[slot]:
                known = offsets[slots[slot] - 1]
                if offsets[slots[slot]] - known == length + np.uint32(1):
                    difference = 0
                    for at in range(length):
                        difference |= pool[known + at] ^ codes[begin + at]
                    if difference == 0:
                        break
                slot = (slot + 1) & mask
            if not slots[slot]:
                free = offsets[distinct]
                for at in range(length):
                    pool[free + at] = codes[begin + at]
                pool[free + length] = _NEWLINE
                distinct += 1
                offsets[distinct] = free + length + np.uint32(1)
                slots[slot] = distinct
            ids[token + text] = slots[slot] - 1
            token += 1
        ids[token + text] = -1
        starts[text + 1] = token + text + 1
    return offsets[distinct]
