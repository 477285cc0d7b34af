"""Explanations and studies as HTML for a notebook: no script, and no style that could spread."""

from typing import TYPE_CHECKING

from termwise.dataset.audit import Audit
from termwise.findings import Findings
from termwise.presentation import verdicts, wording
from termwise.presentation.next_steps import next_steps
from termwise.presentation.page.templates import render
from termwise.presentation.recipe import plain_recipe

if TYPE_CHECKING:
    from termwise.explanation.texts import Explanation

_CLASSES, _TERMS, _CONTRIBUTIONS = 12, 6, 10


def explanation_html(explanation: Explanation) -> str:
    listed = explanation.contributions[:_CONTRIBUTIONS]
    return render(
        "notebook/explanation.html",
        explanation=explanation,
        strongest=max((abs(pull) for _, pull in explanation.pieces), default=0) or 1,
        listed=listed,
        rest=[amount for _, amount in explanation.contributions[len(listed) :]],
    )


def study_html(findings: Findings, audit: Audit) -> str:
    evaluation = findings["evaluation"]
    return render(
        "notebook/study.html",
        headline=verdicts.headline(findings),
        top_terms=wording.top_terms(findings, audit, _CLASSES, _TERMS),
        scores=dict(zip(evaluation["classes"], evaluation["by_class"], strict=False)),
        n_classes=len(audit["classes"]),
        how_few_terms=verdicts.how_few_terms(findings),
        recipe=plain_recipe(findings),
        notes=findings["notes"],
        steps=next_steps(findings),
    )
