"""Check vectors that come from outside: the user's own, or an encoder's."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from topicdrift.corpus import limits
from topicdrift.runtime.errors import TopicdriftError

_NAME = "vectors (--vectors)"


def given_vectors(given: Any, n_rows: int) -> np.ndarray:
    """Return the user's array or .npy file, which is read only where it is then indexed."""
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        try:
            given = np.lib.format.open_memmap(path, mode="r")
        except (OSError, ValueError) as error:
            raise TopicdriftError(
                f"{_NAME} must be a .npy file of numbers, as numpy.save writes it, and "
                f"{path} could not be read as one: {error}"
            ) from None
    return _table(given, n_rows, _NAME)


def rows_of(vectors: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return some rows of the user's vectors. Those that are never asked for may hold anything."""
    return _finite(vectors[positions], positions, _NAME)


def checked_vectors(values: Any, n_rows: int, name: str) -> np.ndarray:
    return _finite(_table(values, n_rows, name), np.arange(n_rows), name)


def _table(values: Any, n_rows: int, name: str) -> np.ndarray:
    try:
        table = np.asarray(values)
        if table.dtype == object and table.ndim == 1:  # a column whose cells are vectors
            table = np.array(table.tolist())
    except (TypeError, ValueError, RuntimeError):
        table = np.asarray(None)
    if table.ndim != 2 or table.dtype.kind not in "biuf":
        raise TopicdriftError(f"{name} must be a table of numbers, with a row for each text.")
    if len(table) != n_rows:
        raise TopicdriftError(
            f"{name} has {len(table):,} rows for {n_rows:,} texts. It needs one for each, in "
            "their order, also for any that are empty."
        )
    if not 2 <= table.shape[1] <= limits.DIMENSIONS:
        raise TopicdriftError(
            f"{name} must have from 2 to {limits.DIMENSIONS:,} columns, not {table.shape[1]:,}."
        )
    return table


def _finite(values: np.ndarray, positions: np.ndarray, name: str) -> np.ndarray:
    if len(bad := positions[~np.isfinite(values).all(axis=1)]):
        raise TopicdriftError(f"{name} has a missing or infinite value in row {bad.min() + 1:,}.")
    # Scaled first, so that no square leaves the range of single precision.
    wide = values.astype(np.float64)
    return np.asarray(wide / np.abs(wide).max(axis=1, keepdims=True).clip(1e-300), np.float32)
