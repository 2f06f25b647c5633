"""Turn a table with a row per edge into nodes and edges."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus.values import as_series, as_text, without_point_zero
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.columns import column_roles
from topicdrift.graph.readers.gaps import SPELLINGS, known_ends, without_gaps
from topicdrift.graph.readers.options import (
    ARROWS,
    NOTHING_DECLARED,
    ONE_WAY,
    TRUTH,
    Declared,
    Options,
    oriented,
)
from topicdrift.graph.readers.sides import sides_by_column
from topicdrift.graph.readers.signs import signed
from topicdrift.graph.readers.weights import listed_weights, read_weights
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import counted, notice

_FOOTER = re.compile(r"(grand )?totals?:?|sum|\w+: .*", re.IGNORECASE)


@needs_polars
def tuple_edges(rows: list[tuple], options: Options) -> EdgeList:
    if len({len(row) for row in rows}) > 1:
        raise TopicdriftError("The tuples of an edge list must all have the same length.")
    columns = enumerate(zip(*rows, strict=True), 1)
    table = pl.DataFrame([_series(cells, str(n)) for n, cells in columns])
    return table_edges(table, False, typed_input(options))


@needs_polars
def frame_edges(frame: Any, options: Options) -> EdgeList:
    names = getattr(frame, "column_names", frame.columns)
    table = pl.DataFrame([_series(frame[n], str(n)) for n in names])
    return table_edges(table, True, typed_input(options))


def typed_input(options: Options) -> Options:
    """Where a missing value is null or NaN, any text is a name."""
    return options._replace(names=SPELLINGS)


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
    named = _names(table[roles["source"]], table[roles["target"]], options.names)
    nodes, ends = _nodes(named, declared.two_mode)
    whole = _whole_rows(nodes, ends)
    weights = np.ones(int(whole.sum()))
    if "weight" in roles:
        weights = read_weights(table[roles["weight"]], semicolons=semicolons)[whole]
        weights = listed_weights(weights, roles["weight"])
    if "sign" in roles:
        weights = signed(weights, table[roles["sign"]].filter(whole))
    times = _times(table[roles["time"]]) if "time" in roles else options.time
    if (
        times is not None
        and not whole.all()
        and len(times := as_series(times, "time")) == len(ends)
    ):
        times = times.filter(whole)
    one_way: np.ndarray | bool | None = declared.directed
    if "direction" in roles and options.directed is not False:
        one_way = _directions(table[roles["direction"]])[whole]
    elif one_way and options.directed is None:
        notice("The file says that its edges are directed. --undirected overrides that.")
    edges = oriented(nodes, ends[whole], weights, times, one_way, options.directed)
    edges = replace(edges, names_isolates=not whole.all() or bool((weights == 0).any()))
    return sides_by_column(edges, ends, declared=declared.two_mode)


def _series(values: Any, name: str) -> pl.Series:
    if isinstance(values, tuple) and all(isinstance(v, int | np.integer) for v in values):
        whole = np.array(values)
        values = values if whole.dtype.kind in "fO" else whole  # Beyond 64 bits, keep the digits.
    return as_series(values, name)


def _names(sources: pl.Series, targets: pl.Series, sure: frozenset[str]) -> list[pl.Series]:
    """Return both ends as whole numbers or as text, with null where one is missing."""
    ends = [_as_integers(sources), _as_integers(targets)]
    if all(end.dtype.is_integer() for end in ends):
        return ends
    ends = known_ends([as_text(end).str.strip_chars().replace("", None) for end in ends], sure)
    return [without_point_zero(end) if end.has_nulls() else end for end in ends]


def _as_integers(end: pl.Series) -> pl.Series:
    """pandas turns whole numbers into floats to make room for NaN, and writes 7 as 7.0."""
    if end.dtype.is_float() and (end := end.fill_nan(None)).has_nulls():
        whole = end.cast(pl.Int64, strict=False)
        return whole if whole.eq_missing(end).all() else end
    return end


def _nodes(ends: list[pl.Series], two_mode: bool) -> tuple[list[Any], np.ndarray]:
    """Return the nodes, and each row's two places among them. A missing end has -1."""
    if two_mode:
        notice(
            "The file says that its graph is bipartite, with each side numbered on its own. The "
            "nodes are called 'left 1', 'right 1' and so on."
        )
        ends = ["left " + ends[0], "right " + ends[1]]
    both = pl.concat([end.to_frame("node") for end in ends], how="vertical_relaxed")["node"]
    both = both.gather(np.arange(len(both)).reshape(2, -1).T.ravel())
    nodes = both.drop_nulls().unique(maintain_order=True)
    places = both.replace_strict(nodes, np.arange(len(nodes)), default=-1, return_dtype=pl.Int64)
    return nodes.to_list(), places.to_numpy().reshape(-1, 2)


def _whole_rows(nodes: list[Any], ends: np.ndarray) -> np.ndarray:
    """Mark the rows that are edges. One that lacks an end still names a node."""
    whole = ends.min(axis=1) >= 0
    if ends[-1, 0] >= 0 > ends[-1, 1] and _FOOTER.fullmatch(last := str(nodes[ends[-1, 0]])):
        raise TopicdriftError(
            f"Edge {len(ends):,} has no target, and {last!r:.60} looks like a footer. Remove that "
            "row or, if it names an isolate, move it up."
        )
    if not whole.all():
        first = int(whole.argmin())
        shown = ", ".join(f"{nodes[end]!r:.40}" if end >= 0 else "missing" for end in ends[first])
        notice(
            f"Left out {counted(int((~whole).sum()), 'edge')} with a missing end, but kept any "
            f"node at the other. The first is edge {first + 1:,} ({shown}). A node called NA "
            "needs quotes in a file."
        )
    return whole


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
    words = without_gaps(as_text(column)).str.to_lowercase().fill_null("")
    one_way = words.replace_strict(ONE_WAY | ARROWS | TRUTH | {"": True}, default=None)
    if one_way.has_nulls():
        row = one_way.is_null().arg_true()[0]
        raise TopicdriftError(
            f"Edge {row + 1:,} has the {column.name} {column[row]!r}, which is neither Directed "
            "nor Undirected."
        )
    return one_way.to_numpy()
