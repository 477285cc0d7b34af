"""Several labels a text, beside one-vs-rest SVMs in scikit-learn on the same features and grid.

python -m benchmarks.multilabel CORPUS.parquet [...] [--only peer labels]

peer:   both choose C and a threshold for each label on five folds, refit, and answer the test rows
labels: time and memory with 10, 100 and 1,000 made-up labels on the same texts
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.model_selection import KFold
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benchmarks.harness import arguments, process, read_split, report, timed, versus
from termwise import TextClassifier

GRID = [0.03, 0.1, 0.3, 1, 3]
SETTINGS: dict[str, Any] = {
    "tokens": "words",
    "word_ngrams": 2,
    "char_ngrams": 0,
    "min_df": 2,
    "weighting": "log_tfidf",
    "class_weight": None,
    "c_grid": GRID,
    "top_n_sweep": [],
    "method": "chi2",
}
FEWEST_ROWS, USUAL_THRESHOLD = 5, -0.5  # the peer tunes no threshold on fewer rows
MOST_TEXTS = 10_000


def ours(train: pd.DataFrame, texts: pd.Series) -> list[list[str]]:
    with warnings.catch_warnings(action="ignore"):
        return TextClassifier(**SETTINGS).fit(train.text, train.label).predict(texts)


def theirs(train: pd.DataFrame, texts: pd.Series) -> list[tuple[str, ...]]:
    vectorizer, binarizer = CountVectorizer(ngram_range=(1, 2), min_df=2), MultiLabelBinarizer()
    counts, marks = vectorizer.fit_transform(train.text), binarizer.fit_transform(train.label)
    splits = list(KFold(5, shuffle=True, random_state=0).split(marks))
    by_fold = Parallel(-1, prefer="threads")(
        delayed(_svm_scores)(counts[fitted], marks[fitted], counts[held], GRID)
        for fitted, held in splits
    )
    held_scores = np.empty((len(GRID), *marks.shape))
    for (_, held), scores in zip(splits, by_fold, strict=True):
        held_scores[:, held] = scores

    def tuned(c: float, scores: np.ndarray) -> tuple[float, float, np.ndarray]:
        cuts = np.array([_f1_peak(marks[:, k], scores[:, k]) for k in range(marks.shape[1])])
        return f1_score(marks, _at_least_one(scores - cuts), average="macro"), c, cuts

    _, c, cuts = max(map(tuned, GRID, held_scores, strict=True), key=lambda result: result[0])
    (scores,) = _svm_scores(counts, marks, vectorizer.transform(texts), [c])
    return binarizer.inverse_transform(_at_least_one(scores - cuts))


def _svm_scores(counts: Any, marks: np.ndarray, new_counts: Any, cs: list[float]) -> np.ndarray:
    common = counts.getnnz(axis=0) >= 2
    tfidf = TfidfTransformer(sublinear_tf=True)
    values = tfidf.fit_transform(counts[:, common])
    new_values = tfidf.transform(new_counts[:, common])
    scores = np.full((len(cs), new_counts.shape[0], marks.shape[1]), -1.0)
    for at, c in enumerate(cs):
        for label in np.flatnonzero(marks.any(axis=0)):
            svm = LinearSVC(C=c, dual=True, tol=0.1).fit(values, marks[:, label])
            scores[at, :, label] = svm.decision_function(new_values)
    return scores


def _f1_peak(marks: np.ndarray, scores: np.ndarray) -> float:
    if marks.sum() < FEWEST_ROWS:
        return USUAL_THRESHOLD
    precision, recall, cuts = precision_recall_curve(marks, scores)
    f1 = precision * recall / np.maximum(precision + recall, 1e-12)
    return cuts[f1[:-1].argmax()]


def _at_least_one(margins: np.ndarray) -> np.ndarray:
    return margins >= np.minimum(margins.max(axis=1, keepdims=True), 0)


def beside_peer(corpus: Path) -> None:
    train, test = read_split(corpus)
    binarizer = MultiLabelBinarizer().fit([*train.label, *test.label])

    def f1(answers: Any) -> str:
        pair = binarizer.transform(test.label), binarizer.transform(answers)
        scores = (f1_score(*pair, average=a, zero_division=np.nan) for a in ("micro", "macro"))
        return " and ".join(f"{100 * score:.1f}" for score in scores)

    ours(train[:300], test.text[:10])  # loads the kernels
    our_time, our_answers = timed(lambda: ours(train, test.text))
    their_time, their_answers = timed(lambda: theirs(train, test.text))
    remark = f"micro- and macro-F1 {f1(our_answers)}, against {f1(their_answers)}"
    versus(corpus.stem, our_time, their_time, "scikit-learn", remark)


def fit_made_up(corpus: str, n_labels: int) -> None:
    """Each label is a word of middling frequency, and is missing from a fifth of its texts."""
    train = read_split(Path(corpus))[0][:MOST_TEXTS]
    counts = CountVectorizer(binary=True).fit_transform(train.text)
    words = np.argsort(-counts.getnnz(axis=0), kind="stable")[100:1100][:: 1000 // n_labels]
    marks = counts[:, words].astype(bool).toarray()
    marks &= np.random.default_rng(0).random(marks.shape, np.float32) < 0.8
    train = train.assign(label=[np.flatnonzero(row).tolist() for row in marks])
    print(timed(lambda: ours(train, train.text[:10]))[0])


def by_number_of_labels(corpus: Path) -> None:
    for n_labels in (10, 100, 1000):
        code = f"import benchmarks.multilabel as m; m.fit_made_up({str(corpus)!r}, {n_labels})"
        run = process(sys.executable, "-c", code)
        seconds = float(run.output.split()[-1])
        report(corpus.stem, f"{n_labels:,} labels", f"{seconds:.1f} s", f"{run.megabytes:,.0f} MB")


if __name__ == "__main__":
    PARTS = {"peer": beside_peer, "labels": by_number_of_labels}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for part in options.only:
        for path in options.corpora:
            PARTS[part](path.resolve())
