"""Read a graph from whatever the user holds: a matrix, a networkx graph, a table or a file."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.corpus.readers.decoding import suffix
from topicdrift.corpus.values import as_series
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.edge_table import Options, table_edges
from topicdrift.graph.readers.graph_files import READERS, networkx_edges
from topicdrift.runtime.errors import TopicdriftError


def read_edges(graph: Any, **keywords: Any) -> EdgeList:
    """Read `graph`. The keywords are the fields of `Options`."""
    known = [field.name for field in fields(Options)]
    for name in keywords.keys() - set(known):
        raise TopicdriftError(f"There is no option {name!r}. The options are {', '.join(known)}.")
    options = Options(**keywords)
    if isinstance(graph, str | PathLike):
        path = Path(graph).expanduser()
        if reader := READERS.get(suffix(path)):
            return networkx_edges(reader(path, options.encoding), options)
        return table_edges(path, options)
    if hasattr(graph, "is_multigraph"):
        return networkx_edges(graph, options)
    if hasattr(graph, "columns"):
        if list(getattr(graph, "index", [None])) == list(graph.columns) and not options.source:
            return _matrix_edges(graph.to_numpy(), options, list(graph.columns))
        return table_edges(graph, options)
    if isinstance(graph, list) and all(isinstance(row, tuple) for row in graph):
        return table_edges(graph, options)
    return _matrix_edges(graph, options)


def read_dated_edges(graph: Any, **keywords: Any) -> EdgeList:
    """Read a graph whose edges have a `time`, or join a mapping from times to graphs."""
    if not isinstance(graph, Mapping):
        edges = read_edges(graph, **keywords)
        if edges.times is None:
            raise TopicdriftError("Name the edges' time, or pass a mapping from times to graphs.")
        if len(times := as_series(edges.times, "time")) != len(edges.sources):
            raise TopicdriftError(
                f"There are {len(edges.sources):,} edges but {len(times):,} times."
            )
        return replace(edges, times=times)
    if not graph or keywords.get("time") is not None:
        raise TopicdriftError("A mapping must hold a graph for each time, and takes no other time.")
    parts = [read_edges(one, **keywords) for one in graph.values()]
    if len({part.directed for part in parts}) > 1:
        raise TopicdriftError("Some of the graphs are directed and some are not. Set directed.")
    index: dict[Any, int] = {}
    ends = []
    for part in parts:
        places = np.array([index.setdefault(node, len(index)) for node in part.nodes])
        ends.append(places[np.stack([part.sources, part.targets])])
    sources, targets = np.hstack(ends)
    owners = np.repeat(np.arange(len(parts)), [len(part.sources) for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    times = as_series(list(graph), "time").gather(owners)
    return EdgeList(list(index), sources, targets, weights, parts[0].directed, times)


def _matrix_edges(graph: Any, options: Options, nodes: Sequence[Any] | None = None) -> EdgeList:
    try:
        matrix = sparse.csr_array(graph if sparse.issparse(graph) else np.asarray(graph, float))
        matrix = matrix.astype(float, casting="same_kind")
        matrix.check_format()
    except (TypeError, ValueError) as error:
        raise TopicdriftError(
            "A graph must be an adjacency matrix, a networkx graph, a table of edges or a file, "
            f"not this {type(graph).__name__} ({error})."
        ) from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise TopicdriftError(
            f"An adjacency matrix must be square, but this has shape {matrix.shape}. "
            "Pass edges as a table or as a list of tuples."
        )
    if any(column is not None for column in (options.weight, options.time, options.source)):
        raise TopicdriftError("A matrix has no columns to name. Pass a table of edges instead.")
    matrix.sum_duplicates()
    skew = abs((matrix - matrix.T).data).max(initial=0)
    symmetric = bool(np.isfinite(skew) and skew <= 1e-12 * abs(matrix.data).max(initial=0))
    directed = not symmetric if options.directed is None else options.directed
    edges = matrix.tocoo()
    kept = edges.data != 0
    if symmetric and not directed:
        kept &= edges.row <= edges.col
    nodes = range(matrix.shape[0]) if nodes is None else nodes
    return EdgeList(nodes, edges.row[kept], edges.col[kept], edges.data[kept], directed)
