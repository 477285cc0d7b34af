"""With only the libraries of light/pyproject.toml. `.ci/install` tries a real install of it."""

import sys
import tomllib

import pytest
from light_install import LIGHT, run_light
from projects import BIN, ROOT, run
from samples import fitted, reviews, tickets

pytestmark = pytest.mark.slow

WHOLE = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
COMMAND = "from termwise.commands.main import main; main()"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("light"), reviews(200)
    fitted(rows, categorical=["colour"], remove=["urls"], ignore=["waste"]).save(folder / "model")
    fitted(tickets(200)).save(folder / "tags")
    rows.loc[2, "text"], rows.loc[4, "text"] = "", 'two\nlines, "quoted" and awful café'
    rows.to_csv(folder / "new.csv", index=False)
    rows.to_csv(folder / "gbk.csv", index=False, encoding="gbk")
    rows.to_json(folder / "new.jsonl", orient="records", lines=True)
    rows.to_parquet(folder / "new.parquet")
    (folder / "spilled.csv").write_text("id,text,\n1,fine,\n,,\n2,good,but awful\n3,bad,\n")
    (folder / "letters").mkdir()
    for name in ["letters/a.txt", "letters/b.txt", "new.txt"]:
        (folder / name).write_text("awful café\n\nlovely\n", encoding="utf-8")
    return folder


def test_the_two_installs_are_declared_alike():
    assert LIGHT["version"] == WHOLE["version"] + "+light"
    for key in ["name", "license", "requires-python", "scripts"]:
        assert LIGHT[key] == WHOLE[key]
    extras = LIGHT["optional-dependencies"]
    assert {*LIGHT["dependencies"], *extras["formats"]} < set(WHOLE["dependencies"])
    assert extras["encoder"] == WHOLE["optional-dependencies"]["encoder"]


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("predict - --model tags", None),
        ("predict new.csv --model model", None),
        ("predict gbk.csv --encoding gbk --model model", None),
        ("predict spilled.csv --model model", None),
        ("predict new.jsonl --model model", None),
        ("predict new.txt --model model", None),
        ("predict letters --model model", None),
        ("predict new.parquet --model model", "formats"),
        ("explain awful --model model", None),
        ("export --model model", None),
    ],
)
def test_a_command_answers_as_in_the_whole_install(folder, line, extra):
    lines = "cue0x0 cue1x1\n慢\n"
    done = run_light(COMMAND, folder, *line.split(), extra=extra, input=lines)
    whole = run([BIN / "termwise", *line.split()], folder, input=lines)
    assert done.stdout.count("\n") > 2
    assert (done.stdout, done.stderr) == (whole.stdout, whole.stderr)


def test_a_loaded_model_answers_as_in_the_whole_install(folder, finished):
    code = f"""import termwise
rows = {{"text": ["An awful café", None, "cue0x0 cue1x1"], "colour": ["red", "blue", ""]}}
for path in ["model", "tags", "{ROOT}/tests/fixtures/model-v1", "{finished.root}"]:
    model = termwise.load(path)
    print(model.classes, model.predict(rows), model.predict_proba(rows).tolist())
    print(model.explain({{"text": "An awful café", "colour": "red"}}))
"""
    assert run_light(code, folder).stdout == run([sys.executable, "-c", code], folder).stdout != ""


def test_what_is_left_out_says_what_to_install(folder):
    done = run_light(COMMAND, folder, "predict", "new.parquet", "--model", "model", ok=False)
    assert "light[formats]" in done.stderr
    done = run_light(COMMAND, folder, "init", "study", "--data", "new.csv", ok=False)
    assert "`termwise init` needs the whole of termwise" in done.stderr
    code = "try: from termwise import TextClassifier\nexcept ImportError as e: print(e.__notes__)"
    done = run_light(code, folder)
    assert "TextClassifier needs the whole of termwise" in done.stdout
