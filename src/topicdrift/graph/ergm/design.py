"""Turn terms and attributes into the arrays that define each statistic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.graph.ergm.formula import Term
from topicdrift.graph.ergm.toggles import (
    DISTANCE,
    IN_DEGREE,
    MATCH,
    MUTUAL,
    OUT_DEGREE,
    PARTNERS,
    SUM,
    TRIANGLES,
)
from topicdrift.graph.readers.node_table import NodeTable
from topicdrift.runtime.errors import TopicdriftError

_MOST_LEVELS = 200
# Without directions, a node's edges all count as leaving it.
_GEOMETRIC = {
    "gwesp": PARTNERS,
    "gwdegree": OUT_DEGREE,
    "gwodegree": OUT_DEGREE,
    "gwidegree": IN_DEGREE,
}
_Column = tuple[str, int, np.ndarray]  # a statistic's name, kind and values


@dataclass(frozen=True)
class Design:
    """The statistics of a model, each with one coefficient. `toggles` explains kinds and values."""

    names: list[str]
    kinds: np.ndarray  # statistics
    values: np.ndarray  # nodes x statistics
    directed: bool
    groupings: np.ndarray  # groupings x nodes: everyone together, then by the matched attributes

    @property
    def n_nodes(self) -> int:
        return len(self.values)

    @property
    def n_dyads(self) -> int:
        """How many edges there could be."""
        return self.n_nodes * (self.n_nodes - 1) // (1 if self.directed else 2)

    @property
    def independent(self) -> np.ndarray:
        """Mark the statistics under which one pair of nodes says nothing about another."""
        return self.kinds <= MUTUAL

    @property
    def triadic(self) -> bool:
        return bool(np.isin(self.kinds, (TRIANGLES, PARTNERS)).any())

    def only(self, kept: np.ndarray) -> "Design":
        """The model of the marked statistics."""
        names = [name for name, keep in zip(self.names, kept, strict=True) if keep]
        values = np.ascontiguousarray(self.values[:, kept])
        return Design(names, self.kinds[kept], values, self.directed, self.groupings)

    def edge_values(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """What edges add by their ends' attributes alone, as statistics x the broadcast shape."""
        added = np.zeros((len(self.kinds), *np.broadcast_shapes(sources.shape, targets.shape)))
        for row, kind, values in zip(added, self.kinds, self.values.T, strict=True):
            if kind == SUM:
                np.add(values[sources], values[targets], out=row)
            elif kind == MATCH:
                row[:] = values[sources] == values[targets]
            elif kind == DISTANCE:
                np.abs(values[sources] - values[targets], out=row)
        return added


def build_design(terms: Sequence[Term], table: NodeTable, directed: bool) -> Design:
    columns = []
    for term in terms:
        _check_direction(term, directed)
        columns += _columns(term, table)
    names, kinds, values = zip(*columns, strict=True)
    matched = [
        table.categories(t.attribute)[0] for t in terms if t.name == "nodematch" and t.attribute
    ]
    if len(matched) > 1:
        matched.append(np.unique(matched, axis=1, return_inverse=True)[1].ravel())
    groupings = np.array([np.zeros(len(table.nodes)), *matched], np.int64)
    stacked = np.ascontiguousarray(np.column_stack(values), float)
    return Design(list(names), np.array(kinds, np.int64), stacked, directed, groupings)


def _check_direction(term: Term, directed: bool) -> None:
    if directed and term.name == "gwdegree":
        raise TopicdriftError(
            "gwdegree is for undirected graphs, and this one is directed. Use gwidegree for edges "
            "that arrive and gwodegree for those that leave, or directed=False (--undirected)."
        )
    if not directed and term.name in ("mutual", "gwidegree", "gwodegree"):
        other = "leave it out" if term.name == "mutual" else "use gwdegree"
        raise TopicdriftError(
            f"{term.name} is for directed graphs, and this one is read as undirected. If its "
            f"edges have a direction, say directed=True (--directed); if not, {other}."
        )


def _columns(term: Term, table: NodeTable) -> list[_Column]:
    n_nodes = len(table.nodes)
    if term.decay is not None:
        powers = (-np.expm1(-term.decay)) ** np.arange(n_nodes)
        return [(str(term), _GEOMETRIC[term.name], powers)]
    if term.attribute is None:
        kind = {"edges": SUM, "mutual": MUTUAL, "triangles": TRIANGLES}[term.name]
        return [(str(term), kind, np.full(n_nodes, 0.5))]  # Each end gives half an edge.
    if term.name in ("nodecov", "absdiff"):
        kind = SUM if term.name == "nodecov" else DISTANCE
        return [(str(term), kind, table.numbers(term.attribute))]
    codes, levels = table.categories(term.attribute)
    if len(levels) == 1:
        raise TopicdriftError(f"{term} tells no nodes apart: all have the value {levels[0]!r:.60}.")
    if term.name == "nodematch" and not term.diff:
        return [(str(term), MATCH, codes)]
    if len(levels) > _MOST_LEVELS:
        raise TopicdriftError(
            f"{term} would have a coefficient for each of {len(levels):,} values, and the limit "
            f"is {_MOST_LEVELS}. Merge values, or use nodecov or absdiff for a quantity."
        )
    named = [(f"{term}[{level}]", codes == code) for code, level in enumerate(levels)]
    if term.diff:
        return [(name, MATCH, np.where(held, 1.0, np.nan)) for name, held in named]
    return [(name, SUM, held) for name, held in named[1:]]
