"""`--fail-on-skip`, in a pytest process of its own."""

import sys

import pytest
from projects import ROOT, run
from skip_policy import NO_ONNX_RUNTIME

SKIPPING_FIXTURE = "@pytest.fixture\ndef tool(): pytest.skip('no tool')\ndef test_a(tool): pass"


@pytest.mark.parametrize(
    ("code", "options", "passes"),
    [
        (SKIPPING_FIXTURE, [], True),
        (SKIPPING_FIXTURE, ["--fail-on-skip"], False),
        ("pytest.importorskip('absent_module')", ["--fail-on-skip"], False),
        (f"def test_a(): pytest.skip({NO_ONNX_RUNTIME!r})", ["--fail-on-skip"], True),
    ],
    ids=["option off", "in a fixture", "on import", "expected"],
)
def test_only_the_expected_skip_passes(tmp_path, code, options, passes):
    (tmp_path / "test_example.py").write_text(f"import pytest\n{code}\n")
    environment = {"PYTHONPATH": str(ROOT / "tests"), "PYTEST_ADDOPTS": None}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    command = [sys.executable, "-m", "pytest", "-p", "skip_policy", *options]
    output = run(command, tmp_path, ok=passes, env=environment).stdout
    assert ("1 skipped" if passes else "Unexpected skip") in output
