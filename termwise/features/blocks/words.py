"""Word n-grams, with names such as `not good`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import TypeAdapter
from scipy.sparse import csr_array, vstack

from termwise.features.blocks.base import Block, Occurrences
from termwise.features.documents import Documents
from termwise.features.ngrams import Ngrams
from termwise.features.recipe import Recipe, Vocabulary
from termwise.features.tokens import Stream, normalize, spans, split, tokenize
from termwise.params import Tokens
from termwise.runtime.storage import Arrays, pack_strings
from termwise.runtime.tasks import run_tasks


@dataclass(frozen=True)
class WordBlock(Block):
    tokens: Tokens
    ngrams: Ngrams

    stored_as: ClassVar[str] = "words"

    @staticmethod
    def settings(recipe: Recipe) -> Hashable:
        return (recipe.tokens, recipe.word_ngrams) if recipe.word_ngrams else None

    @classmethod
    def learn(cls, documents: Documents, recipe: Recipe, min_df: int) -> tuple[Self, csr_array]:
        symbols, streams = documents.tokenize(recipe.tokens)
        ngrams = Ngrams.found_in(symbols, streams, recipe.word_ngrams, min_df)
        counts = run_tasks(Ngrams.count, ngrams, streams, "Counting")
        return cls(recipe.tokens, ngrams), vstack(counts, "csr")

    @classmethod
    def listing(cls, names: Sequence[str], vocabulary: Vocabulary, documents: Documents) -> Self:
        phrases = [phrase for phrase in split(names, vocabulary.tokens) if phrase]
        return cls(vocabulary.tokens, Ngrams.listing(phrases))

    def __len__(self) -> int:
        return len(self.ngrams)

    def count(self, documents: Documents) -> csr_array:
        return self.ngrams.count(self._stream(documents.texts))

    def take(self, features: np.ndarray) -> Self:
        return replace(self, ngrams=self.ngrams.take(features))

    def names(self, features: np.ndarray) -> list[str]:
        return [" ".join(phrase) for phrase in self.ngrams.spell(features)]

    def find(self, names: Sequence[str]) -> np.ndarray:
        return self.ngrams.find(split(names, self.tokens))

    def locate(self, texts: Sequence[str]) -> Occurrences:
        stream = self._stream(texts)
        edges = np.zeros((len(stream.ids), 2), np.int64)
        is_token = np.ones(len(stream.ids), bool)
        is_token[stream.starts[1:] - 1] = False
        edges[is_token] = spans("\n".join(map(normalize, texts)), self.tokens)
        return Occurrences.of_ngrams(self.ngrams.locate(stream), edges[:, 0], edges[:, 1])

    def to_arrays(self) -> Arrays:
        return {"tokens": pack_strings([self.tokens]), **self.ngrams.to_arrays(self.stored_as)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self | None:
        if (ngrams := Ngrams.from_arrays(arrays, cls.stored_as)) is None:
            return None
        return cls(TypeAdapter(list[Tokens]).validate_json(arrays["tokens"].tobytes())[0], ngrams)

    def _stream(self, texts: Sequence[str]) -> Stream:
        symbols, stream = tokenize(texts, self.tokens)
        return stream.renumbered(self.ngrams.symbol_ids(symbols))
