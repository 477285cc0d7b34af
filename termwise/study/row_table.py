"""Every row with its answer, as CSV that a spreadsheet opens as data."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from termwise.runtime.files import replacing
from termwise.runtime.tables import as_text
from termwise.runtime.tasks import stop_if_cancelled
from termwise.runtime.texts import Texts, arrow_strings, as_arrow, as_numpy
from termwise.scoring.predictions import Predictions
from termwise.study import Study

_CELL = 32_000  # UTF-16 units: a spreadsheet spills more than 32,767 into rows of their own


def write_row_table(study: Study, held: Predictions, scored: Predictions) -> None:
    """With data.time, the earliest rows are never held out, and have no answer."""
    if not study.folder:
        return
    train, test = study.train_rows, study.test_rows
    n_train, n_test = len(train.labels), len(test.labels)
    answered = np.append(study.training.folds.held, n_train + np.arange(n_test))
    predictions = [held, scored] if n_test else [held]
    answers, chances = np.full((2, n_train + n_test), "", object)
    answers[answered] = [answer for one in predictions for answer in one.answers]
    chances[answered] = [f"{p:.4f}" for one in predictions for p in one.confidence.tolist()]
    files, texts = Texts.concat([train.files, test.files]), Texts.concat([train.texts, test.texts])
    positions = np.append(train.positions, test.positions)
    cells = {
        "split": Texts.of(["train", "test"]).take(np.repeat([0, 1], [n_train, n_test])),
        "text": texts,
        "label": Texts.of(train.labels + test.labels),
        "prediction": Texts.of(answers),
        "probability": Texts.of(chances),
    }
    cells = ({"file": files} if files.sizes.any() else {}) | cells
    # The rows of data.test_source are numbered afresh, and come after the source's.
    is_apart = (np.arange(len(positions)) >= n_train) & np.isin(
        test.positions, train.positions
    ).any()
    order = np.lexsort((positions, is_apart))

    # Arrow writes long texts many times as fast as the csv module, and a block at a time.
    schema = pa.schema({"row": pa.int64()} | dict.fromkeys(cells, pa.large_string()))
    ends = np.cumsum([0, *map(len, texts.take(order).blocks())])
    with (
        replacing(study.folder / "data/predictions.csv") as partial,
        partial.open("wb") as file,
        pyarrow.csv.CSVWriter(file, schema) as writer,
    ):
        for rows in (order[start:end] for start, end in pairwise(ends)):
            stop_if_cancelled()
            strings = [_as_cells(column.take(rows)) for column in cells.values()]
            writer.write_batch(
                pa.record_batch([as_arrow(positions[rows]), *strings], schema=schema)
            )


def _as_cells(texts: Texts) -> pa.Array:
    """A short text that starts with a letter or a digit is safe as it is, and most are such."""
    column = texts.to_arrow()
    is_plain = as_numpy(pc.utf8_is_alnum(pc.utf8_slice_codeunits(column, 0, 1)))
    if not (is_doubtful := ~is_plain | (texts.sizes > _CELL)).any():
        return column
    cells = arrow_strings([*map(_as_cell, texts.take(is_doubtful))])
    return pc.replace_with_mask(column, as_arrow(is_doubtful), cells)


def _as_cell(text: str) -> str:
    if len(text) > _CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * _CELL:
        text = units[: 2 * _CELL].decode("utf-16-le", "ignore") + "…"
    return as_text(text)
