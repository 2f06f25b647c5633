"""The drawing of a graph at its latent positions. It stays small, whatever the graph."""

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components

from topicdrift.graph.network import Network
from topicdrift.report.charts import style
from topicdrift.report.charts.chart import Chart
from topicdrift.report.charts.graph_marks import (
    MOST_EDGES,
    SIDE,
    areas,
    graph_design,
    layer,
    sample,
)
from topicdrift.report.charts.style import Spec

_MOST_NAMED, _NAME_WIDTH = 16, 110
_FEW = 0.1  # as a share of the nodes drawn
_NAME_ROOM = np.array([0.17, 0.05])  # as shares of the side


def position_chart(network: Network, nodes: pl.DataFrame) -> Chart:
    """`nodes` is the table of `latent_nodes`. Both axes have one scale, so distances are true."""
    adjacency, nodes = network.among_linked(network.adjacency), nodes[network.linked]
    coordinates = nodes.select(pl.col(r"^position_\d+$")).to_numpy()
    points = np.column_stack([coordinates, np.zeros(nodes.height)])[:, :2]
    ends, drawn, left_out = sample(adjacency + adjacency.T, MOST_EDGES)
    component = connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(component)
    apart = sizes[component] < sizes.max()
    # A few small components, wherever they happen to lie, must not shrink the rest to a dot.
    framed = points[drawn[~apart[drawn]] if apart[drawn].mean() < _FEW else drawn]
    centre = (framed.min(axis=0) + framed.max(axis=0)) / 2
    side = 1.12 * max(float(np.ptp(framed, axis=0).max()), 1)
    low, high = centre - side / 2, centre + side / 2
    exact = {"nice": False, "zero": False, "clamp": True}
    plane = {
        axis: style.quantity(axis, scale={"domain": span, **exact}, axis=None)
        for axis, span in zip("xy", np.column_stack([low, high]).tolist(), strict=True)
    }
    degrees = network.degrees[network.linked[drawn]]
    marks = nodes[drawn].select(
        "node",
        "degree",
        x=points[drawn, 0],
        y=points[drawn, 1],
        area=areas(degrees),
        colour=pl.Series(np.where(apart[drawn], style.FAINT, style.BLUE)),
        named=_named(points[drawn].clip(low, high) / side, degrees),
    )
    lines = pl.DataFrame(np.hstack(points[ends]), ["x", "y", "x2", "y2"], orient="row")
    length = _round_length(side / 5)
    x, y = low + side / 100
    bar = pl.DataFrame({"x": [x], "y": y, "end": x + length, "bar": f"Distance {length:g}"})
    note = "Near nodes tend to link. Size gives the degree; the axes have no meaning of their own."
    if coordinates.shape[1] > 2:
        kept = points.var(axis=0).sum() / coordinates.var(axis=0).sum()
        note += (
            f" These are the widest two of {coordinates.shape[1]} dimensions, with {kept:.0%} of "
            "the variance, so nodes may be farther apart than they look."
        )
    if apart[drawn].any():
        note += " Grey nodes have no path to the largest component, and could lie anywhere."
    if ((points < low) | (points > high)).any():
        note += " A node beyond the frame is shown at its edge."
    design = graph_design(plane, ends.shape[1], ["node", "degree", "x", "y"], _captions(plane))
    rows = pl.concat([lines, marks, bar], how="diagonal_relaxed")
    return Chart("Latent positions", design, rows, note + left_out)


def _named(points: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The best-connected nodes whose names do not cover one another."""
    named, free = np.zeros(len(points), bool), np.ones(len(points), bool)
    while free.any() and named.sum() < _MOST_NAMED:
        best = np.argmax(degrees * free)
        named[best] = True
        free &= (abs(points - points[best]) > _NAME_ROOM).any(axis=1)
    return named


def _round_length(most: float) -> float:
    power = 10.0 ** np.floor(np.log10(most))
    return float(max(step * power for step in (0.5, 1, 2, 5) if step * power <= most))


def _captions(plane: Spec) -> list[Spec]:
    """The names, each on a white outline, and the scale bar."""
    limit = {"expr": f"{_NAME_WIDTH} * min(1, {style.ROOM} / {SIDE})"}
    name = {"type": "text", "fontSize": 11, "dy": -11, "limit": limit}
    named = {**plane, "text": {"field": "node"}}
    return [
        layer("datum.named", {**name, "stroke": "white", "strokeWidth": 3}, named),
        layer("datum.named", name, named),
        layer(
            "datum.bar",
            {"type": "rule", "color": style.INK, "strokeWidth": 2},
            {**plane, "x2": {"field": "end"}},
        ),
        layer(
            "datum.bar",
            {"type": "text", "align": "left", "dy": -10, "fontSize": 11},
            {**plane, "text": {"field": "bar"}},
        ),
    ]
