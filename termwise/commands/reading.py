"""For the commands that take a file: the flags that say how to read it, and its columns."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from termwise.commands.common import printable, tell
from termwise.errors import TermwiseError
from termwise.params import DataParams, parse_params
from termwise.readers.names import normalize_name

if TYPE_CHECKING:
    from termwise.model import Model

_FLAGS = {
    "encoding": "the text encoding, such as utf-8 or gbk",
    "delimiter": "the character between cells, or tab or space",
    "header": "true, false, or the number of the row that names the columns",
    "sheet": "the name of a workbook's sheet",
}
_FLAG_OF_KEY = {key: f"--{key}" for key in ["text", "label", *_FLAGS]}


def add_reading(parser: ArgumentParser) -> None:
    parser.add_argument("--text", action="append", help="a text column; repeat to join several")
    for name, purpose in _FLAGS.items():
        parser.add_argument(f"--{name}", default="auto", help=f"{purpose} (default: auto)")


def reading_params(arguments: Namespace, **others: Any) -> DataParams:
    """`others` are more keys of `data`. A flag that was given wins over one of them."""
    given = {name: getattr(arguments, name) for name in ["text", *_FLAGS]}
    header = given["header"].lower()
    given["header"] = (
        int(header) if header.isdecimal() else {"true": True, "false": False}.get(header, header)
    )
    given = {name: value for name, value in given.items() if value not in (None, "auto")}
    with speaking_of_flags():
        return parse_params({"data": others | given}).data


@contextmanager
def speaking_of_flags(flags: Mapping[str, str] = _FLAG_OF_KEY) -> Iterator[None]:
    """Errors name params.yaml's keys. On the command line, the remedy is a flag."""
    try:
        yield
    except TermwiseError as error:
        raise TermwiseError(_with_flags(str(error), flags)) from None


def tell_notes(notes: list[str]) -> None:
    for note in notes:
        tell(printable(_with_flags(note, _FLAG_OF_KEY)))


def models_columns(model: Model, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """Among a file's `names`: the model's text columns, all or none, and its categorical ones."""
    present = set(map(normalize_name, names))
    categorical = []
    for name in model.levels.columns:
        if normalize_name(name) in present:
            categorical.append(name)
        else:
            tell(f"The input has no column {name!r}, so the model goes without it.")
    texts = named_texts(model)
    return texts if present >= set(map(normalize_name, texts)) else [], categorical


def named_texts(model: Model) -> list[str]:
    """`column 1` of one file without a header need not be the text of another."""
    texts = model.about.text_columns
    return [] if len(texts) == 1 and texts[0].startswith("column ") else texts


def _with_flags(message: str, flags: Mapping[str, str]) -> str:
    """A file's name may look like a key, as in `old/data.text`."""
    key = rf"(?<![\w/\\.-])data\.({'|'.join(flags)})\b"
    return re.sub(key, lambda match: flags[match[1]], message)
