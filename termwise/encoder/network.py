"""Running an encoder with ONNX Runtime.

Each text is run alone. A quantized network scales its numbers by the largest in the batch, so in a
batch a text's vector would depend on its neighbours.
"""

import json
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from termwise.encoder.settings import POOLINGS, Settings
from termwise.encoder.source import Source
from termwise.errors import TermwiseError
from termwise.runtime.tasks import run_tasks, running_on, stop_if_cancelled

_TEXTS_A_TASK = 64
_loading = Lock()


class Encoded(NamedTuple):
    vectors: np.ndarray  # (texts, dimensions), of unit length; 0 for a text without a token
    is_cut: np.ndarray  # whether the text was too long to be read to its end


def encode(
    source: Source, texts: Sequence[str], near: Path | None = None, label: str = ""
) -> Encoded:
    starts = range(0, max(len(texts), 1), _TEXTS_A_TASK)
    chunks = [texts[start : start + _TEXTS_A_TASK] for start in starts]
    with running_on(None):  # a cluster's workers need not have the encoder
        parts = run_tasks(Network.encode, load(source, near), chunks, label)
    return Encoded(*map(np.concatenate, zip(*parts, strict=True)))


def load(source: Source, near: Path | None = None) -> Network:
    with _loading:
        return _load(source, near)


class Network:
    def __init__(self, network: bytes, files: dict[str, bytes]) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.settings = Settings.of(files)
        spec = json.loads(files["tokenizer.json"]) | {"padding": None, "truncation": None}
        tokenizer: Any = Tokenizer.from_str(json.dumps(spec))
        # Version 1 of tokenizers needs this step. transformers holds many people to version 0.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        marks = self._tokenizer.encode("").ids  # such as [CLS] and [SEP], around every text
        n_opening = _n_alike(marks, self._tokenizer.encode("a").ids)
        self._opening, self._closing = marks[:n_opening], marks[n_opening:]
        self._room = self.settings.max_tokens - len(marks)

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead
        options.log_severity_level = 4  # its errors are raised too
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self.dimensions = self._parts(self._tokens("a")).shape[1]

    def encode(self, texts: Sequence[str]) -> Encoded:
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        is_cut = np.zeros(len(texts), bool)
        for row, text in enumerate(texts):
            stop_if_cancelled()
            if tokens := self._tokens(text):
                is_cut[row] = len(tokens) > self._room
                total = self._parts(tokens).sum(axis=0)
                vectors[row] = total / np.linalg.norm(total)
        return Encoded(vectors, is_cut)

    def split(self, text: str, ends: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """For the stretches of `text` up to each of `ends`: their parts of its vector, and shares.

        A stretch's share is that of the pooled tokens which it completes. The tokens that mark
        the start and end lie in no stretch. The tokenizer gives no offsets, so ever longer
        beginnings of the text are tokenized, and compared with the whole.
        """
        tokens = self._tokens(text)[: self._room]
        reached = np.append(0, np.full(len(ends), len(tokens)))
        for at, end in enumerate(ends[:-1]):
            if (alike := _n_alike(tokens, self._tokens(text[:end]))) == len(tokens):
                break
            reached[at + 1] = max(alike, reached[at])
        parts = self._parts(tokens).astype(np.float64)
        parts /= np.linalg.norm(parts.sum(axis=0))
        totals = np.vstack([np.zeros(self.dimensions), parts.cumsum(axis=0)])
        own = np.diff(totals[len(self._opening) + reached], axis=0)
        is_pooled = self.settings.pooling != "cls"
        return own, np.diff(reached) * is_pooled / max(len(tokens), 1)

    def _tokens(self, text: str) -> list[int]:
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
        text = " ".join(text.split())  # cleaning leaves runs of spaces
        text = text.lower() if self.settings.lower_case else text
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _parts(self, tokens: list[int]) -> np.ndarray:
        ids = np.array([[*self._opening, *tokens[: self._room], *self._closing]], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        inputs = {name: known[name] for name in self._inputs if name in known}
        (output,) = self._session.run([self._output], inputs)
        if output.shape[:-1] != ids.shape:
            raise ValueError("its first output is not a vector for each token")
        return POOLINGS[self.settings.pooling](output[0])


@lru_cache(maxsize=2)
def _load(source: Source, near: Path | None) -> Network:
    files = source.read(near)
    try:
        return Network(files[source.files[0]], files)
    except Exception as error:  # ONNX Runtime's errors share no other base
        cause = " ".join(str(error).split())
        raise TermwiseError(
            f"the encoder {source} cannot be used ({cause}): set model.encoder to another"
        ) from None


def _n_alike(one: list[int], other: list[int]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
