"""termwise's speed beside its peers. It stops with an error if their answers disagree.

python -m benchmarks CORPUS.parquet [...] [--only study counting solvers prediction]
"""

from benchmarks import counting, solvers, study
from benchmarks.harness import arguments, read_split, report

PARTS = ["study", "counting", "solvers", "prediction"]

parser = arguments(__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--peer", help="a command to run in place of benchmarks/peer.py")
options = parser.parse_args()
for corpus in options.corpora:
    train, test = read_split(corpus)
    report(corpus.stem, "termwise", "peer", "", "speed", "")
    report(*["---"] * 6)
    if "study" in options.only:
        study.run(corpus, options.peer)
    if "counting" in options.only:
        counting.run(train)
    if "solvers" in options.only:
        solvers.run(train)
    if "prediction" in options.only:
        from benchmarks import prediction

        prediction.run(train, test)
    print()
