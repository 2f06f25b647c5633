"""The top words of a step with very many periods, which are ranked only when they are read.

Stored, they would be many times the size of the text. The part holds what an update could change:
the smoothing and the states of that time, and the counts of the period that was then the latest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.matrices import matrix_arrays, matrix_of, sum_rows
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.stored.period_counts import PeriodCounts, Stack, stacked
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.store.files import read_arrays, write_packed


def defer_words(line: Timeline, smoothing: Smoothing, latest: Stack, path: Path) -> Path:
    """Write the part for all periods of `line` but the `latest`."""
    arrays = {"keys": line.keys, "active": line.active[:-1], "stiffness": smoothing.stiffness}
    write_packed(path, **arrays, **matrix_arrays(latest.counts))
    return path


def renumbered_words(path: Path, ids: Sequence[int], live: np.ndarray, out: Path) -> Path:
    """Write the part with its topics under their `ids`, and without those that are not `live`."""
    part = read_arrays(path)
    held, active = np.array(ids[: part["active"].shape[1]]), part["active"]
    part["active"] = sum_rows(active.T, held, len(live)).T & live
    write_packed(out, **part | matrix_arrays(sum_rows(matrix_of(part), held, len(live))))
    return out


def deferred_words(
    path: Path,
    timeline: Timeline,
    counts: PeriodCounts,
    topics: Sequence[int] | None,
    keys: np.ndarray | None,
) -> Iterator[pl.DataFrame]:
    """Yield the rows that a part of words would have, or those of some `topics` and periods."""
    from topicdrift.evolution.smooth.ranking import Ranking  # It loads the compiler.

    part = read_arrays(path)
    latest = Stack(part["keys"][-1:], matrix_of(part))
    stacks = [*(stack for stack in counts.stacks if stack.keys[0] < latest.keys[0]), latest]
    held = np.concatenate([stack.keys for stack in stacks])
    line = timeline.rows(np.searchsorted(timeline.keys, held))
    wanted = np.zeros((len(held), latest.n_topics), bool)
    wanted[-len(part["keys"]) : -1] = part["active"]
    wanted &= (np.ones(len(held), bool) if keys is None else np.isin(held, keys))[:, None]
    chosen = [
        k for k in np.flatnonzero(wanted.any(axis=0)).tolist() if topics is None or k in topics
    ]
    if not chosen:
        return
    line.masses[-1, : latest.n_topics] = latest.masses()
    backward = line.with_hindsight(Smoothing(float(part["stiffness"]))).backward
    smoother = replace(line.smoother(-2, slice(None)), forward=line.forward, backward=backward)
    n_words, beta = int(line.n_words[-2]), float(line.beta[-2])
    occurring = stacked([stack.occurring() for stack in stacks], n_words)
    occurring = sparse.diags(wanted.any(axis=1), dtype=np.int8) @ occurring  # The rest cost time.
    ranking = Ranking(smoother, occurring, (beta, beta * n_words))
    rows = stacked([stack.of_topics(np.array(chosen)) for stack in stacks], n_words)
    for at, topic in enumerate(chosen):
        yield by_key(ranking.of(topic, rows[at :: len(chosen)], wanted[:, topic]), held)


def by_key(ranked: pl.DataFrame, keys: np.ndarray) -> pl.DataFrame:
    """Return what `Ranking.of` gives as it is stored."""
    key = pl.Series("key", keys, pl.Int64).gather(ranked["position"])
    return ranked.select("topic", key, "rank", "word", "probability")
