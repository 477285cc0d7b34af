"""Projects that each release made and ran, with its predictions. See freeze_release.py."""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from flatten_dict import flatten
from projects import ROOT, STAGES, Project, stages_run
from ruamel.yaml import YAML

from termwise.params import Params, parse_params, read_params
from termwise.project.merge import merge_params, merge_pipeline
from termwise.project.migrations import MIGRATIONS
from termwise.project.revisions import read_revision
from termwise.project.template import project_files
from termwise.project.template_version import TEMPLATE_VERSION, read_template_version
from termwise.project.workspace import MODEL

pytestmark = pytest.mark.slow

OWN_STAGE = (
    "\n  # Ours\n  size:\n    cmd: git hash-object data/model > size\n    deps: [data/model]\n"
)


RELEASES = [migration.release for migration in MIGRATIONS.values()]


def unpack_project(release, directory):
    """Return the release's project, committed, with its outputs in DVC's cache."""
    with zipfile.ZipFile(ROOT / f"tests/fixtures/project-{release}.zip") as archive:
        archive.extractall(directory)
    project = Project(directory / "study")
    for path in (project.root / "params.yaml", project.root / "dvc.lock"):
        path.write_text(path.read_text().replace("/FOLDER", directory.as_posix()))
    for path in filter(
        Path.is_file, [*project.root.glob("data/**"), *project.root.glob("plots/*")]
    ):
        digest = hashlib.md5(path.read_bytes()).hexdigest()
        cached = project.root / ".dvc/cache/files/md5" / digest[:2] / digest[2:]
        cached.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, cached)
    project.git("init")
    project.commit()
    return project


@pytest.fixture
def old(tmp_path):
    return unpack_project("0.1.0", tmp_path)


@pytest.fixture
def project_0_2(tmp_path):
    return unpack_project("0.2.0", tmp_path)


def read_yaml(path):
    return YAML(typ="safe").load(path)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def predicts_as_before(project):
    done = project.termwise("predict", "../new.csv", "--json")
    now, then = (
        [(row["prediction"], row["probability"]) for row in map(json.loads, lines.splitlines())]
        for lines in (done.stdout, (project.root / "../answers.jsonl").read_text())
    )
    assert now == then
    return done.stderr


@pytest.mark.dvc
def test_an_old_project_is_named_upgraded_and_rerun_with_its_edits(old):
    edit(old.root / "dvc.yaml", "title: F1 by class", "title: Our classes")
    edit(old.root / "dvc.yaml", "\n  download:", "\n  # Ask before you change this\n  download:")
    edit(old.root / "params.yaml", "c: 3", "c: 3  # agreed")
    additions = {
        "dvc.yaml": OWN_STAGE,
        "data/.gitignore": "!/notes.md\n",
        "plots/templates/confusion_counts.json": "\n\n",
        "stages/train.py": "print('ours')\n",
    }
    for name, text in additions.items():
        (old.root / name).write_text((old.root / name).read_text() + text)
    old.commit()
    params = read_params(old.root / "params.yaml")
    assert "termwise upgrade" in predicts_as_before(old)
    assert "termwise upgrade" in old.dvc("repro", ok=False).stderr

    said = old.termwise("upgrade").stdout
    assert all(
        part in said for part in ["plots/terms.csv", "history", "data.where", "train.py.orig"]
    )
    additions["stages/train.py.orig"] = additions.pop("stages/train.py")
    assert all((old.root / name).read_text().endswith(text) for name, text in additions.items())
    pipeline = (old.root / "dvc.yaml").read_text()
    assert "Our classes" in pipeline and "# Ask before you change this\n  download:" in pipeline
    assert read_params(old.root / "params.yaml") == params
    assert "# agreed" in (old.root / "params.yaml").read_text()
    assert "upgrade" not in predicts_as_before(old)
    old.git("commit", "--message", "Upgrade")
    assert old.git("status", "--porcelain") == "?? stages/train.py.orig\n"

    assert sorted(stages_run(old.dvc("repro"))) == sorted([*STAGES, "size"])
    old.commit()
    assert not {"plots/terms.csv", "plots/top_terms.png"} & set(old.git("ls-files").split())
    assert json.loads(old.termwise("compare", "HEAD~2", "--json").stdout)["params"] == {}
    assert read_revision(old.root, "HEAD~2", MODEL).model.about.top_terms is None
    assert read_revision(old.root, "HEAD", MODEL).model.about.c == 3
    assert "up to date" in old.termwise("upgrade").stdout


