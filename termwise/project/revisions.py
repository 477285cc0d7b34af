"""A study as it was at a commit or an experiment, read from git and DVC's cache."""

import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException, NotDvcRepoError
from dvc.repo import Repo
from dvc.scm import SCMError
from flatten_dict import flatten

from termwise.errors import TermwiseError
from termwise.model import Model
from termwise.project.lock import LOCK, locked_params
from termwise.project.workspace import MODEL, model_file, model_path, project_of, require_same_run
from termwise.scoring.comparison import Outcomes
from termwise.study import Study

_WORKSPACE = "workspace"


@dataclass(frozen=True)
class Revision:
    name: str
    params: dict[str, Any]  # by dotted key
    model: Model
    outcomes: Outcomes


def read_revision(root: Path, name: str | None, model: Path) -> Revision:
    """`model` is a model or a project, by its path from `root` or an absolute one."""
    if not (project := project_of(model_file(root / model))):
        raise TermwiseError(f"{root / model} is no project's {MODEL.as_posix()}: run in a project")
    if name is None or name == _WORKSPACE:
        model_path(project / MODEL)
        require_same_run(project, Study.outcomes.path)
        return _read(_WORKSPACE, project)
    with tempfile.TemporaryDirectory() as folder:
        _copy_results(project, name, Path(folder))
        return _read(name, Path(folder))


def _copy_results(root: Path, name: str, folder: Path) -> None:
    quoted = shlex.quote(name)
    try:
        with Repo(str(root)) as repo, repo.switch(name):
            if not repo.dvcfs.exists(f"/{LOCK}"):
                raise TermwiseError(f"{name} has no dvc.lock: commit it after `dvc repro`")
            for path in [LOCK, MODEL, Study.outcomes.path]:
                (folder / path).parent.mkdir(exist_ok=True)
                repo.dvcfs.get_file(f"/{path.as_posix()}", str(folder / path))
    except NotDvcRepoError:
        raise TermwiseError(f"{root} is not a DVC project at {name}") from None
    except SCMError:
        raise TermwiseError(
            f"{name!r} is no commit or experiment: see `git log` and `dvc exp show`"
        ) from None
    except OSError, DvcException:
        raise TermwiseError(
            f"the outputs of {name} are not in DVC's cache. Run `git checkout {quoted}` (for an"
            f" experiment, `dvc exp apply {quoted}`) and `dvc repro`, or with a remote"
            " `dvc fetch --all-commits`"
        ) from None


def _read(name: str, folder: Path) -> Revision:
    study = Study(locked_params(folder), folder)
    params = flatten(study.params.model_dump(), "dot")
    return Revision(name, params, study.model, study.outcomes)
