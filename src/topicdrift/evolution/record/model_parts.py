"""Turn a step's settled shards into the parts of the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.activity.presence import chance_rates, follow, presence_odds, usual_rates
from topicdrift.evolution.infer.mixtures import Settled
from topicdrift.evolution.job import Job
from topicdrift.evolution.matrices import read_matrix, summed, widened, write_matrix
from topicdrift.evolution.record.top_words import matched_words, smoothed_words
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.cell_sums import joined_cells
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.static.kernels.chain import add_counts
from topicdrift.store.files import read_arrays, write_arrays, write_table
from topicdrift.store.snapshot import Snapshot

_BYTES_PER_TASK = 60e6
_WORD_TASKS = 4


@dataclass(frozen=True)
class Outcome:
    """What either preset decides in one step. Arrays are periods x topics."""

    keys: np.ndarray
    active: np.ndarray
    alpha: np.ndarray
    odds: np.ndarray
    settled: Sequence[Settled]
    smoothing: Smoothing
    meta: dict[str, Any]
    wording: Sequence[Path] = ()  # per period, under the published method
    parts: Mapping[str, Path] = field(default_factory=dict)
    adds_to_latest: bool = False  # the period's stored sums stay, and `settled` joins them


def record(snapshot: Snapshot, outcome: Outcome, history: History | None, job: Job) -> Snapshot:
    """Return `snapshot` with the step's periods added, or replaced if they were reopened."""
    keys, n_topics = outcome.keys.tolist(), outcome.active.shape[1]
    counts = [job.directory / f"period-{key}.npz" for key in keys]
    pieces: dict[int, list[Path]] = {key: [] for key in keys}
    for done in outcome.settled:
        pieces[done.shard.period].append(done.counts)
    sums = [read_arrays(done.cells) for done in outcome.settled]
    if outcome.adds_to_latest:
        pieces[keys[0]].append(_by_word(snapshot.path(f"{part_names.COUNTS}{keys[0]}.npz"), job))
        sums.append(snapshot.arrays(f"{part_names.CELLS}{keys[0]}.npz"))
    shape = (job.n_words, n_topics)
    tasks = [(pieces[key], shape, path) for key, path in zip(keys, counts, strict=True)]
    masses = np.array(list(job.workers.map(_sum_period, tasks)))

    cells = joined_cells(sums, n_topics)
    line = _timeline(outcome, cells, masses, history, job)
    whole = history.closed.followed_by(line) if history else line
    if job.settings.lookahead:
        whole = whole.with_hindsight(outcome.smoothing)
    add = {f"{part_names.COUNTS}{key}.npz": path for key, path in zip(keys, counts, strict=True)}
    for done in outcome.settled:
        add[f"{part_names.MIXTURES}{done.stem}.npz"] = done.mixtures
        add[f"{part_names.GROUP_COUNTS}{done.stem}.parquet"] = done.group_counts
    add[part_names.TIMELINE] = write_timeline(whole, job.directory)
    add |= _write_past(counts[:-1], line, history, job)
    add |= _write_cells(cells, line, whole, history, job)
    add |= _write_words(counts, outcome, line, history, job)
    return snapshot.changed(meta=outcome.meta, add={**add, **outcome.parts})


def write_timeline(line: Timeline, directory: Path) -> Path:
    """Write the timeline's part."""
    write_arrays(path := directory / "timeline.npz", **vars(line))
    return path


def _by_word(stored: Path, job: Job) -> Path:
    write_matrix(path := job.directory / "held.npz", read_matrix(stored).T.tocsr())
    return path


def _sum_period(pieces: Sequence[Path], shape: tuple[int, int], out: Path) -> np.ndarray:
    counts = summed(map(read_matrix, pieces), shape).T.tocsr()
    write_matrix(out, counts)
    return np.asarray(counts.sum(axis=1, dtype=np.float64)).ravel()


