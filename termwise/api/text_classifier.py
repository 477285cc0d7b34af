"""The whole study in one `fit`."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from termwise.api.explanation import Explanation
from termwise.api.inputs import as_labels, callers_values, check_one_a_row, params_of
from termwise.api.label_lists import LabelLists
from termwise.api.predictor import Predictor, load
from termwise.api.texts import as_documents, as_strings
from termwise.dataset.audit import audit_notes
from termwise.dataset.label_cells import LabelCells, find_label_cells
from termwise.dataset.label_sets import names_in
from termwise.dataset.labels import label_keys
from termwise.dataset.load import corpus_of
from termwise.errors import TermwiseError
from termwise.explanation.saved import saved_terms
from termwise.findings.terms import ListedTerm
from termwise.model import Model
from termwise.params import Auto, DataParams, Loss, Method, Metric, Params, Tokens, Weighting
from termwise.params.clean import Clutter
from termwise.readers.batches import Context
from termwise.runtime.cluster import cluster_from_environment
from termwise.runtime.texts import Texts
from termwise.study import STEPS, Study
from termwise.study.download import adopt

_DEFAULTS = Params()


class TextClassifier(ClassifierMixin, BaseEstimator):
    """Chooses a recipe, ranks terms, cross-validates and fits, just as the pipeline does.

    The parameters are those of params.yaml, without their sections. Texts may be a list, an array,
    a Series or a DataFrame, whose columns `text` and `categorical` name. For several labels a text,
    `y` holds lists of labels or is an indicator matrix, and `predict` answers in the same form.

    After `fit`: `classes_`; `recipe_`, `c_` and `n_terms_`; `cv_accuracy_`; the tables
    `candidates_`, `c_grid_` and `top_n_`; `encoder_`, what an encoder added; and `notes_`, the
    warnings that the pipeline would print.
    """

    def __init__(
        self,
        *,
        c: Auto | float = "auto",
        c_grid: Sequence[float] = tuple(_DEFAULTS.c_grid),
        top_n: Literal["all", "auto"] | int = "all",
        top_n_sweep: Sequence[int] = tuple(_DEFAULTS.top_n_sweep),
        seed: int = 0,
        text: str | Sequence[str] = "auto",
        categorical: Sequence[str] = (),
        multi_label: Auto | bool = "auto",
        remove: Sequence[Clutter] = (),
        patterns: Sequence[str] = (),
        ignore: Sequence[str] = (),
        tokens: Auto | Tokens = "auto",
        word_ngrams: Auto | int = "auto",
        char_ngrams: Auto | int = "auto",
        marks: Auto | bool = "auto",
        min_df: Auto | float = "auto",
        max_df: float = 1.0,
        weighting: Auto | Weighting = "auto",
        vocabulary: str | PathLike[str] | None = None,
        method: Auto | Method = "auto",
        loss: Loss = "svm",
        penalty: Literal["l2", "l1"] = "l2",
        class_weight: Literal["auto", "balanced"] | None = "auto",
        encoder: str | PathLike[str] | None = None,
        folds: int = 5,
        order: Literal["stratified", "as_given"] = "stratified",
        metric: Metric = "macro_f1",
        sweep_c: Literal["each", "shared"] = "each",
        word2vec: dict[str, Any] | None = None,
    ) -> None:
        for name, value in list(locals().items()):
            if name != "self":
                setattr(self, name, value)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same value in `groups` share a fold, as do repeated texts."""
        study = Study(params_of(self))
        documents, columns = as_documents(X, study.params.data.text, study.params.data.categorical)
        y = list(y) if isinstance(y, Iterator) else y
        several, multi_label = LabelLists.of(y), study.params.data.multi_label
        if several and multi_label is False:
            raise TermwiseError("y gives a text several labels or none, and multi_label is False")
        labels, groups = as_labels(y, several), None if groups is None else as_strings(groups)
        for values in (labels, groups or labels):
            check_one_a_row(values, len(documents))
        texts, categories = (
            list(documents.texts),
            {k: list(v) for k, v in documents.categories.items()},
        )
        adopt(
            study,
            corpus_of(
                texts, labels, categories, groups, columns, multi_label, are_lists=bool(several)
            ),
        )
        with cluster_from_environment():
            for step in STEPS[1:]:
                study.run(step)

        own_values = callers_values(y, several, study.train_rows, study.model.about.classes)
        model = study.model.with_about(
            label_values=own_values, indicator_columns=several and several.columns
        )
        self._adopt(replace(model, encoder=model.encoder and model.encoder.without_texts()))
        findings, sizes = study.findings, study.params.top_n_sweep
        self._findings, self._audit, setting = findings, study.audit, findings["setting"]
        self.cv_accuracy_ = np.nan if setting["is_inflated"] else setting["cv_accuracy"]
        self.candidates_ = pd.DataFrame(findings["candidates"])
        self.c_grid_ = pd.DataFrame(findings["c_grid"])
        self.top_n_ = pd.DataFrame(study.validation.size_table(sizes, study.rankings.n_features))
        self.encoder_ = findings["encoder"]
        self.notes_ = [*audit_notes(study.audit), *findings["notes"]]
        for note in self.notes_:
            warnings.warn(note, stacklevel=2)
        return self

    def predict(self, X: Any) -> Any:
        return self._predictor.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, with columns in the order of `classes_`."""
        return self._predictor.predict_proba(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. With several labels a text, an answer is right if all of it is."""
        check_is_fitted(self)
        if not self.model_.targets.is_multi_label:
            return super().score(X, y, sample_weight)
        known = self.model_.about.classes
        answers = self.model_.targets.decode(self._predictor.answers(X).classes, known)
        cells = as_labels(y, several := LabelLists.of(y))
        check_one_a_row(cells, len(answers))
        context = Context(DataParams(multi_label=True))
        form = LabelCells() if several else find_label_cells(Texts.of(cells), "y", context, known)
        assert form
        is_right = [
            {*label_keys(form.names(cell))} == {*label_keys(names_in(answer))}
            for cell, answer in zip(cells, answers, strict=True)
        ]
        return float(np.average(is_right, weights=sample_weight))

    def explain(self, text: Any, label: Any = None) -> Explanation:
        """A class's score, by default the highest, for one text or one row of a DataFrame."""
        return self._predictor.explain(text, label)

    def top_terms(self, n: int = 10) -> pd.DataFrame:
        """Each class's words and phrases: their whole effect, and the texts that hold them."""
        check_is_fitted(self)
        rows = saved_terms(self.model_, n)
        table = pd.DataFrame(rows, columns=list(ListedTerm.__annotations__))
        own = dict(zip(self.model_.about.classes, self._predictor.labels.tolist(), strict=True))
        table["label"] = table["label"].map(own)
        table["texts_by_class"] = [
            {own[name]: count for name, count in row["texts_by_class"].items()} for row in rows
        ]
        return table

    def save(self, path: str | PathLike[str]) -> None:
        check_is_fitted(self)
        self.model_.save(Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a saved model, or a project's. The study's tables are not in it."""
        classifier = cls()
        classifier._adopt(load(path).model)
        return classifier

    def _adopt(self, model: Model) -> None:
        self.model_, about = model, model.about
        self.classes_ = np.sort(self._predictor.labels)
        if columns := about.indicator_columns:
            self.classes_ = np.array(columns, None if type(columns[0]) is int else object)
        self.recipe_, self.c_, self.n_terms_ = about.recipe, about.c, len(model.features)

    @property
    def _predictor(self) -> Predictor:
        check_is_fitted(self)
        return Predictor(self.model_)

    def _repr_html_(self) -> str:
        """In a notebook, a fitted study shows what it found."""
        from termwise.presentation.notebook import study_html

        is_study = hasattr(self, "_findings")
        return study_html(self._findings, self._audit) if is_study else estimator_html_repr(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags
