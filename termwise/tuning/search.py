"""Choosing a recipe: start from a good guess, and change one thing at a time while that helps.

Recipes are compared by rough fits on the same held-out rows. A change is kept only if it gains more
than the noise, and a direction that loses is not followed further.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from termwise.dataset.rows import Rows
from termwise.dataset.splits import classes_of
from termwise.errors import TermwiseError
from termwise.features.counting import Counter
from termwise.features.documents import Documents
from termwise.features.recipe import Recipe
from termwise.features.tokens import UNSPACED
from termwise.findings import Candidate
from termwise.linear.path import MOST_LANES
from termwise.params import Params
from termwise.runtime.tasks import run_tasks
from termwise.training import Folds, Training
from termwise.tuning.choice import Choice, first_guess, is_skewed, open_keys
from termwise.tuning.folds import fit_grid

_MOST_CHARACTERS = 12_000_000  # a larger corpus is searched on a sample
_FEWEST_ROWS, _ROWS_A_CLASS = 1000, 20  # in that sample
_PROBE_WORK = 40_000_000  # counts times batches of fits: how many folds a comparison can afford
# Character n-grams make ten times the counts of words, and add little to long texts.
_SHORT_TEXT, _SMALL_CORPUS = 500, 3_000_000
_MOST_WEIGHTS = 30_000_000  # terms times targets, past which terms seen once cost too much
_MARGIN = 1  # in standard errors of the paired difference; with a half, luck chose too often
# A long text repeats the names in it. Folds share their sources, such as films or threads, and so
# flatter a weighting that counts repeats: it has to win clearly.
_MARGIN_FOR_REPEATS = 2
_GIVEN_UP = 0.5  # a small class with less recall than this is a reason to try balancing


@dataclass(frozen=True)
class _Trial:
    recipe: Recipe
    value: float
    predicted: np.ndarray
    n_features: int


def search_recipe(rows: Rows, counter: Counter, params: Params) -> Choice:
    """`counter` holds the cleaned texts of `rows`, and caches what the search counts in them."""
    size = int(Documents(rows.texts).lengths.sum())
    fewest = max(_FEWEST_ROWS, _ROWS_A_CLASS * len(classes_of(rows.labels)))
    if (step := min(math.ceil(size / _MOST_CHARACTERS), len(rows.labels) // fewest)) > 1:
        rows = rows.take(np.arange(0, len(rows.labels), step))  # in the order of their hashes
        counter = Counter(counter.documents[::step], counter.vocabulary, size)
    search = _Search(rows, counter, params, size)
    search.run()
    others = sorted(
        search.trials.values(), key=lambda trial: (trial is not search.best, -trial.value)
    )
    candidates = [Candidate(recipe=str(trial.recipe), score=trial.value) for trial in others]
    return Choice.of(params, search.best.recipe, candidates, counter.vocabulary)


class _Search:
    def __init__(self, rows: Rows, counter: Counter, params: Params, size: int) -> None:
        documents, vocabulary = counter.documents, counter.vocabulary
        self.rows, self.counter, self.params, self.size = rows, counter, params, size
        self.folds, self.open = Folds.of(rows, params), {*open_keys(params), "class_weight"}
        self.trials: dict[Recipe, _Trial] = {}
        self.probes: range | None = None
        # In units of `Problem.unit_c`. With many classes each costs a fit, so there is one.
        n_scores = self.folds.targets.n_scores
        self.cs: list[float] = [0.2, 0.6, 2, 4] if n_scores == 1 else [0.6, 2]
        if n_scores > MOST_LANES:
            self.cs = [2]
        if self.folds.targets.is_multi_label:
            self.cs = [0.2, 0.6, 2]

        sample = "".join(text[:200] for text in documents.texts[:1000])
        self.unspaced = len(UNSPACED.findall(sample)) > len(sample) / 10
        self.short = size < _SMALL_CORPUS or self.counter.documents.lengths.mean() < _SHORT_TEXT
        guess, changes = first_guess(params, vocabulary), dict[str, Any]()
        if not self.short:
            # Longer n-grams seldom hurt, but each class pays for them.
            ngrams = 3 if n_scores == 1 else 2
            changes = {"tokens": "words", "word_ngrams": ngrams, "weighting": "nb_idf"}
        if self.short or self.unspaced or not guess.word_ngrams:
            changes["char_ngrams"] = 5 if self.short else 3
        guess = guess.model_copy(update={k: v for k, v in changes.items() if k in self.open})
        try:
            self.best = self._try(guess)
        except TermwiseError:
            # With very few rows no term may occur twice, and very many leave no room for trigrams.
            key, value = ("min_df", 1) if self.short else ("word_ngrams", 2)
            if key not in self.open:
                raise
            self.best = self._try(guess.model_copy(update={key: value}))

    def run(self) -> None:
        margin = _MARGIN if self.short else _MARGIN_FOR_REPEATS
        self._challenge(margin, weighting="log_tfidf")
        self._challenge(margin, weighting="nb" if self.short else "nb_tfidf")
        # Where a script has words, they stay: they are what a reader can follow.
        if self.best.recipe.char_ngrams:
            self._challenge(_MARGIN, **{"word_ngrams" if self.unspaced else "char_ngrams": 0})
        if self.best.recipe.word_ngrams == 3:
            self._challenge(word_ngrams=2)
        if self.best.recipe.word_ngrams == 2 and not self._challenge(word_ngrams=3):
            self._challenge(word_ngrams=1)
        if self.best.recipe.char_ngrams > 3:
            self._challenge(char_ngrams=3)
        if self.best.recipe.word_ngrams:
            self._challenge(tokens="words" if self.short else "symbols")
        if self.short:
            self._challenge(marks=True)
        if self._singletons_are_affordable():
            self._challenge(min_df=1)
        if self.params.model.class_weight == "auto" and self._gives_up_a_class():
            self._challenge(class_weight="balanced")

    def _challenge(self, margin: float = _MARGIN, **change: Any) -> bool:
        recipe = self.best.recipe.model_copy(update=change)
        has_terms = recipe.word_ngrams or recipe.char_ngrams or self.counter.vocabulary
        if not self.open >= set(change) or not has_terms or recipe in self.trials:
            return False
        try:
            trial = self._try(recipe)
        except TermwiseError:  # no term is left, or there is no room
            return False
        answers = self._truth(), trial.predicted, self.best.predicted
        noise = self.folds.targets.noise(self.params.cv.metric, *answers)
        wins = trial.value - self.best.value > margin * noise
        self.best = trial if wins else self.best
        return bool(wins)

    def _try(self, recipe: Recipe) -> _Trial:
        training = Training.of(self.folds, self.counter.count(recipe), recipe, self.params)
        targets, metric = self.folds.targets, self.params.cv.metric
        if self.probes is None:
            work = training.counts.nnz * math.ceil(targets.n_scores / MOST_LANES)
            self.probes = range(np.clip(_PROBE_WORK // work // 2 * 2, 2, len(self.folds)))
        items, truth = [(fold, self.cs) for fold in self.probes], self._truth()
        scores = np.hstack(run_tasks(_score_fold, training, items, f"Trying {recipe}"))
        by_c = [targets.held_answers(own, truth) for own in scores]
        values = [targets.score(metric, truth, predicted) for predicted in by_c]
        self.trials[recipe] = _Trial(
            recipe, max(values), by_c[np.argmax(values)], training.counts.shape[1]
        )
        # Where each C costs much, the first trial finds one for all. Noisy labels want a small one.
        if targets.is_multi_label or not self.short:
            self.cs = [self.cs[np.argmax(values)]]
        return self.trials[recipe]

    def _truth(self) -> np.ndarray:
        return self.folds.labels[np.concatenate([self.folds[k].held for k in self.probes or []])]

    def _gives_up_a_class(self) -> bool:
        found, _, sizes = self.folds.targets.tallies(self._truth(), self.best.predicted)
        given_up = (found < _GIVEN_UP * sizes) & (sizes < sizes.mean())
        return is_skewed(self.rows.labels) and bool(given_up.any())

    def _singletons_are_affordable(self) -> bool:
        # In real text, terms seen once are about four times as many as the others.
        n_features = 5 * self.best.n_features * self.size / self.counter.documents.lengths.sum()
        return n_features * max(self.folds.targets.n_scores, 16) <= _MOST_WEIGHTS


def _score_fold(training: Training, item: tuple[int, list[float]]) -> np.ndarray:
    """The held-out scores at each value of C."""
    fold, cs = item
    weighter = training.weighter(fold)
    problem = training.problem(fold, weighter, replace(training.objective, penalty="l2").rough())
    fits = fit_grid(training, fold, weighter, problem, [problem.unit_c() * c for c in cs])
    return np.array([fit.held_scores for fit in fits])
