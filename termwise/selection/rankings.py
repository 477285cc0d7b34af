"""One ranking for each fold, from that fold's training rows, and one from all training rows."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from termwise.errors import TermwiseError
from termwise.features.counting import Counts
from termwise.features.weighting import Weighter
from termwise.params import Auto, Method, Selection, Weighting
from termwise.runtime.storage import read_arrays, write_arrays
from termwise.runtime.tasks import run_tasks
from termwise.selection.forward import few_terms_training, select_fold
from termwise.selection.methods import METHODS, Fold
from termwise.training import ALL_ROWS, Training

# With `auto`, the sweep picks between these at each size.
AUTO_METHODS: tuple[Method, ...] = ("rfe", "chi2_table")


@dataclass(frozen=True)
class Rankings:
    # For each method, a list by fold of features, best first. The last is for ALL_ROWS.
    orders: dict[Selection, list[np.ndarray]]
    notes: list[str]
    weighting: Weighting  # of the models that these rankings choose the features for
    few_terms: Counts | None = None  # forward selection has features of its own

    def top(self, method: Selection, fold: int, n: int) -> np.ndarray:
        return self.orders[method][fold][:n]

    def trainings(self, training: Training) -> dict[Selection | None, Training]:
        """What each method's features are counted in. None stands for the model of all terms."""
        ranked = training.weighted_by(self.weighting)
        own = few_terms_training(training, self.few_terms) if self.few_terms else ranked
        return {None: training} | {m: own if m == "forward" else ranked for m in self.orders}

    @property
    def n_features(self) -> int:
        return len(next(iter(self.orders.values()))[ALL_ROWS])

    def save(self, path: Path) -> None:
        arrays = {
            f"{m}.{fold}": order
            for m, orders in self.orders.items()
            for fold, order in enumerate(orders)
        }
        arrays |= self.few_terms.to_arrays() if self.few_terms else {}
        header = {"folds": {m: len(own) for m, own in self.orders.items()}, "notes": self.notes}
        write_arrays(path, arrays, header | {"weighting": self.weighting})

    @classmethod
    def load(cls, path: Path) -> Rankings:
        arrays, header = read_arrays(path)
        orders = {m: [arrays[f"{m}.{k}"] for k in range(n)] for m, n in header["folds"].items()}
        few_terms = Counts.from_arrays(arrays) if "forward" in orders else None
        return cls(orders, header["notes"], header["weighting"], few_terms)


def rank_features(training: Training, method: Auto | Method) -> Rankings:
    methods = AUTO_METHODS if method == "auto" else (method,)
    folds = [*range(len(training.folds)), ALL_ROWS]
    results = run_tasks(_rank_fold, (training, methods), folds, "Ranking terms")
    notes = [
        f"The fits that rank terms by {name} did not converge on "
        + ("all rows." if fold == ALL_ROWS else f"fold {fold + 1}.")
        for fold, result in zip(folds, results, strict=True)
        for name, (_, converged) in result.items()
        if not converged
    ]
    orders: dict[Selection, list[np.ndarray]] = {
        name: [result[name][0] for result in results] for name in methods
    }
    return Rankings(orders, notes, training.recipe.weighting)


def with_forward(rankings: Rankings, training: Training, candidates: Counts) -> Rankings:
    folds = [*range(len(training.folds)), ALL_ROWS]
    try:
        orders = run_tasks(
            select_fold, few_terms_training(training, candidates), folds, "Adding terms"
        )
    except TermwiseError:  # no word is common enough
        return rankings
    chosen = np.unique(np.concatenate(orders))
    renumbered = [np.searchsorted(chosen, order).astype(np.int32) for order in orders]
    return replace(
        rankings,
        orders={**rankings.orders, "forward": renumbered},
        few_terms=candidates.take(chosen),
    )


def _rank_fold(
    shared: tuple[Training, tuple[Method, ...]], fold: int
) -> dict[Method, tuple[np.ndarray, bool]]:
    training, methods = shared
    sample, recipe = training.sample(fold), training.recipe
    if recipe.weighting == "word2vec":  # a mean vector has no weight to rank a word by
        recipe = recipe.model_copy(update={"weighting": "log_tfidf"})
    weighter, folds = Weighter.fit(sample, training.layout, recipe), training.folds
    fitted = Fold(sample, weighter, folds.labels[sample.rows], folds.targets, training.objective)
    results = {name: METHODS[name](fitted) for name in methods}
    return {
        name: (weighter.columns[order].astype(np.int32), done)
        for name, (order, done) in results.items()
    }
