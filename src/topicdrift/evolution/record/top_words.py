"""Rank each active topic's words in each period, among the words that occur there."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.matrices import grown, read_matrix
from topicdrift.evolution.smooth.word_prior import Past
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.evolution.stored.topic_words import best_words
from topicdrift.runtime.tasks import Workers
from topicdrift.store.files import write_table
from topicdrift.store.snapshot import Snapshot

# These bound a task's memory, and change no result.
_BYTES_PER_TASK, _LEAST_TASKS = 60e6, 4
_SCHEMA = {
    "topic": pl.Int32,
    "key": pl.Int64,
    "rank": pl.Int32,
    "word": pl.Int32,
    "probability": pl.Float64,
}
_Ranked = tuple[int, int, np.ndarray, np.ndarray]


def smoothed_words(
    counts: Sequence[Path], past: Past | None, line: Timeline, workers: Workers
) -> pl.DataFrame:
    """Rank words by smoothed counts, in the periods of `line`, whose own are in `counts`."""
    size = sum(path.stat().st_size for path in counts)
    n_tasks = min(max(_LEAST_TASKS, int(size / _BYTES_PER_TASK)), line.n_topics)
    shares = np.array_split(np.arange(line.n_topics), n_tasks)
    return pl.concat(workers.map(_of_topics, [(counts, past, line, topics) for topics in shares]))


def matched_words(counts: Sequence[Path], matched: Sequence[Path], line: Timeline) -> pl.DataFrame:
    """Rank words by the probabilities (words x topics) that the published method gives."""

    def ranked() -> Iterator[_Ranked]:
        for key, active, own, path in zip(line.keys, line.active, counts, matched, strict=True):
            table = read_matrix(path).toarray()
            words = np.flatnonzero(_occurring(read_matrix(own))[: len(table)])
            for topic in np.flatnonzero(active).tolist():
                yield topic, key, *best_words(words, table[words, topic])

    return _table(ranked())


def with_every_topic(
    words: pl.DataFrame, snapshot: Snapshot, key: int, profiles: Path
) -> pl.DataFrame:
    """Add to the `words` of the step that begins at `key` those of topics that have none anywhere.

    A topic that was found late may be active only in closed periods, whose rows have to stay. It is
    listed under `key`, with the words of its profile.
    """
    counts = Profiles.read(profiles).counts[:, :-1]
    missing = set(range(counts.shape[1])) - set(words["topic"])
    for name in reversed(snapshot.names(part_names.WORDS)):
        if missing:
            closed = snapshot.table(name, ["topic", "key"]).filter(pl.col("key") < key)
            missing -= set(closed["topic"])
    columns = ((topic, counts[:, topic].tocoo()) for topic in sorted(missing))
    ranked = (
        (topic, key, *best_words(own.row, own.data / own.data.sum())) for topic, own in columns
    )
    return pl.concat([words, _table(ranked)])


def write_words(words: pl.DataFrame, keys: Sequence[int], directory: Path) -> dict[str, Path]:
    """Write a step's words. The latest period gets a part of its own, which reopening replaces."""
    latest = pl.col("key") == keys[-1]
    paths = {}
    for key, rows in {keys[0]: ~latest, keys[-1]: latest}.items():
        path = paths[f"{part_names.WORDS}{key}.parquet"] = directory / f"words-{key}.parquet"
        write_table(path, words.filter(rows))
    return paths


def _of_topics(
    counts: Sequence[Path], past: Past | None, line: Timeline, topics: np.ndarray
) -> pl.DataFrame:
    shape = (line.n_topics, int(line.n_words[0]))
    rows, occurring = [], []
    for path in counts:
        own = grown(read_matrix(path), shape)
        rows.append(own[topics])
        occurring.append(_occurring(own))
    for file in (past.faded, past.total) if past else ():
        rows.append(grown(read_matrix(file.path).T.tocsr(), shape)[topics])
    stacked, allowed = sparse.vstack(rows, format="csr"), np.array(occurring)
    return _table(
        ranked
        for at, topic in enumerate(topics.tolist())
        for ranked in _through_time(stacked[at :: len(topics)], allowed, line, topic)
    )


def _through_time(
    series: sparse.csr_matrix, occurring: np.ndarray, line: Timeline, topic: int
) -> Iterator[_Ranked]:
    """Rank one topic's words. `series` has its counts in each period, then the past's two sums."""
    words, columns = np.unique(series.indices, return_inverse=True)
    shape = (series.shape[0], len(words))
    dense = sparse.csr_matrix((series.data, columns, series.indptr), shape).toarray()
    n_periods, beta = len(line.keys), line.beta[0]
    faded, total = dense[n_periods:] if len(dense) > n_periods else np.zeros((2, len(words)))
    smoothed = line.smoother(0, topic).smoothed(dense[:n_periods], faded, total)
    for position, counts in enumerate(smoothed):
        if line.active[position, topic]:
            here = occurring[position, words]
            probabilities = (counts[here] + beta) / (counts.sum() + beta * line.n_words[0])
            yield topic, line.keys[position], *best_words(words[here], probabilities)


def _occurring(counts: sparse.csr_matrix) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1]) > 0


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
