"""Word2Vec vectors of the training texts: their use as features, and their file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from termwise.errors import TermwiseError
from termwise.features.documents import Documents
from termwise.features.space import Features
from termwise.features.tokens import normalize
from termwise.features.word2vec import train_word2vec
from termwise.params import Tokens, Word2VecParams
from termwise.runtime.storage import pack_strings, read_arrays, unpack_strings, write_arrays


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    vectors: np.ndarray  # unit length

    @classmethod
    def train(
        cls, documents: Documents, tokens: Tokens, params: Word2VecParams, seed: int
    ) -> WordVectors:
        words, vectors = train_word2vec(documents, tokens, params, seed)
        # Without their common direction, the vectors of a small corpus are not all alike.
        vectors = vectors - vectors.mean(axis=0)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return cls(words, vectors / np.maximum(lengths, 1e-12))

    def for_features(self, features: Features) -> np.ndarray:
        """A row for each feature. One that is not weighted, such as a category, gets an axis."""
        found, dimensions = features.find(self.words), self.vectors.shape[1]
        own_axis = np.flatnonzero(features.layout.groups(np.arange(len(features))) == 0)
        table = np.zeros((len(features), dimensions + len(own_axis)), np.float32)
        # The mean of many unit vectors is short. Scaled up, it suits the usual values of C.
        table[found[found >= 0], :dimensions] = self.vectors[found >= 0] * np.sqrt(dimensions)
        table[own_axis, dimensions:] = np.eye(len(own_axis))
        return table

    def nearest(self, word: str, count: int) -> list[tuple[str, float]]:
        """The words with the highest cosine similarity to `word`."""
        if normalize(word) not in self.words:
            raise TermwiseError(
                f"{word!r} has no vector: it is rare or absent in the training texts"
            )
        index = self.words.index(normalize(word))
        similarity = self.vectors @ self.vectors[index]
        order = np.argsort(-similarity, stable=True)
        return [
            (self.words[other], float(similarity[other])) for other in order[order != index][:count]
        ]

    def save(self, path: Path) -> None:
        write_arrays(path, {"words": pack_strings(self.words), "vectors": self.vectors})

    @classmethod
    def load(cls, path: Path) -> WordVectors:
        arrays, _ = read_arrays(path)
        return cls(unpack_strings(arrays["words"]), arrays["vectors"])
