"""A chart's key. A saved figure draws it as a legend, and a page as text that can wrap."""

from collections.abc import Sequence
from typing import NamedTuple

from topicdrift.report.charts.style import Spec

# SVG paths in the square from -1 to 1.
CIRCLE = "M-1,0A1,1 0 1 0 1,0A1,1 0 1 0-1,0Z"
SQUARE = "M-.85,-.85H.85V.85H-.85Z"
ARROW = "M-.85,-1L1,0L-.85,1Z"
PEAK = "M-1,.85L0,-1L1,.85Z"
BAND = "M-1.3,-.6H1.3V.6H-1.3Z"
LINE = "M-1.3,-.15H1.3V.15H-1.3Z"


class Sign(NamedTuple):
    label: str
    shape: str
    fill: str
    stroke: str = "transparent"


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
