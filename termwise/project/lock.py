"""What dvc.yaml and dvc.lock say, read without DVC, since every command asks."""

import hashlib
import re
from pathlib import Path
from typing import Any

from termwise.errors import TermwiseError
from termwise.params import Params, parse_params
from termwise.runtime.files import read_text_or_empty

LOCK = Path("dvc.lock")


def has_old_results(root: Path) -> bool:
    """Whether 0.1.0 made the model, as it did in a project that is upgraded and not yet rerun."""
    return Path("data/fingerprint") in locked_with(root, Path("data/model"))


def locked_params(root: Path) -> Params:
    """Those of the last run. params.yaml may have been edited since."""
    from ruamel.yaml import YAML, YAMLError

    try:
        stages = YAML(typ="safe").load(root / LOCK)["stages"]
    except YAMLError:
        raise TermwiseError(f"{root / LOCK} is not valid YAML: is a merge unfinished?") from None
    values: dict[str, Any] = {}
    for stage in stages.values():
        for key, value in stage.get("params", {}).get("params.yaml", {}).items():
            section, _, name = key.partition(".")
            values[section] = values.get(section, {}) | {name: value} if name else value
    return parse_params(values)


def locked_with(root: Path, output: Path) -> dict[Path, str]:
    """The MD5 of each file that went into or came out of the run that made `output`."""
    for stage in re.split(r"\n  (?=\S)", read_text_or_empty(root / LOCK)):
        if output in _hashes(stage.partition("\n    outs:")[2]):
            return _hashes(stage)
    return {}


def md5(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _hashes(text: str) -> dict[Path, str]:
    entries = re.findall(r"- path: (.+)\n(?: +hash: md5\n)? +md5: '?(\w+)", text)
    return {Path(path): digest for path, digest in entries}
