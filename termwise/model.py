"""A fitted model, and its file: safetensors arrays with a JSON header, and nothing that runs."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from scipy.sparse import csr_array

from termwise.encoder.source import Source
from termwise.errors import DamagedFile, TermwiseError
from termwise.features.blocks.levels import LevelBlock
from termwise.features.blocks.vectors import Encodings, VectorBlock
from termwise.features.cleaning import clean_documents
from termwise.features.documents import Categories, Documents
from termwise.features.space import Features
from termwise.features.weighting import Weighter
from termwise.findings.terms import ListedTerm
from termwise.linear.label_curves import LabelCurves
from termwise.linear.targets import LabelSets, Targets
from termwise.model_migrations import UnrecoverableModelError, migrate_arrays
from termwise.params import Weighting
from termwise.params.clean import CleanParams
from termwise.runtime.storage import read_arrays, write_arrays
from termwise.runtime.tasks import run_tasks, running_on

FORMAT = "termwise model"
FORMAT_VERSION = 3  # model_migrations.py converts the earlier ones


class About(BaseModel):
    """The file's header."""

    classes: Annotated[list[str], Field(min_length=2)]
    weighting: Weighting
    slope: Annotated[float, Field(gt=0, allow_inf_nan=False)]  # see calibration.py
    recipe: str
    loss: str
    penalty: str
    c: float
    clean: CleanParams = CleanParams()
    chosen_on: list[int] = []  # see Vocabulary
    top_terms: list[ListedTerm] | None = None  # format 1 has none
    text_columns: list[str] = []
    label_values: list[bool | int | float | str] | None = None  # the labels as given to `fit`
    # Where a text may have several labels:
    label_curves: LabelCurves | None = None
    at_least_one: bool = True
    indicator_columns: list[int | str] | None = None  # if `fit` was given a matrix


class Answers(NamedTuple):
    scores: np.ndarray  # (rows, scores)
    classes: np.ndarray  # see Targets
    probabilities: np.ndarray  # (rows, classes)
    n_known: np.ndarray  # how many of the model's features each row holds


@dataclass(frozen=True)
class Model:
    """score = intercept + the sum over features of value * weight, + any encoder's part."""

    about: About
    features: Features
    scales: np.ndarray  # (features,)
    weights: np.ndarray  # (features, scores)
    intercepts: np.ndarray  # (scores,)
    encoder: VectorBlock | None = None

    @cached_property
    def targets(self) -> Targets:
        about, n_classes = self.about, len(self.about.classes)
        if about.label_curves:
            return LabelSets(n_classes, about.at_least_one, about.label_curves)
        return Targets.of(n_classes)

    @cached_property
    def weighter(self) -> Weighter:
        return Weighter.of(self.about.weighting, self.scales, self.features.layout)

    @property
    def levels(self) -> LevelBlock:
        return self.features.block(LevelBlock) or LevelBlock([])

    def with_about(self, **changes: Any) -> Model:
        return replace(self, about=self.about.model_copy(update=changes))

    def predict(self, texts: Sequence[str], categories: Categories | None = None) -> Answers:
        shards = Documents(texts, categories or {}).shards()
        with running_on(None) if self.encoder else nullcontext():  # workers need not have it
            parts = run_tasks(Model._predict_shard, self, shards)
        return Answers(*map(np.concatenate, zip(*parts, strict=True)))

    def values(self, documents: Documents) -> csr_array:
        """Of documents that have been cleaned."""
        return self.weighter.weigh(self.features.count_shard(documents))

    def answers(self, cleaned: Documents, values: csr_array) -> Answers:
        scores = values @ self.weights + self.intercepts
        if self.encoder:
            scores += self.encoder.scores(cleaned.texts)
        probabilities = self.targets.probabilities(scores, self.about.slope)
        return Answers(scores, self.targets.answers(scores), probabilities, np.diff(values.indptr))

    def save(self, path: Path) -> None:
        arrays = {"scales": self.scales, "weights": self.weights, "intercepts": self.intercepts}
        header = {"format": FORMAT, "version": FORMAT_VERSION, **self.about.model_dump()}
        if self.encoder:
            arrays |= self.encoder.to_arrays()
            header["encoder"] = self.encoder.encodings.source.model_dump()
        write_arrays(path, arrays | self.features.to_arrays(), header)

    @classmethod
    def load(cls, path: Path) -> Model:
        arrays, header = read_arrays(path)
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise TermwiseError(f"{path} is not a termwise model")
        if header.get("version") not in range(1, FORMAT_VERSION + 1):
            raise TermwiseError(
                f"{path} has model format {header.get('version')}, and this termwise reads up to"
                f" format {FORMAT_VERSION}: upgrade termwise"
            )
        try:
            arrays = migrate_arrays(arrays, header)
            numbers = arrays["scales"], arrays["weights"], arrays["intercepts"]
            model = cls(About.model_validate(header), Features.from_arrays(arrays), *numbers)
            if "encoder" in header:
                encodings = Encodings(
                    Source.model_validate(header["encoder"]), near=path.absolute()
                )
                model = replace(model, encoder=VectorBlock.from_arrays(arrays, encodings))
            model._check()
        except UnrecoverableModelError as error:
            raise TermwiseError(f"{path}: {error}") from None
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise DamagedFile(path, str(error).splitlines()[0]) from None
        return model

    def _check(self) -> None:
        self.about.clean.check_patterns()
        n_features, n_scores = len(self.features), self.targets.n_scores
        shapes = [(n_features,), (n_features, n_scores), (n_scores,)]
        arrays = [self.scales, self.weights, self.intercepts]
        if encoder := self.encoder:
            arrays += [encoder.centre, encoder.weights]
            shapes += [(len(encoder.centre),), (len(encoder.centre), n_scores)]
        for array, shape in zip(arrays, shapes, strict=True):
            if array.shape != shape or array.dtype != np.float32 or not np.isfinite(array).all():
                raise ValueError("its weights do not fit its features and classes")
        n_values = len(self.about.label_values or self.about.classes)
        if not (n_features and (self.scales > 0).all() and n_values == self.targets.n_classes):
            raise ValueError("its scales or labels are impossible")
        if self.about.label_curves and len(self.about.label_curves.slopes) != n_scores:
            raise ValueError("its label curves do not fit its labels")

    def _predict_shard(self, documents: Documents) -> Answers:
        cleaned = clean_documents(documents, self.about.clean)
        return self.answers(cleaned, self.values(cleaned))
