"""Encode, once, the rows' texts and the terms that may be listed. Nothing is learned here."""

from termwise.study import Study


def run(study: Study) -> list[str]:
    if not (name := study.params.model.encoder):
        study.encodings = None
        return []
    from termwise.encoder.source import Source
    from termwise.features.blocks.vectors import Encodings

    source = Source.find(name)
    texts, terms = _texts(study), _terms(study)
    # The effect of a stem or a category level is found with an empty text.
    study.encodings = Encodings.of(source, [*texts, *terms, ""])
    return [f"Encoded {len(texts):,} texts and {len(terms):,} terms with {source}."]


def _texts(study: Study) -> list[str]:
    """Not `Study.documents`, which would tie this step to the recipe."""
    from termwise.features.cleaning import clean_documents
    from termwise.features.documents import Documents

    texts = [*study.train_rows.texts, *study.test_rows.texts]
    return list(clean_documents(Documents(texts), study.params.clean).texts)


def _terms(study: Study) -> list[str]:
    import numpy as np

    from termwise.explanation.lists import shortlists
    from termwise.explanation.terms import commonest_terms

    evidence = study.evidence
    listed = np.concatenate([own.terms for own in shortlists(evidence)])
    # A listed phrase takes a word's place among the commonest, and leaves its own to another.
    common = [commonest_terms(evidence, own, has_encoder=True)[0] for own in (listed[:0], listed)]
    return evidence.names(np.unique(np.concatenate([listed, *common])))
