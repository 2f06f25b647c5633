"""Charts of how many documents hold a word."""

import polars as pl

from topicdrift.report.charts import key, style
from topicdrift.report.charts.chart import Chart
from topicdrift.report.charts.key import Sign
from topicdrift.report.charts.time_axis import Timeline, period_edges

_NOTE = "The share of documents that hold it, whatever their topics."
_NUMBERS = ("share", "low", "high")


def curves(rows: pl.DataFrame, timeline: Timeline) -> Chart:
    """A panel for each word. Rows: word, period, position, documents, share, low, high, thin."""
    x, solid = timeline.x(width=400), [{"filter": "!datum.thin"}]
    tooltip = style.tips("word", "period", "documents", percents=_NUMBERS)
    layers = [
        {
            "transform": solid,
            "mark": {"type": "area", "color": style.PALE, "opacity": 0.6},
            "encoding": {"x": x, "y": style.percent_axis("low"), "y2": {"field": "high"}},
        },
        {
            "transform": solid,
            "mark": {"type": "line", "color": style.BLUE, "strokeWidth": 1.8},
            "encoding": {"x": x, "y": style.percent_axis("share")},
        },
        {
            "transform": period_edges(),
            "mark": {"type": "rect", "opacity": 0},
            "encoding": {"x": {**x, "field": "start"}, "x2": {"field": "end"}, "tooltip": tooltip},
        },
    ]
    design = style.panels("word", "word", layers, height=130, narrowest=420, own_scales=True)
    signs = [Sign("share", key.LINE, style.BLUE), Sign("95% interval", key.BAND, "#cbddee")]
    note = (
        f"{_NOTE} Each panel has its own scale."
        + " Thin periods are left out." * rows["thin"].any()
    )
    return Chart("Documents that hold the word", key.keyed(design, signs), rows, note)


def bars(rows: pl.DataFrame, left_out: str = "") -> Chart:
    """A bar for each row. Rows: label, documents, share, low, high."""
    x = style.quantity("share", axis={"format": "~%", "orient": "top", "tickCount": 4})
    tooltip = style.tips("label", "documents", percents=_NUMBERS)
    layers = [
        {
            "mark": {"type": "bar", "color": style.PALE, "height": 13},
            "encoding": {"x": x, "tooltip": tooltip},
        },
        {
            "mark": {"type": "rule", "color": style.INK},
            "encoding": {"x": {**x, "field": "low"}, "x2": {"field": "high"}},
        },
        style.row_labels("label"),
    ]
    design = {
        "height": {"step": 21},
        "transform": style.in_given_order("label"),
        "encoding": {"y": style.ROWS},
        "layer": layers,
    }
    signs = [Sign("share", key.BAND, style.PALE), Sign("95% interval", key.LINE, style.INK)]
    return Chart(f"Documents that hold the word{left_out}", key.keyed(design, signs), rows, _NOTE)
