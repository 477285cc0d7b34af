"""Folders and archives: which files are documents, and what their paths say."""

import io
import tarfile
import zipfile

import pandas as pd
import pytest

from termwise.readers.batches import Context
from termwise.readers.tables import stream_table

TRAIN = [("dull", "neg"), ("slow café", "neg"), ("fine", "pos")]
TEST = [("poor", "neg"), ("great", "pos")]
SPLIT_TREE = {
    "deposits/train/neg/1.txt": "dull",
    "deposits/train/neg/2.txt": "slow café".encode("cp1252"),
    "deposits/train/pos/2024/1": "\ufefffine\r\n",
    "deposits/test/neg/1.txt": "poor",
    "deposits/test/pos/1.txt": "great",
    "deposits/train/unsup/1.txt": "no label",
    "deposits/train/urls_pos.txt": "a list",
    "deposits/train/pos/.DS_Store": "junk",
    "deposits/train/.git/config": "junk",
    "deposits/train/pos/cover.png": "junk",
    "deposits/words.vocab": "a list",
    "deposits/README": "about",
    "__MACOSX/deposits/train/pos/1.txt": "junk",
}


def as_csv(rows, header="text,label"):
    return "\n".join([header, *map(",".join, rows)])


@pytest.fixture(params=["folder", "a.zip", "a.tar", "a.tar.gz"])
def pack(request, tmp_path, write):
    def pack(tree, name=request.param):
        # Backwards, since the order inside an archive must not matter.
        items = [(k, v.encode() if isinstance(v, str) else v) for k, v in reversed(tree.items())]
        path = tmp_path / name
        if name == "folder":
            for inner, content in items:
                write(f"folder/{inner}", content)
        elif name.endswith(".zip"):
            with zipfile.ZipFile(path, "w") as archive:
                for inner, content in items:
                    archive.writestr(inner, content)
        else:
            with tarfile.open(path, "w:gz" if name.endswith("gz") else "w") as archive:
                for inner, content in items:
                    member = tarfile.TarInfo(f"./{inner}" if inner[0] != "/" else inner)
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
        return path

    return pack


only_archives = pytest.mark.parametrize("pack", ["a.zip", "a.tar"], indirect=True)
only_tar = pytest.mark.parametrize("pack", ["a.tar"], indirect=True)


def test_class_folders_under_train_and_test(pack, load, pairs):
    corpus = load(pack(SPLIT_TREE))
    assert (pairs(corpus.train), pairs(corpus.test)) == (TRAIN, TEST)
    assert corpus.audit["classes"] == ["neg", "pos"]
    assert corpus.audit["dropped"] == {"with no label": 1}
    assert "Other files in the source, not read: 4." in corpus.audit["notes"]


def test_classes_may_be_named_like_splits(pack, read):
    tree = {"billing/1.txt": "a", "test/1.txt": "b", "training/1.txt": "c"}
    assert read(pack(tree)) == [("a", "billing"), ("b", "test"), ("c", "training")]


def test_train_and_test_tables(pack, load, pairs):
    tree = {
        "set/news_train.csv": as_csv(TRAIN[:2]),
        "set/dev.csv": as_csv(TRAIN[2:]),
        "set/Test.csv": as_csv([row[::-1] for row in TEST], "Label,Text"),
        "set/sample_submission.csv": "id,label\n1,neg",
        "set/notes.txt": "about",
    }
    corpus = load(pack(tree))
    assert (pairs(corpus.train), pairs(corpus.test)) == (TRAIN, TEST)
    assert "The 1 validation rows joined the training rows." in corpus.audit["notes"]


def test_fasttext_files_with_validation_as_the_test(pack, load, pairs):
    def lines(rows):
        return "".join(f"__label__{label} {text}\n" for text, label in rows)

    corpus = load(pack({"news.train": lines(TRAIN), "news.valid": lines(TEST)}))
    assert (pairs(corpus.train), pairs(corpus.test)) == (TRAIN, TEST)


def test_an_unlabelled_test_table_is_reported_and_replaced(pack, load):
    rows = [(f"text {i}", "ab"[i % 2]) for i in range(20)]
    path = pack({"train.csv": as_csv(rows), "test.csv": "id,text\n1,what\n2,which"})
    corpus = load(path, test_size=0.2)
    assert len(corpus.test.labels) == 4
    assert corpus.audit["dropped"] == {"with no label": 2}


def test_parts_of_one_table_are_joined(pack, read):
    assert read(pack({"part-0.csv": as_csv(TRAIN), "part-1.csv": as_csv(TEST)})) == TRAIN + TEST


def test_different_tables_are_refused(pack, refusal):
    assert "data.source" in refusal(pack({"a.csv": as_csv(TRAIN), "users.csv": "id,age\n1,30"}))


def test_a_flat_folder_streams_but_does_not_train(pack, refusal):
    path = pack({"a.txt": "one\ntwo", "b.txt": ""})
    assert list(stream_table(path, Context())) == [
        {"file": ["a.txt", "b.txt"], "text": ["one\ntwo", ""]}
    ]
    assert "a folder for each class" in refusal(path)


@only_archives
def test_a_lone_text_file_in_an_archive_is_a_table(pack, read):
    tree = {"Collection": "".join(f"{c}\t{t} it was\n" for t, c in TRAIN), "readme": "about"}
    assert read(pack(tree)) == [(f"{text} it was", label) for text, label in TRAIN]


@only_archives
@pytest.mark.parametrize("name", ["../out.txt", "pos/../../out.txt", "/out.txt", "..\\out.txt"])
def test_a_member_that_points_outside_is_refused(name, pack, refusal, tmp_path):
    path = pack({"neg/1.txt": "a", "pos/1.txt": "b", name: "c"})
    assert "points outside" in refusal(path)
    assert list(tmp_path.iterdir()) == [path]


@only_tar
def test_a_link_in_a_tar_is_followed_only_inside_it(pack, read, refusal):
    def linked(target):
        path = pack({"neg/1.txt": "a", "pos/1.txt": "b"})
        with tarfile.open(path, "a") as archive:
            link = tarfile.TarInfo("pos/2.txt")
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
        return path

    assert read(linked("1.txt")) == [("a", "neg"), ("b", "pos"), ("b", "pos")]
    assert "points outside" in refusal(linked("../../elsewhere.txt"))


@only_tar
@pytest.mark.parametrize("length", [2048, 2100, 2562])
def test_a_tar_cut_short_is_refused(length, pack, refusal):
    path = pack({"a/1.txt": "first", "b/1.txt": "second", "c/1.txt": "third"})
    path.write_bytes(path.read_bytes()[:length])
    assert "a.tar" in refusal(path)


def test_a_folder_that_links_to_itself_is_read_once(write, read):
    write("in/neg/1.txt", "a")
    folder = write("in/pos/1.txt", "b").parents[1]
    (folder / "pos" / "again").symlink_to(folder)
    assert read(folder) == [("a", "neg"), ("b", "pos")]


@only_archives
def test_parquet_member_is_read_from_the_archive_and_not_the_working_directory(
    pack, read, tmp_path, monkeypatch
):
    rows = pd.DataFrame(
        {"text": ["good one", "bad one", "good two", "bad two"], "label": [*"pnpn"]}
    )
    monkeypatch.chdir(tmp_path)
    rows.assign(text=rows.text + " decoy").to_parquet("rows.parquet")
    archive = pack({"rows.parquet": rows.to_parquet()})
    assert read(archive) == list(rows.itertuples(index=False, name=None))
