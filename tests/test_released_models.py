"""Model files written by earlier releases keep their predictions. See freeze_release.py."""

import json
from pathlib import Path

import numpy as np
import pytest

from termwise import TermwiseError, TextClassifier

FIXTURES = Path(__file__).with_name("fixtures")
RECORDS = sorted(FIXTURES.glob("models-*/*.json"))
# A quantized network's output depends on the processor's instruction set.
ENCODER_TOLERANCE, TOLERANCE = 0.03, 1e-6


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_released_model_predicts_as_it_did_in_memory(path, tmp_path, request):
    expected = json.loads(path.read_bytes())
    loaded = TextClassifier.load(path.with_suffix(".model"))
    assert (loaded.recipe_, loaded.n_terms_) == (expected["recipe"], expected["n_terms"])
    assert loaded.top_terms(3).term.tolist() == expected["top_terms"]
    if has_encoder := path.stem == "encoder":
        request.getfixturevalue("encoder_source")

    loaded.save(tmp_path / "model")  # a migration must not be applied twice
    for classifier in (loaded, TextClassifier.load(tmp_path / "model")):
        probabilities = classifier.predict_proba(expected["inputs"])
        tolerance = ENCODER_TOLERANCE if has_encoder else TOLERANCE
        np.testing.assert_allclose(probabilities, expected["probabilities"], rtol=0, atol=tolerance)
        assert list(classifier.predict(expected["inputs"])) == expected["predictions"]


def test_pipeline_model_with_misidentified_features_is_refused():
    with pytest.raises(TermwiseError, match=r"pipeline\.model: .*wrong features.*`dvc repro`"):
        TextClassifier.load(FIXTURES / "models-0.2.0/stems-and-marks-pipeline.model")
