"""CSV, TSV and their kin. Arrow parses what is regular, and the csv module whatever is not."""

import csv
import io
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from termwise.errors import TermwiseError
from termwise.readers import limits
from termwise.readers.batches import Batch, Context, in_batches
from termwise.readers.files import File, arrow_reader, line_at, lines_of, read_whole_lines
from termwise.readers.grids import SAMPLE_ROWS, Grid, Header, as_batch, check_header, find_header
from termwise.runtime.tasks import thread_count
from termwise.runtime.texts import Texts

# No text holds the unit separator, so with it each line is one cell.
ONE_COLUMN = "\x1f"
_DELIMITERS = ONE_COLUMN + "\t,;|"
# Bytes from which the layout is told.
_MIN_SAMPLE, _MAX_SAMPLE = 2**16, 2**20
_QUOTE, _NEWLINE = b'"\n'


class Layout(NamedTuple):
    delimiter: str
    header: Header
    sample: Grid
    # The number of lines above the data.
    skipped: int
    # Of the layouts tried, the one with the highest is taken.
    plausibility: tuple[int, bool, int]


@dataclass
class _Dialect:
    delimiter: str
    width: int
    # Two stray quotes in a TSV can look like a pair, until the file shows that it quotes properly.
    trusts_quotes: bool


def read_delimited(file: File, context: Context) -> Iterator[Batch]:
    blocks = read_whole_lines(file, context)
    first = next(blocks, b"")
    delimiter, header, sample, skipped, _ = find_layout(first, context)
    if not (names := header.names):
        return
    check_header(header, sample, file.name, context)
    dialect = _Dialect(delimiter, len(names), delimiter != "\t")

    def place(offset: int, line: int) -> str:
        return f"{file.name}, line {line_at(read_whole_lines(file, context), offset) + line}"

    def parse_slowly(lines: deque[str], offset: int, *, are_all: bool) -> Iterator[Batch]:
        for rows in in_batches(_parse_irregular(lines, are_all, dialect, partial(place, offset))):
            yield as_batch(names, list(zip(*rows, strict=True)))

    def parse(rows: bytes, offset: int) -> Iterable[Batch]:
        if columns := _parse_regular(rows, dialect):
            return [as_batch(names, columns)]
        return parse_slowly(deque(lines_of(rows)), offset, are_all=True)

    # `rest` is a row that the last block left open, and `offset` is where it starts.
    rest, data = b"", first.split(b"\n", skipped)[-1]
    offset = len(first) - len(data)
    with ThreadPoolExecutor(thread_count()) as pool:
        parsing: deque[Future[Iterable[Batch]]] = deque()
        for block in chain([data], blocks, [b""]):
            rows = rest + block
            if end := block and _end_of_regular_rows(rows, dialect):
                parsing.append(pool.submit(parse, rows[:end], offset))
                rest = rows[end:]
            while len(parsing) > (thread_count() if end else 0):
                yield from parsing.popleft().result()
            if not end:
                lines = deque(lines_of(rows))
                yield from parse_slowly(lines, offset, are_all=not block)
                rest = "".join(line + "\n" for line in lines).encode()
            offset += len(rows) - len(rest)


def find_layout(block: bytes, context: Context) -> Layout:
    csv.field_size_limit(limits.MAX_DOCUMENT_BYTES + _MAX_SAMPLE)
    end = block.find(b"\n", _MIN_SAMPLE, _MAX_SAMPLE) + 1 or _MAX_SAMPLE
    sample = block[:end].decode(errors="replace")
    given = context.options.delimiter
    layouts = (
        _try_delimiter(sample, d, context) for d in (_DELIMITERS if given == "auto" else given)
    )
    return max(layouts, key=lambda layout: layout.plausibility)


