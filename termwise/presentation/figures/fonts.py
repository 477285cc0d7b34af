"""Users' text in a figure: font fallback for any script, escapes for missing glyphs, truncation."""

from bisect import bisect_right
from contextlib import suppress
from functools import cache
from itertools import groupby
from unicodedata import category

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font
from matplotlib.textpath import text_to_path

DEFAULT_FAMILY = "DejaVu Sans"  # comes with matplotlib
ESCAPE_PREFIX = "[U+"
# These draw placeholders, map letters to symbols, or need color.
_EXCLUDED_FAMILIES = (
    "Last Resort",
    "LastResort",
    "STIXNonUni",
    "cmex",
    "cmmi",
    "cmsy",
    "Color Emoji",
)


def fit_text(text: str, font_size: float, max_width: float) -> str:
    """Escape the characters that cannot be drawn, and truncate to `max_width` points."""
    max_length = int(max_width)  # bounds the work on a long text; no visible glyph is narrower
    text = escape_undrawable(text[:max_length])
    if len(text) * font_size <= max_width or measure_text(text, font_size) <= max_width:
        return text
    length = bisect_right(
        range(1, len(text)), max_width, key=lambda end: measure_text(text[:end] + "…", font_size)
    )
    return text[:length] + "…"


def measure_text(text: str, font_size: float) -> float:
    """Return the width of one line in points."""
    font = FontProperties(family=get_font_families(text), size=font_size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def is_svg_output() -> bool:
    """Whether the figure being built is for an SVG file, whose viewer supplies the fonts."""
    return rcParams["savefig.format"] == "svg"


def escape_undrawable(text: str) -> str:
    """Replace control characters, and those that no installed font has, by their code points.

    An SVG file is drawn with its viewer's fonts, so only its control characters are replaced.
    """
    is_svg = is_svg_output()

    def is_drawable(character: str) -> bool:
        return _is_printable(character) and (is_svg or _find_family(character) is not None)

    return "".join(
        "".join(run) if drawable else f"{ESCAPE_PREFIX}{' '.join(f'{ord(c):04X}' for c in run)}]"
        for drawable, run in groupby(text, is_drawable)
    )


def get_font_families(text: str) -> list[str]:
    """Return the default family, followed by the fallback families that `text` needs."""
    families = dict.fromkeys(map(_find_family, filter(_is_printable, text)))
    return ["sans-serif", *(name for name in families if name not in (None, DEFAULT_FAMILY))]


def _is_printable(character: str) -> bool:
    is_control = category(character) in ("Cc", "Cs", "Co", "Zl", "Zp")
    return not is_control and character not in "\ufffe\uffff"  # which XML forbids


@cache
def _find_family(character: str) -> str | None:
    if _has_glyph(DEFAULT_FAMILY, character):
        return DEFAULT_FAMILY
    return next((name for name in _list_fallback_families() if _has_glyph(name, character)), None)


def _has_glyph(family: str, character: str) -> bool:
    font = get_font(fontManager.findfont(FontProperties(family=[family])))
    return font.get_char_index(ord(character)) != 0


@cache
def _list_fallback_families() -> list[str]:
    """Return the installed families of regular weight, with proportional sans-serif ones first."""
    # matplotlib's cached list lacks the fonts that were installed since it was made.
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):  # not a font that it can read
            fontManager.addfont(path)
    names = {
        font.name
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and not any(excluded in font.name for excluded in _EXCLUDED_FAMILIES)
    }
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))
