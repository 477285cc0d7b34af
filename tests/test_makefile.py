"""`make` refuses an unsupported Python before it installs anything."""

import shutil
import sys

import pytest
from projects import ROOT, run

# Runs the Makefile's own check, as a Python that reports an older version.
OLD_PYTHON = f"""#!{sys.executable}
import sys
sys.version_info = (3, 13, 0)
print("Python 3.13.0") if sys.argv[1] == "--version" else exec(sys.argv[2])
"""


@pytest.mark.parametrize(
    ("interpreter", "remedy"),
    [("old-python", "as in: make PYTHON="), (".venv/bin/python", "rm -r .venv && make PYTHON=")],
)
@pytest.mark.parametrize("target", ["study", "test"])
def test_make_stops_on_an_old_python(tmp_path, target, interpreter, remedy):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (path := tmp_path / interpreter).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(OLD_PYTHON)
    path.chmod(0o755)
    files_before = sorted(tmp_path.rglob("*"))
    message = run(["make", target, "PYTHON=./old-python"], tmp_path, ok=False).stderr
    assert "needs Python 3.14 or later" in message and "3.13.0" in message and remedy in message
    assert sorted(tmp_path.rglob("*")) == files_before
