"""What the drawings of a graph share: a fair sample of it, and how nodes and edges look."""

import numpy as np
from scipy import sparse

from topicdrift.report.charts import style
from topicdrift.report.charts.style import Spec

SIDE, MOST_EDGES = 700, 2_500


def sample(symmetric: sparse.csr_array, most_edges: int) -> tuple[np.ndarray, np.ndarray, str]:
    """Return the ends of the edges to draw, the nodes to draw, and a note on what is left out."""
    edges, n = sparse.triu(symmetric, format="coo"), symmetric.shape[0]
    shown = np.random.default_rng(0).permutation(edges.nnz)[:most_edges]
    ends = np.stack([edges.row[shown], edges.col[shown]])
    drawn = np.arange(n) if n <= 2 * most_edges else np.unique(ends)
    note = ""
    if len(shown) < edges.nnz:
        note = f" A random {len(shown):,} of the {edges.nnz:,} linked pairs are drawn"
        note += ", with their nodes." if len(drawn) < n else "."
    return ends, drawn, note


def areas(degrees: np.ndarray) -> np.ndarray:
    usual = np.clip(18_000 / len(degrees), 9, 110)
    return usual * np.clip(degrees / degrees.mean(), 0.3, 6) ** 0.6


def graph_design(plane: Spec, n_edges: int, columns: list[str], above: list[Spec]) -> Spec:
    """Edges for the rows with `x2`, nodes for those with `area`, and a ring round the `chosen`.

    `chosen` is that node's name. `columns` describe a node, and the layers `above` cover the nodes.
    """
    faintness = float(np.clip(12 / np.sqrt(n_edges), 0.2, 0.7))
    ring = {"type": "point", "size": 420, "stroke": style.INK, "strokeWidth": 2.5, "opacity": 1}
    # The name runs towards the middle, so that it stays within the frame.
    inward = f"scale('x', datum.x) > min({SIDE}, {style.ROOM}) / 2"
    name = {
        "type": "text",
        "fontSize": 13,
        "fontWeight": 700,
        "limit": {"expr": f"min({SIDE}, {style.ROOM}) / 2 - 20"},
    }
    name |= {
        "align": {"expr": f"{inward} ? 'right' : 'left'"},
        "dx": {"expr": f"{inward} ? -16 : 16"},
    }
    named = {**plane, "text": {"field": "chosen"}}
    layers = [
        layer(
            "isValid(datum.x2)",
            {"type": "rule", "color": "#8b949e", "strokeWidth": 0.6, "opacity": faintness},
            {**plane, "x2": {"field": "x2"}, "y2": {"field": "y2"}},
        ),
        layer(
            "datum.area",
            {"type": "circle", "opacity": 0.9},
            {
                **plane,
                "color": {"field": "colour", "type": "nominal", "scale": None},
                "size": style.quantity("fitted", scale=None),
                "tooltip": style.tips(*columns),
            },
        ),
        *above,
        layer("datum.chosen", ring, plane),
        layer("datum.chosen", {**name, "stroke": "white", "strokeWidth": 4}, named),
        layer("datum.chosen", name, named),
    ]
    fitted = {"calculate": f"datum.area * min(1, {style.ROOM} / {SIDE})", "as": "fitted"}
    return {**square(layers, SIDE, numbers=columns), "transform": [fitted]}


def square(layers: list[Spec], side: int, **meta: object) -> Spec:
    """A design as high as it is wide. `numbers` names the columns that a page tabulates."""
    return {"usermeta": {"square": side, **meta}, "layer": layers}


def layer(condition: str, mark: Spec, encoding: Spec) -> Spec:
    return {"transform": [{"filter": condition}], "mark": mark, "encoding": encoding}
