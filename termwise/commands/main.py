"""The `termwise` command. Each module beside this one adds its arguments, and runs."""

import argparse
import gc
import os
import sys
from importlib import import_module

from termwise.errors import TermwiseError, exit_on_error, is_light_install, needs_whole_install

# Only the module that is asked for is imported, so a command pays for no other's libraries.
COMMANDS = {
    "init": "start a study of your own data",
    "upgrade": "bring a project of an earlier release up to date",
    "dvc": "run DVC in termwise's environment, activated or not",
    "predict": "label new texts",
    "explain": "show why a text gets its label",
    "terms": "list the top terms, or look one up",
    "keywords": "list keywords that find a class",
    "evaluate": "score the model on a labelled file",
    "compare": "compare two commits or experiments",
    "similar": "list a word's nearest words by Word2Vec",
    "export": "write the model's features and weights",
    "figures": "write the figures as SVG or PDF",
}
_LIGHT = ("predict", "explain", "export")  # these read nothing of a project but its model


def main() -> None:
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads is all that we'd use
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    name, rest = _top_parser().parse_args(sys.argv[1:2]).command, sys.argv[2:]
    with exit_on_error():
        if name not in _LIGHT and is_light_install():
            raise TermwiseError(needs_whole_install(f"`termwise {name}`"))
        command = import_module(f"termwise.commands.{name}")
        if name == "dvc":  # DVC's own arguments, `--help` among them, are not ours to parse
            arguments = argparse.Namespace(rest=rest)
        else:
            parser = argparse.ArgumentParser(
                prog=f"termwise {name}",
                description=COMMANDS[name][0].upper() + COMMANDS[name][1:] + ".",
                epilog=f"example:\n  termwise {name} {command.EXAMPLE}",
                formatter_class=argparse.RawDescriptionHelpFormatter,
            )
            command.add_arguments(parser)
            arguments = parser.parse_args(rest)
        try:
            command.run(arguments)
            sys.stdout.flush()
        except BrokenPipeError:  # `| head` has seen enough
            pass
    os._exit(0)  # tidying up numba's objects would take a tenth of a short command's time


def _top_parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="termwise", description="Explainable text classification.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    return top
