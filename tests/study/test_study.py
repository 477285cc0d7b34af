"""What a study chooses, and that nothing leaks into its scores."""

import numpy as np
import pandas as pd
import pytest
from samples import PLAIN, filler, fitted, reviews, topics
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.metrics import f1_score, recall_score
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from termwise import TermwiseError
from termwise.features import documents
from termwise.linear import dual, newton
from termwise.selection.methods import METHODS
from termwise.tuning import search
from termwise.tuning.validation import Validation

ROWS, UNSEEN = reviews(400), reviews(400, seed=1)


def names(classifier):
    return classifier.model_.features.names(np.arange(classifier.n_terms_))


@pytest.mark.parametrize(
    "params", [{}, *({**PLAIN, "weighting": "nb", "method": m} for m in METHODS)], ids=str
)
def test_random_labels_score_at_chance_along_the_whole_sweep(params):
    random = np.random.default_rng(0)
    texts = [" ".join(map(hex, random.integers(0, 3000, 40))) for _ in range(800)]
    rows = pd.DataFrame({"text": texts, "label": random.permutation(["a", "b"] * 400)})
    classifier = fitted(rows, top_n_sweep=[10, 100, 1000], **params)
    scores = [*classifier.top_n_.cv_accuracy, *classifier.c_grid_.cv_accuracy]
    assert np.abs(np.array(scores) - 0.5).max() < 3 * 0.5 / np.sqrt(800)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_fold_refits_the_vocabulary_and_the_weighting(n_classes):
    rows = reviews(200, topics(n_classes), noise=0.6)
    params = {**PLAIN, "min_df": 3, "max_df": 0.5, "order": "as_given", "method": "chi2"}
    classifier = fitted(rows, c_grid=[1], top_n_sweep=[15], **params)
    whole, few = [], []
    for fit, held in KFold(5).split(rows):
        counter = CountVectorizer(min_df=3, max_df=0.5)
        x, z, y = (
            counter.fit_transform(rows.text[fit]),
            counter.transform(rows.text[held]),
            rows.label[fit],
        )
        top = np.argsort(-chi2(x, y)[0].astype(np.float32), stable=True)[:15]
        for columns, scores in [(slice(None), whole), (top, few)]:
            tfidf = TfidfTransformer()
            model = LinearSVC(tol=1e-8).fit(tfidf.fit_transform(x[:, columns]), y)
            predicted = model.predict(tfidf.transform(z[:, columns]))
            scores.append(
                [
                    np.mean(predicted == rows.label[held]),
                    f1_score(rows.label[held], predicted, average="macro"),
                ]
            )
    grid = classifier.c_grid_.iloc[0]
    assert [grid.cv_accuracy, grid.cv_macro_f1] == pytest.approx(np.mean(whole, axis=0))
    assert grid.cv_se == pytest.approx(np.std(whole, axis=0, ddof=1)[0] / np.sqrt(5))
    if n_classes == 2:  # above two, classes take turns, which scikit-learn has no equal of
        assert classifier.top_n_.cv_accuracy[0] == pytest.approx(np.mean(few, axis=0)[0])


def test_repeated_texts_do_not_help_the_held_out_score():
    rows = reviews(150, noise=1)
    thrice = pd.concat([rows, rows.assign(text=rows.text.str.upper()), rows])
    assert fitted(thrice, **PLAIN).cv_accuracy_ < 0.65


def test_tied_terms_are_taken_alphabetically_in_any_row_order():
    rows = ROWS.assign(text=ROWS.text + np.where(ROWS.label == "pos", " zz aa mm", ""))
    for seed in range(2):
        shuffled = rows.sample(frac=1, random_state=seed)
        assert names(fitted(shuffled, **PLAIN, method="chi2", top_n=2)) == ["aa", "mm"]


def test_a_model_of_few_terms_ignores_all_others():
    classifier = fitted(ROWS, **PLAIN, top_n=8)
    bare, padded = classifier.predict_proba(
        ["awful great great", "awful great great " + " ".join(filler())]
    )
    np.testing.assert_array_equal(bare, padded)


def test_auto_takes_the_fewest_terms_within_one_standard_error():
    classifier = fitted(ROWS, **PLAIN, top_n="auto", top_n_sweep=[1, 2, 8, 100])
    assert classifier.n_terms_ == 8
    assert classifier.cv_accuracy_ == classifier.top_n_.cv_accuracy[2]


