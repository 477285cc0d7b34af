"""Finding an encoder's files, on the hub or in a folder. They are data: none of them is code."""

import hashlib
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from termwise.errors import TermwiseError

# The first that exists is used. A quantized network is a quarter of the size, and faster.
NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_SETTINGS = (
    *("tokenizer.json", "tokenizer_config.json", "config.json"),
    *("modules.json", "sentence_bert_config.json", "1_Pooling/config.json"),
)
_COPY = "TERMWISE_ENCODER"  # names a folder to read in place of what a model recorded
_EXAMPLE = "Xenova/all-MiniLM-L6-v2"


def _known(file: str) -> str:
    if file not in NETWORKS + _SETTINGS:
        raise ValueError(f"{file!r} is no file of an encoder")
    return file


class Source(BaseModel):
    """One encoder, exactly. A model records it, and works with no other."""

    model_config = ConfigDict(frozen=True)

    name: str
    revision: str | None  # the hub's commit; None for a folder
    files: tuple[Annotated[str, AfterValidator(_known)], ...]  # the network first
    checksum: str  # SHA-256

    @classmethod
    def find(cls, given: str) -> Source:
        """From a folder, or a name on the hub that may end in @revision."""
        _require_extra()
        name, revision, folder = given, None, Path(given)
        if not folder.is_dir():
            name, _, wanted = given.partition("@")
            folder = _snapshot(name, wanted or None)
            revision = folder.name
        networks = [file for file in NETWORKS if (folder / file).is_file()]
        if not networks or not (folder / "tokenizer.json").is_file():
            raise TermwiseError(
                f"model.encoder cannot be {given!r}, which lacks"
                f" {'tokenizer.json' if networks else 'onnx/model.onnx'}: use a model that has been"
                f" exported to ONNX, such as {_EXAMPLE}"
            )
        files = (networks[0], *(file for file in _SETTINGS if (folder / file).is_file()))
        checksum = _checksum({file: (folder / file).read_bytes() for file in files})
        return cls(name=name, revision=revision, files=files, checksum=checksum)

    def read(self, near: Path | None = None) -> dict[str, bytes]:
        """Its files. A folder's name may start from any folder that holds the path `near`."""
        _require_extra()
        if self.revision and not os.environ.get(_COPY):
            paths = {file: self._download(file) for file in self.files}
        else:
            folder = self._folder(near)
            paths = {file: folder / file for file in self.files}
        contents = {file: path.read_bytes() for file, path in paths.items() if path.is_file()}
        if _checksum(contents) != self.checksum:
            raise TermwiseError(
                f"the encoder in {paths['tokenizer.json'].parent} is not the one that the model was"
                f" fitted with, {self}: its checksum differs. Restore that one, set {_COPY} to a"
                " folder that holds it, or fit the model again"
            )
        return contents

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name

    def _folder(self, near: Path | None) -> Path:
        starts = [*(near.parents if near else []), Path()]
        folders = [start / self.name for start in starts]
        if copy := os.environ.get(_COPY):
            folders = [Path(copy)]
        if found := next(filter(Path.is_dir, folders), None):
            return found
        raise TermwiseError(
            f"the model needs the encoder {self}, and there is no folder {folders[-1]}: set"
            f" {_COPY} to a folder that holds it"
        )

    def _download(self, file: str) -> Path:
        """A commit's file that is in the hub's cache needs no network."""
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.name, file, revision=self.revision))
        except Exception as error:  # those of the hub's HTTP client share no other base
            raise TermwiseError(
                f"the model needs the encoder {self}, which cannot be downloaded ({_cause(error)})."
                f" Connect to the network once, or set {_COPY} to a folder that holds it"
            ) from None


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    try:
        for network in NETWORKS:
            wanted = [network, *_SETTINGS]
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
            if (folder / network).is_file():
                break
    except HFValidationError:
        raise TermwiseError(
            f"model.encoder cannot be {name!r}: use a folder that exists, from {Path.cwd()}, or a"
            f" name on the Hugging Face hub, such as {_EXAMPLE}"
        ) from None
    except Exception as error:
        raise TermwiseError(
            f"model.encoder is {name!r}, which is no folder and cannot be downloaded from the"
            f" Hugging Face hub ({_cause(error)}). Check the name and the network, or copy the"
            " model's files here and name their folder"
        ) from None
    return folder


def _cause(error: Exception) -> str:
    cause = error.__cause__ or error
    return (str(cause).strip() or type(cause).__name__).splitlines()[0].rstrip(".")


def _checksum(contents: dict[str, bytes]) -> str:
    lines = [f"{hashlib.sha256(data).hexdigest()}  {file}\n" for file, data in contents.items()]
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _require_extra() -> None:
    if sys.version_info >= (3, 15) and not find_spec("onnxruntime"):
        raise TermwiseError(
            "a transformer encoder needs onnxruntime, which has no build for Python"
            f" {sys.version_info.major}.{sys.version_info.minor} yet: use Python 3.14 with"
            " termwise's encoder extra, or a model without model.encoder"
        )
    if not all(map(find_spec, ["onnxruntime", "tokenizers", "huggingface_hub"])):
        raise TermwiseError(
            "an encoder needs onnxruntime, tokenizers and huggingface_hub: install termwise's"
            " encoder extra, or those three with pip"
        )
