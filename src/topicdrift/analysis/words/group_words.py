"""Each group's commonest words for a topic, from stored counts that may not fit in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_ROWS_AT_ONCE = 6_000_000


def top_group_words(
    fitted: Fitted, top: int, *, by_period: bool = False, topic: int | None = None
) -> pl.DataFrame:
    """Sorted rows of topic, period, group, rank, word, count, probability; all are numbers.

    Without `by_period`, the periods are added together as period 0. Ties go to the lower word.
    """
    stored, n_words = fitted.group_counts(), fitted.catalog.n_words
    shape = (fitted.n_topics, len(fitted.periods), len(fitted.catalog.groups))
    period = pl.col("period") if by_period else 0
    cell = (pl.col("topic").cast(pl.Int64) * shape[1] + period) * shape[2] + pl.col("group")
    if topic is None:
        n_passes = 1 + stored.select(pl.len()).collect().item() // _ROWS_AT_ONCE
        passes = [pl.col("topic") % n_passes == turn for turn in range(n_passes)]
    else:
        passes = [pl.col("topic") == topic]
    frames = []
    for chosen in passes:
        rows = stored.filter(chosen).select("count", key=cell * n_words + pl.col("word")).collect()
        frames.append(_ranked(rows["key"].to_numpy(), rows["count"].to_numpy(), n_words, top))
    table = pl.concat(frames).sort("cell", maintain_order=True)
    places = np.unravel_index(table["cell"].to_numpy(), shape)
    keys = pl.DataFrame(dict(zip(("topic", "period", "group"), places, strict=True)))
    return keys.hstack(table.drop("cell"))


def _ranked(keys: np.ndarray, counts: np.ndarray, n_words: int, top: int) -> pl.DataFrame:
    """Add up the counts of equal keys (cell x n_words + word), and keep each cell's largest."""
    order = np.argsort(keys, kind="stable")
    firsts = _run_starts(keys[order])
    count = np.add.reduceat(counts[order].astype(np.float64), firsts)
    cell, word = np.divmod(keys[order[firsts]], n_words)
    starts = _run_starts(cell)
    own = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(cell)))
    # One key for "by cell, then by falling count" sorts several times faster than two.
    best = np.argsort(own * (count.max(initial=0) + 1) - count, kind="stable")
    rank = np.arange(len(cell)) - starts[own] + 1
    kept = rank <= top
    best = best[kept]
    columns = {"cell": cell[best], "rank": rank[kept], "word": word[best], "count": count[best]}
    totals = np.add.reduceat(count, starts)
    return pl.DataFrame({**columns, "probability": count[best] / totals[own[best]]})


def _run_starts(ascending: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(ascending, prepend=-1))
