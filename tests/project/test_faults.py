"""After each fault the source is untouched, and the next run gives a clean run's files."""

import os
import signal
import sys
import time

import pytest
from projects import BIN, run

# Loaded by each stage's Python. In the stage named, it strikes as the first output is finished.
SABOTEUR = """
import os, resource, signal, sys
stage, fault = os.environ["FAULT"].split()
if f"stages.{stage}" in sys.orig_argv:
    if fault == "full":
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
    else:
        def strike(event, arguments):
            if event == "os.rename" and str(arguments[0]).endswith(".partial"):
                os.truncate(arguments[0], os.path.getsize(arguments[0]) // 2)
                os.killpg(0, signal.SIGKILL)
        sys.addaudithook(strike)
"""


def repro_with_fault(project, tmp_path, stage, fault):
    (tmp_path / "sitecustomize.py").write_text(SABOTEUR)
    environment = {"FAULT": f"{stage} {fault}", "PYTHONPATH": str(tmp_path)}
    process = project.start(
        BIN / "dvc", "repro", "--force", "--single-item", stage, env=environment
    )
    output = process.communicate()[0]
    assert process.returncode != 0, output
    return output


def assert_recovers(project, clean):
    project.dvc("repro")
    assert project.results() == clean
    assert ".partial" not in project.git("status", "--porcelain")


@pytest.mark.parametrize("stage", ["download", "train"])
def test_a_stage_is_killed_while_it_writes(project, tmp_path, stage):
    clean, source = project.results(), project.source.read_bytes()
    repro_with_fault(project, tmp_path, stage, "kill")
    assert project.results().items() < clean.items()
    assert_recovers(project, clean)
    assert project.source.read_bytes() == source


def test_the_disk_fills(project, tmp_path):
    clean = project.results()
    output = repro_with_fault(project, tmp_path, "vectorize", "full")
    assert "termwise: " in output and "Traceback" not in output
    assert project.results().items() < clean.items()
    assert_recovers(project, clean)


def test_an_artifact_is_damaged_in_dvcs_cache_which_is_not_ours_to_delete_from(project):
    clean, path = project.results(), project.root / "data/counts"
    (cached,) = [
        file
        for file in project.root.glob(".dvc/cache/files/*/*/*")
        if file.read_bytes() == path.read_bytes()
    ]
    damaged = bytearray(cached.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    cached.chmod(0o644)
    cached.write_bytes(damaged)
    cached.chmod(0o444)
    path.unlink()
    project.dvc("checkout")
    assert path.read_bytes() == damaged
    assert f"delete it and DVC's damaged copy, {cached}" in project.stages("train", ok=False)
    path.unlink()
    cached.unlink()
    assert_recovers(project, clean)


def test_an_artifact_is_damaged_in_the_workspace(project):
    clean = project.results()
    (project.root / "data/rankings").write_bytes(b"torn")
    project.dvc("repro")
    assert project.results() == clean


ENDLESS_FITS = """
import numpy as np
from scipy.sparse import random_array
from termwise import LinearClassifier
from termwise.errors import exit_on_error
from termwise.linear import dual, path
matrix, labels = random_array((4000, 4000), density=0.05, rng=0), np.arange(4000) % 16
LinearClassifier().fit(matrix, labels)
dual._MAX_PASSES, path._tolerance = np.inf, lambda problem: -1
with exit_on_error(), np.errstate(all="ignore"):
    print("fitting", flush=True)
    LinearClassifier().fit(matrix, labels)
"""


def test_ctrl_c_stops_fits_that_would_never_end(project):
    """That it takes under two seconds is measured by benchmarks/interfaces.py."""
    process = project.start(sys.executable, "-W", "ignore", "-c", ENDLESS_FITS)
    assert process.stdout.readline() == "fitting\n"
    time.sleep(0.5)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[0] == "termwise: interrupted\n"
    assert process.returncode == 130


def test_ctrl_c_during_a_run(project):
    clean = project.results()
    process = project.start(
        BIN / "dvc", "repro", "--force", "--downstream", "select", env={"PYTHONUNBUFFERED": "1"}
    )
    next(line for line in process.stdout if "stages.select" in line)
    time.sleep(0.2)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[0]
    assert process.returncode != 0
    assert_recovers(project, clean)


def test_a_cap_on_memory_gets_a_message(project):
    project.set({"vectorize.char_ngrams": 12, "data.source": "data/large.csv", "data.test_size": 0})
    lines = (f"{os.urandom(2500).hex()},{row % 2}\n" for row in range(3000))
    (project.root / "data/large.csv").write_text("text,label\n" + "".join(lines))
    project.stages("download")
    done = run(
        ["prlimit", f"--as={3 * 10**9}", sys.executable, "-m", "stages.vectorize"],
        project.root,
        ok=False,
    )
    assert "needs about" in done.stderr and "vectorize.char_ngrams" in done.stderr
