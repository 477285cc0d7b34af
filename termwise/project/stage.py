"""Run a stage in the current directory. A project's `stages/` call only `run_stage`."""

import sys
from collections.abc import Iterable
from pathlib import Path

from termwise.errors import DamagedFile, TermwiseError, exit_on_error
from termwise.params import Params, read_params
from termwise.project.template_version import describe_version_mismatch


def run_stage(name: str) -> None:
    """Run the stage `name` and print its messages. An error in the input ends the process."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with exit_on_error():
        if mismatch := describe_version_mismatch(Path()):
            raise TermwiseError(mismatch)
        try:
            for line in stage_lines(name, read_params(Path("params.yaml"))):
                print(line, flush=True)
        except DamagedFile as damage:
            raise TermwiseError(f"{damage}: {_remedy(damage.path)}") from None


def stage_lines(name: str, params: Params) -> Iterable[str]:
    """Do a stage's work in the current folder. Each stage imports only what it needs."""
    if name == "check":
        from termwise.project.check import check

        return check(params)
    from termwise.runtime.cluster import cluster_from_environment
    from termwise.study import STEPS, Study

    study = Study(params, Path())
    if name in STEPS:
        with cluster_from_environment():
            return study.run(name)
    if name != "plot":
        raise TermwiseError(f"{name!r} is not a stage: use check, {', '.join(STEPS)} or plot")
    from termwise.presentation.outputs import present

    return [present(Path("plots"), study.findings, study.audit, params.data.source)]


def _remedy(damaged: Path) -> str:
    """DVC trusts its cache and would restore a damaged copy. Others may share it, so only ask."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    from termwise.project.lock import md5

    try:
        with Repo() as repo:
            (output,) = repo.find_outs_by_path(str(damaged))
            cached = Path(output.cache_path) if output.use_cache and output.hash_info else None
    except DvcException:
        return "delete it, and run `dvc repro`"
    if cached and cached.is_file() and md5(cached) != output.hash_info.value:
        return f"delete it and DVC's damaged copy, {cached}, and run `dvc repro`"
    return "run `dvc repro --force`"
