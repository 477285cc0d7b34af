"""The names and number formats that the summary, the figures and the report share."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from termwise.dataset.audit import Audit, split_sizes
from termwise.findings import ClassScores, Evaluation, Findings
from termwise.runtime.phrases import counted

METRICS = {"accuracy": "accuracy", "macro_f1": "macro-F1", "micro_f1": "micro-F1"}
_LONGEST_NAME = 120
# Words are joined by spaces, so only a category level has an equals sign that touches something.
_LEVEL = re.compile(r"\S+=\S")
_STEM = re.compile(r"\w+\*$")


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(name: str) -> str:
    """In quotation marks, so that a class named 1 is not read as a count."""
    return f"“{clipped(name, _LONGEST_NAME)}”"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def uses_encoder(findings: Findings) -> bool:
    return bool(findings["encoder"] and findings["encoder"]["weight"])


def is_multi_label(findings: Findings) -> bool:
    return "micro_f1" in findings["evaluation"]


def scored_texts(evaluation: Evaluation) -> str:
    noun = "test text" if evaluation["rows"] == "test" else "held-out training text"
    return counted(evaluation["n_rows"], noun)


def scored_classes(evaluation: Evaluation) -> list[ClassScores]:
    """The classes that the scored rows have, without the averages that follow them."""
    return [row for row in evaluation["by_class"][: len(evaluation["classes"])] if row["support"]]


def title(audit: Audit, source: str) -> str:
    """What was studied, as in: sms.csv: 5,573 texts by “label” (“ham” or “spam”)."""
    *first, last = names = list(map(quoted, audit["classes"]))
    either, noun = ("and", "labels") if "multi_label" in audit else ("or", "classes")
    choices = f"{', '.join(first)} {either} {last}" if len(names) <= 4 else f"{len(names):,} {noun}"
    n_rows = sum(split_sizes(audit).values())
    what = f"{counted(n_rows, 'text')} by {quoted(audit['label_column'])} ({choices})"
    return f"{PurePath(source).name}: {what}" if source else what


def top_terms(findings: Findings, audit: Audit, n_classes: int, n: int) -> dict[str, list[str]]:
    """The first `n` terms for each of the largest classes."""
    shown = largest_classes(audit, n_classes)
    return {
        side["name"]: [findings["terms"][index]["term"] for index, _ in side["supporting"][:n]]
        for side in findings["class_terms"]
        if side["name"] in shown
    }


def claims_terms(findings: Findings) -> bool:
    return any(side["supporting"] for side in findings["class_terms"])


def reading_notes(findings: Findings, terms: Iterable[str] = ()) -> list[str]:
    """What a reader must know to make sense of the weights, and of the names of `terms`."""
    names = list(terms)
    notes = {
        "With word2vec, a term's weight is its word vector's projection on the model's weights:"
        " still its exact effect on the score.": findings["setting"]["weighting"] == "word2vec",
        "A term like wast* is any word that begins so.": any(map(_STEM.match, names)),
        "A term like column=value is a category.": any(map(_LEVEL.match, names)),
    }
    return [note for note, applies in notes.items() if applies]


def largest_classes(audit: Audit, count: int) -> set[str]:
    sizes = audit["rows"]["train"]
    return set(sorted(sizes, key=lambda name: -sizes[name])[:count])
