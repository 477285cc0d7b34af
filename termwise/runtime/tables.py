"""Writing CSV that a spreadsheet opens as data."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from termwise.runtime.files import write_text

_FORMULA = re.compile(r"(?![-+]?[\d.]+(?:[eE][-+]?\d+)?\Z)(?:\s*[-+=@]|[\t\r])")


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell. Plain numbers need none."""
    return "'" + cell if _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Sequence[Any]], *, verbatim: bool = False) -> str:
    lines: list[str] = []
    # The writer quotes only the characters of its line ending, so it ends lines with both.
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n")
    writer.writerows(rows if verbatim else (map(_cell, row) for row in rows))
    return "".join(line[:-2] + "\n" for line in lines)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    write_text(path, csv_lines([columns, *([row[name] for name in columns] for row in rows)]))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return f"{value:.6g}" if isinstance(value, float) else value
