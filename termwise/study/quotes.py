"""The rows on which the model and the labels disagree."""

from collections import Counter, defaultdict

import numpy as np

from termwise.dataset.label_sets import NO_LABEL
from termwise.dataset.rows import Rows
from termwise.explanation.texts import WHOLE_TEXT, explain
from termwise.features.tokens import normalize
from termwise.findings.quotes import DOUBT, Quote, QuoteFindings, Quotes
from termwise.model import Model
from termwise.scoring.predictions import Predictions

_QUOTES, _QUOTED_CHARACTERS, _LONGEST = 2000, 1_000_000, 20_000
# Explaining a text costs a few milliseconds, so only the first are marked.
_MARKED, _MARKED_CHARACTERS = 60, 100_000
_SUREST, _EACH_PAIR = 20, 4
_TERMS = 6


def find_quotes(model: Model, held: Predictions, scored: Predictions) -> QuoteFindings:
    # The final model has learned the doubtful labels, so it cannot explain the doubt.
    return QuoteFindings(mistakes=_quotes(scored, 0, model), mislabelled=_quotes(held, DOUBT, None))


def _quotes(predictions: Predictions, min_probability: float, model: Model | None) -> Quotes:
    rows, confidence = predictions.rows, predictions.confidence
    wrong = np.flatnonzero(~predictions.is_right & (confidence >= min_probability))
    wrong = wrong[np.argsort(-confidence[wrong], stable=True)]
    confused = dict(zip(wrong.tolist(), predictions.confused(wrong), strict=True))
    names = [*predictions.classes, NO_LABEL]
    copies: dict[tuple[str, str, int], list[int]] = defaultdict(list)
    pairs: Counter[tuple[str, str]] = Counter()
    pair_of = {}
    for row, (missed, given) in confused.items():
        pair_of[row] = pair = names[missed], names[given]
        words = hash(tuple(normalize(rows.texts[row]).split()))
        copies[rows.labels[row], predictions.answers[row], words].append(row)
        pairs[pair] += 1
    n_rows = {same[0]: len(same) for same in copies.values()}

    quotes: list[Quote] = []
    n_characters = 0
    for row in _by_priority({row: pair_of[row] for row in n_rows}, pairs)[:_QUOTES]:
        text, (label, predicted) = rows.texts[row], pair_of[row]
        n_characters += min(len(text), _LONGEST)
        if n_characters > _QUOTED_CHARACTERS:
            break
        quote = Quote(
            row=int(rows.positions[row]),
            file=rows.files[row],
            n_rows=n_rows[row],
            label=label,
            predicted=predicted,
            probability=round(float(confidence[row]), 4),
            pieces=[(text[:_LONGEST], 0.0)],
            terms=[],
            n_cut=max(len(text) - _LONGEST, 0),
        )
        if predictions.targets.is_multi_label:
            quote["whole"] = (
                str(rows.labels[row]) or NO_LABEL,
                str(predictions.answers[row]) or NO_LABEL,
            )
        is_early = len(quotes) < _MARKED and n_characters <= _MARKED_CHARACTERS
        if model and is_early and not quote["n_cut"]:
            _mark(quote, model, rows, row, *confused[row])
        quotes.append(quote)
    return Quotes(
        n_rows=len(wrong), pairs=[(*pair, n) for pair, n in pairs.most_common()], quotes=quotes
    )


def _by_priority(pair_of: dict[int, tuple[str, str]], pairs: Counter[tuple[str, str]]) -> list[int]:
    """The surest few, then some of each pair from the largest down, then the rest."""
    by_pair: dict[tuple[str, str], list[int]] = {pair: [] for pair, _ in pairs.most_common()}
    for row, pair in pair_of.items():
        by_pair[pair].append(row)
    samples = [row for rows in by_pair.values() for row in rows[:_EACH_PAIR]]
    return list(dict.fromkeys([*list(pair_of)[:_SUREST], *samples, *pair_of]))


def _mark(quote: Quote, model: Model, rows: Rows, row: int, missed: int, given: int) -> None:
    """Toward the class that was given or, if there is none, away from the one that was missed."""
    label, sign = (given, 1) if given < len(model.about.classes) else (missed, -1)
    if label >= len(model.about.classes):
        return
    categories = {name: [values[row]] for name, values in rows.categories.items()}
    # The text's vector is stored, but not its words' parts of it.
    explanation = explain(model, rows.texts[row], categories, label, split_encoder=False)
    pulls = {term: round(sign * pull, 5) for term, pull in explanation.contributions}
    if WHOLE_TEXT in pulls:
        quote["encoder"] = pulls.pop(WHOLE_TEXT)
    quote["terms"] = list(pulls.items())[:_TERMS]
    quote["pieces"] = [(text, round(sign * pull, 5)) for text, pull in explanation.pieces]
