import os
import signal

import pytest
from hypothesis import HealthCheck, settings
from projects import Project
from reading import load, pairs, read, refusal, write  # noqa: F401
from samples import reviews
from skip_policy import require_onnx_runtime

from termwise import TermwiseError
from termwise.encoder.source import Source

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_configure():
    # A shell starts a background job with SIGINT ignored, and child processes would inherit that.
    # A handler is not inherited, so with one installed they get the default action.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "finished" in item.fixturenames:
            item.add_marker("dvc")
        if {"browser", "encoder_source"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def require_dvc_marker(request, monkeypatch):
    """Fail a test that runs DVC without the marker `dvc`."""
    if not request.node.get_closest_marker("dvc"):
        for method in ("dvc", "init"):
            monkeypatch.setattr(Project, method, lambda *_, **__: pytest.fail("mark it with `dvc`"))


@pytest.fixture(scope="session")
def encoder_source():
    """A real pretrained encoder."""
    require_onnx_runtime()
    try:
        return Source.find("Xenova/all-MiniLM-L6-v2")
    except TermwiseError as error:
        pytest.skip(f"the encoder cannot be fetched: {error}")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A clone that has run and committed a study of small made-up reviews. Leave it unchanged."""
    folder = tmp_path_factory.mktemp("finished")
    reviews(300).to_csv(folder / "reviews.csv", index=False)
    project = Project.clone(folder / "clone")
    project.set({"data.source": str(folder / "reviews.csv"), "top_n_sweep": [5, 20]})
    project.commit()
    project.output = project.dvc("repro").stdout
    project.commit()
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy of `finished` to change."""
    return finished.copy(tmp_path / "clone")


os.environ.pop("TERMWISE_SCHEDULER", None)
