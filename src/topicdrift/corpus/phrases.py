"""Find pairs of words that stand together far more often than chance would have it."""

import numpy as np
import polars as pl

from topicdrift.corpus.tokens import JOINTS

_LEAST_IN_CHUNK = 3
_LEAST_LIFT = 4  # times as often as if the words were independent
_MOST_PHRASES = 20_000


def chunk_phrases(tokens: np.ndarray, words: pl.Series, indices: np.ndarray) -> pl.DataFrame:
    """Count a chunk's likely phrases. `indices` gives each of `words` its index, or -1."""
    joined = np.flatnonzero(tokens[1:] & 3)
    pairs = (tokens[joined].astype(np.int64) >> 2 << 32) | tokens[joined + 1]
    pairs, counts = np.unique(pairs, return_counts=True)
    pairs, counts = pairs[counts >= _LEAST_IN_CHUNK], counts[counts >= _LEAST_IN_CHUNK]
    first, second = pairs >> 32, (pairs & 0xFFFFFFFF) >> 2
    uses = np.bincount(tokens >> 2, minlength=len(words))
    likely = (
        counts * float(len(joined))
        >= _LEAST_LIFT * uses[first] * uses[second] * (len(joined) / max(1, len(tokens))) ** 2
    )
    likely &= counts >= 0.02 * np.minimum(uses[first], uses[second])
    likely &= (indices[first] >= 0) & (indices[second] >= 0) & (indices[first] != indices[second])
    first, second = first[likely], second[likely]
    joints = pl.Series(JOINTS).gather(pairs[likely] & 3)
    return pl.DataFrame(
        {
            "first": indices[first],
            "second": indices[second],
            "text": words.gather(first) + joints + words.gather(second),
            "count": counts[likely],
        },
        schema={"first": pl.Int32, "second": pl.Int32, "text": pl.String, "count": pl.Int64},
    ).top_k(2 * _MOST_PHRASES, by=["count", "text"])


def add_phrases(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).group_by("first", "second", "text").agg(pl.col("count").sum())


def best_phrases(table: pl.DataFrame) -> pl.DataFrame:
    """Keep the commonest pairs, each in its commonest spelling."""
    return (
        table.sort("count", "text", descending=[True, False])
        .group_by("first", "second")
        .agg(pl.col("text").first(), pl.col("count").sum())
        .sort("count", "text", descending=[True, False])
        .head(_MOST_PHRASES)
    )
