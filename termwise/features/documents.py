"""What features are made from: texts, and any categorical columns beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from termwise.features.tokens import Kind, Stream, merge_pools, pool_tokens
from termwise.runtime.tasks import run_tasks, thread_count
from termwise.runtime.texts import Texts

Categories = Mapping[str, Sequence[str]]  # column -> one value a row

_SMALLEST_SHARD = 100_000  # characters; below this, a second thread costs more than it saves
_LARGEST_SHARD = 2_000_000
_LARGE_CORPUS = 100_000_000


@dataclass(frozen=True)
class Documents:
    texts: Sequence[str]
    categories: Categories = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> Documents:
        categories = {name: cells[rows] for name, cells in self.categories.items()}
        return Documents(self.texts[rows], categories)

    @cached_property
    def lengths(self) -> np.ndarray:
        if isinstance(self.texts, Texts):
            return self.texts.lengths
        return np.fromiter(map(len, self.texts), np.int64, len(self))

    @property
    def is_large(self) -> bool:
        """Whether counting them in two ways at once would take too much memory."""
        return bool(self.lengths.sum() > _LARGE_CORPUS)

    def shards(self) -> list[Documents]:
        """Consecutive runs of about equal size. No result depends on where the cuts fall."""
        ends = np.append(0, np.cumsum(self.lengths + 1))
        size = int(ends[-1])
        count = max(size // _LARGEST_SHARD, min(thread_count(), size // _SMALLEST_SHARD), 1)
        cuts = np.searchsorted(ends, np.linspace(0, size, count + 1))
        return [self[begin:end] for begin, end in pairwise(cuts.tolist())]

    def tokenize(self, kind: Kind, *, sort: bool = True) -> tuple[list[str], list[Stream]]:
        """The distinct tokens of all texts, and one stream a shard."""
        parts = run_tasks(_tokenize, kind, [shard.texts for shard in self.shards()], "Tokenizing")
        symbols, places = merge_pools([pool for pool, _ in parts], sort=sort)
        return symbols, [part[1].renumbered(ids) for part, ids in zip(parts, places, strict=True)]


def _tokenize(kind: Kind, texts: Sequence[str]) -> tuple[np.ndarray, Stream]:
    return pool_tokens(texts, kind)
