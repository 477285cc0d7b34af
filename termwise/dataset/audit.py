"""An account of the data. Users commit it, so it quotes no text and names no path."""

from collections import Counter
from typing import NotRequired, TypedDict

import numpy as np

from termwise.dataset.label_sets import NO_LABEL, all_names, are_sets, names_in
from termwise.dataset.rows import Rows
from termwise.dataset.splits import in_order, number_values
from termwise.runtime.phrases import some

# A column gives the label away if it alone avoids this share of the majority class's mistakes.
_GIVEAWAY_SHARE = 0.9


class Origin(TypedDict):
    """How the rows were got from the source."""

    text_columns: list[str]
    label_column: str
    split: str
    # Reason -> number of rows.
    dropped: dict[str, int]
    # Class -> the spellings found, where there were several.
    merged_labels: dict[str, list[str]]
    notes: list[str]


class MultiLabel(TypedDict):
    """Where a text may have several labels. Each is "train" or "test" -> number of rows."""

    rows: dict[str, int]
    with_several: dict[str, int]
    with_none: dict[str, int]


class Audit(Origin):
    # The sorted classes of the training rows.
    classes: list[str]
    # "train" or "test" -> class -> number of rows.
    rows: dict[str, dict[str, int]]
    multi_label: NotRequired[MultiLabel]
    test_only_classes: list[str]
    # Rows beyond the first with a given text, and texts that have more than one label.
    repeated_rows: int
    conflicting_texts: int
    # Distinct training texts that are kept together with another, which they nearly repeat.
    near_copies: NotRequired[int]
    # Test rows whose text is a copy or a near-copy of a training text.
    overlapping_rows: int
    majority_class: str  # or the commonest set of labels
    majority_accuracy: float
    # Column -> its accuracy alone on the training rows, leaving one out.
    giveaway_columns: dict[str, float]


def make_audit(
    origin: Origin, train: Rows, test: Rows, hashes: np.ndarray, near_copies: int
) -> Audit:
    """`hashes` are those of the training texts and then the test texts."""
    counts = {"train": _count_classes(train.labels), "test": _count_classes(test.labels)}
    sizes = Counter(train.labels)
    majority = max(in_order(sizes), key=sizes.__getitem__)
    scored = test.labels or train.labels
    classes = number_values(train.labels + test.labels)
    _, texts = np.unique(hashes, return_inverse=True)
    labels_a_text = np.bincount(_count_pairs(texts, classes)[0])
    accuracies = {
        name: _accuracy_alone(number_values(values), classes[: len(values)])
        for name, values in train.categories.items()
    }
    mistakes = 1 - sizes[majority] / len(train.labels)
    audit = Audit(
        **origin,
        classes=list(counts["train"]),
        rows=counts,
        test_only_classes=sorted(counts["test"].keys() - counts["train"].keys()),
        repeated_rows=len(texts) - len(labels_a_text),
        conflicting_texts=int((labels_a_text > 1).sum()),
        near_copies=near_copies,
        overlapping_rows=int(test.seen.sum()),
        majority_class=str(majority) or NO_LABEL,
        majority_accuracy=scored.count(majority) / len(scored),
        giveaway_columns={
            name: accuracy
            for name, accuracy in accuracies.items()
            if 1 - accuracy <= (1 - _GIVEAWAY_SHARE) * mistakes
        },
    )
    if are_sets(train.labels):
        lengths = {
            split: Counter(min(len(names_in(label)), 2) for label in rows.labels)
            for split, rows in [("train", train), ("test", test)]
        }
        audit["multi_label"] = MultiLabel(
            rows={split: own.total() for split, own in lengths.items()},
            with_several={split: own[2] for split, own in lengths.items()},
            with_none={split: own[0] for split, own in lengths.items()},
        )
    return audit


def split_sizes(audit: Audit) -> dict[str, int]:
    """The numbers of training and test rows."""
    if "multi_label" in audit:
        return audit["multi_label"]["rows"]
    return {split: sum(sizes.values()) for split, sizes in audit["rows"].items()}