def test_a_project_without_edits_becomes_a_new_one_and_overwrites_no_file(old):
    (old.root / "data/predictions.csv").write_text("mine")
    assert "data/predictions.csv" in old.termwise("upgrade", ok=False).stderr
    assert old.git("status", "--porcelain") == ""
    (old.root / "data/predictions.csv").unlink()
    old.termwise("upgrade")
    assert (old.root / "dvc.yaml").read_text() == project_files({})["dvc.yaml"]
    assert not [name for name in old.git("ls-files").split() if "linked" in name or "/_p" in name]
    old.termwise("upgrade", "..", ok=False)


@pytest.mark.dvc
def test_project_of_0_2_keeps_its_results_and_its_own_stage(project_0_2):
    project, scores = project_0_2, project_0_2.scores
    assert "termwise upgrade" in predicts_as_before(project)
    for arguments in (["repro"], ["repro", "--force", "--single-item", "choose"]):
        assert "termwise upgrade" in project.dvc(*arguments, ok=False).stderr
    project.git("checkout", "--", ".")  # DVC has deleted the outputs of the stage that failed
    project.termwise("upgrade")
    project.git("commit", "--message", "Upgrade")
    assert project.git("status", "--porcelain") == ""

    # Until the next run, the stored results serve every command.
    project.dvc("checkout")
    assert (project.root / "data/choice").is_file()
    assert predicts_as_before(project) == ""
    for arguments in (["terms", "awful"], ["similar", "awful"], ["figures"]):
        assert project.termwise(*arguments).stdout
    assert json.loads(project.termwise("compare", "HEAD~1", "--json").stdout)["params"] == {}

    (project.root / "metrics/errors.json").unlink()
    assert set(STAGES) <= set(stages_run(project.dvc("repro")))
    assert project.scores == scores
    assert "errors.json" not in project.git("status", "--porcelain")
    assert read_yaml(project.root / "dvc.lock")["stages"].keys() == {*STAGES, "count_errors"}
    assert (
        "# Added by the project's owner.\n  count_errors:"
        in (project.root / "dvc.yaml").read_text()
    )


def test_edits_of_the_choose_stage_move_to_vectorize(project_0_2):
    root = project_0_2.root
    edit(root / "dvc.yaml", "title: Recipes compared", "title: Our recipes")
    edit(root / "dvc.yaml", "deps: [stages/choose.py,", "deps: [notes.txt, stages/choose.py,")
    for name in ("stages/choose.py", "stages/train.py"):
        edit(root / name, "\nrun_stage(", "\nprint('ours')\nrun_stage(")
    (root / "plots/.gitignore").write_text("*.tmp\n" + (root / "plots/.gitignore").read_text())
    rules = (root / "plots/.gitignore").read_text()

    assert "choose.py.orig" in project_0_2.termwise("upgrade").stdout
    stages = read_yaml(root / "dvc.yaml")["stages"]
    expected = YAML(typ="safe").load(project_files({})["dvc.yaml"])["stages"]["vectorize"]
    expected["plots"][0]["plots/recipes.csv"]["title"] = "Our recipes"
    expected["deps"].append("notes.txt")
    assert "choose" not in stages and not (root / "stages/choose.py").exists()
    assert sort_lists(stages["vectorize"]) == sort_lists(expected)
    assert all("ours" in (root / "stages" / n).read_text() for n in ["choose.py.orig", "train.py"])
    assert (root / "plots/.gitignore").read_text() == rules


