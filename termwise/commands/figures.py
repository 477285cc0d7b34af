"""`termwise figures`: the study's figures in a form that scales, for a paper or slides."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from termwise.commands.arguments import add_model
from termwise.errors import TermwiseError
from termwise.project.workspace import model_path, study_behind
from termwise.runtime.files import write_text

EXAMPLE = "--format pdf"


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser, with_json=False)
    parser.add_argument("--format", choices=["svg", "pdf", "png"], default="svg")
    parser.add_argument(
        "--output", type=Path, help="a folder (default: plots/figures, which git ignores)"
    )


def run(arguments: Namespace) -> None:
    from termwise.presentation.figures.gallery import FIGURES
    from termwise.presentation.outputs import write_figures

    study = study_behind(model_path(arguments.model))
    if not study or not study.folder:
        raise TermwiseError(
            "figures need the study's results beside its model: run `dvc pull` or `dvc repro` in"
            " its project"
        )
    findings = study.findings
    names = [name for name in FIGURES if name != "learning" or findings["learning"]["curve"]]
    folder = arguments.output or study.folder / "plots" / "figures"
    if not arguments.output:
        write_text(folder / ".gitignore", "# Some of these figures name terms.\n*\n")
    print(*write_figures(folder, names, findings, study.audit, arguments.format), sep="\n")
