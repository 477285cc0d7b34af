"""One study behind every interface: a stage and `TextClassifier.fit` run the same steps."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termwise.runtime.files import read_json, write_json
from termwise.runtime.storage import read_record, write_record
from termwise.runtime.tables import write_table
from termwise.study.results import Plain, Result

if TYPE_CHECKING:
    from termwise.dataset.audit import Audit
    from termwise.dataset.rows import Rows
    from termwise.encoder.network import Encoded
    from termwise.explanation.candidates import Evidence
    from termwise.explanation.phrases import Phrases
    from termwise.features.blocks.vectors import Encodings
    from termwise.features.counting import Counts
    from termwise.features.documents import Documents
    from termwise.features.word_vectors import WordVectors
    from termwise.findings import Findings, Learning
    from termwise.model import Model
    from termwise.params import Params
    from termwise.scoring.comparison import Outcomes
    from termwise.selection.rankings import Rankings
    from termwise.training import Training
    from termwise.tuning.choice import Choice
    from termwise.tuning.validation import Validation

# Each is a module beside this one. It is imported when it runs, to keep every stage's start short.
STEPS = ("download", "vectorize", "encode", "select", "cross_validate", "train")


class Study:
    """The results of the steps: in memory, and with a `folder` also in its files."""

    train_rows: Result[Rows] = Result("data/corpus/train.parquet", "dataset.rows.Rows")
    test_rows: Result[Rows] = Result("data/corpus/test.parquet", "dataset.rows.Rows")
    audit: Result[Audit] = Plain("metrics/audit.json", write_json, read_json)
    choice: Result[Choice] = Result("data/choice", "tuning.choice.Choice")
    counts: Result[Counts] = Result("data/counts", "features.counting.Counts")
    word_vectors: Result[WordVectors] = Result(
        "data/word_vectors", "features.word_vectors.WordVectors"
    )
    phrases: Result[Phrases] = Result("data/phrases", "explanation.phrases.Phrases")
    encodings: Result[Encodings | None] = Result(
        "data/encodings", "features.blocks.vectors.Encodings"
    )
    rankings: Result[Rankings] = Result("data/rankings", "selection.rankings.Rankings")
    validation: Result[Validation] = Result("data/validation", "tuning.validation.Validation")
    learning: Result[Learning] = Plain("data/learning", write_record, read_record)
    model: Result[Model] = Result("data/model", "model.Model")
    outcomes: Result[Outcomes] = Result("data/predictions", "scoring.comparison.Outcomes")
    findings: Result[Findings] = Plain("data/findings", write_record, read_record)
    scores: Result[dict[str, float]] = Plain("metrics/scores.json", write_json, read_json)

    def __init__(self, params: Params, folder: Path | None = None) -> None:
        self.params, self.folder = params, folder

    def run(self, step: str) -> list[str]:
        """Run one of STEPS, and return the lines that tell of it."""
        return import_module(f"termwise.study.{step}").run(self)

    @cached_property
    def training(self) -> Training:
        from termwise.training import Folds, Training

        folds = Folds.of(self.train_rows, self.params)
        return Training.of(folds, self.counts, self.choice.recipe, self.params)

    @cached_property
    def encoded(self) -> Encoded | None:
        """The training texts, if there is an encoder."""
        encodings = self.encodings if self.params.model.encoder else None
        return encodings(self.documents.texts) if encodings else None

    @cached_property
    def joined(self) -> Training:
        """`training` holds the terms alone. This has the encoder too, if it earned a weight."""
        trial = self.validation.encoder
        if trial and trial.weight and self.encoded:
            return self.training.beside(self.encoded.vectors, trial.weight)
        return self.training

    @cached_property
    def documents(self) -> Documents:
        """The training rows as the model sees them."""
        from termwise.features.cleaning import clean_documents
        from termwise.features.documents import Documents

        rows = self.train_rows
        return clean_documents(Documents(rows.texts, rows.categories), self.choice.clean)

    @cached_property
    def evidence(self) -> Evidence:
        """Of the words and phrases, which is the same for every model."""
        from termwise.explanation.candidates import Evidence
        from termwise.explanation.evidence import Witnesses

        return Evidence.of(Witnesses.of(self.train_rows, self.phrases.hashes), self.phrases, [])

    def tabulate(
        self, path: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
    ) -> None:
        """Write a table for people. No step reads it."""
        if self.folder:
            write_table(self.folder / path, columns, rows)
