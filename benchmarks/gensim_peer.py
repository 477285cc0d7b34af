"""Time gensim's Word2Vec on one worker. Runs on any Python that has gensim, without termwise.

python gensim_peer.py TOKENS.txt cbow|skipgram
"""

import sys
import time
from pathlib import Path

from gensim.models import Word2Vec

path, architecture = sys.argv[1:]
sentences = [line.split() for line in Path(path).read_text(encoding="utf-8").split("\n")]
start = time.perf_counter()
Word2Vec(sentences, min_count=2, sg=architecture == "skipgram", workers=1)
print(time.perf_counter() - start)
