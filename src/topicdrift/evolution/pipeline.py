"""Extend a model with a batch of shards. A first fit extends a model that has no periods."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.mixtures import Settled, settle
from topicdrift.evolution.infer.new_documents import place_shards
from topicdrift.evolution.job import Job, stage
from topicdrift.evolution.matrices import column_sums, write_matrix
from topicdrift.evolution.plan.pools import THIN_FOR_PAPER
from topicdrift.evolution.plan.sampling import by_period
from topicdrift.evolution.presets.auto import auto_step
from topicdrift.evolution.presets.paper import paper_step
from topicdrift.evolution.record.model_parts import Outcome, record, write_timeline
from topicdrift.evolution.refine.refinement import sorting_concentration
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import Neighbours, Tally, read_once
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.history import History, inherit
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice, progress
from topicdrift.store.snapshot import Snapshot

# A period this large is fitted again only when it has grown by this share since it last was.
_LARGE_PERIOD_TOKENS = 2_000_000
_GROWTH_TO_REFIT = 0.1


def extend(snapshot: Snapshot, shards: Sequence[Shard], job: Job) -> Snapshot:
    """Return `snapshot`, whose corpus already lists `shards`, with their topics too."""
    first_fit = part_names.TIMELINE not in snapshot
    if not first_fit:
        latest = Fitted(snapshot).period_keys[-1]
        snapshot = _add_late(snapshot, [shard for shard in shards if shard.period < latest], job)
        shards = [shard for shard in shards if shard.period >= latest]
    steps = [list(shards)] if job.settings.lookahead else list(by_period(shards).values())
    if first_fit:
        _check_size(steps[0], job, later=len(steps) > 1)
    elif len(by_period(steps[0] if steps else [])) > 1 and steps[0][0].period == latest:
        # The period being extended goes alone, so that its words do not depend on the next ones.
        steps = [
            [s for s in shards if s.period == latest],
            [s for s in shards if s.period > latest],
        ]
    if job.settings.preset == "paper":
        _notice_idle(snapshot, steps[1:] if first_fit else steps)
    grow = not (first_fit and job.settings.n_topics)
    with progress("Following periods" if len(steps) > 2 else None, len(steps)) as advance:
        for step in filter(None, steps):
            key = step[0].period
            n_words = max(shard.n_words for shard in step)
            own = replace(
                job, directory=job.directory / f"step{key}", first_key=key, n_words=n_words
            )
            snapshot = _step(snapshot, step, own, grow)
            advance()
    read_once.cache_clear()
    return snapshot


def _step(snapshot: Snapshot, fresh: list[Shard], job: Job, grow: bool) -> Snapshot:
    history = inherit(Fitted(snapshot), job) if part_names.TIMELINE in snapshot else None
    shards, added = fresh, 0
    if history and job.first_key == history.earlier.period_keys[-1]:
        held = snapshot.meta["latest"]
        added = held["added"] + sum(shard.n_tokens for shard in fresh)
        large = held["fitted"] > _LARGE_PERIOD_TOKENS and job.settings.preset == "auto"
        if large and added < _GROWTH_TO_REFIT * held["fitted"]:
            snapshot = snapshot.changed(meta={"latest": held | {"added": added}})
            return record(snapshot, _top_up(fresh, history, job), history, job)
        shards = Catalog(snapshot).shards(job.first_key)
    if job.settings.preset == "paper":
        outcome = paper_step(shards, fresh, history, job, grow)
    else:
        outcome = auto_step(shards, history, job, grow)
    size = sum(shard.n_tokens for shard in shards if shard.period == outcome.keys[-1])
    with stage(job.timings, "summarise"):
        snapshot = record(snapshot, outcome, history, job)
    return snapshot.changed(meta={"latest": {"fitted": size, "added": 0}})


def _top_up(fresh: Sequence[Shard], history: History, job: Job) -> Outcome:
    """Add a few documents to a large latest period, at their own cost and not the period's."""
    earlier = history.earlier
    line = earlier.timeline.rows(slice(-1, None))
    # Without lookahead, the catalog may already list words that only later periods bring.
    counts = earlier.counts(-1).T.tocsr()[: job.n_words]
    write_matrix(path := job.directory / "latest.npz", counts)
    smoothing = Smoothing(**earlier.settings["smoothing"])
    held = Tally(path, column_sums(counts), job.first_key)
    prior = Neighbours([held], history.past, smoothing, job.n_words).prior(0, own=1)
    settled = [Settled(shard, job.directory) for shard in fresh]
    alpha, sorting = {job.first_key: line.alpha[0]}, sorting_concentration(fresh)
    tasks = [
        ([done], prior, prior, alpha, sorting, job.seed("top up", done.stem)) for done in settled
    ]
    with stage(job.timings, "assign"):
        list(job.workers.map(settle, tasks, "Assigning documents"))
    decided = line.keys, line.active, line.alpha, line.odds
    return Outcome(*decided, settled, smoothing.for_averages(), {}, adds_to_latest=True)


def _add_late(snapshot: Snapshot, shards: Sequence[Shard], job: Job) -> Snapshot:
    """Assign documents of closed periods, whose words and events stay as published."""
    if not shards:
        return snapshot
    fitted, directory = Fitted(snapshot), job.directory / "late"
    with stage(job.timings, "assign"):
        settled = place_shards(fitted, shards, directory, job.workers)
    line = fitted.timeline
    for key in (keys := by_period(shards)):
        line = line.with_period(key)
    add = {part_names.TIMELINE: write_timeline(line, directory)}
    for done in settled:
        add[f"{part_names.MIXTURES}{done.stem}.npz"] = done.mixtures
        add[f"{part_names.CELLS}late-{done.stem}.npz"] = done.cells
    span = " to ".join(
        map(fitted.catalog.calendar.label, np.unique([min(keys), max(keys)]).tolist())
    )
    notice(
        f"{sum(shard.n_documents for shard in shards):,} late documents belong to closed periods "
        f"({span}). They join prevalence and documents; those periods' words and events stay."
    )
    return snapshot.changed(add=add)


def _notice_idle(snapshot: Snapshot, steps: Sequence[Sequence[Shard]]) -> None:
    """Say where the published method looks for no topics, lest no news be read as no change."""
    catalog = Catalog(snapshot)
    idle = 0
    for keys in map(by_period, steps):
        passages = sum(shard.n_passages for key in keys for shard in catalog.shards(key))
        idle += len(keys) if passages <= THIN_FOR_PAPER else 0
    if idle:
        notice(
            f"The paper preset needs more than {THIN_FOR_PAPER} passages at a time to find topics, "
            f"so the topics stay as they were in {idle:,} of the periods. Wider periods or the "
            "default preset avoid this."
        )


def _check_size(shards: Sequence[Shard], job: Job, later: bool) -> None:
    n_topics = job.settings.n_topics or 1
    passages = sum(shard.n_passages for shard in shards)
    if passages < n_topics:
        where = " in the first period, which is fitted without looking ahead," if later else ""
        raise TopicdriftError(
            f"Too few documents: {sum(shard.n_documents for shard in shards):,}{where} cannot "
            f"yield {n_topics:,} topics. Ask for fewer with n_topics (--topics), or leave it out."
        )
