"""The confusion matrix."""

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from termwise.findings import Evaluation, Findings
from termwise.presentation.figures.fonts import fit_text, measure_text
from termwise.presentation.figures.style import (
    BLUE,
    GRAY,
    GRID_COLOR,
    NARROW_WIDTH,
    ORANGE,
    TEXT_COLOR,
    Margins,
    create_figure,
)
from termwise.presentation.wording import scored_texts

_MAX_CLASSES = 80
_MAX_NAME_WIDTH = 330
_DIGIT_WIDTH = 0.64  # as a share of the font size
_MIN_FONT_SIZE, _MAX_FONT_SIZE = 8, 26  # of a count; one that needs a smaller size is left out


def plot_confusion_matrix(findings: Findings) -> Figure:
    evaluation = findings["evaluation"]
    shown = _select_classes(evaluation)
    notes = [
        f"On {scored_texts(evaluation)}. Blue is right and orange is wrong;"
        " the deeper the colour, the larger the share of the actual class."
    ]
    if len(shown) < len(evaluation["classes"]):
        notes.append(
            f"Only the {len(shown)} of {len(evaluation['classes']):,} classes"
            " with the most mistakes are shown."
        )

    cell_size = max(360 // len(shown), 60 if len(shown) <= 10 else 40 if len(shown) <= 25 else 20)
    font_size, matrix_size = (18 if cell_size >= 40 else 15), cell_size * len(shown)
    names = [fit_text(evaluation["classes"][label], font_size, _MAX_NAME_WIDTH) for label in shown]
    name_width = max(measure_text(name, font_size) for name in names)
    is_rotated = name_width > cell_size - 8
    width = max(NARROW_WIDTH, round(name_width + matrix_size + 110))
    left = round((width - matrix_size + name_width + 40) / 2)
    bottom = round(name_width if is_rotated else font_size) + 76
    margins = Margins(left, width - left - matrix_size, top=10, bottom=bottom)
    figure = create_figure("Confusion matrix", notes, (width, 10 + matrix_size + bottom), margins)

    limits = -0.5, len(shown) - 0.5
    axes = figure.add_subplot(xlim=limits, ylim=limits[::-1], frame_on=False)
    axes.grid(False)
    axes.tick_params(length=0, pad=10, labelsize=font_size, labelcolor=TEXT_COLOR)
    axes.set_xticks(range(len(shown)), names, rotation=90 * is_rotated)
    axes.set_yticks(range(len(shown)), names)
    axes.set_xlabel("Predicted", color=GRAY)
    axes.set_ylabel("Actual", color=GRAY)
    edges = np.arange(len(shown) + 1) - 0.5
    for draw_lines in (axes.hlines, axes.vlines):
        draw_lines(edges, *limits, color=GRID_COLOR, linewidth=1, clip_on=False)
    _draw_cells(axes, evaluation, shown, cell_size)
    return figure


def _draw_cells(axes: Axes, evaluation: Evaluation, shown: list[int], cell_size: int) -> None:
    index_of = {label: index for index, label in enumerate(shown)}
    for actual, predicted, row_count in evaluation["confusion"]:
        if actual not in index_of or predicted not in index_of:
            continue
        x, y = index_of[predicted], index_of[actual]
        # The square root keeps a few errors visible beside a full diagonal.
        alpha = (row_count / evaluation["by_class"][actual]["support"]) ** 0.5
        color = (*to_rgb(BLUE if actual == predicted else ORANGE), alpha)
        axes.add_artist(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=color))
        text = f"{row_count:,}"
        fitting_size = (cell_size - 4) / (_DIGIT_WIDTH * len(text))
        font_size = int(min(fitting_size, max(12, cell_size / 2.6), _MAX_FONT_SIZE))
        if font_size >= _MIN_FONT_SIZE:
            text_color = "white" if alpha > 0.7 else TEXT_COLOR
            axes.text(x, y, text, ha="center", va="center_baseline", size=font_size, c=text_color)


def _select_classes(evaluation: Evaluation) -> list[int]:
    """Return the indices of the classes with the most errors, in ascending order."""
    error_counts = Counter(dict.fromkeys(range(len(evaluation["classes"])), 0))
    for actual, predicted, row_count in evaluation["confusion"]:
        if actual != predicted:
            error_counts.update({actual: row_count, predicted: row_count})
    return sorted(label for label, _ in error_counts.most_common(_MAX_CLASSES))
