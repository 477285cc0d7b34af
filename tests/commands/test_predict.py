"""`termwise predict`, with a model that the Python API saved."""

import io
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from projects import BIN
from samples import fitted, reviews

pytestmark = pytest.mark.slow


def table(done):
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout), keep_default_na=False)


@pytest.fixture(scope="module")
def classifier():
    return fitted(reviews(300))


@pytest.fixture
def command(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    return [BIN / "termwise", "predict", "--model", tmp_path / "model"]


@pytest.fixture
def predict(command):
    def predict(*arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        return subprocess.run([*command, *arguments], encoding="utf-8", timeout=120, **streams)

    return predict


@pytest.mark.parametrize("name", ["new.csv", "new.parquet", "new.jsonl"])
def test_rows_and_columns_are_kept(predict, classifier, tmp_path, name):
    rows = reviews(5000, seed=3)[["colour", "text"]]
    rows.loc[2, "text"], rows.loc[4, "text"] = "", 'two\nlines, "quoted" and awful'
    rows.to_csv(tmp_path / "new.csv", index=False)
    rows.to_parquet(tmp_path / "new.parquet")
    rows.to_json(tmp_path / "new.jsonl", orient="records", lines=True)
    out = table(predict(tmp_path / name))
    assert out[["colour", "text"]].values.tolist() == rows.values.tolist()
    assert list(out.prediction) == list(classifier.predict(rows.text))
    expected = classifier.predict_proba(rows.text).max(axis=1)
    np.testing.assert_allclose(out.probability, expected, atol=1e-4)
    assert list(out.note[1:3]) == ["", "no known term"]


def test_lines_are_read_and_an_answer_can_be_unsure(predict):
    done = predict("-", "--threshold", "0.9", input="awful waste, boring\r\n\n=superb lovely great")
    assert list(table(done).prediction) == ["neg", "unsure", "pos"]
    assert table(done).text[2] == "'=superb lovely great"
    assert "no known term: 1" in done.stderr


def test_the_likeliest_classes_and_one_named_unsure(predict, tmp_path):
    rows = reviews(300)
    rows.loc[rows.text.str.contains("boring"), "label"] = "unsure"
    (classifier := fitted(rows)).save(tmp_path / "model")
    out = table(predict("-", "--top", "5", "--threshold", "0.8", input="boring boring\n\n"))
    assert list(out.prediction) == ["unsure", ""]
    probabilities = classifier.predict_proba(["boring boring"])[0]
    assert list(out.columns[3:]) == [
        "prediction_2",
        "probability_2",
        "prediction_3",
        "probability_3",
        "note",
    ]
    assert out.prediction_3[0] == classifier.classes_[probabilities.argmin()]
    assert out.probability_2[0] == pytest.approx(np.median(probabilities), abs=1e-4)


def test_a_carriage_return_cannot_start_a_row(predict, tmp_path):
    pd.DataFrame({"text": ["awful\r=1+1"]}).to_parquet(tmp_path / "new.parquet")
    assert len(table(predict(tmp_path / "new.parquet"))) == 1


def test_a_pipe_is_answered_before_it_closes(command):
    with subprocess.Popen([*command, "-", "--json"], stdin=-1, stdout=-1) as process:
        process.stdin.write(b"=awful\n")
        process.stdin.flush()
        answer = json.loads(process.stdout.readline())
        assert (answer["text"], answer["prediction"]) == ("=awful", "neg")


def test_new_categories_are_counted(predict, write, tmp_path):
    fitted(reviews(100), categorical=["colour"]).save(tmp_path / "model")
    done = predict(write("new.csv", "Text,Colour\nawful,red\nawful,mauve\nawful,\n"))
    assert "not seen: 1" in done.stderr
    assert table(done).probability[1] == table(done).probability[2]


def test_a_file_without_a_header_loses_no_row(predict, write):
    path = write("new.csv", "101,an awful boring waste\n102,a superb lovely film\n103,it was awful")
    assert list(table(predict(path)).prediction) == ["neg", "pos", "neg"]


def test_flags_settle_how_a_file_is_read_and_notes_are_passed_on(predict, write):
    path = write("new.txt", "Export\nid~said\n1~awful café\n".encode("cp850"))
    done = predict(path, "--encoding=cp850", "--delimiter=~", "--header=2", "--text=said")
    assert list(table(done).said) == ["awful café"]
    assert "taken for a title: 1" in done.stderr
    assert "--header cannot be" in predict(path, "--header=maybe").stderr


def test_texts_that_spilled_into_unnamed_columns_are_counted(predict, write):
    done = predict(write("new.csv", "id,text,\n1,fine,\n2,good,but awful\n3,bad,\n"))
    assert "unnamed columns, which were not read: 1." in done.stderr


def test_standard_input_is_never_garbled(predict, write):
    with write("new.txt", "fine\ncafé\n".encode("cp1252")).open() as lines:
        assert "line 2, is not utf-8 text: set --encoding" in predict("-", stdin=lines).stderr


def test_its_own_output_is_not_read(predict, write):
    path = write("a.txt", "awful\n")
    with path.open("a") as output:
        assert "write it somewhere else" in predict(path, stdout=output).stderr
    assert path.read_text() == "awful\n"