def test_a_setting_off_the_grid_is_cross_validated_too():
    on_grid = fitted(ROWS, **PLAIN, c_grid=[0.002], top_n_sweep=[3])
    assert fitted(ROWS, **PLAIN, c=0.002).cv_accuracy_ == on_grid.cv_accuracy_
    assert fitted(ROWS, **PLAIN, c=0.002, top_n=3).cv_accuracy_ == on_grid.top_n_.cv_accuracy[0]


def test_text_without_spaces_gets_useful_features():
    def chinese(seed):
        rows = reviews(300, {"坏": ["难吃", "太慢"], "好": ["好吃", "很快"]}, seed)
        as_han = {ord("a") + k: 0x4E00 + k for k in range(26)} | {ord(" "): None}
        return rows.assign(text=rows.text.str.lower().str.translate(as_han))

    classifier = fitted(chinese(0))
    assert "characters" in classifier.recipe_
    assert classifier.score(chinese(1).text, chinese(1).label) > 0.9


def test_the_search_finds_that_word_order_matters():
    cues = {"a": ["x y z", "z y x"], "b": ["x y x", "z y z"]}
    classifier = fitted(reviews(400, cues, noise=0))
    assert "1-3" in classifier.recipe_.split("+")[0]
    assert classifier.candidates_.recipe[0] == classifier.recipe_
    assert len(classifier.candidates_) > 3