def describe(audit: Audit) -> list[str]:
    """The audit in a few lines. What was not found is not mentioned."""
    train, test = audit["rows"]["train"], audit["rows"]["test"]
    by_class = (
        f"{name} ({n:,} + {test.get(name, 0):,})" if test else f"{name} ({n:,})"
        for name, n in train.items()
    )
    sizes, noun = split_sizes(audit), "labels" if "multi_label" in audit else "classes"
    lines = [
        f"Text: {' + '.join(audit['text_columns'])}. Label: {audit['label_column']}.",
        f"Rows: {sizes['train']:,} training, {sizes['test']:,} test ({audit['split']}).",
        f"{len(train):,} {noun} ({'training + test ' if test else ''}rows): {some(by_class)}.",
    ]
    return [
        *lines,
        *audit_notes(audit),
        f"Score to beat: {audit['majority_accuracy']:.1%} accuracy, by always answering"
        f" {audit['majority_class']}.",
    ]


def audit_notes(audit: Audit) -> list[str]:
    """What was unusual about the rows, as sentences."""
    findings = {
        "Rows that repeat another row's text": _count(audit["repeated_rows"]),
        "Texts with conflicting labels": _count(audit["conflicting_texts"]),
        "Training texts that nearly repeat another, and share its fold": _count(
            audit.get("near_copies", 0)
        ),
        "Test rows that repeat or nearly repeat a training text": _count(audit["overlapping_rows"]),
        "Classes only in the test rows, never predicted": some(audit["test_only_classes"]),
    }
    lines = [f"{title}: {found}." for title, found in findings.items() if found]
    if sets := audit.get("multi_label"):
        lines.insert(
            0,
            f"A text may have several labels: {sets['with_several']['train']:,} training rows do,"
            f" and {sets['with_none']['train']:,} have none.",
        )
    lines += [
        f"Column {name} gives the label away: alone it is right on {accuracy:.1%} of the training"
        " rows. Consider taking it out of data.categorical."
        for name, accuracy in audit["giveaway_columns"].items()
    ]
    return [*origin_notes(audit), *lines]


def origin_notes(origin: Origin) -> list[str]:
    """What was dropped, merged or guessed on the way from the source, as sentences."""
    findings = {
        "Rows dropped": ", ".join(f"{n:,} {reason}" for reason, n in origin["dropped"].items()),
        "Spellings merged": some(
            f"{' = '.join(map(repr, spellings))} as {name}"
            for name, spellings in origin["merged_labels"].items()
        ),
    }
    return [*(f"{title}: {found}." for title, found in findings.items() if found), *origin["notes"]]


def _count_classes(labels: list[str]) -> dict[str, int]:
    counts = Counter(all_names(labels))
    return {name: counts[name] for name in in_order(counts)}


def _count_pairs(values: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, ...]:
    """The value, the class and the number of rows of each pair that occurs."""
    n_classes = classes.max() + 1
    pairs, counts = np.unique(values * n_classes + classes, return_counts=True)
    return *np.divmod(pairs, n_classes), counts


def _accuracy_alone(values: np.ndarray, classes: np.ndarray) -> float:
    """Predict each row from the other rows with its value, so that an id scores nothing."""
    value, label, count = _count_pairs(values, classes)
    order = np.lexsort((-count, value))
    value, label, count = value[order], label[order], count[order]
    is_commonest = np.diff(value, prepend=-1) != 0
    runner_up = np.where(np.diff(value, append=-1) == 0, np.roll(count, -1), 0)
    outvotes = count - 1 > runner_up
    # A value seen once says nothing, and gets the majority class.
    guessed = (count == 1) & (runner_up == 0) & (label == np.bincount(classes).argmax())
    return float(count[is_commonest & (outvotes | guessed)].sum() / len(values))


def _count(n: int) -> str:
    return f"{n:,}" if n else ""
