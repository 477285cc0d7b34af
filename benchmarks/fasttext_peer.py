"""fastText, given its texts as its tutorial prepares them: lower case, punctuation set apart."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
import pandas as pd

from termwise.features.tokens import UNSPACED

_THREADS = 12  # with 2, training stopped with "Encountered NaN"
_APART = re.compile(rf"([^\w\s]|{UNSPACED.pattern})")


def prepare(texts: Iterable[str]) -> list[str]:
    return [" ".join(_APART.sub(r" \1 ", text.lower()).split()) for text in texts]


class FastText:
    def __init__(self, train: pd.DataFrame, **options: Any) -> None:
        train = train.sample(frac=1, random_state=0)
        self.classes, numbers = np.unique(train.label, return_inverse=True)
        lines = (
            f"__label__{k} {text}\n" for k, text in zip(numbers, prepare(train.text), strict=True)
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "train").write_text("".join(lines), encoding="utf-8")
            self.model = fasttext.train_supervised(
                f"{folder}/train", thread=_THREADS, verbose=0, **options
            )

    def predict(self, prepared: list[str]) -> np.ndarray:
        labels, _ = self.model.predict(prepared)
        return self.classes[[int(found[0].removeprefix("__label__")) for found in labels]]
