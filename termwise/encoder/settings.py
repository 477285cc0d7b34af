"""How an encoder wants to be used, from the files that sentence-transformers saves with it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# Each keeps the part of the tokens' vectors that counts. Their sum, at unit length, is the text's.
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda vectors: vectors,
    "max": lambda vectors: vectors * (np.arange(len(vectors))[:, None] == vectors.argmax(axis=0)),
    "cls": lambda vectors: vectors * (np.arange(len(vectors))[:, None] == 0),
}
_MODULES = {"Transformer", "Pooling", "Normalize"}
_USUAL_LENGTH = 512


@dataclass(frozen=True)
class Settings:
    pooling: str
    max_tokens: int  # with those that mark a text's start and end
    lower_case: bool

    @classmethod
    def of(cls, files: dict[str, bytes]) -> Settings:
        def read(file: str) -> Any:
            return json.loads(files.get(file, b"{}"))

        modules = {module["type"].rpartition(".")[2] for module in read("modules.json")}
        if others := modules - _MODULES:
            raise ValueError(f"termwise does not run its {min(others)} module")
        own = read("sentence_bert_config.json")
        room = min(
            read("config.json").get("max_position_embeddings", _USUAL_LENGTH),
            read("tokenizer_config.json").get("model_max_length", _USUAL_LENGTH),
        )
        truncation = (read("tokenizer.json").get("truncation") or {}).get("max_length")
        max_tokens = int(own.get("max_seq_length") or truncation or room)
        return cls(_pooling(read("1_Pooling/config.json")), max_tokens, own.get("do_lower_case"))


def _pooling(config: dict[str, Any]) -> str:
    flags = [key.split("_")[2] for key, on in config.items() if "pooling_mode_" in key and on]
    pooling = str(config.get("pooling_mode") or " and ".join(flags) or "mean")
    if pooling not in POOLINGS:
        raise ValueError(f"it pools by {pooling}, and termwise by {', '.join(POOLINGS)}")
    return pooling
