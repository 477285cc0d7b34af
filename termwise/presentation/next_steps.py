"""What to do next, given what a study found."""

from collections.abc import Iterator
from typing import NamedTuple

from termwise.dataset.label_sets import NO_LABEL
from termwise.findings import Advice, Findings
from termwise.findings.quotes import DOUBT
from termwise.presentation.verdicts import more_labels
from termwise.presentation.wording import is_multi_label, percent, quoted, scored_classes
from termwise.runtime.phrases import counted

_USUAL_TARGET = 0.9
_COMMON_PAIR = 0.1  # of all mistakes; if no pair has this many, a class says more
_NEARLY_ALL = 0.95  # a threshold that accepts more than this hardly changes anything


class Step(NamedTuple):
    action: str
    reason: str
    view: str  # the part of the report that has the details
    link: str
    filters: tuple[tuple[str, str], ...] = ()
    command: str = ""


def next_steps(findings: Findings) -> list[Step]:
    action, _, reason = more_labels(findings).partition(". ")
    learning = Step(action.rstrip(".") + ".", reason, "method", "See the learning curve")
    if findings["evaluation"]["baseline"]["verdict"] != "better":
        reason = (
            "It has not shown that it beats guessing. Check that the right columns were read, and"
            " that a person could tell the label from the text alone."
        )
        stop = Step("Do not rely on this model yet.", reason, "method", "See what was read")
        return [stop, learning]
    return [_accept(findings), *_check_labels(findings), *_weak_spot(findings), learning]


def advised(findings: Findings) -> Advice | None:
    """The mildest real threshold that gives 90% or more; or else the highest target in reach."""
    reached = [advice for advice in findings["thresholds"]["advice"] if advice["cut"]]
    for advice in reached:
        cut = advice["cut"]
        if cut and advice["target"] >= _USUAL_TARGET and cut["coverage"] <= _NEARLY_ALL:
            return advice
    return reached[-1] if reached else None


def _accept(findings: Findings) -> Step:
    where = "thresholds", "Choose another threshold"
    if not (advice := advised(findings)) or not (cut := advice["cut"]):
        lowest = min(advice["target"] for advice in findings["thresholds"]["advice"])
        reason = f"No threshold could be shown to make {lowest:.0%} of the accepted answers right."
        return Step("Have a person check every answer.", reason, "thresholds", "See the curve")
    right, on_test = percent(cut["precision"]), advice["on_test"]
    if not cut["threshold"]:
        return Step(
            f"Accept every answer, if {advice['target']:.0%} right will do.",
            f"On held-out training texts, {right} were right. A small class may fare worse.",
            *where,
            command="termwise predict FILE",
        )
    reason = (
        f"That handles {percent(cut['coverage'])} of the texts, and {right} of those answers are"
        " right. A person reads the rest."
    )
    if on_test:
        reason += (
            f" On the test texts it handled {percent(on_test['coverage'])}, with"
            f" {percent(on_test['precision'])} right."
        )
    return Step(
        f"Accept the answers whose probability is {cut['threshold']:g} or more.",
        reason,
        *where,
        command=f"termwise predict FILE --threshold {cut['threshold']:g}",
    )


def _check_labels(findings: Findings) -> Iterator[Step]:
    if n_rows := findings["mislabelled"]["n_rows"]:
        yield Step(
            f"Check the label{'' if n_rows == 1 else 's'} of {counted(n_rows, 'training text')}.",
            f"A model that had not seen the text was at least {DOUBT:.0%} sure of another label.",
            "labels",
            "Read the doubtful labels",
        )


def _weak_spot(findings: Findings) -> Iterator[Step]:
    n_mistakes = findings["mistakes"]["n_rows"]
    if n_mistakes < 2:
        return
    label, predicted, n_rows = findings["mistakes"]["pairs"][0]
    if n_rows >= _COMMON_PAIR * n_mistakes:
        mistake = f"{quoted(label)} is taken for {quoted(predicted)}"
        if is_multi_label(findings) and label == NO_LABEL:
            mistake = f"{quoted(predicted)} is given where it does not belong"
        elif is_multi_label(findings) and predicted == NO_LABEL:
            mistake = f"{quoted(label)} is missed"
        yield Step(
            f"Read why {mistake}.",
            f"That accounts for {n_rows:,} of the {n_mistakes:,} mistakes.",
            "mistakes",
            "Read these mistakes",
            (("label", label), ("answer", predicted)),
        )
        return
    scored = scored_classes(findings["evaluation"])
    if not (weakest := min(scored, key=lambda row: (row["f1"], -row["support"]), default=None)):
        return
    yield Step(
        f"Look into the weakest class, {quoted(weakest['name'])}.",
        f"The model finds {percent(weakest['recall'])} of its"
        f" {counted(weakest['support'], 'text')}.",
        "classes",
        "See what it is confused with",
        (("class", weakest["name"]),),
    )
