"""The words and phrases of some texts, as people write them, whatever features the model has.

`can't`, `4/10`, `@name` and a flag are one word each. No phrase crosses punctuation. A script
without spaces is read a character at a time, and its words are phrases of those.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from termwise.dataset.groups import hash_texts
from termwise.features.blocks.stems import StemBlock
from termwise.features.documents import Documents
from termwise.features.ngrams import Ngrams, Shape
from termwise.features.tokens import UNSPACED, Stream, is_word
from termwise.runtime.sparse import as_csr, column_totals, expand_counts
from termwise.runtime.storage import read_arrays, write_arrays
from termwise.runtime.tasks import run_tasks

_MOST_WORDS, _MOST_CHARACTERS = 3, 8
_FEWEST_USES, _SYMBOLS_A_USE = 3, 500_000  # a large corpus has a higher bar for a phrase
INSEPARABLE, _SAME_NEIGHBOUR, _BOUND = 0.9, 0.75, 0.15  # shares of texts
_BREAK = ""


@dataclass(frozen=True)
class Phrases:
    ngrams: Ngrams
    counts: csr_array  # texts by phrases; only whether a text holds one is used
    is_part: np.ndarray  # by word: whether it is mostly found inside others, as in `sci-fi`
    hashes: np.ndarray  # of the texts, equal for repeats

    @classmethod
    def found_in(cls, documents: Documents) -> Phrases:
        pieces, streams = documents.tokenize("pieces", sort=False)
        spelled = [written_words(piece) for piece in pieces] + [[_BREAK]]  # the last ends a text
        whole = set(chain.from_iterable(spelled)) - {_BREAK}
        parts = {word: _parts(word) for word in whole if not word.isalnum()}
        words = sorted(whole.union(*parts.values()))
        ids = Ngrams.of_symbols(words).symbol_ids(chain.from_iterable(spelled))
        lengths = np.fromiter(map(len, spelled), np.int32, len(spelled))
        streams = run_tasks(_spell_out, (ids, lengths), streams)

        n_symbols = sum(len(stream.ids) for stream in streams)
        uses = np.bincount(streams[0].ids + 1, minlength=len(words) + 1)[1:]
        max_n = _MOST_CHARACTERS if uses @ _are_runs(words) > uses.sum() / 20 else _MOST_WORDS
        min_count = max(_FEWEST_USES, n_symbols // _SYMBOLS_A_USE)
        ngrams = Ngrams.found_in(words, streams, max_n, min_count)
        counts = run_tasks(Ngrams.count, ngrams, streams)
        compounds = ngrams.symbol_ids(word for word, own in parts.items() for _ in own)
        cells = compounds, ngrams.symbol_ids(chain.from_iterable(parts.values()))
        holds = csr_array((np.ones(len(compounds), np.int32), cells), (len(ngrams), len(ngrams)))
        alone = sum(map(column_totals, counts))
        is_part = (alone @ holds > alone)[: len(words)]
        holds += eye_array(len(ngrams), dtype=np.int32, format="csr")
        counts = run_tasks(expand_counts, holds, counts)
        return cls(ngrams, vstack(counts, "csr"), is_part, hash_texts(documents.texts))

    def save(self, path: Path) -> None:
        arrays = {
            "indices": self.counts.indices,
            "indptr": self.counts.indptr,
            "is_part": self.is_part,
            "hashes": self.hashes,
        }
        write_arrays(path, arrays | self.ngrams.to_arrays("phrases"), None)

    @classmethod
    def load(cls, path: Path) -> Phrases:
        arrays, _ = read_arrays(path)
        ngrams, indices = Ngrams.from_arrays(arrays, "phrases"), arrays["indices"]
        assert ngrams is not None
        counts = as_csr(np.ones(len(indices), np.int32), indices, arrays["indptr"], len(ngrams))
        return cls(ngrams, counts, arrays["is_part"], arrays["hashes"])

    def __len__(self) -> int:
        return len(self.ngrams)

    def names(self, phrases: np.ndarray) -> list[str]:
        return [joined(words) for words in self.ngrams.spell(phrases)]

    def find(self, names: Sequence[str]) -> np.ndarray:
        spelled = [[w for piece in name.split() for w in written_words(piece)] for name in names]
        return self.ngrams.find(
            [own[1:-1] if own[:1] == own[-1:] == [_BREAK] else own for own in spelled]
        )

    @cached_property
    def shape(self) -> Shape:
        return self.ngrams.shape()

    @cached_property
    def is_unspaced(self) -> np.ndarray:
        return _are_runs(self.ngrams.symbols)[self.shape.firsts]

    @cached_property
    def is_too_long(self) -> np.ndarray:
        return (self.shape.lengths > _MOST_WORDS) & ~self.is_unspaced

    @cached_property
    def can_stand_alone(self) -> np.ndarray:
        """What mostly has one and the same neighbour is a fragment, as `you for` has `thank`."""
        longer, most = self.shape.lengths > 1, np.zeros(len(self))
        for parts in (self.shape.heads, self.shape.tails):
            np.maximum.at(most, parts[longer], self._frequency[longer])
        is_piece = self.is_unspaced | (longer & ~self.is_bound_pair)
        is_fragment = is_piece & (most >= _SAME_NEIGHBOUR * self._frequency)
        is_fragment[: len(self.is_part)] |= self.is_part
        pairs = np.flatnonzero(self.is_bound_pair & ~self.is_unspaced)
        for words in (self.shape.firsts[pairs], self.shape.lasts[pairs]):
            is_fragment[words[self._frequency[pairs] >= INSEPARABLE * self._frequency[words]]] = (
                True
            )
        return ~is_fragment & ~self.is_too_long

    @cached_property
    def is_bound_pair(self) -> np.ndarray:
        """Two characters of which one is often beside the other, or words as in `not good`."""
        own, ends = self._frequency, self._frequency[[self.shape.firsts, self.shape.lasts]]
        are_bound_words = (own >= INSEPARABLE * ends.min(axis=0)) & (
            own >= _BOUND * ends.max(axis=0)
        )
        is_bound = np.where(self.is_unspaced, own >= _BOUND * ends.min(axis=0), are_bound_words)
        return is_bound & (self.shape.lengths == 2)

    @cached_property
    def _frequency(self) -> np.ndarray:
        return column_totals(self.counts)


def term_pattern(term: str) -> str:
    """A regular expression for the whole term, in the syntax that most programs share."""
    is_stem = StemBlock.is_marked(term)
    words = term.removesuffix("*").split() if is_stem else term.split()
    pattern = r"\s+".join(re.sub(r"([\\^$.|?*+()\[\]{}/])", r"\\\1", word) for word in words)
    before, after = (
        r"\b" if re.match(r"\w", end) and not is_run(end) else "" for end in (term[0], term[-1])
    )
    return before + pattern + (r"\w*" if is_stem else after)


def is_run(text: str) -> bool:
    """Whether the text starts in a script without spaces."""
    return not text.isascii() and bool(UNSPACED.match(text))


def _are_runs(words: list[str]) -> np.ndarray:
    are_runs = ~np.fromiter(map(str.isascii, words), bool, len(words))
    are_runs[are_runs] = [is_run(words[at]) for at in np.flatnonzero(are_runs).tolist()]
    return are_runs


def joined(words: list[str]) -> str:
    return words[0] if len(words) == 1 else ("" if is_run(words[0]) else " ").join(words)


def written_words(piece: str) -> list[str]:
    """The words of normalized text, with an empty string wherever no phrase may cross."""
    # Most pieces are a plain word and some punctuation, and need no pattern.
    opened = piece.lstrip("\"'([*")
    if (plain := opened.rstrip(".,!?\"')]*:")).isalnum() and plain.isascii():
        before, after = len(opened) < len(piece), len(plain) < len(opened)
        return [_BREAK, plain, _BREAK][0 if before else 1 : 3 if after else 2]
    words = []
    for loner, word, run in _pattern().findall(piece):
        if loner or run:
            words += [_BREAK, *([loner] if loner else _grapheme().findall(run)), _BREAK]
        else:
            words.append(word)
    return words or [_BREAK]


def compound_spans(normal: str) -> list[tuple[int, int]]:
    """Where normalized text has a word of several tokens, such as `can't`, `4/10` or a flag."""
    found = (match for match in _pattern().finditer(normal) if match[1] or match[2])
    return [match.span() for match in found if len(match[0]) > 1 and not is_word(match[0])]


def _parts(word: str) -> set[str]:
    """`worst-ever`, `#worst` and `worst's` hold `worst`, but `won't` does not hold `won`."""
    found = _part_pattern().findall(word.removesuffix("'s").removesuffix("’s"))
    return set(found) - {word}


@cache
def _part_pattern() -> Any:
    import regex

    return regex.compile(r"(?=[\p{L}\p{N}])\w++(?:['’]\w++)*+|\p{Sc}")


@cache
def _pattern() -> Any:
    import regex

    letter = rf"[\w--{UNSPACED.pattern}]"
    loners = [  # no phrase holds one
        r"(?:https?://|www\.)[!-~]*[a-z0-9/]",
        r"[a-z0-9][a-z0-9_.+\-]{0,63}+@[a-z0-9\-]++(?:\.[a-z0-9\-]++)++",
        rf"@(?=[\p{{L}}\p{{N}}]){letter}++",
        r"(?<![\w&])[:;]-?[()dp](?!\w)",
        r"(?=[\p{Extended_Pictographic}\p{RI}]|\p{Sc}(?!\d))\X",
    ]
    word = (
        r"(?:(?:[a-z]\.){2,8}+|[a-z](?:\+\+|#))(?!\w)"  # u.s. and c++
        rf"|(?:#|{letter}{{0,2}}\p{{Sc}}(?=\d))?(?=[\p{{L}}\p{{N}}]){letter}++"
        rf"(?:['’\-]{letter}++|(?<=\d)[.,:/]\d{letter}*+)*+(?:(?<=\d)[%\p{{Sc}}])?"
    )
    markup = r"</?[a-z]++(?=[/>]|$)|&#?\w++;"
    run = rf"[\w&&{UNSPACED.pattern}]++"
    return regex.compile(rf"(?V1){markup}|({'|'.join(loners)})|({word})|({run})|\S")


@cache
def _grapheme() -> Any:
    import regex

    return regex.compile(r"\X")


def _spell_out(spelling: tuple[np.ndarray, np.ndarray], stream: Stream) -> Stream:
    """Put each piece's words in its place."""
    ids, lengths = spelling
    sizes = lengths[stream.ids]
    ends = np.cumsum(sizes, dtype=np.int32)
    shifts = np.cumsum(lengths, dtype=np.int32)[stream.ids] - ends
    at = np.repeat(shifts, sizes) + np.arange(sizes.sum(), dtype=np.int32)
    return Stream(ids[at], np.append(0, ends)[stream.starts].astype(np.int64))
