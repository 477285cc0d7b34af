"""Driving a project as a user does, through git, dvc and termwise."""

import csv
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
STAGES = list(YAML().load(ROOT / "dvc.yaml")["stages"])
QUICK = {"c_grid": [0.3, 3], "top_n_sweep": [5], "cv.folds": 2, "vectorize.char_ngrams": 0}
ENVIRONMENT = {
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    "DVC_NO_ANALYTICS": "1",
    "PYTHONDONTWRITEBYTECODE": "",  # as users have it, and each process starts sooner
    **{
        f"GIT_{who}_{what}": value
        for who in ("AUTHOR", "COMMITTER")
        for what, value in [("NAME", "test"), ("EMAIL", "test@example.com")]
    },
}


def run(command, folder, ok=True, env=None, **options):
    """Run a command, and check that it succeeds, or that it fails without a traceback."""
    environment = {
        key: value
        for key, value in (os.environ | ENVIRONMENT | (env or {})).items()
        if value is not None
    }
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        **options,
    )
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def stages_run(done):
    return re.findall(r"^Running stage '(\w+)'", done.stdout, re.MULTILINE)


class Project:
    def __init__(self, root):
        self.root = root

    @classmethod
    def clone(cls, root):
        """The working tree's files, without results, with default parameters and no history."""
        listed = run(["git", "ls-files", "--cached", "--others", "--exclude-standard"], ROOT).stdout
        for name in listed.splitlines():
            is_result = re.fullmatch(
                r"dvc\.lock|data/fingerprints/.*|(metrics|plots)/\w+\.\w+", name
            )
            if (
                (ROOT / name).is_file()
                and not is_result
                and not name.startswith(("tests/", "docs/"))
            ):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, root / name)
        run(["git", "init"], root)
        return cls(root)

    @classmethod
    def init(cls, root, *arguments):
        """A project from `termwise init`, with little to search, since DVC's tests are slow."""
        run([BIN / "termwise", "init", root, *arguments], ROOT)
        project = cls(root)
        project.set(QUICK)
        return project

    def copy(self, root):
        shutil.copytree(self.root, root, symlinks=True)
        return Project(root)

    def set(self, values):
        yaml = YAML()
        params = yaml.load(self.root / "params.yaml")
        for key, value in values.items():
            section, _, name = key.rpartition(".")
            (params[section] if section else params)[name] = value
        yaml.dump(params, self.root / "params.yaml")

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message", "A study")

    def git(self, *arguments):
        return run(["git", *arguments], self.root).stdout

    def dvc(self, *arguments, **options):
        return run([BIN / "dvc", *arguments], self.root, **options)

    def termwise(self, *arguments, **options):
        return run([BIN / "termwise", *arguments], self.root, **options)

    def stages(self, *names, **options):
        """Run stages without DVC, which is quicker."""
        done = [
            run([sys.executable, "-m", f"stages.{name}"], self.root, **options)
            for name in names or STAGES
        ]
        return "".join(one.stdout + one.stderr for one in done)

    def stages_together(self, *names, before=(), **options):
        """In one process, which is quicker still."""
        code = f"import stages, termwise; [*map(termwise.run_stage, {names or STAGES})]"
        run([*before, sys.executable, "-c", code], self.root, **options)

    def start(self, *command, env=None):
        """A process in a group of its own, as a shell would start it."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        environment = os.environ | ENVIRONMENT | (env or {})
        return subprocess.Popen(
            command, cwd=self.root, env=environment, start_new_session=True, **pipes
        )

    @property
    def scores(self):
        return json.loads((self.root / "metrics/scores.json").read_text())

    @property
    def source(self):
        return Path(YAML().load(self.root / "params.yaml")["data"]["source"])

    def experiments(self):
        """The accuracy of each experiment on this commit, by its C."""
        rows = csv.DictReader(self.dvc("exp", "show", "--csv").stdout.splitlines())
        return {
            float(row["metrics/scores.json:c"]): float(row["accuracy"])
            for row in rows
            if row["typ"].startswith("branch")
        }

    def table(self, name):
        return pd.read_csv(self.root / "plots" / f"{name}.csv", keep_default_na=False)

    def results(self):
        """A hash of each file that the stages wrote."""
        paths = [
            *self.root.glob("data/*"),
            *self.root.glob("data/corpus/*"),
            *self.root.glob("data/fingerprints/*"),
            *self.root.glob("metrics/*"),
            *self.root.glob("plots/*"),
        ]
        return {
            path.relative_to(self.root).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in paths
            if path.is_file() and not path.name.startswith(".")
        }
