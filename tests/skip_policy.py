"""The pytest option `--fail-on-skip`, with which a missing test dependency cannot go unnoticed."""

import sys
from importlib.util import find_spec

import pytest

# The only skip that the option allows.
NO_ONNX_RUNTIME = "onnxruntime has no build for this Python"


def require_onnx_runtime():
    if sys.version_info >= (3, 15) and not find_spec("onnxruntime"):
        pytest.skip(NO_ONNX_RUNTIME)


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="fail on an unexpected skip")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return fail_unexpected_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return fail_unexpected_skip((yield), collector.config)


def fail_unexpected_skip(report, config):
    if report.skipped and config.getoption("--fail-on-skip") and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        if not reason.endswith(NO_ONNX_RUNTIME):
            report.outcome, report.longrepr = "failed", f"Unexpected skip. {reason}"
    return report
