"""Writing the report."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from topicdrift.analysis.export import check_table_file
from topicdrift.report.findings import Findings
from topicdrift.report.gallery import write_figures
from topicdrift.report.pages.content import page_content
from topicdrift.report.pages.shell import write_page
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import progress

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_SCRIPTS = (
    *("model", "trends", "group-model", "words", "query"),
    *("quotes", "events", "overview", "topics", "search", "changes", "groups", "group"),
    *("topic-groups", "topic", "methods", "app"),
)


def write_report(
    fitted: Fitted,
    path: str | PathLike[str],
    *,
    excerpts: bool = True,
    figures: str | PathLike[str] | None = None,
) -> Path:
    """Write the page, and each chart into the folder `figures` if one is named."""
    path = check_table_file(path, (".html", ".htm"))
    folder = None if figures is None else Path(figures).expanduser()
    if folder is not None and folder.exists() and not folder.is_dir():
        raise TopicdriftError(f"{folder} is a file. Name a folder for the figures.")
    findings = Findings(fitted)
    with progress("Writing the report", None):
        data = page_content(findings, excerpts=excerpts)
        write_page(path, title=data["title"], data=data, scripts=_SCRIPTS, styles=["report.css"])
    if folder is not None:
        write_figures(findings, folder)
    return path
