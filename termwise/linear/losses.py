"""The two losses, as functions of the margin y * (w.x + b)."""

import numpy as np

from termwise.params import Loss

MAX_CURVATURE = {"svm": 2.0, "logistic": 0.25}


def value(loss: Loss, margins: np.ndarray) -> np.ndarray:
    if loss == "svm":
        return np.square(np.maximum(1 - margins, 0))
    return np.maximum(-margins, 0) + np.log1p(np.exp(-np.abs(margins)))


def negative_gradient(loss: Loss, margins: np.ndarray) -> np.ndarray:
    """Minus the slope. At the optimum, a row's dual variable is its cost times this."""
    if loss == "svm":
        return 2 * np.maximum(1 - margins, 0)
    return 1 / (1 + np.exp(np.minimum(margins, 700)))


def curvature(loss: Loss, pulls: np.ndarray) -> np.ndarray:
    return 2.0 * (pulls > 0) if loss == "svm" else pulls * (1 - pulls)
