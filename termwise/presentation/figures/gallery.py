"""Every figure by name, and its rendering to a file format."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from termwise.dataset.audit import Audit
from termwise.findings import Findings
from termwise.presentation import charts
from termwise.presentation.figures.chi2 import plot_chi2_against_weight, plot_chi2_histograms
from termwise.presentation.figures.confusion import plot_confusion_matrix
from termwise.presentation.figures.curves import plot_curves
from termwise.presentation.figures.fonts import ESCAPE_PREFIX, get_font_families, is_svg_output
from termwise.presentation.figures.label_scores import plot_label_scores
from termwise.presentation.figures.style import GRAY, RC_PARAMS
from termwise.presentation.figures.top_terms import plot_top_terms
from termwise.presentation.wording import is_multi_label

type FileFormat = Literal["png", "svg", "pdf"]

FIGURES: dict[str, Callable[[Findings, Audit], Figure]] = {
    "top_terms": plot_top_terms,
    "confusion": lambda findings, _: (
        plot_label_scores(findings) if is_multi_label(findings) else plot_confusion_matrix(findings)
    ),
    "thresholds": lambda findings, _: plot_curves(charts.thresholds(findings)),
    "learning": lambda findings, _: plot_curves(charts.learning(findings)),
    "top_n": lambda findings, _: plot_curves(charts.top_n(findings)),
    "c_accuracy": lambda findings, _: plot_curves(charts.c_accuracy(findings)),
    "c_weights": lambda findings, _: plot_curves(
        *charts.c_weights(findings), title="Weights against C"
    ),
    "chi2": lambda findings, _: plot_chi2_histograms(findings),
    "chi2_weight": lambda findings, _: plot_chi2_against_weight(findings),
}
# Without a date or a version, the same findings give the same bytes.
_SAVE_OPTIONS: dict[FileFormat, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


def render_figure(name: str, findings: Findings, audit: Audit, file_format: FileFormat) -> bytes:
    """Return the contents of the file for `FIGURES[name]`."""
    with use_style(file_format):
        stream = BytesIO()
        build_figure(name, findings, audit).savefig(stream, **_SAVE_OPTIONS[file_format])
        return stream.getvalue()


def build_figure(name: str, findings: Findings, audit: Audit) -> Figure:
    """Return `FIGURES[name]`, with a fallback font for each text that needs one."""
    figure = FIGURES[name](findings, audit)
    texts = figure.findobj(Text)
    for text in texts:
        text.set_fontfamily(get_font_families(text.get_text()))
    if not is_svg_output() and any(ESCAPE_PREFIX in text.get_text() for text in texts):
        remark = f"{ESCAPE_PREFIX}…]: no font here. `termwise figures` shows these."
        figure.text(0.99, 1 - 18 / figure.bbox.height, remark, ha="right", size=15, color=GRAY)
    return figure


@contextmanager
def use_style(file_format: FileFormat) -> Iterator[None]:
    """Build and save figures within this block. It sets aside a user's matplotlibrc."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with (
        matplotlib.rc_context(defaults | RC_PARAMS | {"savefig.format": file_format}),
        warnings.catch_warnings(),
    ):
        if file_format == "svg":  # the viewer's fonts draw its text
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield
