"""What is shown beside a term: its statistics, and its uses in context."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc

from termwise.dataset.label_sets import NO_LABEL, names_in
from termwise.dataset.rows import Rows
from termwise.explanation.candidates import Evidence
from termwise.explanation.effects import effects_of, score_effects
from termwise.explanation.evidence import Witnesses
from termwise.explanation.phrases import term_pattern
from termwise.features.tokens import as_shown, normalize
from termwise.features.weighting import Sample
from termwise.findings.terms import Context, Lexicon, TermRow
from termwise.model import Model
from termwise.selection.chi2 import chi2, chi2_table

_AROUND = 60  # characters of context on each side
_SPACES = re.compile(r"\s+")
_MOST_WORDS, _MOST_PHRASES = 100_000, 20_000
_MOST_ENCODED = 10_000, 1000  # the same, where an encoder must read each


def describe_terms(
    model: Model, terms: Sequence[str], witnesses: Witnesses, holders: csr_array
) -> list[TermRow]:
    """`holders` has a column for each of the terms."""
    classes, labels, own = model.about.classes, witnesses.labels, np.arange(len(terms))
    sample = Sample(holders, np.arange(len(labels)), model.targets.members(labels))
    statistics, table = chi2(sample, own, repeats=False).scores, chi2_table(sample, own).scores
    by_class = np.array(list(sample.by_class(own))).T
    favoured, weights = model.targets.favoured(score_effects(model, terms))
    return [
        TermRow(
            term=term,
            label=classes[favoured[at]],
            weight=float(weights[at]),
            chi2=float(statistics[at]),
            p_value=float(chdtrc(len(classes) - 1, statistics[at])),
            chi2_table=float(table[at]),
            texts_by_class={classes[k]: int(by_class[at, k]) for k in np.flatnonzero(by_class[at])},
            texts=int(sample.frequency[at]),
            folds_chosen=None,
            contexts=[],
        )
        for at, term in enumerate(terms)
    ]


def find_contexts(term: TermRow, holders: np.ndarray, rows: Rows, count: int) -> list[Context]:
    """From the term's first rows in the class that it favours, then its first of all."""
    inside = (row for row in map(int, holders) if term["label"] in names_in(rows.labels[row]))
    chosen = dict.fromkeys([*islice(inside, count - 1), *holders[:count].tolist()])
    pattern, contexts = re.compile(term_pattern(term["term"])), []
    for row in list(chosen)[:count]:
        normal = normalize(rows.texts[row])
        begin, end = match.span() if (match := pattern.search(normal)) else (0, 0)  # a level
        contexts.append(_cut(as_shown(rows.texts[row], normal), begin, end, rows.labels[row]))
    return contexts


def commonest_terms(
    evidence: Evidence, listed: np.ndarray, *, has_encoder: bool
) -> tuple[np.ndarray, int]:
    """Those that a reader can look up, and how many more there are."""
    phrases, terms = evidence.phrases, np.argsort(-evidence.n_texts, stable=True)
    is_word = np.append(phrases.shape.lengths == 1, np.ones(len(evidence.others), bool))
    is_word[: len(phrases)] |= phrases.is_unspaced & ~phrases.is_too_long
    is_word[listed] = True
    is_phrase = np.append(~phrases.is_too_long, np.zeros(len(evidence.others), bool)) & ~is_word
    n_words, n_phrases = _MOST_ENCODED if has_encoder else (_MOST_WORDS, _MOST_PHRASES)
    kept = np.append(terms[is_word[terms]][:n_words], terms[is_phrase[terms]][:n_phrases])
    return kept, int(is_word.sum() + is_phrase.sum()) - len(kept)


def lexicon(model: Model, evidence: Evidence, listed: np.ndarray) -> Lexicon:
    texts, totals = evidence.texts.tocsc(), evidence.n_texts
    kept, n_left_out = commonest_terms(evidence, listed, has_encoder=bool(model.encoder))
    names = evidence.names(kept)
    effects = effects_of(model, names)
    known = np.flatnonzero(effects.any(axis=1))
    labels = effects[known].argmax(axis=1)
    return Lexicon(
        terms=[names[at] for at in known.tolist()],
        labels=labels.tolist(),
        effects=effects[known, labels].astype(np.float64).round(5).tolist(),
        texts=totals[kept[known]].astype(int).tolist(),
        texts_in_label=texts[labels, kept[known]].astype(int).tolist() if len(known) else [],
        n_left_out=n_left_out,
    )


def _cut(text: str, begin: int, end: int, label: str) -> Context:
    before = ("…" if begin > _AROUND else "") + text[max(begin - _AROUND, 0) : begin]
    after = text[end : end + _AROUND] + ("…" if end + _AROUND < len(text) else "")
    before, match, after = (_SPACES.sub(" ", part) for part in (before, text[begin:end], after))
    return Context(before=before, match=match, after=after, label=str(label) or NO_LABEL)
