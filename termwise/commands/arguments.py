"""The arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_model(parser: ArgumentParser, *, with_json: bool = True) -> None:
    parser.add_argument(
        "--model", type=Path, help="a model file or a project (default: the one that you are in)"
    )
    if with_json:
        parser.add_argument("--json", action="store_true", help="write JSON, for scripts")


def add_length(parser: ArgumentParser, default: int) -> None:
    parser.add_argument(
        "-n", type=count, default=default, help=f"how many to list (default: {default})"
    )


def share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) > 1:
        raise ArgumentTypeError("use a number from 0 to 1")
    return float(text)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("use a whole number from 1")
    return int(text)
