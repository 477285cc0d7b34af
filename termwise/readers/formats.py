"""The table formats. To add one, write a reader and give it a line in FORMATS."""

import json
from collections.abc import Callable, Iterator, Sequence
from io import FileIO
from typing import Any

from termwise.errors import TermwiseError
from termwise.readers.batches import BATCH_ROWS, Batch, Context, as_cell, in_batches
from termwise.readers.delimited import read_delimited
from termwise.readers.files import File, arrow_reader, reading
from termwise.readers.grids import SAMPLE_ROWS, as_batch, check_header, find_header
from termwise.readers.limits import check_unpacked
from termwise.readers.lines import read_lines
from termwise.readers.names import listed, name_columns, normalize_name
from termwise.readers.records import read_json
from termwise.runtime.texts import Texts


def read_parquet(file: File, context: Context) -> Iterator[Batch]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reading(file.name, pa.ArrowException), file.open() as stream:
        # Arrow opens a plain file itself, since its threads must not hold Python's objects.
        # An archive's member has a name too, which is not a path.
        raw = getattr(stream, "raw", None)
        source = pa.OSFile(raw.name) if isinstance(raw, FileIO) else arrow_reader(stream.read())
        parquet = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        check_unpacked(sum(group.total_byte_size for group in groups), None, file.name)
        schema = parquet.schema_arrow
        hub = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
        features = hub.get("info", {}).get("features") or {}
        names = dict(zip(schema.names, name_columns(schema.names), strict=True))
        used = context.used(names.values())
        read = [field for field, name in names.items() if name in used]
        unpacked = 0
        for batch in parquet.iter_batches(BATCH_ROWS, columns=read, use_threads=False):
            # A value is stored once however often it repeats, so the stated size is not enough.
            check_unpacked(unpacked := unpacked + batch.nbytes, None, file.name)
            yield dict.fromkeys(names.values(), Texts.repeat("", len(batch))) | {
                names[field]: _cells(batch[field], features.get(field)) for field in read
            }


def _cells(column: Any, feature: Any) -> Sequence[str]:
    """`feature` is Hugging Face's account of the column, which names a ClassLabel's numbers."""
    import pyarrow as pa

    if pa.types.is_temporal(column.type):  # As Python objects, these would import pandas.
        column = column.cast(pa.string())
    if column.type in (pa.string(), pa.large_string()) and not column.null_count:
        column.validate(full=True)
        return Texts.from_arrow(column)
    match feature:
        case {"names": names} | {"feature": {"names": names}} | [{"names": names}]:
            classes = dict(enumerate(names))  # -1, which is no label, is not among them
            return [
                as_cell(list(map(classes.get, v)) if isinstance(v, list) else classes.get(v))
                for v in column.to_pylist()
            ]
    return list(map(as_cell, column.to_pylist()))


def read_spreadsheet(file: File, context: Context) -> Iterator[Batch]:
    """The sheet that `data.sheet` names, or the visible one with the most rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with reading(file.name, CalamineError), file.open() as stream:
        _check_workbook(stream, file)
        book = CalamineWorkbook.from_filelike(stream)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if (wanted := context.options.sheet) != "auto":
            names = [n for n in book.sheet_names if normalize_name(n) == normalize_name(wanted)]
            if not names:
                raise TermwiseError(
                    f"data.sheet cannot be {wanted!r}: the sheets are {listed(book.sheet_names)}"
                )
        has_merges = file.suffix != "ods"
        sheets = [book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names]
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        return
    sheet = max(sheets, key=lambda sheet: sheet.height)
    if len(sheets) > 1:
        context.note(
            f"Of {len(sheets)} sheets, only the longest was read: {sheet.name}. Set data.sheet for"
            " another."
        )
    top, left = sheet.start or (0, 0)
    rows = [[""] * sheet.width] * top + [list(map(as_cell, row)) for row in sheet.to_python()]
    header = find_header(rows[: top + SAMPLE_ROWS], context)
    check_header(header, rows[: top + SAMPLE_ROWS], file.name, context)
    # A cell that is merged down over several rows of data belongs to each of them.
    for (first, column), (last, _) in sheet.merged_cell_ranges if has_merges else []:
        if first >= header.start and 0 <= column - left < sheet.width:
            for row in rows[first + 1 : last + 1]:
                row[column - left] = rows[first][column - left]
    for batch in in_batches(rows[header.start :] if header.names else []):
        yield as_batch(header.names, list(zip(*batch, strict=True)))


def _check_workbook(stream: Any, file: File) -> None:
    import zipfile

    if zipfile.is_zipfile(stream):
        with reading(file.name, zipfile.BadZipFile), zipfile.ZipFile(stream) as parts:
            check_unpacked(sum(part.file_size for part in parts.infolist()), file.size, file.name)
    stream.seek(0)


FORMATS: dict[str, Callable[[File, Context], Iterator[Batch]]] = {
    **dict.fromkeys(["csv", "tsv", "tab"], read_delimited),
    **dict.fromkeys(["json", "jsonl", "ndjson"], read_json),
    **dict.fromkeys(["parquet", "pq"], read_parquet),
    **dict.fromkeys(["xlsx", "xlsm", "xls", "ods"], read_spreadsheet),
}


def read_file(file: File, context: Context) -> Iterator[Batch]:
    """The rows of one file. Any suffix not in FORMATS is read as plain text."""
    with reading(file.name, RecursionError):
        is_parquet = file.suffix not in FORMATS and file.head().startswith(b"PAR1\x15")
        yield from FORMATS.get("parquet" if is_parquet else file.suffix, read_lines)(file, context)
