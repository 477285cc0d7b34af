"""The columns of the matrix: the features of one block after another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from termwise.features.blocks import BLOCKS
from termwise.features.blocks.base import Block, Occurrences
from termwise.features.documents import Documents
from termwise.features.recipe import Vocabulary
from termwise.features.weighting import Layout
from termwise.runtime.storage import Arrays
from termwise.runtime.tasks import run_tasks


@dataclass(frozen=True)
class Features:
    blocks: tuple[Block, ...]

    def __post_init__(self) -> None:
        # Files store no order of their own: `from_arrays` restores that of BLOCKS.
        block_types = [type(block) for block in self.blocks]
        if block_types != sorted(set(block_types), key=BLOCKS.index):
            raise ValueError(f"blocks must be distinct and in the order of BLOCKS: {block_types}")

    @classmethod
    def of(cls, blocks: Iterable[Block | None]) -> Features:
        return cls(tuple(block for block in blocks if block))

    @classmethod
    def listing(cls, vocabulary: Vocabulary, documents: Documents) -> Features:
        names, blocks = vocabulary.entries, []
        for kind in reversed(BLOCKS):  # words would take any name, so they get what is left
            blocks.append(block := kind.listing(names, vocabulary, documents))
            names = [name for name, at in zip(names, block.find(names), strict=True) if at < 0]
        return cls.of(reversed(blocks))

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def block[Kind: Block](self, kind: type[Kind]) -> Kind | None:
        return next((block for block in self.blocks if type(block) is kind), None)

    def is_of(self, kind: type[Block], features: np.ndarray) -> np.ndarray:
        of_kind = np.array([type(block) is kind for block in self.blocks])
        return of_kind[np.searchsorted(self.layout.ends, features, "right")]

    def with_starts(self) -> Iterator[tuple[int, Block]]:
        return zip([0, *self.layout.ends], self.blocks, strict=False)

    @cached_property
    def layout(self) -> Layout:
        ends = np.cumsum([len(block) for block in self.blocks]).tolist()
        starts = zip([0, *ends], (block.blank for block in self.blocks), strict=False)
        blanks = [start + blank for start, blank in starts if blank >= 0]
        groups = [
            1 + BLOCKS.index(block.scaled_with or type(block)) if block.is_weighted else 0
            for block in self.blocks
        ]
        return Layout(ends, groups, blanks)

    def count(self, documents: Documents) -> csr_array:
        return vstack(run_tasks(Features.count_shard, self, documents.shards(), "Counting"), "csr")

    def count_shard(self, documents: Documents) -> csr_array:
        return side_by_side([block.count(documents) for block in self.blocks])

    def locate(self, texts: Sequence[str]) -> Occurrences:
        """Where features lie in `texts`, once these are normalized and joined by newlines."""
        found = [(start, block.locate(texts)) for start, block in self.with_starts()]
        shifted = [own._replace(features=own.features + start) for start, own in found]
        return Occurrences(*map(np.concatenate, zip(*shifted, strict=True)))

    def take(self, features: np.ndarray) -> Features:
        """Only these features, which ascend."""
        return Features.of(block.take(own) for block, own in self._by_block(features))

    def names(self, features: np.ndarray) -> list[str]:
        order = np.argsort(features)
        names = [name for b, own in self._by_block(features[order]) for name in b.names(own)]
        return [names[place] for place in np.argsort(order).tolist()]

    def find(self, names: Sequence[str]) -> np.ndarray:
        """The feature that has each name, or -1."""
        found = np.full(len(names), -1)
        plain = ["" if any(kind.is_marked(name) for kind in BLOCKS) else name for name in names]
        for start, block in self.with_starts():
            own = block.find(
                [n if block.is_marked(n) else p for n, p in zip(names, plain, strict=True)]
            )
            found[own >= 0] = own[own >= 0] + start
        return found

    def to_arrays(self) -> Arrays:
        return {name: array for block in self.blocks for name, array in block.to_arrays().items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Features:
        return cls.of(kind.from_arrays(arrays) for kind in BLOCKS)

    def _by_block(self, features: np.ndarray) -> Iterator[tuple[Block, np.ndarray]]:
        parts = np.split(features, np.searchsorted(features, self.layout.ends[:-1]))
        for (start, block), own in zip(self.with_starts(), parts, strict=True):
            yield block, own - start


def side_by_side(parts: list[csr_array]) -> csr_array:
    nonempty = [part for part in parts if part.shape[1]] or parts[:1]
    return nonempty[0] if len(nonempty) == 1 else hstack(nonempty, "csr")
