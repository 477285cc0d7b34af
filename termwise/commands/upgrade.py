"""`termwise upgrade`: bring a project of an earlier release up to date."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from termwise.project.upgrade import upgrade_project
from termwise.project.workspace import project_root

EXAMPLE = "study"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="default: the project that you are in"
    )


def run(arguments: Namespace) -> None:
    print(*upgrade_project((arguments.folder or project_root()).expanduser().resolve()), sep="\n")
