"""Turn a step's result, and new mixtures for closed periods, into parts of the model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.judging import Judged
from topicdrift.evolution.infer.mixtures import Reading
from topicdrift.evolution.infer.new_documents import fold_in_shards
from topicdrift.evolution.infer.shard_files import AssignedShard, step_cells
from topicdrift.evolution.matrices import read_matrix, summed, write_matrix
from topicdrift.evolution.plan.sampling import by_period
from topicdrift.evolution.record.top_words import (
    matched_words,
    smoothed_words,
    with_every_topic,
    write_words,
)
from topicdrift.evolution.smooth.smoothing import Smoothing, fading
from topicdrift.evolution.smooth.word_prior import Past
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.cell_sums import period_evidence
from topicdrift.evolution.stored.deferred_words import defer_words
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.stored.metadata import LatestPeriod
from topicdrift.evolution.stored.period_counts import Stack
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.evolution.tasks import Tasks
from topicdrift.runtime.progress import notice
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import write_packed, write_table
from topicdrift.store.snapshot import Snapshot


@dataclass(frozen=True)
class StepResult:
    """The result of one step."""

    alpha: Mapping[int, np.ndarray]  # by the key of each of the step's periods, in order
    judged: Judged
    assigned: Sequence[AssignedShard]
    smoothing: Smoothing
    meta: dict[str, Any]
    matched_topics: Sequence[Path] = ()  # per period, if words do not come from smoothed counts
    parts: Mapping[str, Path] = field(default_factory=dict)  # further ones, stored as they are
    past: Reading | None = None  # the closed periods, if they were read again
    adds_to_latest: bool = False  # the period's stored counts stay, and `assigned` joins them

    @property
    def keys(self) -> list[int]:
        return list(self.alpha)


def record(
    snapshot: Snapshot,
    result: StepResult,
    history: History | None,
    n_words: int,
    lookahead: bool,
    tasks: Tasks,
) -> Snapshot:
    """Return `snapshot` with the step's periods added, or replaced if they were reopened."""
    keys, directory = result.keys, tasks.directory
    past = history.past if history else None
    counts, masses = _period_counts(snapshot, result, n_words, tasks)
    judged = result.judged
    line = _timeline(result, masses, past, n_words)
    whole = history.closed.followed_by(line) if history else line
    # Closed periods may have been read again for a new topic, or found to have had it.
    whole = replace(whole, active=judged.active, **vars(judged.evidence))
    if lookahead:
        whole = whole.with_hindsight(result.smoothing)

    add = {f"{part_names.COUNTS}{key}.npz": path for key, path in counts.items()}
    for done in result.assigned:
        add[f"{part_names.MIXTURES}{done.stem}.npz"] = done.mixtures
        if done.group_counts.exists():
            add[f"{part_names.GROUP_COUNTS}{done.stem}.parquet"] = done.group_counts
    first, stale = keys[0], []
    if result.past:
        # Their words, activity and events stay.
        first, stale = whole.keys[0], snapshot.names(part_names.CELLS)
        whole.alpha[: len(result.past.alpha)] = list(result.past.alpha.values())
        add |= {f"{part_names.MIXTURES}{d.stem}.npz": d.mixtures for d in result.past.assigned}
    written = judged.cells["key"] >= first
    add[part_names.TIMELINE] = write_timeline(whole, directory)
    add |= write_past(counts, line, past, directory)
    add |= write_cells({name: own[written] for name, own in judged.cells.items()}, directory)
    if judged.events is not None:
        add[part_names.EVENTS] = _write_events(judged.events, history, keys[0], directory)
    if result.matched_topics:
        words = matched_words(list(counts.values()), result.matched_topics, line)
    else:
        profiles = result.parts.get(part_names.PROFILES) or snapshot.path(part_names.PROFILES)
        ranked = line.active.copy()
        if len(counts) < len(keys):
            latest, ranked[:-1] = Stack.read(counts[keys[-1]], keys[-1]), False
            deferred = defer_words(line, result.smoothing, latest, directory / "deferred.npz")
            add[f"{part_names.DEFERRED_WORDS}{keys[0]}.npz"] = deferred
        words = smoothed_words(counts, past, replace(line, active=ranked), tasks)
        words = with_every_topic(
            words, np.asarray(line.active.any(axis=0)), snapshot, keys[0], profiles
        )
    add |= write_words(words, keys, directory)
    meta = result.meta | {"latest": _latest_size(result, history)}
    return snapshot.changed(meta=meta, drop=stale, add={**add, **result.parts})


def write_timeline(line: Timeline, directory: Path) -> Path:
    """Write the timeline's part."""
    write_packed(path := directory / "timeline.npz", **vars(line))
    return path


def _period_counts(
    snapshot: Snapshot, result: StepResult, n_words: int, tasks: Tasks
) -> tuple[dict[int, Path], np.ndarray]:
    """Add up each period's shards. Return files by first key, and periods x topics' tokens."""
    pieces = defaultdict[int, list[Path]](list)
    for done in result.assigned:
        pieces[done.shard.period].append(done.counts)
    if result.adds_to_latest:
        pieces[result.keys[0]].append(snapshot.path(f"{part_names.COUNTS}{result.keys[0]}.npz"))
    shape = result.judged.active.shape[1], n_words
    jobs = [
        (key, pieces[key], shape, tasks.directory / f"period-{key}.npz") for key in sorted(pieces)
    ]
    paths, masses = zip(*tasks.workers.map(_sum_period, jobs), strict=True)
    return dict(zip(sorted(pieces), paths, strict=True)), np.vstack(masses)


