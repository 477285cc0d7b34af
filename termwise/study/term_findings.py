"""What a study found about its terms: the lists, their evidence, and what to beware of."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from termwise.dataset.groups import hash_texts
from termwise.dataset.rows import Rows
from termwise.explanation.candidates import Evidence
from termwise.explanation.effects import effects_of, strongest
from termwise.explanation.terms import describe_terms, find_contexts, lexicon
from termwise.features.blocks.levels import LevelBlock
from termwise.features.blocks.stems import StemBlock
from termwise.features.matching import Matcher
from termwise.findings.terms import ClassTerms, TermFindings, TermRow
from termwise.model import Model
from termwise.runtime.phrases import some
from termwise.runtime.sparse import take_columns
from termwise.study import Study
from termwise.study.feature_findings import find_features
from termwise.study.final_fit import FinalFit

_CONTEXTS = 3
_GIVEAWAY_CORRELATION, _GIVEAWAY_TEXTS = 0.9, 10
# Among many classes, it is usual for one to have a word of its own, as a question has its topic.
_MANY_CLASSES, _GIVEAWAY_AMONG_MANY = 10, 0.98


def gather_evidence(study: Study, model: Model) -> Evidence:
    blocks = [block for kind in (LevelBlock, StemBlock) if (block := model.features.block(kind))]
    counted = [(block, block.count(study.documents)) for block in blocks]
    return (
        Evidence.of(study.evidence.witnesses, study.phrases, counted) if counted else study.evidence
    )


def find_terms(study: Study, final: FinalFit, evidence: Evidence) -> TermFindings:
    model = study.model
    listed = model.about.top_terms or []
    by_size = sorted(listed, key=lambda term: -term["weight"])
    names = list(dict.fromkeys(term["term"] for term in by_size))
    columns = evidence.find(names)
    terms = _describe(study, evidence, names, take_columns(evidence.holders, columns))

    place, effects = {name: at for at, name in enumerate(names)}, effects_of(model, names)
    supporting: dict[str, list[tuple[int, float]]] = {name: [] for name in model.about.classes}
    for term in listed:
        supporting[term["label"]].append((place[term["term"]], term["weight"]))
    class_terms = []
    for label, (name, own) in enumerate(supporting.items()):
        against = strongest(-effects[:, label], len(own) // 2).tolist() if len(own) > 1 else []
        opposing = [(at, float(effects[at, label])) for at in against]
        class_terms.append(ClassTerms(name=name, supporting=own, opposing=opposing))
    return TermFindings(
        terms=terms,
        class_terms=class_terms,
        lexicon=lexicon(model, evidence, columns),
        **find_features(study, final),
    )


def look_up(study: Study, model: Model, term: str, n_contexts: int) -> TermRow:
    """Any term, listed or not."""
    evidence, witnesses = gather_evidence(study, model), study.evidence.witnesses
    if (column := evidence.find([term]))[0] >= 0:
        holders = take_columns(evidence.holders, column)
    else:
        holders = witnesses.holders(Matcher.of([term], "the term").count(study.documents.texts))
    (row,) = describe_terms(model, [term], witnesses, holders)
    own = witnesses.rows[holders.tocsc().indices]
    row["contexts"] = find_contexts(row, own, study.train_rows, n_contexts)
    return row


def _describe(
    study: Study, evidence: Evidence, names: list[str], holders: csr_array
) -> list[TermRow]:
    if not names:
        return []
    witnesses, by_term = evidence.witnesses, holders.tocsc()
    terms = describe_terms(study.model, names, witnesses, holders)
    folds = (witnesses.within(split.fitted) for split in study.training.folds.splits)
    in_folds = np.sum([fold.passes(holders, evidence.claims.bar) for fold in folds], axis=0)
    for term, own, count in zip(
        terms, np.split(by_term.indices, by_term.indptr[1:-1]), in_folds, strict=True
    ):
        term["folds_chosen"] = int(count)
        term["contexts"] = find_contexts(term, witnesses.rows[own], study.train_rows, _CONTEXTS)
    return terms


def chose_the_vocabulary(study: Study, rows: Rows) -> bool:
    marks = study.choice.vocabulary.chosen_on if study.choice.vocabulary else []
    return bool(marks and rows.labels and set(marks) & set(hash_texts(rows.texts).tolist()))


def term_warnings(study: Study, found: TermFindings) -> Iterator[str]:
    if chose_the_vocabulary(study, study.train_rows):
        yield (
            "The vocabulary was selected with these training rows' labels, so cv_accuracy is left"
            " out, and the grid and the thresholds are too hopeful. Set top_n in its place."
        )
    if chose_the_vocabulary(study, study.test_rows):
        yield "The vocabulary was selected with some of these test rows, and inflates the score."
    is_many = len(found["class_terms"]) > _MANY_CLASSES
    # The 2x2 statistic is the number of texts times the squared correlation.
    bar = (_GIVEAWAY_AMONG_MANY if is_many else _GIVEAWAY_CORRELATION) ** 2 * len(
        study.evidence.witnesses.rows
    )
    giveaways = [
        f"{term['term']!r} ({term['label']})"
        for term in found["terms"]
        if term["chi2_table"] >= bar and term["texts"] >= _GIVEAWAY_TEXTS
    ]
    if giveaways:
        yield (
            f"Terms that give a label away by themselves, and may be a leak: {some(giveaways)}."
            " To see the score without a word, add it to clean.ignore."
        )
