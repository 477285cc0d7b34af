"""A row's label is the name of its class or, where a text may have several or none, a LabelSet."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Self

NO_LABEL = "(none)"


class LabelSet(str):
    """It compares, sorts and prints as the cell `a; b`, which can be read back as input."""

    names: tuple[str, ...]

    def __new__(cls, names: Iterable[str] = ()) -> Self:
        own = tuple(sorted(set(names)))
        is_plain = not any(";" in name for name in own)
        labels = super().__new__(
            cls, "; ".join(own) if is_plain else json.dumps(own, ensure_ascii=False)
        )
        labels.names = own
        return labels

    def __reduce__(self) -> tuple[type, tuple[tuple[str, ...]]]:
        return LabelSet, (self.names,)


def are_sets(labels: Sequence[str]) -> bool:
    return bool(labels) and isinstance(labels[0], LabelSet)


def names_in(label: str) -> tuple[str, ...]:
    return label.names if isinstance(label, LabelSet) else (label,)


def all_names(labels: Sequence[str]) -> Sequence[str]:
    """Each class's name, once for each row that has it."""
    return (
        list(chain.from_iterable(map(attrgetter("names"), labels))) if are_sets(labels) else labels
    )


def renamed(labels: Sequence[str], new_names: Mapping[str, str]) -> list[str]:
    if are_sets(labels):
        new_names = {
            label: LabelSet(new_names.get(name, name) for name in names_in(label))
            for label in set(labels)
        }
    return list(map(new_names.get, labels, labels, strict=True))


def strata(labels: Sequence[str]) -> Sequence[str]:
    """What a split spreads evenly: each row's class, or the rarest of its labels."""
    if not are_sets(labels):
        return labels
    sizes = Counter(all_names(labels))
    rarest = {label: min(names_in(label), key=sizes.__getitem__, default="") for label in {*labels}}
    return [rarest[label] for label in labels]
