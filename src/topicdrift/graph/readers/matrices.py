"""Adjacency matrices, and the rectangular ones that join two kinds of node."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.columns import names_both_ends
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_ROUNDING = 1e-12
WIDEST_EDGE_LIST = 5  # among those that hold only numbers


def matrix_edges(graph: Any, options: Options, nodes: Sequence[Any] | None = None) -> EdgeList:
    """Read a matrix. A square one is directed unless it is symmetric, and another two-mode."""
    try:
        matrix = _as_floats(graph)
    except OverflowError as error:
        raise TopicdriftError(f"The matrix has a weight that is too large: {error}.") from error
    except (TypeError, ValueError) as error:
        raise TopicdriftError(
            "A graph must be an adjacency matrix, a networkx graph, a table of edges or a file, "
            f"not this {type(graph).__name__} ({error})."
        ) from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        # A narrow array is more likely to list edges.
        if matrix.ndim == 2 and (sparse.issparse(graph) or min(matrix.shape) > WIDEST_EDGE_LIST):
            return two_mode_edges(matrix.tocoo(), options, *map(range, matrix.shape))
        raise TopicdriftError(
            f"An adjacency matrix must be square, but this has shape {matrix.shape}. "
            "Pass edges as a table or as a list of tuples."
        )
    refuse_columns(options)
    matrix.sum_duplicates()
    if symmetric := _is_symmetric(mirrored := _mirrored(matrix)):
        matrix = mirrored
    directed = not symmetric if options.directed is None else options.directed
    edges = matrix.tocoo()
    kept = (edges.data != 0) & ~(np.isnan(edges.data) & (edges.row == edges.col))
    if symmetric and not directed:
        kept &= edges.row <= edges.col
    nodes = range(matrix.shape[0]) if nodes is None else nodes
    return EdgeList(nodes, edges.row[kept], edges.col[kept], edges.data[kept], directed)


def two_mode_edges(
    matrix: sparse.coo_array, options: Options, rows: Sequence[Any], columns: Sequence[Any]
) -> EdgeList:
    """Read a matrix whose rows are one kind of node, and whose columns another."""
    refuse_columns(options)
    notice(
        f"The matrix is read as a two-mode graph, which links its {len(rows):,} rows to its "
        f"{len(columns):,} columns."
    )
    nodes = [*rows, *columns]
    if len(set(nodes)) < len(nodes):
        nodes = [*(f"row {name}" for name in rows), *(f"column {name}" for name in columns)]
    ends, sides = (matrix.row, matrix.col + len(rows)), np.arange(len(nodes)) >= len(rows)
    return EdgeList(nodes, *ends, matrix.data, bool(options.directed), sides=sides)


def frame_matrix_edges(frame: Any, options: Options) -> EdgeList | None:
    """Read a pandas frame whose index and columns name nodes. Return None for one of edges."""
    if options.source or not hasattr(frame, "iloc"):
        return None
    rows, columns = list(frame.index), list(frame.columns)
    if rows == columns:
        return matrix_edges(frame.to_numpy(), options, rows)
    named = frame.index.is_unique and all(isinstance(name, str) for name in rows)
    numeric = all(kind.kind in "biuf" for kind in frame.dtypes)
    if not (named and numeric and len(columns) > 2) or names_both_ends(list(map(str, columns))):
        return None
    if len(rows) == len(columns) and set(rows) == set(columns):
        return matrix_edges(frame[rows].to_numpy(), options, rows)
    values = frame.to_numpy(float, na_value=np.nan)
    if len(columns) <= WIDEST_EDGE_LIST and not np.isin(values, (-1, 0, 1)).all():
        return None
    return two_mode_edges(sparse.coo_array(values), options, rows, columns)


def refuse_columns(options: Options) -> None:
    if any(column is not None for column in (options.weight, options.time, options.source)):
        raise TopicdriftError("A matrix has no columns to name. Pass a table of edges instead.")


def _mirrored(matrix: sparse.csr_array) -> sparse.csr_array:
    """Fill each missing entry from across the diagonal, as one triangle may be left missing."""
    if not (unknown := np.isnan(matrix.data)).any():
        return matrix
    entries = matrix.tocoo(copy=True)
    entries.data[unknown] = matrix[entries.col[unknown], entries.row[unknown]]
    return entries.tocsr()


def _is_symmetric(matrix: sparse.csr_array) -> bool:
    """Allow for rounding at each node's own scale, so that a vast weight hides no direction."""
    if np.isinf(matrix.data).any():
        return False
    matrix = sparse.csr_array(
        (np.nan_to_num(matrix.data), matrix.indices, matrix.indptr), matrix.shape
    )
    entries, skew, scales = matrix.tocoo(), (matrix - matrix.T).tocoo(), np.zeros(matrix.shape[0])
    for ends in entries.coords:
        np.maximum.at(scales, ends, abs(entries.data))
    return bool(
        (abs(skew.data) <= _ROUNDING * np.minimum(scales[skew.row], scales[skew.col])).all()
    )


def _as_floats(graph: Any) -> sparse.csr_array:
    if np.iscomplexobj(graph):
        raise ValueError("its weights are complex numbers")
    if not sparse.issparse(graph):
        return sparse.csr_array(np.asarray(graph, float))
    if hasattr(graph, "check_format"):
        graph.check_format()
    # SciPy adds up repeated entries before it converts them, and integers would wrap around.
    entries = (graph.tocsr() if graph.dtype == bool else graph).tocoo()
    return sparse.csr_array((entries.data.astype(float), entries.coords), shape=entries.shape)
