"""GML. networkx's parser reads 1e+05 as 1, and refuses much that igraph and Gephi write."""

import html
import re
from typing import Any

from topicdrift.graph.readers.attributed import AttributedGraph
from topicdrift.graph.readers.options import TRUTH

_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]"]|[^\s\[\]"]+')
_WHOLE = re.compile(r"[-+]?\d{1,100}")
_ENTITY = re.compile(r"&#?\w+;")
_Pairs = list[tuple[str, Any]]


def read_gml(text: str) -> AttributedGraph:
    graphs = _lists(_parse(text), "graph")
    if len(graphs) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, not one")
    graph, labels = AttributedGraph(), {}
    for number, node in enumerate(map(dict, _lists(graphs[0], "node")), 1):
        if not isinstance(node.get("id"), int | str):
            raise ValueError(f"node {number:,} has no id")
        if node["id"] in graph.places:
            raise ValueError(f"two nodes have the id {node['id']!r}")
        graph.add_node(node["id"], node)
        labels[node["id"]] = node.get("label")
    directed = dict(graphs[0]).get("directed", 0)
    for number, edge in enumerate(map(dict, _lists(graphs[0], "edge")), 1):
        for role in ("source", "target"):
            if not isinstance(edge.get(role), int | str) or edge[role] not in graph.places:
                raise ValueError(f"edge {number:,} has the undefined {role} {edge.get(role)!r}")
        # Gephi gives each edge its own direction.
        one_way = TRUTH.get(str(edge.pop("directed", directed)).lower(), True)
        graph.add_edge(edge.pop("source"), edge.pop("target"), one_way, edge)
    graph.name_nodes(labels)
    return graph


def _lists(pairs: _Pairs, key: str) -> list[_Pairs]:
    found = [value for name, value in pairs if name == key]
    if not all(isinstance(value, list) for value in found):
        raise ValueError(f"a {key} is not followed by [")
    return found


def _parse(text: str) -> _Pairs:
    """Return the keys and their values. A value in brackets is again a list of such pairs."""
    stack: list[_Pairs] = [[]]
    key = None
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token[0] == "#":
            continue
        if key is None and token == "]" and len(stack) > 1:
            stack.pop()
        elif key is None and (token[0].isalpha() or token[0] == "_"):
            key = token
        elif key is not None and token not in ("]", '"'):
            value: _Pairs | str | int = [] if token == "[" else _value(token)
            stack[-1].append((key, value))
            if isinstance(value, list):
                stack.append(value)
            key = None
        else:
            line = text.count("\n", 0, found.start()) + 1
            raise ValueError(f"line {line:,} has an unexpected {token:.40}")
    if key is not None or len(stack) > 1:
        raise ValueError("it ends before its last ]")
    return stack[0]


def _value(token: str) -> str | int:
    """Leave reals as they are written, since only a weight needs to be a number."""
    if token[0] == '"':
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), token[1:-1])
    return int(token) if _WHOLE.fullmatch(token) else token
