"""`termwise explain`: a text coloured by contribution, and the sum that gives its score."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from rich.console import Console
from rich.text import Text

from termwise.commands.arguments import add_length, add_model
from termwise.commands.common import class_number, print_json, print_table, printable, tell
from termwise.errors import TermwiseError
from termwise.explanation.texts import Explanation, explain
from termwise.model import Model
from termwise.project.workspace import model_path
from termwise.readers.names import find_column

_FOR, _AGAINST = (86, 180, 233), (230, 159, 0)  # blue and orange, apart in any colour vision
_FAINTEST = 0.05
EXAMPLE = '"Not bad, but far too long."'


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_length(parser, 20)
    parser.add_argument("text", metavar="TEXT", help="the text, or - for standard input")
    parser.add_argument("--label", help="explain this class's score, not the predicted one's")
    parser.add_argument(
        "--category",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="a categorical column's value",
    )


def run(arguments: Namespace) -> None:
    model = Model.load(model_path(arguments.model))
    text = (
        sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip()
        if arguments.text == "-"
        else arguments.text
    )
    label = class_number(model.about.classes, arguments.label) if arguments.label else None
    categories = _categories(model, arguments.category)
    if model.levels.count_unknown(categories):
        tell("The model has not seen a value given with --category, so it sets no indicator.")
    labels = [label] if label is not None else _labels_given(model, text, categories)
    explanations = [explain(model, text, categories, one) for one in labels]
    first, *others = explanations or [explain(model, text, categories)]
    if not first.contributions:
        tell("The text has no known term with a weight, so this is the intercept's answer.")
    if not labels:
        tell("The text is given no label. This one comes nearest.")
    if arguments.json:
        record = asdict(first)
        if model.targets.is_multi_label and label is None:
            names = [model.about.classes[one] for one in labels]
            record |= {"prediction": names, "others": list(map(asdict, others))}
        return print_json(record)
    _show(first, arguments.n)
    for explanation in others:
        print()
        _show(explanation, arguments.n)
    return None


def _labels_given(model: Model, text: str, categories: dict[str, list[str]]) -> list[int]:
    answers = model.predict([text], categories)
    given = model.targets.cells(answers.classes)[1].tolist()
    return sorted(given, key=lambda label: -answers.probabilities[0, label])


def _show(explanation: Explanation, n_terms: int) -> None:
    print(f"{printable(explanation.label)}, with probability {explanation.probability:.3f}\n")
    Console().print(_coloured(explanation), end="\n\n")
    shown, rest = explanation.contributions[:n_terms], explanation.contributions[n_terms:]
    others = [(f"({len(rest):,} other terms)", sum(amount for _, amount in rest))] if rest else []
    rows = [*shown, *others, ("(intercept)", explanation.intercept), ("(score)", explanation.score)]
    print_table(["term", "contribution"], [(name, f"{amount:+.4f}") for name, amount in rows], [1])


def _categories(model: Model, settings: list[str]) -> dict[str, list[str]]:
    pairs = [setting.partition("=") for setting in settings]
    if settings and not (model.levels.columns and all(equals for _, equals, _ in pairs)):
        raise TermwiseError(
            f"--category takes COLUMN=VALUE, for the model's columns {model.levels.columns}"
        )
    return {
        find_column(model.levels.columns, column, "--category"): [value]
        for column, _, value in pairs
    }


def _coloured(explanation: Explanation) -> Text:
    largest = max((abs(share) for _, share in explanation.pieces), default=0) or 1
    text = Text()
    for piece, share in explanation.pieces:
        strength = abs(share) / largest
        tint = ",".join(
            str(round(255 + (full - 255) * strength**0.5))
            for full in (_FOR if share > 0 else _AGAINST)
        )
        text.append(printable(piece), f"black on rgb({tint})" if strength > _FAINTEST else None)
    return text
