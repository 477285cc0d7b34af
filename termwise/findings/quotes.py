"""The rows that a study quotes."""

from typing import NotRequired, TypedDict

DOUBT = 0.8  # a label is doubtful if a model that never saw the row is this sure of another


class Quote(TypedDict):
    """A text on which the model and the label disagree."""

    row: int  # its number in the source
    file: str  # if the source has several
    n_rows: int  # with this text, label and answer
    label: str
    predicted: str
    # With several labels a text, those two are the surest mistake, and these all the labels.
    whole: NotRequired[tuple[str, str]]
    probability: float
    # The text in pieces, each with its pull toward the predicted class. One piece, if unmarked.
    pieces: list[tuple[str, float]]
    terms: list[tuple[str, float]]  # the strongest pulls, if marked
    encoder: NotRequired[float]  # an encoder's whole pull, if marked; the pieces leave it out
    n_cut: int  # characters left off the end


class Quotes(TypedDict):
    n_rows: int  # quoted or not
    pairs: list[tuple[str, str, int]]  # (label, predicted, rows), the largest first
    quotes: list[Quote]  # those to keep come first, should there be no room for all


class QuoteFindings(TypedDict):
    mistakes: Quotes  # on the scored rows
    mislabelled: Quotes  # training rows with a doubtful label
