"""Check a count matrix and its vocabulary."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus import limits
from topicdrift.corpus.readers.decoding import read_text
from topicdrift.corpus.text.packed_texts import hash_texts
from topicdrift.corpus.values import as_series, as_text
from topicdrift.runtime.errors import TopicdriftError

_CHUNK_ROWS = 50_000
_ROWS = (list, tuple, np.ndarray)


class Counts(NamedTuple):
    matrix: sparse.csr_matrix  # documents x words, whole numbers
    words: pl.Series | None


def is_matrix(data: Any) -> bool:
    if isinstance(data, list | tuple) and data and isinstance(data[0], _ROWS):
        first = next((row[0] for row in data if isinstance(row, _ROWS) and len(row)), None)
        if isinstance(first, tuple):
            raise TopicdriftError(
                "The documents are lists of pairs, not of words. For a gensim corpus, give "
                "gensim.matutils.corpus2csc(corpus).T with vocabulary=dictionary."
            )
        return isinstance(first, int | float | np.number)
    return sparse.issparse(data) or (isinstance(data, np.ndarray) and data.dtype.kind in "biufc")


def checked_counts(data: Any, vocabulary: Any) -> Counts:
    """Return `data` as sparse counts, without changing or needlessly copying it."""
    if isinstance(data, list | tuple) and len({len(row) for row in data}) > 1:
        raise TopicdriftError("The rows of the count matrix are of unequal length.")
    data = data if sparse.issparse(data) else np.asarray(data)
    if data.ndim != 2 or data.dtype.kind not in "biuf":
        raise TopicdriftError("A count matrix has a row of whole numbers for each document.")
    if not 0 < data.shape[1] <= limits.WORDS:
        raise TopicdriftError(
            f"The count matrix has {data.shape[1]:,} columns; the vocabulary must have from 1 to "
            f"{limits.WORDS:,} words."
        )
    matrix = sparse.csr_matrix(data.astype(np.float32) if data.dtype == np.float16 else data)
    try:
        matrix.check_format(full_check=True)
    except ValueError as error:
        raise TopicdriftError(f"The sparse matrix is damaged: {error}.") from error
    for start in range(0, matrix.shape[0], _CHUNK_ROWS):
        _check_chunk(matrix[start : start + _CHUNK_ROWS], start)
    words = None if vocabulary is None else _checked_words(vocabulary, matrix.shape[1])
    return Counts(matrix, words)


def hash_rows(counts: Counts) -> np.ndarray:
    """Return a uint64 for each row that ignores the order of the columns; 0 for an empty row."""
    words = numbered_words(counts.matrix.shape[1]) if counts.words is None else counts.words
    # Xorshift-multiply mixing: FNV hashes of similar words would cancel out in the sum.
    marks = hash_texts(words + "#")
    marks = (marks ^ (marks >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    marks ^= marks >> np.uint64(29)
    starts = range(0, counts.matrix.shape[0], _CHUNK_ROWS)
    chunks = [
        counts.matrix[start : start + _CHUNK_ROWS].astype(np.uint64) @ marks for start in starts
    ]
    return np.concatenate([np.zeros(0, np.uint64), *chunks])


def numbered_words(n_words: int) -> pl.Series:
    return pl.int_range(n_words, eager=True).cast(pl.String)


def _check_chunk(chunk: sparse.csr_matrix, first_row: int) -> None:
    values = chunk.data
    faults = {"negative": values < 0}
    if values.dtype.kind == "f":
        faults |= {
            "missing or infinite": ~np.isfinite(values),
            "fractional": values != values.round(),
        }
    for fault, where in faults.items():
        if where.any():
            entry = int(where.argmax())
            row = first_row + np.searchsorted(chunk.indptr, entry, side="right") - 1
            raise TopicdriftError(
                f"The matrix has {fault} counts, such as {values[entry]:g} in row {row}, column "
                f"{chunk.indices[entry]} (from 0). Give how often each word occurs, not weights."
            )
    lengths = np.asarray(chunk.sum(axis=1, dtype=np.float64)).ravel()
    if lengths.max() > limits.ROW_TOKENS:
        raise TopicdriftError(
            f"Row {first_row + lengths.argmax()} of the matrix counts {lengths.max():,.0f} tokens; "
            f"the limit is {limits.ROW_TOKENS:,}."
        )


def read_words(vocabulary: Any) -> pl.Series:
    """Take the words from a list, a mapping, or a file with one a line."""
    if isinstance(vocabulary, str | os.PathLike):
        vocabulary = [line.strip() for line in read_text(Path(vocabulary)).rstrip().split("\n")]
    elif hasattr(vocabulary, "items") and not hasattr(vocabulary, "dtype"):
        # scikit-learn maps words to columns, gensim columns to words.
        pairs = [pair if isinstance(pair[1], str) else pair[::-1] for pair in vocabulary.items()]
        vocabulary = [word for _, word in sorted(pairs)]
    return as_text(as_series(vocabulary, "vocabulary")).fill_null("")


def _checked_words(vocabulary: Any, n_columns: int) -> pl.Series:
    words = read_words(vocabulary)
    if len(words) != n_columns:
        raise TopicdriftError(
            f"The vocabulary has {len(words):,} words, but the counts have {n_columns:,} columns."
        )
    if words.is_duplicated().any():
        repeated = words.filter(words.is_duplicated())[0]
        raise TopicdriftError(f"The vocabulary lists {repeated!r} more than once.")
    return words
