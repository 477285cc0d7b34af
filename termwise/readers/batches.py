"""What every reader yields: some rows, as strings by column."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from termwise.params.data import DataParams
from termwise.readers.names import SPLIT_NAMES, normalize_name, unnamed

# A column is a list, or `Texts` where Arrow has parsed it.
Batch = dict[str, Sequence[str]]

BATCH_ROWS = 4096
# Columns that readers add for the dataset, under names that no file can use.
FILE, UNLABELLED_REASON = "\0file", "\0reason"
EMPTY_LIST = "[]"  # no labels, which is not the same as never having been labelled
SKIPPED, UNANSWERED = "skipped by the annotator", "not yet annotated"


@dataclass
class Context:
    """What a reader is told beside its file, and what it has to tell."""

    options: DataParams = field(default_factory=DataParams)
    # False for texts to predict, whose every column is wanted.
    labelled: bool = True
    notes: list[str] = field(default_factory=list)
    # The columns that a labelling tool's annotators filled.
    annotated: set[str] = field(default_factory=set)

    def note(self, finding: str) -> None:
        if finding not in self.notes:
            self.notes.append(finding)

    @cached_property
    def sought(self) -> set[str]:
        """The normalized names of the text and label columns, or their plainest ones."""
        text, label = self.options.text, self.options.label
        names = [*(["text"] if text == "auto" else text)]
        names += ["label"] if label == "auto" else self.options.label_columns
        return set(map(normalize_name, names))

    @cached_property
    def expected(self) -> set[str]:
        """The normalized names of all the columns that the caller may ask for."""
        data = self.options
        others = [data.split, data.group, data.time, *data.categorical, *data.where]
        return {*self.sought, *SPLIT_NAMES, *(normalize_name(name or "auto") for name in others)}

    def used(self, names: Collection[str]) -> list[str]:
        """The columns worth their memory: all, unless their names settle the text and the label."""
        if not self.labelled or not self.sought <= set(map(normalize_name, names)):
            return list(names)
        own = {FILE, UNLABELLED_REASON, *self.annotated, *map(unnamed, range(len(names)))}
        return [name for name in names if name in own or normalize_name(name) in self.expected]


def count_rows(batch: Mapping[str, Sequence[str]]) -> int:
    return len(next(iter(batch.values()), []))


def in_batches[T](items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch


def as_cell(value: Any) -> str:
    """A typed value as a spreadsheet would show it. Only null and NaN become empty."""
    match value:
        case str():
            # JSON can spell half of an emoji, which no file can then hold.
            return value if value.isascii() else value.encode(errors="replace").decode()
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if value != value else str(value).removesuffix(".0")
        case bytes():
            return value.decode(errors="replace")
        case []:
            return EMPTY_LIST
        case [only]:
            return as_cell(only)
        case list() | dict():
            return as_cell(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)
