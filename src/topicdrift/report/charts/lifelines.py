"""The lifeline chart: when each topic, or each block of a graph, was born, slept and returned."""

import polars as pl

from topicdrift.report.charts import style
from topicdrift.report.charts.chart import Chart
from topicdrift.report.charts.style import Spec
from topicdrift.report.charts.time_axis import Timeline, period_edges

_STEP = 19
EVENT_SHAPES: Spec = {
    "field": "event",
    "type": "nominal",
    "scale": {
        "domain": ["born", "dormant", "returned"],
        "range": ["circle", "M-.22,-1.3H.22V1.3H-.22Z", "triangle-right"],
    },
}
EVENT_COLOURS: Spec = {
    "field": "event",
    "type": "nominal",
    "scale": {
        "domain": ["born", "dormant", "returned"],
        "range": [style.ORANGE, style.INK, style.ORANGE],
    },
}
EVENT_MARK: Spec = {
    "type": "point",
    "size": 80,
    "opacity": {"expr": "datum.firm === false ? 0.4 : 1"},
    "filled": True,
}
DATE_RANGE: list[Spec] = [
    {"filter": "datum.event_to > datum.event_from"},
    {"calculate": "datum.event_from - 0.5", "as": "range_start"},
    {"calculate": "datum.event_to - 0.5", "as": "range_end"},
]


def event_tips(rows: pl.DataFrame, *fields: str) -> tuple[list[Spec], list[Spec]]:
    """The transforms and the tooltip of an event's mark, with its evidence if `rows` have any."""
    transforms: list[Spec] = [{"filter": "datum.event"}]
    if not has_evidence(rows):
        return transforms, style.tips(*fields, "event")
    standing = "datum.firm ? 'firm' : 'tentative' + (datum.caveat ? ': ' + datum.caveat : '')"
    transforms.append({"calculate": f"isValid(datum.firm) ? ({standing}) : ''", "as": "evidence"})
    return transforms, style.tips(*fields, "event", "earliest", "latest", "evidence")


def has_evidence(rows: pl.DataFrame) -> bool:
    """Whether any event was weighed. Those of graphs, format 1 and the published method are not."""
    return "firm" in rows.columns and rows["firm"].count() > 0


def lifelines(rows: pl.DataFrame, timeline: Timeline, *, noun: str = "topic") -> Chart:
    """`rows` has one row for each topic and period, and topics are drawn in the order given.

    Its columns are topic (a number), label, period, share, active and event (null, "born",
    "dormant" or "returned"). With a column `thin`, those periods do not set a band's scale.
    A null share is one that was not measured. Events may come with their evidence, as in
    `Findings.shares`.
    """
    if "position" not in rows.columns:
        rows = rows.join(timeline.frame(), on="period", maintain_order="left")
    # The blank title keeps a line free for the legend.
    x = timeline.x("start", zoom=True, orient="top", grid=True, title="\u00a0", titlePadding=14)
    tooltip = style.tips("label", "period", percents=("share",))
    band = {
        "transform": [{"filter": "datum.active"}],
        "mark": {
            "type": "bar",
            "color": {"expr": f"datum.unknown ? '{style.UNKNOWN}' : '{style.BAND}'"},
            "orient": "horizontal",
        },
        "encoding": {
            "x": x,
            "x2": {"field": "end"},
            "size": style.quantity("thickness", scale=None),
            "tooltip": tooltip,
        },
    }
    asleep = {
        "transform": [
            {"filter": "datum.active"},
            {"aggregate": [{"op": "min", "field": "start", "as": "start"}], "groupby": ["order"]},
        ],
        "mark": {"type": "rule", "color": style.FAINT, "strokeDash": [1, 3], "x2": "width"},
        "encoding": {"x": x},
    }
    # Flush right, as on a narrow screen it is wider than the plot.
    legend = {
        "orient": "none",
        "direction": "horizontal",
        "legendX": {"expr": "width - 215"},
        "legendY": -44,
    }
    ranges = {
        "transform": DATE_RANGE,
        "mark": {"type": "rule", "color": style.ORANGE, "strokeWidth": 1.2},
        "encoding": {"x": {**x, "field": "range_start"}, "x2": {"field": "range_end"}},
    }
    with_event, event_tooltip = event_tips(rows, "label", "period")
    events = {
        "transform": with_event,
        "mark": EVENT_MARK,
        "encoding": {
            "x": x,
            "shape": {**EVENT_SHAPES, "legend": legend},
            "color": {**EVENT_COLOURS, "legend": legend},
            "tooltip": event_tooltip,
        },
    }
    design = {
        "height": {"step": _STEP},
        "transform": [
            *style.in_given_order("topic"),
            *period_edges(),
            {"calculate": "datum.thin ? 0 : datum.share", "as": "solid"},
            {
                "joinaggregate": [{"op": "max", "field": "solid", "as": "peak"}],
                "groupby": ["topic"],
            },
            {
                "calculate": f"1.5 + {_STEP - 6} * min(1, datum.share / (datum.peak || 1))",
                "as": "thickness",
            },
        ],
        "encoding": {"y": style.ROWS},
        "layer": [asleep, band, ranges, events, style.row_labels("label")],
    }
    note = (
        f"A band runs while the {noun} is active, and is thickest at its own peak. "
        "A dotted line runs while it is dormant, and across periods with no data."
    )
    if has_evidence(rows):
        note += " A faint mark is a tentative event, and an orange line the range of its date."
    if "unknown" in rows.columns and (rows["unknown"] & rows["active"]).any():
        note += " A band is grey where there is too little text to tell, or no measurement."
    return Chart(f"The life of each {noun}", design, rows, note)
