"""`termwise init`: a git and DVC project that studies the user's data."""

import re
import shlex
import shutil
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, get_origin

from termwise.commands.reading import speaking_of_flags
from termwise.dataset.audit import describe
from termwise.dataset.load import load_corpus
from termwise.params import DataParams, parse_params
from termwise.project.create import create_project, refuse_to_overwrite
from termwise.project.git import located

EXAMPLE = "study --data tickets.csv --where language=en --classes 1=bad --classes 3=null"
_FLAGS = {key: f"--{key.replace('_', '-')}" for key in DataParams.model_fields}
_FLAGS |= {"source": "--data", "test_source": "--test"}
_PAIRS = {"where": "COLUMN=VALUE", "classes": "LABEL=NAME"}
_HELP = {
    "source": "a file, folder or archive of labelled texts",
    "test_source": "a separate file, folder or archive of test rows",
    "text": "a text column; repeat to join several",
    "label": "the label column; repeat for a 0/1 column a label",
    "split": "the column that marks the test rows, or null to ignore it",
    "test_size": "the share of rows set aside for the test (default: 0.2)",
    "group": "a column whose rows must stay together, such as the author",
    "categorical": "a column to use beside the text; repeat for several",
    "where": "keep only the rows that have this value; repeat for several",
    "classes": "rename a label, or with LABEL=null drop its rows; repeat for several",
    "time": "a column of dates: the latest rows are the test",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the project goes")
    for key, field in DataParams.model_fields.items():
        is_pairs = get_origin(field.annotation) is dict
        parser.add_argument(
            _FLAGS[key],
            dest=key,
            action="append",
            type=_pair if is_pairs else str,
            required=key == "source",
            metavar="PATH" if "source" in key else _PAIRS.get(key),
            help=_HELP.get(key, str(field.description).replace("%", "%%")),
        )
    parser.add_argument(
        "--in-place",
        action="store_true",
        help="study the data where it lies, with no copy; colleagues then need the same path",
    )


def run(arguments: Namespace) -> None:
    folder: Path = arguments.folder.expanduser().resolve()
    data = {key: _value(key, given) for key in _FLAGS if (given := getattr(arguments, key))}
    with speaking_of_flags(_FLAGS):
        params = parse_params({"data": data})
        sources = {key: Path(data[key]) for key in data if key.endswith("source")}
        refuse_to_overwrite(folder, list(sources.values()))
        audit = load_corpus(params.data, params.seed).audit
    # Nothing is printed until the project is whole, since a closed pipe ends the command.
    notes = create_project(folder, data, sources, arguments.in_place)
    print(*describe(audit), *notes, sep="\n")
    activated = Path(shutil.which("python") or "").parent == Path(sys.executable).parent
    dvc = "dvc" if activated else "termwise dvc"
    print(f"\nNext:\n  cd {shlex.quote(str(arguments.folder))}\n  {dvc} repro")


def _pair(text: str) -> tuple[str, str]:
    """Split at the first `=` that is not part of a comparison, as in `>=0.5=toxic`."""
    if not (match := re.fullmatch(r"(.*?[^<>])=(.*)", text, re.DOTALL)):
        raise ArgumentTypeError(f"{text!r} has no `=`")
    return match[1], match[2]


def _value(key: str, given: list[Any]) -> Any:
    """What a flag, given once or more, stands for in params.yaml."""
    if key in _PAIRS:
        values: dict[str, list[str | None]] = {}
        for name, text in given:
            values.setdefault(name, []).append(None if (key, text) == ("classes", "null") else text)
        return {name: _one_or_all(texts) for name, texts in values.items()}
    if "source" in key:
        return _one_or_all([_source(text) for text in given])
    return _one_or_all([_typed(key, text) for text in given])


def _source(text: str) -> str:
    """A URL stays as it is, for the reader's hint."""
    return text if "://" in text else str(located(Path(text).expanduser()))


def _one_or_all(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


def _typed(key: str, text: str) -> Any:
    """null, a truth value or a number where the key takes one, and else the text itself."""
    value: Any = {"null": None, "true": True, "false": False}.get(text.lower(), text)
    if re.fullmatch(r"[0-9]*\.?[0-9]+", text):
        value = int(text) if text.isdecimal() else float(text)
    try:
        parsed = getattr(DataParams.model_validate({key: value}), key)
    except ValueError:
        return text
    return value if parsed == value else text
