"""The few things that termwise asks of git, and of DVC's command line."""

import os
import re
import subprocess
import sys
from pathlib import Path

from termwise.errors import TermwiseError


def git(folder: Path, *arguments: str) -> str | None:
    """What the command printed, or None if it failed."""
    done = _run(folder, "git", *arguments)
    return done.stdout.strip() if done.returncode == 0 else None


def run_git(folder: Path, *arguments: str) -> None:
    _require(f"git {arguments[0]}", _run(folder, "git", "--literal-pathspecs", *arguments))


def run_dvc(folder: Path, *arguments: str) -> None:
    _require(f"dvc {' '.join(arguments)}", _run(folder, sys.executable, "-m", "dvc", *arguments))


def is_in_git(project: Path, path: Path | str) -> bool:
    return bool(git(project, "--literal-pathspecs", "ls-files", "--", str(path)))


def untrack_files(project: Path, *paths: str) -> None:
    """Remove `paths` from git's index, and leave them on disk."""
    run_git(project, "rm", "-r", "--cached", "--force", "--ignore-unmatch", "--", *paths)


def keep_out_of_git(project: Path, data: Path) -> bool:
    """Have git ignore `data`, since `dvc exp run` commits any dependency that git can see."""
    data = located(project / data)
    unignored = ["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", str(data)]
    if not git(project, *unignored) or is_in_git(project, data):
        return False
    top = Path(str(git(project, "rev-parse", "--show-toplevel")))
    rule = re.sub(r"([\\*?\[ ])", r"\\\1", data.relative_to(top).as_posix())
    excludes = project / str(git(project, "rev-parse", "--git-path", "info/exclude"))
    excludes.parent.mkdir(exist_ok=True)
    with excludes.open("ab") as file:
        file.write(os.fsencode(f"\n/{rule}\n"))
    return True


def located(path: Path) -> Path:
    """The absolute path under the file's own name, also where DVC has made the file a link."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def _run(folder: Path, *command: str) -> subprocess.CompletedProcess[str]:
    # git writes UTF-8 in any locale.
    return subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="surrogateescape"
    )


def _require(name: str, done: subprocess.CompletedProcess[str]) -> None:
    if done.returncode:
        raise TermwiseError(f"`{name}` failed: {' '.join((done.stderr or done.stdout).split())}")
