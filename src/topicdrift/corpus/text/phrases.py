"""Find collocations: adjacent words with a high lift, p(a, b) / (p(a) p(b)).

Its logarithm is the pointwise mutual information.

References
----------
Church and Hanks (1990). Word association norms, mutual information, and lexicography.
Computational Linguistics 16(1).
"""

import numpy as np
import polars as pl

from topicdrift.corpus.text.tokens import JOINTS
from topicdrift.runtime.compile import kernel

_MIN_COUNT = 3  # in a chunk
_MIN_LIFT = 2  # times as often as if the words were independent
_MIN_SHARE = 0.02  # of the rarer word's uses
MAX_PHRASES = 20_000  # of a batch; twice as many must have 16-bit indices


def chunk_phrases(tokens: np.ndarray, words: pl.DataFrame, indices: np.ndarray) -> pl.DataFrame:
    """Count a chunk's likely phrases. `indices` gives each of `words` its index, or -1."""
    pairs = np.empty(len(tokens), np.int64)
    pairs = pairs[: _joined_pairs(tokens, pairs)]
    pairs.sort()
    # In sorted order, a pair that occurs often enough equals the one that many places on.
    reach = _MIN_COUNT - 1
    pairs, counts = np.unique(pairs[reach:][pairs[reach:] == pairs[:-reach]], return_counts=True)
    counts += reach
    first, second = pairs >> 32, (pairs & 0xFFFFFFFF) >> 2
    uses = words["count"].to_numpy().astype(np.float64)
    likely = counts * float(len(tokens)) >= _MIN_LIFT * uses[first] * uses[second]
    likely &= counts >= _MIN_SHARE * np.minimum(uses[first], uses[second])
    likely &= (indices[first] >= 0) & (indices[second] >= 0) & (indices[first] != indices[second])
    first, second = first[likely], second[likely]
    joints = pl.Series(JOINTS).gather(pairs[likely] & 3)
    return pl.DataFrame(
        {
            "first": indices[first],
            "second": indices[second],
            "text": words["word"].gather(first) + joints + words["word"].gather(second),
            "count": counts[likely],
        },
        schema={"first": pl.Int32, "second": pl.Int32, "text": pl.String, "count": pl.Int64},
    ).top_k(2 * MAX_PHRASES, by=["count", "text"])


def add_phrases(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).group_by("first", "second", "text").agg(pl.col("count").sum())


def best_phrases(table: pl.DataFrame) -> pl.DataFrame:
    """Keep the commonest pairs, each in its commonest spelling."""
    return (
        table.sort("count", "text", descending=[True, False])
        .group_by("first", "second")
        .agg(pl.col("text").first(), pl.col("count").sum())
        .sort("count", "text", descending=[True, False])
        .head(MAX_PHRASES)
    )


@kernel
def _joined_pairs(tokens: np.ndarray, pairs: np.ndarray) -> int:
    size = 0
    for position in range(1, len(tokens)):
        pairs[size] = np.int64(tokens[position - 1] >> 2) << 32 | tokens[position]
        size += tokens[position] & 3 != 0
    return size
