"""A clone's pipeline under the real DVC."""

import re
import sys

import pytest
from projects import BIN, STAGES, run, stages_run
from samples import reviews


def test_the_first_run_ends_with_a_summary(finished):
    assert re.findall(r"Running stage '(\w+)'", finished.output) == STAGES
    summary = finished.output.split("stages.plot")[1]
    assert f"{finished.scores['accuracy']:.1%}" in summary
    assert "report.html" in summary
    assert list(finished.scores) == ["accuracy", "macro_f1", "cv_accuracy", "c", "n_terms"]


def test_a_second_run_only_checks_and_a_restyled_report_reruns_only_plot(project):
    assert stages_run(project.dvc("repro")) == ["check"]
    assert project.git("status", "--porcelain") == ""
    with next(project.root.glob("termwise/presentation/**/*.css")).open("a") as style:
        style.write("\n")
    assert stages_run(project.dvc("repro")) == ["check", "plot"]


def test_an_edit_of_a_solver_refits_but_reads_nothing_again(project):
    with (project.root / "termwise/linear/path.py").open("a") as code:
        code.write("\n")
    assert stages_run(project.dvc("repro", "vectorize")) == ["check", "vectorize"]


@pytest.mark.parametrize(
    "values, message",
    [
        ({"c": -1}, "c cannot be -1: use auto, or a number"),
        ({"cc": 1}, "cc is not a parameter: use one of c, c_grid"),
        ({"c_grid": []}, "c_grid cannot be []: use a list"),
        ({"data.source": "no.csv"}, "data.source cannot be 'no.csv': use a path that exists"),
        ({"vectorize.vocabulary": "no.txt"}, "vectorize.vocabulary cannot be 'no.txt'"),
    ],
)
def test_a_bad_parameter_gets_one_line_from_the_first_stage(project, values, message):
    project.set(values)
    (line,) = project.stages("check", ok=False).splitlines()
    assert message in line


def test_an_override_means_what_it_means_to_dvc(project):
    done = project.dvc("exp", "run", "-S", "data.label=no", "-S", "c=1e-5", ok=False)
    assert "data.label cannot be 'no': the columns are 'text', 'label', 'colour'" in done.stderr


def test_the_wrong_python_is_explained(project, tmp_path):
    run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], tmp_path)
    elsewhere = {"PATH": f"{tmp_path}/bare/bin:/usr/bin:/bin"}
    assert "Activate" in project.dvc("repro", "check", ok=False, env=elsewhere).stderr
    run([BIN / "termwise", "dvc", "repro", "check"], project.root, env=elsewhere)


@pytest.mark.skipif(sys.platform != "linux", reason="needs taskset")
def test_one_core_writes_the_same_files(project):
    reviews(3000).to_csv(project.root / "data/own.csv", index=False)
    project.set({"data.source": "data/own.csv", "word2vec.train": "always", "word2vec.epochs": 1})
    project.set({"c_grid": [0.3, 3]})
    project.stages_together()
    on_all_cores = project.results()
    project.stages_together(before=["taskset", "-c", "0"])
    assert project.results() == on_all_cores
