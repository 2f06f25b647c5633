"""The shell of a page: one HTML file with its styles, scripts and data inside."""

import base64
import html
import json
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from topicdrift.analysis.export import replacing
from topicdrift.report.charts.chart import Chart
from topicdrift.report.charts.style import CONFIG, WIDTH

_STYLES = ("page.css", "figure.css", "controls.css")
_SCRIPTS = ("dom", "data", "address", "place", "controls", "table", "download", "tooltip")
_DRAWING = ("drawing", "overlays", "figure")
# The browser itself then refuses any request. Vega compiles its expressions, so it needs eval.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)
_TEMPLATE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{styles}</style>
</head>
<body>
<noscript>This page needs JavaScript to draw its charts. It uses no network.</noscript>
<script type="application/json" id="data">{data}</script>
<!-- Vega, Vega-Lite and Vega-Embed: BSD 3-Clause licence,
     copyright University of Washington Interactive Data Lab. -->
<script type="module">{bundle}</script>
<script type="module">{scripts}</script>
</body>
</html>
"""


def write_page(
    path: str | PathLike[str],
    *,
    title: str,
    data: Mapping[str, Any],
    scripts: Sequence[str],
    styles: Sequence[str] = (),
) -> Path:
    """Write a page that `scripts`, the stems of files in assets/, build from `data`."""
    page = _TEMPLATE.format(
        policy=_POLICY,
        title=html.escape(title),
        styles=_assets([*_STYLES, *styles]),
        # With no "<" in the data, no text can close the element that holds it.
        data=to_json({**data, "config": CONFIG, "savedWidth": WIDTH}).replace("<", "\\u003c"),
        bundle=_bundle(),
        scripts=_assets([f"{name}.js" for name in (*_SCRIPTS, *_DRAWING, *scripts)]),
    )
    path = Path(path).expanduser()
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
    return path


def described(chart: Chart) -> dict[str, Any]:
    """What `figure` in assets/figure.js needs of a chart, besides its rows."""
    return {"title": chart.title, "note": chart.note, "design": chart.design}


def with_rows(chart: Chart) -> dict[str, Any]:
    return {**described(chart), "rows": columns(chart.data)}


def columns(table: pl.DataFrame) -> dict[str, list[Any]]:
    """A table as JSON, for `rowsOf` in assets/data.js. Four digits are all that a page shows."""
    floats = pl.selectors.float()
    rounded = table.with_columns(floats.cast(pl.Float64).round_sig_figs(4).fill_nan(None))
    return rounded.to_dict(as_series=False)


def packed(value: object) -> str:
    """Compress bulky numbers, for `unpack` in assets/data.js to open when they are wanted."""
    return base64.b64encode(zlib.compress(to_json(value).encode(errors="replace"))).decode()


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _assets(names: Sequence[str]) -> str:
    folder = files("topicdrift.report") / "assets"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


@cache
def _bundle() -> str:
    import vl_convert

    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
