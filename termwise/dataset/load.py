"""Turn `data.*` into training rows, test rows and an audit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from termwise.dataset.audit import Audit, Origin, make_audit, origin_notes
from termwise.dataset.columns import Columns, find_columns, note_spills
from termwise.dataset.groups import chaining_rows, count_groups, link_groups
from termwise.dataset.label_cells import LabelCells, as_list, find_label_cells
from termwise.dataset.label_sets import all_names, renamed
from termwise.dataset.labels import check_labels, label_keys, merge_spellings
from termwise.dataset.near_copies import Sketches
from termwise.dataset.rows import Rows, content_order, pick
from termwise.dataset.source import pop_splits, read_source, supplied_test_rows
from termwise.dataset.splits import choose_test_rows, latest_rows
from termwise.dataset.usable import Usable, usable_rows
from termwise.errors import TermwiseError
from termwise.params import Auto, DataParams
from termwise.readers.batches import FILE, Context, count_rows
from termwise.readers.tables import Table
from termwise.runtime.texts import Texts


@dataclass(frozen=True)
class Corpus:
    train: Rows
    test: Rows
    audit: Audit


@dataclass(frozen=True)
class Labelled:
    """Every usable row of a source, in its order."""

    rows: Rows
    origin: Origin

    @property
    def notes(self) -> list[str]:
        return origin_notes(self.origin)


def load_corpus(params: DataParams, seed: int) -> Corpus:
    context, dropped = Context(params), Counter[str]()
    table = read_source(params.source, "data.source", context)
    splits = pop_splits(table, params, context)
    training = np.flatnonzero(splits != "test")
    columns = find_columns({name: cells.take(training) for name, cells in table.items()}, context)
    columns = _with_label_cells(columns, table, context, training)
    note_spills(table, columns, context)
    usable = usable_rows(table, columns, params, dropped, splits, strict=True)
    usable_splits = splits[usable.rows.positions - 1]
    _require_rows((usable_splits != "test").sum(), columns, dropped)
    if "test" in splits and "test" not in usable_splits:
        context.note("None of the supplied test rows can be used.")
    is_test = supplied_test_rows(usable_splits, bool(params.test_source), context)
    if params.test_source:
        test = _read_test_source(params, columns, context, dropped)
        is_test = np.append(is_test, np.ones(len(test.dates), bool))
        usable = usable.followed_by(test)
    return _make_corpus(usable, is_test, _origin(columns, dropped, context), params, seed)


def load_labelled(params: DataParams, known: Sequence[str] = ()) -> Labelled:
    """Rows to score a model on. No split is made, and a class may be missing or alone."""
    context, dropped = Context(params), Counter[str]()
    table = read_source(params.source, "data.source", context)
    pop_splits(table, params.model_copy(update={"test_source": None, "time": None}), context)
    columns = _with_label_cells(find_columns(table, context), table, context, known=known)
    note_spills(table, columns, context)
    usable = usable_rows(table, columns, params, dropped, strict=False)
    _require_rows(len(usable.rows.labels), columns, dropped)
    rows, origin = usable.rows, _origin(columns, dropped, context)
    sketches = Sketches.of(rows.texts)
    repeats = link_groups(sketches.hashes, usable.group_values)
    groups = sketches.join(np.arange(len(repeats)), repeats)
    classes = merge_spellings(rows.labels, [])
    origin["merged_labels"] = _merged(classes)
    return Labelled(replace(rows, labels=renamed(rows.labels, classes), groups=groups), origin)


def corpus_of(
    texts: Sequence[str],
    labels: Sequence[str],
    categories: Mapping[str, Sequence[str]],
    groups: Sequence[str] | None,
    text_columns: list[str],
    multi_label: Auto | bool = "auto",
    *,
    are_lists: bool = False,
) -> Corpus:
    """Training rows that are in memory already, cleaned just as a source's are."""
    if not len(texts):
        raise TermwiseError("there are no rows to learn from: give some texts and their labels")
    categorical = {name: f"category {name}" for name in categories}
    cells = {"text": texts, "label": labels} | ({"group": groups} if groups else {})
    cells |= {categorical[name]: values for name, values in categories.items()}
    table = {name: Texts.of(values) for name, values in cells.items()}
    columns = Columns(["text"], ["label"], "group" if groups else None, None, categorical)
    params, dropped = DataParams(test_size=0, multi_label=multi_label), Counter[str]()
    context = Context(params)
    if are_lists:
        columns = replace(columns, several=LabelCells(blank_is_none=False))
    else:
        columns = _with_label_cells(columns, table, context)
    usable = usable_rows(table, columns, params, dropped, strict=False)
    if not usable.rows.labels:
        raise TermwiseError("no row has both a text and a label")
    origin = _origin(replace(columns, texts=text_columns, labels=[]), dropped, context)
    corpus = _make_corpus(usable, np.zeros(len(usable.dates), bool), origin, params, 0)
    corpus.audit["label_column"] = columns.label
    return corpus


