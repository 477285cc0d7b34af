"""Convert the contents of an older model file to the current format.

Format 2 added optional arrays and header keys to format 1, which therefore needs no migration.
Format 3 has the layout of format 2, and guarantees that the weights follow the order of `BLOCKS`.
"""

from typing import Any

import numpy as np

from termwise.errors import TermwiseError
from termwise.runtime.storage import Arrays, unpack_strings


class UnrecoverableModelError(TermwiseError):
    """The file is intact, but lacks the information to reproduce the model that was fitted."""


def migrate_arrays(arrays: Arrays, header: dict[str, Any]) -> Arrays:
    """Return the arrays of a model file of format `header["version"]`, in the current format."""
    if header["version"] == 2 and "stems + marks" in header["recipe"]:
        return _repair_block_order(arrays, header)
    return arrays


def _repair_block_order(arrays: Arrays, header: dict[str, Any]) -> Arrays:
    """Undo the column order of forward selection in 0.2.0, which put marks before stems.

    `TextClassifier` saved the right features, with their weights in that order. The pipeline
    misread the order between two stages and saved the wrong features, which cannot be undone.
    """
    stem_count = len(unpack_strings(arrays["stems"])) if "stems" in arrays else 0
    mark_count = int(arrays["marks.is_term"].sum()) if "marks.is_term" in arrays else 0
    if not stem_count and not mark_count:
        return arrays
    # The pipeline names its text columns, and stores none of a caller's label values.
    if header["text_columns"] and not (header["label_values"] or header["indicator_columns"]):
        raise UnrecoverableModelError(
            "the pipeline of termwise 0.2.0 saved the wrong features for models with both stems and"
            " marks, such as this one. Fit it again: run `termwise upgrade`, then `dvc repro`"
        )
    rows = np.arange(len(arrays["scales"]))
    first_mark = len(rows) - stem_count - mark_count
    rows[first_mark:] = np.roll(rows[first_mark:], stem_count)
    return arrays | {name: arrays[name][rows] for name in ("scales", "weights")}
