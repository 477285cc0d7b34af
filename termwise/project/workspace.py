"""Finding the project that a command runs in, and the model that its dvc.lock names."""

import sys
from pathlib import Path
from typing import Any

from termwise.errors import TermwiseError
from termwise.project.lock import (
    has_old_results,
    locked_params,
    locked_with,
    md5,
)
from termwise.project.template_version import describe_version_mismatch
from termwise.study import Study
from termwise.study.results import Result

MODEL = Study.model.path


def project_root() -> Path:
    here = Path.cwd()
    return next(
        (folder for folder in (here, *here.parents) if (folder / "dvc.yaml").exists()), here
    )


def model_file(path: Path) -> Path:
    """A folder stands for the model of the project in it."""
    return path / MODEL if path.is_dir() else path


def model_path(given: Path | None) -> Path:
    """The model to answer from, given its file or its project. A project's must be in dvc.lock."""
    path = model_file(given or project_root())
    root = project_of(path)
    if root and (mismatch := describe_version_mismatch(root)):
        print(f"termwise: {mismatch}", file=sys.stderr)
    locked = locked_with(root, MODEL).get(MODEL) if root else None
    if not path.is_file():
        remedy = "run `dvc pull` or `dvc repro`" if locked else "run `dvc repro` in a project"
        raise TermwiseError(f"there is no model at {path}: {remedy}, or pass --model")
    if root and not locked:
        raise TermwiseError(f"dvc.lock names no model, so {path} is another run's: run `dvc repro`")
    if root and md5(path) != locked:
        raise TermwiseError(
            f"{path} is not the model in dvc.lock: run `dvc checkout`, or `dvc pull` if a colleague"
            " made it"
        )
    return path


def study_behind(model: Path) -> Study | None:
    """The study that made this model file, if its training rows and findings are at hand."""
    root = project_of(model)
    if not root or has_old_results(root):
        return None
    results = [MODEL, Study.train_rows.path, Study.findings.path]
    if not all((root / path).is_file() for path in results):
        return None
    return _LockedStudy(locked_params(root), root)


def require_same_run(root: Path, path: Path) -> None:
    """Refuse a result that a later, unfinished run has replaced since the model was made."""
    locked = locked_with(root, MODEL).get(path)
    if locked and not ((root / path).is_file() and md5(root / path) == locked):
        raise TermwiseError(
            f"{path.as_posix()} is not from the run that made the model: run `dvc repro`, or"
            " `dvc pull` if a colleague made it"
        )


class _LockedStudy(Study):
    """Checks each result as it is first read, so that a command pays only for those it uses."""

    def __getattribute__(self, name: str) -> Any:
        result = vars(Study).get(name)
        if isinstance(result, Result) and name not in vars(self) and self.folder:
            require_same_run(self.folder, result.path)
        return super().__getattribute__(name)


def project_of(model: Path) -> Path | None:
    """The project whose pipeline writes this model file, if there is one."""
    root = model.parent.resolve().parent  # the model itself may be a link into DVC's cache
    is_output = model.parent.resolve() / model.name == root / MODEL
    return root if is_output and (root / "dvc.yaml").is_file() else None
