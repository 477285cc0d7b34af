"""Reading small files, and writing files so that each appears whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termwise.errors import DamagedFile, TermwiseError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` when the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")  # one for each writer
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise DamagedFile(path, error) from None


def read_text_or_empty(path: Path) -> str:
    """Return a project file's text without any byte-order mark, or "" if there is no such file."""
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


@contextmanager
def report_invalid_yaml(file_name: Path | str) -> Iterator[None]:
    """Turn a YAML parser's error in this block into one line that names `file_name`."""
    from ruamel.yaml import YAMLError  # which the light install lacks

    try:
        yield
    except YAMLError as error:
        cause = " ".join(str(error).split())
        raise TermwiseError(f"{file_name} is not valid YAML: {cause}") from None
