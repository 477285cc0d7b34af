"""Whether one model's predictions beat another's on the same rows by more than noise."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from termwise.dataset.groups import hash_texts, join_groups
from termwise.linear.targets import Targets
from termwise.params import Metric
from termwise.runtime.storage import read_arrays, write_arrays
from termwise.scoring.intervals import Difference, Jackknife
from termwise.scoring.predictions import Predictions

FEWEST_GROUPS = 10
# Of the rows that a shuffle would give another place or label, the share that may have one.
_STRAYS = 0.2


@dataclass(frozen=True)
class Outcomes:
    """The scored rows, without their texts, with their true and predicted classes."""

    hashes: np.ndarray
    labels: np.ndarray
    predicted: np.ndarray
    classes: list[str]
    source: str
    # 0.1.0 kept neither, so its rows are known by their texts alone.
    groups: np.ndarray | None = None
    positions: np.ndarray | None = None

    @classmethod
    def of(cls, scored: Predictions) -> Outcomes:
        rows = scored.rows
        answers = hash_texts(rows.texts), scored.labels, scored.predicted
        return cls(*answers, scored.classes, scored.source, rows.groups, rows.positions)

    def save(self, path: Path) -> None:
        arrays = {
            name: array for name, array in vars(self).items() if isinstance(array, np.ndarray)
        }
        write_arrays(path, arrays, {"classes": self.classes, "source": self.source})

    @classmethod
    def load(cls, path: Path) -> Outcomes:
        arrays, header = read_arrays(path)
        return cls(**header | arrays)

    @property
    def targets(self) -> Targets:
        return Targets.like(self.labels, len(self.classes))

    @cached_property
    def label_names(self) -> np.ndarray:
        return np.array(self.targets.decode(self.labels, self.classes), object)

    def renumbered(self, answers: np.ndarray, targets: Targets, classes: list[str]) -> np.ndarray:
        return targets.encode(self.targets.decode(answers, self.classes), classes)


class Comparison(NamedTuple):
    n_rows: int  # that both scored, with the same label
    differences: dict[Metric, Difference]  # empty if there are too few groups
    n_groups: int
    n_changed: int  # of those rows, how many have another text


def paired_differences(before: Outcomes, after: Outcomes) -> Comparison:
    old, new = _pair_rows(before, after)
    if not len(old) or before.source != after.source:
        return Comparison(0, {}, 0, 0)
    old_groups, new_groups = (o.hashes if o.groups is None else o.groups for o in (before, after))
    groups = join_groups(old_groups[old], new_groups[new])
    n_groups, differences = len(np.unique(groups)), {}
    if n_groups >= FEWEST_GROUPS:
        names = sorted({*before.classes, *after.classes})
        is_multi_label = before.targets.is_multi_label or after.targets.is_multi_label
        targets = Targets.of(len(names), is_multi_label)
        labels, *answers = (
            own.renumbered(array, targets, names)
            for own, array in [
                (before, before.labels[old]),
                (before, before.predicted[old]),
                (after, after.predicted[new]),
            ]
        )
        jackknife = Jackknife(targets, labels, groups)
        differences = {metric: jackknife.difference(metric, *answers) for metric in targets.metrics}
    n_changed = int(np.sum(before.hashes[old] != after.hashes[new]))
    return Comparison(len(old), differences, n_groups, n_changed)


def _pair_rows(before: Outcomes, after: Outcomes) -> np.ndarray:
    """By place in the source, unless the texts or the labels show that its rows have moved."""
    by_text = _match(*(zip(o.hashes.tolist(), o.label_names, strict=True) for o in (before, after)))
    if before.positions is None or after.positions is None:
        return by_text
    old, new = by_place = _match(before.positions.tolist(), after.positions.tolist())
    if not len(old):
        return by_text
    n_moved = np.sum(before.positions[by_text[0]] != after.positions[by_text[1]])
    agree = before.label_names[old] == after.label_names[new]
    sizes = np.array(list(Counter(before.label_names).values()))
    shuffled = 1 - np.sum((sizes / len(before.labels)) ** 2)
    if n_moved > _STRAYS * by_text.shape[1] or 1 - agree.mean() > _STRAYS * shuffled:
        return by_text
    return by_place[:, agree]


def _match(old: Iterable[Hashable], new: Iterable[Hashable]) -> np.ndarray:
    """(2, pairs): rows with equal keys. The repeats of a key are paired in their order."""

    def numbered(keys: Iterable[Hashable]) -> dict[tuple[Hashable, int], int]:
        rows, repeats = {}, Counter[Hashable]()
        for row, key in enumerate(keys):
            repeats[key] += 1
            rows[key, repeats[key]] = row
        return rows

    first, second = numbered(old), numbered(new)
    pairs = [(row, second[key]) for key, row in first.items() if key in second]
    return np.array(pairs, int).reshape(-1, 2).T
