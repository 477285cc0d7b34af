"""Time termwise's readers against pandas and scikit-learn, on inputs made from one corpus.

    python -m benchmarks.reading CORPUS.parquet [--megabytes 1000] [--files 50000]

Each run is a new process, timed with and without its imports. `read_table` does what the peer does.
`download` does the stage's work: it also finds repeats and near-copies, splits, audits and saves.
A speed above 1x is faster than the peer. The second CSV file shows how memory follows the columns.
"""

import argparse
import csv
import random
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.harness import process, report

TIMED = """
import sys, time
from pathlib import Path
path = sys.argv[1]
{imports}
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""
READERS = {
    "pandas.read_csv": ("import pandas", "pandas.read_csv(path)"),
    "load_files": (
        "from sklearn.datasets import load_files",
        "load_files(path, encoding='utf-8')",
    ),
    "read_table": (
        "import pyarrow.csv; from termwise.readers.tables import Context, read_table",
        "read_table(Path(path), Context())",
    ),
    "download": (
        "import pyarrow.csv; from termwise.dataset.load import DataParams, load_corpus",
        "corpus = load_corpus(DataParams(source=path), 0)\n"
        "corpus.train.save(Path(path + '.train')); corpus.test.save(Path(path + '.test'))",
    ),
}


def endless_rows(corpus: Path) -> Iterator[tuple[str, str]]:
    """Texts as long as the corpus's, of its sentences shuffled, so that few are near-copies.

    In a file larger than the corpus each sentence recurs, which gives the search for near-copies
    more pairs to compare than as many real texts would.
    """
    table = pq.read_table(corpus, columns=["text", "label"])
    texts = [text.split(". ") for text in table["text"].to_pylist()]
    sentences, rng = list(chain.from_iterable(texts)), random.Random(0)
    rows = cycle(zip(map(len, texts), table["label"].to_pylist(), strict=True))
    return ((". ".join(rng.choices(sentences, k=length)), label) for length, label in rows)


def write_csv(corpus: Path, path: Path, megabytes: int, n_unused: int = 0) -> None:
    """Each unused column is as large as the text's."""
    rows = endless_rows(corpus)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["text", "label", *(f"unused {n}" for n in range(n_unused))])
        while file.tell() < megabytes * 10**6:
            writer.writerows([text, label, *[text] * n_unused] for text, label in islice(rows, 100))


def write_files(corpus: Path, folder: Path, n_files: int) -> None:
    for number, (text, label) in enumerate(islice(endless_rows(corpus), n_files)):
        # Two classes in turn, since the first rows of a corpus may all be of one.
        path = folder / f"{label}-{number % 2}" / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def measure(reader: str, path: Path, repeats: int) -> tuple[float, float, float]:
    """The least seconds of the call alone and of the whole process, and its peak megabytes."""
    imports, call = READERS[reader]
    script = TIMED.format(imports=imports, call=call)
    runs = [process(sys.executable, "-c", script, path) for _ in range(repeats)]
    return (
        min(float(run.output) for run in runs),
        min(run.seconds for run in runs),
        min(run.megabytes for run in runs),
    )


def compare(title: str, path: Path, peer: str, repeats: int) -> None:
    results = {name: measure(name, path, repeats) for name in (peer, "read_table", "download")}
    for name, (*times, megabytes) in results.items():
        pairs = zip(times, results[peer][:2], strict=True)
        speeds = (f"{ours:.2f} s, {theirs / ours:.2f}x" for ours, theirs in pairs)
        report(title, name, *speeds, f"{megabytes:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the readers against their peers.")
    parser.add_argument("corpus", type=Path, help="a Parquet file with text and label columns")
    parser.add_argument("--megabytes", type=int, default=1000, help="size of the CSV file")
    parser.add_argument("--files", type=int, default=50_000, help="number of small files")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each reader")
    args = parser.parse_args()
    report("Input", "Reader", "The call", "The process", "Peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        table, folder = Path(scratch, "corpus.csv"), Path(scratch, "corpus")
        write_csv(args.corpus, table, args.megabytes)
        compare(f"A CSV file of {args.megabytes:,} MB", table, "pandas.read_csv", args.repeats)
        write_csv(args.corpus, table, args.megabytes, n_unused=9)
        compare("The same size, a tenth of it in use", table, "pandas.read_csv", args.repeats)
        write_files(args.corpus, folder, args.files)
        compare(f"{args.files:,} small files", folder, "load_files", args.repeats)


if __name__ == "__main__":
    main()
