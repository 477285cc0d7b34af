"""Bring a project of any release to the current template. It can be repeated if interrupted."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from termwise.errors import TermwiseError
from termwise.params import read_params
from termwise.project.git import git, is_in_git, run_git, untrack_files
from termwise.project.inputs import COPIES, input_paths
from termwise.project.lock import LOCK
from termwise.project.merge import merge_params, merge_pipeline
from termwise.project.migrations import MIGRATIONS, Migration
from termwise.project.template import declared_outputs, is_rules, project_files, with_lines
from termwise.project.template_version import (
    TEMPLATE_VERSION,
    describe_version_mismatch,
    read_template_version,
)
from termwise.runtime.files import read_text_or_empty, report_invalid_yaml, write_text
from termwise.runtime.fingerprint import code_digest

_NEXT_STEPS = "\nNext:\n  git diff --staged\n  git commit -m 'Upgrade termwise'\n  dvc repro"


def upgrade_project(root: Path) -> list[str]:
    """Change the project's files, stage them in git, and return the messages to print."""
    version = read_template_version(root)
    if not version or not git(root, "rev-parse", "--show-toplevel"):
        raise TermwiseError(f"{root} is not a termwise project in git: name the project's folder")
    if version > TEMPLATE_VERSION:
        raise TermwiseError(describe_version_mismatch(root))
    params, template = read_params(root / "params.yaml"), project_files({})
    settings, added_keys = merge_params(
        read_text_or_empty(root / "params.yaml"), template["params.yaml"]
    )
    migrations = [MIGRATIONS[start] for start in range(version, TEMPLATE_VERSION)]
    if not migrations and not added_keys:
        return ["This project is up to date."]
    if (root / "termwise/__init__.py").exists():
        raise TermwiseError(f"{root} is a clone of termwise itself: upgrade it with `git pull`")

    messages = _apply_migrations(root, migrations, template) if migrations else []
    if added_keys:
        write_text(root / "params.yaml", settings)
        run_git(root, "add", "--force", "--", "params.yaml")
        messages.append(f"Added to params.yaml, with their defaults: {', '.join(added_keys)}.")
    messages += [
        f"{key} is {path}, which colleagues may lack. To share it, copy it into"
        f" {COPIES.as_posix()}, `dvc add` the copy, and set {key} to that."
        for key, path in input_paths(params).items()
        if path.is_absolute()
    ]
    return [*messages, _NEXT_STEPS]


def _apply_migrations(
    root: Path, migrations: Sequence[Migration], template: dict[str, str]
) -> list[str]:
    """Nothing is written until every check has passed and dvc.yaml and dvc.lock are merged."""
    old_outputs = declared_outputs(migrations[0].pipeline_path)
    for name in sorted(declared_outputs().keys() - old_outputs.keys()):
        if (root / name).exists():
            raise TermwiseError(f"the pipeline now writes {name}: rename your file of that name")
    with report_invalid_yaml("dvc.yaml"):
        pipeline, conflicts = _migrate_pipeline(
            read_text_or_empty(root / "dvc.yaml"), migrations, template["dvc.yaml"]
        )
    lock = old_lock = read_text_or_empty(root / LOCK)
    with report_invalid_yaml(LOCK.name):
        for migration in migrations:
            lock = migration.migrate_lock(lock)

    files = {
        name: text
        for name, text in template.items()
        if name not in ("dvc.yaml", "params.yaml", ".dvc/config")
    }
    messages = list(_update_files(root, files, migrations))
    for migration in migrations:
        messages += migration.migrate_files(root)
    if lock != old_lock:
        write_text(root / LOCK, lock)
    write_text(root / "dvc.yaml", pipeline)  # last, since it holds the template version
    tracked_lock = [LOCK.name] if is_in_git(root, LOCK) else []
    run_git(root, "add", "--force", "--", "dvc.yaml", *tracked_lock, *files)
    return [*messages, "Updated dvc.yaml.", *conflicts, *_find_removed_names(root, migrations)]


def _migrate_pipeline(
    pipeline: str, migrations: Sequence[Migration], current_template: str
) -> tuple[str, list[str]]:
    """Merge in each template's changes in turn. Return dvc.yaml, and a message by conflict."""
    templates = [*(read_text_or_empty(step.pipeline_path) for step in migrations), current_template]
    conflicts: list[str] = []
    for index, migration in enumerate(migrations):
        pipeline, messages = merge_pipeline(
            templates[index], migration.prepare_pipeline(pipeline), templates[index + 1]
        )
        conflicts += messages
    return pipeline, conflicts


def _update_files(
    root: Path, files: dict[str, str], migrations: Sequence[Migration]
) -> Iterator[str]:
    """Replace the release's files by `files`. An edited file is kept, in place or as a backup."""
    manifest = migrations[0].read_manifest()
    breaks_scripts = any(migration.breaks_stage_scripts for migration in migrations)
    written, removed = [], []
    for name in sorted(files.keys() | manifest["digests"].keys()):
        path, new_text = root / name, files.get(name)
        old_text = read_text_or_empty(path) if path.is_file() else None
        if old_text is not None and new_text is not None and is_rules(name):
            new_text = _merge_rules(old_text, new_text, manifest["rules"].get(name, []))
        elif old_text not in (None, new_text) and (
            code_digest([path]) != manifest["digests"].get(name)
        ):
            is_script = re.fullmatch(r"stages/(?!__init__)\w+\.py", name)
            if new_text is not None and not (is_script and breaks_scripts):
                yield f"Kept {name}, which you had edited."
                continue
            shutil.copyfile(path, f"{path}.orig")
            yield f"Your edited {name} no longer runs. It is kept as {name}.orig."
        if new_text is None and old_text is not None:
            untrack_files(root, name)
            path.unlink()
            removed.append(name)
        elif new_text is not None and new_text != old_text:
            write_text(path, new_text)
            written.append(name)
    for verb, names in [("Wrote", written), ("Removed", removed)]:
        if names:
            yield f"{verb} {', '.join(names)}."


def _merge_rules(old_text: str, template_text: str, released_rules: list[str]) -> str:
    """The order of ignore rules matters, so a file that needs no change is left as it is."""
    lines, current_rules = old_text.splitlines(), set(template_text.splitlines())
    obsolete_rules = set(released_rules) - current_rules
    if current_rules <= set(lines) and obsolete_rules.isdisjoint(lines):
        return old_text
    kept_lines = (line for line in lines if line not in obsolete_rules)
    return with_lines(template_text, "\n".join(kept_lines))


def _find_removed_names(root: Path, migrations: Sequence[Migration]) -> Iterator[str]:
    """Report the user's own stages and scripts that refer to something that was removed."""
    pattern = "|".join(migration.removed_names for migration in migrations)
    for path in [root / "dvc.yaml", *sorted(root.glob("stages/*.py"))]:
        if match := re.search(pattern, read_text_or_empty(path)):
            yield f"{path.relative_to(root).as_posix()} uses {match[0]}, which is gone: edit it."
