"""Write the fixtures of a release: saved models with their predictions, and a finished project.

Run it once for each release, with the Python environment that has that release installed:

    RELEASE_ENVIRONMENT/bin/python tests/freeze_release.py

Never regenerate the fixtures of an earlier release. All texts are synthetic: see samples.py.
"""

import json
import shutil
import tempfile
import warnings
import zipfile
from importlib.metadata import version
from pathlib import Path

from projects import ROOT, Project
from samples import PLAIN, questions, reviews, things, tickets

from termwise import TextClassifier

RELEASE = version("termwise")
MODEL_DIRECTORY = ROOT / f"tests/fixtures/models-{RELEASE}"
SMALL_GRID = {"c_grid": [0.3, 3], "top_n_sweep": [10], "folds": 3}
EDGE_CASE_TEXTS = [
    "",
    "İki CAFÉS, cafe\u0301 很好 🐕",
    "<b>Awful</b> https://example.org/great @superb",
]

USER_STAGE = """
  # Added by the project's owner.
  count_errors:
    cmd: python -m stages.count_errors
    deps: [stages/count_errors.py, data/predictions.csv, data/choice]
    metrics:
      - metrics/errors.json: {cache: false}
"""
USER_SCRIPT = """import csv
import json
from pathlib import Path

with open("data/predictions.csv", encoding="utf-8") as file:
    error_count = sum(row["label"] != row["prediction"] for row in csv.DictReader(file))
Path("metrics/errors.json").write_text(json.dumps({"error_count": error_count}))
"""


def freeze_model(name, rows, new_texts, columns=None, **params):
    """Save a model, and the predictions of the classifier in memory."""
    inputs = [*new_texts, *EDGE_CASE_TEXTS]
    if columns:
        inputs = {"text": inputs} | {column: ["red"] * len(inputs) for column in columns[1:]}
    classifier = TextClassifier(**SMALL_GRID | params).fit(rows[columns or "text"], rows.label)
    classifier.save(MODEL_DIRECTORY / f"{name}.model")
    predictions = classifier.predict(inputs)
    record = {
        "recipe": classifier.recipe_,
        "n_terms": classifier.n_terms_,
        "top_terms": classifier.top_terms(3).term.tolist(),
        "inputs": inputs,
        "predictions": predictions if isinstance(predictions, list) else predictions.tolist(),
        "probabilities": classifier.predict_proba(inputs).round(7).tolist(),
    }
    text = json.dumps(record, ensure_ascii=False) + "\n"
    (MODEL_DIRECTORY / f"{name}.json").write_text(text, encoding="utf-8")


def freeze_models(scratch_directory):
    MODEL_DIRECTORY.mkdir()
    binary = reviews(200), reviews(12, seed=1).text
    multiclass = questions(300), questions(12, seed=1).text
    cleaning = {"remove": ["html", "urls", "handles"], "patterns": [r"#\d+"], "ignore": ["waste"]}
    freeze_model(
        "cleaning", *binary, ["text", "colour"], categorical=["colour"], char_ngrams=3, **cleaning
    )
    freeze_model("marks", *multiclass, **PLAIN, marks=True)
    small = {"top_n": 10, "char_ngrams": 0}
    freeze_model("stems", *multiclass, **small, marks=False)
    freeze_model("stems-and-marks", *multiclass, **small, marks=True)
    freeze_model("stems-and-marks-dataframe", *multiclass, ["text"], **small, marks=True)
    vocabulary = scratch_directory / "terms.txt"
    vocabulary.write_text("why\ndelight*\nimpress*\nfrustrat*\n[START] why\n", encoding="utf-8")
    freeze_model("stems-and-marks-vocabulary", *multiclass, ["text"], vocabulary=vocabulary)
    freeze_model("multi-label", tickets(200), tickets(12, seed=1).text, **PLAIN)
    freeze_model("word2vec", *binary, weighting="word2vec", word2vec={"epochs": 30})
    new_things = ["I saw a kangaroo", "I saw a watermelon", "I saw a convertible"]
    freeze_model("encoder", things(), new_things, **PLAIN, encoder="Xenova/all-MiniLM-L6-v2")


def freeze_pipeline_model(scratch_directory):
    """Save the pipeline's model with stems and marks, whose features 0.2.0 misidentifies."""
    questions(300).to_csv(source := scratch_directory / "questions.csv", index=False)
    project = Project.init(scratch_directory / "questions", "--data", source)
    project.set({"top_n": 10, "vectorize.marks": True})
    project.dvc("repro")
    shutil.copyfile(project.root / "data/model", MODEL_DIRECTORY / "stems-and-marks-pipeline.model")


def freeze_project(directory):
    """Archive a project that has a user-defined stage, without its git history and DVC cache."""
    directory.mkdir()
    reviews(150).to_csv(directory / "reviews.csv", index=False)
    reviews(5, seed=1)[["text"]].to_csv(directory / "new.csv", index=False)
    project = Project.init(directory / "study", "--data", directory / "reviews.csv")
    project.set({"c": 3, "word2vec.train": "always", "word2vec.dimensions": 8})
    with (project.root / "dvc.yaml").open("a", encoding="utf-8") as pipeline:
        pipeline.write(USER_STAGE)
    (project.root / "stages/count_errors.py").write_text(USER_SCRIPT, encoding="utf-8")
    project.dvc("repro")
    predictions = project.termwise("predict", "../new.csv", "--json").stdout
    (directory / "answers.jsonl").write_text(predictions, encoding="utf-8")

    for name in (".git", ".dvc/cache", ".dvc/tmp", "stages/__pycache__"):
        shutil.rmtree(project.root / name, ignore_errors=True)
    (project.root / "data/raw/reviews.csv.original").unlink()  # holds an absolute path
    with zipfile.ZipFile(ROOT / f"tests/fixtures/project-{RELEASE}.zip", "x") as archive:
        for path in sorted(filter(Path.is_file, directory.rglob("*"))):
            member = zipfile.ZipInfo(path.relative_to(directory).as_posix())
            archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as scratch:
        freeze_models(Path(scratch))
        freeze_pipeline_model(Path(scratch))
        freeze_project(Path(scratch, "project"))
