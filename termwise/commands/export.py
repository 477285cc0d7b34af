"""`termwise export`: the model's terms, strongest first, for a spreadsheet or another program."""

import sys
import unicodedata
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from termwise.commands.arguments import add_model
from termwise.commands.common import print_json, tell
from termwise.errors import TermwiseError
from termwise.features.blocks.characters import CharacterBlock
from termwise.features.blocks.marks import MarkBlock
from termwise.features.blocks.words import WordBlock
from termwise.features.space import Features
from termwise.features.tokens import token_pattern
from termwise.features.vocabulary import vocabulary_lines
from termwise.model import Model
from termwise.project.workspace import model_path
from termwise.runtime.tables import csv_lines

_ROWS_AT_ONCE = 20_000
EXAMPLE = "--format vocabulary > terms.txt"


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--format",
        choices=["csv", "vocabulary", "sklearn"],
        default="csv",
        help="csv: features and weights; vocabulary: a file for vectorize.vocabulary;"
        " sklearn: JSON arguments for TfidfVectorizer",
    )


def run(arguments: Namespace) -> None:
    model = Model.load(model_path(arguments.model))
    order = np.argsort(-np.abs(model.targets.favoured(model.weights)[1]), stable=True)
    if model.encoder:
        tell("These are the terms alone. The model also has an encoder, which is not exported.")
    if arguments.format == "sklearn":
        if model.about.clean:
            tell("The vectorizer does not clean texts as the `clean` parameters did.")
        print_json(_vectorizer_arguments(model.features, order))
    elif arguments.format == "vocabulary" and arguments.json:
        print_json(model.features.names(order))
    elif arguments.format == "vocabulary":
        print("\n".join(vocabulary_lines(model.features, order, model.about.chosen_on)))
    else:
        columns = ["term", "label", "weight"]
        if len(model.intercepts) > 1:
            columns += [f"weight: {name}" for name in model.about.classes]
        if arguments.json:
            print_json(
                [dict(zip(columns, row, strict=True)) for row in chain(*_rows(model, order))]
            )
        else:
            sys.stdout.writelines(map(csv_lines, chain([[columns]], _rows(model, order))))


def _rows(model: Model, order: np.ndarray) -> Iterator[list[list[Any]]]:
    for start in range(0, len(order), _ROWS_AT_ONCE):
        terms = order[start : start + _ROWS_AT_ONCE]
        labels, weights = model.targets.favoured(model.weights[terms])
        numbers = (
            weights[:, None] if len(model.intercepts) == 1 else np.c_[weights, model.weights[terms]]
        )
        rows = zip(model.features.names(terms), labels.tolist(), numbers.tolist(), strict=True)
        yield [[name, model.about.classes[label], *values] for name, label, values in rows]


def _vectorizer_arguments(features: Features, order: np.ndarray) -> dict[str, Any]:
    """One vectorizer has one analyzer, so these are the word n-grams if there are any."""
    block = features.blocks[0]
    if isinstance(block, MarkBlock) or not isinstance(block, WordBlock | CharacterBlock):
        raise TermwiseError("the model has no word or character n-grams to export")
    kept = order[order < len(block)]
    if len(kept) < len(order):
        tell(f"Left out {len(order) - len(kept):,} features of other kinds.")
    if isinstance(block, WordBlock):
        options, names = {"token_pattern": token_pattern(block.tokens)}, block.names(kept)
    else:
        options, names = {"analyzer": "char_wb"}, list(map("".join, block.ngrams.spell(kept)))
    # scikit-learn only lowers the case, which leaves a dot on İ and composes no accents.
    if at_risk := [
        name for name in names if "i" in name or unicodedata.normalize("NFD", name) != name
    ]:
        tell(
            f"{len(at_risk):,} terms have an i or an accent, and will not match in texts with İ or"
            " decomposed accents, unless you pass preprocessor=termwise.normalize."
        )
    return {**options, "ngram_range": [1, block.ngrams.max_n], "vocabulary": names}
