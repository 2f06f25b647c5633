"""Charts of how much there is: topics' shares, and documents per period."""

import polars as pl

from topicdrift.report.charts import style
from topicdrift.report.charts.chart import Chart
from topicdrift.report.charts.lifelines import (
    DATE_RANGE,
    EVENT_COLOURS,
    EVENT_MARK,
    EVENT_SHAPES,
    event_tips,
    has_evidence,
)
from topicdrift.report.charts.style import Spec
from topicdrift.report.charts.time_axis import Timeline, period_edges

_TOOLTIP = style.tips("period", "documents", percents=("share", "low", "high"))
_SOLID = {"filter": "!datum.thin && isValid(datum.share)"}
_DOUBT = "(datum.firm === false ? '?' : '')"


def prevalence(rows: pl.DataFrame, timeline: Timeline) -> Chart:
    """A panel for each topic. Rows: topic, label, period, position, share, low, high, ..."""
    timeline = timeline.around(rows.filter(~pl.col("thin"))["position"])
    layers = _curve(timeline.x(width=200), ticks=2, stroke=1.6)
    # A line needs two points, and a topic that an update has just found has only one.
    lone = [_SOLID, {"joinaggregate": [{"op": "count", "as": "points"}], "groupby": ["topic"]}]
    layers.append(
        {
            "transform": [*lone, {"filter": "datum.points == 1"}],
            "mark": {"type": "circle", "size": 18, "color": style.BLUE, "opacity": 1},
            "encoding": {"x": timeline.x(width=200), "y": style.percent_axis("share", ticks=2)},
        }
    )
    layers.append(_hover(timeline.x("start", width=200)))
    design = style.panels("topic", "label", layers, height=84, narrowest=290, own_scales=True)
    note = "Share of the average document, with its 95% interval. Each panel has its own scale."
    if rows["thin"].any():
        note += " Thin periods are left out."
    return Chart("Topics' shares over time", design, rows, note)


def share(rows: pl.DataFrame, timeline: Timeline) -> Chart:
    """One topic's share with its interval and its events."""
    x, y = timeline.x(zoom=True), style.percent_axis("shown", ticks=5)
    dot = {"x": x, "y": y, "tooltip": _TOOLTIP}
    dots = {
        "transform": [_SOLID, {"filter": "datum.active && !datum.unknown"}],
        "mark": {"type": "circle", "size": 18, "color": style.BLUE, "opacity": 1},
        "encoding": dot,
    }
    thin = {
        "transform": [
            {"filter": "isValid(datum.share) && (datum.thin ? datum.active : datum.unknown)"}
        ],
        "mark": {
            "type": "point",
            "size": 26,
            "strokeWidth": 1.2,
            "color": style.MUTED,
            "shape": {"expr": "datum.share > datum.shown ? 'triangle-up' : 'circle'"},
        },
        "encoding": dot,
    }
    ranges = {
        "transform": DATE_RANGE[:1],
        "mark": {"type": "rect", "color": style.ORANGE, "opacity": 0.1},
        "encoding": {"x": {**x, "field": "event_from"}, "x2": {"field": "event_to"}},
    }
    with_event, event_tooltip = event_tips(rows, "period")
    events = {
        "transform": with_event,
        "mark": EVENT_MARK,
        "encoding": {
            **dot,
            "shape": {**EVENT_SHAPES, "legend": None},
            "color": {**EVENT_COLOURS, "legend": None},
            "tooltip": event_tooltip,
        },
    }
    # Where events crowd, only those with room are named.
    apart = (timeline.keys[-1] - timeline.keys[0] + 1) * 125
    named = [
        {"filter": "datum.event"},
        {"window": [{"op": "lag", "field": "position", "as": "previous"}]},
        {
            "filter": "!isValid(datum.previous) || "
            f"(datum.position - datum.previous) * {style.ROOM} > {apart}"
        },
        {"calculate": f"datum.event + ' ' + datum.period + {_DOUBT}", "as": "caption"},
    ]
    middle = (timeline.keys[0] + timeline.keys[-1]) / 2
    side = f"datum.position > {2 * timeline.keys[-1] / 3 + middle / 3} ? 'right' : 'center'"
    marks = [
        {"transform": named, "mark": mark, "encoding": {"x": x, **text}}
        for mark, text in (
            ({"type": "rule", "color": style.FAINT, "strokeDash": [2, 2]}, {}),
            (
                {"type": "text", "y": -10, "align": {"expr": side}},
                {"text": {"field": "caption"}},
            ),
        )
    ]
    design = {
        "height": 230,
        "transform": [
            # Thin periods do not set the scale, as their shares are noisy.
            {"calculate": "datum.thin ? 0 : datum.high", "as": "solid"},
            {"joinaggregate": [{"op": "max", "field": "solid", "as": "top"}]},
            {"calculate": "min(datum.share, datum.top * 1.1 || 1)", "as": "shown"},
        ],
        "layer": [
            ranges,
            *marks,
            *_curve(x, 5, 2),
            _hover(timeline.x("start", zoom=True)),
            dots,
            thin,
            events,
        ],
    }
    note = "Share of the average document, with its 95% interval."
    if rows["thin"].any() or rows["unknown"].any():
        note += " Hollow marks are periods with little text; a triangle lies above the scale."
    if has_evidence(rows):
        note += " Shading is the range of an event's date, and ? marks a tentative event."
    return Chart("Share over time", design, rows, note)


