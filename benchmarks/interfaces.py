"""Every feature through every interface, on a few hundred rows and on a whole corpus.

python -m benchmarks.interfaces CORPUS.parquet [...]
"""

import json
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.harness import (
    ENVIRONMENT,
    ROOT,
    Project,
    arguments,
    process,
    project,
    read_split,
    report,
    timed,
)
from termwise import TextClassifier, load
from termwise.features.word_vectors import WordVectors

_SMALL = 400
# Each inherits the settings of those before it.
_EXPERIMENTS = [
    ["c=10"],
    ["top_n=250"],
    ["clean.remove=[html,urls,handles,numbers]", "clean.ignore=[the,and]"],
    ["clean.remove=[]", "clean.ignore=[]", "vectorize.marks=true"],
    ["vectorize.marks=auto", "select.method=l1"],
    ["select.method=chi2", "model.penalty=l1"],
    ["model.penalty=l2", "vectorize.weighting=word2vec"],
]


def timings(corpus: Path) -> Iterator[tuple[str, float]]:
    train, test = read_split(corpus)
    yield (
        "The expert's script, for one recipe",
        process(sys.executable, ROOT / "benchmarks/peer.py", corpus).seconds,
    )
    with project(corpus, {}) as study:
        yield "`dvc repro`", study.run("dvc", "repro").seconds
        study.run("git", "add", "--all")
        study.run("git", "commit", "--message", "Defaults")
        top = json.loads(study.run("termwise", "terms", "--json").output)[0]
        commands = {
            "predict": [corpus],
            "evaluate": [corpus],
            "explain": [test.text.iloc[0]],
            "terms": [top["term"]],
            "keywords": [top["label"], "--precision=0.6"],
            "compare": ["HEAD"],
            "export": [],
            "figures": [],
            "upgrade": [],
        }
        for command, words in commands.items():
            yield f"`termwise {command}`", study.run("termwise", command, *words).seconds
        yield "`termwise.load`", timed(lambda: load(study.folder), 3)[0]
        yield "From Ctrl-C to the end of `select`", _time_to_stop(study)
        for settings in _EXPERIMENTS:
            overrides = [word for setting in settings for word in ("-S", setting)]
            yield f"`-S {settings[-1]}`", study.run("dvc", "exp", "run", *overrides).seconds
        word = WordVectors.load(study.folder / "data/word_vectors").words[0]
        yield "`termwise similar`", study.run("termwise", "similar", word).seconds

    seconds, classifier = timed(lambda: TextClassifier().fit(train.text, train.label))
    yield "`TextClassifier.fit`", seconds
    yield "`predict`, test rows", timed(lambda: classifier.predict(test.text), 3)[0]
    yield "`predict`, one text", timed(lambda: classifier.predict(test.text[:1]), 3)[0]
    yield "`explain`", timed(lambda: classifier.explain(test.text.iloc[0]), 3)[0]


def _time_to_stop(study: Project) -> float:
    command = [sys.executable, "-m", "stages.select"]
    halfway = study.run(*command).seconds / 2
    with subprocess.Popen(
        command, cwd=study.folder, env=ENVIRONMENT, stderr=subprocess.DEVNULL
    ) as stage:
        time.sleep(halfway)
        stage.send_signal(signal.SIGINT)
        return timed(stage.wait)[0]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for corpus in arguments(__doc__).parse_args().corpora:
        with tempfile.TemporaryDirectory() as folder:
            rows = pd.read_parquet(corpus).groupby("split").sample(_SMALL, random_state=0)
            rows.to_parquet(small := Path(folder, "small.parquet"))
            report(corpus.stem, f"{_SMALL} rows", "all rows")
            for (work, few), (_, every) in zip(
                timings(small), timings(corpus.resolve()), strict=True
            ):
                report(work, f"{few:.3f} s", f"{every:.3f} s")