def long_texts(n_rows, n_words, clue):
    """Every text has both clues, and has its own class's `clue` times."""
    random, labels = np.random.default_rng(0), ["a", "b"] * (n_rows // 2)
    words = np.array([f"word{number}" for number in range(500)])
    texts = [
        " ".join([*random.choice(words, n_words), *[f"is{label} ."] * clue, "isa . isb ."])
        for label in labels
    ]
    return texts, labels


@pytest.mark.slow
def test_long_texts_count_a_term_once_unless_repeats_clearly_tell():
    texts, labels = long_texts(600, 700, clue=0)
    told = [f"{text} only{label}" for text, label in zip(texts, labels, strict=True)]
    assert "nb_idf" in fitted(pd.DataFrame({"text": told, "label": labels})).recipe_
    few = fitted(pd.DataFrame({"text": told, "label": labels}), top_n=200)
    assert "nb_tfidf" in few.recipe_ and list(few.predict(["onlyb", "onlya"])) == ["b", "a"]
    texts, labels = long_texts(600, 700, clue=30)
    by_repeats = fitted(pd.DataFrame({"text": texts, "label": labels}), word_ngrams=1)
    assert "tfidf" in by_repeats.recipe_ and by_repeats.cv_accuracy_ > 0.9


def test_a_few_very_long_texts_are_all_searched(monkeypatch):
    whole = fitted(reviews(60)).candidates_
    monkeypatch.setattr(search, "_MOST_CHARACTERS", 100)
    assert fitted(reviews(60)).candidates_.equals(whole)


def test_an_emoji_is_a_feature_by_default():
    classifier = fitted(reviews(200, {"sad": ["😢"], "glad": ["😀"]}, noise=0))
    assert classifier.explain("so 😢").contributions[0][0] == "😢"


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_rare_class_is_not_given_up_where_it_is_the_likeliest(class_weight):
    # Three cues of its own, which 6 in 10 of its rows have, make it 9 times as likely as not.
    rows, unseen = (reviews(1500, noise=0.3, shares=[0.95, 0.05], seed=seed) for seed in (0, 1))
    classifier = fitted(rows, **PLAIN | {"class_weight": class_weight}, c_grid=[0.03, 0.1])
    assert recall_score(unseen.label, classifier.predict(unseen.text), pos_label="pos") > 0.35


def test_a_rare_class_that_is_never_the_likeliest_is_named():
    rows = reviews(1500, noise=0.55, shares=[0.96, 0.04])
    classifier = fitted(rows, **PLAIN | {"class_weight": "auto"}, c_grid=[0.03, 0.1])
    assert "balanced" in classifier.recipe_
    assert any("finds few" in note and "pos" in note for note in classifier.notes_)


def test_a_class_with_fewer_rows_than_folds_is_named():
    rows = pd.concat([ROWS, pd.DataFrame({"text": ["quux corge"], "label": ["odd"]})])
    classifier = fitted(rows, **PLAIN, c=10)
    assert any("odd (1)" in note for note in classifier.notes_)
    assert list(classifier.predict(["awful", "quux corge", "superb"])) == ["neg", "odd", "pos"]
    assert classifier.cv_accuracy_ > 0.9


def test_a_best_c_at_the_edge_is_pointed_out():
    notes = fitted(reviews(200, shares=[0.7, 0.3]), **PLAIN, c_grid=[0.0001, 1]).notes_
    assert any("edge of c_grid" in note and "larger" in note for note in notes)


def test_a_best_c_at_the_edge_of_a_level_curve_is_not(monkeypatch):
    monkeypatch.setattr(Validation, "best", lambda self: self.grid[-1])
    classifier = fitted(reviews(200, noise=0.6), **PLAIN, c_grid=[1000, 1001])
    assert classifier.c_ == 1001 and classifier.cv_accuracy_ < 1
    assert not any("edge of c_grid" in note for note in classifier.notes_)


def test_fits_that_do_not_converge_are_named(monkeypatch):
    monkeypatch.setattr(dual, "_MAX_PASSES", 1)
    monkeypatch.setattr(newton, "_MAX_STEPS", 0)
    notes = fitted(ROWS, **PLAIN, c_grid=[1000], method="chi2").notes_
    assert "The fit of all terms at C=1000 did not converge on fold 1, 2, 3, 4, 5." in notes


@pytest.mark.parametrize("loss", ["svm", "logistic"])
@pytest.mark.parametrize("n_classes", [2, 12])
def test_probabilities_are_calibrated(loss, n_classes):
    rows, unseen = (reviews(1500, topics(n_classes), seed, noise=0.5) for seed in (0, 1))
    classifier = fitted(rows, **PLAIN, loss=loss, top_n_sweep=[])
    stated = classifier.predict_proba(unseen.text).max(axis=1).mean()
    assert stated == pytest.approx(classifier.score(unseen.text, unseen.label), abs=0.04)


@pytest.mark.parametrize("text", ["", "qqq zzz", "好"])
def test_a_text_with_no_known_term_gets_the_intercepts_answer(text):
    explanation = fitted(ROWS, **PLAIN | {"char_ngrams": 3}).explain(text)
    assert explanation.contributions == []
    assert explanation.score == explanation.intercept


def test_categories_are_terms():
    rows = ROWS.assign(colour=np.where(ROWS.label == "pos", "red", "blue"))
    classifier = fitted(rows, categorical=["colour"], top_n=2)
    assert names(classifier) == ["colour=blue", "colour=red"]
    assert list(
        classifier.predict(pd.DataFrame({"text": ["x", "x"], "colour": ["red", "blue"]}))
    ) == ["pos", "neg"]
    assert (
        classifier.explain(pd.Series({"text": "x", "colour": " RED"})).contributions[0][0]
        == "colour=red"
    )
    assert classifier.explain(pd.Series({"text": "x", "colour": "mauve"})).contributions == []


def test_an_experts_vocabulary(tmp_path):
    (tmp_path / "list.txt").write_text("\ufeffAwful\r\n\r\nNot  good\r\nsuperb\r\nunheard of\r\n")
    classifier = fitted(ROWS, vocabulary=tmp_path / "list.txt", weighting="binary")
    assert names(classifier) == ["awful", "superb", "not good"]
    assert any("'unheard of'" in note for note in classifier.notes_)


@pytest.mark.parametrize("architecture", ["cbow", "skipgram"])
def test_mean_word_vectors_classify(architecture):
    vectors = {"architecture": architecture, "dimensions": 20, "epochs": 30}
    classifier = fitted(ROWS, weighting="word2vec", word2vec=vectors)
    assert classifier.score(UNSEEN.text, UNSEEN.label) == pytest.approx(
        classifier.cv_accuracy_, abs=0.07
    )
    assert classifier.cv_accuracy_ > 0.7


def test_a_study_too_large_for_memory_is_refused_before_fitting(monkeypatch):
    monkeypatch.setattr("termwise.runtime.memory.memory_size", lambda: 100_000)
    with pytest.raises(TermwiseError, match=r"needs about .* vectorize\.min_df"):
        fitted(ROWS, **PLAIN)


def test_a_large_corpus_is_counted_one_way_at_a_time_with_the_same_results(monkeypatch):
    usual = fitted(ROWS, top_n=10, top_n_sweep=[10])
    monkeypatch.setattr(documents, "_LARGE_CORPUS", 0)
    large = fitted(ROWS, top_n=10, top_n_sweep=[10])
    assert large.top_n_.equals(usual.top_n_)
    assert large.top_terms().equals(usual.top_terms()) and len(usual.top_terms())
    assert np.array_equal(large.predict_proba(UNSEEN.text), usual.predict_proba(UNSEEN.text))
