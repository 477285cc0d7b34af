"""Finding a person's words, phrases and stems in texts: whole, and in any letter case."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termwise.errors import TermwiseError
from termwise.features.blocks import BLOCKS
from termwise.features.blocks.base import Occurrences
from termwise.features.blocks.characters import CharacterBlock, character_name
from termwise.features.documents import Documents
from termwise.features.ngrams import MAX_N
from termwise.features.recipe import Vocabulary
from termwise.features.space import Features
from termwise.features.tokens import UNSPACED, split
from termwise.params import Tokens


@dataclass(frozen=True)
class Matcher:
    features: Features
    columns: np.ndarray  # each entry's feature

    @classmethod
    def of(cls, entries: Sequence[str], what: str) -> Matcher:
        names = feature_names([entry.strip() for entry in entries])
        check_lengths(names, what)
        vocabulary = Vocabulary(entries=names, tokens="symbols", has_levels=True)
        features = Features.listing(vocabulary, Documents([]))
        if not len(features) or (columns := features.find(names)).min() < 0:
            raise TermwiseError(f"{what} has a blank entry: give a word or a phrase")
        return cls(features, columns)

    def count(self, texts: Sequence[str]) -> csr_array:
        """Texts by entries."""
        return self.features.count(Documents(texts))[:, self.columns]

    def locate(self, texts: Sequence[str]) -> Occurrences:
        return self.features.locate(texts)


def feature_names(entries: Sequence[str]) -> list[str]:
    """Without spaces to cut at, a word can only be found as a run of characters."""
    return [character_name(entry) if _is_unspaced(entry) else entry for entry in entries]


def tokens_needed(names: Sequence[str]) -> Tokens:
    phrases = [name for name in names if not any(kind.is_marked(name) for kind in BLOCKS)]
    return "words" if split(phrases, "symbols") == split(phrases, "words") else "symbols"


def check_lengths(names: Sequence[str], what: str) -> None:
    runs = [len(name) - 2 for name in names if CharacterBlock.is_marked(name)]
    if max([*map(len, split(names, "symbols")), *runs]) > MAX_N:
        raise TermwiseError(
            f"{what} has an entry of more than {MAX_N} words or characters:"
            " list one word or phrase at a time"
        )


def _is_unspaced(entry: str) -> bool:
    is_one_run = len(entry.split()) == 1 and not CharacterBlock.is_marked(entry)
    return is_one_run and bool(UNSPACED.search(entry))
