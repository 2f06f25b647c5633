"""A chart: one Vega-Lite spec and one table, drawn alike in a page, a file or a notebook."""

from dataclasses import dataclass
from os import PathLike
from textwrap import wrap

import polars as pl

from topicdrift.analysis.export import check_table_file, replacing, write_table
from topicdrift.report.charts.style import CONFIG, ROOM, Spec
from topicdrift.runtime.progress import printable

FORMATS = (".svg", ".png", ".pdf", ".csv")
_WIDTH = 880
_PNG_SCALE = 2.5  # 300 dots an inch across a journal's page


@dataclass(frozen=True, eq=False, repr=False)
class Chart:
    """`design` is a Vega-Lite spec without data, width or style; `note` says how to read it."""

    title: str
    design: Spec
    data: pl.DataFrame
    note: str = ""

    @property
    def spec(self) -> Spec:
        """The complete Vega-Lite spec, with its data."""
        # SVG is XML, which forbids control characters.
        rows = [
            {
                name: printable(value) if isinstance(value, str) else value
                for name, value in row.items()
            }
            for row in self.data.iter_rows(named=True)
        ]
        return {
            "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
            **_sized(self.design, _WIDTH),
            "title": {
                "text": printable(self.title),
                "subtitle": wrap(printable(self.note), 150),
                "limit": _WIDTH,
            },
            "config": CONFIG,
            "padding": 12,
            "data": {"values": rows},
        }

    def save(self, *paths: str | PathLike[str]) -> None:
        """Write the chart to files.

        Parameters
        ----------
        *paths : path
            Each suffix names a format: .svg, .png, .pdf, or .csv for the chart's data.

        Examples
        --------
        >>> model.chart("prevalence").save("prevalence.svg", "prevalence.csv")
        """
        import vl_convert

        svg = ""
        for path in [check_table_file(path, FORMATS) for path in paths]:
            suffix = path.suffix.lower()
            if suffix == ".csv":
                write_table(self.data, path)
                continue
            svg = svg or self._repr_svg_()
            with replacing(path) as file:
                if suffix == ".png":
                    file.write(vl_convert.svg_to_png(svg, scale=_PNG_SCALE))
                else:
                    file.write(vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else svg.encode())

    def _repr_svg_(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self.spec, allowed_base_urls=[])

    def __repr__(self) -> str:
        return f"<Chart {self.title!r}>"


def _sized(design: Spec, room: int) -> Spec:
    """Fit a design to a width. `sized` in assets/figure.js does the same in a page."""
    spec = {**design, "params": [{"name": ROOM, "value": room}, *design.get("params", [])]}
    if "facet" in design:
        columns = max(design["usermeta"].get("fewest", 1), room // design["usermeta"]["narrowest"])
        panel = {**design["spec"], "width": room // columns - design["usermeta"]["margin"]}
        return {**spec, "columns": columns, "spec": panel}
    if "width" in design:
        return spec
    return {**spec, "width": room, "autosize": {"type": "fit-x", "contains": "padding"}}
