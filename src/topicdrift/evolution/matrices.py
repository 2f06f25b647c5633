"""Sparse count matrices in files, and in a vocabulary and a list of topics that both grow."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.store.files import read_arrays, write_arrays

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]
_FIELDS = ("data", "indices", "indptr", "shape")


def write_matrix(path: Path, matrix: sparse.csr_matrix, **more: Any) -> None:
    """Write a CSR matrix, and any further arrays, to one .npz file."""
    write_arrays(path, **matrix_arrays(matrix), **more)


def matrix_arrays(matrix: sparse.csr_matrix, prefix: str = "") -> dict[str, Any]:
    """Return a CSR matrix as narrow arrays. A `prefix` lets a file hold a second matrix."""
    narrow = np.uint16 if matrix.shape[1] <= 2**16 else np.int32
    data, indices = matrix.data.astype(np.float32, copy=False), matrix.indices.astype(narrow)
    values = data, indices, matrix.indptr, matrix.shape
    return {prefix + field: value for field, value in zip(_FIELDS, values, strict=True)}


def read_matrix(path: Path) -> sparse.csr_matrix:
    """Read the matrix of a file that `write_matrix` wrote."""
    return matrix_of(read_arrays(path, *_FIELDS))


def matrix_of(arrays: Mapping[str, np.ndarray], prefix: str = "") -> sparse.csr_matrix:
    """Assemble the matrix among the arrays of a file that `write_matrix` wrote."""
    data, indices, indptr, shape = (arrays[prefix + field] for field in _FIELDS)
    return sparse.csr_matrix((data, indices.astype(np.int32), indptr), shape=tuple(shape))


def kernel_arrays(matrix: sparse.csr_matrix | sparse.csc_matrix) -> Csr:
    """Return starts, indices and values, in the types that kernels are compiled for."""
    starts, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    return starts, indices, matrix.data.astype(np.float32, copy=False)


def with_values(matrix: sparse.csr_matrix, values: np.ndarray) -> sparse.csr_matrix:
    """Return a matrix that has `values` in the places of the entries of `matrix`."""
    return sparse.csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape)


def grown(matrix: sparse.csr_matrix, shape: tuple[int, int]) -> sparse.csr_matrix:
    """Return `matrix` with empty rows and columns added, sharing its values."""
    starts = np.append(matrix.indptr, matrix.indptr[-1:].repeat(shape[0] - matrix.shape[0]))
    return sparse.csr_matrix((matrix.data, matrix.indices, starts), shape=shape)


def summed(matrices: Iterable[sparse.csr_matrix], shape: tuple[int, int]) -> sparse.csr_matrix:
    """Add matrices up, each grown to `shape`."""
    total = sparse.csr_matrix(shape, dtype=np.float32)
    for matrix in matrices:
        total = total + grown(matrix, shape)
    return total


def column_sums(matrix: sparse.csr_matrix) -> np.ndarray:
    """Sum each column, in double precision."""
    return np.asarray(matrix.T @ np.ones(matrix.shape[0]))


def leading_columns(matrix: sparse.csr_matrix) -> np.ndarray:
    """Return the column of each row's first greatest entry, or -1 if none is positive."""
    sizes, leading = np.diff(matrix.indptr), np.full(matrix.shape[0], -1)
    firsts = matrix.indptr[:-1][sizes > 0]
    greatest = np.maximum.reduceat(matrix.data, firsts).repeat(sizes[sizes > 0])
    places = np.flatnonzero(matrix.data == greatest)
    chosen = places[np.searchsorted(places, firsts)]
    leading[sizes > 0] = np.where(matrix.data[chosen] > 0, matrix.indices[chosen], -1)
    return leading


def sum_rows(values: Any, into: np.ndarray, n_rows: int) -> Any:
    """Add row i of `values`, dense or sparse, to row into[i] of the result."""
    ones = np.ones(len(into), values.dtype)
    return sparse.csr_matrix((ones, (into, np.arange(len(into)))), (n_rows, len(into))) @ values


def cluster_sums(points: sparse.csr_matrix, cluster: np.ndarray, n_clusters: int) -> np.ndarray:
    """Return the transpose of `sum_rows`, dense, in a third of the time."""
    places = points.indices, cluster.astype(np.int32).repeat(np.diff(points.indptr))
    entries = points.data.astype(np.float32, copy=False), places
    return np.asarray(sparse.coo_matrix(entries, (points.shape[1], n_clusters)).toarray())


def widened(values: np.ndarray, n_topics: int, fill: float = 0) -> np.ndarray:
    """Give an array whose last axis is topics a place for topics found later."""
    wide = np.full((*values.shape[:-1], n_topics), fill, values.dtype)
    wide[..., : values.shape[-1]] = values
    return wide
