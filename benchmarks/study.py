"""Whole studies as whole processes, beside the expert's script."""

import json
import shlex
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT, Project, Run, process, project, read_split, report, versus
from benchmarks.peer import C_GRID, SIZES

REFERENCE = {
    "c_grid": C_GRID,
    "top_n_sweep": SIZES,
    "vectorize.tokens": "words",
    "vectorize.word_ngrams": 2,
    "vectorize.char_ngrams": 0,
    "vectorize.min_df": 2,
    "vectorize.weighting": "log_tfidf",
    "select.method": "chi2",
    "model.loss": "logistic",
    "model.class_weight": None,
    "cv.metric": "accuracy",
    "cv.sweep_c": "shared",
}
_COMPILE = """
import time, warnings
from termwise import TextClassifier
warnings.simplefilter("ignore")
for _ in range(2):
    start = time.perf_counter()
    TextClassifier(penalty="l1").fit([f"text {i % 2} {i}" for i in range(40)], [0, 1] * 20)
    print(time.perf_counter() - start)
"""


def run(corpus: Path, peer: str | None) -> None:
    command = shlex.split(peer) if peer else [sys.executable, ROOT / "benchmarks/peer.py"]
    expert = process(*command, corpus.resolve())
    with project(corpus, REFERENCE) as study:
        study.run(sys.executable, "-c", _COMPILE)  # fills the usual cache, if nothing has
        ours = study.run("dvc", "repro", "--force")
        memory = f"{ours.megabytes:.0f} MB against {expert.megabytes:.0f} MB"
        versus("Reference study", ours.seconds, expert.seconds, "expert", memory)
        report("", "", "", "", "", _agreement(study, expert, corpus))
        versus(
            "Then `-S c=10`",
            study.run("dvc", "exp", "run", "-S", "c=10").seconds,
            expert.seconds,
            "expert",
        )
    with project(corpus, {}) as study:
        ours = study.run("dvc", "repro")
        versus("Default study", ours.seconds, expert.seconds, "expert", f"{ours.megabytes:.0f} MB")
    with tempfile.TemporaryDirectory() as empty:
        cold, warm = map(
            float, process(sys.executable, "-c", _COMPILE, NUMBA_CACHE_DIR=empty).output.split()
        )
    versus("Compiling, once", cold - warm, expert.seconds, "expert")


def _agreement(study: Project, expert: Run, corpus: Path) -> str:
    """The folds differ, since ours keep repeated texts together, so scores agree within noise."""
    answers, (train, test) = json.loads(expert.output), read_split(corpus)
    grid, sizes = study.table("c_grid").cv_accuracy, study.table("top_n").cv_accuracy
    gaps = {
        "grid": (np.abs(grid - answers["by_c"]).max(), len(train)),
        "test": (abs(study.scores["accuracy"] - answers["test"]), len(test)),
    }
    if train.label.nunique() == 2:  # above two, termwise shares the terms among the classes
        gaps["sweep"] = np.abs(sizes - answers["by_n"][: len(sizes)]).max(), len(train)
    said = "Largest gaps: " + ", ".join(f"{name} {gap:.4f}" for name, (gap, _) in gaps.items())
    # Three standard errors of an accuracy of one half.
    if any(gap > 1.5 / np.sqrt(n_rows) for gap, n_rows in gaps.values()):
        sys.exit(f"The studies disagree. {said}")
    return said
