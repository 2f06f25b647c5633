"""Read a graph from whatever the user holds: a matrix, a networkx graph, a table or a file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl

from topicdrift.corpus.readers.decoding import open_bytes, open_text, read_text, suffix
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.tables import read_whole, table_format
from topicdrift.corpus.readers.tabular.sheets import sheet_rows
from topicdrift.corpus.values import as_series, as_text
from topicdrift.graph.network import EdgeList, Network
from topicdrift.graph.readers.attributed import networkx_edges, read_networkx_list
from topicdrift.graph.readers.edge_lists.table import sheet_edges, text_edges
from topicdrift.graph.readers.edge_table import frame_edges, table_edges, tuple_edges, typed_input
from topicdrift.graph.readers.formats.gml import read_gml
from topicdrift.graph.readers.formats.matrix_market import read_matrix_market
from topicdrift.graph.readers.formats.pajek import read_pajek
from topicdrift.graph.readers.formats.recognition import binary_format, text_format
from topicdrift.graph.readers.formats.xml_formats import parse_xml, read_gexf, read_graphml
from topicdrift.graph.readers.gaps import without_gaps
from topicdrift.graph.readers.matrices import frame_matrix_edges, matrix_edges
from topicdrift.graph.readers.options import NO_OPTIONS, Options
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import counted, notice

_TEXT_READERS = {"GML": read_gml, "Pajek": read_pajek, "networkx edge list": read_networkx_list}
_XML_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}


def read_edges(graph: Any, options: Options = NO_OPTIONS) -> EdgeList:
    if isinstance(graph, Network):
        directed = graph.directed if options.directed is None else options.directed
        edges = matrix_edges(graph.adjacency, options._replace(directed=directed), graph.nodes)
        return replace(edges, sides=graph.sides)
    if isinstance(graph, str | PathLike):
        return _file_edges(Path(graph).expanduser(), options)
    if hasattr(graph, "is_multigraph"):
        return networkx_edges(graph, options)
    if hasattr(graph, "columns"):
        return frame_matrix_edges(graph, options) or frame_edges(graph, options)
    if isinstance(graph, list) and all(isinstance(row, tuple) for row in graph):
        return tuple_edges(graph, options)
    return matrix_edges(graph, options)


def read_dated_edges(graph: Any, options: Options) -> EdgeList:
    """Read a graph whose edges have a `time`, or join a mapping from times to graphs."""
    if not isinstance(graph, Mapping):
        edges = read_edges(graph, options)
        if edges.times is None:
            raise TopicdriftError("Name the edges' time, or pass a mapping from times to graphs.")
        if len(times := as_series(edges.times, "time")) != len(edges.sources):
            raise TopicdriftError(
                f"There are {len(edges.sources):,} edges but {len(times):,} times."
            )
        return _with_known_times(edges, times)
    if not graph or options.time is not None:
        raise TopicdriftError("A mapping must hold a graph for each time, and takes no other time.")
    parts = [read_edges(one, options) for one in graph.values()]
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


def _with_known_times(edges: EdgeList, times: pl.Series) -> EdgeList:
    known = without_gaps(as_text(times)).is_not_null().to_numpy()
    if n_undated := int((~known).sum()):
        undated = (
            f"{counted(n_undated, 'edge')} with no usable time, such as that {edges.first(~known)}"
        )
        if 2 * n_undated >= len(known):  # The rest would hardly stand for the graph.
            raise TopicdriftError(f"The graph has {undated}. Date them, or choose another time.")
        notice(f"Left out {undated}.")
    sources, targets, weights = edges.sources[known], edges.targets[known], edges.weights[known]
    return replace(
        edges, sources=sources, targets=targets, weights=weights, times=times.filter(known)
    )


@needs_polars
def _file_edges(path: Path, options: Options) -> EdgeList:
    with open_bytes(path) as file:
        kind, text = binary_format(file.read(8), suffix(path)), ""
    stored = table_format(path)
    if kind is None or (kind == "table" and not stored):  # Some programs save text as .xls.
        with open_text(path, options.encoding, announce=True) as decoded:
            text = decoded.read().lstrip("\ufeff").removesuffix("\x1a")
        kind = text_format(text, suffix(path))
    if kind == "table" and stored == "workbook":
        return sheet_edges(sheet_rows(path, TableOptions()), str(path), options)
    if kind in ("table", "JSON") and stored:
        return _record_edges(path, options)
    if kind in ("edge list", "JSON"):  # A name such as [[Paris]] begins as JSON does.
        return text_edges(text, str(path), options)
    if kind == "XML":
        return _xml_edges(path, options)
    with _parsing(path, kind):
        if kind == "Matrix Market":
            return read_matrix_market(text, options)
        if kind in _TEXT_READERS:
            return _TEXT_READERS[kind](text).edges(options)
    raise _refusal(path, kind)


def _record_edges(path: Path, options: Options) -> EdgeList:
    table = pl.DataFrame(list(map(as_text, read_whole(path, TableOptions(options.encoding)))))
    options = typed_input(options)
    if table.height and table.columns[0] == "column_1":  # as polars names a table with no header
        rows = map(list, table.fill_null("").iter_rows())
        return sheet_edges(enumerate(rows, 1), str(path), options)
    return table_edges(table, True, options)


def _xml_edges(path: Path, options: Options) -> EdgeList:
    with open_bytes(path) as file:  # XML names its own encoding.
        content = read_text(path, options.encoding) if options.encoding else file.read()
    with _parsing(path, _XML_FORMATS.get(suffix(path)[1:], "XML")):
        root = parse_xml(content)
    if root.tag not in _XML_FORMATS:
        raise _refusal(path, "XGMML" if root.tag == "graph" else f"<{root.tag}> XML")
    with _parsing(path, _XML_FORMATS[root.tag]):
        graph = read_gexf(root, options.time) if root.tag == "gexf" else read_graphml(root)
        return graph.edges(options)


def _refusal(path: Path, kind: str) -> TopicdriftError:
    if kind == "archive":
        return TopicdriftError(f"{path} is an archive. Unpack it, and name the file of edges.")
    return TopicdriftError(
        f"{path} is in the {kind} format, which is not read. Export the graph as an edge list, "
        "GraphML, GEXF, GML, Pajek or Matrix Market."
    )


@contextmanager
def _parsing(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except TopicdriftError:
        raise
    except (ParseError, ValueError, LookupError, RecursionError) as error:
        cause = str(error).rstrip(".")
        raise TopicdriftError(f"{path} cannot be read as {kind}: {cause}.") from error
