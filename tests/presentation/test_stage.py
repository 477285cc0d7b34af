"""The plot stage as a process, and its tables."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from termwise.presentation.outputs import write_outputs
from termwise.presentation.tables import write_tables

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
FIGURES = ["c_accuracy", "c_weights", "top_n", "top_terms", "chi2", "chi2_weight", "confusion"]
OUTPUTS = {"terms.csv", "classes.csv", "confusion.csv", "report.html"} | {
    f"{name}.png" for name in FIGURES
}


@pytest.fixture(scope="module")
def stage(awkward):
    return subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "stages.plot"],
        cwd=awkward.folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )


def table(study, name):
    with (study.folder / "plots" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_same_findings_give_the_same_bytes(awkward, stage, tmp_path):
    write_outputs(tmp_path, awkward.findings, awkward.audit, "texts.csv")
    assert {path.name for path in tmp_path.iterdir()} == OUTPUTS
    for name in OUTPUTS:
        again = awkward.folder / "plots" / name
        assert again.read_bytes() == (tmp_path / name).read_bytes(), name


def test_the_stage_imports_nothing_heavy_and_warns_of_nothing(stage):
    lines = stage.stderr.splitlines()
    assert [line for line in lines if not line.startswith("import time:")] == []
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "matplotlib.figure" in imported
    assert not imported & {"numba", "scipy", "pandas", "pyarrow", "sklearn", "matplotlib.pyplot"}


def test_the_stage_ends_with_the_summary(awkward, stage):
    said = " ".join(stage.stdout.split())
    evaluation, setting = awkward.findings["evaluation"], awkward.findings["setting"]
    for score in [evaluation["accuracy"], *evaluation["interval"], setting["cv_accuracy"]]:
        assert f"{score:.1%}" in said
    assert f"gets {evaluation['baseline']['accuracy']:.1%}" in said
    assert setting["recipe"] in said
    assert all(f"“{label}”: " in said for label in awkward.audit["classes"])
    assert said.endswith("report.html")


@pytest.mark.parametrize("variant", ["bare", "weightless"])
def test_every_output_is_always_written(studied, variant, tmp_path):
    write_outputs(tmp_path, studied(variant).findings, studied(variant).audit)
    assert {path.name for path in tmp_path.iterdir()} == OUTPUTS


def test_the_terms_table_splits_texts_between_the_class_and_the_others(awkward, stage):
    for row, term in zip(table(awkward, "terms.csv"), awkward.findings["terms"], strict=True):
        counts = term["texts_by_class"]
        assert int(row["texts_in_class"]) == counts.get(term["label"], 0)
        assert int(row["texts_in_class"]) + int(row["texts_in_others"]) == sum(counts.values())
        assert float(row["weight"]) == pytest.approx(term["weight"], rel=1e-5)
        assert "contexts" not in row


def test_the_confusion_table_agrees_with_the_scores(awkward, stage):
    cells, classes = table(awkward, "confusion.csv"), table(awkward, "classes.csv")
    right = sum(int(cell["rows"]) for cell in cells if cell["actual"] == cell["predicted"])
    micro = classes[-3]
    assert sum(int(cell["rows"]) for cell in cells) == int(micro["support"])
    assert right / int(micro["support"]) == pytest.approx(float(micro["f1"]), rel=1e-5)
    assert [row["class"] for row in classes[:-3]] == ["$$", "<script>", "'=1+1", "特性"]


def test_word2vec_weights_are_explained(studied):
    study = studied("word2vec")
    write_tables(study.folder / "plots", study.findings)
    assert "projection" in table(study, "terms.csv")[0]["weight_is"]
    assert "projection" in study.report.read_text(encoding="utf-8")
