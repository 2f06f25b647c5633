"""Rank each active topic's words in each period, among the words that occur there."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.matrices import read_matrix, write_matrix
from topicdrift.evolution.smooth.ranking import Ranking
from topicdrift.evolution.smooth.word_prior import Past
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.deferred_words import by_key
from topicdrift.evolution.stored.period_counts import Stack, stacked
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.evolution.stored.topic_words import best_words
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.store.files import write_table
from topicdrift.store.snapshot import Snapshot

# These bound a task's memory and time, and change no result.
_BYTES_PER_TASK, _LEAST_TASKS = 30e6, 4
_SCHEMA = {
    "topic": pl.Int32,
    "key": pl.Int64,
    "rank": pl.Int32,
    "word": pl.Int32,
    "probability": pl.Float64,
}
_Ranked = tuple[int, int, np.ndarray, np.ndarray]


def smoothed_words(
    counts: Mapping[int, Path], past: Past | None, line: Timeline, tasks: Tasks
) -> pl.DataFrame:
    """Rank words by smoothed counts, in the periods of `line`, whose own are in `counts`, by key.

    The files hold periods and the ranking goes by topic, so they are first cut into pieces.
    """
    sizes = {key: path.stat().st_size for key, path in counts.items()}
    n_shares = min(max(_LEAST_TASKS, int(sum(sizes.values()) / _BYTES_PER_TASK)), line.n_topics)
    shares = np.array_split(np.arange(line.n_topics), n_shares)
    shape, directory = (line.n_topics, int(line.n_words[0])), tasks.directory / "ranking"
    jobs = [
        ({key: counts[key] for key in bundle}, shape, shares, directory / str(at))
        for at, bundle in enumerate(bundles(sizes, min(_BYTES_PER_TASK, sum(sizes.values()) / 3)))
    ]
    occurring, *pieces = zip(*tasks.workers.map(_cut, jobs), strict=True)
    by_share = [
        (occurring, files, past, line, topics) for files, topics in zip(pieces, shares, strict=True)
    ]
    words = pl.concat(tasks.workers.map(_of_topics, by_share))
    shutil.rmtree(directory)
    return words


def matched_words(counts: Sequence[Path], matched: Sequence[Path], line: Timeline) -> pl.DataFrame:
    """Rank words by the probabilities (words x topics) that the published method gives."""

    def ranked() -> Iterator[_Ranked]:
        for key, active, period_counts, path in zip(
            line.keys, line.active, counts, matched, strict=True
        ):
            table = read_matrix(path).toarray()
            words = np.flatnonzero(_occurring(read_matrix(period_counts))[: len(table)])
            for topic in np.flatnonzero(active).tolist():
                yield topic, key, *best_words(words, table[words, topic])

    return _table(ranked())


def with_every_topic(
    words: pl.DataFrame, ranked: np.ndarray, snapshot: Snapshot, key: int, profiles: Path
) -> pl.DataFrame:
    """Add to the `words` of the step that begins at `key` those of topics that have none anywhere.

    A topic that was found late may be active only in closed periods, whose rows have to stay. It is
    listed under `key`, with the words of its profile. `ranked` marks those that the step has.
    """
    counts = Profiles.read(profiles).counts[:, :-1]
    missing = set(np.flatnonzero(~ranked).tolist())
    for name in snapshot.names(part_names.DEFERRED_WORDS):
        missing -= set(np.flatnonzero(snapshot.arrays(name, "active")["active"].any(axis=0)))
    for name in reversed(snapshot.names(part_names.WORDS)):
        if missing:
            closed = snapshot.table(name, ["topic", "key"]).filter(pl.col("key") < key)
            missing -= set(closed["topic"].unique())
    columns = ((topic, counts[:, topic].tocoo()) for topic in sorted(missing))
    rows = (
        (topic, key, *best_words(column.row, column.data / column.data.sum()))
        for topic, column in columns
    )
    return pl.concat([words, _table(rows)])


def write_words(words: pl.DataFrame, keys: Sequence[int], directory: Path) -> dict[str, Path]:
    """Write a step's words. The latest period gets a part of its own, which reopening replaces."""
    latest = pl.col("key") == keys[-1]
    paths = {}
    for key, rows in {keys[0]: ~latest, keys[-1]: latest}.items():
        path = paths[f"{part_names.WORDS}{key}.parquet"] = directory / f"words-{key}.parquet"
        write_table(path, words.filter(rows))
    return paths


def _cut(
    files: Mapping[int, Path], shape: tuple[int, int], shares: Sequence[np.ndarray], directory: Path
) -> list[Path]:
    """Write the words of the files' periods, and then each share of the topics' rows in them."""
    stacks = [Stack.read(path, key) for key, path in files.items()]
    pieces = [directory / f"{at}.npz" for at in range(1 + len(shares))]
    write_matrix(pieces[0], stacked([stack.occurring() for stack in stacks], shape[1]))
    for piece, topics in zip(pieces[1:], shares, strict=True):
        write_matrix(piece, stacked([stack.of_topics(topics) for stack in stacks], shape[1]))
    return pieces


def _of_topics(
    occurring: Sequence[Path],
    pieces: Sequence[Path],
    past: Past | None,
    line: Timeline,
    topics: np.ndarray,
) -> pl.DataFrame:
    n_words, beta = int(line.n_words[0]), float(line.beta[0])
    rows = list(map(read_matrix, pieces))
    for file in (past.faded, past.total) if past else ():
        rows.append(Stack(line.keys[:1], file.counts().T.tocsr()).of_topics(topics))
    series, words = stacked(rows, n_words), stacked(list(map(read_matrix, occurring)), n_words)
    del rows
    ranking = Ranking(line.smoother(0, slice(None)), words, (beta, beta * n_words))
    ranked = (
        ranking.of(topic, series[at :: len(topics)], line.active[:, topic])
        for at, topic in enumerate(topics.tolist())
        if line.active[:, topic].any()
    )
    return pl.concat([_table([]), *(by_key(table, line.keys) for table in ranked)])


def _occurring(counts: sparse.csr_matrix) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1]) > 0


def _table(ranked: Iterable[_Ranked]) -> pl.DataFrame:
    listed = [(0, 0, np.zeros(0, np.int32), np.zeros(0)), *ranked]
    topics, keys, words, probabilities = zip(*listed, strict=True)
    sizes = [len(listed) for listed in words]
    columns = (
        np.repeat(topics, sizes),
        np.repeat(keys, sizes),
        np.concatenate([np.arange(1, size + 1) for size in sizes]),
        np.concatenate(words),
        np.concatenate(probabilities),
    )
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True))).cast(_SCHEMA)  # type: ignore[arg-type]
