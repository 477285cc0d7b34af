"""Which version of the template a project follows. Read without a YAML parser, for any install."""

import re
from pathlib import Path

from termwise.runtime.files import read_text_or_empty

# Raise it, here and in dvc.yaml, with the first change of the template after a release.
# docs/design.md lists the other steps.
TEMPLATE_VERSION = 3


def read_template_version(root: Path) -> int | None:
    """Return the version of the project in `root`, or None if it has no termwise pipeline."""
    pipeline = read_text_or_empty(root / "dvc.yaml")
    if match := re.search(r"termwise_template['\"]?: *(\d+)", pipeline):
        return int(match[1])
    if "stages.check" not in pipeline:
        return None
    return 2 if "data/fingerprints/" in pipeline else 1  # these two state no version


def describe_version_mismatch(root: Path) -> str | None:
    """Return the message for a project whose pipeline this release cannot run, if it is one."""
    version = read_template_version(root) or TEMPLATE_VERSION
    if version < TEMPLATE_VERSION:
        return "this project was made by an earlier release: run `termwise upgrade`"
    if version > TEMPLATE_VERSION:
        return (
            f"dvc.yaml has termwise_template {version}, and this release supports up to"
            f" {TEMPLATE_VERSION}: install a later release of termwise"
        )
    return None
