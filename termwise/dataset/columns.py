"""Find the text and label columns, where a person would have no doubt."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from termwise.dataset.label_cells import LabelCells, are_flags, flags_as_lists
from termwise.errors import TermwiseError
from termwise.readers import limits
from termwise.readers.batches import FILE, UNLABELLED_REASON, Context
from termwise.readers.names import (
    FILE_COLUMN,
    LABEL_NAMES,
    TEXT_NAMES,
    WEAK_LABEL_NAMES,
    find_column,
    listed,
    normalize_name,
    unnamed,
    words_of,
)
from termwise.runtime.phrases import some
from termwise.runtime.texts import Texts

Cells = Mapping[str, Sequence[str]]

SPILLS = "Rows with more cells in unnamed columns, which were not read"
_SAMPLE_ROWS = 2000
_PROSE_WORDS = 2.5
# From here on lie the scripts that put no spaces between words: Thai, Chinese, Japanese...
_UNSPACED_SCRIPTS = "\u0e00"
# More distinct numbers than a scale from 0 to 10 has are seldom labels.
_SCALE = 11


@dataclass(frozen=True)
class Columns:
    texts: list[str]
    labels: list[str]  # one column, or a 0/1 column for each label
    group: str | None
    time: str | None
    # The name in data.categorical -> the source's spelling of it.
    categorical: dict[str, str]
    several: LabelCells | None = None  # if a text may have several labels

    @property
    def label(self) -> str:
        return some(self.labels, 3)

    def label_cells(self, table: Mapping[str, Texts]) -> Texts:
        return table[self.label] if len(self.labels) == 1 else flags_as_lists(table, self.labels)

    def matched(self, test: Cells) -> Columns:
        """The same columns, as data.test_source spells them."""
        names = _visible(test)

        def find(name: str) -> str:
            if normalize_name(name) not in map(normalize_name, names):
                raise TermwiseError(
                    f"data.test_source has no column {name!r}: its columns are {listed(names)}"
                )
            return find_column(names, name, "data.test_source")

        group, time = self.group and find(self.group), self.time and find(self.time)
        categorical = {key: find(name) for key, name in self.categorical.items()}
        texts, labels = list(map(find, self.texts)), list(map(find, self.labels))
        return Columns(texts, labels, group, time, categorical, self.several)


def find_columns(table: Mapping[str, Texts], context: Context) -> Columns:
    params, names = context.options, _visible(table)
    group = params.group and find_column(names, params.group, "data.group")
    time = params.time and find_column(names, params.time, "data.time")
    categorical = {n: find_column(names, n, "data.categorical") for n in params.categorical}
    named = [] if params.label == "auto" else params.label_columns
    labels = list(dict.fromkeys(find_column(names, name, "data.label") for name in named))
    taken = [*categorical.values(), *labels, time or ""]
    texts = find_text_columns(table, params.text, [*taken, *context.annotated])
    taken += [*texts, group or "", FILE_COLUMN]
    labels = labels or [_find_label(table, [name for name in names if name not in taken], context)]
    for key, features in [("data.text", texts), ("data.categorical", categorical.values())]:
        if label := next((name for name in labels if name in features), None):
            raise TermwiseError(f"{key} cannot include {label!r}, which is the label")
    return Columns(texts, labels, group, time, categorical)


def find_text_columns(
    batch: Cells, wanted: str | Sequence[str], taken: Collection[str] = ()
) -> list[str]:
    """The columns named, or for `auto` the one that holds the texts and is not `taken`."""
    if wanted != "auto":
        names = [wanted] if isinstance(wanted, str) else wanted
        return list(dict.fromkeys(find_column(batch, name, "data.text") for name in names))
    free = [name for name in _visible(batch) if name not in taken]
    if plain := [name for name in free if normalize_name(name) == "text"]:
        return plain
    free = [
        name for name in free if normalize_name(name) not in LABEL_NAMES and _has_words(batch[name])
    ]
    prose = [name for name in free if _is_prose(batch[name])]
    named = [name for name in free if normalize_name(name) in TEXT_NAMES]
    if len(candidates := prose or named or free) != 1:
        raise _doubt(listed(candidates), batch, "text", " (several may be joined)")
    return candidates


def join_texts(batch: Cells, columns: Sequence[str]) -> list[str]:
    """One trimmed text a row, with a line break between columns."""
    parts = [map(str.strip, batch[name]) for name in columns]
    return ["\n".join(filter(None, cells)) for cells in zip(*parts, strict=True)]


def count_spills(table: Cells, used: Collection[str | None]) -> int:
    unread = [Texts.of(table[n]).stripped().sizes > 0 for n in _spilled(table) if n not in used]
    return int(np.any(unread, axis=0).sum())


def note_spills(table: Cells, columns: Columns, context: Context) -> None:
    used = [*columns.texts, *columns.labels, columns.group, columns.time]
    if n_rows := count_spills(table, [*used, *columns.categorical.values()]):
        context.note(f"{SPILLS}: {n_rows:,}.")


def _visible(names: Iterable[str]) -> list[str]:
    return [name for name in names if name not in (FILE, UNLABELLED_REASON)]


def _spilled(table: Cells) -> list[str]:
    """Unnamed and mostly empty columns, such as a badly quoted text spills into."""
    return [
        name
        for index, name in enumerate(_visible(table))
        if name == unnamed(index) and (Texts.of(table[name]).sizes == 0).mean() > 0.5
    ]


def _find_label(table: Mapping[str, Texts], free: list[str], context: Context) -> str:
    plain = [name for name in free if name in context.annotated]
    plain = plain or [name for name in free if normalize_name(name) == "label"]
    candidates = plain or [name for name in free if normalize_name(name) in LABEL_NAMES]
    if not candidates:
        spilled = _spilled(table)
        free = [name for name in free if name not in spilled]
        candidates = [name for name in free if _are_classes(table[name])] or free
        for usual in (LABEL_NAMES, WEAK_LABEL_NAMES):
            if named := [name for name in candidates if usual.intersection(words_of(name))]:
                candidates = named if len(named) == 1 else candidates
                break
    if len(candidates) == 1:
        return candidates[0]
    values = {name: Counter(filter(str.strip, table[name])) for name in candidates[:30]}
    likely = {name: found for name, found in values.items() if not _are_many_numbers(found)}
    shown = (
        f"{name[:60]!r} ({listed((value[:25] for value, _ in found.most_common()), 3)})"
        for name, found in (likely or values).items()
    )
    is_list = sum(map(are_flags, likely.values())) > 1
    hint = ", or list a 0/1 column for each label in it" if is_list else ""
    raise _doubt(", ".join(shown), table, "label", hint)


def _are_classes(cells: Texts) -> bool:
    """Whether a column has few enough values, and enough, to be a label."""
    filled = cells.take(cells.sizes > 0)
    return 2 <= len(filled.distinct()[0]) <= min(limits.MAX_CLASSES, max(len(filled) / 2, 2))


def _are_many_numbers(values: Collection[str]) -> bool:
    """As ids, counts, measurements and dates are."""
    return len(values) > _SCALE and sum(value[0].isdigit() for value in values) > 0.9 * len(values)


def _has_words(cells: Sequence[str]) -> bool:
    return any(not cell.strip().isdecimal() for cell in cells if cell.strip())


def _is_prose(cells: Sequence[str]) -> bool:
    sample = cells[:: len(cells) // _SAMPLE_ROWS + 1]
    texts = [cell[:200] for cell in sample if cell.strip()]
    words = sum(map(_count_words, texts))
    # Classes with long names are few, and texts are many.
    varied = len(set(texts)) > min(len(texts) / 4, 100)
    return varied and words >= _PROSE_WORDS * len(texts) and len(texts) > len(sample) / 20


def _count_words(text: str) -> float:
    unspaced = 0 if text.isascii() else sum(char >= _UNSPACED_SCRIPTS for char in text)
    return sum(word[0].isalpha() for word in text.split()) + unspaced / 2


def _doubt(candidates: str, table: Cells, role: str, hint: str = "") -> TermwiseError:
    if candidates:
        return TermwiseError(
            f"the {role} could be in any of the columns {candidates}: set data.{role}{hint}"
        )
    names = _visible(table)
    remedy = "keep a folder for each class" if FILE_COLUMN in names else "add one"
    key = "data.delimiter to the character between cells" if len(names) == 1 else f"data.{role}"
    return TermwiseError(
        f"no {role} column was found among {listed(names)}: {remedy}, or set {key}"
    )
