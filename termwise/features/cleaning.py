"""Taking out of the texts what the model must not see.

Spaces take the place of what is removed, so that an explanation can mark the original text.
"""

import html
import time
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from termwise.errors import TermwiseError
from termwise.features.documents import Documents
from termwise.features.matching import Matcher
from termwise.features.tokens import as_shown, code_points, normalize
from termwise.params.clean import CleanParams
from termwise.runtime.tasks import run_tasks, stop_if_cancelled

# A sound pattern reads millions of characters a second.
_SPARE_SECONDS, _SLOWEST_CHARACTERS_A_SECOND = 3, 200_000
_WORD_WITH_ENTITY = r"(?<!\S)[^\s&]*+&\S++"


def clean_documents(documents: Documents, clean: CleanParams) -> Documents:
    if not clean:
        return documents
    parts = run_tasks(_clean, clean, [shard.texts for shard in documents.shards()], "Cleaning")
    return Documents([text for part in parts for text in part], documents.categories)


def _clean(clean: CleanParams, texts: Sequence[str]) -> list[str]:
    from termwise.dataset.clutter import CLUTTER

    texts = [unicodedata.normalize("NFC", text) for text in texts]
    for pattern in clean.patterns:  # first, since they were written for the texts as they are
        texts = _replace(pattern, _spaces, texts)
    for kind, pattern in CLUTTER.items():
        if kind in clean.remove:
            texts = _replace(pattern, _spaces, texts)
        if kind in clean.remove and kind == "html":
            texts = _replace(_WORD_WITH_ENTITY, _unescaped, texts)
    return _without(Matcher.of(clean.ignore, "clean.ignore"), texts) if clean.ignore else texts


def _replace(pattern: str, replacement: Callable[[Any], str], texts: list[str]) -> list[str]:
    import regex

    compiled, replaced, seconds_left = regex.compile(pattern), [], float(_SPARE_SECONDS)
    try:
        for text in texts:
            stop_if_cancelled()
            seconds_left += len(text) / _SLOWEST_CHARACTERS_A_SECOND
            start = time.thread_time()
            timeout = max(seconds_left, 0)
            replaced.append(compiled.sub(replacement, text, timeout=timeout, concurrent=False))
            seconds_left = min(seconds_left - (time.thread_time() - start), _SPARE_SECONDS)
    except TimeoutError, MemoryError:
        raise TermwiseError(
            f"the pattern {pattern!r} takes too long on these texts: simplify clean.patterns, where"
            " a repeat inside a repeat, as in (a+)+, or a leading .* is the usual cause"
        ) from None
    return replaced


def _spaces(match: Any) -> str:
    """Line ends stay, for the patterns that follow."""
    return "\n".join(" " * len(line) for line in normalize(match[0]).split("\n"))


def _unescaped(match: Any) -> str:
    return html.unescape(match[0]).ljust(len(match[0])) if ";" in match[0] else match[0]


def _without(ignored: Matcher, texts: list[str]) -> list[str]:
    """Repeats until nothing is found: taking out a word can bring a phrase's words together."""
    texts, rows = [as_shown(text, normalize(text)) for text in texts], np.arange(len(texts))
    while len(rows):
        batch = [texts[row] for row in rows]
        _, begins, ends = ignored.locate(batch)
        starts = np.cumsum([0, *(len(text) + 1 for text in batch)])
        codes = code_points("\n".join([*batch, ""]))
        depth = np.bincount(begins, None, len(codes)) - np.bincount(ends, None, len(codes))
        codes[np.cumsum(depth) > 0] = ord(" ")
        joined = codes.tobytes().decode("utf-32-le")
        changed = np.unique(np.searchsorted(starts, begins, "right") - 1)
        for at in changed.tolist():
            texts[rows[at]] = joined[starts[at] : starts[at + 1] - 1]
        rows = rows[changed]
    return texts
