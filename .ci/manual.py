"""Run the manual's commands and Python examples in the current folder, as a new user would."""

import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page: str, language: str) -> str:
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


# The tutorial comes first, and the others go on in its project.
PAGES = ["tutorial", "scores", "outputs", "method", "commands", "terms", "parameters", "scale"]
shell = "".join(blocks(page, "sh") for page in PAGES)
subprocess.run(["bash", "-euo", "pipefail", "-c", shell], check=True)
subprocess.run([sys.executable, "-c", blocks("commands", "python")], cwd="study", check=True)
for page in ["python", "labels"]:
    subprocess.run([sys.executable, "-c", blocks(page, "python")], check=True)
