"""Labelling the test texts with word 1-2-grams, and one line as a whole process."""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.fasttext_peer import FastText, prepare
from benchmarks.harness import process, timed, versus
from termwise import LinearClassifier, TermVectorizer, TextClassifier


def run(train: pd.DataFrame, test: pd.DataFrame) -> None:
    warnings.simplefilter("ignore")
    texts = list(test.text)
    recipe = {
        "tokens": "words",
        "word_ngrams": 2,
        "char_ngrams": 0,
        "min_df": 2,
        "weighting": "log_tfidf",
    }
    ours = TextClassifier(**recipe, class_weight=None, method="chi2", c_grid=[1], top_n_sweep=[])
    ours.fit(train.text, train.label)
    vectorizer = TfidfVectorizer(
        token_pattern=r"\w+", ngram_range=(1, 2), min_df=2, sublinear_tf=True
    )
    pipeline = make_pipeline(vectorizer, LinearSVC()).fit(train.text, train.label)

    seconds, predicted = timed(lambda: ours.predict(texts), 3)
    theirs, expected = timed(lambda: pipeline.predict(texts), 2)
    # Calibrating by class changes some answers on purpose, so the check is of the fit before it.
    parts = make_pipeline(TermVectorizer(**recipe), LinearClassifier()).fit(train.text, train.label)
    if (agreement := np.mean(parts.predict(texts) == expected)) < 0.995:
        sys.exit(f"Only {agreement:.2%} of the predictions agree.")
    remark = f"{agreement:.2%} agree, and {np.mean(predicted == expected):.2%} once calibrated"
    versus("Batch prediction", seconds, theirs, "scikit-learn", remark)
    fast, prepared = FastText(train, wordNgrams=2, epoch=1), prepare(texts)
    versus("Batch prediction", seconds, timed(lambda: fast.predict(prepared), 3)[0], "fastText")

    with tempfile.TemporaryDirectory() as folder:
        ours.save(model := Path(folder, "model"))
        line = min(
            process("termwise", "predict", "-", "--model", model, stdin="one line").seconds
            for _ in range(3)
        )
    importing = min(
        process(sys.executable, "-c", "import sklearn.linear_model").seconds for _ in range(3)
    )
    versus("Predicting one line", line, importing, "importing scikit-learn")
