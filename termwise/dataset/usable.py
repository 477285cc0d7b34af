"""The one cleaning of rows: which of a table's rows can be used, and why the others cannot."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from termwise.dataset.columns import Columns, join_texts
from termwise.dataset.dates import read_times
from termwise.dataset.label_cells import LabelCells
from termwise.dataset.label_sets import LabelSet
from termwise.dataset.labels import label_keys
from termwise.dataset.rows import Rows
from termwise.dataset.shaping import rename_labels, rows_where
from termwise.params import DataParams
from termwise.readers.batches import EMPTY_LIST, FILE, SKIPPED, UNANSWERED, UNLABELLED_REASON
from termwise.readers.limits import check_document
from termwise.readers.names import TOTAL_NAMES, normalize_name
from termwise.readers.tables import Table
from termwise.runtime.texts import Texts


@dataclass(frozen=True)
class Usable:
    """Rows that have a text and a label, in the source's order, and not yet grouped."""

    rows: Rows
    # Their cells in the columns of data.group and data.time, or empty ones.
    group_values: Texts
    dates: Texts

    def followed_by(self, other: Usable) -> Usable:
        a, b = self.rows, other.rows
        rows = Rows(
            Texts.concat([a.texts, b.texts]),
            a.labels + b.labels,
            {name: a.categories[name] + b.categories[name] for name in a.categories},
            np.append(a.groups, b.groups),
            np.append(a.positions, b.positions),
            np.append(a.seen, b.seen),
            Texts.concat([a.files, b.files]),
            None if a.times is None or b.times is None else np.append(a.times, b.times),
        )
        values = Texts.concat([self.group_values, other.group_values])
        return Usable(rows, values, Texts.concat([self.dates, other.dates]))


def usable_rows(
    table: Table,
    columns: Columns,
    params: DataParams,
    dropped: Counter[str],
    splits: np.ndarray | None = None,
    *,
    strict: bool,
) -> Usable:
    """Each other row is counted in `dropped`. If `strict`, what `params` name has to occur."""
    first, *others = columns.texts
    texts = Texts.of(join_texts(table, columns.texts)) if others else table[first].stripped()
    sizes, empty = texts.sizes, Texts.repeat("", len(texts))
    check_document(sizes.max(), f"the text of row {sizes.argmax() + 1:,}")
    labels, codes = columns.label_cells(table).distinct()
    keys = np.array(label_keys(labels), object)
    reasons, reason_codes = table.get(UNLABELLED_REASON, empty).distinct()
    if columns.several:
        names = _label_sets(labels, columns.several, params, strict)
        # A blank cell may mean that no label applies, unless a tool has said why it is blank.
        is_excused = np.array(list(map(bool, reasons)))[reason_codes]
        is_unlabelled = (keys == "")[codes] & (is_excused | (not columns.several.blank_is_none))
        if splits is not None and not any(names[code] for code in {*codes[splits == "test"]}):
            is_unlabelled |= splits == "test"  # its labels were withheld
    else:
        cells = ["" if label == EMPTY_LIST else label for label in labels]
        names = rename_labels(cells, params.classes, strict=strict)
        is_blank = [not key for key in label_keys([name or "" for name in names])]
        is_unlabelled = np.array(is_blank)[codes]
    is_dropped = np.array([name is None for name in names])
    is_unlabelled &= ~is_dropped[codes]
    if splits is not None and set(keys[codes[splits == "test"]]) == {"-1"}:
        # As hubs withhold a test set's labels, unless -1 is a class.
        is_unlabelled |= (splits == "test") & ("-1" not in keys[codes[splits != "test"]])

    is_header = (keys == normalize_name(columns.label))[codes]
    header = normalize_name(" ".join(columns.texts))
    is_header[is_header] = [normalize_name(text) == header for text in texts.take(is_header)]
    # A spreadsheet's last row of sums would otherwise become a class.
    is_total = np.zeros(len(texts), bool)
    is_total[-1] = normalize_name(texts[-1]).rstrip(":") in TOTAL_NAMES
    is_total[-1] &= (keys == keys[codes[-1]])[codes].sum() == 1
    faults = {
        "repeating the header": is_header,
        "holding totals": is_total,
        "left out by data.where": ~rows_where(table, params.where, strict=strict),
        "with no split": np.zeros(len(texts), bool) if splits is None else splits == "",
        "with no text": sizes == 0,
        # A task that nobody answered may still hold a label from before the annotation.
        **{
            why: (reason_codes == n) & (is_unlabelled | (why in (SKIPPED, UNANSWERED)))
            for n, why in enumerate(reasons)
            if why
        },
        "with no label": is_unlabelled,
        "left out by data.classes": is_dropped[codes],
    }
    dates, times = table[columns.time] if columns.time else empty, None
    if columns.time:
        # Rows that are dropped may be all that shows whether the day comes first.
        times = np.full(len(texts), np.nan)
        is_data = ~(is_header | is_total)
        times[is_data] = read_times(dates.take(is_data), columns.time)
        faults["with no date"] = np.isnan(times)
    usable = np.ones(len(texts), bool)
    for reason, faulty in faults.items():
        dropped[reason] += int((usable & faulty).sum())
        usable &= ~faulty

    kept = np.flatnonzero(usable)
    rows = Rows(
        texts.take(kept),
        np.array(names, object)[codes[kept]].tolist(),
        {key: list(table[name].take(kept).stripped()) for key, name in columns.categorical.items()},
        np.zeros(len(kept), np.uint64),
        kept + 1,
        np.zeros(len(kept), bool),
        table.get(FILE, empty).take(kept),
        None if times is None else times[kept],
    )
    values = table[columns.group] if columns.group else empty
    return Usable(rows, values.take(kept), dates.take(kept))


def _label_sets(
    cells: list[str], several: LabelCells, params: DataParams, strict: bool
) -> list[str | None]:
    """Here data.classes drops a label, and leaves its rows."""
    lists = list(map(several.names, cells))
    old = sorted({name for names in lists for name in names})
    new = dict(zip(old, rename_labels(old, params.classes, strict=strict), strict=True))
    return [LabelSet(filter(None, map(new.get, names))) for names in lists]
