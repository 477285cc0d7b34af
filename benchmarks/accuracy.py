"""Test accuracy with default parameters, beside three peers that are tuned on training rows.

python -m benchmarks.accuracy CORPUS.parquet [...] [--sizes 20 400]
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from benchmarks.fasttext_peer import FastText, prepare
from benchmarks.harness import arguments, project, read_split, report
from termwise import TextClassifier

_LONG_TEXT = 500  # characters; character n-grams are left out for longer texts, as termwise does
_BETAS = np.array([0.25, 0.5, 1])  # how far NBSVM trusts the SVM over naive Bayes


def tuned_scikit_learn(train: pd.DataFrame, test: pd.DataFrame) -> float:
    def vectorizers() -> Any:
        common = {"sublinear_tf": True, "min_df": 2, "dtype": np.float32}
        words = {"token_pattern": r"\w+|[^\w\s]", **common}
        yield from (TfidfVectorizer(ngram_range=(1, n), **words) for n in (1, 2, 3))
        if train.text.str.len().mean() < _LONG_TEXT:
            characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), **common)
            yield make_union(TfidfVectorizer(ngram_range=(1, 2), **words), characters)

    fit, held = _hold_out(train)
    results = []
    for vectorizer in vectorizers():
        x, held_x = vectorizer.fit_transform(fit.text), vectorizer.transform(held.text)
        for c in (0.3, 1, 3):
            model = LinearSVC(C=c, tol=0.01, random_state=0).fit(x, fit.label)
            results.append((model.score(held_x, held.label), vectorizer, model))
    _, vectorizer, model = max(results, key=lambda result: result[0])
    model.fit(vectorizer.fit_transform(train.text), train.label)
    return model.score(vectorizer.transform(test.text), test.label)


def tuned_nbsvm(train: pd.DataFrame, test: pd.DataFrame) -> float:
    """Wang and Manning 2012, one class against the rest, with trigrams as in Mesnil et al. 2014."""

    def accuracies(fit: pd.DataFrame, held: pd.DataFrame, n: int, c: float) -> list[float]:
        """One for each value of beta."""
        counter = CountVectorizer(
            token_pattern=r"\w+|[^\w\s]", ngram_range=(1, n), min_df=2, binary=True, dtype=float
        )
        if fit.text.str.count(" ").median() < 1:  # a script without spaces
            counter.set_params(analyzer="char", token_pattern=None)
        x, held_x = counter.fit_transform(fit.text), counter.transform(held.text)
        classes, scores = np.unique(fit.label), []
        for name in classes[1:] if len(classes) == 2 else classes:
            inside = (fit.label == name).to_numpy()
            p, q = 1 + inside @ x, 1 + ~inside @ x
            ratios = np.log(p / p.sum() / (q / q.sum()))
            svm = LinearSVC(C=c, tol=0.01, random_state=0).fit(x.multiply(ratios).tocsr(), inside)
            mixed = np.outer(svm.coef_, _BETAS) + np.abs(svm.coef_).mean() * (1 - _BETAS)
            scores.append(held_x @ (ratios[:, None] * mixed) + svm.intercept_)
        best = (scores[0] > 0).astype(int) if len(classes) == 2 else np.argmax(scores, axis=0)
        return (classes[best] == held.label.to_numpy()[:, None]).mean(axis=0).tolist()

    fit, held = _hold_out(train)
    tried = {(n, c): accuracies(fit, held, n, c) for n in (2, 3) for c in (0.01, 0.1)}
    best = max(tried, key=lambda setting: max(tried[setting]))
    return accuracies(train, test, *best)[np.argmax(tried[best])]


def tuned_fasttext(train: pd.DataFrame, test: pd.DataFrame) -> float:
    def accuracy(fit: pd.DataFrame, held: pd.DataFrame, options: dict[str, Any]) -> float:
        return np.mean(FastText(fit, dim=50, **options).predict(prepare(held.text)) == held.label)

    settings = [
        {"wordNgrams": n, "epoch": 25, "lr": rate} for n, rate in [(1, 0.5), (2, 0.5), (2, 1.0)]
    ]
    fit, held = _hold_out(train)
    return accuracy(train, test, max(settings, key=lambda options: accuracy(fit, held, options)))


def _hold_out(train: pd.DataFrame) -> list[pd.DataFrame]:
    return train_test_split(train, test_size=0.2, stratify=train.label, random_state=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = arguments(__doc__)
    parser.add_argument(
        "--sizes", nargs="+", type=int, default=[], help="values of top_n to score too"
    )
    parser.add_argument("--no-peers", action="store_true", help="score termwise alone")
    options = parser.parse_args()
    report(
        "corpus",
        "termwise",
        "scikit-learn",
        "NBSVM",
        "fastText",
        "mean probability",
        "recipe",
        *options.sizes,
    )
    for corpus in options.corpora:
        train, test = read_split(corpus)
        with project(corpus, {}) as study:
            study.run("dvc", "repro")
            ours, model = study.scores["accuracy"], TextClassifier.load(study.folder / "data/model")
            by_size = []
            for size in options.sizes:
                study.run("dvc", "exp", "run", "-S", f"top_n={size}")
                by_size.append(f"{study.scores['accuracy']:.2%}")
        peers = [
            "" if options.no_peers else f"{peer(train, test):.2%}"
            for peer in (tuned_scikit_learn, tuned_nbsvm, tuned_fasttext)
        ]
        stated = model.predict_proba(test.text).max(axis=1).mean()
        report(
            corpus.stem,
            f"{ours:.2%}",
            *peers,
            f"{stated:.2%}",
            f"{model.recipe_}, C={model.c_:g}",
            *by_size,
        )
