"""Character n-grams within the runs between spaces, with names such as `‹␣wor›`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from termwise.features.blocks.base import Block, Occurrences
from termwise.features.documents import Documents
from termwise.features.ngrams import Ngrams
from termwise.features.recipe import Recipe, Vocabulary
from termwise.features.tokens import VISIBLE_SPACE, Stream, code_points, normalize, spans, tokenize
from termwise.runtime.sparse import expand_counts
from termwise.runtime.storage import Arrays
from termwise.runtime.tasks import run_tasks

_OPEN, _CLOSE = "‹", "›"


@dataclass(frozen=True)
class CharacterBlock(Block):
    """Each distinct piece of text is spelled out once, between spaces, however often it occurs."""

    ngrams: Ngrams

    is_fragments = True

    @staticmethod
    def settings(recipe: Recipe) -> Hashable:
        return recipe.char_ngrams or None

    @classmethod
    def learn(cls, documents: Documents, recipe: Recipe, min_df: int) -> tuple[Self, csr_array]:
        pieces, streams = documents.tokenize("pieces")
        each_piece = Ngrams.of_symbols(pieces)
        uses = [each_piece.count(stream) for stream in streams]
        symbols, spelled = _spell_out(pieces)
        # A piece that recurs is listed twice, so that its n-grams count as repeated.
        frequency = np.bincount(np.concatenate([part.indices for part in uses]), None, len(pieces))
        recurs = np.repeat(frequency > 1, np.diff(spelled.starts))
        again = Stream(spelled.ids[recurs], spelled.starts[:0])
        ngrams = Ngrams.found_in(symbols, [spelled, again], recipe.char_ngrams, min(min_df, 2))
        counts = run_tasks(expand_counts, ngrams.count(spelled), uses, "Counting")
        return cls(ngrams), vstack(counts, "csr")

    @classmethod
    def listing(cls, names: Sequence[str], vocabulary: Vocabulary, documents: Documents) -> Self:
        return cls(Ngrams.listing([gram for gram in map(_spelling, names) if gram]))

    @staticmethod
    def is_marked(name: str) -> bool:
        return len(name) > 2 and name[0] + name[-1] == _OPEN + _CLOSE and " " not in name

    def __len__(self) -> int:
        return len(self.ngrams)

    def count(self, documents: Documents) -> csr_array:
        pieces, stream = tokenize(documents.texts, "pieces")
        uses = Ngrams.of_symbols(pieces).count(stream)
        return expand_counts(self.ngrams.count(self._stream(pieces)), uses)

    def take(self, features: np.ndarray) -> Self:
        return type(self)(self.ngrams.take(features))

    def names(self, features: np.ndarray) -> list[str]:
        return [character_name("".join(gram)) for gram in self.ngrams.spell(features)]

    def find(self, names: Sequence[str]) -> np.ndarray:
        return self.ngrams.find(list(map(_spelling, names)))

    def locate(self, texts: Sequence[str]) -> Occurrences:
        """A space around a piece counts as the character beside it."""
        joined = "\n".join(map(normalize, texts))
        edges = spans(joined, "pieces").astype(np.int64)
        stream = self._stream([joined[begin:end] for begin, end in edges.tolist()])
        piece = np.repeat(np.arange(len(edges)), np.diff(stream.starts))
        inside = np.arange(len(piece)) - stream.starts[piece] - 1
        at = np.clip(edges[piece, 0] + inside, edges[piece, 0], edges[piece, 1] - 1)
        return Occurrences.of_ngrams(self.ngrams.locate(stream), at, at + 1)

    @property
    def blank(self) -> int:
        return int(self.ngrams.find([" "])[0])

    def to_arrays(self) -> Arrays:
        return self.ngrams.to_arrays("chars")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self | None:
        ngrams = Ngrams.from_arrays(arrays, "chars")
        return None if ngrams is None else cls(ngrams)

    def _stream(self, pieces: list[str]) -> Stream:
        symbols, spelled = _spell_out(pieces)
        return spelled.renumbered(self.ngrams.symbol_ids(symbols))


def character_name(gram: str) -> str:
    return _OPEN + gram.replace(" ", VISIBLE_SPACE) + _CLOSE


def _spelling(name: str) -> str:
    is_ours = CharacterBlock.is_marked(name)
    return normalize(name[1:-1]).replace(VISIBLE_SPACE, " ") if is_ours else ""


def _spell_out(pieces: list[str]) -> tuple[list[str], Stream]:
    """The sorted characters of `pieces`, and each piece, between spaces, as a text of them."""
    codes = code_points(" " + " \n ".join(pieces) + " \n" if pieces else "")
    present = np.bincount(codes, minlength=128) > 0
    present[ord("\n")] = False
    ids = np.where(present, np.cumsum(present) - 1, -1).astype(np.int32).take(codes)
    starts = np.append(0, np.flatnonzero(ids < 0) + 1)
    return [chr(code) for code in np.flatnonzero(present).tolist()], Stream(ids, starts)
