"""`termwise predict`: one row out for each row in, a batch at a time."""

import codecs
import os
import stat
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from termwise.commands.arguments import add_model, count, share
from termwise.commands.common import print_json, tell
from termwise.commands.reading import (
    add_reading,
    models_columns,
    reading_params,
    speaking_of_flags,
    tell_notes,
)
from termwise.dataset.columns import SPILLS, count_spills, find_text_columns, join_texts
from termwise.dataset.label_sets import LabelSet
from termwise.errors import TermwiseError
from termwise.model import Model
from termwise.project.workspace import model_path
from termwise.readers.batches import Batch, Context
from termwise.readers.limits import check_document
from termwise.readers.names import find_column, normalize_name
from termwise.runtime.tables import csv_lines

_BLOCK_BYTES = 2**21
_UNSURE, _UNKNOWN = "unsure", "no known term"
EXAMPLE = "new.csv --threshold 0.8 > labelled.csv"


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "file", metavar="FILE", help="any input format, or - for lines on standard input"
    )
    parser.add_argument(
        "--threshold", type=share, default=0.0, help='answer "unsure" below this probability'
    )
    parser.add_argument("--top", type=count, metavar="K", help="give the K likeliest classes")
    parser.add_argument(
        "--verbatim",
        action="store_true",
        help="put no apostrophe before cells that look like formulas",
    )
    add_reading(parser)


def run(arguments: Namespace) -> None:
    _refuse_own_output(arguments.file)
    model = Model.load(model_path(arguments.model))
    params = reading_params(arguments, text=model.about.text_columns or "auto")
    context = Context(params, labelled=False)
    with speaking_of_flags():
        batches = _lines(context) if arguments.file == "-" else _rows(arguments.file, context)
        totals = _write_answers(batches, model, arguments)
    tell_notes([*context.notes, *(f"{what}: {n:,}." for what, n in (+totals).items())])


def _write_answers(batches: Iterator[Batch], model: Model, arguments: Namespace) -> Counter[str]:
    # No class has an empty name, though a text may have no label.
    unsure = _UNSURE
    if _UNSURE in map(normalize_name, model.about.classes):
        unsure = f"({_UNSURE})" if model.targets.is_multi_label else ""
    if arguments.threshold and unsure != _UNSURE:
        shown = unsure or "left empty"
        tell(f"A class is named {_UNSURE}, so a prediction below the threshold is {shown}.")
    totals: Counter[str] = Counter()
    text_columns: list[str] = []
    for batch in batches:
        is_first = not text_columns
        if is_first:
            text_columns, category_columns = _find_columns(batch, model, arguments.text)
        cells = {name: list(column) for name, column in batch.items()}
        categories = {name: cells[column] for name, column in category_columns.items()}
        answers = _answers(model, join_texts(cells, text_columns), categories, unsure, arguments)
        totals[SPILLS] += count_spills(batch, [*text_columns, *category_columns.values()])
        totals[f"Rows with {_UNKNOWN}"] += answers["note"].count(_UNKNOWN)
        n_unknown = model.levels.count_unknown(categories)
        totals["Category values that the model has not seen"] += n_unknown

        table = cells | {_free_name(name, batch): column for name, column in answers.items()}
        rows = zip(*table.values(), strict=True)
        if arguments.json:
            for row in rows:
                print_json(dict(zip(table, row, strict=True)))
        else:
            header = [list(table)] if is_first else []
            sys.stdout.write(csv_lines([*header, *rows], verbatim=arguments.verbatim))
        sys.stdout.flush()
    if not text_columns:
        tell("The input holds no rows.")
    return totals


