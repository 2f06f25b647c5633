"""Graphs whose edges carry named attributes: networkx's, and those of most graph formats."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from topicdrift.corpus.values import text_series
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.options import Options, oriented
from topicdrift.graph.readers.sides import (
    SIDE_NAMES,
    sides_by_attribute,
    sides_by_column,
    with_sides,
)
from topicdrift.graph.readers.signs import OPINION, signed
from topicdrift.graph.readers.weights import kind_of_times, listed_weights, read_weights
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted, notice

_LINE = re.compile(r"(.+?)([ \t,])(\{(?:'.*)?\})")
# NumPy's numbers are written as np.float64(2.0), so the dict is no Python literal.
_ITEM = re.compile(r"'([^']*)': (?:np\.\w+\()?(?:'([^']*)'|\"([^\"]*)\"|([^,)}]*))")


@dataclass
class AttributedGraph:
    """A graph as its source lists it. An edge's unknown end becomes a node."""

    places: dict[Hashable, int] = field(default_factory=dict)  # a node's id -> its index
    names: list[str] | None = None  # what to call the nodes instead of their ids
    ends: list[tuple[int, int]] = field(default_factory=list)
    one_way: list[bool | None] = field(default_factory=list)  # None if the source does not say
    attributes: list[dict[str, Any]] = field(default_factory=list)
    kinds: dict[str, dict[Hashable, Any]] = field(default_factory=dict)  # what may tell the sides
    n_first: int = 0  # the nodes of the first side, if the source declares two

    def add_node(self, node: Hashable, attributes: Mapping[Any, Any] | None = None) -> int:
        for name, value in (attributes or {}).items():
            if str(name).lower() in SIDE_NAMES:
                self.kinds.setdefault(name, {})[node] = value
        return self.places.setdefault(node, len(self.places))

    def add_edge(
        self, source: Hashable, target: Hashable, one_way: bool | None, more: dict
    ) -> None:
        self.ends.append((self.add_node(source), self.add_node(target)))
        self.one_way.append(one_way)
        self.attributes.append(more)

    def name_nodes(self, given: dict[Any, Any], attribute: str = "label") -> bool:
        """Call the nodes by the names `given` to their ids, if those tell them apart."""
        given = {node: name for node, name in given.items() if name not in (None, "")}
        names = [str(given.get(node, node)) for node in self.places]
        if given and len(set(names)) == len(names):
            self.names = names
        elif given:
            notice(f"Some nodes share a {attribute}, so all are known by their ids.")
        return self.names is not None

    def edges(self, options: Options) -> EdgeList:
        present = {name for attributes in self.attributes for name in attributes}
        for name in (options.weight, options.time):
            if name is not None and (not isinstance(name, str) or name not in present):
                have = ", ".join(sorted(map(repr, present))) or "none"
                raise TopicdriftError(f"No edge has the attribute {name!r:.60}. They have: {have}.")
        weight = options.weight or _usual_weight(present - {options.time})
        weights = self._weights(str(weight), options) if weight else np.ones(len(self.ends))
        for name in sorted(filter(OPINION.fullmatch, map(str, present - {weight, options.time}))):
            weights = signed(weights, text_series(name, self._values(name)))
        times = options.time and self._values(options.time)
        ends = np.array(self.ends, np.int64).reshape(-1, 2)
        one_way = None if None in self.one_way else np.array(self.one_way, bool)
        nodes: list[Any] = [*(self.names or self.places)]
        edges = oriented(nodes, ends, weights, times, one_way, options.directed)
        if self.n_first:
            return with_sides(edges, np.arange(len(nodes)) >= self.n_first, "the file says so")
        if one_way is None:  # a bare list of edges
            return sides_by_column(replace(edges, names_isolates=False), ends, declared=False)
        kinds = {name: list(map(given.get, self.places)) for name, given in self.kinds.items()}
        return sides_by_attribute(edges, kinds)

    def _values(self, name: str) -> list[Any]:
        return [attributes.get(name) for attributes in self.attributes]

    def _weights(self, name: str, options: Options) -> np.ndarray:
        given = [attributes.get(name, 1) for attributes in self.attributes]
        try:
            weights = np.array([float(value) for value in given])
        except (TypeError, ValueError, OverflowError):
            weights = read_weights(text_series(name, given))
        if not options.weight:
            kind = kind_of_times(text_series(name, given[:1000]))
            doubt = f", though its values look like {kind}" if kind else ""
            notice(f"Edges are weighted by their attribute {name!r}{doubt}.")
        if lacking := sum(name not in attributes for attributes in self.attributes):
            notice(f"Gave the weight 1 to {counted(lacking, 'edge')} without a {name!r}.")
        return listed_weights(weights, name)


def networkx_edges(graph: Any, options: Options) -> EdgeList:
    directed = graph.is_directed()
    listed = AttributedGraph()
    for node, attributes in graph.nodes(data=True):
        listed.add_node(node, attributes)
    for source, target, attributes in graph.edges(data=True):
        listed.add_edge(source, target, directed, attributes)
    return listed.edges(options)


def read_networkx_list(text: str) -> AttributedGraph:
    """Read the edge list that networkx writes, whose lines end in a dict: a b {'weight': 2}."""
    graph = AttributedGraph()
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        found = _LINE.fullmatch(line)
        ends = found[1].split(found[2]) if found else []
        if found and len(ends) == 2 and not line.startswith(("# ", "% ")):
            more = {name: "".join(value) for name, *value in _ITEM.findall(found[3])}
            graph.add_edge(ends[0], ends[1], None, more)
        elif line and (line[0] not in "#%" or (found and line[1] != " ")):
            raise ValueError(f"line {number:,} is not two names, free of the delimiter, and a dict")
    return graph


def _usual_weight(names: Iterable[Any]) -> str | None:
    usual = ("weight", "value", "Weight", "Value", "WEIGHT", "VALUE")
    return next((name for name in usual if name in names), None)
