"""The names that people give to columns, splits and files."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from termwise.errors import TermwiseError
from termwise.runtime.phrases import some


def _names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


TEXT_NAMES = _names(
    "text texts message review reviews sentence comment comments content body document tweet"
    " utterance description"
)
LABEL_NAMES = _names("label labels class target y")
# Often the label, but as often just something else that is known about the row.
WEAK_LABEL_NAMES = _names(
    "category categories sentiment intent topic tag tags polarity emotion genre spam type rating"
    " stars score feedback priority status"
)
USUAL_NAMES = TEXT_NAMES | LABEL_NAMES | WEAK_LABEL_NAMES
UNLABELLED_NAMES = _names("unsup unsupervised unlabeled unlabelled")
TOTAL_NAMES = _names("total totals sum")
# Holds the path of each document that came from a folder or an archive.
FILE_COLUMN = "file"
SPLIT_NAMES = ("split", "set", "subset", "partition")

_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "eval"], "validation"),
    **dict.fromkeys(["test", "testing", "holdout"], "test"),
}


def normalize_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words_of(name: str) -> list[str]:
    """`review`, `text` for `review_text` and for `ReviewText`."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def split_named(name: str) -> str:
    """`train`, `validation` or `test` for a name like `news-train.csv`, or else empty."""
    splits = {_SPLITS[word] for word in words_of(name) if word in _SPLITS}
    return splits.pop() if len(splits) == 1 else ""


def unnamed(index: int) -> str:
    return f"column {index + 1}"


def name_columns(cells: Iterable[str]) -> list[str]:
    """Trimmed and printable names, none empty and no two the same but for case."""
    names: dict[str, str] = {}
    for index, cell in enumerate(cells):
        name = " ".join(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", cell).split()) or unnamed(index)
        while normalize_name(name) in names:
            name = f"{name} ({unnamed(index)})"
        names[normalize_name(name)] = name
    return list(names.values())


def find_column(names: Iterable[str], wanted: str, key: str) -> str:
    """The source's own spelling of `wanted`. `key` is the parameter to blame if it has none."""
    names = list(names)
    for name in names:
        if normalize_name(name) == normalize_name(wanted):
            return name
    raise TermwiseError(f"{key} cannot be {wanted!r}: the columns are {listed(names)}")


def listed(names: Iterable[str], limit: int = 30) -> str:
    """In quotes, and without the columns that readers add for themselves."""
    return some((repr(name[:60]) for name in names if not name.startswith("\0")), limit)


def is_descriptor(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")
