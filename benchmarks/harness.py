"""Timing calls and whole processes, and scratch projects to time them in."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"

# Forked from a small process, a command's peak memory is its own and not the benchmark's.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_maxrss, file=sys.stderr)
sys.exit(code)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    output: str


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "corpora", nargs="+", type=Path, help="Parquet files of text, label and split"
    )
    return parser


def read_split(corpus: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = pd.read_parquet(corpus)
    return rows[rows.split == "train"], rows[rows.split == "test"]


def timed(call: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The shortest time of `repeats` calls, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def process(*command: Any, folder: Path = ROOT, stdin: str = "", **variables: str) -> Run:
    watched = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
    done = subprocess.run(
        watched,
        cwd=folder,
        env=ENVIRONMENT | variables,
        input=stdin,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    seconds, kilobytes = done.stderr.split()[-2:]
    return Run(float(seconds), int(kilobytes) / 1000, done.stdout)


def report(*cells: Any) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def versus(work: str, ours: float, theirs: float, peer: str, remark: str = "") -> None:
    report(work, f"{ours:.2f} s", f"{theirs:.2f} s", peer, f"{theirs / ours:.1f}x", remark)


@dataclass(frozen=True)
class Project:
    folder: Path

    def run(self, *command: Any, **options: Any) -> Run:
        return process(*command, folder=self.folder, **options)

    @property
    def scores(self) -> dict[str, float]:
        return json.loads((self.folder / "metrics/scores.json").read_text())

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"plots/{name}.csv")


@contextmanager
def project(corpus: Path, settings: Mapping[str, Any], **variables: str) -> Iterator[Project]:
    """A new project from `termwise init`, with these parameters."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, yaml = Path(scratch, "study"), YAML()
        process("termwise", "init", folder, "--data", corpus.resolve(), **variables)
        params = yaml.load(folder / "params.yaml")
        for key, value in settings.items():
            section, _, name = key.rpartition(".")
            (params[section] if section else params)[name] = value
        yaml.dump(params, folder / "params.yaml")
        yield Project(folder)
