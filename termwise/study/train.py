"""Fit the chosen model, and then score the test rows once."""

from termwise.dataset.rows import Rows
from termwise.explanation.lists import list_terms, usual_length
from termwise.findings import Cut, headline_scores
from termwise.model import Model
from termwise.runtime.tasks import meanwhile
from termwise.scoring.comparison import Outcomes
from termwise.scoring.predictions import Predictions
from termwise.study import Study
from termwise.study.describe import describe
from termwise.study.final_fit import fit_final
from termwise.study.row_table import write_row_table
from termwise.study.term_findings import find_terms, gather_evidence


def run(study: Study) -> list[str]:
    with meanwhile(lambda: (study.evidence.claims, study.evidence.texts)) as counted:
        final = fit_final(study)
        counted()
    held_rows = study.train_rows.take(study.training.folds.held)
    held = Predictions.of(final.model, "folds", held_rows, final.held_scores)
    with meanwhile(lambda: _score(study.test_rows, final.model, held)) as score:
        evidence = gather_evidence(study, final.model)
        length = usual_length(len(final.model.about.classes))
        study.model = final.model.with_about(top_terms=list_terms(final.model, evidence, length))
        about_terms, scored = find_terms(study, final, evidence), score()
    with meanwhile(lambda: write_row_table(study, held, scored)) as written:
        study.findings = describe(study, final, held, scored, about_terms)
        written()
    study.outcomes, study.scores = Outcomes.of(scored), headline_scores(study.findings)
    study.tabulate(
        "plots/thresholds.csv", list(Cut.__annotations__), study.findings["thresholds"]["curve"]
    )
    return []


def _score(test_rows: Rows, model: Model, held: Predictions) -> Predictions:
    """The test rows, or without any the held-out ones."""
    return Predictions.on_test(model, test_rows) if test_rows.labels else held