def sort_lists(stage):
    return {k: sorted(v, key=str) if isinstance(v, list) else v for k, v in stage.items()}


@pytest.mark.parametrize("release", RELEASES)
def test_project_of_every_release_reaches_the_current_template(release, tmp_path):
    project, template = unpack_project(release, tmp_path), project_files({})
    params = read_params(project.root / "params.yaml")
    project.termwise("upgrade")
    pipeline = read_yaml(project.root / "dvc.yaml")
    expected = YAML(typ="safe").load(template.pop("dvc.yaml"))
    assert pipeline["vars"] == expected["vars"] == [{"termwise_template": TEMPLATE_VERSION}]
    for name, stage in expected["stages"].items():
        assert sort_lists(pipeline["stages"][name]) == sort_lists(stage), name
    assert pipeline["stages"].keys() - expected["stages"].keys() <= {"count_errors"}
    expected_keys = flatten(YAML(typ="safe").load(template.pop("params.yaml"))).keys()
    assert flatten(read_yaml(project.root / "params.yaml")).keys() == expected_keys
    assert read_params(project.root / "params.yaml") == params
    assert {name: (project.root / name).read_text() for name in template} == template
    assert "up to date" in project.termwise("upgrade").stdout


def test_current_project_gains_missing_keys_and_a_later_one_is_refused(project_0_2):
    project_0_2.termwise("upgrade")
    edit(project_0_2.root / "params.yaml", "seed: 0\n", "")
    assert "with their defaults: seed." in project_0_2.termwise("upgrade").stdout
    versions = (f"termwise_template: {TEMPLATE_VERSION + step}" for step in (0, 1))
    edit(project_0_2.root / "dvc.yaml", *versions)
    assert "install a later release" in project_0_2.termwise("upgrade", ok=False).stderr
    assert "install a later release" in project_0_2.stages("check", ok=False)


@pytest.mark.parametrize("name", ["dvc.yaml", "dvc.lock"])
def test_invalid_yaml_stops_the_upgrade_before_any_change(project_0_2, name):
    edit(project_0_2.root / name, "  train:", "<<<<<<< HEAD\n  train:")
    assert f"{name} is not valid YAML" in project_0_2.termwise("upgrade", ok=False).stderr
    assert project_0_2.git("status", "--porcelain") == f" M {name}\n"
    assert read_template_version(project_0_2.root) == 2


@pytest.mark.parametrize(
    "own",
    ["c: 2", "data: {source: a.csv}\ncv: {}\n", "data:\n    text:\n    - a\n    - b\n# end\n"],
)
def test_missing_parameters_are_added_however_the_file_is_laid_out(own):
    template = project_files({})["params.yaml"]
    merged, added = merge_params(own, template)
    values = YAML(typ="safe").load(merged)
    assert parse_params(values) == parse_params(YAML(typ="safe").load(own))
    assert values.keys() == Params.model_fields.keys() and "seed" in added
    assert values["data"].keys() == Params().model_dump()["data"].keys()


def test_clashes_in_the_pipeline_are_told():
    merged, clashes = merge_pipeline(
        "a: {cmd: old, deps: [x, y], plots: [{p: {x: c}}], params: [k]}",
        "a: {cmd: own, deps: [x, mine], plots: [{p: {x: d}}], params: [k, own]}",
        "a: {cmd: new, deps: [y, z], plots: [], outs: [p]}",
    )
    stage = YAML(typ="safe").load(merged)["a"]
    assert sorted(stage.pop("deps")) == ["mine", "z"]
    assert stage == {"cmd": "own", "plots": [], "outs": ["p"], "params": ["own"]}
    assert len(clashes) == 2 and "a > cmd" in clashes[0] and "plots > p" in clashes[1]
