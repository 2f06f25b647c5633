"""Recognise a table that is a matrix, as Gephi, UCINET, pandas and R save one, and not of edges."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.readers.tabular.grids import Grid
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.columns import names_both_ends
from topicdrift.graph.readers.gaps import GAP
from topicdrift.graph.readers.matrices import WIDEST_EDGE_LIST, matrix_edges, two_mode_edges
from topicdrift.graph.readers.options import Options
from topicdrift.graph.readers.weights import are_numbers, present, read_weights
from topicdrift.runtime.progress import notice


class _Matrix(NamedTuple):
    values: np.ndarray
    rows: list[str]
    columns: list[str] | None = None  # if they are nodes of another kind


def written_matrix_edges(
    grid: Grid, where: str, semicolons: bool, options: Options
) -> EdgeList | None:
    """Return None for a table of edges."""
    table = grid.table
    if options.source is not None or min(table.shape) < 3 or (grid.widths > table.width).any():
        return None
    top = list(table.row(0))
    if names_both_ends(top) or (grid.widths[1:] < table.width).any():
        return None
    if grid.widths[0] == table.width - 1:  # R gives the corner no field.
        top = [None, *top[:-1]]
    if not _all_numbers(table[1:100, 1:]):
        return None
    found = _with_row_names(table, top, semicolons) or _without_row_names(table, top, semicolons)
    if found is None:
        return None
    if found.columns is not None:
        return two_mode_edges(sparse.coo_array(found.values), options, found.rows, found.columns)
    notice(
        f"{where} is read as the adjacency matrix of {len(found.rows):,} nodes. If its rows are "
        "edges, name their --source."
    )
    return matrix_edges(found.values, options, found.rows)


def _with_row_names(table: pl.DataFrame, top: list[str | None], semicolons: bool) -> _Matrix | None:
    rows, body = table[1:, 0], table[1:, 1:]
    columns = pl.Series(top[1:], dtype=pl.String)
    blank_corner, words_on_top = top[0] is None, not are_numbers(columns).any()
    wide = table.width > WIDEST_EDGE_LIST
    if not (blank_corner or words_on_top or (wide and body.height == body.width)):
        return None
    if not (_are_names(columns) and _are_names(rows) and _all_numbers(body)):
        return None
    if body.height == body.width and set(columns) == set(rows):
        order = [top.index(name, 1) - 1 for name in rows]
        return _Matrix(_values(body, semicolons)[:, order], rows.to_list())
    if body.width > 2 and not are_numbers(rows).any() and (blank_corner or _is_binary(body)):
        return _Matrix(_values(body, semicolons), rows.to_list(), columns.to_list())
    return None


def _without_row_names(
    table: pl.DataFrame, top: list[str | None], semicolons: bool
) -> _Matrix | None:
    names = pl.Series(top, dtype=pl.String)
    wide, numbers = table.width > WIDEST_EDGE_LIST, [str(n + 1) for n in range(table.width)]
    headed = table.height == table.width + 1 and _are_names(names)
    body = table[1:] if headed else table
    if body.height == body.width and _all_numbers(body) and not any(c.has_nulls() for c in body):
        values = _values(body, semicolons)
        if wide or not np.nan_to_num(values.diagonal()).any():
            return _Matrix(values, names.to_list() if headed else numbers)
    if wide and _is_binary(table):
        rows = [str(n + 1) for n in range(table.height)]
        return _Matrix(_values(table, semicolons), rows, numbers)
    return None


def _is_binary(table: pl.DataFrame) -> bool:
    """An edge list's second column names nodes, so it holds more than 0, 1 and -1."""
    return all(present(column).is_in(["-1", "0", "1"]).all() for column in table)


def _are_names(names: pl.Series) -> bool:
    return not names.has_nulls() and names.is_unique().all() and GAP not in names


def _all_numbers(table: pl.DataFrame) -> bool:
    return all(are_numbers(present(column)).all() for column in table)


def _values(table: pl.DataFrame, semicolons: bool) -> np.ndarray:
    entries = pl.concat(table.fill_null("0").get_columns())
    return read_weights(entries, semicolons=semicolons).reshape(table.width, -1).T
