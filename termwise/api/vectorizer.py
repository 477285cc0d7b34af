"""Texts to a weighted matrix."""

from os import PathLike
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from termwise.api.inputs import as_classes, params_of
from termwise.api.texts import as_texts
from termwise.errors import TermwiseError
from termwise.features.counting import Counter
from termwise.features.documents import Documents
from termwise.features.vocabulary import read_vocabulary
from termwise.features.weighting import SCHEMES, Sample, Weighter
from termwise.linear.targets import Targets
from termwise.params import Tokens, Weighting
from termwise.runtime.sparse import take_columns
from termwise.tuning.choice import first_guess


class TermVectorizer(TransformerMixin, BaseEstimator):
    """Counts word and character n-grams and weights them, as the keys under `vectorize` describe.

    The weightings that start with `nb` need labels. For `auto` and `word2vec`, use TextClassifier.
    """

    def __init__(
        self,
        *,
        tokens: Tokens = "symbols",
        word_ngrams: int = 2,
        char_ngrams: int = 0,
        min_df: float = 1,
        max_df: float = 1.0,
        weighting: Weighting = "log_tfidf",
        vocabulary: str | PathLike[str] | None = None,
    ) -> None:
        self.tokens = tokens
        self.word_ngrams = word_ngrams
        self.char_ngrams = char_ngrams
        self.min_df = min_df
        self.max_df = max_df
        self.weighting = weighting
        self.vocabulary = vocabulary

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> csr_array:
        counts = self._fit(X, y)
        return self.weighter_.weigh(counts)

    def transform(self, X: Any) -> csr_array:
        check_is_fitted(self)
        return self.weighter_.weigh(self.features_.count(Documents(as_texts(X))))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.features_.names(np.arange(len(self.features_))), object)

    def _fit(self, X: Any, y: Any) -> csr_array:
        params, texts = params_of(self), as_texts(X)
        given = params.vectorize
        if "auto" in given.model_dump(exclude={"marks"}).values() or given.weighting == "word2vec":
            raise TermwiseError(
                "TermVectorizer takes neither auto nor word2vec: use TextClassifier"
            )
        vocabulary = read_vocabulary(given) if given.vocabulary else None
        recipe, members = first_guess(params, vocabulary), []
        if SCHEMES[recipe.weighting].needs_labels:
            classes, labels = as_classes(y, len(texts))
            members = Targets.of(len(classes)).members(labels)

        counted = Counter(Documents(texts), vocabulary).count(recipe)
        features, counts = counted.features, counted.matrix
        # A matrix has no intercept to fall back on, so blank features stay, as in scikit-learn.
        layout = features.layout._replace(blanks=())
        weighter = Weighter.fit(Sample(counts, np.arange(len(texts)), members), layout, recipe)
        weighter = weighter.take(weighter.column_order())
        if len(kept := weighter.columns) < len(features):
            features, counts = features.take(kept), take_columns(counts, kept)
        self.features_, self.weighter_ = features, weighter.renumbered()
        return counts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
