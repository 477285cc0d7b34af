"""JSON Lines, and JSON documents that hold a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from termwise.errors import TermwiseError
from termwise.readers import limits
from termwise.readers.annotations import plain_record
from termwise.readers.batches import Batch, Context, as_cell, in_batches
from termwise.readers.files import File, lines_of, read_whole_lines
from termwise.readers.names import USUAL_NAMES, listed, normalize_name, split_named, unnamed

# Not strict, which lets a raw tab stand inside a string.
_DECODER = json.JSONDecoder(strict=False)


def read_json(file: File, context: Context) -> Iterator[Batch]:
    names: dict[str, str] = {}  # from each key and its normalized form, to its first spelling
    columns_found: set[str] = set()
    for batch in in_batches(_records(file, context)):
        columns: dict[str, list[str]] = {}
        for row, record in enumerate(batch):
            for key, value in _fields(plain_record(record, context)):
                if key not in names:
                    plain = normalize_name(key)
                    is_wanted = plain in names or plain in context.expected or plain in USUAL_NAMES
                    if len(columns_found) >= limits.MAX_JSON_COLUMNS and not is_wanted:
                        context.note(f"Only the first {limits.MAX_JSON_COLUMNS} keys were read.")
                        continue
                    names[key] = names.setdefault(plain, as_cell(key).strip() or unnamed(0))
                    columns_found.add(names[key])
                if names[key] not in columns:
                    columns[names[key]] = [""] * len(batch)
                columns[names[key]][row] = as_cell(value)
        yield {**columns} or {"text": [""] * len(batch)}


def _records(file: File, context: Context) -> Iterable[Any]:
    """Either suffix is used for either layout, so the content decides."""
    blocks = read_whole_lines(file, context, limited=False)
    first = next(blocks, b"")
    line, _, rest = first.lstrip().partition(b"\n")
    # A first line that opens an array or an indented object is no record, broken or whole.
    has_lines = file.suffix != "json" and not re.match(rb"\[|\{\s*$", line)
    if not has_lines and not (rest.strip() and _is_json(line)):
        text = b"".join([first, *blocks]).decode()
        return _table_in(_parse(text, file.name, 1) if text.strip() else [], file.name)
    lines = chain.from_iterable(map(lines_of, chain([first], blocks)))
    return (_parse(line, file.name, n) for n, line in enumerate(lines, 1) if line.strip())


def _table_in(value: Any, name: str) -> Iterable[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    match value:
        case {"data": dict(), "annotations": list()}:  # one task of Label Studio's
            return [value]
        # pandas, orient="split"
        case {"columns": list(names), "data": list(rows)} if all(type(r) is list for r in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    parts = {key: part for key, part in value.items() if part and isinstance(part, list | dict)}
    splits = [key for key in parts if split_named(key)]
    tables = [key for key, part in parts.items() if type(part) is list and type(part[0]) is dict]
    if splits and (len(splits) == len(parts) or set(tables) == set(splits)):
        return [_in_split(row, key) for key in splits for row in _table_in(parts[key], name)]
    if len(tables) > 1:
        raise TermwiseError(f"{name} holds several tables ({listed(tables)}): keep one")
    if tables:
        return parts[tables[0]]
    if len(parts) < len(value):
        return [value]
    # A list or an index-to-value mapping for each column, as pandas writes; or a record an id.
    records: dict[str, dict[str, Any]] = {}
    for key, column in parts.items():
        for index, cell in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(str(index), {})[key] = cell
    return records.values() if all(map(str.isdigit, records)) else parts.values()


def _in_split(record: Any, split: str) -> dict[str, Any]:
    return (record if isinstance(record, dict) else dict(_fields(record))) | {"split": split}


def _is_json(line: bytes) -> bool:
    try:
        _DECODER.decode(line.decode())
    except ValueError:
        return False
    return True


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise TermwiseError(f"{name}, line {line}, is not valid JSON: {error.msg}") from None


def _fields(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Keys and values, with nested objects flattened to `user.name`."""
    if isinstance(record, list):
        yield from ((unnamed(index), value) for index, value in enumerate(record))
    elif not isinstance(record, dict):
        yield "text", record
    else:
        for key, value in record.items():
            if isinstance(value, dict):
                yield from _fields(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", value
