"""The colors, sizes and layout that all figures share. Lengths are in points, which are pixels."""

import textwrap
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from termwise.presentation.figures.fonts import DEFAULT_FAMILY

# Blue and orange are distinct in every common kind of color blindness.
BLUE, ORANGE = "#0b6aa8", "#c9590a"
LIGHT_BLUE, LIGHT_ORANGE = "#8fbddc", "#f0b68a"  # for bars that have text on them
TEXT_COLOR, GRAY, LIGHT_GRAY, GRID_COLOR = "#1d2733", "#5c6875", "#b9c2cb", "#e2e6ea"
NARROW_WIDTH, WIDE_WIDTH, MARGIN = 880, 1600, 24
FONT_SIZE = 18

_DPI = 72
_TITLE_HEIGHT, _NOTE_LINE_HEIGHT = 70, 25
_MEAN_CHARACTER_WIDTH = 0.54 * FONT_SIZE  # of English text in DEFAULT_FAMILY

RC_PARAMS: dict[Any, Any] = {
    "figure.dpi": _DPI,
    "font.sans-serif": [DEFAULT_FAMILY],
    "font.size": FONT_SIZE,
    "text.color": TEXT_COLOR,
    "text.hinting": "no_hinting",  # faster to draw, and matches `measure_text`
    "text.parse_math": False,  # a term may hold dollar signs
    "axes.axisbelow": True,
    "axes.edgecolor": GRAY,
    "axes.grid": True,
    "axes.labelcolor": TEXT_COLOR,
    "axes.labelpad": 12,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": GRID_COLOR,
    "xtick.color": GRAY,
    "ytick.color": GRAY,
    "xtick.major.pad": 6,
    "ytick.major.pad": 6,
    "legend.borderaxespad": 0.2,
    "legend.frameon": False,
    "lines.linewidth": 2.5,
    "lines.markersize": 8,
    "pdf.fonttype": 42,  # TrueType, which publishers ask for
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "termwise",  # or the ids of elements are random
}


class Margins(NamedTuple):
    """The space around the axes. `top` is measured from below the title and the notes."""

    left: float = 120
    right: float = 40
    top: float = 34
    bottom: float = 78


def create_figure(
    title: str,
    notes: Sequence[str],
    size: tuple[float, float],
    margins: Margins = Margins(),  # noqa: B008
) -> Figure:
    """Return a figure without axes. `size` is its width, and its height below the notes."""
    width, body_height = size
    lines = textwrap.wrap(" ".join(notes), int((width - 2 * MARGIN) / _MEAN_CHARACTER_WIDTH))
    height = round(_TITLE_HEIGHT + _NOTE_LINE_HEIGHT * len(lines) + body_height)
    figure = Figure((width / _DPI, height / _DPI))
    figure.subplots_adjust(
        left=margins.left / width,
        right=1 - margins.right / width,
        top=(body_height - margins.top) / height,
        bottom=margins.bottom / height,
    )
    figure.suptitle(title, x=MARGIN / width, y=1 - 20 / height, ha="left", size=25)
    figure.text(
        MARGIN / width, 1 - 54 / height, "\n".join(lines), va="top", color=GRAY, linespacing=1.2
    )
    return figure


def add_chart_axes(figure: Figure, labels: Sequence[tuple[str, str]]) -> list[Axes]:
    """Add one axes for each (x label, y label), side by side, with compact tick labels."""
    grid = figure.add_gridspec(1, len(labels), wspace=0.22)
    for column, (x_label, y_label) in enumerate(labels):
        axes = figure.add_subplot(grid[column], xlabel=x_label, ylabel=y_label)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(format_number)
    return figure.axes


def add_legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    """Add a legend of one row, above the axes."""
    axes.legend(
        handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=len(labels), **options
    )


def set_log_scale(axes: Axes, name: Literal["x", "y"], low: float, high: float) -> None:
    """Make an axis logarithmic, with limits a little beyond `low` and `high`."""
    axes.set(**{f"{name}scale": "log", f"{name}lim": (low / 1.5, high * 1.5)})
    axis = axes.xaxis if name == "x" else axes.yaxis
    axis.set_major_locator(LogLocator(subs=[1] if high > 30 * low else [1, 2, 5], numticks=9))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(format_number)


def format_number(value: float, _position: object = None) -> str:
    """Format a tick label, with a suffix for thousands and above: 20k."""
    for unit, suffix in [(1e9, "G"), (1e6, "M"), (1e3, "k")]:
        if abs(value) >= unit:
            return f"{value / unit:.4g}{suffix}"
    return f"{value:.4g}".replace("e-0", "e-").replace("-", "−")
