"""Rank the features, once a fold and once on all training rows."""

from functools import partial

from termwise.runtime.tasks import meanwhile
from termwise.selection.forward import count_candidates
from termwise.selection.rankings import rank_features, with_forward
from termwise.study import Study


def run(study: Study) -> list[str]:
    training, method = study.training, study.params.select.method
    if study.choice.is_open_to_stems and training.recipe.weighting == "nb_idf":
        # A model of fewer terms finds fewer in a text, and gains from counting their repeats.
        training = training.weighted_by("nb_tfidf")
    if method == "auto" and study.choice.is_open_to_stems:
        count = partial(count_candidates, study.counts, study.documents, training.recipe)
        with meanwhile(count, wait=study.documents.is_large) as candidates:
            rankings = with_forward(rank_features(training, method), training, candidates())
    else:
        rankings = rank_features(training, method)
    study.rankings = rankings
    return [f"Ranked by {', '.join(rankings.orders)}.", *rankings.notes]
