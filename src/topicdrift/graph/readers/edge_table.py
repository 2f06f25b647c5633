"""Edge lists: tables with a row per edge, with or without a header."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus.values import as_series, as_text
from topicdrift.graph.network import EdgeList
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_USUAL = {
    "source": ("source", "from", "src", "sender", "citing", "node1", "fromnodeid", "u"),
    "target": ("target", "to", "dst", "receiver", "recipient", "cited", "node2", "tonodeid", "v"),
    "weight": ("weight", "weights", "count", "counts", "value", "n"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a graph. A column is given by name or, from 1, by position."""

    directed: bool | None = None
    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | None = None
    time: Any = None  # a column, or one value per edge
    header: bool | None = None
    encoding: str | None = None


def table_edges(data: Any, options: Options) -> EdgeList:
    """Read the edges of a file, a data frame or a list of tuples. Nodes keep their first order."""
    table, named = _load(data, options)
    if table.height == 0:
        raise TopicdriftError("The graph is empty: the edge list has no rows.")
    if table.width < 2:
        raise TopicdriftError(
            "An edge list needs two columns, source and target, but this has one. "
            f"It begins {table[0, 0]!r}."
        )
    columns = _columns(table, named, options)
    ends = [table[columns["source"]], table[columns["target"]]]
    if not all(end.dtype.is_integer() for end in ends):
        ends = [as_text(end).str.strip_chars().replace("", None) for end in ends]
    for role, end in zip(("source", "target"), ends, strict=True):
        if end.has_nulls():
            raise TopicdriftError(f"Edge {end.is_null().arg_true()[0] + 1:,} has no {role}.")
    both = pl.concat([end.to_frame("node") for end in ends], how="vertical_relaxed")["node"]
    both = both.gather(np.arange(len(both)).reshape(2, -1).T.ravel())
    nodes = both.unique(maintain_order=True)
    indices = both.replace_strict(nodes, np.arange(len(nodes))).to_numpy()
    weights = _weights(table[columns["weight"]]) if "weight" in columns else np.ones(table.height)
    times = table[columns["time"]] if "time" in columns else options.time
    directed = bool(options.directed)
    return EdgeList(nodes.to_list(), indices[::2], indices[1::2], weights, directed, times)


def _load(data: Any, options: Options) -> tuple[pl.DataFrame, bool]:
    """Return the table, and whether its columns have names."""
    if isinstance(data, list):
        if len({len(row) for row in data}) > 1:
            raise TopicdriftError("The tuples of an edge list must all have the same length.")
        columns = enumerate(zip(*data, strict=True), 1)
        return pl.DataFrame([_series(column, str(n)) for n, column in columns]), False
    if not isinstance(data, Path):
        names = getattr(data, "column_names", data.columns)
        return pl.DataFrame([_series(data[name], str(name)) for name in names]), True

    from topicdrift.corpus.readers.tables import read_table

    table = read_table(data, header=False, comment="#%", encoding=options.encoding)
    if table.height == 0 or not table.columns[0].startswith("column_"):  # Parquet has names.
        return table, True
    first = [(value or "").strip() for value in table.select(map(as_text, table)).row(0)]
    if not (_has_header(table, first, options) if options.header is None else options.header):
        return table.rename({name: str(n) for n, name in enumerate(table.columns, 1)}), False
    names = [name if name and first.count(name) == 1 else str(n) for n, name in enumerate(first, 1)]
    return table[1:].rename(dict(zip(table.columns, names, strict=True))), True


def _series(values: Any, name: str) -> pl.Series:
    whole = isinstance(values, tuple) and all(isinstance(v, int | np.integer) for v in values)
    return as_series(np.array(values) if whole else values, name)


def _has_header(table: pl.DataFrame, first: list[str], options: Options) -> bool:
    asked = (options.source, options.target, options.weight, options.time)
    if any(isinstance(name, str) and not name.isdecimal() for name in asked):
        return True
    lowered = {value.lower() for value in first}
    rest = [as_text(column).str.strip_chars() for column in table[1:]]
    if any(column.is_in(first[:2]).any() for column in rest[:2]):
        return False
    if all(lowered.intersection(_USUAL[role]) for role in ("source", "target")):
        return True
    numeric = pl.Series(first).cast(pl.Float64, strict=False).is_not_null()
    numeric_below = [not c.cast(pl.Float64, strict=False).has_nulls() for c in rest if len(c)]
    if any(below and not top for top, below in zip(numeric, numeric_below, strict=False)):
        return True
    if not numeric.any():
        notice(
            f"The first row ({', '.join(first)}) is read as an edge. If it is not, use --header."
        )
    return False


def _columns(table: pl.DataFrame, named: bool, options: Options) -> dict[str, str]:
    """Say which column is the source, the target and, if there are any, the weight and time."""
    columns = {}
    for role in ("source", "target", "weight", "time"):
        wanted = getattr(options, role)
        if isinstance(wanted, str | int):
            columns[role] = _find(table.columns, role, str(wanted))
        elif wanted is not None and role != "time":
            raise TopicdriftError(f"{role} must name a column, not {wanted!r:.60}.")
    if len(set(columns.values())) < len(columns):
        raise TopicdriftError(f"One column cannot serve twice: {columns}.")

    def free() -> list[str]:
        return [name for name in table.columns if name not in columns.values()]

    for role, usual in _USUAL.items():
        matches = [name for name in free() if name.lower() in usual]
        if role not in columns and matches:
            columns[role] = matches[0]
    for role in ("source", "target"):
        if role not in columns:
            if not free():
                raise TopicdriftError(f"The edge list has no column left for the {role}.")
            columns[role] = free()[0]
    if not named and "weight" not in columns and free():
        third = as_text(table[free()[0]]).cast(pl.Float64, strict=False)
        if third.null_count() * 2 < len(third):
            columns["weight"] = free()[0]
    if free() or ("weight" in columns and options.weight is None):
        used = ", ".join(f"{role} {name!r}" for role, name in columns.items())
        unused = f"; not used: {', '.join(map(repr, free()))}" if free() else ""
        notice(f"Columns: {used}{unused}.")
    return columns


def _find(names: list[str], role: str, wanted: str) -> str:
    if wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    listed = ", ".join(map(repr, names))
    raise TopicdriftError(f"{role} (--{role}) {wanted!r} is not a column. There are {listed}.")


def _weights(column: pl.Series) -> np.ndarray:
    texts = column if column.dtype.is_numeric() else as_text(column).str.strip_chars()
    numbers = texts.cast(pl.Float64, strict=False)
    if numbers.has_nulls():
        row = numbers.is_null().arg_true()[0]
        raise TopicdriftError(
            f"Edge {row + 1:,} has the weight {texts[row] or ''!r}, which is not a number."
        )
    return numbers.to_numpy()