def _with_label_cells(
    columns: Columns,
    table: Table,
    context: Context,
    rows: np.ndarray | None = None,
    known: Sequence[str] = (),
) -> Columns:
    cells = columns.label_cells(table)
    cells = cells if rows is None else cells.take(rows)
    if len(columns.labels) > 1 and context.options.multi_label is not False:
        is_several = context.options.multi_label is True or any(map(as_list, cells.distinct()[0]))
        return replace(columns, several=LabelCells(blank_is_none=False) if is_several else None)
    return replace(columns, several=find_label_cells(cells, columns.label, context, known))


def _read_test_source(
    params: DataParams, columns: Columns, context: Context, dropped: Counter[str]
) -> Usable:
    source = str(params.test_source)
    table = read_source(source, "data.test_source", context)
    name = Path(source).name
    inner = table.get(FILE)
    table[FILE] = (
        Texts.of(f"{name}/{file}" for file in inner)
        if inner
        else Texts.repeat(name, count_rows(table))
    )
    test = usable_rows(table, columns.matched(table), params, dropped, strict=False)
    if not test.rows.labels:
        raise TermwiseError("data.test_source has no row with both a text and a label")
    return test


def _require_rows(n_rows: int, columns: Columns, dropped: Counter[str]) -> None:
    if not n_rows:
        counts = ", ".join(f"{n:,} {reason}" for reason, n in (+dropped).items())
        raise TermwiseError(
            f"no row is left with both a text in {' or '.join(map(repr, columns.texts))} and a"
            f" label in {columns.label!r} (dropped: {counts}): check the keys under data"
        )


def _origin(columns: Columns, dropped: Counter[str], context: Context) -> Origin:
    return Origin(
        text_columns=columns.texts,
        label_column=columns.label,
        split="",
        dropped=dict(+dropped),
        merged_labels={},
        notes=context.notes,
    )


def _make_corpus(
    usable: Usable, is_test: np.ndarray, origin: Origin, params: DataParams, seed: int
) -> Corpus:
    """`is_test` marks the test rows that were supplied, if any."""
    rows, values = usable.rows, usable.group_values
    sketches = Sketches.of(rows.texts)
    hashes = sketches.hashes
    origin["split"] = "supplied with the data" if is_test.any() else "data.test_size is 0"
    if not is_test.any() and rows.times is not None and params.test_size:
        is_test = latest_rows(rows.times, params.test_size)
        start = min(usable.dates.take(rows.times == rows.times[is_test].min())).strip()
        origin["split"] = f"the latest {is_test.mean():.0%}, from {start}"
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    if (chaining := chaining_rows(hashes[train], values.take(train))).any():
        origin["dropped"]["repeating a text of another data.group"] = int(chaining.sum())
        train = train[~chaining]
    labels = pick(rows.labels, train)
    check_labels(renamed(labels, merge_spellings(labels, [])), origin["label_column"])

    if len(test):
        both = np.append(train, test)
        copies = sketches.join(both, hashes[both])
        rows.seen[test] = np.isin(copies[len(train) :], copies[: len(train)])
        rows.groups[test] = link_groups(copies[len(train) :], values.take(test))
        _note_shared_groups(values, train, test, origin["notes"])
    elif params.test_size:
        rows.groups[train] = sketches.join(train, link_groups(hashes[train], values.take(train)))
        names = list(set(all_names(labels)))
        keys = renamed(labels, dict(zip(names, label_keys(names), strict=True)))
        is_test = choose_test_rows(keys, rows.groups[train], params.test_size, seed)
        train, test = train[~is_test], train[is_test]
        origin["split"] = f"a stratified {is_test.mean():.0%}, by seed {seed}"
    # The training rows are grouped by themselves, so that the test rows have no say in the folds.
    repeats = link_groups(hashes[train], values.take(train))
    rows.groups[train] = sketches.join(train, repeats)
    n_near_copies = count_groups(repeats) - count_groups(rows.groups[train])

    classes = merge_spellings(pick(rows.labels, train), pick(rows.labels, test))
    origin["merged_labels"] = _merged(classes)
    rows = replace(rows, labels=renamed(rows.labels, classes))
    order = content_order(rows, hashes)
    train, test = order[np.isin(order, train)], order[np.isin(order, test)]
    splits = rows.take(train), rows.take(test)
    return Corpus(
        *splits, make_audit(origin, *splits, hashes[np.append(train, test)], n_near_copies)
    )


def _merged(classes: dict[str, str]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for spelling in sorted(classes):
        spellings.setdefault(classes[spelling], []).append(spelling)
    return {name: found for name, found in sorted(spellings.items()) if len(found) > 1}


def _note_shared_groups(
    values: Texts, train: np.ndarray, test: np.ndarray, notes: list[str]
) -> None:
    values = values.stripped()
    _, codes = values.distinct()
    if n_rows := (np.isin(codes[test], codes[train]) & (values.sizes[test] > 0)).sum():
        notes.append(f"Test rows whose data.group also has training rows: {n_rows:,}.")
