"""One text's score, taken apart by term and by place in the text."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from termwise.explanation.phrases import compound_spans
from termwise.features.blocks.words import WordBlock
from termwise.features.cleaning import clean_documents
from termwise.features.documents import Categories, Documents
from termwise.features.tokens import UNSPACED, as_shown, normalize, spans
from termwise.model import Model

WHOLE_TEXT = "(the text as a whole)"  # stands for an encoder's part, where that is not split


@dataclass(frozen=True)
class Explanation:
    """`intercept` plus the `contributions` is `score`. Positive favours `label`."""

    label: str
    probability: float
    score: float
    intercept: float
    contributions: list[tuple[str, float]]  # by term, largest first
    pieces: list[tuple[str, float]]  # the whole text in order, each piece with its share


def explain(
    model: Model,
    text: str,
    categories: Categories | None = None,
    label: int | None = None,
    *,
    split_encoder: bool = True,
) -> Explanation:
    """Why the text gets its score for class `label`, by default the one that scores highest.

    Only running an encoder splits its part among the words. Unsplit, that part is in no piece.
    """
    cleaned = clean_documents(Documents([text], categories or {}), model.about.clean)
    values = model.values(cleaned)
    answers, values = model.answers(cleaned, values), values.sorted_indices()
    label = int(model.targets.favoured(answers.scores)[0][0]) if label is None else label
    weights = model.targets.by_class(model.weights[values.indices])[:, label]
    intercept = float(model.targets.by_class(model.intercepts)[label])
    amounts = values.data.astype(np.float64) * weights

    normal = normalize(cleaned.texts[0])
    located = model.features.locate(cleaned.texts)
    terms, begins, ends = (column[np.isin(located.features, values.indices)] for column in located)
    found = np.searchsorted(values.indices, terms)
    shares = amounts[found] / np.bincount(found)[found]
    pieces = _Pieces(normal)

    # A character n-gram counts toward the word that it lies in, where the script has words.
    names = model.features.names(values.indices)
    is_fragments = np.array([block.is_fragments for block in model.features.blocks])
    folded = is_fragments[np.searchsorted(model.features.layout.ends, values.indices, "right")]
    folded &= np.array([not UNSPACED.search(name) for name in names], bool)
    by_term: dict[str, float] = defaultdict(float)
    # An n-gram that cuts into a word, as `t wait` does, counts toward the words as written.
    cuts_in = model.features.is_of(WordBlock, terms) & pieces.in_compound(begins, ends)
    for begin, end, share in zip(begins[cuts_in], ends[cuts_in], shares[cuts_in], strict=True):
        by_term[" ".join(normal[pieces.around(begin, end)].split())] += share
    n_places = np.bincount(found, minlength=len(names))
    moved = np.bincount(found[cuts_in], minlength=len(names)) / np.maximum(n_places, 1)
    for index in np.flatnonzero(~folded):
        by_term[names[index]] += amounts[index] * (1 - moved[index])
    by_word = pieces.spread(begins, ends, shares * folded[found])
    by_piece, score = pieces.spread(begins, ends, shares), intercept + amounts.sum()
    if model.encoder:
        total = float(model.targets.by_class(model.encoder.scores(cleaned.texts))[0, label])
        placed = np.zeros_like(by_piece)
        if split_encoder:
            placed = _encoders_part(model, cleaned.texts[0], pieces, label, total)
        by_word, by_piece, score = by_word + placed, by_piece + placed, score + total
        if not placed.any():
            by_term[WHOLE_TEXT] = total
    for piece in np.flatnonzero(by_word):
        by_term[normal[pieces.slices[piece]]] += by_word[piece]

    shown = as_shown(text, normal)
    return Explanation(
        label=model.about.classes[label],
        probability=float(answers.probabilities[0, label]),
        score=float(score),
        intercept=intercept,
        contributions=sorted(
            ((name, float(amount)) for name, amount in by_term.items() if amount),
            key=lambda row: (-abs(row[1]), row[0]),
        ),
        pieces=[
            (shown[at], float(share)) for at, share in zip(pieces.slices, by_piece, strict=True)
        ],
    )


def _encoders_part(
    model: Model, text: str, pieces: _Pieces, label: int, total: float
) -> np.ndarray:
    """By piece. Each token gets its own part, and an even share of the rest of `total`."""
    assert model.encoder
    ends = np.array([at.stop for at in pieces.slices if pieces.is_ink[at].any()], int)
    scores, shares = model.encoder.split(as_shown(text, normalize(text)), ends.tolist())
    own = model.targets.by_class(scores)[:, label]
    amounts, ends = (own + shares * (total - own.sum()))[shares > 0], ends[shares > 0]
    return pieces.spread(np.append(0, ends)[:-1], ends, amounts)


class _Pieces:
    """A text cut around each word and symbol, and between the characters of unspaced scripts."""

    def __init__(self, normal: str) -> None:
        unspaced = [match.start() for match in UNSPACED.finditer(normal) if match[0].isalnum()]
        self._is_compound, is_inner = np.zeros((2, len(normal) + 1), bool)
        for begin, end in compound_spans(normal):
            self._is_compound[begin:end] = is_inner[begin + 1 : end] = True
        edges = {0, len(normal), *spans(normal, "symbols").ravel().tolist(), *unspaced}
        cuts = sorted(edge for edge in edges if not is_inner[edge])
        self.slices = [slice(*ends) for ends in pairwise(cuts)]
        self.of_character = np.repeat(np.arange(len(self.slices)), np.diff(cuts).astype(int))
        self.is_ink = np.array([not character.isspace() for character in normal], bool)

    def in_compound(self, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return self._is_compound[begins] | self._is_compound[ends - 1]

    def around(self, begin: int, end: int) -> slice:
        first, last = (self.slices[self.of_character[at]] for at in (begin, end - 1))
        return slice(first.start, last.stop)

    def spread(self, begins: np.ndarray, ends: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Share each amount evenly among the visible characters from its begin to its end."""
        lengths = ends - begins
        owners = np.repeat(np.arange(len(begins)), lengths)
        at = np.arange(len(owners)) - (np.cumsum(lengths) - ends)[owners]
        owners, at = owners[self.is_ink[at]], at[self.is_ink[at]]
        each = amounts[owners] / np.bincount(owners)[owners]
        return np.bincount(self.of_character[at], each, len(self.slices))
