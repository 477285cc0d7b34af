"""`termwise evaluate`: how well the saved model does on a labelled file."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from termwise.commands.arguments import add_length, add_model, share
from termwise.commands.common import print_json, print_table, printable, tell
from termwise.commands.reading import (
    add_reading,
    models_columns,
    named_texts,
    reading_params,
    speaking_of_flags,
    tell_notes,
)
from termwise.dataset.label_sets import all_names, are_sets, renamed
from termwise.dataset.labels import label_keys
from termwise.dataset.load import load_labelled
from termwise.dataset.near_copies import Sketches
from termwise.dataset.rows import Rows
from termwise.errors import TermwiseError
from termwise.model import Model
from termwise.params import DataParams, Params
from termwise.project.lock import locked_params
from termwise.project.workspace import model_path, project_of, study_behind
from termwise.readers.batches import Context
from termwise.readers.names import normalize_name
from termwise.readers.tables import stream_table
from termwise.runtime.phrases import counted, some
from termwise.runtime.texts import Texts
from termwise.scoring.baseline import class_shift
from termwise.scoring.intervals import share_interval
from termwise.scoring.predictions import Predictions

EXAMPLE = "march.csv --threshold 0.8"
_VERDICTS = {"better": "better than", "unclear": "not clearly better than", "worse": "worse than"}


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_length(parser, 10)
    parser.add_argument("file", metavar="FILE", help="labelled texts, in any input format")
    parser.add_argument("--label", action="append", help="the label column; repeat for 0/1 columns")
    parser.add_argument("--group", help="a column whose rows are related, such as the author")
    parser.add_argument(
        "--where",
        type=_condition,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="score only the rows that have this value; repeat for several",
    )
    parser.add_argument(
        "--threshold", type=share, help="also score the answers with at least this probability"
    )
    add_reading(parser)


def run(arguments: Namespace) -> None:
    model = Model.load(path := model_path(arguments.model))
    study, root = study_behind(path), project_of(path)
    params = locked_params(root) if root else Params()
    with speaking_of_flags():
        labelled = load_labelled(_data_params(arguments, model, params.data), model.about.classes)
    tell_notes(labelled.notes)
    rows = _in_models_spelling(labelled.rows, model, labelled.origin["label_column"])
    try:
        train = study.train_rows if study else None
    except TermwiseError as error:
        tell(f"The rows cannot be compared with the training rows, because {error}.")
        train = None
    if train:
        rows = replace(rows, seen=_copies(rows, train))

    scored = Predictions.on_test(model, rows)
    report: dict[str, Any] = dict(scored.evaluate(params.cv.metric))
    del report["rows"], report["curves"]
    unknown = Counter(label for label in all_names(rows.labels) if label not in model.about.classes)
    report |= {
        "c": model.about.c,
        "n_terms": len(model.features),
        "unseen_labels": dict(unknown.most_common()),
        "n_seen": report["n_seen"] if train else None,
        "shift": class_shift(train, rows) if train else None,
        "accepted": None if arguments.threshold is None else _accepted(scored, arguments.threshold),
    }
    if arguments.json:
        print_json(report)
    else:
        print(*map(printable, _sentences(report)), "", sep="\n")
        _show_classes(report, arguments.n)


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not (column and equals):
        raise ArgumentTypeError("use COLUMN=VALUE")
    return column, value


def _data_params(arguments: Namespace, model: Model, studied: DataParams) -> DataParams:
    """As the study read its source, so far as the file has the same columns. Flags come first."""
    keys: dict[str, Any] = {"source": arguments.file, "split": None, "classes": studied.classes}
    keys["multi_label"] = model.targets.is_multi_label or (studied.multi_label and "auto")
    given = arguments.label[0] if len(arguments.label or []) == 1 else arguments.label
    usual = {"text": named_texts(model) or "auto", "label": given or studied.label}
    context = Context(reading_params(arguments, **keys, **usual))
    present = set(map(normalize_name, next(stream_table(Path(arguments.file), context), {})))

    def has(name: str | None) -> bool:
        return normalize_name(name or "") in present

    texts, categorical = models_columns(model, present)
    labels = [(studied.label, studied.label_columns)]
    if model.targets.is_multi_label:
        labels.append((model.about.classes, model.about.classes))
    where: dict[str, list[str]] = {}
    for column, value in arguments.where:
        where.setdefault(column, []).append(value)
    return reading_params(
        arguments,
        **keys,
        text=texts or "auto",
        label=given or next((own for own, names in labels if all(map(has, names))), "auto"),
        group=arguments.group or (studied.group if has(studied.group) else None),
        categorical=categorical,
        where={name: values for name, values in studied.where.items() if has(name)} | where,
    )


def _in_models_spelling(rows: Rows, model: Model, column: str) -> Rows:
    classes = model.about.classes
    known = dict(zip(label_keys(classes), classes, strict=True))
    if are_sets(rows.labels) and not model.targets.is_multi_label:
        raise TermwiseError(
            f"the rows have several labels in {column!r}, and the model gives each text one class:"
            " give each row one label"
        )
    names = sorted(set(all_names(rows.labels)))
    keys = label_keys(names)
    if names and known.keys().isdisjoint(keys):
        found = some((repr(name[:30]) for name in names), 5)
        raise TermwiseError(
            f"the labels in column {column!r} are {found}, and the model's classes are"
            f" {some(map(repr, classes), 5)}: rename them, or set --label"
        )
    spellings = {name: known.get(key, name) for name, key in zip(names, keys, strict=True)}
    return replace(rows, labels=renamed(rows.labels, spellings))


def _copies(rows: Rows, train: Rows) -> np.ndarray:
    """A mask of the rows whose text is a copy or a near-copy of a training text."""
    texts, n_train = Texts.concat([train.texts, rows.texts]), len(train.labels)
    sketches = Sketches.of(texts)
    families = sketches.join(np.arange(len(texts)), sketches.hashes)
    return np.isin(families[n_train:], families[:n_train])


def _accepted(scored: Predictions, threshold: float) -> dict[str, Any]:
    rows = scored.confidence >= threshold
    hits, groups = scored.is_right[rows], scored.rows.groups[rows]
    return {
        "threshold": threshold,
        "coverage": float(rows.mean()),
        "precision": float(hits.mean()) if rows.any() else None,
        "interval": share_interval(hits, groups) if rows.any() else None,
    }


def _sentences(report: dict[str, Any]) -> Iterator[str]:
    baseline, accepted = report["baseline"], report["accepted"]
    is_multi_label = "micro_f1" in report
    right = "exactly right" if is_multi_label else "right"
    if is_multi_label:
        yield f"Micro-F1 is {report['micro_f1']:.1%} {_within(report['micro_f1_interval'])}."
    yield (
        f"The model is {right} on {report['accuracy']:.1%} of {counted(report['n_rows'], 'row')}"
        f" {_within(report['interval'])}. Macro-F1 is {report['macro_f1']:.1%}."
    )
    metric, how = "accuracy", f"always answering “{baseline['label']}”"
    if baseline["metric"] != "accuracy":
        metric = baseline["metric"].replace("_f1", "-F1")
        how = "the best constant answer" if is_multi_label else "guessing"
    yield f"Its {metric} is {_VERDICTS[baseline['verdict']]} the {baseline['score']:.1%} of {how}."
    if unknown := report["unseen_labels"]:
        names = some(f"{name} ({n:,})" for name, n in unknown.items())
        yield f"Labels that the model has never seen, whose rows count as mistakes: {names}."
    if n_seen := report["n_seen"]:
        unseen = report["unseen_accuracy"]
        rest = "" if unseen is None else f" Without them, it is {right} on {unseen:.1%}."
        yield f"Rows that repeat or nearly repeat a training text: {n_seen:,}.{rest}"
    if shift := report["shift"]:
        moves = (f"{c['name']} from {c['train_share']:.1%} to {c['test_share']:.1%}" for c in shift)
        yield f"The mix of classes has moved since training: {some(moves, 4)}."
    for band in report["bands"]:
        if band["verdict"] != "true":
            yield (
                f"Its {counted(band['n_rows'], 'answer')} with a probability of about"
                f" {band['probability']:.0%} are right {band['accuracy']:.0%} of the time."
            )
    if accepted and accepted["coverage"]:
        yield (
            f"A threshold of {accepted['threshold']:g} accepts {accepted['coverage']:.1%} of the"
            f" answers, and {accepted['precision']:.1%} of those are right"
            f" {_within(accepted['interval'])}."
        )
    elif accepted:
        yield f"A threshold of {accepted['threshold']:g} accepts no answer."


def _within(interval: tuple[float, float]) -> str:
    return "(95% interval {:.1%} to {:.1%})".format(*interval)


def _show_classes(report: dict[str, Any], n_shown: int) -> None:
    classes = [one for one in report["by_class"][: len(report["classes"])] if one["support"]]
    worst = sorted(classes, key=lambda one: one["f1"])[:n_shown]
    scores = ["precision", "recall", "f1"]
    print_table(
        ["class", *scores, "rows"],
        ([c["name"], *(f"{c[name]:.3f}" for name in scores), f"{c['support']:,}"] for c in worst),
        [1, 2, 3, 4],
    )
    if len(worst) < len(classes):
        print(f"These are the worst {len(worst):,} of {len(classes):,} classes: -n lists more.")
