"""What every block of features can do."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from termwise.features.documents import Documents
from termwise.features.recipe import Recipe, Vocabulary
from termwise.runtime.storage import Arrays


class Occurrences(NamedTuple):
    features: np.ndarray
    begins: np.ndarray
    ends: np.ndarray

    @classmethod
    def of_ngrams(cls, located: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> Self:
        """From the result of `Ngrams.locate`, and the edges of each symbol."""
        reach, first = np.nonzero(located >= 0)
        return cls(located[reach, first], begins[first], ends[first + reach])


class Block(ABC):
    """Some columns of the matrix. No two features of any blocks share a name."""

    # Whether `min_df`, `max_df`, the weighting and the scaling of rows apply. If not, a count is
    # the feature's value.
    is_weighted: ClassVar[bool] = True
    # The kind of block with which its part of a row is scaled to unit length, if not alone.
    scaled_with: ClassVar[type[Block] | None] = None
    # Whether its features are parts of words, which an explanation adds to those words.
    is_fragments: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def settings(recipe: Recipe) -> Hashable:
        """All that `learn` reads of the recipe, or None if the recipe leaves this block out."""

    @classmethod
    @abstractmethod
    def learn(cls, documents: Documents, recipe: Recipe, min_df: int) -> tuple[Self, csr_array]:
        """At least the features that `min_df` documents hold, and their counts. Sees no label."""

    @classmethod
    @abstractmethod
    def listing(cls, names: Sequence[str], vocabulary: Vocabulary, documents: Documents) -> Self:
        """Those of a vocabulary's `names` that are of this kind."""

    @staticmethod
    def is_marked(name: str) -> bool:
        """Whether the name has a form that only this kind's names have."""
        return False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def count(self, documents: Documents) -> csr_array:
        """Documents by features, as int32."""

    @abstractmethod
    def take(self, features: np.ndarray) -> Self:
        """Only these features, which ascend."""

    @abstractmethod
    def names(self, features: np.ndarray) -> list[str]: ...

    @abstractmethod
    def find(self, names: Sequence[str]) -> np.ndarray:
        """The feature that has each name, or -1."""

    def locate(self, texts: Sequence[str]) -> Occurrences:
        """Where features lie in `texts`, once these are normalized and joined by newlines."""
        return Occurrences(*np.empty((3, 0), np.int64))

    @property
    def blank(self) -> int:
        """A feature that every text has, so that it counts only beside others; or -1."""
        return -1

    @abstractmethod
    def to_arrays(self) -> Arrays: ...

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Arrays) -> Self | None:
        """None if the arrays hold no block of this kind."""
