"""The default study, beside that of another release, which is installed in its own environment.

python -m benchmarks.release CORPUS.parquet [...] --other VENV [--classes 250]

With --classes, the study is of 1,000 training rows, whose classes are cut into that many.
"""

import os
import tempfile
from pathlib import Path

from benchmarks.harness import ENVIRONMENT, arguments, project, read_split, versus

_ROWS = 1000


def write_small_classes(corpus: Path, n_classes: int, path: Path) -> None:
    train, size = read_split(corpus)[0], _ROWS // n_classes
    part = train.groupby("label").cumcount() // size
    rows = train.assign(label=train.label + " " + part.astype(str), part=part)
    rows = rows.sort_values(["part", "label"]).head(size * n_classes)
    rows[["text", "label"]].to_parquet(path, index=False)


def default_study(corpus: Path, path: str) -> tuple[float, float]:
    """Its seconds and its accuracy. The first run compiles."""
    with project(corpus, {}, PATH=path) as study:
        runs = [study.run("dvc", "repro", "--force", PATH=path) for _ in range(2)]
        return runs[-1].seconds, study.scores["accuracy"]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--other", type=Path, required=True, help="a virtual environment")
    parser.add_argument("--classes", type=int)
    options = parser.parse_args()
    paths = (
        ENVIRONMENT["PATH"],
        f"{options.other.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}",
    )
    for corpus in options.corpora:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, "small.parquet") if options.classes else corpus
            if options.classes:
                write_small_classes(corpus, options.classes, source)
            ours, theirs = (default_study(source, path) for path in paths)
        remark = f"accuracy {ours[1]:.2%} against {theirs[1]:.2%}"
        versus(corpus.stem, ours[0], theirs[0], "the other release", remark)
