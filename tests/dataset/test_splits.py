"""Row order, groups, folds and the test split."""

import os
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import KFold

from termwise.dataset.groups import hash_texts, link_groups
from termwise.dataset.rows import Rows, content_order
from termwise.dataset.splits import assign_folds
from termwise.errors import DamagedFile, TermwiseError
from termwise.params import CvParams


def make_rows(texts, labels, categories=None, groups=None):
    hashes, n_rows = hash_texts(texts), len(texts)
    groups, positions = link_groups(hashes, groups or [""] * n_rows), np.arange(1, n_rows + 1)
    rows = Rows(texts, list(labels), categories or {}, groups, positions, np.zeros(n_rows, bool))
    return rows.take(content_order(rows, hashes))


def distinct(labels, groups=None):
    return make_rows([f"text {i}" for i in range(len(labels))], labels, None, groups)


def as_csv(rows, header="text,label"):
    return "\n".join([header, *map(",".join, rows)])


def straddlers(groups, parts):
    return len(set(zip(groups, parts, strict=True))) - len(set(groups))


def test_repeats_differ_only_in_case_spacing_and_composition():
    same = ["Résumé ok", " RÉSUMÉ\u00a0 OK\n", "re\u0301sume\u0301 ok"], ["a b", "A\tB", "a\u2003b"]
    rows = make_rows([*same[0], *same[1], "resume ok", "a b!"], ["x"] * 8)
    groups = rows.groups[rows.positions.argsort()].tolist()
    assert [groups.index(group) for group in groups] == [0, 0, 0, 3, 3, 3, 6, 7]


def test_groups_are_the_connected_components_of_texts_and_values():
    rng = np.random.default_rng(0)
    texts, values = rng.integers(300, size=(2, 250))
    _, expected = connected_components(coo_array((np.ones(250), (texts, 300 + values)), (600, 600)))
    rows = make_rows(list(map(str, texts)), ["x"] * 250, None, list(map(str, values)))
    expected = expected[texts][rows.positions - 1]
    assert straddlers(expected, rows.groups) == straddlers(rows.groups, expected) == 0


def test_an_empty_group_value_links_nothing():
    assert len(set(distinct(["x"] * 3, ["", " ", ""]).groups)) == 3


@pytest.mark.parametrize("counts", [[50, 50], [97, 13, 3], [2] * 30, [1] * 5, [7, 7, 7, 1]])
def test_folds_are_stratified_to_within_a_row(counts):
    rows = distinct([f"c{c}" for c, n in enumerate(counts) for _ in range(n)])
    folds = assign_folds(rows, CvParams(), 0)
    assert np.ptp(np.bincount(folds, minlength=5)) <= 1
    for label in set(rows.labels):
        assert np.ptp(np.bincount(folds[np.array(rows.labels) == label], minlength=5)) <= 1
    assert (folds != assign_folds(rows, CvParams(), 1)).any() or max(counts) == 1


@pytest.mark.parametrize("sizes", [[150] * 3 + [1] * 550, [2] * 3000, [*range(1, 45)]])
def test_folds_are_balanced_around_groups(sizes):
    groups = [str(group) for group, size in enumerate(sizes) for _ in range(size)]
    rows = distinct(random.Random(0).choices("aab", k=len(groups)), groups)
    folds = assign_folds(rows, CvParams(), 0)
    assert straddlers(rows.groups, folds) == 0
    for label in "ab":
        counts = np.bincount(folds[np.array(rows.labels) == label])
        assert counts == pytest.approx(np.full(5, counts.mean()), rel=0.1)


@pytest.mark.parametrize("seed", range(20))
def test_no_fold_is_empty_with_barely_enough_groups(seed):
    rng = random.Random(seed)
    groups = [str(group) for group in range(5) for _ in range(rng.choice([1, 2, 30]))]
    rows = distinct(rng.choices("abc", k=len(groups)), groups)
    assert set(assign_folds(rows, CvParams(), seed)) == set(range(5))


def test_fewer_groups_than_folds_is_refused():
    with pytest.raises(TermwiseError, match=r"cv\.folds"):
        assign_folds(distinct(list("ababab"), list("112233")), CvParams(), 0)


@pytest.mark.parametrize(("n_rows", "n_folds"), [(400, 5), (23, 5), (10, 3)])
def test_folds_as_given_are_those_of_kfold(n_rows, n_folds):
    rows = distinct(["x"] * n_rows)
    folds = assign_folds(rows, CvParams(folds=n_folds, order="as_given"), 0)
    for fold, (_, held_out) in enumerate(KFold(n_folds).split(range(n_rows))):
        assert sorted(rows.positions[folds == fold] - 1) == held_out.tolist()


def test_a_repeat_as_given_follows_its_first_row():
    rows = make_rows(list("abcdeA"), ["x"] * 6)
    folds = assign_folds(rows, CvParams(folds=3, order="as_given"), 0)
    assert folds[rows.positions.argsort()].tolist() == [0, 0, 1, 1, 2, 0]
    with pytest.raises(TermwiseError, match=r"cv\.order"):
        assign_folds(make_rows(list("abab"), ["x"] * 4), CvParams(folds=2, order="as_given"), 0)


