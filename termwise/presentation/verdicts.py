"""What a study found, in sentences for a reader who knows the texts and no statistics."""

from typing import Literal

from termwise.findings import Band, Evaluation, Findings
from termwise.presentation.wording import (
    METRICS,
    claims_terms,
    is_multi_label,
    percent,
    quoted,
    scored_texts,
    uses_encoder,
)
from termwise.runtime.phrases import counted

NO_TERMS = "No word or phrase tells the classes apart better than chance would."
_APART = 0.02
_COMPARISONS = {
    "better": "better than",
    "unclear": "not clearly better than",
    "worse": "worse than",
}


def headline(findings: Findings) -> list[str]:
    """How well the label can be predicted. The first sentence leads."""
    evaluation = findings["evaluation"]
    if is_multi_label(findings):
        return [*_on_several_labels(evaluation), *_on_the_encoder(findings), *_caveats(findings)]
    low, high = map(percent, evaluation["interval"])
    return [
        f"The model is right on {percent(evaluation['accuracy'])} of {scored_texts(evaluation)}.",
        f"These were set aside while it learned. On more like them, expect {low} to {high}"
        " (a 95% interval).",
        _against_baseline(evaluation),
        *_on_the_encoder(findings),
        *_caveats(findings),
    ]


def _on_several_labels(evaluation: Evaluation) -> list[str]:
    micro, baseline = evaluation["by_class"][-3], evaluation["baseline"]
    low, high = map(percent, evaluation["micro_f1_interval"])
    return [
        f"The model finds {percent(micro['recall'])} of the labels of {scored_texts(evaluation)},"
        f" and {percent(micro['precision'])} of those that it gives are right.",
        f"Together that is a micro-F1 of {percent(evaluation['micro_f1'])}. These texts were set"
        f" aside while it learned. On more like them, expect {low} to {high} (a 95% interval).",
        f"It gives exactly the right labels to {percent(evaluation['accuracy'])} of the texts.",
        f"Its {METRICS[baseline['metric']]} of {percent(baseline['model_score'])} is"
        f" {_COMPARISONS[baseline['verdict']]} the {percent(baseline['score'])} from giving every"
        " text the same labels.",
    ]


def _against_baseline(evaluation: Evaluation) -> str:
    baseline = evaluation["baseline"]
    comparison = _COMPARISONS[baseline["verdict"]]
    constant = f"Always answering {quoted(baseline['label'])} gets {percent(baseline['accuracy'])}."
    is_plain = baseline["verdict"] == "better" and evaluation["interval"][0] > baseline["accuracy"]
    if is_plain or baseline["metric"] == "accuracy":
        return f"{constant} The model is {comparison} that."
    return (
        f"{constant} When every class counts equally (macro-F1), the model scores"
        f" {percent(baseline['model_score'])}, which is {comparison} the"
        f" {percent(baseline['score'])} from guessing."
    )


def _on_the_encoder(findings: Findings) -> list[str]:
    if not (encoder := findings["encoder"]):
        return []
    name, metric = quoted(encoder["name"]), METRICS[findings["setting"]["metric"]]
    alone, joined = encoder["score_alone"], encoder["score_joined"]
    verdict = (
        f"The encoder {name} adds {100 * (joined - alone):.1f} points"
        if encoder["weight"]
        else f"The encoder {name} does not clearly help, so the model does without it"
    )
    return [
        f"{verdict}: in cross-validation, {metric} is {percent(alone)} from all the terms alone,"
        f" and {percent(joined)} with it. It reads a text's first {encoder['max_tokens']:,} tokens"
        f" (words and parts of words), which cuts short {encoder['n_cut']:,} of the"
        f" {encoder['n_texts']:,} training texts."
    ]


