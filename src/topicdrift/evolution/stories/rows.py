"""Operations on the rows of sparse matrices that SciPy lacks."""

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import Csr, kernel_arrays, with_values
from topicdrift.runtime.compile import kernel, subroutine


def entry_rows(matrix: sparse.csr_matrix) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def row_sums(matrix: sparse.csr_matrix, values: np.ndarray) -> np.ndarray:
    """Add up `values`, which stand in the places of the matrix's entries."""
    return np.asarray(with_values(matrix, values) @ np.ones(matrix.shape[1], values.dtype))


def held(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Return 1 in the place of each entry."""
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def by_label(labels: np.ndarray, n_labels: int) -> sparse.csr_matrix:
    """Return labels x items, which sums a matrix's rows by label. The label -1 is left out."""
    items = np.flatnonzero(labels >= 0)
    entries = np.ones(len(items), np.float32), (labels[items], items)
    return sparse.csr_matrix(entries, shape=(n_labels, len(labels)))


def added(
    summing: sparse.csr_matrix, matrix: sparse.csr_matrix, into: np.ndarray | None = None
) -> sparse.csr_matrix:
    """Return `summing @ matrix`, for one from `by_label`, with column j added to column into[j].

    It takes one pass, where SciPy takes two for the rows and two for the columns.
    """
    n_rows, n_columns = summing.shape[0], matrix.shape[1]
    sums = (
        np.zeros(n_rows + 1, np.int64),
        np.empty(matrix.nnz, np.int32),
        np.zeros(matrix.nnz, "f4"),
    )
    into = np.arange(n_columns) if into is None else into.astype(np.int64, copy=False)
    _add(kernel_arrays(summing), kernel_arrays(matrix), into, np.full(n_columns, -1), sums)
    starts, columns, values = sums
    parts = values[: starts[-1]], columns[: starts[-1]], starts
    return sparse.csr_matrix(parts, (n_rows, n_columns))


def renumbered(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Number the `kept` labels from 0. The others become -1, which stays."""
    return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[labels]


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    norms = np.sqrt(row_sums(matrix, np.square(matrix.data)))
    return with_values(matrix, matrix.data / np.repeat(norms, np.diff(matrix.indptr)))


def largest(matrix: sparse.csr_matrix, n: int) -> sparse.csr_matrix:
    """Keep each row's `n` largest positive entries, and store them in falling order."""
    columns, values = empty_ranking(matrix.shape[0], n)
    _largest(kernel_arrays(matrix), columns, values)
    return from_ranking(columns, values, matrix.shape[1])


def empty_ranking(n_rows: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros((n_rows, n), np.int32), np.zeros((n_rows, n), np.float32)


def from_ranking(columns: np.ndarray, values: np.ndarray, n_columns: int) -> sparse.csr_matrix:
    filled = values > 0
    starts = np.append(0, np.cumsum(filled.sum(axis=1)))
    return sparse.csr_matrix((values[filled], columns[filled], starts), (len(values), n_columns))


def look_up(matrix: sparse.csr_matrix, table: sparse.csr_matrix, rows: np.ndarray) -> np.ndarray:
    """For each entry (i, j) of `matrix`, return `table[rows[i], j]`, or 0 if rows[i] is -1."""
    found, dense = np.zeros(matrix.nnz, np.float32), np.zeros(table.shape[1], np.float32)
    order = np.argsort(rows, kind="stable")
    _look_up(
        kernel_arrays(matrix), kernel_arrays(table), rows.astype(np.int64), order, dense, found
    )
    return found


@subroutine
def insert(items: np.ndarray, scores: np.ndarray, item: np.int32, score: np.float32) -> None:
    """Put an item into a ranking by falling score. It must beat the last, which drops out."""
    at = len(scores) - 1
    while at > 0 and scores[at - 1] < score:
        items[at], scores[at] = items[at - 1], scores[at - 1]
        at -= 1
    items[at], scores[at] = item, score


@kernel
def _add(summing: Csr, matrix: Csr, into: np.ndarray, places: np.ndarray, sums: Csr) -> None:
    (firsts, items, _), (starts, columns, values), size = summing, matrix, 0
    for row in range(len(firsts) - 1):
        begin = size
        for item in range(firsts[row], firsts[row + 1]):
            for at in range(np.uint64(starts[items[item]]), np.uint64(starts[items[item] + 1])):
                column = np.uint64(into[np.uint64(columns[at])])
                is_new = places[column] < begin
                # Arithmetic in place of a branch, which would often be mispredicted.
                places[column] = place = max(places[column], is_new * (size + 1) - 1)
                sums[1][np.uint64(place)] = column
                sums[2][np.uint64(place)] += values[at]
                size += is_new
        sums[0][row + 1] = size


@kernel
def _largest(matrix: Csr, columns: np.ndarray, values: np.ndarray) -> None:
    starts, indices, data = matrix
    for row in range(len(values)):
        items, scores = columns[row], values[row]
        for entry in range(starts[row], starts[row + 1]):
            if data[entry] > scores[-1]:
                insert(items, scores, indices[entry], data[entry])


@kernel
def _look_up(
    matrix: Csr,
    table: Csr,
    rows: np.ndarray,
    order: np.ndarray,  # sorts `rows`, so that each of the table's is spread out once
    dense: np.ndarray,  # scratch, all zero
    found: np.ndarray,
) -> None:
    (starts, columns, _), (table_starts, table_columns, values) = matrix, table
    spread, first, stop = -1, 0, 0
    for row in order:
        if rows[row] != spread:
            for entry in range(first, stop):
                dense[table_columns[entry]] = 0
            spread = rows[row]
            first, stop = table_starts[spread], table_starts[spread + 1]
            for entry in range(first, stop):
                dense[table_columns[entry]] = values[entry]
        for entry in range(starts[row], starts[row + 1]):
            found[entry] = dense[columns[entry]]
