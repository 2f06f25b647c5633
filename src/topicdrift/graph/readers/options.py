"""Settle how to read a graph, between what the user, its opening comments and its edges say."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from topicdrift.corpus.values import as_series
from topicdrift.graph.network import EdgeList
from topicdrift.runtime.progress import counted, notice

_OPENING = re.compile(r"(?:\s*[#%].*)*+")
_KONECT = re.compile(
    r"\s*%\s*(sym|asym|bip)\b(?:[ \t]+([a-z]+))?[ \t,;]*(?:\n%\s*(\d{1,18})\b|$)", re.M
)
_DIRECTION = re.compile(r"^[#%\s]+(un)?directed( \w+)? ?(multi)?(graph|network)\b", re.I | re.M)
_SNAP_SIZE = re.compile(r"Nodes: \d+,? Edges: (\d{1,18})")
# KONECT's other kinds of weight are counts and amounts.
_THIRD_COLUMN = {
    "signed": "sign",
    "multisigned": "sign",
    "weighted": "rating",
    "multiweighted": "rating",
    "dynamic": "change",
}
ONE_WAY = {"directed": True, "undirected": False, "mutual": False}
ARROWS = {"->": True, "→": True, "<->": False}
TRUTH = {"true": True, "1": True, "false": False, "0": False}


class Options(NamedTuple):
    """How to read a graph. A column is given by name or, from 1, by position."""

    directed: bool | None = None
    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | None = None
    time: Any = None  # a column, or one value per edge
    header: bool | None = None
    encoding: str | None = None
    names: frozenset[str] = frozenset()  # known to be nodes, though they look like missing values

    @property
    def column_names(self) -> set[str]:
        """The columns asked for by name, which a header must therefore hold."""
        asked = (self.source, self.target, self.weight, self.time)
        return {name for name in asked if isinstance(name, str) and not name.isdecimal()}


class Declared(NamedTuple):
    directed: bool | None = None
    two_mode: bool = False  # Sources and targets are numbered apart.
    n_edges: int | None = None
    konect: str | None = None  # what KONECT's third column holds: weight, sign, rating or change


NO_OPTIONS, NOTHING_DECLARED = Options(), Declared()
KEYWORDS = [name for name in Options._fields if name != "names"]  # those that the user gives


def read_declarations(text: str) -> Declared:
    """Read the opening comments that KONECT and SNAP write."""
    opening = found[0] if (found := _OPENING.match(text)) else ""
    if found := _KONECT.match(opening):
        form, weights, n_edges = found.groups()
        third = _THIRD_COLUMN.get(weights, "weight")
        directed = None if form == "bip" else form == "asym"
        return Declared(directed, form == "bip", int(n_edges) if n_edges else None, third)
    direction, size = _DIRECTION.search(opening), _SNAP_SIZE.search(opening)
    return Declared(not direction[1] if direction else None, n_edges=int(size[1]) if size else None)


def oriented(
    nodes: Sequence[Any],
    ends: np.ndarray,
    weights: np.ndarray,
    times: Any,
    one_way: np.ndarray | bool | None,
    wanted: bool | None,
) -> EdgeList:
    """Join the parts of an edge list, where `ends` is edges x 2.

    `one_way` is what the source says, of each edge or of all. If it says nothing, the edges of a
    directed graph run as they are written; those that it calls undirected run both ways.
    """
    directed = bool(np.any(one_way) if wanted is None else wanted)
    if directed and one_way is not None and not np.all(one_way):
        mutual = np.flatnonzero(np.logical_not(one_way) & (ends[:, 0] != ends[:, 1]))
        notice(
            f"The graph is read as directed, but has {counted(len(mutual), 'undirected edge')}. "
            "Each is read as two, one each way; --undirected drops all directions instead."
        )
        if times is not None and len(times := as_series(times, "time")) == len(ends):
            times = times.gather(np.append(np.arange(len(ends)), mutual))
        ends, weights = np.vstack([ends, ends[mutual, ::-1]]), np.append(weights, weights[mutual])
    return EdgeList(nodes, ends[:, 0], ends[:, 1], weights, directed, times)