def _caveats(findings: Findings) -> list[str]:
    evaluation, caveats = findings["evaluation"], []
    if evaluation["rows"] == "folds":
        caveats.append("There are no test texts, so these scores may be a little optimistic.")
    if n_seen := evaluation["n_seen"]:
        unseen = evaluation.get("unseen_micro_f1", evaluation["unseen_accuracy"])
        score = "micro-F1 is" if is_multi_label(findings) else "it is right on"
        caveats.append(
            "Every test text is a copy or near-copy of a training text, so expect less on new ones."
            if unseen is None
            else f"Without the {counted(n_seen, 'test text')} that training also has, word for"
            f" word or nearly, {score} {percent(unseen)}."
        )
    for largest in findings["shift"][:1]:
        caveats.append(
            f"The test texts have another mix of classes: {quoted(largest['name'])} is"
            f" {percent(largest['test_share'])} of them, and {percent(largest['train_share'])} of"
            " the training texts."
        )
    return caveats


def calibration(evaluation: Evaluation) -> str:
    """Whether the model's probabilities can be taken at their word."""
    if off := [band for band in evaluation["bands"] if band["verdict"] != "true"]:
        return " ".join(["Its probabilities cannot all be taken at their word.", *map(_band, off)])
    return "In no band does the model's probability differ clearly from how often it is right."


def _band(band: Band) -> str:
    return (
        f"Where it says about {band['probability']:.0%}, it is right"
        f" {band['accuracy']:.0%} of the time."
    )


def more_labels(findings: Findings) -> str:
    learning = findings["learning"]
    if len(learning["curve"]) < 2:
        return "There are too few texts to tell whether more labels would help."
    fewer, more = (row["n_rows"] for row in learning["curve"][-2:])
    low, high = (100 * end for end in learning["interval"])
    answer = {
        "rising": "More labels should help.",
        "flat": "More labels of the same kind would add little.",
        "unclear": "It is not clear whether more labels would help.",
    }[learning["verdict"]]
    return (
        f"{answer} Going from {fewer:,} to {more:,} training texts changed"
        f" {METRICS[findings['setting']['metric']]} by {100 * learning['gain']:+.1f} points"
        f" (95% interval {low:+.1f} to {high:+.1f})."
    )


def enough_terms(findings: Findings) -> int | None:
    """The fewest terms that do about as well as all, if that is a saving worth naming."""
    n = findings["enough"]["n"]
    has_learned = findings["evaluation"]["baseline"]["verdict"] == "better"
    is_few = 2 * n <= findings["all_terms"]["n"] and not findings["setting"]["is_inflated"]
    return n if is_few and has_learned and claims_terms(findings) else None


def how_few_terms(findings: Findings) -> str:
    alone = " Numbers of terms are compared without the encoder." if uses_encoder(findings) else ""
    return _how_few_terms(findings) + alone


def _how_few_terms(findings: Findings) -> str:
    enough, everything = findings["enough"], findings["all_terms"]
    if not claims_terms(findings):
        return NO_TERMS
    if findings["evaluation"]["baseline"]["verdict"] != "better":
        return "The model is not clearly better than guessing, so no number of terms is advised."
    if findings["setting"]["is_inflated"]:
        return "These terms were already selected on these rows, so no number of them is advised."
    # Accuracy is easier to read, but where it parts from macro-F1 it cannot explain that choice.
    is_apart = everything["cv_accuracy"] - everything["cv_macro_f1"] > _APART
    by_f1 = is_multi_label(findings) or (is_apart and findings["setting"]["metric"] == "macro_f1")
    name = "macro-F1" if by_f1 else "accuracy"
    score: Literal["cv_macro_f1", "cv_accuracy"] = "cv_macro_f1" if by_f1 else "cv_accuracy"
    with_all = f"{percent(everything[score])} with all {everything['n']:,}"
    if n := enough_terms(findings):
        return (
            f"{counted(n, 'term')} {'is' if n == 1 else 'are'} enough: held-out {name} is"
            f" {percent(enough[score])}, against {with_all}."
        )
    if not (fewer := [size for size in findings["top_n"] if 2 * size["n"] <= everything["n"]]):
        return (
            f"No model with far fewer than all {everything['n']:,} terms was tried (top_n_sweep)."
        )
    return (
        f"No short list of terms does as well: held-out {name} is"
        f" {percent(fewer[-1][score])} with {counted(fewer[-1]['n'], 'term')},"
        f" against {with_all}."
    )
