"""The outcome of choosing a recipe, and what the parameters settle without a search."""

from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from termwise.dataset.label_sets import all_names
from termwise.features.recipe import Recipe, Vocabulary
from termwise.findings import Candidate
from termwise.params import Params
from termwise.params.clean import CleanParams
from termwise.runtime.storage import read_record, write_record


class Choice(BaseModel):
    recipe: Recipe
    candidates: list[Candidate]  # those tried, the chosen one first
    vocabulary: Vocabulary | None
    clean: CleanParams
    is_open_to_stems: bool  # whether a model of few terms may have its own terms and weighting

    @classmethod
    def of(
        cls,
        params: Params,
        recipe: Recipe,
        candidates: list[Candidate],
        vocabulary: Vocabulary | None,
    ) -> Choice:
        given = params.vectorize
        is_open = given.weighting == given.min_df == "auto" and recipe.word_ngrams > 0
        return cls(
            recipe=recipe,
            candidates=candidates,
            vocabulary=vocabulary,
            clean=params.clean,
            is_open_to_stems=is_open,
        )

    def save(self, path: Path) -> None:
        write_record(path, self.model_dump())

    @classmethod
    def load(cls, path: Path) -> Choice:
        return cls.model_validate(read_record(path))


def first_guess(params: Params, vocabulary: Vocabulary | None) -> Recipe:
    """The parameters, with a value that usually does well in place of each `auto`."""
    given = params.vectorize.model_dump(exclude={"vocabulary"})
    guesses: dict[str, Any] = {
        "tokens": "symbols",
        "word_ngrams": 2,
        "char_ngrams": 0,
        "marks": False,
        "min_df": 2,
        "weighting": "nb_tfidf",
    }
    values = {key: guesses[key] if value == "auto" else value for key, value in given.items()}
    if given["weighting"] == "word2vec":
        values |= {"word_ngrams": 1, "char_ngrams": 0, "marks": False}
    if vocabulary:
        values |= {
            "tokens": vocabulary.tokens,
            "word_ngrams": 0,
            "char_ngrams": 0,
            "marks": False,
            "min_df": 1,
            "max_df": 1.0,
        }
    balanced = params.model.class_weight == "balanced"
    return Recipe(**values, class_weight="balanced" if balanced else None)


def is_skewed(labels: list[str]) -> bool:
    sizes = Counter(all_names(labels)).values()
    return min(sizes) * len(sizes) < sum(sizes) / 2


def open_keys(params: Params) -> set[str]:
    """The keys of the recipe that a search may change."""
    given = params.vectorize
    if given.weighting == "word2vec":
        return set()
    keys = {key for key, value in given.model_dump().items() if value == "auto"}
    if given.vocabulary:
        return keys & {"weighting"}
    # Whoever names the n-grams to count expects those and no others.
    return keys if keys >= {"word_ngrams", "char_ngrams"} else keys - {"marks"}


def leaves_a_choice(params: Params, labels: list[str]) -> bool:
    open_weights = params.model.class_weight == "auto" and is_skewed(labels)
    return bool(open_keys(params)) or (open_weights and params.vectorize.weighting != "word2vec")
