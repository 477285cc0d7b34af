"""Labelled rows in an order that depends on their content alone, and their Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from termwise.dataset.label_sets import LabelSet, are_sets, names_in
from termwise.errors import DamagedFile
from termwise.runtime.files import replacing
from termwise.runtime.texts import Texts, arrow_strings, as_arrow, as_numpy

_CATEGORY_PREFIX = "category:"


@dataclass(frozen=True)
class Rows:
    texts: Texts
    labels: list[str]  # the names of classes, or all of them LabelSets
    # For each column in data.categorical, one trimmed value a row.
    categories: dict[str, list[str]]
    # uint64, equal for rows that must stay together: repeats, near-copies and one data.group.
    groups: np.ndarray
    # int64, the row's number among the source's data rows, from 1.
    positions: np.ndarray
    # bool, true for a test row whose text is a copy or a near-copy of a training text.
    seen: np.ndarray
    # The file inside a folder or an archive, or the name of data.test_source. Otherwise "".
    files: Texts = field(default=None)  # type: ignore[assignment]
    # float64, with data.time: numbers that sort as the dates do.
    times: np.ndarray | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "texts", Texts.of(self.texts))
        object.__setattr__(
            self, "files", Texts.of(self.files or Texts.repeat("", len(self.labels)))
        )

    def take(self, indices: np.ndarray) -> Rows:
        return Rows(
            self.texts.take(indices),
            pick(self.labels, indices),
            {name: pick(values, indices) for name, values in self.categories.items()},
            self.groups[indices],
            self.positions[indices],
            self.seen[indices],
            self.files.take(indices),
            None if self.times is None else self.times[indices],
        )

    def save(self, path: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        strings = {"file": self.files}
        strings |= {_CATEGORY_PREFIX + name: Texts.of(v) for name, v in self.categories.items()}
        numbers = {"group": self.groups, "position": self.positions, "seen": self.seen}
        numbers |= {} if self.times is None else {"time": self.times}

        def label_array(labels: list[str]) -> pa.Array:
            if not are_sets(self.labels):
                return arrow_strings(labels)
            lists = list(map(names_in, labels))
            ends = as_arrow(np.cumsum([0, *map(len, lists)], dtype=np.int64))
            return pa.LargeListArray.from_arrays(ends, arrow_strings([*chain(*lists)]))

        def chunk(rows: slice) -> pa.RecordBatch:
            arrays = [self.texts[rows].to_arrow(), label_array(self.labels[rows])]
            arrays += [cells[rows].to_arrow() for cells in strings.values()]
            arrays += [as_arrow(values[rows]) for values in numbers.values()]
            return pa.RecordBatch.from_arrays(arrays, names=["text", "label", *strings, *numbers])

        # Any codec costs more time to write than it saves in hashing and reading.
        options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
        schema, start = chunk(slice(0)).schema, 0
        with (
            replacing(path) as partial,
            pq.ParquetWriter(partial, schema, write_page_checksum=True, **options) as writer,
        ):
            for block in self.texts.blocks():
                writer.write_batch(chunk(slice(start, start := start + len(block))))

    @classmethod
    def load(cls, path: Path) -> Rows:
        """The texts are read when they are first used, from the file as it is now."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        # Arrow opens the file itself: its threads abort if they hold Python's as Python exits.
        path.open("rb").close()  # for the usual message, if it is missing or unreadable
        with _checking(path):
            file = pq.ParquetFile(
                pa.OSFile(str(path)), page_checksum_verification=True, pre_buffer=False
            )
            names = [name for name in file.schema_arrow.names if name != "text"]
            table = file.read(names, use_threads=False)

        def read_texts() -> Any:
            with _checking(path):
                return file.read(["text"], use_threads=False)["text"].chunks

        labels = table["label"].to_pylist()
        if pa.types.is_large_list(table["label"].type):
            labels = list(map(cache(LabelSet), map(tuple, labels)))
        return cls(
            Texts.deferred(read_texts, len(table)),
            labels,
            {
                name.removeprefix(_CATEGORY_PREFIX): table[name].to_pylist()
                for name in names
                if name.startswith(_CATEGORY_PREFIX)
            },
            as_numpy(table["group"]),
            as_numpy(table["position"]),
            as_numpy(table["seen"]),
            Texts.from_arrow(*(table["file"].chunks if "file" in names else [])),
            as_numpy(table["time"]) if "time" in names else None,
        )


def pick(values: list[str], indices: np.ndarray) -> list[str]:
    return list(map(values.__getitem__, indices.tolist()))


def content_order(rows: Rows, hashes: np.ndarray) -> np.ndarray:
    """The rows sorted by their texts' hashes, so that their given order decides nothing."""
    order = np.argsort(hashes)
    same = np.flatnonzero(np.diff(hashes[order]) == 0)
    tied = np.zeros(len(order), bool)
    tied[same] = tied[same + 1] = True
    repeats = rows.take(order[tied])
    fields = [
        hashes[order[tied]].tolist(),
        repeats.labels,
        repeats.texts,
        *repeats.categories.values(),
    ]
    fields += [] if repeats.times is None else [repeats.times.tolist()]
    order[tied] = [key[-1] for key in sorted(zip(*fields, order[tied].tolist(), strict=True))]
    return order


@contextmanager
def _checking(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise DamagedFile(path, str(error).splitlines()[0]) from None