def _sum_period(
    key: int, pieces: Sequence[Path], shape: tuple[int, int], out: Path
) -> tuple[Path, np.ndarray]:
    if len(pieces) == 1:
        return pieces[0], Stack.read(pieces[0], key).masses()
    (stack := Stack(np.array([key]), summed(map(read_matrix, pieces), shape))).write(out)
    return out, stack.masses()


def _write_events(events: pl.DataFrame, history: History | None, key: int, directory: Path) -> Path:
    """Write the evidence for a step's `events`, after what is stored for periods before `key`."""
    held = history.earlier.event_evidence() if history else None
    if held is not None:
        events = pl.concat([held.filter(pl.col("key") < key), events], how="diagonal")
    write_table(path := directory / "events.parquet", events)
    return path


def _timeline(result: StepResult, masses: np.ndarray, past: Past | None, n_words: int) -> Timeline:
    keys, smoothing = np.array(result.keys), result.smoothing
    start = past.time_and_masses(masses.shape[1]) if past else None
    smoother = smoothing.smoother(keys.astype(np.float64), masses, start)
    rows = slice(-len(keys), None)
    return Timeline(
        keys=keys,
        active=result.judged.active[rows],
        alpha=np.array(list(result.alpha.values())),
        **vars(result.judged.evidence.rows(rows)),
        masses=masses,
        forward=smoother.forward,
        backward=smoother.backward,
        lasting=np.full(len(keys), smoothing.lasting),
        beta=np.full(len(keys), smoothing.beta),
        n_words=np.full(len(keys), n_words),
        sight=np.full(len(keys), keys[-1]),
    )


def _latest_size(result: StepResult, history: History | None) -> LatestPeriod:
    """Count the latest period's tokens when it was last fitted, and those added since."""
    shards = [done.shard for done in result.assigned]
    size = sum(shard.n_tokens for shard in shards if shard.period == result.keys[-1])
    if result.adds_to_latest and history and (before := history.earlier.record.latest):
        return LatestPeriod(before.fitted, before.added + size)
    return LatestPeriod(size)


def write_cells(cells: Mapping[str, np.ndarray], directory: Path) -> dict[str, Path]:
    """Write a step's `cells`. The latest period gets its own part, which reopening replaces."""
    keys, paths = cells["key"], {}
    latest = keys == keys[-1]
    for key, rows in {keys[0]: ~latest, keys[-1]: latest}.items():
        path = paths[f"{part_names.CELLS}{key}.npz"] = directory / f"sums-{key}.npz"
        write_packed(path, **{name: values[rows] for name, values in cells.items()})
    return paths


def write_past(
    counts: Mapping[int, Path], line: Timeline, past: Past | None, directory: Path
) -> dict[str, Path]:
    """Add to `past` all periods of `line` but the latest. `counts` has files by first key."""
    faded, total = np.zeros((2, line.n_topics, line.n_words[0]), np.float32)
    kept, whole = fading(line.forward[:-1]), np.ones_like(line.forward)
    for key, path in list(counts.items())[-2::-1]:
        stack = Stack.read(path, key)
        positions = line.positions(stack.keys)
        stack.add_to(faded, kept[1 + positions])
        stack.add_to(total, whole[positions])
    if past:
        for table, file, weights in ((faded, past.faded, kept), (total, past.total, whole)):
            Stack(line.keys[:1], file.counts().T.tocsr()).add_to(table, weights[:1])
    paths = {}
    for name, table in {part_names.PAST_FADED: faded, part_names.PAST_TOTAL: total}.items():
        paths[name] = directory / Path(name).name
        write_matrix(paths[name], sparse_of(table).T.tocsr())
    return paths


def add_late_documents(snapshot: Snapshot, shards: Sequence[Shard], tasks: Tasks) -> Snapshot:
    """Return `snapshot` with the mixtures and cell sums of `shards`."""
    fitted, directory = Fitted(snapshot), tasks.directory / "late"
    assigned = fold_in_shards(fitted, shards, directory, tasks.workers, fitted.calibration())
    line = fitted.timeline
    for key in (keys := by_period(shards)):
        line = line.with_period(key)
    if fitted.record.has_profiles:
        # They are evidence too, and may overturn a provisional birth at the next fit of its period.
        cells = step_cells(assigned, line.n_topics)
        late = period_evidence(cells, line.keys)
        line = replace(
            line, **{name: getattr(line, name) + values for name, values in vars(late).items()}
        )
    add = {part_names.TIMELINE: write_timeline(line, directory)}
    for done in assigned:
        add[f"{part_names.MIXTURES}{done.stem}.npz"] = done.mixtures
        add[f"{part_names.CELLS}late-{done.stem}.npz"] = done.cells
    extent = " to ".join(map(fitted.catalog.calendar.label, sorted({min(keys), max(keys)})))
    notice(
        f"{sum(shard.n_documents for shard in shards):,} late documents belong to closed periods "
        f"({extent}). They join prevalence and documents; those periods' words and events stay."
    )
    return snapshot.changed(add=add)
