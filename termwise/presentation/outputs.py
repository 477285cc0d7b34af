"""Write all that is shown of a study into one folder."""

from collections.abc import Iterable
from pathlib import Path

from termwise.dataset.audit import Audit
from termwise.findings import Findings
from termwise.presentation.figures.gallery import FileFormat, render_figure
from termwise.presentation.page.report import report
from termwise.presentation.summary import summary
from termwise.presentation.tables import write_tables
from termwise.runtime.files import write_bytes, write_text

_STAGE_FIGURES = [
    "c_accuracy",
    "c_weights",
    "top_n",
    "chi2",
    "confusion",
    "top_terms",
    "chi2_weight",
]


def present(folder: Path, findings: Findings, audit: Audit, source: str = "") -> str:
    """Write everything, and return the lines that end a run."""
    return summary(findings, audit, write_outputs(folder, findings, audit, source))


def write_outputs(folder: Path, findings: Findings, audit: Audit, source: str = "") -> Path:
    """Write the tables, the figures and the report, and return the report's path."""
    write_tables(folder, findings)
    write_text(page := folder / "report.html", report(findings, audit, source))
    write_figures(folder, _STAGE_FIGURES, findings, audit, "png")
    return page


def write_figures(
    output_directory: Path,
    names: Iterable[str],
    findings: Findings,
    audit: Audit,
    file_format: FileFormat,
) -> list[Path]:
    """Write one file for each of the figures `names`, and return their paths."""
    paths = {name: output_directory / f"{name}.{file_format}" for name in names}
    for name, path in paths.items():
        write_bytes(path, render_figure(name, findings, audit, file_format))
    return list(paths.values())
