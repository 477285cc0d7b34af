"""The starts of words, with names such as `wast*`, which stands for waste, wasted and wasting."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from termwise.features.blocks.base import Block, Occurrences
from termwise.features.documents import Documents
from termwise.features.ngrams import Ngrams
from termwise.features.recipe import Recipe, Vocabulary
from termwise.features.tokens import UNSPACED, is_word, normalize, spans, tokenize
from termwise.runtime.sparse import column_totals, expand_counts
from termwise.runtime.storage import Arrays, pack_strings, unpack_strings
from termwise.runtime.tasks import run_tasks

_SHORTEST, _LONGEST = 3, 6
_NEARLY_ALWAYS = 0.9


@dataclass(frozen=True)
class StemBlock(Block):
    stems: list[str]  # sorted

    @staticmethod
    def settings(recipe: Recipe) -> Hashable:
        return recipe.stems or None

    @classmethod
    def learn(cls, documents: Documents, recipe: Recipe, min_df: int) -> tuple[Self, csr_array]:
        words, streams = documents.tokenize("words")
        uses = run_tasks(Ngrams.count, Ngrams.of_symbols(words), streams, "Counting")
        frequencies = np.sum([column_totals(part) for part in uses], axis=0)
        block = cls(_worthwhile(dict(zip(words, frequencies.tolist(), strict=True)), min_df))
        return block, vstack(
            run_tasks(expand_counts, block._stems_of(words), uses, "Counting"), "csr"
        )

    @classmethod
    def listing(cls, names: Sequence[str], vocabulary: Vocabulary, documents: Documents) -> Self:
        return cls(sorted({normalize(name[:-1]) for name in names if cls.is_marked(name)}))

    @staticmethod
    def is_marked(name: str) -> bool:
        return name.endswith("*") and is_word(name[:-1])

    def __len__(self) -> int:
        return len(self.stems)

    def count(self, documents: Documents) -> csr_array:
        words, stream = tokenize(documents.texts, "words")
        return expand_counts(self._stems_of(words), Ngrams.of_symbols(words).count(stream))

    def take(self, features: np.ndarray) -> Self:
        return type(self)([self.stems[index] for index in features])

    def names(self, features: np.ndarray) -> list[str]:
        return [f"{self.stems[index]}*" for index in features]

    def find(self, names: Sequence[str]) -> np.ndarray:
        stems = [normalize(name[:-1]) if self.is_marked(name) else "" for name in names]
        return np.array([self._index.get(stem, -1) for stem in stems], np.int64)

    def locate(self, texts: Sequence[str]) -> Occurrences:
        """A stem lies over the whole of its word."""
        joined = "\n".join(map(normalize, texts))
        words, stream = tokenize([joined], "words")
        found = self._stems_of(words)[stream.ids[:-1]].tocoo()
        edges = spans(joined, "words").astype(np.int64)[found.row]
        return Occurrences(found.col, edges[:, 0], edges[:, 1])

    def to_arrays(self) -> Arrays:
        return {"stems": pack_strings(self.stems)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self | None:
        return cls(unpack_strings(arrays["stems"])) if "stems" in arrays else None

    def _stems_of(self, words: list[str]) -> csr_array:
        """Words by stems."""
        pairs = [
            (row, self._index[word[:length]])
            for length in set(map(len, self.stems))
            for row, word in enumerate(words)
            if len(word) >= length and word[:length] in self._index
        ]
        cells = tuple(np.array(pairs, np.int32).reshape(-1, 2).T)
        return csr_array((np.ones(len(pairs), np.int32), cells), (len(words), len(self)))

    @cached_property
    def _index(self) -> dict[str, int]:
        return {stem: index for index, stem in enumerate(self.stems)}


def _worthwhile(frequencies: dict[str, float], min_df: int) -> list[str]:
    """Not `awfu*`, which is nearly always `awful`, nor `exce*`, if that is mostly `excel*`."""
    totals: dict[str, float] = defaultdict(float)
    for word, frequency in frequencies.items():
        for length in range(_SHORTEST, min(len(word), _LONGEST) + 1):
            totals[word[:length]] += frequency
    common = {
        stem for stem, total in totals.items() if total >= min_df and not UNSPACED.search(stem)
    }
    narrower = [(stem[:-1], totals[stem]) for stem in common]
    narrower += [(word[:_LONGEST], frequency) for word, frequency in frequencies.items()]
    needless = {s for s, n in narrower if s in common and n >= _NEARLY_ALWAYS * totals[s]}
    return sorted(common - needless)
