"""A project in a folder of a larger repository, shared through git and a folder as DVC's remote."""

import json
import re
import shutil
import subprocess

import pytest
from projects import Project, run, stages_run
from samples import CUES, filler, reviews

from termwise.runtime.storage import read_record, write_record

pytestmark = pytest.mark.dvc

STUDY = "a/study"
SIGNATURE = " @zorblat\n--\nQuenby Zorblat, quenby@zorblat.example, https://zorblat.example"
WORDS = {"zorblat", "quenby", *filler(), *CUES["neg"][:3], *CUES["pos"][:3]}


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    """Two commits, with C of 0.001 and of 3, pushed. The second was an experiment. Leave as is."""
    folder = tmp_path_factory.mktemp("team")
    rows = reviews(120)
    rows.loc[rows.label == "neg", "text"] += SIGNATURE  # such as the audit warns of
    rows.to_csv(folder / "reviews.csv", index=False)
    run(["git", "init", "repository"], folder)
    project = Project.init(folder / "repository" / STUDY, "--data", folder / "reviews.csv")
    project.set({"c": 0.001})
    project.dvc("remote", "add", "--default", "shared", folder / "remote")
    project.dvc("repro")
    project.commit()
    assert stages_run(project.dvc("exp", "run", "-S", "c=3")) == ["check", "train", "plot"]
    project.commit()
    project.dvc("push", "--all-commits")
    project.top, project.original = folder / "repository", folder / "reviews.csv"
    return project


@pytest.fixture
def colleague(author, tmp_path):
    """A fresh clone, while the original file is nowhere to be found."""
    hidden = author.original.rename(author.original.with_suffix(".hidden"))
    run(["git", "clone", author.top, "clone"], tmp_path)
    yield Project(tmp_path / "clone" / STUDY)
    hidden.rename(author.original)


@pytest.fixture
def study(author, tmp_path):
    """A copy of the author's, with an original file of its own."""
    project = Project(Project(author.top).copy(tmp_path / "repository").root / STUDY)
    project.original = shutil.copy(author.original, tmp_path / "reviews.csv")
    note = project.root / "data/raw/reviews.csv.original"
    note.write_text(json.dumps(json.loads(note.read_text()) | {"original": str(project.original)}))
    return project


def test_git_holds_no_word_of_the_texts(author):
    everything = ["git", "cat-file", "--batch-all-objects", "--batch"]
    stored = subprocess.run(everything, cwd=author.root, capture_output=True, check=True).stdout
    # Compressed pixels spell short words by chance. The next test is the one for pictures.
    stored = re.sub(rb"\x89PNG.*?IEND", b"", stored, flags=re.DOTALL)
    assert b"cv_accuracy" in stored and author.git("for-each-ref", "refs/exps")
    assert not WORDS & set(re.findall("[a-z]+", stored.decode(errors="replace").lower()))
    assert "superb" in (author.root / "plots/terms.csv").read_text()


def test_no_committed_figure_shows_a_word(study):
    before, findings = study.results(), study.root / "data/findings"
    spelled = json.dumps(read_record(findings))
    write_record(
        findings, json.loads(re.sub("|".join(WORDS), "other", spelled, flags=re.IGNORECASE))
    )
    study.stages("plot")
    assert study.results()["plots/top_terms.png"] != before["plots/top_terms.png"]
    assert study.git("status", "--porcelain") == ""


def test_when_original_and_copy_have_both_changed_neither_is_lost(study):
    reviews(50).to_csv(study.original, index=False)
    reviews(60).to_csv(study.root / study.source, index=False)
    both = study.original.read_bytes(), (study.root / study.source).read_bytes()
    assert "and so has the project's copy" in study.stages("check", ok=False)
    assert (study.original.read_bytes(), (study.root / study.source).read_bytes()) == both


def test_a_fresh_clone_compares_commits_without_pulling(colleague):
    change = json.loads(colleague.dvc("metrics", "diff", "HEAD~1", "HEAD", "--json").stdout)
    scores = change["metrics/scores.json"]["c"]
    assert (scores["old"], scores["new"]) == (0.001, 3)
    plots = json.loads(colleague.dvc("plots", "diff", "HEAD~1", "HEAD", "--json").stdout)
    assert sorted(plots["data"]["plots/c_grid.csv"][0]["revisions"]) == ["HEAD", "HEAD~1"]
    assert "errors" not in plots
    assert "dvc pull" in colleague.termwise("explain", "awful", ok=False).stderr


def test_a_colleague_pulls_and_runs_experiments_queued_too(colleague, author):
    colleague.dvc("pull")
    assert stages_run(colleague.dvc("exp", "run", "-S", "c=7")) == ["check", "train", "plot"]
    colleague.dvc("exp", "run", "--queue", "-S", "c=0.001")
    colleague.termwise("dvc", "exp", "run", "--run-all")
    first = json.loads(author.git("show", "HEAD~1:./metrics/scores.json"))
    assert colleague.experiments() == {7: colleague.scores["accuracy"], 0.001: first["accuracy"]}


def test_repro_pulls_what_it_lacks(colleague, author):
    assert stages_run(colleague.dvc("repro", "--pull")) == ["check"]
    assert colleague.results() == author.results()
    assert colleague.git("status", "--porcelain") == ""


def test_compare_reads_commits_and_the_parameters_that_were_run(study, tmp_path):
    study.set({"c": 50})
    here = study.termwise("compare", "HEAD~1", "--json").stdout
    assert json.loads(here)["params"] == {"c": [0.001, 3]}
    model = study.root / "data/model"
    assert (
        Project(tmp_path).termwise("compare", "HEAD~1", "--json", "--model", model).stdout == here
    )
    assert "no commit or experiment" in study.termwise("compare", "nothing", ok=False).stderr
    assert "no dvc.lock" in study.termwise("compare", "HEAD~2", ok=False).stderr


def test_a_model_that_is_not_the_one_in_the_lock_is_refused(study):
    study.git("checkout", "HEAD~1")
    for command in (["explain", "awful"], ["terms"], ["compare", "HEAD"]):
        assert "run `dvc checkout`" in study.termwise(*command, ok=False).stderr
    study.dvc("checkout")
    study.termwise("explain", "awful")


def test_an_edit_of_the_original_is_read_and_never_shown_beside_the_old_model(study):
    reviews(90, seed=3).to_csv(study.original, index=False)
    said = study.dvc("repro", "download").stdout
    assert "has changed" in said and "72 training" in said
    assert study.git("diff", "--name-only", "data/raw") == f"{STUDY}/data/raw/reviews.csv.dvc\n"
    said = study.termwise("terms", "awful", ok=False).stderr
    assert "not from the run that made the model" in said


def test_dvc_add_and_import_url(study):
    reviews(70).to_csv(study.root / "data/mine.csv", index=False)
    study.dvc("add", "data/mine.csv")
    study.dvc("import-url", study.original, "data/imported.csv")
    study.set({"data.source": "data/mine.csv", "data.test_source": "data/imported.csv"})
    assert "70 training, 120 test" in study.dvc("repro", "download").stdout
    study.git("add", "--all")
    added = study.git("diff", "--staged", "--name-only", "--diff-filter=A", "--relative").split()
    assert added == ["data/imported.csv.dvc", "data/mine.csv.dvc"]