def test_our_split_is_stratified_and_leaves_each_class_training_rows(write, load):
    labels = ["b"] * 100 + ["a"] * 50 + ["rare"]
    path = write("a.csv", as_csv((f"text {i}", label) for i, label in enumerate(labels)))
    assert Counter(load(path, test_size=0.2).test.labels) == {"b": 20, "a": 10}
    assert load(path, test_size=0.999).audit["classes"] == ["a", "b", "rare"]
    assert load(path, 1, test_size=0.2).test.texts != load(path, 2, test_size=0.2).test.texts


def test_shuffling_the_source_changes_only_positions(write, load):
    rng = random.Random(0)
    rows = [
        (f"{rng.choice('tT')} {rng.randrange(150)}", rng.choice("aAb"), str(rng.randrange(900)))
        for _ in range(200)
    ]
    results = []
    for _ in range(2):
        rng.shuffle(rows)
        path = write("a.csv", as_csv(rows, "text,label,user"))
        corpus = load(path, test_size=0.3, group="user", categorical="user")
        train, test = corpus.train, corpus.test
        assert [rows[p - 1][0] for p in train.positions] == train.texts
        assert not {text.lower() for text in train.texts} & {text.lower() for text in test.texts}
        assert not set(train.categories["user"]) & set(test.categories["user"])
        folds = assign_folds(train, CvParams(), 0).tolist()
        results.append([train.texts, train.labels, train.categories, folds, test.texts])
        results[-1].append(corpus.audit)

        again = make_rows(
            train.texts[::-1], train.labels[::-1], None, train.categories["user"][::-1]
        )
        assert (again.texts, again.groups.tolist()) == (train.texts, train.groups.tolist())
    assert results[0] == results[1]


def test_supplied_test_rows_decide_nothing(write, load, tmp_path):
    train = [(f"text {i}", ["Pos", "neg"][i % 2], f"u{i}", "train") for i in range(10)]
    files = []
    for test in (
        [("new", "Pos", "v", "test")] * 20,
        [(f"TEXT {i % 3}", "pos", "u7", "test") for i in range(19)] + [("x", "odd", "", "test")],
    ):
        corpus = load(write("a.csv", as_csv(test + train, "text,label,user,split")), group="user")
        corpus.train.save(tmp_path / "train.parquet")
        files.append((tmp_path / "train.parquet").read_bytes())
    assert files[0] == files[1]
    assert set(corpus.test.labels) == {"Pos", "odd"}


@pytest.mark.parametrize("n_rows", [0, 3, 5000])
def test_rows_come_back_from_their_file(n_rows, tmp_path):
    cells = [f" é{i} " for i in range(n_rows)]
    rows = make_rows(cells, cells, {"label": cells})
    rows.seen[::3] = True
    rows.save(path := tmp_path / "rows.parquet")
    back = Rows.load(path)
    assert back.texts == rows.texts == pq.read_table(path)["text"].to_pylist()
    assert back.categories == {"label": back.labels}
    for name in ("groups", "positions", "seen"):
        np.testing.assert_array_equal(getattr(back, name), getattr(rows, name), strict=True)


def test_texts_are_read_when_first_used(tmp_path):
    make_rows(["a long and telling text", "two"], ["a", "b"]).save(path := tmp_path / "rows")
    path.write_bytes(path.read_bytes().replace(b"telling", b"damaged"))
    rows = Rows.load(path).take(np.array([1, 0]))
    assert sorted(rows.labels) == ["a", "b"]
    with pytest.raises(DamagedFile):
        list(rows.texts)


def test_a_new_process_writes_the_same_file_without_heavy_imports(write, tmp_path):
    source = write(
        "a.csv", as_csv([(f"t {i}", "ab"[i % 2], str(i % 9)) for i in range(50)], "text,label,g")
    )
    script = """
import sys
from termwise.dataset.load import DataParams, load_corpus
from termwise.dataset.rows import Path, Rows
load_corpus(DataParams(source=sys.argv[1], group="g"), 0).train.save(Path(sys.argv[2]))
list(Rows.load(Path(sys.argv[2])).texts)
load_corpus(DataParams(source=sys.argv[2]), 0)
assert not {"pandas", "sklearn", "pooch", "python_calamine"} & set(sys.modules)
"""
    paths = [tmp_path / f"{hash_seed}.parquet" for hash_seed in "12"]
    for path in paths:
        env = os.environ | {"PYTHONHASHSEED": path.stem}
        subprocess.run([sys.executable, "-c", script, source, path], check=True, env=env)
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_text_that_every_group_repeats_does_not_fuse_them(write, load):
    rows = [
        (f"text {i}" if i >= 10 else "Thanks", "ab"[i // 10 % 2], f"shop {i % 10}")
        for i in range(200)
    ]
    path = write("a.csv", "text,label,shop\n" + "\n".join(map(",".join, rows)))
    corpus = load(path, label="label", group="shop", test_size=0.2, categorical=["shop"])
    assert corpus.audit["dropped"] == {"repeating a text of another data.group": 9}
    assert [len(set(side.categories["shop"])) for side in (corpus.train, corpus.test)] == [8, 2]


def test_classes_that_are_numbers_sort_as_numbers(write, load):
    path = write("a.csv", as_csv((f"text {i}", ["10", "2", "-1"][i % 3]) for i in range(30)))
    assert load(path).audit["classes"] == ["-1", "2", "10"]
