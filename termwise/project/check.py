"""The first stage, which always runs. It fingerprints the code and inputs that DVC cannot watch."""

import os
from collections.abc import Iterator
from pathlib import Path

from termwise.errors import TermwiseError
from termwise.params import Params
from termwise.project.git import keep_out_of_git, run_dvc
from termwise.project.inputs import (
    follow_original,
    input_paths,
    pointer_of,
    rows_files,
)
from termwise.readers.names import is_descriptor
from termwise.runtime.files import write_text
from termwise.runtime.fingerprint import code_digest, content_digest, library_files

FINGERPRINTS = Path("data/fingerprints")
# Parts of the library, by how their names start. A test holds these to what the stages import.
_READING = (
    *("dataset/", "readers/", "params/", "runtime/", "errors.py"),
    *("study/__init__.py", "study/results.py", "study/download.py"),
)
_PLOTTING = ("presentation/",)
_NO_RESULTS = ("api/", "commands/", "project/", "__init__.py")


def check(params: Params) -> Iterator[str]:
    paths = input_paths(params)
    for key, path in paths.items():
        yield from _prepare(key, path)
        for rows in rows_files(path):
            yield from _prepare(f"rows in {path}", rows)
    source, test = paths["data.source"], paths.get("data.test_source")
    unwatched = {
        "read": [*_linked_folders(source), *rows_files(source), test, *rows_files(test or Path())],
        "fit": [paths.get("vectorize.vocabulary"), paths.get("model.encoder")],
    }
    for group, code in code_groups().items():
        _write_fingerprint(group, code, [path for path in unwatched.get(group, []) if path])
    for folder in ("data", "data/corpus", "metrics", "plots"):
        for left_by_a_killed_stage in Path(folder).glob(".*.partial"):
            left_by_a_killed_stage.unlink()


def code_groups() -> dict[str, list[Path]]:
    """The code behind each fingerprint. Each group holds the one before it."""
    files = {name: f for name, f in library_files().items() if not name.startswith(_NO_RESULTS)}
    shared = sorted(Path("stages").glob("_*.py"), key=str)
    return {
        "read": shared + [f for name, f in files.items() if name.startswith(_READING)],
        "fit": shared + [f for name, f in files.items() if not name.startswith(_PLOTTING)],
        "plot": shared + list(files.values()),
    }


def _prepare(key: str, path: Path) -> Iterator[str]:
    """See that an input is here, up to date and out of git."""
    pointer = pointer_of(path)
    if pointer and not path.exists():
        # `dvc repro --pull` would fetch it too late for this stage, or not at all.
        yield f"Pulling {path}."
        run_dvc(Path(), "pull", str(pointer))
    if not path.exists():
        raise TermwiseError(
            f"{key} cannot be {str(path)!r}: use a path that exists, from {Path.cwd()}"
        )
    if pointer:
        yield from follow_original(path)
    elif not (is_descriptor(path) or key.startswith("rows")) and keep_out_of_git(Path.cwd(), path):
        yield f"Added {path} to .git/info/exclude, to keep it out of git. `dvc add` shares it."


def _linked_folders(source: Path) -> list[Path]:
    """DVC watches the source, but does not enter the folders that are linked into it."""
    folders = (Path(folder, name) for folder, names, _ in os.walk(source) for name in names)
    return sorted(filter(Path.is_symlink, folders), key=Path.as_posix)


def _write_fingerprint(group: str, code: list[Path], inputs: list[Path]) -> None:
    path = FINGERPRINTS / group
    before = path.read_text(encoding="utf-8") if path.exists() else ""
    lines = [f"code {code_digest(code)}\n"]
    for unwatched in inputs:
        lines.append(f"input {content_digest(unwatched)}\n")
        if before and lines[-1] not in before and (pointer := pointer_of(unwatched)):
            # As DVC does for the inputs that it watches, so that `dvc push` shares the edit.
            run_dvc(Path(), "commit", "--force", str(pointer))
    if "".join(lines) != before:
        write_text(path, "".join(lines))
