"""The methods of a model that draw: the report, and single charts for notebooks."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from topicdrift.runtime.forks import needs_polars

if TYPE_CHECKING:
    import polars as pl

    from topicdrift.analysis.studies.changes import Window
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.report.charts.chart import Chart


class Display:
    """A mixin for a class that has a fitted state."""

    if TYPE_CHECKING:

        @property
        def _fitted(self) -> Fitted: ...

    @needs_polars
    def report(
        self,
        out: str | PathLike[str] = "report.html",
        *,
        figures: str | PathLike[str] | None = None,
        excerpts: bool = True,
    ) -> Path:
        """Write one self-contained HTML page about the model.

        Parameters
        ----------
        out : path, default "report.html"
            The file to write.
        figures : path, optional
            A folder that gets each chart as SVG, PNG and PDF, with its data as CSV.
        excerpts : bool, default True
            False leaves the documents' text out of the page.

        Returns
        -------
        pathlib.Path
            The page's path.

        Examples
        --------
        >>> model.report("speeches.html").name
        'speeches.html'
        """
        from topicdrift.report.pages.topics_page import write_report

        return write_report(self._fitted, out, excerpts=excerpts, figures=figures)

    @needs_polars
    def chart(
        self,
        name: str,
        *,
        topic: int | None = None,
        groups: Sequence[str] | None = None,
        story: int | None = None,
    ) -> Chart:
        """Return one of the report's charts.

        Parameters
        ----------
        name : str
            Of the whole model: "prevalence", "lifelines", "documents" or "groups".
            Of one topic: "share", "words", "wording" or "comparison".
            Of stories: "stories", a timeline of the strongest, or "story", one's documents by date.
        topic : int, optional
            The topic's id, for a chart of one topic, or to narrow "stories" to it.
        groups : list of str, optional
            Those that "groups", "wording" and "comparison" show.
        story : int, optional
            The story's id, for "story".

        Returns
        -------
        Chart
            It displays in a notebook. `data` is its table, `spec` its Vega-Lite spec, and
            `save(*paths)` writes .svg, .png, .pdf or .csv files.

        Examples
        --------
        >>> model.chart("share", topic=0).save("share.svg", "share.csv")
        """
        from topicdrift.report.findings import Findings
        from topicdrift.report.gallery import named_chart

        return named_chart(Findings(self._fitted), name, topic, groups, story)

    def _draw_effects(
        self, path: Path, table: pl.DataFrame, formula: str, cluster: str | None, whole: bool
    ) -> None:
        from topicdrift.report.gallery import effects_figure

        effects_figure(self._fitted, table, formula, cluster, whole=whole).save(path)

    def _draw_frequency(self, path: Path, table: pl.DataFrame) -> None:
        from topicdrift.report.gallery import frequency_figure

        frequency_figure(self._fitted, table).save(path)

    def _draw_changes(self, path: Path, table: pl.DataFrame, *windows: Window) -> None:
        from topicdrift.report.gallery import changes_figure

        changes_figure(self._fitted, table, *windows).save(path)
