"""Studies of corpora ten times as large as the ones given, in each way that a corpus can grow.

python -m benchmarks.scale CORPUS.parquet [--grow rows copies length classes] [--study default]

Each copy of a text has a tenth of its words respelled, so that the vocabulary grows too. With
`copies`, each is a near-copy instead: a retweet with a word added.
"""

import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import arguments, project, report
from benchmarks.study import REFERENCE

_TIMES = 10
_STUDIES = {"reference": REFERENCE, "default": {}}


def respelled(texts: pd.Series, copy: int) -> list[str]:
    """In each copy a tenth of the vocabulary changes, and a tenth of the words are dropped."""
    random, spellings = np.random.default_rng(copy), {}

    def spell(word: str) -> str:
        if word not in spellings:
            changes = zlib.crc32(word.encode()) % _TIMES == copy
            spellings[word] = "abcdefghij"[copy] + word if changes else word
        return spellings[word]

    def rewrite(words: list[str]) -> str:
        kept = (random.random(len(words)) > 0.1).tolist()
        return " ".join(
            [spell(word) for word, keep in zip(words, kept, strict=True) if keep] or words
        )

    return [rewrite(text.split()) for text in texts]


def grown(rows: pd.DataFrame, way: str) -> pd.DataFrame:
    if way == "copies":
        retweets = (f"RT @user{copy}: " + rows.text + f" {'ha' * copy}" for copy in range(_TIMES))
        return pd.concat([rows.assign(text=texts) for texts in retweets])
    copies = [rows.assign(text=respelled(rows.text, copy)) for copy in range(_TIMES)]
    if way == "length":  # each text is joined by nine others of its class and split
        alike = rows.groupby(["label", "split"]).indices.values()
        texts = np.array(copies[0].text, object)
        for shift, copy in enumerate(copies[1:], 1):
            others = np.array(copy.text, object)
            for members in alike:
                texts[members] += " " + others[np.roll(members, shift)]
        return rows.assign(text=texts)
    if way == "classes":  # the same number of rows; each class is split by a word that tells how
        part = rows.groupby(["label", "split"]).cumcount().mod(_TIMES).astype(str)
        return rows.assign(label=rows.label + " " + part, text=rows.text + " part" + part)
    return pd.concat(copies)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument(
        "--grow", nargs="+", choices=["rows", "copies", "length", "classes"], default=["rows"]
    )
    parser.add_argument("--study", nargs="+", choices=list(_STUDIES), default=list(_STUDIES))
    options = parser.parse_args()
    report("corpus", "study", "time", "against the original", "peak memory", "terms")
    for corpus in options.corpora:
        for way in options.grow:
            with tempfile.TemporaryDirectory() as folder:
                grown(pd.read_parquet(corpus), way).to_parquet(
                    large := Path(folder, "large.parquet")
                )
                for name in options.study:
                    with project(corpus, _STUDIES[name]) as study:
                        before = study.run("dvc", "repro")
                    with project(corpus, _STUDIES[name] | {"data.source": str(large)}) as study:
                        after, terms = study.run("dvc", "repro"), study.scores["n_terms"]
                    cost = (
                        f"{after.seconds:.0f} s",
                        f"{after.seconds / before.seconds:.1f}x",
                        f"{after.megabytes / 1000:.1f} GB",
                    )
                    report(f"{corpus.stem}, {way}", name, *cost, f"{terms:,}")
