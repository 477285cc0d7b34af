"""The reference study as an expert writes it in scikit-learn: python benchmarks/peer.py CORPUS

It counts once, refits the rest in each fold, uses threads, and takes LIBLINEAR's fastest solver for
each shape of matrix. It prints the cross-validated and test accuracies as JSON.
"""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier

C_GRID = [0.01, 0.1, 0.3, 1, 3, 10, 100, 1000]
SIZES = [20, 100, 300, 1000, 3000, 13000]


class Split:
    def __init__(self, x: Any, y: np.ndarray, held_x: Any, held_y: np.ndarray) -> None:
        self.x, self.y, self.held_x, self.held_y = x, y, held_x, held_y

    def keeping(self, columns: np.ndarray) -> Split:
        return Split(self.x[:, columns], self.y, self.held_x[:, columns], self.held_y)

    def accuracies(self, cs: list[float]) -> list[float]:
        weighting = TfidfTransformer(sublinear_tf=True).fit(self.x)
        x, held_x = weighting.transform(self.x), weighting.transform(self.held_x)
        options = {"dual": True, "tol": 0.1} if x.shape[1] > x.shape[0] else {}
        models = [LogisticRegression(C=c, solver="liblinear", **options) for c in cs]
        if len(set(self.y)) > 2:
            models = [OneVsRestClassifier(model) for model in models]
        return [model.fit(x, self.y).score(held_x, self.held_y) for model in models]

    def by_size(self, c: float) -> list[float]:
        ranking = np.argsort(-chi2(self.x, self.y)[0])
        return [self.keeping(ranking[:size]).accuracies([c])[0] for size in SIZES]


def study(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, Any]:
    counter = CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), min_df=2)
    x, y = counter.fit_transform(train.text), train.label.to_numpy()

    def fold(rows: np.ndarray, held: np.ndarray) -> Split:
        split = Split(x[rows], y[rows], x[held], y[held])
        return split.keeping(split.x.getnnz(axis=0) >= 2)

    with Parallel(-1, prefer="threads") as threads:
        splitter = StratifiedKFold(5, shuffle=True, random_state=0)
        folds = threads(delayed(fold)(*rows) for rows in splitter.split(x, y))
        by_c = np.mean(threads(delayed(f.accuracies)(C_GRID) for f in folds), axis=0)
        c = C_GRID[by_c.argmax()]
        by_n = np.mean(threads(delayed(f.by_size)(c) for f in folds), axis=0)
    whole = Split(x, y, counter.transform(test.text), test.label.to_numpy())
    return {"by_c": by_c.tolist(), "by_n": by_n.tolist(), "test": whole.accuracies([c])[0]}


if __name__ == "__main__":
    rows = pd.read_parquet(sys.argv[1])
    print(json.dumps(study(rows[rows.split == "train"], rows[rows.split == "test"])))
