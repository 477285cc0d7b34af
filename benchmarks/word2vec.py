"""Word2Vec's training time beside gensim's, and the test accuracy of `weighting: word2vec`.

python -m benchmarks.word2vec CORPUS.parquet [...] --peer-python PYTHON

PYTHON needs gensim, which has no build for Python 3.14 or later. gensim gets the texts as lists of
tokens, while termwise's time includes tokenizing.
"""

import tempfile
import warnings
from functools import partial
from pathlib import Path

from benchmarks.harness import ROOT, arguments, process, read_split, timed, versus
from termwise import TextClassifier
from termwise.features.documents import Documents
from termwise.features.tokens import split
from termwise.features.word2vec import train_word2vec
from termwise.params import Word2VecParams


def compare_with_gensim(corpus: Path, architecture: str, peer_python: str) -> None:
    train, test = read_split(corpus)
    texts, params = train.text.tolist(), Word2VecParams(architecture=architecture)
    classifier = TextClassifier(weighting="word2vec", word2vec=params.model_dump(), top_n_sweep=[])
    accuracy = classifier.fit(texts, train.label).score(test.text, test.label)  # also compiles
    seconds, _ = timed(partial(train_word2vec, Documents(texts), "symbols", params, 0))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "tokens.txt")
        path.write_text("\n".join(map(" ".join, split(texts, "symbols"))), encoding="utf-8")
        peer = process(peer_python, ROOT / "benchmarks/gensim_peer.py", path, architecture)
    name = f"{corpus.stem}, {architecture}"
    versus(name, seconds, float(peer.output), "gensim", f"accuracy {accuracy:.2%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    parser = arguments(__doc__)
    parser.add_argument("--peer-python", required=True)
    options = parser.parse_args()
    for corpus in options.corpora:
        for architecture in ("cbow", "skipgram"):
            compare_with_gensim(corpus, architecture, options.peer_python)
