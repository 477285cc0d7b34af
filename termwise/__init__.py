"""Explainable text classification: how well a label is predicted, by which terms, and how few."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from termwise.errors import TermwiseError, is_light_install, needs_whole_install

if TYPE_CHECKING:
    from termwise.api.classifier import LinearClassifier
    from termwise.api.explanation import Explanation
    from termwise.api.predictor import Predictor, load
    from termwise.api.selector import TermSelector
    from termwise.api.text_classifier import TextClassifier
    from termwise.api.vectorizer import TermVectorizer
    from termwise.features.tokens import normalize
    from termwise.project.stage import run_stage

# The stages of a 0.1.0 project start here, and would go on to import modules that have moved.
if "stages._project" in sys.modules:
    sys.exit("termwise: this project was made by termwise 0.1.0: run `termwise upgrade`")

# Imported on first use, so that a stage or a command pays only for what it needs.
_HOMES = {
    "Explanation": "api.explanation",
    "LinearClassifier": "api.classifier",
    "Predictor": "api.predictor",
    "TermSelector": "api.selector",
    "TermVectorizer": "api.vectorizer",
    "TextClassifier": "api.text_classifier",
    "load": "api.predictor",
    "normalize": "features.tokens",
    "run_stage": "project.stage",
}
__all__ = [
    "Explanation",
    "LinearClassifier",
    "Predictor",
    "TermSelector",
    "TermVectorizer",
    "TermwiseError",
    "TextClassifier",
    "load",
    "normalize",
    "run_stage",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'termwise' has no attribute {name!r}")
    try:
        return getattr(import_module(f"termwise.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        if is_light_install():
            error.add_note(needs_whole_install(f"termwise.{name}"))
        raise
