"""A fitted model that answers in the caller's own values. It needs no scikit-learn."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from termwise.api.explanation import Explanation
from termwise.api.texts import as_documents, as_strings, as_texts, is_pandas
from termwise.dataset.labels import label_keys
from termwise.errors import TermwiseError
from termwise.explanation.texts import explain
from termwise.features.documents import Documents
from termwise.model import Answers, Model
from termwise.project.workspace import model_path
from termwise.runtime.phrases import some


def load(path: str | PathLike[str]) -> Predictor:
    """Open a model file, or the model of the project in a folder."""
    path = Path(path)
    return Predictor(Model.load(model_path(path) if path.is_dir() else path))


class Predictor:
    """Labels texts: a list, an array or a Series, or the columns of a dictionary or DataFrame."""

    def __init__(self, model: Model) -> None:
        self.model = model
        values = model.about.label_values or model.about.classes
        # The caller's value for each of the model's classes, in the model's order.
        self.labels = np.array(values, object if isinstance(values[0], str) else None)

    @property
    def classes(self) -> list[Any]:
        """In the order of the columns of `predict_proba`."""
        return list(self.model.about.indicator_columns or sorted(self.labels.tolist()))

    def predict(self, texts: Any) -> Any:
        """An array of classes. With several labels a text, a list for each text.

        A model that was fitted on an indicator matrix answers with one.
        """
        answers = self.answers(texts).classes
        if not self.model.targets.is_multi_label:
            return self.labels[answers]
        marks = self._by_class(answers)
        if self.model.about.indicator_columns:
            return marks.astype(int)
        classes = np.sort(self.labels)
        return [classes[own].tolist() for own in marks]

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Calibrated probabilities: a row for each text, and a column for each of `classes`."""
        return self._by_class(self.answers(texts).probabilities)

    def explain(self, text: Any, label: Any = None) -> Explanation:
        """A class's score, by default the highest, for one text or one row of a table."""
        if isinstance(text, Mapping) or is_pandas(text, "Series"):
            documents = self._documents({name: [cell] for name, cell in text.items()})
        elif is_pandas(text, "DataFrame") and len(text) == 1:
            documents = self._documents(text)
        elif is_pandas(text, "DataFrame") or isinstance(text, list | tuple):
            raise TermwiseError("explain takes one text, or one row of a DataFrame")
        else:
            documents = Documents(as_texts([text]))
        labels = self.labels.tolist()
        if label is not None and label not in labels:
            raise TermwiseError(f"label cannot be {label!r}: use one of {some(map(repr, labels))}")
        number = None if label is None else labels.index(label)
        found = explain(self.model, documents.texts[0], documents.categories, number)
        return Explanation(**vars(found))

    def answers(self, texts: Any) -> Answers:
        """The model's own, with classes by number."""
        documents = self._documents(texts)
        return self.model.predict(documents.texts, documents.categories)

    def __repr__(self) -> str:
        return f"<termwise model of {some(map(repr, self.classes))}>"

    def _by_class(self, table: np.ndarray) -> np.ndarray:
        """With the columns of `classes`. One of a matrix that no training row had is all 0."""
        if not (columns := self.model.about.indicator_columns):
            return table[:, np.argsort(self.labels)]
        numbers = {key: at for at, key in enumerate(label_keys(self.model.about.classes))}
        places = [numbers.get(key, -1) for key in label_keys(as_strings(columns))]
        return np.pad(table, [(0, 0), (0, 1)])[:, places]

    def _documents(self, texts: Any) -> Documents:
        model = self.model
        return as_documents(texts, model.about.text_columns or "auto", model.levels.columns)[0]
