"""A reloaded model equals the fitted one, for every combination of feature blocks."""

from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from projects import Project
from samples import fitted, questions

from termwise import TextClassifier, load
from termwise.features.blocks import BLOCKS

SMALL_GRID = {"c_grid": [1], "top_n_sweep": [], "folds": 2}
VOCABULARY_BY_BLOCK = {
    "WordBlock": ["why", "delighted", "frustrating"],
    "CharacterBlock": ["‹ing␣›", "‹␣dis›"],
    "LevelBlock": ["channel=web", "channel=phone"],
    "StemBlock": ["impress*", "disappoint*"],
    "MarkBlock": ["[START] why"],
}


def make_rows(row_count, seed):
    rows = questions(row_count, seed)
    is_web = np.random.default_rng(seed).random(row_count) < 0.2 + 0.6 * (rows.label == "praise")
    return rows.assign(channel=np.where(is_web, "web", "phone"))


def get_block_names(classifier):
    return [type(block).__name__ for block in classifier.model_.features.blocks]


def assert_round_trip(classifier, path):
    classifier.save(path)
    reloaded, new_rows = TextClassifier.load(path), make_rows(50, seed=99).drop(columns="label")
    assert np.array_equal(reloaded.predict_proba(new_rows), classifier.predict_proba(new_rows))
    assert reloaded.explain(new_rows.iloc[0]) == classifier.explain(new_rows.iloc[0])
    columns = np.arange(classifier.n_terms_)
    assert reloaded.model_.features.names(columns) == classifier.model_.features.names(columns)


@pytest.mark.parametrize("is_used", list(product([False, True], repeat=len(BLOCKS)))[1:])
def test_every_subset_of_blocks_survives_saving(is_used, tmp_path):
    names = [block.__name__ for block, used in zip(BLOCKS, is_used, strict=True) if used]
    terms = [term for name in reversed(names) for term in VOCABULARY_BY_BLOCK[name]]
    (tmp_path / "terms.txt").write_text("\n".join(terms), encoding="utf-8")
    params = {"categorical": ["channel"]} if "LevelBlock" in names else {}
    classifier = fitted(
        make_rows(120, 0), vocabulary=tmp_path / "terms.txt", **params, **SMALL_GRID
    )
    assert get_block_names(classifier) == names
    assert_round_trip(classifier, tmp_path / "model")


@pytest.mark.slow
@settings(max_examples=25)
@example(marks=True, char_ngrams=0, categorical=["channel"], top_n=10, class_count=3, seed=0)
@given(
    marks=st.booleans(),
    char_ngrams=st.sampled_from([0, 3]),
    categorical=st.sampled_from([[], ["channel"]]),
    top_n=st.just("all") | st.integers(1, 40),
    class_count=st.sampled_from([2, 3]),
    seed=st.integers(0, 10),
)
def test_selected_features_survive_saving(tmp_path, class_count, seed, **params):
    rows = make_rows(200, seed)
    if class_count == 2:
        rows["label"] = rows.label.replace("complaint", "question")
    assert_round_trip(fitted(rows, text="text", **params, **SMALL_GRID), tmp_path / "model")


@pytest.mark.dvc
def test_pipeline_saves_the_estimators_model_with_stems_and_marks(tmp_path):
    """Each stage reloads its inputs, so the column order must also survive between stages."""
    rows = questions(300)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    project = Project.init(tmp_path / "study", "--data", tmp_path / "rows.csv")
    project.set({"top_n": 10, "vectorize.marks": True, "data.test_size": 0})
    project.stages_together()
    classifier = fitted(rows, top_n=10, marks=True, char_ngrams=0, c_grid=[0.3, 3], folds=2)
    assert get_block_names(classifier) == ["WordBlock", "StemBlock", "MarkBlock"]
    (project.root / "data/model").rename(tmp_path / "model")
    new_rows = questions(100, seed=1)
    probabilities = load(tmp_path / "model").predict_proba(new_rows.text)
    assert np.array_equal(probabilities, classifier.predict_proba(new_rows.text))
    assert classifier.score(new_rows.text, new_rows.label) > 0.9
