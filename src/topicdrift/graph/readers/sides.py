"""Find the two sides of a two-mode graph, whose nodes can link only to those of the other kind."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from topicdrift.corpus.values import value_text
from topicdrift.graph.network import EdgeList
from topicdrift.runtime.progress import notice

SIDE_NAMES = ("bipartite", "type", "mode")  # as networkx, igraph and others call the attribute
# With so many nodes of several edges in each column, a one-mode list would have some in both.
_SURE_HUBS = 4


def with_sides(edges: EdgeList, sides: np.ndarray, why: str) -> EdgeList:
    """Make the graph two-mode, unless an edge joins two nodes of one side."""
    if (sides[edges.sources] == sides[edges.targets])[edges.weights > 0].any():
        return edges
    notice(
        f"The graph is two-mode, with {int((~sides).sum()):,} nodes of one kind and "
        f"{int(sides.sum()):,} of the other: {why}."
    )
    return replace(edges, sides=sides)


def two_kinds(values: Sequence[Any]) -> np.ndarray | None:
    """Mark the nodes whose value is not the first node's, if all have one of two values."""
    texts = list(map(value_text, values))
    if len(kinds := set(texts)) != 2 or None in kinds:
        return None
    return np.array([text != texts[0] for text in texts])


def sides_by_attribute(edges: EdgeList, attributes: Mapping[str, Sequence[Any]]) -> EdgeList:
    """`attributes` have a value for each node."""
    for name, values in attributes.items():
        usual = edges.sides is None and name.lower() in SIDE_NAMES
        if usual and (sides := two_kinds(values)) is not None:
            edges = with_sides(edges, sides, f"every edge joins the two values of {name!r}")
    return edges


def sides_by_column(edges: EdgeList, ends: np.ndarray, *, declared: bool) -> EdgeList:
    """Take an edge list's columns for its sides. `ends` has all its rows, with -1 for a gap."""
    rows = [np.bincount(end[end >= 0], minlength=len(edges.nodes)) for end in ends.T]
    if (rows[0] * rows[1]).any():
        return edges
    if declared:
        return replace(edges, sides=rows[1] > 0)
    if min((counts > 1).sum() for counts in rows) < _SURE_HUBS:
        return edges
    return with_sides(edges, rows[1] > 0, "no node is both a source and a target")
