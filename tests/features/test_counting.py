"""Tokens, counts and weights, against scikit-learn and an independent regular expression."""

import unicodedata

import numpy as np
import pytest
import regex
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import filler, reviews, topics
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import normalize

from termwise import TermVectorizer, TermwiseError

ODD = "aAbB1_ \t\n.,!'éÉe\u0301İıßΣςनिस्ते好吃ก้😀❤\ufe0f\u200d\u00a0\u2028\0‹›"
TEXTS = st.lists(
    st.text(
        st.sampled_from(ODD)
        | st.characters(exclude_categories=["Cs", "Cn"], exclude_characters="␣"),
        max_size=30,
    ),
    min_size=1,
    max_size=8,
)
LETTER, MARK = r"\p{L}\p{N}_", r"\p{M}\u200c\u200d"
WORD = rf"[{LETTER}][{LETTER}{MARK}]*"
PATTERNS = {"words": WORD, "symbols": rf"{WORD}|[^{LETTER}{MARK}\s\x1c-\x1f][{MARK}]*"}


def lowered(text):
    return unicodedata.normalize("NFC", text.lower().replace("i\u0307", "i"))


def assert_same(ours, theirs, texts, unseen, rename=str):
    fitted_ours, fitted_theirs = ours.fit_transform(texts), theirs.fit_transform(texts)
    names = list(ours.get_feature_names_out())
    assert sorted(names) == sorted(map(rename, theirs.vocabulary_))
    column = {rename(name): index for name, index in theirs.vocabulary_.items()}
    order = [column[name] for name in names]
    for mine, other in [
        (fitted_ours, fitted_theirs),
        (ours.transform(unseen), theirs.transform(unseen)),
    ]:
        np.testing.assert_allclose(mine.toarray(), other[:, order].toarray(), rtol=1e-5)


@given(TEXTS, TEXTS, st.sampled_from(list(PATTERNS)), st.integers(1, 4))
def test_word_ngrams_match_count_vectorizer(texts, unseen, tokens, longest):
    tokenizer = regex.compile(PATTERNS[tokens]).findall
    assume(any(tokenizer(lowered(text)) for text in texts))
    theirs = CountVectorizer(
        preprocessor=lowered, tokenizer=tokenizer, token_pattern=None, ngram_range=(1, longest)
    )
    assert_same(
        TermVectorizer(tokens=tokens, word_ngrams=longest, weighting="count"), theirs, texts, unseen
    )


@given(TEXTS, TEXTS, st.integers(1, 6), st.integers(1, 2))
def test_character_ngrams_match_count_vectorizer(texts, unseen, longest, min_df):
    assume(sum(bool(text.split()) for text in texts) >= min_df)
    ours = TermVectorizer(word_ngrams=0, char_ngrams=longest, min_df=min_df, weighting="count")
    theirs = CountVectorizer(
        preprocessor=lowered, analyzer="char_wb", ngram_range=(1, longest), min_df=min_df
    )
    assert_same(ours, theirs, texts, unseen, lambda gram: f"‹{gram.replace(' ', '␣')}›")


@pytest.mark.parametrize("min_df, max_df", [(1, 1.0), (3, 40), (0.02, 0.3)])
@pytest.mark.parametrize(
    "weighting, options",
    [
        ("binary", {"binary": True, "use_idf": False, "norm": None}),
        ("count", {"use_idf": False, "norm": None}),
        ("tfidf", {}),
        ("log_tfidf", {"sublinear_tf": True}),
    ],
)
def test_weightings_match_tfidf_vectorizer(weighting, options, min_df, max_df):
    limits = {"min_df": min_df, "max_df": max_df}
    ours = TermVectorizer(tokens="words", weighting=weighting, **limits)
    theirs = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), **limits, **options)
    assert_same(ours, theirs, reviews(200).text, reviews(30, seed=1).text)


def test_a_corpus_of_many_shards_and_many_distinct_tokens():
    random = np.random.default_rng(0)
    texts = [" ".join(map(hex, random.zipf(1.1, 400) % 10**9)) for _ in range(200)]
    ours = TermVectorizer(tokens="words", word_ngrams=3, min_df=2, weighting="count")
    assert_same(ours, CountVectorizer(ngram_range=(1, 3), min_df=2), texts, texts[:5])


@pytest.mark.parametrize("weighting", ["nb", "nb_idf"])
@pytest.mark.parametrize("n_classes", [2, 6])
def test_nb_is_presence_times_the_largest_log_count_ratio(n_classes, weighting):
    rows = reviews(200, topics(n_classes))
    ours = TermVectorizer(tokens="words", word_ngrams=1, weighting=weighting)
    matrix = ours.fit_transform(rows.text, rows.label)
    presence = (
        CountVectorizer(binary=True, vocabulary=ours.get_feature_names_out())
        .transform(rows.text)
        .toarray()
    )
    ratios = []
    for label in set(rows.label):
        p, q = (
            1 + presence[(rows.label == label) == inside].sum(axis=0) for inside in (True, False)
        )
        ratios.append(np.log((p / p.sum()) / (q / q.sum())))
    scales = np.max(ratios, axis=0).clip(np.log(1.001))
    if weighting == "nb_idf":
        scales = np.sqrt(scales) * TfidfTransformer().fit(presence).idf_
    np.testing.assert_allclose(matrix.toarray(), normalize(presence * scales), atol=1e-5)


def test_words_and_characters_are_each_scaled_to_unit_length():
    vectorizer = TermVectorizer(char_ngrams=3)
    squares = vectorizer.fit_transform(filler()[:50]).toarray() ** 2
    is_char = np.array([name.startswith("‹") for name in vectorizer.get_feature_names_out()])
    np.testing.assert_allclose(
        [squares[:, is_char].sum(axis=1), squares[:, ~is_char].sum(axis=1)], 1, rtol=1e-5
    )


@pytest.mark.parametrize(
    "text, tokens",
    [
        ("नमस्ते दुनिया", ["दुनिया", "नमस्ते"]),
        ("తెలుగు বাংলা น้ำ", ["বাংলা", "తెలుగు", "น้ำ"]),
        ("résumé re\u0301sume\u0301 RÉSUMÉ", ["résumé"]),
        ("İstanbul I\u0307stanbul istanbul", ["istanbul"]),
        ("not C++ 5 😀", ["+", "5", "c", "not", "😀"]),
        ("a\u00a0b", ["a", "b"]),
    ],
)
def test_awkward_text(text, tokens):
    assert list(TermVectorizer(word_ngrams=1).fit([text]).get_feature_names_out()) == tokens


def test_texts_with_no_term_are_refused():
    with pytest.raises(TermwiseError, match="no term"):
        TermVectorizer(tokens="words").fit(["...", ""])
