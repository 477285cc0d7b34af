"""Which answers can be accepted unseen: precision against coverage, and thresholds to use."""

from dataclasses import dataclass

import numpy as np

from termwise.findings import Advice, ClassAdvice, Cut, Thresholds
from termwise.scoring.intervals import effective_rows, wilson
from termwise.scoring.predictions import Predictions

TARGETS = (0.8, 0.9, 0.95, 0.99)
_STEPS = 1000  # thresholds have three decimals
_CURVE = (*range(0, _STEPS, 10), 995, 999)
# The lowest threshold that reaches a target has usually had luck, so it must clear it by this many
# standard errors, on this many independent rows.
_MARGIN, _FEWEST_ROWS = 1.0, 20


def thresholds(held: Predictions, test: Predictions | None) -> Thresholds:
    """The test rows only show what came of the advice."""

    def advise(label: int | None) -> list[Advice]:
        ladder, on_test = _Ladder.of(held, label), test and _Ladder.of(test, label)
        steps = {target: ladder.lowest_step(target) for target in TARGETS}
        return [
            Advice(
                target=target, cut=ladder.cut(step), on_test=on_test.cut(step) if on_test else None
            )
            for target, step in steps.items()
        ]

    ladder, sizes = _Ladder.of(held), held.targets.sizes(held.predicted)
    advised = filter(None, map(ladder.lowest_step, TARGETS))
    return Thresholds(
        n_rows=len(held.labels),
        curve=[cut for step in sorted({*_CURVE, *advised}) if (cut := ladder.cut(step))],
        advice=advise(None),
        by_class=[
            ClassAdvice(name=name, n_answers=int(sizes[label]), advice=advise(label))
            for label, name in enumerate(held.model_classes)
        ],
    )


@dataclass(frozen=True)
class _Ladder:
    """For each step, the rows whose probability is at least step / _STEPS."""

    accepted: np.ndarray
    right: np.ndarray
    worth: float  # of a row, in independent rows

    @classmethod
    def of(cls, predictions: Predictions, label: int | None = None) -> _Ladder:
        """Of all answers, or of those that name one class."""
        confidence, hits, groups = (
            predictions.confidence,
            predictions.is_right,
            predictions.rows.groups,
        )
        if label is not None:
            holds = predictions.targets.holds
            rows = holds(predictions.predicted, label)
            confidence, groups = predictions.probabilities[rows, label], groups[rows]
            hits = holds(predictions.labels, label)[rows]
        steps = (confidence * _STEPS).astype(int).clip(max=_STEPS - 1)
        accepted, right = (np.bincount(steps, n, _STEPS)[::-1].cumsum()[::-1] for n in (None, hits))
        return cls(accepted, right, effective_rows(hits, groups) / len(hits) if len(hits) else 1)

    def lowest_step(self, target: float) -> int | None:
        # Only where a row lies: a lower step would accept what no row speaks for.
        has_row = np.diff(self.accepted, append=0) < 0
        steps = np.flatnonzero(has_row & (self.worth * self.accepted >= _FEWEST_ROWS))
        accepted = self.accepted[steps]
        enough = steps[
            wilson(self.right[steps] / accepted, self.worth * accepted, _MARGIN)[0] >= target
        ]
        if not len(enough):
            return None
        return 0 if self.accepted[enough[0]] == self.accepted[0] else int(enough[0])

    def cut(self, step: int | None) -> Cut | None:
        if step is None or not (accepted := self.accepted[step]):
            return None
        return Cut(
            threshold=step / _STEPS,
            coverage=float(accepted / self.accepted[0]),
            precision=float(self.right[step] / accepted),
        )