def _answers(
    model: Model,
    texts: Sequence[str],
    categories: dict[str, list[str]],
    unsure: str,
    arguments: Namespace,
) -> dict[str, list]:
    _, answers, probabilities, n_known = model.predict(texts, categories)
    targets, names = model.targets, np.array(model.about.classes, object)
    chances = targets.confidence(probabilities, answers)
    is_sure = (chances >= arguments.threshold).tolist()
    decoded = targets.decode(answers, model.about.classes)
    columns: dict[str, list] = {
        "prediction": [one if sure else unsure for one, sure in zip(decoded, is_sure, strict=True)],
        "probability": _rounded(chances),
    }
    if targets.is_multi_label:
        columns |= _label_columns(columns["prediction"], probabilities, names, arguments.json)
    # With one class a text, the first place is the answer itself.
    first = 1 if targets.is_multi_label else 2
    if arguments.top and arguments.top >= first:
        order = -probabilities
        if not targets.is_multi_label:
            order[targets.cells(answers)] = -2
        ranking = np.argsort(order, axis=1, kind="stable").T[first - 1 : arguments.top]
        for place, others in enumerate(ranking, first):
            columns[f"prediction_{place}"] = names[others].tolist()
            columns[f"probability_{place}"] = _rounded(probabilities[np.arange(len(texts)), others])
    return columns | {"note": np.where(n_known, "", _UNKNOWN).tolist()}


def _label_columns(
    answers: list[str], probabilities: np.ndarray, names: np.ndarray, as_json: bool
) -> dict[str, list]:
    """Each label that is given has a probability of its own. JSON has lists, and null if unsure."""
    numbers = {name: number for number, name in enumerate(names)}
    lists = [answer.names if isinstance(answer, LabelSet) else None for answer in answers]
    chances = [
        _rounded(row[[numbers[name] for name in own or ()]])
        for own, row in zip(lists, probabilities, strict=True)
    ]
    if as_json:
        return {"prediction": lists, "label_probabilities": chances}
    return {"label_probabilities": ["; ".join(map(str, own)) for own in chances]}


def _rounded(probabilities: np.ndarray) -> list[float]:
    return probabilities.astype(float).round(4).tolist()


def _find_columns(
    batch: Batch, model: Model, wanted: list[str] | None
) -> tuple[list[str], dict[str, str]]:
    """The text columns, by default those of the training data, and the categorical ones."""
    usual, names = models_columns(model, batch)
    categorical = {name: find_column(batch, name, "the column") for name in names}
    if len(batch) == 1 and not wanted:
        return list(batch), categorical
    return find_text_columns(batch, wanted or usual or "auto", categorical.values()), categorical


def _free_name(name: str, batch: Batch) -> str:
    return _free_name(f"new_{name}", batch) if name in batch else name


def _refuse_own_output(file: str) -> None:
    output, path = os.fstat(sys.stdout.fileno()), Path(file)
    if not stat.S_ISREG(output.st_mode):
        return
    paths = (inner for inner in path.rglob("*") if inner.is_file()) if path.is_dir() else [path]
    inputs = (
        [os.fstat(sys.stdin.fileno())] if file == "-" else (p.stat() for p in paths if p.exists())
    )
    if any(os.path.samestat(output, given) for given in inputs):
        raise TermwiseError("the output would be read as input: write it somewhere else")


def _rows(file: str, context: Context) -> Iterator[Batch]:
    from termwise.readers.tables import stream_table

    return stream_table(Path(file), context)


def _lines(context: Context) -> Iterator[Batch]:
    """Whatever has arrived on standard input, by whole lines: a pipe is answered as it is fed."""
    options = context.options
    if (options.delimiter, options.header, options.sheet) != ("auto",) * 3:
        raise TermwiseError("standard input is one text a line: give a table as a file")
    encoding = "utf-8" if options.encoding == "auto" else options.encoding
    decoder, rest, n_lines, block = codecs.getincrementaldecoder(encoding)(), "", 0, b"start"
    while block:
        block = sys.stdin.buffer.read1(_BLOCK_BYTES)  # type: ignore[union-attr]
        try:
            *lines, rest = (rest + decoder.decode(block, final=not block)).split("\n")
        except UnicodeError as error:
            line = n_lines + block.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise TermwiseError(
                f"standard input, line {line}, is not {encoding} text: set data.encoding"
            ) from None
        check_document(len(rest), "a line of standard input")
        if lines := [rest] if rest and not block else lines:
            n_lines += len(lines)
            yield {"text": [line.removeprefix("\ufeff").removesuffix("\r") for line in lines]}
