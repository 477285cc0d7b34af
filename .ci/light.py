"""Install as docs/deploy.md says, and hold the light install to the whole one's answers.

Run `light.py WHEEL` with the whole install, beside sentences.csv and the project `second`.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[1] / "docs/deploy.md").read_text(encoding="utf-8")
MOST_MEGABYTES = 400
ANSWERS = """
import csv, termwise
model = termwise.load("../second")
texts = [row["text"] for row in csv.DictReader(open("../sentences.csv", encoding="utf-8"))]
print(model.predict(texts).tolist(), model.predict_proba(texts).tolist(), model.explain(texts[0]))
"""


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd="deployed", encoding="utf-8")


def answers(environment: Path) -> list[str]:
    python, termwise = environment / "bin/python", environment / "bin/termwise"
    return [
        output(python, "-c", ANSWERS),
        output(python, "-c", "".join(blocks("python"))),
        output(termwise, "predict", "../sentences.csv", "--model", "model"),
        output(termwise, "explain", "A warm, funny film.", "--model", "model"),
    ]


Path("deployed").mkdir()
shutil.copyfile("second/data/model", "deployed/model")
example, install = blocks("sh")
install = install.replace("./termwise/light", str(Path(sys.argv[1]).resolve()))
print(output("bash", "-euo", "pipefail", "-c", install + example))

light = Path("deployed/env").resolve()
if answers(light) != answers(Path(sys.prefix)):
    sys.exit("The light install and the whole one give different answers.")
megabytes = int(output("du", "--summarize", "--block-size=MB", light).split("MB")[0])
print(f"The light install takes {megabytes} MB.")
if megabytes >= MOST_MEGABYTES:
    sys.exit(f"It must stay under {MOST_MEGABYTES} MB.")
