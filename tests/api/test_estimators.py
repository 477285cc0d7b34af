"""The Python API among scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from samples import CUES, PLAIN, fitted, reviews, topics
from scipy.stats import chi2_contingency
from sklearn.base import clone
from sklearn.feature_selection import chi2
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

from termwise import LinearClassifier, TermSelector, TermVectorizer, TermwiseError, TextClassifier
from termwise.params import Params
from termwise.selection.methods import METHODS

ROWS = reviews(300)


@estimator_checks.parametrize_with_checks(
    [
        LinearClassifier(),
        LinearClassifier(loss="logistic", penalty="l1"),
        TermSelector(2),
        TermSelector(2, method="chi2"),
    ]
)
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the check of array API inputs is skipped
    check(estimator)


@pytest.mark.parametrize("estimator", [TermVectorizer(), TextClassifier()], ids=type)
@pytest.mark.parametrize(
    "name",
    [
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_repr",
    ],
)
def test_the_estimator_checks_that_apply_to_texts(estimator, name):
    getattr(estimator_checks, name)(type(estimator).__name__, estimator)


def test_in_a_grid_search():
    pipeline = make_pipeline(TermVectorizer(), TermSelector(), LinearClassifier())
    grid = {
        "termvectorizer__weighting": ["nb", "tfidf"],
        "termselector__top_n": np.array([1, 12]),
        "linearclassifier__c": [1],
    }
    search = GridSearchCV(clone(pipeline), grid, cv=3, error_score="raise").fit(
        ROWS.text, ROWS.label
    )
    assert search.best_params_["termselector__top_n"] == 12
    assert search.best_score_ > 0.9
    assert list(pickle.loads(pickle.dumps(search)).predict(["awful waste", "superb great"])) == [
        "neg",
        "pos",
    ]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_text_classifier_can_be_cross_validated():
    assert (
        cross_val_score(TextClassifier(top_n_sweep=[], **PLAIN), ROWS.text, ROWS.label, cv=2).min()
        > 0.85
    )


def test_its_defaults_are_the_pipelines():
    from termwise.api.inputs import params_of

    assert params_of(TextClassifier()) == Params()


def counted():
    vectorizer = TermVectorizer(tokens="words", word_ngrams=1, weighting="count")
    return vectorizer.fit_transform(ROWS.text), vectorizer.get_feature_names_out()


def table_statistic(column):
    return chi2_contingency(
        pd.crosstab(column > 0, ROWS.label.to_numpy()), correction=False
    ).statistic


@pytest.mark.parametrize(
    "method, oracle",
    [
        ("chi2", lambda counts: chi2(counts, ROWS.label)[0]),
        (
            "chi2_table",
            lambda counts: np.array([table_statistic(column) for column in counts.toarray().T]),
        ),
        (
            "weight",
            lambda counts: np.abs(
                LinearSVC(tol=1e-8, max_iter=10**5).fit(counts, ROWS.label).coef_[0]
            ),
        ),
    ],
)
def test_rankings_follow_their_statistic(method, oracle):
    counts, _ = counted()
    in_order = oracle(counts)[TermSelector(method=method).fit(counts, ROWS.label).ranking_]
    assert np.diff(in_order).max() < 1e-3 < in_order[0]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_cues(method):
    classifier = fitted(ROWS, **PLAIN, method=method, top_n=8)
    kept = classifier.model_.features.names(np.arange(classifier.n_terms_))
    assert set(kept) == {cue.split()[-1] for cues in CUES.values() for cue in cues}


@pytest.mark.parametrize("method", METHODS)
def test_each_class_gets_its_share_of_the_terms(method):
    rows = reviews(600, topics(5), noise=0.05, shares=[0.6, 0.25, 0.05, 0.05, 0.05])
    kept = fitted(rows, **PLAIN, method=method, top_n=10).model_.features.names(np.arange(10))
    assert sorted(name[:4] for name in kept) == [f"cue{k}" for k in range(5) for _ in range(2)]


def test_lists_series_and_frames_give_one_model():
    params = {**PLAIN, "top_n_sweep": []}
    expected = fitted(ROWS, **params).predict_proba(ROWS.text)
    shuffled = ROWS.sample(frac=1, random_state=0)
    with pytest.warns(UserWarning, match="Rows dropped: 1 with no text, 1 with no label"):
        gappy = TextClassifier(**params).fit(
            [*ROWS.text, None, "a b"], iter([*ROWS.label, "pos", np.nan])
        )
    framed = fitted(shuffled, categorical=[], **params)
    for classifier, texts in [
        (gappy, list(ROWS.text)),
        (framed, ROWS),
        (framed, ROWS.text.to_numpy()),
    ]:
        np.testing.assert_array_equal(classifier.predict_proba(texts), expected)


def test_labels_keep_their_type_and_order_through_a_file(tmp_path):
    rows = ROWS.assign(label=ROWS.label.map({"neg": 10, "pos": 2}))
    fitted(rows, **PLAIN).save(tmp_path / "model")
    classifier = TextClassifier.load(tmp_path / "model")
    assert classifier.classes_.tolist() == [2, 10]
    assert classifier.predict(["superb", "awful"]).tolist() == [2, 10]
    assert classifier.predict_proba(["superb", "awful"]).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(
    "params, texts, labels, message",
    [
        ({"c": -1}, ROWS.text, ROWS.label, "c cannot be -1"),
        ({}, "one text", ROWS.label, "list"),
        ({}, ROWS.text, ROWS.label[:9], "300 rows but 9"),
        ({}, ROWS.text, ["pos"] * 300, "one class"),
    ],
)
def test_bad_input_is_named(params, texts, labels, message):
    with pytest.raises(TermwiseError, match=message):
        TextClassifier(**params).fit(texts, labels)


@pytest.mark.parametrize("spelling", [" ham", "1.0", "neg\r"])
def test_the_callers_own_labels_come_back(spelling, tmp_path):
    rows = ROWS.assign(label=ROWS.label.replace("neg", spelling))
    fitted(rows, **PLAIN).save(tmp_path / "model")
    assert TextClassifier.load(tmp_path / "model").score(rows.text, rows.label) > 0.9


def test_a_merge_of_spellings_is_noted():
    rows = ROWS.assign(label=ROWS.label.mask(ROWS.index < 20, ROWS.label.str.upper()))
    classifier = fitted(rows, **PLAIN)
    assert list(classifier.classes_) == ["neg", "pos"]
    assert any("'NEG' = 'neg'" in note for note in classifier.notes_)


def test_columns_may_be_a_dictionary_and_tokens_may_not_be_a_list():
    classifier, texts = fitted(ROWS, **PLAIN), ["awful", "superb", "boring"]
    assert list(classifier.predict({"text": texts})) == ["neg", "pos", "neg"]
    for tokens in ([["awful", "film"]], pd.DataFrame({"text": [["awful"]]})):
        with pytest.raises(TermwiseError, match="list of tokens"):
            classifier.predict(tokens)


def test_folds_and_the_model_treat_a_lone_space_alike():
    rows = pd.DataFrame({"label": ["short", "long", "long"] * 40})
    rows["text"] = [f"{chr(0x400 + i)} " * (2 if i % 3 == 0 else 30) for i in rows.index]
    settings = {"word_ngrams": 0, "char_ngrams": 1, "weighting": "count", "method": "chi2"}
    classifier = fitted(rows, **PLAIN | settings, top_n=1)
    assert classifier.score(rows.text, rows.label) == pytest.approx(
        classifier.cv_accuracy_, abs=0.02
    )
