"""The multi-label counterpart of the confusion matrix: scores by label, and confused pairs."""

from matplotlib.figure import Figure

from termwise.findings import Findings
from termwise.presentation.figures.bar_table import (
    ROW_HEIGHT,
    Bars,
    Column,
    add_table_axes,
    draw_bar_table,
)
from termwise.presentation.figures.style import (
    GRID_COLOR,
    LIGHT_BLUE,
    LIGHT_ORANGE,
    MARGIN,
    WIDE_WIDTH,
    Margins,
    create_figure,
)
from termwise.presentation.wording import percent, scored_classes, scored_texts

_MAX_ROWS, _MIN_PAIRS = 40, 10
_BAR_START, _MAX_BAR_LENGTH, _RIGHT_TABLE_START = 513, 230, 808


def plot_label_scores(findings: Findings) -> Figure:
    evaluation = findings["evaluation"]
    scored = scored_classes(evaluation)
    rows = sorted(scored, key=lambda row: -row["support"])[:_MAX_ROWS]
    pairs = findings["mistakes"]["pairs"][: max(len(rows), _MIN_PAIRS)]
    notes = [
        f"On {scored_texts(evaluation)}. Found is recall, and right is precision. A wrong answer"
        " counts once, under the missed and the wrongly given label that the model was surest of."
    ]
    if len(rows) < len(scored):
        notes.append(f"Only the {len(rows)} largest of {len(scored):,} labels are shown.")
    row_count = max(len(rows), len(pairs))
    figure = create_figure(
        "Scores by label, and which labels are confused",
        notes,
        (WIDE_WIDTH, ROW_HEIGHT * (row_count + 1) + 10 + MARGIN),
        Margins(MARGIN, MARGIN, top=10, bottom=MARGIN),
    )
    axes = add_table_axes(figure)
    axes.axhline(ROW_HEIGHT - 1, color=GRID_COLOR, linewidth=1.5)

    columns = [
        Column("label", [row["name"] for row in rows], 0, "left"),
        Column("texts", [f"{row['support']:,}" for row in rows], 316),
        Column("found", [percent(row["recall"]) for row in rows], 406),
        Column("right", [percent(row["precision"]) for row in rows], 496),
        Column("F1", [percent(row["f1"]) for row in rows], _BAR_START + 4, "left"),
    ]
    lengths = [_MAX_BAR_LENGTH * row["f1"] for row in rows]
    draw_bar_table(axes, (0, 0), columns, Bars(_BAR_START, lengths, LIGHT_BLUE))

    counts = [count for _, _, count in pairs]
    columns = [
        Column("missed", [missed for missed, _, _ in pairs], 0, "left"),
        Column("given instead", [predicted for _, predicted, _ in pairs], 256, "left"),
        Column("texts", [f"{count:,}" for count in counts], _BAR_START + 4, "left"),
    ]
    lengths = [_MAX_BAR_LENGTH * count / counts[0] for count in counts]
    draw_bar_table(axes, (_RIGHT_TABLE_START, 0), columns, Bars(_BAR_START, lengths, LIGHT_ORANGE))
    return figure
