"""Choose the recipe, count its features and the phrases, and train any word vectors."""

from dataclasses import replace

import numpy as np

from termwise.dataset.splits import classes_of
from termwise.explanation.phrases import Phrases
from termwise.features.cleaning import clean_documents
from termwise.features.counting import Counter, check_room_to_fit
from termwise.features.documents import Documents
from termwise.features.vocabulary import read_vocabulary, vocabulary_notes
from termwise.features.word_vectors import WordVectors
from termwise.runtime.tasks import meanwhile
from termwise.study import Study
from termwise.tuning.choice import Choice, first_guess, leaves_a_choice
from termwise.tuning.search import search_recipe


def run(study: Study) -> list[str]:
    params, rows = study.params, study.train_rows
    vocabulary = read_vocabulary(params.vectorize) if params.vectorize.vocabulary else None
    documents = clean_documents(Documents(rows.texts, rows.categories), params.clean)
    counter = Counter(documents, vocabulary)  # shared, so the search's counts are not made again
    if leaves_a_choice(params, rows.labels):
        choice = search_recipe(rows, counter, params)
    else:
        choice = Choice.of(params, first_guess(params, vocabulary), [], vocabulary)
    study.choice, study.documents = choice, documents
    untried = [{"recipe": str(choice.recipe), "score": ""}]
    study.tabulate("plots/recipes.csv", ["recipe", "score"], [*choice.candidates] or untried)

    with meanwhile(lambda: Phrases.found_in(documents), wait=documents.is_large) as phrases:
        _count_features(study, counter)
        study.phrases = phrases()
    return [
        f"Recipe: {choice.recipe}",
        *(f"  {params.cv.metric} {row['score']:.4f}  {row['recipe']}" for row in choice.candidates),
        f"Counted {len(study.counts.features):,} terms.",
        *study.counts.notes,
    ]


def _count_features(study: Study, counter: Counter) -> None:
    params, recipe = study.params, study.choice.recipe
    counts = counter.count(recipe)
    counter.clear_cache()
    check_room_to_fit(counts.matrix, len(classes_of(study.train_rows.labels)))
    if counter.vocabulary:
        counts = replace(counts, notes=vocabulary_notes(counter.vocabulary, counts.features))

    vectors = WordVectors([], np.empty((0, 0), np.float32))  # DVC wants every output, used or not
    if recipe.weighting == "word2vec" or params.word2vec.train == "always":
        vectors = WordVectors.train(counter.documents, recipe.tokens, params.word2vec, params.seed)
    if recipe.weighting == "word2vec":
        counts = replace(counts, vectors=vectors.for_features(counts.features))
    study.counts, study.word_vectors = counts, vectors
