"""The model file, and the kernels under bounds checks."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import ROOT, run

from termwise import TermwiseError, TextClassifier
from termwise.model import FORMAT_VERSION
from termwise.runtime.storage import read_arrays, write_arrays

VERSION_1 = Path(__file__).with_name("fixtures") / "model-v1"


def test_a_version_1_file_opens_whole():
    classifier = TextClassifier.load(VERSION_1)
    rows = pd.DataFrame(
        {"text": ["Not good, an awful waste.", "Lovely"], "colour": ["red", "blue"]}
    )
    assert list(classifier.predict(rows)) == ["neg", "pos"]
    assert classifier.predict_proba(rows)[:, 1] == pytest.approx([0.00019, 0.9778], abs=1e-4)
    assert classifier.recipe_ == "symbols 1-2 + characters 1-3, min_df 2, nb_tfidf"


def test_a_newer_format_is_refused(tmp_path):
    arrays, header = read_arrays(VERSION_1)
    write_arrays(tmp_path / "model", arrays, header | {"version": FORMAT_VERSION + 1})
    with pytest.raises(TermwiseError, match=rf"format {FORMAT_VERSION + 1}.*upgrade"):
        TextClassifier.load(tmp_path / "model")


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[:-9],
        lambda b: b"",
        lambda b: b"\x80\x04pickle",
        lambda b: b[:3000] + bytes([b[3000] ^ 1]) + b[3001:],
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    (tmp_path / "model").write_bytes(damage(VERSION_1.read_bytes()))
    with pytest.raises(TermwiseError, match="damaged"):
        TextClassifier.load(tmp_path / "model")


def test_a_file_of_other_arrays_is_refused(tmp_path):
    write_arrays(tmp_path / "model", {"weights": np.ones(3)})
    with pytest.raises(TermwiseError, match="not a termwise model"):
        TextClassifier.load(tmp_path / "model")


@pytest.mark.slow
def test_fuzzing_with_bounds_checks():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/fuzzing.py"]
    assert (
        "5 passed"
        in run(command, ROOT, env={"NUMBA_BOUNDSCHECK": "1", "PYTEST_ADDOPTS": None}).stdout
    )
