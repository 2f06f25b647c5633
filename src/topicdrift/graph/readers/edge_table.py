"""Turn a table with a row per edge into nodes and edges."""

from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus.values import as_series, as_text
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.columns import column_roles
from topicdrift.graph.readers.options import (
    ARROWS,
    NOTHING_DECLARED,
    ONE_WAY,
    TRUTH,
    Declared,
    Options,
    oriented,
)
from topicdrift.graph.readers.weights import read_weights
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import counted, notice


@needs_polars
def tuple_edges(rows: list[tuple], options: Options) -> EdgeList:
    if len({len(row) for row in rows}) > 1:
        raise TopicdriftError("The tuples of an edge list must all have the same length.")
    columns = enumerate(zip(*rows, strict=True), 1)
    return table_edges(
        pl.DataFrame([_series(cells, str(n)) for n, cells in columns]), False, options
    )


@needs_polars
def frame_edges(frame: Any, options: Options) -> EdgeList:
    names = getattr(frame, "column_names", frame.columns)
    return table_edges(pl.DataFrame([_series(frame[n], str(n)) for n in names]), True, options)


def table_edges(
    table: pl.DataFrame,
    header: bool,
    options: Options,
    declared: Declared = NOTHING_DECLARED,
    *,
    semicolons: bool = False,
) -> EdgeList:
    """Read a table whose columns a `header` named, or did not. Nodes keep their first order."""
    if table.height == 0:
        raise TopicdriftError("The graph is empty: the edge list has no rows.")
    if table.width < 2:
        raise TopicdriftError(
            "An edge list needs two columns, source and target, but this has one. "
            f"It begins {table[0, 0]!r}."
        )
    roles = column_roles(table, header, declared, options)
    if "change" in roles:
        table = _additions(table, roles["change"])
    nodes, ends = _nodes(table[roles["source"]], table[roles["target"]], declared.two_mode)
    weights = np.ones(table.height)
    if "weight" in roles:
        weights = read_weights(table[roles["weight"]], semicolons=semicolons)
    times = _times(table[roles["time"]]) if "time" in roles else options.time
    one_way: np.ndarray | bool | None = declared.directed
    if "direction" in roles and options.directed is not False:
        one_way = _directions(table[roles["direction"]])
    elif one_way and options.directed is None:
        notice("The file says that its edges are directed. --undirected overrides that.")
    return oriented(nodes, ends, weights, times, one_way, options.directed)


def _series(values: Any, name: str) -> pl.Series:
    if isinstance(values, tuple) and all(isinstance(v, int | np.integer) for v in values):
        whole = np.array(values)
        values = values if whole.dtype.kind in "fO" else whole  # Beyond 64 bits, keep the digits.
    return as_series(values, name)


def _nodes(sources: pl.Series, targets: pl.Series, two_mode: bool) -> tuple[list[Any], np.ndarray]:
    """Return the nodes, and each edge's two places among them."""
    ends = [sources, targets]
    if not all(end.dtype.is_integer() for end in ends):
        ends = [as_text(end).str.strip_chars().replace("", None) for end in ends]
    for role, end in zip(("source", "target"), ends, strict=True):
        if end.has_nulls():
            raise TopicdriftError(f"Edge {end.is_null().arg_true()[0] + 1:,} has no {role}.")
    if two_mode:
        notice(
            "The file says that its graph is bipartite, with each side numbered on its own. The "
            "nodes are called 'left 1', 'right 1' and so on."
        )
        ends = ["left " + ends[0], "right " + ends[1]]
    both = pl.concat([end.to_frame("node") for end in ends], how="vertical_relaxed")["node"]
    both = both.gather(np.arange(len(both)).reshape(2, -1).T.ravel())
    nodes = both.unique(maintain_order=True)
    places = both.replace_strict(nodes, np.arange(len(nodes))).to_numpy()
    return nodes.to_list(), places.reshape(-1, 2)


def _additions(table: pl.DataFrame, change: str) -> pl.DataFrame:
    """KONECT's dynamic networks list an edge with +1 when it is added, and -1 when removed."""
    added = ~(read_weights(table[change]) < 0)
    notice(
        "The file lists edges as they are added and removed. Each addition is read as an edge; "
        f"left out {counted(int((~added).sum()), 'removal')}."
    )
    if not added.any():
        raise TopicdriftError("The graph is empty: the file only removes edges.")
    return table.filter(added)


def _times(column: pl.Series) -> pl.Series:
    """Unwrap the single times of Gephi's timeset, as in <[2019.0]>."""
    if column.dtype == pl.String and (column[0] or "").startswith("<["):
        return column.str.replace(r"^<\[([^,;]*?)(?:\.0)?\]>$", "$1")
    return column


def _directions(column: pl.Series) -> np.ndarray:
    """Say which edges are directed. As in Gephi, one that does not say is."""
    words = as_text(column).str.strip_chars().str.to_lowercase().fill_null("")
    one_way = words.replace_strict(ONE_WAY | ARROWS | TRUTH | {"": True}, default=None)
    if one_way.has_nulls():
        row = one_way.is_null().arg_true()[0]
        raise TopicdriftError(
            f"Edge {row + 1:,} has the {column.name} {column[row]!r}, which is neither Directed "
            "nor Undirected."
        )
    return one_way.to_numpy()
