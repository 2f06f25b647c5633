"""Line up a table of attributes with the nodes of a graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from topicdrift.corpus.readers.columns import matching_columns, plain_name
from topicdrift.corpus.readers.decoding import open_text
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.nested.fields import as_frame
from topicdrift.corpus.readers.tables import read_whole, table_format
from topicdrift.corpus.stored.kept_types import MISSING, first_non_number, typed
from topicdrift.corpus.values import as_series, as_text, value_text, without_point_zero
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.gaps import SPELLINGS, without_bare_na
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.options import Options
from topicdrift.graph.readers.sides import SIDE_NAMES, sides_by_attribute, two_kinds
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import counted, notice

_USUAL_IDS = ("id", "node", "nodeid", "name", "label", "vertex", "vertex.names")
_LARGEST = 1e100  # Sums of squares must stay within a float's range.


@dataclass(frozen=True)
class NodeTable:
    """Columns as they were given. Each is checked only when it is asked for."""

    nodes: Sequence[Any]
    columns: Mapping[str, Any]
    rows: np.ndarray | None = None  # each node's row, unless they are in order
    gaps: Sequence[str] = ()  # how a missing category may be spelled, as in a text file

    def numbers(self, name: str) -> np.ndarray:
        """Each node's number. True is 1."""
        texts = self._texts(name)
        values = typed(texts)
        if values.dtype == pl.String:
            self._refuse_gaps(name, texts.str.to_lowercase().is_in(MISSING))
            raise TopicdriftError(
                f"The attribute {name!r} must hold numbers, but has "
                f"{first_non_number(texts)!r:.40}. Categories go in nodematch or nodefactor."
            )
        numbers = values.cast(pl.Float64).to_numpy()
        if len(vast := np.flatnonzero(abs(numbers) > _LARGEST)):
            raise TopicdriftError(
                f"The attribute {name!r} is {numbers[vast[0]]:g} for the node "
                f"{self.nodes[vast[0]]!r:.60}, which is too large to compute with."
            )
        return numbers

    def categories(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each node's place among the distinct values, and those in their own or sorted order."""
        texts, given = self._texts(name), self.columns[self.find(name)]
        if self.gaps:
            self._refuse_gaps(name, texts.str.to_lowercase().is_in(self.gaps))
        distinct = texts.unique(maintain_order=True)
        levels = distinct.to_list()
        if (numbers := typed(distinct)).dtype.is_numeric():
            levels = [level for _, level in sorted(zip(numbers, levels, strict=True))]
        else:
            levels.sort(key=lambda level: (level.casefold(), level))
        ranks = {level: rank for rank, level in enumerate(_declared_order(given))}
        levels.sort(key=lambda level: ranks.get(level, 0))
        return texts.replace_strict(levels, range(len(levels))).to_numpy(), levels

    def find(self, name: str) -> str:
        """The column of this name, or else the only one that differs just in case or spacing."""
        if len(found := matching_columns(name, self.columns)) == 1:
            return found[0]
        if not self.columns:
            raise TopicdriftError(
                f"The nodes have no attributes, so none called {name!r:.60}. Give a table of "
                "them as nodes (--nodes)."
            )
        raise TopicdriftError(
            f"The nodes have no attribute {name!r:.60}. "
            f"They have {_examples(list(self.columns), 40)}."
        )

    def values(self, column: str) -> pl.Series:
        """Each node's value as text, unchecked."""
        texts = _as_texts(self.columns[column], column).str.replace(r"^(-?\d+)\.0$", "$1")
        return texts if self.rows is None else texts.gather(self.rows)

    def _texts(self, name: str) -> pl.Series:
        texts = self.values(self.find(name))
        self._refuse_gaps(name, typed(texts).is_null())
        return texts

    def _refuse_gaps(self, name: str, gaps: pl.Series) -> None:
        if lacking := [self.nodes[place] for place in gaps.arg_true()]:
            raise TopicdriftError(
                f"The attribute {name!r} is missing (blank, NA or the like) for "
                f"{counted(len(lacking), 'node')}: {_examples(lacking)}. Fill it in, give those "
                "nodes a category of their own, or take them out of the graph."
            )


@needs_polars
def read_with_nodes(
    graph: Any,
    options: Options,
    table: Any,
    id: str | None,
    wanted: Sequence[str] = (),
    reader: Callable[[Any, Options], EdgeList] = read_edges,
) -> tuple[EdgeList, NodeTable]:
    """Return the edges, with any nodes that only `table` has put last, and the attributes.

    Without a table, a networkx `graph` gives its own. `wanted` helps to find a file's header.
    """
    if table is None:
        if id is not None:
            raise TopicdriftError(
                "id (--id) names a column of nodes (--nodes), which is not given."
            )
        edges = reader(graph, options)
        records = [record for _, record in graph.nodes(data=True)] if _is_networkx(graph) else []
        keys = dict.fromkeys(name for record in records for name in record)
        columns = {str(name): [record.get(name) for record in records] for name in keys}
        return edges, NodeTable(edges.nodes, columns)
    if id is not None and not isinstance(id, str):
        raise TopicdriftError(f"id must name a column of the nodes' table, not {id!r:.60}.")
    columns, gaps = _read_columns(table, (*wanted, *filter(None, [id])))
    edges = reader(graph, options._replace(names=_odd_names(columns, id)))
    found = NodeTable(edges.nodes, columns, gaps=gaps)
    names = [(value_text(node) or "").strip() for node in edges.nodes]
    key = _obvious_id(columns, names) if id is None else found.find(id)
    if key is None:
        _check_order(graph, edges.nodes, names, len(next(iter(columns.values()))))
        return _with_listed_sides(edges, found), found
    nodes, rows = _join(edges.nodes, names, _ids(columns[key], key), key)
    found = replace(found, nodes=nodes, rows=rows)
    return _with_listed_sides(edges, found), found


def _with_listed_sides(edges: EdgeList, table: NodeTable) -> EdgeList:
    """Give the graph the table's nodes, and each its side if the graph is two-mode."""
    known, n_linked = edges.sides, len(edges.nodes)
    edges = replace(edges, nodes=table.nodes)
    usual = [name for name in table.columns if name.lower() in SIDE_NAMES]
    if known is None:
        return sides_by_attribute(edges, {name: table.values(name).to_list() for name in usual})
    if len(table.nodes) == n_linked:
        return edges
    for name in [*usual, *table.columns]:
        sides = two_kinds(table.values(name).to_list())
        if sides is not None and (sides[:n_linked] == (known != known[0])).all():
            return replace(edges, sides=sides)
    raise TopicdriftError(
        "The graph is two-mode, but nothing says which side these isolates are on: "
        f"{_examples(table.nodes[n_linked:])}. Give the nodes' table a column, such as type, with "
        "one value for each side."
    )


def _odd_names(columns: Mapping[str, Any], id: str | None) -> frozenset[str]:
    """Find the nodes that the table lists, though an edge list would take them for gaps."""
    usual = [key for key in columns if plain_name(key) in (*_USUAL_IDS, "index")]
    keys = (usual or list(columns)) if id is None else matching_columns(id, columns)
    return SPELLINGS.intersection(_ids(columns[keys[0]], keys[0]) if keys else ())


def _read_columns(table: Any, hints: tuple[str, ...]) -> tuple[dict[str, Any], Sequence[str]]:
    gaps: Sequence[str] = ()
    if isinstance(table, str | PathLike):
        path = Path(table).expanduser()
        if not path.is_file():
            raise TopicdriftError(f"There is no file {path} for nodes (--nodes).")
        table = read_whole(path, TableOptions(hints=hints))
        gaps = () if ".parquet" in path.suffixes else MISSING
        if not table_format(path):
            with open_text(path, None) as file:
                settled = without_bare_na(table, file.read())
            if settled is not None:
                table, gaps = settled, [word for word in MISSING if word != "na"]
    if (frame := as_frame(table)) is None:
        raise TopicdriftError(
            f"nodes must be a data frame or the path of a table, not a {type(table).__name__}."
        )
    columns: dict[str, Any] = frame.to_dict()
    if nw.dependencies.is_pandas_like_dataframe(table):
        columns |= {str(name): values for name, values in table.select_dtypes("category").items()}
        index = table.index  # Its users keep the nodes' names there.
        if index.name is not None or index.dtype.kind not in "iu":
            columns.setdefault("index" if index.name is None else str(index.name), list(index))
    if not any(map(len, columns.values())):
        raise TopicdriftError("The nodes' table is empty.")
    return columns, gaps


def _obvious_id(columns: Mapping[str, Any], names: list[str]) -> str | None:
    """Find a column that names nodes. Numbers may do so by chance, so they need a usual name."""
    numbered, known = all(name.isdecimal() for name in names), set(names)
    hits = {
        key: len(known.intersection(_ids(values, key)))
        for key, values in columns.items()
        if not numbered or plain_name(key) in _USUAL_IDS
    }
    key = max(hits, key=hits.__getitem__, default=None)
    # Ids from 1 beside a matrix, whose nodes count from 0, are its rows in order.
    counts_rows = names == list(map(str, range(len(names))))
    if key is None or hits[key] < (len(known) if counts_rows else len(known) / 2):
        return None
    notice(f"Nodes: column {key!r}. Choose another with id (--id).")
    return key


def _check_order(graph: Any, nodes: Sequence[Any], names: list[str], n_rows: int) -> None:
    advice = "Name the column that holds each row's node with id (--id)."
    if n_rows != len(nodes):
        raise TopicdriftError(
            f"The nodes' table has {counted(n_rows, 'row')}, but the graph has "
            f"{counted(len(nodes), 'node')}. {advice}"
        )
    if _is_networkx(graph) or isinstance(nodes, range):
        return
    if all(name.isdecimal() for name in names) and names != sorted(names, key=int):
        raise TopicdriftError(
            f"The graph's nodes come in the order {_examples(nodes, 6)}, so it is unclear which "
            f"row of the nodes' table is whose. {advice}"
        )
    notice(f"The table's rows are taken to be the nodes {_examples(nodes)}, in order. {advice}")


def _join(
    nodes: Sequence[Any], names: list[str], ids: list[Any], key: str
) -> tuple[list[Any], np.ndarray]:
    """Return all nodes, those of the graph first, and the row of each."""
    if None in ids:
        raise TopicdriftError(f"Row {ids.index(None) + 1:,} of the nodes' table has no {key!r}.")
    rows = {name: row for row, name in enumerate(ids)}
    if repeated := [name for row, name in enumerate(ids) if rows[name] != row]:
        raise TopicdriftError(
            f"The nodes' table has several rows with the {key!r} "
            f"{_examples(list(dict.fromkeys(repeated)))}. Keep one row for each node."
        )
    if len(known := set(names)) < len(names):
        raise TopicdriftError("Some nodes' names are written alike, as 1 and '1' are. Rename them.")
    if unmatched := [node for node, name in zip(nodes, names, strict=True) if name not in rows]:
        raise TopicdriftError(
            f"The nodes' table has no row for {counted(len(unmatched), 'node')} of the graph: "
            f"{_examples(unmatched)}. Its column {key!r} has {_examples(ids)}."
        )
    added = [name for name in ids if name not in known]
    if added:
        notice(f"Added {counted(len(added), 'isolate')} that only the nodes' table names.")
    whole = all(isinstance(node, int | np.integer) for node in nodes)
    isolates = [int(name) if whole and _is_whole(name) else name for name in added]
    return [*nodes, *isolates], np.array([rows[name] for name in [*names, *added]])


def _is_whole(name: str) -> bool:
    return name.removeprefix("-").isdecimal() and str(int(name)) == name


def _is_networkx(graph: Any) -> bool:
    return hasattr(graph, "is_multigraph")


def _ids(values: Any, name: str) -> list[Any]:
    return without_point_zero(_as_texts(values, name)).to_list()


def _as_texts(values: Any, name: str) -> pl.Series:
    return as_text(as_series(values, name)).str.strip_chars().replace("", None)


def _declared_order(values: Any) -> list[Any]:
    """The categories of a pandas column that has them, or of a polars Enum."""
    if isinstance(values, pl.Series):
        return values.dtype.categories.to_list() if isinstance(values.dtype, pl.Enum) else []
    return list(map(value_text, values.cat.categories)) if hasattr(values, "cat") else []


def _examples(values: Sequence[Any], most: int = 3) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(f"{value!r:.40}" for value in values[:most]) + more
