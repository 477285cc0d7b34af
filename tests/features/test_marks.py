"""Marks for a text's start, its end and its capitals."""

import re
from collections import Counter as Tally

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from projects import BIN, run

import termwise
from termwise import TextClassifier
from termwise.features.blocks.marks import MarkBlock
from termwise.features.documents import Documents
from termwise.features.recipe import Recipe

RECIPE = Recipe(
    tokens="symbols", word_ngrams=0, char_ngrams=0, min_df=1, max_df=1.0, weighting="count"
)
QUICK = {"c_grid": [1], "top_n_sweep": [5], "folds": 3}
FILLER = ["red", "green", "blue", "door", "lamp", "road", "tree", "boat", "milk", "coin"]


def expected_marks(text):
    def marked(place, token):
        if len(token) > 1 and all(map(str.isupper, token)):
            return "[CAPS]"
        return "[Capital]" if place and len(token) > 1 and token[0].isupper() else token.lower()

    tokens = [marked(*one) for one in enumerate(re.findall(r"\w+|[^\w\s]", text))]
    line = ["[START]", *tokens, "[END]"] if tokens else []
    grams = [line[at : at + n] for n in (1, 2, 3) for at in range(len(line) - n + 1)]
    names = [" ".join(gram) for gram in grams if any(len(t) > 1 and t[0] == "[" for t in gram)]
    return Tally(name for name in names if name not in ("[START]", "[END]"))


@given(st.lists(st.text("abAB1éÉЖж ?[\n", max_size=14), min_size=1, max_size=6))
def test_counts_are_those_of_a_plain_reading(texts):
    block, learned = MarkBlock.learn(Documents(texts), RECIPE, 1)
    names = block.names(np.arange(len(block)))
    assert block.find(names).tolist() == list(range(len(block)))
    for counts in (learned, block.count(Documents(texts))):
        for text, row in zip(texts, counts.toarray(), strict=True):
            assert {n: c for n, c in zip(names, row, strict=True) if c} == expected_marks(text)


def shuffled_words(clue):
    """Both classes have the same words. Only the clue's place or letter case tells them apart."""
    random, texts = np.random.default_rng(0), []
    for row in range(300):
        first, inner = ("now", "then") if row % 2 else ("then", "now")
        words = random.choice([*FILLER, *["now", "then"] * 5], 20).tolist()
        if clue == "start":
            words = [first, *words, inner, "boat"]
        else:
            words.insert(3, "NOW" if row % 2 else "now")
        texts.append(" ".join(words))
    return texts, ["plain", "clue"] * 150


@pytest.mark.parametrize(("clue", "term"), [("start", "[START] now"), ("capitals", "[CAPS]")])
def test_marks_are_chosen_where_they_tell_and_are_explained(clue, term, tmp_path):
    texts, labels = shuffled_words(clue)
    model = TextClassifier(ignore=["coin"], **QUICK).fit(texts[:200], labels[:200])
    assert "marks" in model.recipe_
    model.save(tmp_path / "model")
    loaded = termwise.load(tmp_path / "model")
    assert np.mean(np.asarray(loaded.predict(texts[200:])) == labels[200:]) > 0.97

    explanation = loaded.explain(texts[1])
    assert explanation.contributions[0][0] == term
    for parts in (explanation.contributions, explanation.pieces):
        total = explanation.intercept + sum(amount for _, amount in parts)
        assert total == pytest.approx(explanation.score, abs=1e-5)


@pytest.mark.parametrize("given", [{"marks": False}, {"word_ngrams": 2}])
def test_no_marks_are_added_to_the_ngrams_that_were_asked_for(given):
    model = TextClassifier(**QUICK, **given).fit(*shuffled_words("capitals"))
    assert "marks" not in model.recipe_ and model.cv_accuracy_ < 0.65


def test_an_exported_vocabulary_keeps_its_marks(tmp_path):
    texts, labels = shuffled_words("capitals")
    model = TextClassifier(marks=True, **QUICK).fit(texts, labels)
    model.save(tmp_path / "model")
    listed = run(
        [BIN / "termwise", "export", "--format", "vocabulary", "--model", "model"], tmp_path
    )
    (tmp_path / "terms.txt").write_text(listed.stdout, encoding="utf-8")
    again = TextClassifier(vocabulary=tmp_path / "terms.txt", **QUICK).fit(texts, labels)
    assert again.n_terms_ == model.n_terms_ and again.cv_accuracy_ > 0.97
