"""A real Dask scheduler and two workers on loopback, in a folder without the project's files."""

import json
import os
import socket
import subprocess

import pytest
from distributed import Client
from projects import BIN
from samples import reviews, tickets, topics

# Workers note each task and each matrix that they get, and one dies in the task that it is told to.
WATCHER = """
import os, pathlib, signal
from termwise.training import Training
from termwise.runtime import cluster

def dask_setup(worker):
    real = cluster.as_worker
    def watched():
        with open("tasks", "a") as log:
            print(worker.name, file=log)
        if worker.name == "second" and pathlib.Path("die").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        real()
    def arrive(self, state):
        with open("matrices", "a") as log:
            print(worker.name, file=log)
        vars(self).update(state)
    cluster.as_worker, Training.__setstate__ = watched, arrive
"""
STUDY = ["download", "vectorize", "select", "cross_validate", "train"]


@pytest.fixture
def cluster(tmp_path):
    folder = tmp_path / "cluster"
    folder.mkdir()
    (folder / "watcher.py").write_text(WATCHER)
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "scheduler.json",
    ]
    commands = [["scheduler", "--port", "0"]]
    commands += [
        ["worker", "--name", name, "--nthreads", "1", "--no-nanny", "--preload", "watcher.py"]
        for name in ("first", "second")
    ]
    # As docs/scale.md advises, so that workers keep their copies.
    settings = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ACTIVE_MEMORY_MANAGER__START": "False"}
    processes = [
        subprocess.Popen(
            [BIN / "dask", *c, *common], cwd=folder, env=settings, stderr=subprocess.DEVNULL
        )
        for c in commands
    ]
    try:
        with Client(scheduler_file=folder / "scheduler.json", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            assert not client.amm.running()
        address = json.loads((folder / "scheduler.json").read_text())["address"]
        yield {"TERMWISE_SCHEDULER": address}, folder, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_changes_no_result_even_when_a_worker_dies(project, cluster):
    environment, folder, processes = cluster
    reviews(3000, topics(3)).to_csv(project.root / "data/own.csv", index=False)
    project.set({"data.source": "data/own.csv", "c_grid": [0.3, 3], "vectorize.char_ngrams": 0})
    project.stages_together(*STUDY)
    local = project.results()

    project.stages_together(*STUDY, env=environment)
    assert project.results() == local
    assert set((folder / "tasks").read_text().split()) == {"first", "second"}

    (folder / "matrices").unlink()
    project.stages("cross_validate", env=environment)
    each_once = ["first"] * 3 + ["second"] * 3  # for all terms, for the sweep, and for very few
    assert sorted((folder / "matrices").read_text().split()) == each_once

    tagged = project.copy(project.root.with_name("tagged"))
    tickets(300).to_csv(tagged.root / "data/own.csv", index=False)
    tagged.stages_together(*STUDY)
    with_several_labels = tagged.results()
    tagged.stages_together(*STUDY, env=environment)
    assert tagged.results() == with_several_labels and "micro_f1" in tagged.scores

    (folder / "die").touch()
    project.stages_together("cross_validate", "train", env=environment)
    assert processes[2].wait(timeout=10) < 0
    assert project.results() == local


def test_a_missing_scheduler_is_named(project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        said = project.stages("select", ok=False, env={"TERMWISE_SCHEDULER": address})
    assert f"{address} does not answer" in said
    assert said.count("\n") == 1