def _timeline(
    outcome: Outcome,
    cells: Mapping[str, np.ndarray],
    masses: np.ndarray,
    history: History | None,
    job: Job,
) -> Timeline:
    keys, smoothing = outcome.keys, outcome.smoothing
    times = keys.astype(np.float64)
    if history and history.past:
        faded = history.past.faded
        times = np.concatenate([[faded.time], times])
        masses = np.vstack([widened(faded.masses, masses.shape[1]), masses])
    forward, backward = smoothing.retention(times, masses)
    firsts = np.searchsorted(cells["key"], keys)
    return Timeline(
        keys=keys,
        active=outcome.active,
        alpha=outcome.alpha,
        hits=np.add.reduceat(cells["hits"], firsts),
        exposure=np.add.reduceat(cells["exposure"], firsts),
        odds=outcome.odds,
        masses=masses[-len(keys) :],
        forward=forward[-len(keys) :],
        backward=backward[-len(keys) :],
        lasting=np.full(len(keys), smoothing.lasting),
        beta=np.full(len(keys), smoothing.beta),
        n_words=np.full(len(keys), job.n_words),
        sight=np.full(len(keys), keys[-1]),
    )


def _write_past(
    closed: Sequence[Path], line: Timeline, history: History | None, job: Job
) -> dict[str, Path]:
    """Carry the two sums that updates start from up to the period before the latest."""
    faded, total = np.zeros((2, job.n_words, line.n_topics), np.float32)
    whole, kept = np.ones(line.n_topics), np.ones(line.n_topics)
    for at in reversed(range(len(closed))):
        own = read_matrix(closed[at]).T.tocsr()
        add_counts(faded, own, kept)
        add_counts(total, own, whole)
        kept = kept * line.forward[at]
    if history and history.past:
        add_counts(faded, history.past.faded.counts(), kept)
        add_counts(total, history.past.total.counts(), whole)
    paths = {
        name: job.directory / Path(name).name
        for name in (part_names.PAST_FADED, part_names.PAST_TOTAL)
    }
    for path, table in zip(paths.values(), (faded, total), strict=True):
        write_matrix(path, sparse.csr_matrix(table))
    return paths


def _write_cells(
    cells: dict[str, np.ndarray], line: Timeline, whole: Timeline, history: History | None, job: Job
) -> dict[str, Path]:
    """Decide which topics each group uses, among those active in the period."""
    period, group = np.searchsorted(line.keys, cells["key"]), cells["group"]
    before = history.group_odds if history else np.zeros((0, 0))
    missing = max(0, group.max() + 1 - len(before))
    before = np.pad(widened(before, line.n_topics), ((0, missing), (0, 0)))
    usual = usual_rates(whole.hits, whole.exposure)
    odds = presence_odds(cells["hits"], cells["exposure"], usual, chance_rates(usual))
    uses, known = follow(odds * line.active[period], period, group, before)
    # A group that is alone in its period has that period's topics.
    alone = np.bincount(period)[period] == 1
    cells["active"] = (uses | alone[:, None]) & line.active[period]
    empty = np.flatnonzero(~cells["active"].any(axis=1))
    cells["active"][empty, cells["sums"][empty].argmax(axis=1)] = True

    paths = {part_names.GROUP_ODDS: job.directory / "group-odds.npz"}
    latest = period == period[-1]
    after = before.copy()
    for key, rows in ((line.keys[0], ~latest), (line.keys[-1], latest)):
        before = after.copy()
        if rows.any():
            newest_first = np.flatnonzero(rows)[::-1]
            seen, at = np.unique(group[newest_first], return_index=True)
            after[seen] = known[newest_first[at]]
            path = paths[f"{part_names.CELLS}{key}.npz"] = job.directory / f"sums-{key}.npz"
            write_arrays(path, **{name: values[rows] for name, values in cells.items()})
    write_arrays(paths[part_names.GROUP_ODDS], before=before, after=after)
    return paths


def _write_words(
    counts: Sequence[Path], outcome: Outcome, line: Timeline, history: History | None, job: Job
) -> dict[str, Path]:
    """The latest period's words get a part of their own, which reopening it replaces."""
    if outcome.wording:
        table = matched_words(counts, outcome.wording, line)
    else:
        size = sum(path.stat().st_size for path in counts)
        n_tasks = min(max(_WORD_TASKS, int(size / _BYTES_PER_TASK)), line.n_topics)
        past = history.past if history else None
        shares = np.array_split(np.arange(line.n_topics), n_tasks)
        tasks = [(counts, past, line, topics) for topics in shares]
        table = pl.concat(job.workers.map(smoothed_words, tasks))
    latest = pl.col("key") == line.keys[-1]
    paths = {}
    for key, rows in {line.keys[0]: ~latest, line.keys[-1]: latest}.items():
        path = paths[f"{part_names.WORDS}{key}.parquet"] = job.directory / f"words-{key}.parquet"
        write_table(path, table.filter(rows))
    return paths
