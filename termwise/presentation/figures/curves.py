"""Line charts, side by side in one figure."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from termwise.presentation.charts import Chart, Mark
from termwise.presentation.figures.style import (
    BLUE,
    GRAY,
    NARROW_WIDTH,
    ORANGE,
    WIDE_WIDTH,
    add_chart_axes,
    add_legend,
    create_figure,
    set_log_scale,
)

_LINE_STYLES = [(BLUE, "o", "-"), (ORANGE, "s", "--")]  # color, marker and line, by series
_MAX_MARKERS = 30


def plot_curves(*charts: Chart, title: str = "") -> Figure:
    size = (NARROW_WIDTH, 460) if len(charts) == 1 else (WIDE_WIDTH, 420)
    figure = create_figure(title or charts[0]["title"], [charts[0]["note"]], size)
    labels = [
        (chart["x"]["name"] + (" (log scale)" if chart["is_log"] else ""), chart["y_label"])
        for chart in charts
    ]
    for axes, chart in zip(add_chart_axes(figure, labels), charts, strict=True):
        _draw_chart(axes, chart)
    return figure


def _draw_chart(axes: Axes, chart: Chart) -> None:
    x_values, lines, mark = chart["x"]["values"], chart["lines"], chart["mark"]
    handles = [
        axes.errorbar(
            x_values,
            line["values"],
            line.get("errors"),
            fmt=marker + line_style if len(x_values) <= _MAX_MARKERS else line_style,
            color=color,
            capsize=6,
            elinewidth=1.5,
            zorder=3 - index / 2,  # the first series on top
        ).lines[0]
        for index, (line, (color, marker, line_style)) in enumerate(
            zip(lines, _LINE_STYLES, strict=False)
        )
    ]
    if len(lines) > 1:
        add_legend(axes, handles, [line["name"] for line in lines])
    if lines[0]["unit"] == "percent":
        axes.yaxis.set_major_formatter(_format_percent)
    else:
        axes.set_ylim(0, 1.08 * max(lines[0]["values"]) or 1)
    if chart["is_log"]:
        x_range = [*x_values, mark.x] if mark else x_values
        set_log_scale(axes, "x", min(x_range), max(x_range))
    else:
        axes.set_xlim(0, 1.02)
        axes.xaxis.set_major_formatter(_format_percent)
    if mark:
        _draw_mark(axes, mark)


def _draw_mark(axes: Axes, mark: Mark) -> None:
    """Draw a dotted vertical line, labeled at the bottom on the side that has more space."""
    axes.axvline(mark.x, color=GRAY, linewidth=1.5, linestyle=":")
    transform = axes.get_xaxis_transform()
    is_on_right = transform.transform((mark.x, 0))[0] > axes.bbox.intervalx.mean()
    axes.annotate(
        mark.text,
        (mark.x, 0),
        xycoords=transform,
        xytext=(-10 if is_on_right else 10, 14),
        textcoords="offset points",
        ha="right" if is_on_right else "left",
    )


def _format_percent(share: float, _position: object) -> str:
    return f"{100 * share:.4g}%" if 0 <= round(share, 9) <= 1 else ""
