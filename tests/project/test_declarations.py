"""dvc.yaml, params.yaml and pyproject.toml say what the code really needs."""

import ast
import re
import sys
import tomllib
from contextlib import chdir
from importlib.metadata import packages_distributions
from pathlib import Path

from flatten_dict import flatten
from import_graph import imported_files
from projects import ROOT, STAGES, run
from ruamel.yaml import YAML

from termwise.params import Params, Section, read_params
from termwise.project.check import code_groups
from termwise.project.stage import stage_lines
from termwise.project.template import OUTPUT_KINDS, declared_outputs, path_of, project_files
from termwise.study import STEPS, Study
from termwise.study.results import Result

DECLARED = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
LAYERS = ["errors", "runtime", "params", "findings", "readers", "dataset", "encoder", "features"]
LAYERS += [
    "linear",
    "training",
    "selection",
    "model_migrations",
    "model",
    "scoring",
    "tuning",
    "explanation",
]
LAYERS += ["study", "presentation", "project", "api", "commands"]


def test_a_stage_depends_on_the_fingerprint_of_the_code_that_it_imports():
    groups = {
        f"data/fingerprints/{name}": {(ROOT / f).relative_to(ROOT).as_posix() for f in files}
        for name, files in code_groups().items()
    }
    for stage in STAGES[1:]:
        (watched,) = [groups[dep] for dep in DECLARED[stage]["deps"] if dep in groups]
        module = f"study.{stage}" if stage in STEPS else "presentation.outputs"
        assert imported_files(f"termwise.{module}") <= watched, stage
        assert any("presentation/" in name for name in watched) == (stage == "plot")


def test_imports_point_one_way():
    for path in (ROOT / "termwise").rglob("*.py"):
        module = path.relative_to(ROOT).with_suffix("").parts
        if module[1] != "__init__":
            used = {
                Path(name).with_suffix("").parts[1] for name in imported_files(".".join(module))
            }
            assert not used & set(LAYERS[LAYERS.index(module[1]) + 1 :]), path


def test_a_stage_lists_what_it_reads_and_writes(project, monkeypatch):
    sections = {
        type(field.default): f"{name}."
        for name, field in Params.model_fields.items()
        if isinstance(field.default, Section)
    }
    keys = {
        f"{prefix}{name}"
        for section, prefix in [(Params, ""), *sections.items()]
        for name in section.model_fields
    } - {prefix[:-1] for prefix in sections.values()}
    params_read, files_read = set(), set()

    def note_key(self, name):
        if id(self) in given:  # and not a copy, such as an earlier stage's result holds
            params_read.add(sections.get(type(self), "") + name)
        return object.__getattribute__(self, name)

    def note_file(self, study, owner, get=Result.__get__):
        if isinstance(study, Study):
            files_read.add(self.path.as_posix())
        return get(self, study, owner)

    project.set({"top_n": 7, "word2vec.train": "always", "word2vec.epochs": 1})
    for output in declared_outputs():
        (project.root / output).unlink()
    with chdir(project.root):
        params = read_params(Path("params.yaml"))
        given = {id(params), *map(id, vars(params).values())}
        monkeypatch.setattr(Section, "__getattribute__", note_key)
        monkeypatch.setattr(Result, "__get__", note_file)
        for name in STAGES[1:]:
            params_read.clear()
            files_read.clear()
            stage, before = DECLARED[name], project.results().keys()
            list(stage_lines(name, params))
            outputs = {path_of(entry) for kind in OUTPUT_KINDS for entry in stage.get(kind, [])}
            assert project.results().keys() - before == outputs, name
            assert files_read <= {*stage["deps"], *outputs}, name
            assert params_read & keys or name == "plot"
            listed = set(stage.get("params", []))
            if name == "vectorize":  # which compares recipes under L2, whatever the penalty
                listed.add("model.penalty")
            assert not [k for k in params_read & keys if not listed & {k, k.split(".")[0]}], name


def test_git_ignores_the_outputs_that_dvc_keeps_and_no_others():
    outputs = declared_outputs()
    ignored = run(["git", "check-ignore", "--no-index", *outputs], ROOT).stdout.split()
    assert ignored == [path for path, is_private in outputs.items() if is_private]


def test_params_yaml_holds_every_default_under_a_comment():
    text = (ROOT / "params.yaml").read_text(encoding="utf-8")
    assert read_params(ROOT / "params.yaml") == Params()
    assert flatten(YAML(typ="safe").load(text)).keys() == flatten(Params().model_dump()).keys()
    assert project_files({})["params.yaml"] == text
    lines = text.splitlines()
    assert all(
        lines[at - 1].strip().startswith("#")
        for at, line in enumerate(lines)
        if ": " in line and "#" not in line
    )


def test_every_library_that_is_imported_is_declared():
    def plain(name):
        return re.sub(r"[._]", "-", re.match(r"[\w.-]+", name)[0].lower())

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra != "test"]
    declared = {plain(name) for names in [project["dependencies"], *extras] for name in names}
    imported = set()
    for path in (ROOT / "termwise").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    providers = packages_distributions() | {"distributed": ["dask"]}
    for name in imported - sys.stdlib_module_names - {"termwise"}:
        assert declared & set(map(plain, providers.get(name, [name]))), name
