"""The chain of migrations, each from one released project template to the next.

`upgrade.py` derives most changes by comparing templates. A migration adds what no comparison shows.
"""

import shutil
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Any, ClassVar

from ruamel.yaml import YAML

from termwise.project.git import git, is_in_git, untrack_files
from termwise.project.template import OUTPUT_KINDS, dump_yaml, load_yaml
from termwise.runtime.files import read_json


class Migration:
    """From the template of `release` to the next one. Every method is idempotent."""

    release: ClassVar[str]
    # Whether a stage script that the user edited can no longer run.
    breaks_stage_scripts: ClassVar[bool] = False
    # A regular expression for the removed names that the user's own stages may refer to.
    removed_names: ClassVar[str]

    @property
    def pipeline_path(self) -> Path:
        """The release's dvc.yaml."""
        return Path(__file__).with_name("releases") / self.release / "pipeline.yaml"

    def read_manifest(self) -> dict[str, Any]:
        """Return the `digests` of the release's files, and any outdated ignore `rules`, by path."""
        return read_json(self.pipeline_path.with_name("files.json"))

    def prepare_pipeline(self, pipeline: str) -> str:
        """Return the user's dvc.yaml, ready for the three-way merge with the next template."""
        return pipeline

    def migrate_lock(self, lock: str) -> str:
        """Return dvc.lock, describing the same results in terms of the next template."""
        return lock

    def migrate_files(self, root: Path) -> Iterator[str]:
        """Change other files or git's index, and yield a message for each change."""
        yield from ()


class PrivateOutputsMigration(Migration):
    """Files that name terms move from git to DVC, and `data/fingerprints` replaces two outputs."""

    release = "0.1.0"
    breaks_stage_scripts = True
    removed_names = r"stages\._(?:project|prepared)\b|data/fingerprint\b|data/linked\b"

    def migrate_files(self, root: Path) -> Iterator[str]:
        obsolete = ["data/fingerprint", "data/linked"]
        untrack_files(root, *obsolete)
        for name in obsolete:
            if (path := root / name).exists():
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
                yield f"Removed {name}."

        private = ["plots/terms.csv", "plots/top_terms.png", "plots/chi2_weight.png"]
        if tracked := [name for name in private if is_in_git(root, name)]:
            untrack_files(root, *tracked)
            names = ", ".join(tracked)
            yield f"Took {names} out of git's index, since they hold words of your texts."
        if git(root, "log", "--all", "--max-count=1", "--format=%h", "--", *private):
            yield (
                "Git's history still holds files that name terms, in earlier commits or"
                " experiments. Before you share it, rewrite it (git filter-repo can) or start a new"
                " repository."
            )


class MergeChooseStageMigration(Migration):
    """The stage `choose` becomes part of `vectorize`."""

    release = "0.2.0"
    removed_names = r"stages[./]choose\b"

    def prepare_pipeline(self, pipeline: str) -> str:
        """Move the entries that the user added to `choose`, or edited there, to `vectorize`."""
        document = load_yaml(pipeline)
        source, target = (document["stages"].get(name) for name in ("choose", "vectorize"))
        original = load_yaml(self.pipeline_path.read_text(encoding="utf-8"))["stages"]["choose"]
        if not (source and target) or source == original:
            return pipeline
        for key in ("deps", "params", *OUTPUT_KINDS):
            for entry in source.pop(key, []):
                if entry not in [*original.get(key, []), *target.get(key, [])]:
                    target.setdefault(key, []).append(entry)
            if key in original:
                source[key] = original[key]
        return dump_yaml(document)

    def migrate_lock(self, lock: str) -> str:
        """DVC can then still pull and check out the outputs of `choose`, until the next run."""
        yaml, stream = YAML(), StringIO()
        yaml.width = 4096
        document = yaml.load(lock) or {}
        stages = document.get("stages") or {}
        if not (source := stages.pop("choose", None)):
            return lock
        target = stages.setdefault("vectorize", {"cmd": source["cmd"]})
        target["outs"] = [*source.get("outs", []), *target.get("outs", [])]
        for file, values in source.get("params", {}).items():
            target.setdefault("params", {}).setdefault(file, {}).update(values)
        yaml.dump(document, stream)
        return stream.getvalue()


# By the template version that each starts from.
MIGRATIONS: dict[int, Migration] = {1: PrivateOutputsMigration(), 2: MergeChooseStageMigration()}
