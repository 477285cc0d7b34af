"""What the figures say, and how they handle any text and any number of classes."""

import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

from termwise.presentation.figures import gallery
from termwise.presentation.figures.fonts import escape_undrawable, fit_text, measure_text
from termwise.presentation.figures.style import create_figure

pytestmark = pytest.mark.filterwarnings("error")  # such as that of a missing glyph


def read_svg_texts(content):
    return [element.text for element in ElementTree.fromstring(content).iterfind(".//{*}text")]


def get_figure_text(study, name):
    return " ".join(read_svg_texts(gallery.render_figure(name, study.findings, study.audit, "svg")))


@pytest.fixture
def render_text(monkeypatch):
    """A function that renders a figure of one line of text, at its left edge."""

    def render(text, file_format):
        def plot_text(*_):
            figure = create_figure("", [], (600, 150))
            figure.text(0, 0.1, fit_text(text, 18, 600))
            return figure

        monkeypatch.setitem(gallery.FIGURES, "text", plot_text)
        return gallery.render_figure("text", None, None, file_format)

    return render


@pytest.mark.parametrize(
    "text", ["$$", r"$\alpha_{1$", "<script>", "=1+1", "特性", "🦀", "हिन्दी", "ภาษาไทย", "a\x00\nb"]
)
def test_any_text_is_drawn_without_markup_or_missing_glyphs(text, render_text):
    pixels = np.array(Image.open(io.BytesIO(render_text(text, "png"))).convert("L"))
    drawn_width = np.flatnonzero((pixels[-50:] < 128).any(axis=0)).max()
    assert drawn_width == pytest.approx(measure_text(escape_undrawable(text), 18), rel=0.25, abs=4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("</text><script>", "</text><script>"),
        ("$x$ & y", "$x$ & y"),
        ("特性🦀\U000dfffd", "特性🦀\U000dfffd"),
        ("a\x00b", "a[U+0000]b"),
    ],
)
def test_svg_keeps_text_as_text_whatever_the_fonts(text, expected, render_text):
    assert read_svg_texts(render_text(text, "svg")) == [expected]


def test_character_without_a_glyph_is_shown_as_its_code_point():
    assert escape_undrawable("é$\U000dfffd\x1b!") == "é$[U+DFFFD 001B]!"


def test_long_text_is_truncated_to_fit():
    text = fit_text("long " * 1000, 18, 200)
    assert text.endswith("…") and 180 < measure_text(text, 18) <= 200


@pytest.mark.parametrize(
    ("variant", "name"), [*(("awkward", name) for name in gallery.FIGURES), ("many", "confusion")]
)
def test_titles_and_labels_lie_inside_the_figure(studied, variant, name):
    study = studied(variant)
    with gallery.use_style("png"):
        figure = gallery.build_figure(name, study.findings, study.audit)
        content = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
    assert all(figure.bbox.padded(1).contains(*corner) for corner in content.get_points())


def test_confusion_matrix_puts_each_count_in_its_cell(awkward):
    evaluation = awkward.findings["evaluation"]
    with gallery.use_style("png"):
        (axes,) = gallery.build_figure("confusion", awkward.findings, awkward.audit).axes
    cells = [(*reversed(text.get_position()), int(text.get_text())) for text in axes.texts]
    assert sorted(cells) == sorted(map(tuple, evaluation["confusion"]))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Predicted", "Actual")
    assert list(map(Text.get_text, axes.get_yticklabels()))[:3] == evaluation["classes"][:3]


def test_top_terms_names_each_class_and_explains_its_notation(awkward):
    text = get_figure_text(awkward, "top_terms")
    assert all(row["name"] in text for row in awkward.findings["class_terms"])
    assert "column=value" in text


def test_figures_say_when_classes_are_left_out(studied):
    assert "81 largest of 100 classes" in get_figure_text(studied("many"), "top_terms")
    assert "80 of 100 classes" in get_figure_text(studied("many"), "confusion")


@pytest.mark.parametrize("name", ["top_terms", "c_weights", "chi2_weight"])
def test_figures_of_word2vec_weights_say_what_they_are(studied, name):
    assert "projection" in get_figure_text(studied("word2vec"), name)


def test_model_without_weights_is_said_to_have_none(studied):
    assert "No term stands out" in get_figure_text(studied("weightless"), "top_terms")


@pytest.mark.parametrize(
    ("file_format", "signature"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_file_is_reproducible_whatever_the_users_style(awkward, file_format, signature):
    arguments = "confusion", awkward.findings, awkward.audit, file_format
    content = gallery.render_figure(*arguments)
    with matplotlib.rc_context({"font.size": 5, "text.usetex": True, "savefig.bbox": "tight"}):
        assert gallery.render_figure(*arguments) == content
    assert content.startswith(signature)
