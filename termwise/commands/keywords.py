"""`termwise keywords`: a short list for a mail filter or a search box."""

from argparse import ArgumentParser, Namespace

from termwise.commands.arguments import add_length, add_model, share
from termwise.commands.common import class_number, print_json, print_table, printable, tell
from termwise.errors import TermwiseError
from termwise.explanation.candidates import Evidence
from termwise.explanation.keywords import Step, check_keywords, choose_keywords
from termwise.explanation.phrases import term_pattern
from termwise.features.blocks.stems import StemBlock
from termwise.project.workspace import model_path, study_behind
from termwise.training import Folds

EXAMPLE = "spam --precision 0.95 --format regex"
_LONGEST, _RAREST_STEM = 1000, 10


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_length(parser, 30)
    parser.add_argument("label", metavar="CLASS", help="the class to find")
    parser.add_argument(
        "--precision",
        type=share,
        default=0.9,
        help="the share of matching texts that must be of the class (default: 0.9)",
    )
    parser.add_argument(
        "--format",
        choices=["table", "lines", "regex", "json"],
        default="table",
        help="table: with precision and recall; lines: one keyword a line; regex: one pattern",
    )
    parser.add_argument(
        "--whole-words", action="store_true", help="no stems such as wast*, for a plain search box"
    )


def run(arguments: Namespace) -> None:
    if not (study := study_behind(model_path(arguments.model))):
        raise TermwiseError("keywords are chosen from a project's texts: run `dvc repro` in one")
    classes, rows, witnesses = study.model.about.classes, study.train_rows, study.evidence.witnesses
    label = class_number(classes, arguments.label, "CLASS")
    checked, source = study.test_rows, "test"
    if not checked.labels:
        split = Folds.of(rows, study.params).splits[-1]
        witnesses, checked, source = (
            witnesses.within(split.fitted),
            rows.take(split.held),
            "held-out",
        )
    stems = (
        []
        if arguments.whole_words
        else [StemBlock.learn(study.documents, study.choice.recipe, _RAREST_STEM)]
    )
    evidence = Evidence.of(witnesses, study.phrases, stems)
    keywords = choose_keywords(
        evidence, rows, label, arguments.precision, min(arguments.n, _LONGEST)
    )
    if not keywords:
        raise TermwiseError(
            f"no keywords find {classes[label]!r} with a precision of {arguments.precision:.0%}:"
            " lower --precision"
        )
    steps = check_keywords(keywords, checked, classes[label])
    pattern = "(?i)" + "|".join(map(term_pattern, keywords))
    if arguments.json or arguments.format == "json":
        about = {"label": classes[label], "rows": source, "n_rows": len(checked.labels)}
        whole = {"precision": steps[-1].precision, "recall": steps[-1].recall, "regex": pattern}
        return print_json(about | whole | {"keywords": [step._asdict() for step in steps]})
    if arguments.format == "table":
        print_table(
            ["keyword", "matches so far", "precision", "recall"], map(_cells, steps), [1, 2, 3]
        )
    else:
        print(pattern if arguments.format == "regex" else "\n".join(keywords))
    _, matches, precision, recall = _cells(steps[-1])
    return tell(
        printable(
            f"Of {len(checked.labels):,} {source} rows, which did not choose the list, {matches}"
            f" match: precision {precision} and recall {recall} for {classes[label]}."
        )
    )


def _cells(step: Step) -> list[str]:
    shares = ["-" if value is None else f"{value:.1%}" for value in (step.precision, step.recall)]
    return [step.keyword, f"{step.matches:,}", *shares]
