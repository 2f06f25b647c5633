"""GraphML, and Gephi's GEXF 1.1 to 1.3.

networkx's reader drops GraphML's default values and nested graphs, and refuses mixed graphs.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from topicdrift.graph.readers.attributed import AttributedGraph
from topicdrift.graph.readers.formats.gexf_times import TIME_NAMES, appearances, dated_values
from topicdrift.graph.readers.options import ONE_WAY, TRUTH
from topicdrift.runtime.progress import counted, notice

_DEFAULT_ONE_WAY = ONE_WAY | {"mixed": True}  # as older versions of Gephi write


def parse_xml(content: bytes | str) -> Element:
    """Parse a document without its namespaces, which differ by version and are often left out."""
    root = fromstring(content.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def read_graphml(root: Element) -> AttributedGraph:
    top = _first_graph(root)
    if top.find(".//hyperedge") is not None:
        raise ValueError("it has hyperedges, and only edges between two nodes are read")
    graph, node_keys, edge_keys = AttributedGraph(), _Keys(root, "node"), _Keys(root, "edge")
    nodes = {_required(node, "id"): node_keys.values(node) for node in top.iter("node")}
    for node, values in nodes.items():
        graph.add_node(node, values)
    for edge, one_way in _graphml_edges(top, False):
        ends = _required(edge, "source"), _required(edge, "target")
        graph.add_edge(*ends, one_way, edge_keys.values(edge))
    if n_nested := len(top.findall(".//graph")):
        notice(f"Read {counted(n_nested, 'nested graph')} as part of the whole.")
    # igraph and yEd number the ids, and keep the names in an attribute.
    if all(re.fullmatch(r"n?\d+", str(node)) for node in graph.places):
        for attribute in ("name", "label"):
            names = {node: values.get(attribute) for node, values in nodes.items()}
            if graph.name_nodes(names, attribute):
                break
    return graph


def _graphml_edges(graph: Element, inherited: bool) -> Iterator[tuple[Element, bool]]:
    """Yield the edges at every depth, and whether each is directed."""
    default = _flag(graph, "edgedefault", ONE_WAY, inherited)
    for child in graph:
        if child.tag == "edge":
            yield child, _flag(child, "directed", TRUTH, default)
        for nested in child.findall("graph"):
            yield from _graphml_edges(nested, default)


class _Keys:
    """The attributes that the file declares for nodes, or for edges."""

    def __init__(self, root: Element, kind: str) -> None:
        self.names: dict[str, str] = {}
        self.defaults: dict[str, str] = {}
        for key in root.findall("key"):
            name = self.names[_required(key, "id")] = key.get("attr.name") or _required(key, "id")
            default = key.findtext("default", "").strip()
            if default and key.get("for", "all") in (kind, "all"):
                self.defaults[name] = default

    def values(self, element: Element) -> dict[str, str]:
        values = dict(self.defaults)
        for data in element.findall("data"):
            if len(data):  # yEd's drawing, which holds the label
                if label := data.findtext(".//NodeLabel") or data.findtext(".//EdgeLabel"):
                    values["label"] = label
            elif data.text and data.text.strip():
                key = _required(data, "key")
                values[self.names.get(key, key)] = data.text
        return values


def read_gexf(root: Element, time: Any = None) -> AttributedGraph:
    """If the `time` asked for is GEXF's own, list an edge once for each of its appearances."""
    top, graph = _first_graph(root), AttributedGraph()
    nodes = {_required(node, "id"): node for node in top.iter("node")}
    of_nodes = _Attributes(top, "node")
    for name, node in nodes.items():
        graph.add_node(name, of_nodes.values(node))
    declared, usual = (
        _Attributes(top, "edge"),
        _flag(top, "defaultedgetype", _DEFAULT_ONE_WAY, False),
    )
    by_time = isinstance(time, str) and time in TIME_NAMES and time not in declared.titles.values()
    born = {name: appearances(node) for name, node in nodes.items()}
    opening, dynamic = appearances(top), False
    for edge in top.iter("edge"):
        ends = _required(edge, "source"), _required(edge, "target")
        values, weights = declared.values(edge), declared.given(edge)["weight"]
        if len(weights) > 1:  # one for each time
            values["weight"] = sum(float(_required(given, "value")) for given in weights)
        dated = dated_values(edge, weights, [opening, *(born.get(end, []) for end in ends)])
        dynamic |= bool(dated)
        for then in dated if by_time and dated else [{}]:
            graph.add_edge(*ends, _flag(edge, "type", ONE_WAY, usual), values | then)
    if dynamic and by_time:
        notice("An edge is dated by each of its timestamps, and by the start of each interval.")
    elif dynamic:
        notice(
            "The graph changes through time. Each edge is read once, with the sum of its weights. "
            "--time start dates it by each of its appearances instead."
        )
    graph.name_nodes({name: node.get("label") for name, node in nodes.items()})
    return graph


class _Attributes:
    """The attributes that a GEXF graph declares for nodes, or for edges."""

    def __init__(self, graph: Element, kind: str) -> None:
        self.titles: dict[str, str] = {}
        self.defaults: dict[str, str] = {}
        for declared in graph.findall(f"attributes[@class='{kind}']/attribute"):
            title = declared.get("title") or _required(declared, "id")
            title = "weight" if title.lower() == "weight" else title
            self.titles[_required(declared, "id")] = title
            if default := declared.findtext("default", "").strip():
                self.defaults[title] = default

    def given(self, element: Element) -> defaultdict[str, list[Element]]:
        """List each attribute's <attvalue>s, of which there may be one for each time."""
        listed = defaultdict(list)
        for given in [*element.findall("attvalues/attvalue"), *element.findall("attvalue")]:
            key = given.get("for") or _required(given, "id")
            listed[self.titles.get(key, key)].append(given)
        return listed

    def values(self, element: Element) -> dict[str, Any]:
        apart = ("source", "target", "type", *TIME_NAMES)
        own = {name: value for name, value in element.attrib.items() if name not in apart and value}
        firsts = {name: _required(found[0], "value") for name, found in self.given(element).items()}
        return self.defaults | own | firsts


def _first_graph(root: Element) -> Element:
    graphs = root.findall("graph")
    if not graphs:
        raise ValueError("it holds no <graph>")
    if len(graphs) > 1:
        notice(f"The file holds {len(graphs):,} graphs. Only the first is read.")
    return graphs[0]


def _required(element: Element, attribute: str) -> str:
    if (value := element.get(attribute)) is None:
        raise ValueError(f"one <{element.tag}> has no {attribute}")
    return value


def _flag(element: Element, attribute: str, meanings: Mapping[str, bool], default: bool) -> bool:
    """Look up what an attribute's word means."""
    if not (word := element.get(attribute, "").strip().lower()):
        return default
    if word not in meanings:
        raise ValueError(f"{attribute}={word!r} is none of {', '.join(meanings)}")
    return meanings[word]
