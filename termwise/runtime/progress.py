"""A progress bar on a terminal, and silence anywhere else."""

import sys
from collections.abc import Iterable


def track[Step](steps: Iterable[Step], total: int, label: str) -> Iterable[Step]:
    if not label or not sys.stderr.isatty():
        return steps
    from rich import console, progress

    return progress.track(steps, label, total, console=console.Console(stderr=True), transient=True)
