"""A wheel, installed outside the checkout, and the projects that it makes."""

import sys
import sysconfig

import pytest
from projects import BIN, ENVIRONMENT, ROOT, Project, run, stages_run
from samples import reviews

pytestmark = pytest.mark.dvc

NO_IDENTITY = {key: None for key in ENVIRONMENT if key.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_SYSTEM": "/dev/null",
}


class Installation:
    """An environment with the wheel of a copy of the checkout, and this environment's libraries."""

    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "env/bin"
        source = Project.clone(folder / "source").root
        run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], folder)
        (packages,) = folder.glob("env/lib/*/site-packages")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        run([sys.executable, "-m", "hatchling", "build", "--target", "wheel"], source)
        (wheel,) = source.glob("dist/*.whl")
        pip = [self.bin / "python", "-m", "pip", "install", "--no-deps", "--no-index"]
        run([*pip, "--ignore-installed", wheel], folder)

    def termwise(self, folder, *arguments, **options):
        """As with pipx: the command alone, with nothing activated and no git identity."""
        return run(
            [self.bin / "termwise", *arguments],
            folder,
            env=NO_IDENTITY | {"PATH": "/usr/bin:/bin"},
            **options,
        )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "my données.csv"
    reviews(120).rename(columns={"text": "Comment", "label": "mood"}).to_csv(
        path, index=False, sep=";"
    )
    return path


def test_from_a_file_to_an_experiment_and_through_a_new_release(installed, data, tmp_path):
    """.ci/install runs the whole pipeline from a wheel."""
    original = data.read_bytes()
    said = installed.termwise(tmp_path, "init", "study", "--data", data.name, "--label", "mood")
    for part in ["Text: Comment", "Label: mood", "neg", "termwise dvc repro"]:
        assert part in said.stdout
    study = Project(tmp_path / "study")
    assert study.git("status", "--porcelain") == ""
    assert (study.root / "dvc.yaml").read_text() == (ROOT / "dvc.yaml").read_text()
    experiment = ["dvc", "exp", "run", "download"]
    assert stages_run(installed.termwise(study.root, *experiment)) == ["check", "download"]
    assert data.read_bytes() == original

    (library,) = installed.folder.glob("env/lib/*/site-packages/termwise")
    assert (library / "project/releases/0.2.0/pipeline.yaml").exists()
    (library / "readers/news.py").write_text("NEW = True\n")
    assert stages_run(installed.termwise(study.root, *experiment)) == ["check", "download"]


def init(folder, name, data, *more, **options):
    command = ["init", name, "--data", data, "--label", "mood", *more]
    return Project(folder).termwise(*command, **options)


def test_in_place_inside_a_repository_with_the_data_in_it(data, tmp_path):
    outer = Project(tmp_path)
    outer.git("init")
    (tmp_path / "staged.txt").write_text("not ours")
    outer.git("add", "staged.txt")
    init(tmp_path, "a/study", data, "--in-place")
    study = Project(tmp_path / "a/study")
    assert study.source == data and not (study.root / ".git").exists()
    assert outer.git("status", "--porcelain") == "A  staged.txt\n"
    study.dvc("exp", "run", "download")
    assert ".csv" not in outer.git("log", "--all", "--name-only")


def test_a_link_into_a_cache_an_odd_folder_and_a_closed_pipe(data, tmp_path):
    data.rename(tmp_path / "0a1b")
    data.symlink_to(tmp_path / "0a1b")
    command = [BIN / "termwise", "init", "x $y", "--data", data, "--label", "mood"]
    with Project(tmp_path).start(*command, env={"PYTHONUNBUFFERED": "1"}) as process:
        process.stdout.close()
    study = Project(tmp_path / "x $y")
    assert process.returncode == 0 and study.source.name == data.name
    assert "96 training" in study.dvc("repro", "download").stdout


def test_nothing_is_overwritten_or_left_behind(data, tmp_path):
    assert "--label" in Project(tmp_path).termwise("init", "study", "--data", data, ok=False).stderr
    assert "descriptor" in init(tmp_path, "study", "https://example.com/a.csv", ok=False).stderr
    assert "braces" in init(tmp_path, "study/${y}", data, ok=False).stderr
    assert not (tmp_path / "study").exists()
    (tmp_path / "study/data").mkdir(parents=True)
    (tmp_path / "study/data/model").write_text("mine")
    assert "data/model exists" in init(tmp_path, "study", data, ok=False).stderr
    assert [path.name for path in (tmp_path / "study").rglob("*")] == ["data", "model"]
