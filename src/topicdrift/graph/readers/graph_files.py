"""GML, GraphML and Pajek files, and networkx graphs. networkx does the parsing."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np

from topicdrift.corpus.readers.decoding import open_bytes, read_text
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.edge_table import Options
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice


def networkx_edges(graph: Any, options: Options) -> EdgeList:
    nodes = list(graph)
    index = {node: position for position, node in enumerate(nodes)}
    edges = list(graph.edges(data=True))
    ends = np.array([(index[a], index[b]) for a, b, _ in edges], np.int64).reshape(-1, 2)
    present = {name for _, _, attributes in edges for name in attributes}
    for name in (options.weight, options.time):
        if name is not None and (not isinstance(name, str) or name not in present):
            have = ", ".join(sorted(map(repr, present))) or "none"
            raise TopicdriftError(f"No edge has the attribute {name!r:.60}. They have: {have}.")
    weight = options.weight or next(filter(present.__contains__, ("weight", "value")), None)
    if weight and not options.weight:
        notice(f"Edges are weighted by their attribute {weight!r}.")
    try:
        weights = np.array([float(attributes.get(weight, 1)) for _, _, attributes in edges])
    except (TypeError, ValueError) as error:
        raise TopicdriftError(f"An edge's {weight!r} is not a number: {error}.") from error
    times = options.time and [attributes.get(options.time) for _, _, attributes in edges]
    directed = graph.is_directed() if options.directed is None else options.directed
    if directed and not graph.is_directed():
        raise TopicdriftError("directed (--directed) is set, but this graph is undirected.")
    return EdgeList(nodes, ends[:, 0], ends[:, 1], weights, directed, times)


def _read_gml(path: Path, encoding: str | None) -> Any:
    import networkx as nx

    text = read_text(path, encoding)
    # networkx refuses repeated edges unless the file declares them, which few files do.
    text = re.sub(r'^((?:"[^"]*"|#.*+|[^"#])*?\bgraph\s*\[)', r"\1 multigraph 1 ", text, count=1)
    with _parsing(path, "GML"):
        return _named(nx.parse_gml(text, label=None), "label")


def _read_graphml(path: Path, encoding: str | None) -> Any:
    import networkx as nx

    with open_bytes(path) as file, _parsing(path, "GraphML"):
        graph = nx.read_graphml(file, force_multigraph=True)
    # igraph and yEd number the ids, and keep the names in an attribute.
    numbered = all(re.fullmatch(r"n?\d+", node) for node in graph)
    return _named(graph, "name", "label") if numbered else graph


def _read_pajek(path: Path, encoding: str | None) -> Any:
    """Hand networkx one section at a time, with vertices known by number.

    Given a whole file, it would merge vertices that share a label, and take every section
    after the first for more lines of that one.
    """
    import shlex

    import networkx as nx

    text = re.sub(r"(?m)^\s*%.*", "", read_text(path, encoding))
    graph = nx.MultiDiGraph() if re.search(r"(?im)^\s*\*arcs.*\s+\d", text) else nx.MultiGraph()
    with _parsing(path, "Pajek"):
        for section in re.split(r"(?m)^\s*\*", text)[1:]:
            heading, *lines = filter(str.strip, section.splitlines())
            kind = heading.split()[0].lower()
            if kind == "vertices":
                graph.add_nodes_from(map(str, range(1, int(heading.split()[1]) + 1)))
                for number, *rest in map(shlex.split, lines):
                    graph.nodes[number]["label"] = rest[0] if rest else number
            elif kind in ("edges", "arcs"):
                edges = list(nx.parse_pajek(["*vertices 0", f"*{kind}", *lines]).edges(data=True))
                if len(edges) < len(lines) or not all(
                    e[0] in graph and e[1] in graph for e in edges
                ):
                    raise ValueError(f"a line under *{kind} does not join two of the vertices")
                graph.add_edges_from(edges)
                if kind == "edges" and graph.is_directed():
                    graph.add_edges_from((b, a, more) for a, b, more in edges if a != b)
            elif kind != "network":
                raise ValueError(f"only *Vertices, *Edges and *Arcs are read, not *{kind}")
    return _named(graph, "label")


def _named(graph: Any, *attributes: str) -> Any:
    """Call the nodes by the first of `attributes` that they have, if it tells them apart."""
    import networkx as nx

    for attribute in attributes:
        if given := nx.get_node_attributes(graph, attribute):
            names = {node: str(given.get(node, node)) for node in graph}
            if len(set(names.values())) == len(names):
                return nx.relabel_nodes(graph, names)
            notice(f"Some nodes share a {attribute}, so all are known by their ids.")
    return graph


@contextmanager
def _parsing(path: Path, kind: str) -> Iterator[None]:
    import networkx as nx

    faults = nx.NetworkXError, ParseError, ValueError, LookupError, TypeError, AttributeError
    try:
        yield
    except faults as error:
        raise TopicdriftError(f"{path} cannot be read as {kind}: {error}.") from error


READERS: dict[str, Callable[[Path, str | None], Any]] = {
    ".gml": _read_gml,
    ".graphml": _read_graphml,
    ".net": _read_pajek,
    ".paj": _read_pajek,
}
