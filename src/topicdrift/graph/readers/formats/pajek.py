"""Pajek networks and projects. networkx's parser merges vertices that share a label."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from topicdrift.graph.network import MOST_DECLARED_NODES
from topicdrift.graph.readers.attributed import AttributedGraph
from topicdrift.graph.readers.gaps import SPELLINGS
from topicdrift.runtime.progress import notice

_TOKEN = re.compile(r""""((?:\\"|[^"])*)"|'([^']*)'(?!\S)|(\S+)""")
_NOT_NETWORKS = ("partition", "vector", "permutation", "cluster", "hierarchy")


class _Section(NamedTuple):
    kind: str
    heading: list[str]  # the words after the kind
    rows: list[list[str]]


def read_pajek(text: str) -> AttributedGraph:
    sections = list(_first_network(text))
    if not sections or sections[0].kind != "vertices":
        raise ValueError("it does not begin with *Vertices")
    vertices, *links = sections
    sizes = [int(word) for word in vertices.heading[:2] if word.isdecimal()]
    if not sizes or not sizes[-1] <= sizes[0] <= MOST_DECLARED_NODES:
        raise ValueError(f"*Vertices {' '.join(vertices.heading)} is no usable number of vertices")
    n_vertices, n_first = sizes[0], sizes[1] if len(sizes) > 1 else 0
    graph = AttributedGraph({str(place + 1): place for place in range(n_vertices)})
    for section in links:
        for source, target, one_way, more in _links(section, n_vertices, n_first):
            source, target = source.lstrip("0"), target.lstrip("0")
            if source not in graph.places or target not in graph.places:
                raise ValueError(
                    f"a line under *{section.kind} does not join two of the {n_vertices:,} "
                    f"vertices, but {source or 0!r} and {target or 0!r}"
                )
            graph.add_edge(source, target, one_way, more)
    if 0 < n_first < n_vertices:
        graph.n_first = n_first
        if n_within := sum(
            (source < n_first) == (target < n_first) for source, target in graph.ends
        ):
            notice(
                f"The network is declared two-mode, but {n_within:,} of its edges join nodes of "
                "one kind, so it is read as one-mode."
            )
    if len(relations := {s.heading[0] for s in links if s.heading and s.heading[0][0] == ":"}) > 1:
        notice(f"The network has {len(relations)} relations, whose edges are read together.")
    labels = {row[0].lstrip("0"): row[1] for row in vertices.rows if len(row) > 1}
    if unknown := labels.keys() - graph.places.keys():
        raise ValueError(f"vertex {min(unknown) or 0} is not among 1 to {n_vertices:,}")
    graph.name_nodes(labels)
    return graph


def _first_network(text: str) -> Iterator[_Section]:
    """Yield one network's sections. A project also has partitions, each with its own *Vertices."""
    aside, n_networks = False, 0
    for part in re.split(r"(?m)^[ \t]*\*", text)[1:]:
        lines = (line for line in part.split("\n") if not line.lstrip().startswith("%"))
        (kind, *heading), *rows = [*filter(None, map(_words, lines))] or [[""]]
        kind = kind.lower()
        if kind == "network" or kind in _NOT_NETWORKS:
            aside = kind != "network"
        elif not aside:
            n_networks += kind == "vertices"
            if n_networks <= 1:
                yield _Section(kind, heading, rows)
    if n_networks > 1:
        notice(f"The file holds {n_networks} networks. Only the first is read.")


def _words(line: str) -> list[str]:
    if '"' not in line and "'" not in line:
        return line.split()
    return ["".join(groups).replace('\\"', '"') for groups in _TOKEN.findall(line)]


def _links(
    section: _Section, n_vertices: int, n_first: int
) -> Iterator[tuple[str, str, bool | None, dict[str, Any]]]:
    one_way: bool | None = section.kind.startswith("arcs")
    if section.kind in ("arcs", "edges"):
        for row in section.rows:
            if len(row) < 2:
                raise ValueError(f"the line {row[0]!r} under *{section.kind} does not join two")
            weighted = len(row) > 2 and not re.match(r"(?!inf|nan?$)[a-z\[]", row[2].lower())
            rest = row[2 + weighted :]
            more = dict(zip(rest[::2], rest[1::2], strict=False))
            yield row[0], row[1], one_way, more | ({"weight": row[2]} if weighted else {})
    elif section.kind in ("arcslist", "edgeslist"):
        for source, *targets in section.rows:
            yield from ((source, target, one_way, {}) for target in targets)
    elif section.kind == "matrix":
        shape = (n_first or n_vertices, n_vertices - n_first)
        cells = (value for row in section.rows for value in row)
        values = np.array([np.nan if value in SPELLINGS else value for value in cells], float)
        if values.size != shape[0] * shape[1]:
            raise ValueError(f"*Matrix has {values.size:,} entries, not {shape[0]} x {shape[1]}")
        matrix = values.reshape(shape)
        one_way = None if n_first else not np.array_equal(matrix, matrix.T, equal_nan=True)
        # Its zeros are not listed, so a missing entry would pass for a link without a weight.
        if len(
            unknown := np.argwhere(np.isnan(matrix) & (bool(n_first) | ~np.eye(*shape, dtype=bool)))
        ):
            raise ValueError(f"row {unknown[0, 0] + 1:,} of its *Matrix has a missing value")
        matrix = np.nan_to_num(matrix, posinf=np.inf, neginf=-np.inf)
        for i, j in np.argwhere(matrix if one_way or n_first else np.triu(matrix)):
            yield str(i + 1), str(n_first + j + 1), one_way, {"weight": matrix[i, j]}
    else:
        raise ValueError(f"its section *{section.kind} is not known")
