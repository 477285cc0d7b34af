"""What a study found about its terms."""

from typing import TypedDict


class Context(TypedDict):
    before: str
    match: str
    after: str
    label: str


class ListedTerm(TypedDict):
    """A place in a class's list."""

    label: str
    term: str
    weight: float  # its whole effect, for that class
    texts_by_class: dict[str, int]  # distinct training texts that hold it, where there are any
    texts: int  # in all; one that has several labels counts once


class TermRow(TypedDict):
    term: str
    label: str  # the class that its weight favours most
    weight: float  # for that class; with two classes, positive favours the second
    chi2: float
    p_value: float
    chi2_table: float
    texts_by_class: dict[str, int]
    texts: int
    folds_chosen: int | None  # in how many folds its evidence was more than chance
    contexts: list[Context]


class ClassTerms(TypedDict):
    """(index into `Findings.terms`, weight for this class), strongest first."""

    name: str
    supporting: list[tuple[int, float]]
    opposing: list[tuple[int, float]]


class Histogram(TypedDict):
    edges: list[float]
    counts: list[int]


class Lexicon(TypedDict):
    """The words and phrases that the model knows, by column. Words first, commonest first."""

    terms: list[str]
    labels: list[int]  # the class that each favours most
    effects: list[float]  # its whole effect, for that class
    texts: list[int]  # distinct training texts that hold it
    texts_in_label: list[int]
    n_left_out: int  # rarer phrases


class FeatureFindings(TypedDict):
    chi2_histogram: Histogram  # over all candidate features; the bins widen geometrically
    p_value_histogram: Histogram
    cloud: list[tuple[float, float]]  # (chi2, weight) of a sample of the model's features


class TermFindings(FeatureFindings):
    terms: list[TermRow]  # those of all classes' lists, by size of effect
    class_terms: list[ClassTerms]  # one for each of the model's classes
    lexicon: Lexicon
