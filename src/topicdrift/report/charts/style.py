"""The look that all charts share, and the pieces of Vega-Lite that they are made of."""

from typing import Any

Spec = dict[str, Any]

INK = "#1d2329"
MUTED = "#626b75"
FAINT = "#b4bbc3"
RULE = "#e4e7ea"
# Blue against orange stays distinct in all common kinds of colour blindness.
BLUE = "#1f66a8"
BAND = "#6f9fcd"
PALE = "#a9c6e2"
ORANGE = "#c2570c"
UNKNOWN = "#d3d7dc"

WIDTH = 880  # of a saved figure

# Whoever draws a chart sets this parameter to the width at hand.
ROOM = "room"
LABEL_ROOM = f"min(320, {ROOM} * 0.44)"
# What a panel's own axis and the gap to the next panel take of a row's width.
PANEL_AXIS = 38
PANEL_GAP = 20

CONFIG: Spec = {
    "font": "Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "title": None,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": 400,
        "labelColor": MUTED,
        "labelFontSize": 11,
        "domainColor": FAINT,
        "tickColor": FAINT,
        "tickSize": 4,
        "gridColor": RULE,
    },
    "axisX": {"grid": False},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 5},
    "legend": {
        "title": None,
        "orient": "top",
        "labelColor": MUTED,
        "labelFontSize": 12,
        "columnPadding": 14,
        "titleColor": MUTED,
        "titleFontWeight": 400,
        "titleLimit": 400,
    },
    "text": {"color": INK, "fontSize": 12},
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 15,
        "offset": 14,
        "subtitleColor": MUTED,
        "subtitlePadding": 6,
    },
}


def quantity(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def percent_axis(field: str, *, ticks: int = 4, **more: Any) -> Spec:
    axis = {"format": "~%", "tickCount": ticks, "minExtent": PANEL_AXIS, "maxExtent": PANEL_AXIS}
    return quantity(field, axis=axis | more)


def tips(*fields: str, percents: tuple[str, ...] = ()) -> list[Spec]:
    """A tooltip of plain fields, followed by some that are shown as percentages."""
    plain = [{"field": field, "type": "nominal"} for field in fields]
    return plain + [quantity(field, format=".2~%") for field in percents]


def in_given_order(key: str) -> list[Spec]:
    """Transforms that add `order`, which ranks the values of `key` as they first appear.

    Scales and facets then work on numbers, never on users' text, and a page can choose and sort
    what is drawn just by the rows that it passes.
    """
    return [
        {"window": [{"op": "row_number", "as": "row"}]},
        {"joinaggregate": [{"op": "min", "field": "row", "as": "order"}], "groupby": [key]},
    ]


# A wrapped facet ignores `labels: false`.
NO_HEADER = {"title": None, "labelExpr": "''", "labelFontSize": 0, "labelPadding": 0}
ONCE_EACH: Spec = {"filter": "datum.row == datum.order"}
ROWS: Spec = {"field": "order", "type": "ordinal", "axis": None}


def row_labels(field: str, **mark: Any) -> Spec:
    """A layer that writes `field` to the left of each row. A page finds it by its name."""
    limit = {"expr": LABEL_ROOM}
    return {
        "name": "labels",
        "transform": [ONCE_EACH],
        "mark": {"type": "text", "align": "right", "x": -10, "limit": limit, **mark},
        "encoding": {"text": {"field": field}, "tooltip": {"field": field}},
    }


def panels(
    key: str,
    title: str,
    layers: list[Spec],
    *,
    height: int,
    narrowest: int = 215,
    axis: int = PANEL_AXIS,
    own_scales: bool = False,
) -> Spec:
    """Small multiples, one for each value of `key`, headed by the field `title`."""
    heading = {
        "name": "labels",
        "transform": [ONCE_EACH],
        "mark": {
            "type": "text",
            "align": "left",
            "x": -axis,
            "y": -16,
            "fontWeight": 600,
            "fontSize": 12.5,
            "limit": {"expr": f"child_width + {axis}"},
        },
        "encoding": {"text": {"field": title}, "tooltip": {"field": title}},
    }
    return {
        "usermeta": {"narrowest": narrowest, "margin": axis + PANEL_GAP},
        "transform": in_given_order(key),
        "facet": {"field": "order", "type": "ordinal", "header": NO_HEADER},
        "spacing": {"row": 22, "column": PANEL_GAP - 4},
        "spec": {"height": height, "layer": [*layers, heading]},
        "resolve": {
            "scale": {"y": "independent" if own_scales else "shared"},
            "axis": {"x": "independent", "y": "independent"},
        },
    }
