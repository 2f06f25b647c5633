"""A chart's key, and the marks of events: solid if firm, and hollow if tentative.

A saved figure draws the key as a legend, and a page as text that can wrap.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from topicdrift.report.charts import style
from topicdrift.report.charts.style import Spec

# SVG paths in the square from -1 to 1.
CIRCLE = "M-1,0A1,1 0 1 0 1,0A1,1 0 1 0-1,0Z"
SQUARE = "M-.85,-.85H.85V.85H-.85Z"
ARROW = "M-.85,-1L1,0L-.85,1Z"
BAND = "M-1.3,-.6H1.3V.6H-1.3Z"
LINE = "M-1.3,-.15H1.3V.15H-1.3Z"


class Sign(NamedTuple):
    label: str
    shape: str
    fill: str
    stroke: str = "transparent"


_SIGNS = {
    "born": Sign("born", CIRCLE, style.ORANGE),
    "dormant": Sign("fell dormant", SQUARE, style.INK),
    "returned": Sign("returned", ARROW, style.ORANGE),
}
_SHAPE, _COLOUR = (
    json.dumps({event: getattr(sign, part) for event, sign in _SIGNS.items()}) + "[datum.event]"
    for part in ("shape", "fill")
)
HAS_RANGE: Spec = {"filter": "datum.event_to > datum.event_from"}


def keyed(design: Spec, signs: Sequence[Sign]) -> Spec:
    """Add a key to a design whose own layers encode neither shape, fill nor stroke."""
    labels = [sign.label for sign in signs]
    legend = {"symbolSize": 110, "symbolStrokeWidth": 1.3, "symbolOpacity": 1, "labelLimit": 400}
    legend["columns"] = 5  # More would run past the edge.
    encoding = {
        channel: {
            "field": "sign",
            "type": "nominal",
            "scale": {"domain": labels, "range": [getattr(sign, channel) for sign in signs]},
            "legend": legend,
        }
        for channel in ("shape", "fill", "stroke")
    }
    layer = {"transform": [{"filter": "false"}], "mark": "point", "encoding": encoding}
    meta = {**design.get("usermeta", {}), "key": [sign._asdict() for sign in signs]}
    if "facet" in design:
        panel = {**design["spec"], "layer": [*design["spec"]["layer"], layer]}
        return {**design, "usermeta": meta, "spec": panel}
    return {**design, "usermeta": meta, "layer": [*design["layer"], layer]}


def has_evidence(rows: pl.DataFrame) -> bool:
    """Whether any event was weighed. Those of graphs and of the published method are not."""
    return "firm" in rows.columns and rows["firm"].count() > 0


def event_signs(*, weighed: bool) -> list[Sign]:
    tentative = Sign("hollow: tentative", CIRCLE, "white", style.ORANGE)
    return [*_SIGNS.values(), *[tentative] * weighed]


def event_layer(place: Spec, *fields: str, weighed: bool) -> Spec:
    """The marks, at the encodings in `place`. Their tooltips start with `fields`."""
    transforms: list[Spec] = [{"filter": "datum.event"}]
    tooltip = style.tips(*fields, "event")
    if weighed:
        standing = "datum.firm ? 'firm' : 'tentative' + (datum.caveat ? ': ' + datum.caveat : '')"
        evidence = f"isValid(datum.firm) ? ({standing}) : ''"
        transforms.append({"calculate": evidence, "as": "evidence"})
        tooltip += style.tips("earliest", "latest", "confidence", "evidence")
    mark = {
        "type": "point",
        "size": 80,
        "opacity": 1,
        "strokeWidth": 1.4,
        "shape": {"expr": _SHAPE},
        "stroke": {"expr": _COLOUR},
        "fill": {"expr": f"datum.firm === false ? 'white' : {_COLOUR}"},
    }
    return {"transform": transforms, "mark": mark, "encoding": {**place, "tooltip": tooltip}}
