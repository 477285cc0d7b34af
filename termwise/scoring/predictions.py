"""Predictions for rows that the model did not see, and the scores that follow from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from termwise.dataset.label_sets import all_names
from termwise.dataset.rows import Rows
from termwise.findings import Curves, Evaluation
from termwise.linear.targets import Targets
from termwise.model import Model
from termwise.params import Metric
from termwise.scoring import metrics
from termwise.scoring.bands import bands
from termwise.scoring.baseline import baseline
from termwise.scoring.intervals import Jackknife, share_interval

_CURVE_POINTS = 4000  # for all classes together
_MOST_POINTS, _FEWEST_POINTS = 100, 10


@dataclass(frozen=True)
class Predictions:
    source: Literal["test", "folds"]
    rows: Rows
    model_classes: list[str]
    classes: list[str]  # the model's, then any that only these rows have
    targets: Targets  # of those
    predicted: np.ndarray
    probabilities: np.ndarray  # (rows, model classes)
    confidence: np.ndarray

    @classmethod
    def of(
        cls, model: Model, source: Literal["test", "folds"], rows: Rows, scores: np.ndarray
    ) -> Predictions:
        known, answers = model.about.classes, model.targets.answers(scores)
        classes = known + sorted(set(all_names(rows.labels)) - set(known))
        targets = Targets.like(answers, len(classes))
        chances = model.targets.probabilities(scores, model.about.slope)
        confidence = model.targets.confidence(chances, answers)
        return cls(
            source, rows, known, classes, targets, targets.widen(answers), chances, confidence
        )

    @classmethod
    def on_test(cls, model: Model, rows: Rows) -> Predictions:
        return cls.of(model, "test", rows, model.predict(rows.texts, rows.categories).scores)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.targets.encode(self.rows.labels, self.classes)

    @cached_property
    def answers(self) -> list[str]:
        return self.targets.decode(self.predicted, self.classes)

    @cached_property
    def is_right(self) -> np.ndarray:
        return self.targets.is_right(self.labels, self.predicted)

    def confused(self, rows: np.ndarray) -> list[tuple[int, int]]:
        """For each of these wrong rows, the class that was missed and the one given for it."""
        arrays = self.labels[rows], self.predicted[rows], self.probabilities[rows]
        missed, given = self.targets.confused(*arrays)
        return list(zip(missed.tolist(), given.tolist(), strict=True))

    def evaluate(self, metric: Metric) -> Evaluation:
        labels, predicted, targets = self.labels, self.predicted, self.targets
        seen, groups = self.rows.seen, self.rows.groups
        found, n_predicted, sizes = targets.tallies(labels, predicted)
        pairs = Counter(self.confused(np.flatnonzero(~self.is_right)))
        pairs.update({(k, k): int(found[k]) for k in np.flatnonzero(found).tolist()})
        sizes = sizes[: len(self.model_classes)]

        def on_unseen(metric: Metric) -> float | None:
            is_mixed = seen.any() and not seen.all()
            return targets.score(metric, labels[~seen], predicted[~seen]) if is_mixed else None

        evaluation = Evaluation(
            rows=self.source,
            n_rows=len(labels),
            n_groups=len(np.unique(groups)),
            accuracy=targets.score("accuracy", labels, predicted),
            interval=share_interval(self.is_right, groups),
            macro_f1=targets.score("macro_f1", labels, predicted),
            baseline=baseline(metric, self.classes, labels, predicted, groups),
            bands=bands(self.confidence, self.is_right, groups),
            mean_probability=float(self.confidence.mean()),
            n_seen=int(seen.sum()),
            unseen_accuracy=on_unseen("accuracy"),
            unseen_macro_f1=on_unseen("macro_f1"),
            classes=self.classes,
            by_class=metrics.class_report(labels, predicted, self.classes),
            confusion=[(*pair, n_rows) for pair, n_rows in sorted(pairs.items())],
            curves=[
                self._curves(int(k)) for k in np.flatnonzero((sizes > 0) & (sizes < len(labels)))
            ],
        )
        if targets.is_multi_label:
            jackknife = Jackknife(targets, labels, groups)
            low, high = jackknife.interval(scores := jackknife.scores("micro_f1", predicted))
            evaluation["micro_f1"] = float(scores[0])
            evaluation["micro_f1_interval"] = max(low, 0), high
            evaluation["unseen_micro_f1"] = on_unseen("micro_f1")
            evaluation["n_predicted"] = n_predicted.tolist()
        return evaluation

    def _curves(self, label: int) -> Curves:
        inside = self.targets.holds(self.labels, label)
        true, false = metrics.threshold_counts(inside, self.probabilities[:, label])
        recall, fallout = np.append(0, true / true[-1]), np.append(0, false / false[-1])
        precision = np.append(1, true / (true + false))
        # Points evenly spaced along the ROC curve's length.
        count = np.clip(_CURVE_POINTS // len(self.model_classes), _FEWEST_POINTS, _MOST_POINTS)
        walked = 3 * recall + fallout
        shown = np.unique(
            np.searchsorted(walked, np.linspace(0, 4, count)).clip(max=len(walked) - 1)
        )
        return Curves(
            name=self.classes[label],
            false_positive_rate=fallout[shown].round(4).tolist(),
            recall=recall[shown].round(4).tolist(),
            precision=precision[shown].round(4).tolist(),
            roc_auc=float(np.trapezoid(recall, fallout)),
            average_precision=float(np.sum(np.diff(recall) * precision[1:])),
        )
