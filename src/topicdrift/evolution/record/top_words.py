"""Rank each active topic's words in each period, among the words that occur there."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.matrices import grown, read_matrix
from topicdrift.evolution.smooth.word_prior import Past
from topicdrift.evolution.stored.timeline import Timeline

_KEPT = 30
_SCHEMA = {
    "topic": pl.Int32,
    "key": pl.Int64,
    "rank": pl.Int32,
    "word": pl.Int32,
    "probability": pl.Float64,
}
_Ranked = tuple[int, int, np.ndarray, np.ndarray]


def smoothed_words(
    counts: Sequence[Path], past: Past | None, line: Timeline, topics: np.ndarray
) -> pl.DataFrame:
    """Rank the words of `topics` in the periods of `line`, whose own counts are in `counts`."""
    shape = (line.n_topics, int(line.n_words[0]))
    rows, occurring = [], []
    for path in counts:
        own = grown(read_matrix(path), shape)
        rows.append(own[topics])
        occurring.append(_occurring(own))
    for tally in (past.faded, past.total) if past else ():
        rows.append(grown(read_matrix(tally.path).T.tocsr(), shape)[topics])
    stacked, allowed = sparse.vstack(rows, format="csr"), np.array(occurring)
    return _table(
        ranked
        for at, topic in enumerate(topics.tolist())
        for ranked in _through_time(stacked[at :: len(topics)], allowed, line, topic)
    )


def matched_words(counts: Sequence[Path], wording: Sequence[Path], line: Timeline) -> pl.DataFrame:
    """Rank words by the probabilities (words x topics) that the published method gives."""

    def ranked() -> Iterator[_Ranked]:
        for key, active, own, path in zip(line.keys, line.active, counts, wording, strict=True):
            table = read_matrix(path).toarray()
            words = np.flatnonzero(_occurring(read_matrix(own))[: len(table)])
            for topic in np.flatnonzero(active).tolist():
                yield topic, key, *_best(words, table[words, topic])

    return _table(ranked())


def _through_time(
    series: sparse.csr_matrix, occurring: np.ndarray, line: Timeline, topic: int
) -> Iterator[_Ranked]:
    """Run the smoothing recursions on one topic's counts: periods, then the past's two rows."""
    words, columns = np.unique(series.indices, return_inverse=True)
    shape = (series.shape[0], len(words))
    dense = sparse.csr_matrix((series.data, columns, series.indptr), shape).toarray()
    n_periods, lasting, beta = len(line.keys), line.lasting[0], line.beta[0]
    own = dense[:n_periods]
    faded, total = dense[n_periods:] if len(dense) > n_periods else np.zeros((2, len(words)))
    total = lasting * (total + own.sum(axis=0, dtype=np.float64))
    later = np.zeros(own.shape)
    for at in range(n_periods - 2, -1, -1):
        later[at] = (later[at + 1] + own[at + 1]) * line.backward[at, topic]
    for at in range(n_periods):
        faded = faded * line.forward[at, topic] + own[at]
        if line.active[at, topic]:
            weights = total + (1 - lasting) * (faded + later[at])
            here = occurring[at, words]
            probabilities = (weights[here] + beta) / (weights.sum() + beta * line.n_words[0])
            yield topic, line.keys[at], *_best(words[here], probabilities)


def _occurring(counts: sparse.csr_matrix) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1]) > 0


def _best(words: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    least = np.partition(probabilities, -_KEPT)[-_KEPT] if len(words) > _KEPT else 0
    leading = np.flatnonzero((probabilities >= least) & (probabilities > 0))
    order = leading[np.argsort(-probabilities[leading], kind="stable")[:_KEPT]]
    return words[order], probabilities[order]


def _table(ranked: Iterator[_Ranked]) -> pl.DataFrame:
    listed = [(0, 0, np.zeros(0, np.int32), np.zeros(0)), *ranked]
    topics, keys, words, probabilities = zip(*listed, strict=True)
    sizes = [len(own) for own in words]
    columns = (
        np.repeat(topics, sizes),
        np.repeat(keys, sizes),
        np.concatenate([np.arange(1, size + 1) for size in sizes]),
        np.concatenate(words),
        np.concatenate(probabilities),
    )
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True))).cast(_SCHEMA)  # type: ignore[arg-type]
