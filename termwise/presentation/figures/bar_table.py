"""Tables of text columns, with a horizontal bar in each row."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from termwise.presentation.figures.fonts import fit_text
from termwise.presentation.figures.style import FONT_SIZE, GRAY, TEXT_COLOR

ROW_HEIGHT = 25
_BAR_HEIGHT, _HEADING_FONT_SIZE = 20, 15
_BASELINE_OFFSET = 6  # below the center of a row


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    x: float  # of the aligned edge, in points from the left of the table
    alignment: Literal["left", "right"] = "right"
    max_width: float = 230
    font_size: float = FONT_SIZE
    color: str = TEXT_COLOR


class Bars(NamedTuple):
    x: float  # where they start
    lengths: Sequence[float]  # in points
    colors: str | Sequence[str]


def add_table_axes(figure: Figure) -> Axes:
    """Add an axes whose units are points from its top left corner. It can hold many tables."""
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.set(xlim=(0, axes.bbox.width), ylim=(axes.bbox.height, 0))
    return axes


def draw_bar_table(
    axes: Axes, origin: tuple[float, float], columns: Sequence[Column], bars: Bars
) -> None:
    """Draw a row of headings and then the rows, each ROW_HEIGHT high, from the corner `origin`."""
    left, top = origin
    centers = [top + ROW_HEIGHT * (row + 1.5) for row in range(len(bars.lengths))]
    axes.barh(centers, bars.lengths, _BAR_HEIGHT, left=left + bars.x, color=bars.colors)
    heading_y = top + ROW_HEIGHT / 2 + _BASELINE_OFFSET
    for heading, cells, x, alignment, max_width, font_size, color in columns:
        axes.text(left + x, heading_y, heading, ha=alignment, size=_HEADING_FONT_SIZE, color=GRAY)
        for y, cell in zip(centers, cells, strict=True):
            text = fit_text(cell, font_size, max_width)
            axes.text(left + x, y + _BASELINE_OFFSET, text, ha=alignment, size=font_size, c=color)
