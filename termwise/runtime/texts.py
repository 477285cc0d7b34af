"""Texts that stay in Arrow's memory, and become Python strings only when asked for."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any, overload

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

_HAS_ARROW = bool(find_spec("pyarrow"))  # the light install has none
_BLOCK_BYTES = 2**22
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


class _Store:
    """Arrow's string views: four int32 a string, the first its size, that point into buffers.

    Unlike offsets, they can be joined and reordered without moving the text.
    """

    def __init__(self, load: Callable[[], Iterable[pa.Array]]) -> None:
        self._load, self._lock = load, threading.Lock()
        self._content: tuple[np.ndarray, list[pa.Buffer]] | None = None

    def content(self) -> tuple[np.ndarray, list[pa.Buffer]]:
        import pyarrow as pa

        with self._lock:
            if self._content is None:
                chunks = [chunk.cast(pa.string_view()) for chunk in self._load()]
                column = pa.concat_arrays(chunks or [pa.nulls(0, pa.string_view())])
                _, views, *buffers = column.buffers()
                views = np.frombuffer(views or b"", np.int32, 4 * len(column)).reshape(-1, 4)
                self._content, self._load = (views, buffers), list
            return self._content


class Texts(Sequence[str]):
    """Some rows of a column of strings. A slice, a `take` or a `concat` copies no text."""

    def __init__(self, store: _Store, rows: np.ndarray) -> None:
        self._store, self._rows = store, rows

    @staticmethod
    def of(texts: Iterable[str]) -> Texts:
        if isinstance(texts, Texts):
            return texts
        if not _HAS_ARROW:
            return _Strings(np.fromiter(texts, object))
        remaining = iter(texts)
        parts = iter(lambda: list(islice(remaining, 4096)), [])
        return Texts.from_arrow(*map(arrow_strings, parts))

    @staticmethod
    def from_arrow(*chunks: pa.Array) -> Texts:
        """Of strings, none of them null."""
        return Texts.deferred(lambda: chunks, sum(map(len, chunks)))

    @staticmethod
    def deferred(load: Callable[[], Iterable[pa.Array]], length: int) -> Texts:
        """Texts that are loaded when they are first read."""
        return Texts(_Store(load), np.arange(length))

    @staticmethod
    def concat(parts: Iterable[Sequence[str]]) -> Texts:
        return Texts.from_arrow(*(Texts.of(part)._views() for part in parts))

    @staticmethod
    def repeat(text: str, length: int) -> Texts:
        if not _HAS_ARROW:
            return Texts.of([text] * length)
        return Texts(Texts.of([text])._store, np.broadcast_to(0, length))

    def take(self, indices: np.ndarray | Sequence[int] | slice) -> Texts:
        return Texts(self._store, self._rows[indices])

    @cached_property
    def lengths(self) -> np.ndarray:
        """In characters."""
        import pyarrow.compute as pc

        lengths = [as_numpy(pc.utf8_length(block.to_arrow())) for block in self.blocks()]
        return np.concatenate([np.zeros(0, np.int64), *lengths])

    @property
    def sizes(self) -> np.ndarray:
        """In bytes of UTF-8."""
        return self._store.content()[0][self._rows, 0].astype(np.int64)

    def distinct(self) -> tuple[list[str], np.ndarray]:
        """The distinct strings, and the index of each row's among them."""
        encoded = self.to_arrow().dictionary_encode()
        return encoded.dictionary.to_pylist(), as_numpy(encoded.indices)

    def stripped(self) -> Texts:
        """As by `str.strip`. Only the texts that change are copied."""
        import pyarrow.compute as pc

        changed, copies = [np.zeros(0, bool)], []
        for block in self.blocks():
            trimmed = pc.utf8_trim(block.to_arrow(), _SPACES)
            changed.append(np.diff(string_buffers(trimmed)[0]) != block.sizes)
            copies.append(trimmed.filter(as_arrow(changed[-1])))
        is_changed = np.concatenate(changed)
        rows = np.where(is_changed, len(self) + is_changed.cumsum() - 1, np.arange(len(self)))
        return Texts.concat([self, Texts.from_arrow(*copies)]).take(rows)

    def blocks(self) -> list[Texts]:
        """Consecutive parts of a few megabytes."""
        cuts = np.flatnonzero(np.diff(np.cumsum(self.sizes + 16) // _BLOCK_BYTES)) + 1
        return [Texts(self._store, rows) for rows in np.split(self._rows, cuts) if len(rows)]

    def to_arrow(self) -> pa.LargeStringArray:
        """A copy, in one buffer."""
        import pyarrow as pa

        return self._views().cast(pa.large_string())

    def _views(self) -> pa.StringViewArray:
        import pyarrow as pa

        views, buffers = self._store.content()
        taken = pa.py_buffer(views.take(self._rows, axis=0).reshape(-1))
        return pa.Array.from_buffers(pa.string_view(), len(self), [None, taken, *buffers])

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Texts: ...
    def __getitem__(self, index: int | slice) -> str | Texts:
        if isinstance(index, slice):
            return self.take(index)
        views, buffers = self._store.content()
        view = views[self._rows[index]]
        size, _, buffer, start = view.tolist()
        # Up to 12 bytes are held in the view itself.
        return str(
            view[1:].tobytes()[:size] if size <= 12 else buffers[buffer][start : start + size],
            "utf-8",
        )

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        for block in self.blocks():
            yield from block.to_arrow().to_pylist()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Texts | list) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts.from_arrow, tuple(block.to_arrow() for block in self.blocks())

    def __repr__(self) -> str:
        return f"<{len(self):,} texts>"


class _Strings(Texts):
    """Without Arrow: Python's own strings, and as much of `Texts` as streaming a table needs."""

    def __init__(self, strings: np.ndarray) -> None:
        self._rows = strings

    def take(self, indices: np.ndarray | Sequence[int] | slice) -> Texts:
        return _Strings(self._rows[indices])

    @property
    def sizes(self) -> np.ndarray:
        return np.array([len(text.encode(errors="replace")) for text in self], np.int64)

    def stripped(self) -> Texts:
        return Texts.of(map(str.strip, self))

    def __getitem__(self, index: Any) -> Any:
        return self.take(index) if isinstance(index, slice) else self._rows[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)


# `pa.array`, `pa.scalar` and `to_numpy` import pandas, so these go through the buffers.


def arrow_strings(strings: Sequence[str]) -> pa.LargeStringArray:
    """Half a surrogate pair, which JSON can spell and UTF-8 cannot, becomes `?`."""
    import pyarrow as pa

    utf8 = (joined := "".join(strings)).encode(errors="replace")
    sized = strings if len(utf8) == len(joined) else (s.encode(errors="replace") for s in strings)
    offsets = np.cumsum([0, *map(len, sized)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(utf8)]
    return pa.Array.from_buffers(pa.large_string(), len(strings), buffers)


def string_buffers(column: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray]:
    """String k is `utf8[offsets[k]:offsets[k + 1]]`."""
    _, offsets, utf8 = column.buffers()
    return (
        np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset),
        np.frombuffer(utf8 or b"", np.uint8),
    )


def as_arrow(values: np.ndarray) -> pa.Array:
    import pyarrow as pa

    packed = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(packed))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def as_numpy(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A copy of numbers or booleans, none of them null."""
    import pyarrow as pa

    if column.type == pa.bool_():
        return as_numpy(column.cast(pa.uint8())).view(bool)
    if isinstance(column, pa.ChunkedArray):
        column = pa.concat_arrays(column.chunks or [pa.nulls(0, column.type)])
    dtype = np.dtype(str(column.type))
    values = np.frombuffer(column.buffers()[1] or b"", dtype, column.offset + len(column))
    return values[column.offset :].copy()
