"""A chart: one Vega-Lite spec and one table, drawn alike in a page, a file or a notebook."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from textwrap import wrap
from xml.etree import ElementTree

import polars as pl

from topicdrift.analysis.export import check_table_file, replacing, write_table
from topicdrift.report.charts.renderer import to_svg
from topicdrift.report.charts.style import CONFIG, ROOM, WIDTH, Spec
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import notice, printable

FORMATS = (".svg", ".png", ".pdf", ".csv")
_PNG_SCALE = 2.5  # 300 dots an inch across a journal's page

_IN_NO_FONT = "\U0010fffd"
_VIRAMA = 9  # its combining class
_NAMED = 8


@dataclass(frozen=True, eq=False, repr=False)
class Chart:
    """One of the report's charts, as `TopicEvolution.chart` returns it.

    It displays in a notebook, and `save` writes it as SVG, PNG or PDF, or its data as CSV.

    Attributes
    ----------
    title : str
        Its heading.
    data : polars.DataFrame
        The table that it draws. A `position` column is a period's place on the time axis.
    spec : dict
        The complete Vega-Lite spec, with the data.
    design : dict
        That spec without data, title, width or style.
    note : str
        How to read it. A saved figure shows this under the title.

    Examples
    --------
    >>> chart = model.chart("share", topic=0)
    >>> chart.data["period"].to_list()
    ['2020', '2021']
    >>> chart.save("share.svg", "share.csv")
    """

    title: str
    design: Spec
    data: pl.DataFrame
    note: str = ""

    @property
    def spec(self) -> Spec:
        """The complete Vega-Lite spec, with its data."""
        # `standalone` in assets/drawing.js is its twin.
        rows = [
            {
                name: printable(value) if isinstance(value, str) else value
                for name, value in row.items()
            }
            for row in self.data.iter_rows(named=True)
        ]
        return {
            "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
            **_sized(self.design, WIDTH),
            "title": {
                "text": wrap(printable(self.title), 105),
                "subtitle": wrap(printable(self.note), 150),
            },
            "config": CONFIG,
            "padding": 12,
            "data": {"values": rows},
        }

    @needs_polars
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
        announce_undrawable(write_chart(self, [check_table_file(path, FORMATS) for path in paths]))

    def _repr_svg_(self) -> str:
        spec = json.dumps(self.spec, ensure_ascii=False)
        wide, narrow = _stand_ins(spec)
        spec = spec.translate(str.maketrans(wide, narrow))
        svg = to_svg(spec)
        return svg.translate(str.maketrans(narrow, wide))

    def __repr__(self) -> str:
        return f"<Chart {self.title!r}>"


def write_chart(chart: Chart, paths: Sequence[Path]) -> set[str]:
    """Write the formats that the suffixes name. Returns the characters that came out wrong."""
    import vl_convert

    svg, wrong = "", set[str]()
    for path in paths:
        suffix = path.suffix.lower()
        if suffix == ".csv":
            write_table(chart.data, path, byte_order_mark=True)
            continue
        svg = svg or chart._repr_svg_()
        with replacing(path) as file:
            if suffix == ".png":
                file.write(vl_convert.svg_to_png(svg, scale=_PNG_SCALE))
            else:
                file.write(vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else svg.encode())
        if suffix != ".svg":
            wrong = _undrawable(svg)
    return wrong


def _stand_ins(text: str) -> tuple[str, str]:
    """The text's characters beyond U+FFFF, such as emoji, and an unused private one for each.

    Vega shortens a label by UTF-16 units, and the renderer fails on half a character.
    """
    used = set(text)
    wide = sorted(one for one in used if one > "\uffff")
    free = [one for one in map(chr, range(0xE000, 0xF900)) if one not in used][: len(wide)]
    return "".join(wide[: len(free)]), "".join(free)


def _sized(design: Spec, room: int) -> Spec:
    """Fit a design to a width. `sized` in assets/drawing.js does the same in a page."""
    spec = {**design, "params": [{"name": ROOM, "value": room}, *design.get("params", [])]}
    if "facet" in design:
        columns = max(design["usermeta"].get("fewest", 1), room // design["usermeta"]["narrowest"])
        panel = {**design["spec"], "width": room // columns - design["usermeta"]["margin"]}
        return {**spec, "columns": columns, "spec": panel}
    if side := design.get("usermeta", {}).get("square"):
        room = spec["height"] = min(side, room)
    return {**spec, "width": room, "autosize": {"type": "fit-x", "contains": "padding"}}


def _undrawable(svg: str) -> set[str]:
    """The characters of a figure that no installed font has, or that would be misplaced."""
    used = set("".join(ElementTree.fromstring(svg).itertext()))
    visible = (one for one in used if not one.isascii() and one.isprintable())
    return {one for one in visible if _lacking(one) or _joining(one)}


def announce_undrawable(characters: set[str]) -> None:
    """Give notice of the letters that a PNG or a PDF shows as empty boxes, or out of place."""
    lacking, joining = (sorted(filter(test, characters)) for test in (_lacking, _joining))
    faults = []
    if lacking:
        faults.append(
            f"No installed font has {' '.join(lacking[:_NAMED])} ({_scripts(lacking)}), so PNG and "
            "PDF figures show boxes in their place. Install such a font, and save again."
        )
    if joining:
        faults.append(f"With any font, PNG and PDF figures may garble {_scripts(joining)} words.")
    if faults:
        notice(f"{' '.join(faults)} SVG files keep the text, for a browser to draw.")


def _lacking(character: str) -> bool:
    return _drawn(character) == _drawn(_IN_NO_FONT)


def _joining(character: str) -> bool:
    """Whether it is a spacing vowel sign or a virama, whose syllables the renderer misplaces."""
    return unicodedata.category(character) == "Mc" or unicodedata.combining(character) == _VIRAMA


def _scripts(characters: list[str]) -> str:
    def script(character: str) -> str:
        lettered = unicodedata.category(character)[0] in "LM"
        return unicodedata.name(character, "other").split()[0].title() if lettered else "symbols"

    return ", ".join(sorted(set(map(script, characters))))


@cache
def _drawn(character: str) -> bytes:
    import vl_convert

    text = f'<text x="8" y="24" font-size="20" font-family="{CONFIG["font"]}">{character}</text>'
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="32">{text}</svg>'
    return vl_convert.svg_to_png(frame)
