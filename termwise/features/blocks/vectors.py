"""A pretrained encoder's vectors, as columns beside those of the terms.

This is no `Block`. Those count features that have names and can be ranked, cut and listed. A vector
is dense and signed, and is used whole or not at all.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from termwise.encoder.network import Encoded, encode, load
from termwise.encoder.source import Source
from termwise.runtime.sparse import as_csr
from termwise.runtime.storage import Arrays, read_arrays, write_arrays


@dataclass(frozen=True)
class Encodings:
    """An encoder, and the texts that it has encoded already."""

    source: Source
    keys: np.ndarray = field(default_factory=lambda: _keys([]))  # of those texts, ascending
    encoded: Encoded | None = None  # in the order of the keys
    max_tokens: int = 0  # at which they were cut
    near: Path | None = None  # see Source.read

    @classmethod
    def of(cls, source: Source, texts: Sequence[str]) -> Encodings:
        keys, rows = np.unique(_keys(texts), return_index=True)
        max_tokens = load(source).settings.max_tokens
        encoded = encode(source, [texts[row] for row in rows], label="Encoding")
        return cls(source, keys, encoded, max_tokens)

    def __call__(self, texts: Sequence[str]) -> Encoded:
        if self.encoded is None:
            return encode(self.source, texts, self.near)
        keys = _keys(texts)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        vectors, is_cut = (array[places] for array in self.encoded)
        if len(new := np.flatnonzero(self.keys[places] != keys)):
            vectors[new], is_cut[new] = encode(
                self.source, [texts[at] for at in new.tolist()], self.near
            )
        return Encoded(vectors, is_cut)

    def save(self, path: Path) -> None:
        assert self.encoded is not None
        arrays = {"keys": self.keys, **self.encoded._asdict()}
        write_arrays(path, arrays, [self.source.model_dump(), self.max_tokens])

    @classmethod
    def load(cls, path: Path) -> Encodings:
        arrays, (source, max_tokens) = read_arrays(path)
        return cls(Source(**source), arrays.pop("keys"), Encoded(**arrays), max_tokens, path)


@dataclass(frozen=True)
class VectorBlock:
    """A model's part that adds (a text's vector - centre) * weights to its scores."""

    encodings: Encodings
    centre: np.ndarray  # (dimensions,)
    weights: np.ndarray  # (dimensions, scores)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        # Unlike a dense product, a sparse one adds in the same order however many rows there are.
        return centred(self.encodings(texts).vectors, self.centre) @ self.weights

    def split(self, text: str, ends: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """As `Network.split`, with scores in place of vectors."""
        parts, shares = load(self.encodings.source, self.encodings.near).split(text, ends)
        return parts @ self.weights, shares

    def without_texts(self) -> VectorBlock:
        return replace(self, encodings=Encodings(self.encodings.source))

    def to_arrays(self) -> Arrays:
        return {"encoder.centre": self.centre, "encoder.weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Arrays, encodings: Encodings) -> VectorBlock:
        return cls(encodings, arrays["encoder.centre"], arrays["encoder.weights"])


def centre_of(vectors: np.ndarray) -> np.ndarray:
    return vectors.sum(axis=0) / np.float32(max(int(vectors.any(axis=1).sum()), 1))


def centred(vectors: np.ndarray, centre: np.ndarray) -> csr_array:
    """A text without a token stays 0, so that it gets the intercept's answer."""
    n_rows, n_columns = vectors.shape
    values = (vectors - centre) * vectors.any(axis=1, keepdims=True)
    indices = np.tile(np.arange(n_columns, dtype=np.int32), n_rows)
    return as_csr(
        values.ravel(), indices, np.arange(n_rows + 1, dtype=np.int32) * n_columns, n_columns
    )


def _keys(texts: Sequence[str]) -> np.ndarray:
    hashes = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8) for text in texts)
    return np.frombuffer(b"".join(one.digest() for one in hashes), "<u8")
