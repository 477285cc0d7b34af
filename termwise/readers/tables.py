"""Any source as one table of strings: a batch at a time, or whole."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from termwise.errors import TermwiseError
from termwise.readers.batches import FILE, UNLABELLED_REASON, Batch, Context, count_rows
from termwise.readers.containers import is_container, open_container, single_file
from termwise.readers.formats import read_file
from termwise.readers.layouts import read_files
from termwise.readers.names import is_descriptor, listed, normalize_name
from termwise.runtime.texts import Texts

Table = dict[str, Texts]


def stream_table(path: Path, context: Context) -> Iterator[Batch]:
    """The source's data rows in order. No batch is empty, and all have the first one's columns."""
    names: list[str] = []
    for batch in _read_batches(path, context):
        own = [name for name in batch if name not in (FILE, UNLABELLED_REASON)]
        names = names or own
        if late := [name for name in own if name not in names]:
            context.note(f"Keys that the first rows lack were left out: {listed(late, 5)}.")
        yield {name: batch.get(name) or [""] * count_rows(batch) for name in names}


def read_table(path: Path, context: Context) -> Table:
    """The whole source, with every column that any row has. Those not in use are left empty."""
    batches: list[tuple[int, Table]] = []
    names: dict[str, None] = {}
    for batch in _read_batches(path, context):
        names |= dict.fromkeys(batch)
        kept = {name: Texts.of(batch[name]) for name in context.used(batch)}
        batches.append((count_rows(batch), kept))
    if not batches:
        raise TermwiseError(f"{path} holds no rows of data")
    empty = Texts.repeat("", sum(n_rows for n_rows, _ in batches))
    return dict.fromkeys(names, empty) | {
        name: Texts.concat(kept.get(name) or empty[:n_rows] for n_rows, kept in batches)
        for name in context.used(names)
    }


def _read_batches(path: Path, context: Context) -> Iterator[Batch]:
    """Batches with rows in them, in which a column keeps the spelling that it had first."""
    spellings: dict[str, str] = {}
    for batch in filter(count_rows, _read_source(path, context)):
        yield {spellings.setdefault(normalize_name(n), n): cells for n, cells in batch.items()}


def _read_source(path: Path, context: Context) -> Iterator[Batch]:
    if not path.exists():
        raise TermwiseError(f"{path} does not exist")
    if is_descriptor(path):
        from termwise.readers.descriptors import read_descriptor

        descriptor = read_descriptor(path)
        inner = replace(context)
        inner.expected = {*context.expected, *map(normalize_name, descriptor.where)}
        yield {**descriptor.select(read_table(descriptor.locate(), inner), path.parent)}
    elif is_container(path):
        with open_container(path, context.options.encoding) as files:
            yield from read_files(files, path, context)
    else:
        yield from read_file(single_file(path), context)