def _try_delimiter(sample: str, delimiter: str, context: Context) -> Layout:
    reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    parsed = [(row or [""], reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
    # TSV is often written with no quoting, and then one stray quote would swallow the sample.
    lines = sample.split("\n", SAMPLE_ROWS)[:-1]
    if delimiter == "\t" and len(parsed) < len(lines) and _are_whole_rows(lines, delimiter):
        parsed = [(line.split(delimiter), number) for number, line in enumerate(lines, 1)]
    rows = [row for row, _ in parsed]
    header = find_header(rows, context)
    skipped = parsed[header.start - 1][1] if header.start else 0
    if delimiter == ONE_COLUMN:
        return Layout(delimiter, header, rows, skipped, (header.familiarity, True, 0))
    # Texts hold commas too, so a delimiter has to split most rows alike.
    data = [row for row in rows[header.start :] if "".join(row).strip()]
    is_regular = _count_alike(data) >= 0.7 * len(data)
    familiarity = header.familiarity if len(header.names) > 1 else -1
    return Layout(delimiter, header, rows, skipped, (familiarity, is_regular, _count_alike(rows)))


def _count_alike(rows: list[list[str]]) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _are_whole_rows(lines: list[str], delimiter: str, width: int | None = None) -> bool:
    """Whether the lines all have the same number of cells, if quotes mean nothing."""
    widths = {line.count(delimiter) + 1 for line in lines if line}
    return widths == {width} if width else len(widths) == 1


def _end_of_regular_rows(block: bytes, dialect: _Dialect) -> int:
    """Where the last whole row ends, or 0 unless each quote is where RFC 4180 puts it.

    Arrow is lenient about quotes: after a stray one it would swallow rows without a word.
    """
    codes = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    outside = codes[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
    edges = [*dialect.delimiter.encode(), _QUOTE, _NEWLINE]
    if not dialect.delimiter.isascii() or not np.isin(outside, edges).all():
        return 0
    if dialect.trusts_quotes and len(quotes) % 2 == 0:
        return len(block)
    line_ends = np.flatnonzero(codes == _NEWLINE)
    row_ends = line_ends[np.searchsorted(quotes, line_ends) % 2 == 0]
    if not len(row_ends) or (not dialect.trusts_quotes and len(row_ends) < len(line_ends)):
        return 0
    return int(row_ends[-1]) + 1


def _parse_regular(rows: bytes, dialect: _Dialect) -> list[Texts] | None:
    """The columns, or None unless each row has every cell and fits in Arrow's blocks of 1 MB."""
    try:
        import pyarrow as pa
        from pyarrow import csv as arrow_csv
    except ModuleNotFoundError:  # in the light install, the csv module parses every row
        return None

    names = list(map(str, range(dialect.width)))
    layout = arrow_csv.ReadOptions(column_names=names, use_threads=False)
    syntax = arrow_csv.ParseOptions(
        delimiter=dialect.delimiter, newlines_in_values=True, ignore_empty_lines=len(names) > 1
    )
    strings = dict.fromkeys(names, pa.string())
    types = arrow_csv.ConvertOptions(check_utf8=False, column_types=strings)
    try:
        table = arrow_csv.read_csv(arrow_reader(rows), layout, syntax, types)
    except pa.ArrowInvalid:
        return None
    return [Texts.from_arrow(*column.chunks) for column in table.columns]


def _parse_irregular(
    lines: deque[str], are_all: bool, dialect: _Dialect, place: Callable[[int], str]
) -> Iterator[list[str]]:
    """Rows that have every cell. A quote that opens no proper cell is part of the text.

    Unless the `lines` are all, those of a last row that is still open are left in them.
    """
    delimiter, width, line = dialect.delimiter, dialect.width, 0
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while lines:
            taken.append(lines.popleft())
            yield taken[-1] + "\n"

    while lines:
        try:
            row = next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True))
            is_doubtful = len(taken) > 1 and not dialect.trusts_quotes
            is_literal = is_doubtful and _are_whole_rows(taken, delimiter, width)
            dialect.trusts_quotes |= is_doubtful and not is_literal
        except csv.Error:
            if not lines and not are_all:
                lines.extend(taken)
                return
            if not (is_literal := _are_whole_rows(taken, delimiter, width)):
                limits.check_document(len("\n".join(taken)), f"the row at {place(line)}")
                raise TermwiseError(
                    f'{place(line)}: a cell opens with " and is not closed properly. Put the'
                    ' cell in quotes, and write each " inside it as ""'
                ) from None
        if is_literal:
            lines.extendleft(reversed(taken[1:]))
            del taken[1:]
            row = taken[0].split(delimiter)
        if any(cell.strip() for cell in row[width:]):
            raise TermwiseError(
                f"{place(line)}: {len(row)} cells, but the table has {width} columns. Put"
                f" quotes around a text that holds {delimiter!r}, or set data.delimiter"
            )
        yield row[:width] + [""] * (width - len(row))
        line += len(taken)
        taken.clear()