def sizes(rows: pl.DataFrame) -> Chart:
    """Topics' shares in a model with one period."""
    x = style.quantity("share", axis={"format": "~%", "orient": "top", "tickCount": 4})
    tooltip = style.tips("label", percents=("share", "low", "high"))
    bars = {
        "mark": {"type": "bar", "color": style.PALE, "height": 13},
        "encoding": {"x": x, "tooltip": tooltip},
    }
    intervals = {
        "mark": {"type": "rule", "color": style.INK},
        "encoding": {"x": {**x, "field": "low"}, "x2": {"field": "high"}},
    }
    design = {
        "height": {"step": 21},
        "transform": style.in_given_order("topic"),
        "encoding": {"y": style.ROWS},
        "layer": [bars, intervals, style.row_labels("label")],
    }
    note = "Share of the average document. The line is its 95% interval."
    return Chart("Topics' shares", design, rows, note)


def documents(rows: pl.DataFrame, timeline: Timeline) -> Chart:
    """Rows: period, position, documents, thin, partly_covered."""
    y = style.quantity("documents", axis={"tickCount": 3, "tickMinStep": 1, "format": ",d"})
    tooltip = style.tips("period", "documents")
    bars = {
        "mark": {"type": "rect", "color": style.BAND},
        "encoding": {
            "x": timeline.x("start"),
            "x2": {"field": "end"},
            "y": y,
            "y2": {"datum": 0},
            "tooltip": tooltip,
        },
    }
    flags = [flag for flag in ("thin", "partly_covered") if rows[flag].any()]
    kinds = [flag.replace("_", " ") for flag in flags]
    shapes = ["circle" if flag == "thin" else "triangle-down" for flag in flags]
    marks = {
        "transform": [
            {"fold": flags},
            {"filter": "datum.value"},
            {"calculate": "replace(datum.key, '_', ' ')", "as": "note"},
        ],
        "mark": {
            "type": "point",
            "size": 28,
            "strokeWidth": 1.2,
            "color": style.ORANGE,
            "opacity": 1,
            "yOffset": {"expr": "datum.thin && datum.key != 'thin' ? -17 : -7"},
        },
        "encoding": {
            "x": timeline.x(),
            "y": y,
            "shape": {"field": "note", "scale": {"domain": kinds, "range": shapes}},
            "tooltip": style.tips("period", "documents", "note"),
        },
    }
    design = {
        "height": 130,
        "transform": period_edges(0.42),
        "layer": [bars, marks] if flags else [bars],
    }
    return Chart("Documents per period", design, rows, "Documents that the model could use.")


def _curve(x: Spec, ticks: int, stroke: float) -> list[Spec]:
    band = {
        "transform": [_SOLID],
        "mark": {"type": "area", "color": style.PALE, "opacity": 0.6},
        "encoding": {"x": x, "y": style.percent_axis("low", ticks=ticks), "y2": {"field": "high"}},
    }
    line = {
        "transform": [_SOLID],
        "mark": {"type": "line", "color": style.BLUE, "strokeWidth": stroke, "strokeJoin": "round"},
        "encoding": {"x": x, "y": style.percent_axis("share", ticks=ticks)},
    }
    return [band, line]


def _hover(start: Spec) -> Spec:
    """Invisible columns, so that hovering anywhere above a period shows its tooltip."""
    return {
        "transform": [_SOLID, *period_edges()],
        "mark": {"type": "rect", "opacity": 0},
        "encoding": {"x": start, "x2": {"field": "end"}, "tooltip": _TOOLTIP},
    }
