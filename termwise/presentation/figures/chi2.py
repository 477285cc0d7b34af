"""Chi-squared: its distribution over the features, and its relation to the terms' weights."""

from itertools import chain

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from termwise.findings import Findings
from termwise.presentation.figures.fonts import fit_text, measure_text
from termwise.presentation.figures.style import (
    BLUE,
    FONT_SIZE,
    LIGHT_GRAY,
    ORANGE,
    TEXT_COLOR,
    WIDE_WIDTH,
    add_chart_axes,
    add_legend,
    create_figure,
    set_log_scale,
)
from termwise.presentation.wording import is_multi_label, reading_notes
from termwise.runtime.phrases import counted

_CHI2_LABEL = "Chi-squared (log scale)"
_MIN_CHI2 = 0.1  # a log axis cannot reach zero
_MAX_CANDIDATES, _MAX_ANNOTATIONS, _MAX_ANNOTATION_WIDTH = 80, 45, 260
_ANNOTATION_HEIGHT = 21


def plot_chi2_histograms(findings: Findings) -> Figure:
    scores, p_values = findings["chi2_histogram"], findings["p_value_histogram"]
    notes = [
        f"Over {counted(sum(scores['counts']), 'candidate feature')}. A grey bar holds any scores"
        f" below {scores['edges'][1]:g}. Terms that tell the classes apart pile up near p = 0;"
        " rare terms share a few p-values, which makes spikes."
    ]
    figure = create_figure("Chi-squared and its p-values", notes, (WIDE_WIDTH, 420))
    score_axes, p_value_axes = add_chart_axes(
        figure, [(_CHI2_LABEL, "Terms (log scale)"), ("p-value", "Terms")]
    )

    edges = scores["edges"][1:]
    first_edge = edges[0] ** 2 / edges[1]
    score_axes.stairs(scores["counts"][:1], [first_edge, edges[0]], fill=True, color=LIGHT_GRAY)
    score_axes.stairs(scores["counts"][1:], edges, fill=True, color=BLUE)
    set_log_scale(score_axes, "x", first_edge, edges[-1])
    set_log_scale(score_axes, "y", 1, max(scores["counts"]))  # or the few high scores are invisible

    p_value_axes.stairs(p_values["counts"], p_values["edges"], fill=True, color=BLUE)
    p_value_axes.set_xlim(0, 1)
    return figure


def plot_chi2_against_weight(findings: Findings) -> Figure:
    terms, classes = findings["terms"], [row["name"] for row in findings["class_terms"]]
    listed = np.array([(term["chi2"], term["weight"]) for term in terms]).reshape(-1, 2)
    sample = np.array(findings["cloud"]).reshape(-1, 2)
    for points in (listed, sample):
        points[:, 0] = points[:, 0].clip(_MIN_CHI2)
    scores = np.append(listed[:, 0], sample[:, 0])
    # `terms` is sorted by weight. Its first entries alternate with the highest by chi-squared.
    rankings = zip(range(len(terms)), np.argsort(-listed[:, 0], stable=True).tolist(), strict=True)
    candidates = list(dict.fromkeys(chain.from_iterable(rankings)))[:_MAX_CANDIDATES]
    notes = [
        "Chi-squared says how unevenly a term is spread over the classes. Its weight is its whole"
        " effect on the score. A grey dot is one feature, which may be part of a word.",
        *([f"Scores below {_MIN_CHI2} are drawn there."] if _MIN_CHI2 in scores else []),
        *reading_notes(findings, (terms[index]["term"] for index in candidates)),
    ]
    if len(classes) == 2 and not is_multi_label(findings):
        y_label, is_negative = "Weight", listed[:, 1] < 0
        series = [
            (f"for {classes[1]}", listed[~is_negative], BLUE),
            (f"for {classes[0]}", listed[is_negative], ORANGE),
        ]
    else:
        y_label = "Weight for the class that the term favours most"
        series = [("the top terms", listed, BLUE)]
    series.append(("a sample of the model's features", sample, LIGHT_GRAY))

    figure = create_figure("Chi-squared against weight", notes, (WIDE_WIDTH, 720))
    (axes,) = add_chart_axes(figure, [(_CHI2_LABEL, y_label)])
    handles = [
        axes.plot(*points.T, "o", color=color, markersize=5, markeredgewidth=0, alpha=0.55)[0]
        for _, points, color in reversed(series)
    ]
    labels = [fit_text(name, FONT_SIZE, 420) for name, _, _ in series]
    add_legend(axes, handles[::-1], labels, markerscale=2.6, handletextpad=0)
    set_log_scale(axes, "x", scores.min(initial=1), scores.max(initial=1) * 1.5)
    axes.margins(y=0.08)
    axes.set_ylim(axes.get_ylim())  # fixes the limits, on which the annotations' positions depend
    _annotate_points(axes, {terms[index]["term"]: listed[index] for index in candidates})
    return figure


def _annotate_points(axes: Axes, points: dict[str, np.ndarray]) -> None:
    """Label each point in turn, on a side where the label overlaps no other, or not at all."""
    occupied: list[Bbox] = []
    annotated = []
    for term, point in points.items():
        text = fit_text(term, FONT_SIZE, _MAX_ANNOTATION_WIDTH)
        width, (x, y) = measure_text(text, FONT_SIZE), axes.transData.transform(point)
        marker_box = Bbox.from_bounds(x - 4, y - 4, 8, 8)
        for offset in [(9 + width / 2, 0), (-9 - width / 2, 0), (0, 16), (0, -16)]:
            center = np.add((x, y), offset)
            half_size = np.array([width + 4, _ANNOTATION_HEIGHT]) / 2
            text_box = Bbox([center - half_size, center + half_size])
            box = Bbox.union([text_box, marker_box]).padded(4, 1)
            is_inside = all(axes.bbox.contains(*corner) for corner in box.get_points())
            if is_inside and not box.count_overlaps(occupied):
                occupied.append(box)
                annotated.append(point)
                text_x, text_y = axes.transData.inverted().transform(center)
                axes.text(
                    text_x,
                    text_y,
                    text,
                    ha="center",
                    va="center_baseline",
                    bbox={"facecolor": "#ffffffc0", "linewidth": 0, "pad": 0},
                )
                break
        if len(occupied) == _MAX_ANNOTATIONS:
            break
    axes.plot(*np.reshape(annotated, (-1, 2)).T, "s", color=TEXT_COLOR, markersize=7, zorder=4)
