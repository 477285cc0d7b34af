"""Counting n-grams beside CountVectorizer, with a check that the matrices are the same."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import timed, versus
from termwise import TermVectorizer
from termwise.features.blocks.characters import character_name
from termwise.features.tokens import normalize, token_pattern

_COLUMNS_COMPARED = 20_000


def run(train: pd.DataFrame) -> None:
    # The two differ by design in Unicode composition and combining marks. Both get text that is
    # composed already, and scikit-learn gets the slower pattern only if a mark calls for it.
    texts = [normalize(text) for text in train.text]
    marks = CountVectorizer(token_pattern=token_pattern("words")).build_analyzer()
    plain = CountVectorizer(token_pattern=r"\w+").build_analyzer()
    needs_marks = any(marks(text) != plain(text) for text in texts if not text.isascii())
    pattern = token_pattern("words") if needs_marks else r"\w+"
    jobs = {
        f"words 1-{n}": ({"word_ngrams": n}, {"token_pattern": pattern, "ngram_range": (1, n)}, str)
        for n in (1, 2, 3)
    }
    jobs["characters 1-5"] = (
        {"word_ngrams": 0, "char_ngrams": 5},
        {"analyzer": "char_wb", "ngram_range": (1, 5)},
        character_name,
    )
    for name, (options, peer_options, rename) in jobs.items():
        ours = TermVectorizer(tokens="words", weighting="count", **options)
        theirs = CountVectorizer(**peer_options)
        our_time, our_matrix = timed(partial(ours.fit_transform, texts), 3)
        their_time, their_matrix = timed(
            partial(theirs.fit_transform, texts), 1 if our_time > 0.1 else 3
        )

        terms = list(theirs.vocabulary_)[:: -(-len(theirs.vocabulary_) // _COLUMNS_COMPARED)]
        columns = ours.features_.find([rename(term) for term in terms])
        sample = (
            our_matrix[:, columns] != their_matrix[:, [theirs.vocabulary_[term] for term in terms]]
        )
        sums = our_matrix.sum(axis=1), np.ravel(their_matrix.sum(axis=1))
        if (
            (our_matrix.shape, our_matrix.nnz) != (their_matrix.shape, their_matrix.nnz)
            or sample.nnz
            or any(sums[0] != sums[1])
        ):
            sys.exit(f"The matrices of {name} differ.")
        versus(f"Counting {name}", our_time, their_time, "CountVectorizer")
