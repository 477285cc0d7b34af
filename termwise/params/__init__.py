"""The parameters of a study: their types, their defaults and what each one allows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, Strict, ValidationError

from termwise.errors import TermwiseError
from termwise.params.clean import CleanParams
from termwise.params.data import DataParams
from termwise.params.fields import (
    Auto,
    C,
    CGrid,
    Count,
    Name,
    Section,
    Share,
    Sizes,
    Whole,
    choice,
    key,
)
from termwise.runtime.files import report_invalid_yaml

MAX_WORD_NGRAM = 8
MAX_CHAR_NGRAM = 12

Tokens = Literal["words", "symbols"]
Weighting = Literal[
    "binary", "count", "log_count", "tfidf", "log_tfidf", "nb", "nb_idf", "nb_tfidf", "word2vec"
]
Method = Literal["chi2", "chi2_table", "weight", "l1", "rfe"]
Selection = Method | Literal["forward"]  # which only `auto` tries
Loss = Literal["logistic", "svm"]
Metric = Literal["macro_f1", "micro_f1", "accuracy"]


class VectorizeParams(Section):
    tokens: Auto | Tokens = choice("auto", Auto, Tokens)
    word_ngrams: Auto | Annotated[Whole, Field(ge=0, le=MAX_WORD_NGRAM)] = key(
        "auto", f"auto, or a whole number from 0 to {MAX_WORD_NGRAM}"
    )
    char_ngrams: Auto | Annotated[Whole, Field(ge=0, le=MAX_CHAR_NGRAM)] = key(
        "auto", f"auto, or a whole number from 0 to {MAX_CHAR_NGRAM}"
    )
    marks: Auto | Annotated[bool, Strict()] = key("auto", "auto, true or false")
    min_df: Auto | Count | Share = key("auto", "auto, a count of texts, or a share up to 1.0")
    max_df: Count | Share = key(1.0, "a count of texts, or a share up to 1.0")
    weighting: Auto | Weighting = choice("auto", Auto, Weighting)
    vocabulary: Name | None = key(None, "null, or the path of a file with one term a line")


class SelectParams(Section):
    method: Auto | Method = choice("auto", Auto, Method)


class ModelParams(Section):
    loss: Loss = choice("svm", Loss)
    penalty: Literal["l2", "l1"] = key("l2", "l2 or l1")
    class_weight: Literal["auto", "balanced"] | None = key("auto", "auto, null or balanced")
    encoder: Name | None = key(None, "null, a model's name on the Hugging Face hub, or a folder")


class CvParams(Section):
    folds: Annotated[Whole, Field(ge=2, le=100)] = key(5, "a whole number from 2 to 100")
    order: Literal["stratified", "as_given"] = key("stratified", "stratified or as_given")
    metric: Metric = choice("macro_f1", Metric)
    sweep_c: Literal["each", "shared"] = key("each", "each or shared")


class Word2VecParams(Section):
    train: Literal["auto", "always"] = key("auto", "auto or always")
    architecture: Literal["cbow", "skipgram"] = key("cbow", "cbow or skipgram")
    dimensions: Annotated[Count, Field(le=2000)] = key(100, "a whole number from 1 to 2000")
    window: Annotated[Count, Field(le=100)] = key(5, "a whole number from 1 to 100")
    epochs: Count = key(5, "a whole number from 1")
    min_count: Count = key(2, "a whole number from 1")


class Params(Section):
    c: Auto | C = key("auto", "auto, or a number from 1e-9 to 1e9")
    c_grid: CGrid = key(
        [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0],
        "a list of one or more numbers from 1e-9 to 1e9",
    )
    top_n: Literal["all", "auto"] | Count = key("all", "all, auto, or a whole number from 1")
    top_n_sweep: Sizes = key(
        [20, 100, 400, 1000, 3000, 13000, 50000], "a list of whole numbers from 1"
    )
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = key(0, "a whole number from 0 to 4294967295")
    data: DataParams = DataParams()
    clean: CleanParams = CleanParams()
    vectorize: VectorizeParams = VectorizeParams()
    select: SelectParams = SelectParams()
    model: ModelParams = ModelParams()
    cv: CvParams = CvParams()
    word2vec: Word2VecParams = Word2VecParams()


def parse_params(values: Mapping[str, Any]) -> Params:
    """Check nested `values`. The error names the first bad key and what it allows."""
    try:
        params = Params.model_validate(values)
    except ValidationError as error:
        raise TermwiseError(_explain(values, error.errors()[0]["loc"])) from None
    _check_combinations(params.vectorize)
    params.clean.check_patterns()
    return params


def parse_flat_params(values: Mapping[str, Any]) -> Params:
    """As `parse_params`, for keys without their section: `min_df` for `vectorize.min_df`."""
    nested = {name: value for name, value in values.items() if name in Params.model_fields}
    for name, field in Params.model_fields.items():
        if isinstance(field.default, Section):
            own = {k: values[k] for k in type(field.default).model_fields if k in values}
            nested[name] = own | dict(nested.get(name) or {})
    return parse_params(nested)


def read_params(path: Path) -> Params:
    # The parser that DVC uses, so that `1e-05` and `no` mean here what they mean there.
    from ruamel.yaml import YAML

    with report_invalid_yaml(path):
        values = YAML(typ="safe").load(path)
    return parse_params(values or {})


def _explain(values: Any, location: tuple[int | str, ...]) -> str:
    section: type[BaseModel] = Params
    prefix = ""
    for name in map(str, location):
        field = section.model_fields.get(name)
        if field is None:
            known = ", ".join(prefix + k for k in section.model_fields)
            return f"{prefix}{name} is not a parameter: use one of {known}"
        values = values[name]
        if field.description:
            shown = "null" if values is None else repr(values)
            return f"{prefix}{name} cannot be {shown}: use {field.description}"
        section, prefix = type(field.default), f"{prefix}{name}."
    keys = ", ".join(section.model_fields)
    return f"{prefix[:-1] or 'the parameters'} cannot be {values!r}: use the keys {keys}"


def _check_combinations(vectorize: VectorizeParams) -> None:
    if vectorize.word_ngrams == 0 and vectorize.char_ngrams == 0:
        raise TermwiseError(
            "vectorize.word_ngrams and vectorize.char_ngrams cannot both be 0: raise one of them"
        )
    low, high = vectorize.min_df, vectorize.max_df
    if not isinstance(low, str) and type(low) is type(high) and low > high:
        raise TermwiseError(
            f"vectorize.min_df cannot be {low}: use at most vectorize.max_df, which is {high}"
        )
