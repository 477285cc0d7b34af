"""Making a project: its files, its copy of the data, and its first commit."""

import shutil
from pathlib import Path
from typing import Any

from termwise.errors import TermwiseError
from termwise.project.git import git, keep_out_of_git, run_git
from termwise.project.inputs import carry, place_in_project
from termwise.project.template import declared_outputs, is_rules, project_files, with_lines
from termwise.readers.names import is_descriptor
from termwise.runtime.files import write_text

_STAND_IN = {"user.name": "termwise", "user.email": "termwise@localhost"}


def refuse_to_overwrite(root: Path, sources: list[Path]) -> None:
    if not shutil.which("git"):
        raise TermwiseError("git is needed, and was not found: install it")
    if {"{", "}"} & set(str(root)):
        raise TermwiseError(f"DVC fails on a path with braces, such as {root}: choose another")
    if any(root.is_relative_to(source.resolve()) for source in sources):
        raise TermwiseError(f"{root} lies inside the data: put the project somewhere else")
    names = [*project_files({}), *declared_outputs(), ".dvc", "dvc.lock"]
    if taken := [name for name in names if (root / name).exists() and not is_rules(name)]:
        raise TermwiseError(
            f"{root / taken[0]} exists, and init overwrites nothing: choose another folder"
        )


def create_project(
    root: Path, data: dict[str, Any], sources: dict[str, Path], in_place: bool
) -> list[str]:
    """`data` is that section of params.yaml, and `sources` its paths. Returns what to tell."""
    places = {} if in_place else place_in_project(root, sources)
    files = project_files({"data": data | {key: place.as_posix() for key, place in places.items()}})
    is_new = not root.exists()
    try:
        for name, text in files.items():
            own = (root / name).read_text(encoding="utf-8") if (root / name).exists() else None
            write_text(root / name, text if own is None else with_lines(own, text))
        notes = _start_repository(root)
        ours = [*files]
        for key, place in places.items():
            ours += map(str, carry(root, sources[key], place))
            if root / place != sources[key]:
                notes.append(f"Copied {sources[key].name} to {place.as_posix()}, under DVC.")
        for path in sources.values():
            if not is_descriptor(path):
                keep_out_of_git(root, path)
        run_git(root, "add", "--force", "--", *ours)
        run_git(root, "commit", "--message", "Start a termwise study", "--", *ours)
    except BaseException:
        if is_new:
            shutil.rmtree(root, ignore_errors=True)
        raise
    return notes


def _start_repository(root: Path) -> list[str]:
    # A folder that the enclosing repository ignores can only be a repository of its own.
    if not git(root, "rev-parse", "--show-toplevel") or git(root, "check-ignore", "dvc.yaml"):
        run_git(root, "init")
    missing = [key for key in _STAND_IN if not git(root, "config", key)]
    for key in missing:
        run_git(root, "config", key, _STAND_IN[key])
    note = f"Experiments need a git identity, so {' and '.join(missing)} got a stand-in here."
    return [note] if missing else []
