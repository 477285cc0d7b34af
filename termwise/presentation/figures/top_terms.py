"""The strongest terms for and against each class, as one table of bars for each."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from termwise.dataset.audit import Audit
from termwise.findings import Findings
from termwise.findings.terms import TermRow
from termwise.presentation.figures.bar_table import (
    ROW_HEIGHT,
    Bars,
    Column,
    add_table_axes,
    draw_bar_table,
)
from termwise.presentation.figures.fonts import fit_text
from termwise.presentation.figures.style import (
    GRAY,
    GRID_COLOR,
    LIGHT_BLUE,
    LIGHT_ORANGE,
    MARGIN,
    WIDE_WIDTH,
    Margins,
    create_figure,
)
from termwise.presentation.tables import texts_with
from termwise.presentation.wording import is_multi_label, largest_classes, quoted, reading_notes

_MAX_CLASSES = 81
_TITLE_HEIGHT, _TITLE_FONT_SIZE = 32, 20
_ROW_GAP, _COLUMN_GAP, _COUNT_WIDTH = 20, 36, 76

type WeightedTerms = list[tuple[TermRow, float]]


def plot_top_terms(findings: Findings, audit: Audit) -> Figure:
    class_count = len(findings["class_terms"])
    is_binary = class_count == 2 and not is_multi_label(findings)
    tables = _select_terms(findings, audit, is_binary)
    entries = [entry for table in tables.values() for entry in table]
    notes = [
        "A term for one class counts as much against the other."
        if is_binary
        else "Blue terms (+) speak for the class, and orange ones (−) against it.",
        "The counts are distinct training texts that hold the term, in the class and in others.",
        "The order follows this evidence, and not the effect alone.",
        *reading_notes(findings, (term["term"] for term, _ in entries)),
    ]
    if len(tables) < class_count:
        notes.append(f"Only the {len(tables)} largest of {class_count:,} classes are shown.")

    grid_columns = 2 if class_count in (2, 4) else 3
    grid_rows = math.ceil(len(tables) / grid_columns)
    row_count = max(1, *map(len, tables.values()))
    cell_width = (WIDE_WIDTH - 2 * MARGIN + _COLUMN_GAP) / grid_columns
    cell_height = _TITLE_HEIGHT + ROW_HEIGHT * (row_count + 1) + _ROW_GAP
    figure = create_figure(
        "Top terms for and against each class",
        notes,
        (WIDE_WIDTH, grid_rows * cell_height),
        Margins(MARGIN, MARGIN, top=0, bottom=0),
    )
    axes = add_table_axes(figure)
    max_weight = max((abs(weight) for _, weight in entries), default=0) or 1
    for index, (label, table) in enumerate(tables.items()):
        row, column = divmod(index, grid_columns)
        origin = column * cell_width, row * cell_height + _TITLE_HEIGHT
        _draw_class(axes, origin, cell_width - _COLUMN_GAP, label, table, max_weight)
    return figure


def _select_terms(findings: Findings, audit: Audit, is_binary: bool) -> dict[str, WeightedTerms]:
    """Return each class's supporting and then opposing terms: fewer, the more classes there are."""
    class_count = len(findings["class_terms"])
    if is_binary:  # the terms against one class are the terms for the other
        supporting, opposing = 20, 0
    else:
        supporting, opposing = (
            (10, 5) if class_count <= 9 else (6, 3) if class_count <= 30 else (4, 2)
        )
    shown = largest_classes(audit, _MAX_CLASSES)
    return {
        row["name"]: [
            (findings["terms"][index], weight)
            for index, weight in row["supporting"][:supporting]
            + [(index, -abs(weight)) for index, weight in row["opposing"][:opposing]]
        ]
        for row in findings["class_terms"]
        if row["name"] in shown
    }


def _draw_class(
    axes: Axes,
    origin: tuple[float, float],
    width: float,
    label: str,
    table: WeightedTerms,
    max_weight: float,
) -> None:
    left, top = origin
    title = fit_text(quoted(label), _TITLE_FONT_SIZE, width)
    axes.text(left, top - 10, title, size=_TITLE_FONT_SIZE)
    axes.hlines(top, left, left + width, color=GRID_COLOR, linewidth=1.5)
    if not table:
        axes.text(left, top + ROW_HEIGHT, "No term stands out for this class.", color=GRAY)
        return
    text_width = width - 2 * _COUNT_WIDTH  # shared by the terms and the bars
    bar_start = 0.55 * text_width + 12
    weights = [weight for _, weight in table]
    inside, outside = zip(*(texts_with(term, label) for term, _ in table), strict=True)
    effects = [f"{weight:+#.3g}".replace("-", "−") for weight in weights]
    count_style: dict[str, Any] = {"font_size": 16, "color": GRAY}
    columns = [
        Column("", [term["term"] for term, _ in table], bar_start - 10, max_width=bar_start - 10),
        Column("effect", effects, bar_start + 4, "left", font_size=15),
        Column("in class", [f"{count:,}" for count in inside], width - _COUNT_WIDTH, **count_style),
        Column("others", [f"{count:,}" for count in outside], width, **count_style),
    ]
    bars = Bars(
        bar_start,
        [max(1, (text_width + 8 - bar_start) * abs(weight) / max_weight) for weight in weights],
        [LIGHT_BLUE if weight > 0 else LIGHT_ORANGE for weight in weights],
    )
    draw_bar_table(axes, origin, columns, bars)
