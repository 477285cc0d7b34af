"""Counting the training texts, if they will fit, and the file that holds the counts."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from termwise.errors import TermwiseError
from termwise.features.blocks import BLOCKS
from termwise.features.blocks.base import Block
from termwise.features.documents import Documents
from termwise.features.recipe import Recipe, Vocabulary
from termwise.features.space import Features, side_by_side
from termwise.runtime.memory import require_memory
from termwise.runtime.sparse import as_csr, column_totals, keep_columns, take_columns
from termwise.runtime.storage import Arrays, read_arrays, write_arrays
from termwise.runtime.tasks import thread_count

MOST_COUNTS = 2**31 - 1
_SAMPLED_CHARACTERS = 50_000
_USUAL_FITS = 6  # five folds, and all rows
_REMEDY = "lower vectorize.word_ngrams or vectorize.char_ngrams, or raise vectorize.min_df"


@dataclass(frozen=True)
class Counts:
    features: Features
    matrix: csr_array
    vectors: np.ndarray | None = None  # one a feature, when the weighting is word2vec
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_blocks(cls, counted_blocks: Iterable[tuple[Block, csr_array]]) -> Counts:
        """Join the blocks and their counts, in the column order that `Features` requires."""
        pairs = sorted(counted_blocks, key=lambda pair: BLOCKS.index(type(pair[0])))
        blocks, matrices = zip(*pairs, strict=True)
        return cls(Features.of(blocks), side_by_side(list(matrices)))

    def take(self, features: np.ndarray) -> Counts:
        """Only these features, which ascend."""
        return Counts(self.features.take(features), take_columns(self.matrix, features))

    def save(self, path: Path) -> None:
        write_arrays(path, self.to_arrays(), self.notes)

    @classmethod
    def load(cls, path: Path) -> Counts:
        arrays, notes = read_arrays(path)
        return replace(cls.from_arrays(arrays), notes=notes)

    def to_arrays(self) -> Arrays:
        # Most counts fit a byte, and DVC hashes and copies every byte.
        data = self.matrix.data.astype(np.min_scalar_type(self.matrix.data.max()))
        arrays = {"data": data, "indices": self.matrix.indices, "indptr": self.matrix.indptr}
        vectors = {} if self.vectors is None else {"vectors": self.vectors}
        return arrays | vectors | self.features.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Counts:
        features, data = Features.from_arrays(arrays), arrays["data"].astype(np.int32)
        matrix = as_csr(data, arrays["indices"], arrays["indptr"], len(features))
        return cls(features, matrix, arrays.get("vectors"))


class Counter:
    """Counts the same documents for any recipes. A block that two of them share is counted once."""

    def __init__(
        self, documents: Documents, vocabulary: Vocabulary | None = None, whole_size: int = 0
    ) -> None:
        """If `documents` are a sample, a recipe must have room for `whole_size` characters."""
        self.documents, self.vocabulary, self._whole_size = documents, vocabulary, whole_size
        self._counted: dict[Hashable, tuple[Block, csr_array]] = {}

    def count(self, recipe: Recipe) -> Counts:
        """Every feature that could pass `min_df` on some of the rows."""
        parts = self._listed(self.vocabulary) if self.vocabulary else self._learned(recipe)
        if not any(block for block, _ in parts):
            raise TermwiseError(
                "no term is left in the training texts: lower vectorize.min_df, or check"
                " data.text, vectorize.tokens and vectorize.vocabulary"
            )
        return Counts.from_blocks(parts)

    def clear_cache(self) -> None:
        """Release the counts of the blocks, once no further recipe will be counted."""
        self._counted.clear()

    def _listed(self, vocabulary: Vocabulary) -> list[tuple[Block, csr_array]]:
        if not self._counted:
            for block in Features.listing(vocabulary, self.documents).blocks:
                counts = Features((block,)).count(self.documents)
                self._counted[type(block)] = _occurring(block, counts, 1)
        return list(self._counted.values())

    def _learned(self, recipe: Recipe) -> list[tuple[Block, csr_array]]:
        # A share of a fold's rows is fewer texts than that share of all rows.
        min_df = int(recipe.df_range(len(self.documents) // 10)[0])
        keys = {kind: (kind, kind.settings(recipe), min_df) for kind in _kinds(recipe)}
        if new := [kind for kind, key in keys.items() if key not in self._counted]:
            self._check_room(recipe)
        for kind in new:
            block, counts = kind.learn(self.documents, recipe, min_df)
            self._counted[keys[kind]] = _occurring(block, counts, min_df if kind.is_weighted else 1)
        return [self._counted[key] for key in keys.values()]

    def _check_room(self, recipe: Recipe) -> None:
        """From a sample, counted with no feature cut. Small corpora are not worth the trouble."""
        own_size = int(self.documents.lengths.sum())
        size = max(own_size, self._whole_size)
        if size * (recipe.word_ngrams + 5 * recipe.char_ngrams) < 2000 * _SAMPLED_CHARACTERS:
            return
        sample = self.documents[:: max(own_size // _SAMPLED_CHARACTERS, 1)]
        counted = sum(kind.learn(sample, recipe, 1)[1].nnz for kind in _kinds(recipe))
        if (expected := counted * size // int(sample.lengths.sum())) > MOST_COUNTS:
            raise TermwiseError(
                f"the texts hold about {expected:,} counts of terms, and the limit is"
                f" {MOST_COUNTS:,}: {_REMEDY}"
            )
        require_memory(24 * expected, "counting the terms", _REMEDY)


def check_room_to_fit(counts: csr_array, n_classes: int) -> None:
    """Beside the counts, each thread holds up to two copies of a fold, and weights in lanes."""
    n_rows, n_features = counts.shape
    threads = min(thread_count(), _USUAL_FITS)
    fitting = 8 * counts.nnz * (1 + 1.5 * threads) + 200 * n_features * threads
    results = 8 * n_classes * (n_features + 8 * n_rows)
    work = f"fitting {n_features:,} terms for {n_classes:,} classes"
    require_memory(fitting + results, work, _REMEDY)


def _kinds(recipe: Recipe) -> list[type[Block]]:
    return [kind for kind in BLOCKS if kind.settings(recipe) is not None]


def _occurring(block: Block, counts: csr_array, min_df: int) -> tuple[Block, csr_array]:
    kept = np.flatnonzero(column_totals(counts) >= min_df)
    if len(kept) == len(block):
        return block, counts
    return block.take(kept), keep_columns(counts, kept)
