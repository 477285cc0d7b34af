"""Files of terms, one a line: an expert's list of words and phrases, or a model's own."""

import re
from itertools import filterfalse
from pathlib import Path
from typing import get_args

import numpy as np

from termwise.errors import TermwiseError
from termwise.features.blocks.marks import MarkBlock
from termwise.features.blocks.words import WordBlock
from termwise.features.matching import check_lengths, feature_names, tokens_needed
from termwise.features.recipe import Vocabulary
from termwise.features.space import Features
from termwise.params import Tokens, VectorizeParams
from termwise.readers.batches import Context
from termwise.readers.containers import single_file
from termwise.readers.files import lines_of, read_whole_lines, reading
from termwise.runtime.phrases import some

_HEADER = "# termwise vocabulary, tokens="
_CHOSEN_ON = "# termwise chose these terms on texts with the hashes "


def read_vocabulary(params: VectorizeParams) -> Vocabulary:
    path, tokens = Path(str(params.vocabulary)), params.tokens
    with reading(f"vectorize.vocabulary {str(path)!r}"):
        blocks = read_whole_lines(single_file(path), Context())
        lines = [line.strip() for block in blocks for line in lines_of(block) if line.strip()]
    own = next((kind for kind in get_args(Tokens) if lines[:1] == [_HEADER + kind]), None)
    listed = [line for line in lines if not _is_comment(line, is_exported=bool(own))]
    entries = listed if own else feature_names(listed)
    if not entries:
        raise TermwiseError(f"vectorize.vocabulary {str(path)!r} is empty: list one term a line")
    check_lengths(entries, "vectorize.vocabulary")
    return Vocabulary(
        entries=list(dict.fromkeys(entries)),
        tokens=(own or tokens_needed(entries)) if tokens == "auto" else tokens,
        has_levels=bool(own),
        chosen_on=[int(x, 16) for line in lines for x in _hashes_in(line)],
    )


def vocabulary_notes(vocabulary: Vocabulary, features: Features) -> list[str]:
    absent = [
        vocabulary.entries[at] for at in np.flatnonzero(features.find(vocabulary.entries) < 0)
    ]
    unread = [x for x in absent if vocabulary.tokens == "words" and tokens_needed([x]) != "words"]
    causes = {
        "that need vectorize.tokens=symbols": unread,
        "in no training text": list(filterfalse(set(unread).__contains__, absent)),
    }
    return [
        f"Vocabulary entries {cause} ({len(entries):,}): {some(list(map(repr, entries)), 20)}."
        for cause, entries in causes.items()
        if entries
    ]


def vocabulary_lines(features: Features, order: np.ndarray, chosen_on: list[int]) -> list[str]:
    """The lines of a file that reads back to the same features."""
    words = features.block(WordBlock) or features.block(MarkBlock)
    lines = [_HEADER + (words.tokens if words else "words")]
    if chosen_on:
        lines.append(_CHOSEN_ON + " ".join(f"{digest:x}" for digest in chosen_on))
    return lines + features.names(order)


def _is_comment(line: str, *, is_exported: bool) -> bool:
    """`#win` is a hashtag. A model's own list spells that `# win`, so it has no other comments."""
    if is_exported:
        return line.startswith((_HEADER, _CHOSEN_ON))
    return line == "#" or line.startswith(("# ", "#\t", "##"))


def _hashes_in(line: str) -> list[str]:
    return re.findall(r"\b[0-9a-f]{1,16}\b", line.partition(_CHOSEN_ON)[2])
