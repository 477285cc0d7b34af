"""Where a text starts and ends, and its capitals, with names such as `[START] how many`.

`What is DNA?` is read as `[START] what is [CAPS] ? [END]`. The features are the n-grams of that
which hold a mark. Tokens are lower case, so none can be taken for a mark.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from termwise.features.blocks.base import Occurrences
from termwise.features.blocks.words import WordBlock
from termwise.features.documents import Documents
from termwise.features.ngrams import Ngrams
from termwise.features.recipe import Recipe, Vocabulary
from termwise.features.tokens import Stream, as_shown, code_points, normalize, spans, tokenize
from termwise.params import Tokens
from termwise.runtime.tasks import run_tasks

MARKS = _START, _END, _CAPITAL, _CAPS = "[START]", "[END]", "[Capital]", "[CAPS]"
_MAX_N = 3


class MarkBlock(WordBlock):
    # On their own, a text's few marks would weigh as much as all of its words.
    scaled_with = WordBlock
    stored_as = "marks"

    @staticmethod
    def settings(recipe: Recipe) -> Hashable:
        return recipe.tokens if recipe.marks else None

    @classmethod
    def learn(cls, documents: Documents, recipe: Recipe, min_df: int) -> tuple[Self, csr_array]:
        parts = run_tasks(_marked, recipe.tokens, [shard.texts for shard in documents.shards()])
        known = Ngrams.of_symbols(sorted({symbol for part in parts for symbol in part.symbols}))
        streams = [part.stream.renumbered(known.symbol_ids(part.symbols)) for part in parts]
        ngrams = Ngrams.found_in(known.symbols, streams, _MAX_N, min_df)
        ngrams = ngrams.take(_with_a_mark(ngrams))
        streams = [part.stream.renumbered(ngrams.symbol_ids(part.symbols)) for part in parts]
        counts = run_tasks(Ngrams.count, ngrams, streams, "Counting")
        return cls(recipe.tokens, ngrams), vstack(counts, "csr")

    @classmethod
    def listing(cls, names: Sequence[str], vocabulary: Vocabulary, documents: Documents) -> Self:
        return cls(
            vocabulary.tokens, Ngrams.listing([n.split() for n in names if cls.is_marked(n)])
        )

    @staticmethod
    def is_marked(name: str) -> bool:
        return "[" in name and any(word in MARKS for word in name.split())

    def find(self, names: Sequence[str]) -> np.ndarray:
        return self.ngrams.find([name.split() for name in names])

    def locate(self, texts: Sequence[str]) -> Occurrences:
        symbols, stream, edges = _marked(self.tokens, texts)
        located = self.ngrams.locate(stream.renumbered(self.ngrams.symbol_ids(symbols)))
        return Occurrences.of_ngrams(located, edges[:, 0], edges[:, 1])

    def _stream(self, texts: Sequence[str]) -> Stream:
        symbols, stream, _ = _marked(self.tokens, texts)
        return stream.renumbered(self.ngrams.symbol_ids(symbols))


class _Marked(NamedTuple):
    symbols: list[str]
    stream: Stream
    edges: np.ndarray  # (begin, end) by place in the stream; the start and the end lie on a token


def _marked(kind: Tokens, texts: Sequence[str]) -> _Marked:
    texts = list(texts)
    normal = [normalize(text) for text in texts]
    symbols, stream = tokenize(normal, kind)
    start, end, capital, caps = range(len(symbols), len(symbols) + len(MARKS))
    lower, shown = (
        "\n".join([*normal, ""]),
        "\n".join([*map(as_shown, texts, normal, strict=True), ""]),
    )
    is_upper = code_points(shown) != code_points(lower)

    ids, edges = stream.ids.copy(), np.zeros((len(stream.ids), 2), np.int64)
    edges[ids >= 0] = spans(lower, kind)
    has_tokens = np.diff(stream.starts) > 1
    firsts, stops = stream.starts[:-1][has_tokens], stream.starts[1:][has_tokens] - 1
    lengths = edges[:, 1] - edges[:, 0]
    is_capital = is_upper[edges[:, 0]] & (lengths > 1)
    candidates = np.flatnonzero(is_capital)
    n_upper = np.add.reduceat(is_upper, edges[candidates].ravel(), dtype=np.int64)[::2]
    is_capital[firsts] = False  # any sentence starts with one
    ids[is_capital] = capital
    ids[candidates[n_upper == lengths[candidates]]] = caps

    places = np.append(firsts, stops)
    ids = np.insert(ids, places, np.repeat([start, end], len(firsts)))
    edges = np.insert(edges, places, edges[np.append(firsts, stops - 1)], axis=0)
    starts = stream.starts + 2 * np.append(0, np.cumsum(has_tokens))
    return _Marked([*symbols, *MARKS], Stream(ids, starts), edges)


def _with_a_mark(ngrams: Ngrams) -> np.ndarray:
    """Every text has a start and an end, so those alone are no features."""
    shape, is_wanted = ngrams.shape(), np.zeros(len(ngrams), bool)
    is_wanted[ngrams.symbol_ids(MARKS)] = True
    for length in range(2, _MAX_N + 1):
        own = shape.lengths == length
        is_wanted[own] = is_wanted[shape.heads[own]] | is_wanted[shape.lasts[own]]
    is_wanted[ngrams.symbol_ids([_START, _END])] = False
    return np.flatnonzero(is_wanted)
