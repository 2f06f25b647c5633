"""One step of the published method: CoSAC in every cell, then SDM, DM or SDDM on the sphere."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.local_topics import discover
from topicdrift.evolution.discover.matcher import Matcher
from topicdrift.evolution.infer.mixtures import Settled, settle
from topicdrift.evolution.job import Job, stage
from topicdrift.evolution.matrices import column_sums, widened, write_matrix
from topicdrift.evolution.plan.pools import THIN_FOR_PAPER, Stretch, published_stretches
from topicdrift.evolution.plan.sampling import by_period, mean_length
from topicdrift.evolution.record.model_parts import Outcome
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import Tally, WordPrior
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.history import History
from topicdrift.matching.sphere import to_simplex, to_sphere
from topicdrift.matching.step import Prior
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.static.cones.polish import mixing_concentration
from topicdrift.store.files import write_arrays

_PUBLISHED = {"SDM": (2.0, 1.0, 1.0), "DM": (1.0, 2.0, 1.0), "SDDM": (4.0, 2.0, 2.0)}
_NO_NEW_TOPIC = -1e6
# When documents get their mixtures, a topic weighs this many tokens, so they cannot move it.
_FIXED_MASS = 1e7
_FLOOR = 1e-3  # of a topic's mass, spread over all words, as its boundary has zeros


@dataclass
class _Stream:
    """The matcher's state. Topics are kept as distributions, because the reference moves."""

    matcher: Matcher
    topics: np.ndarray
    document_sum: np.ndarray  # of the length-normalised documents seen so far

    def match(self, stretch: Stretch, found: Sequence[sparse.csr_matrix]) -> np.ndarray:
        """Move the topics to `stretch`, and return which of them it has."""
        reference = self.document_sum / self.document_sum.sum()
        local = [counts.toarray().astype(np.float64) for counts in found]
        local = [to_sphere(own / own.sum(axis=1, keepdims=True), reference) for own in local]
        matched = self.matcher.step(stretch, local, to_sphere(self.topics, reference))
        active = np.isin(np.arange(self.matcher.n_topics), np.concatenate(matched.assignments))
        self.topics = np.pad(self.topics, ((0, len(active) - len(self.topics)), (0, 0)))
        self.topics[active] = to_simplex(matched.directions[active], reference)
        return active

    def write(self, path: Path) -> None:
        matcher = self.matcher
        write_arrays(
            path,
            t=matcher.t,
            groups=list(matcher.used),
            used=[widened(own, matcher.n_topics) for own in matcher.used.values()],
            topics=self.topics,
            document_sum=self.document_sum,
        )


def paper_step(
    shards: Sequence[Shard], fresh: Sequence[Shard], history: History | None, job: Job, grow: bool
) -> Outcome:
    """Match the periods of `shards`, of which the reference has not yet seen those in `fresh`."""
    stream = _opened(history, job, grow)
    sums = dict.fromkeys(by_period(shards), 0.0)
    tasks = [(shard, job.n_words) for shard in fresh]
    for shard, own in zip(fresh, job.workers.map(_document_sum, tasks), strict=True):
        sums[shard.period] += own
    stretches = published_stretches(shards, job.n_words, job.workers)
    # Too few new documents for any cone: the topics stay as they were.
    idle = history is not None and sum(shard.n_passages for shard in shards) <= THIN_FOR_PAPER
    local_fits = discover([] if idle else stretches, job.settings.n_topics, job)
    rows: list[np.ndarray] = []
    tallies: dict[int, Tally] = {}
    for stretch in stretches:
        stream.document_sum = stream.document_sum + sum(sums[key] for key in stretch.keys)
        if idle and history:
            active = history.earlier.active[-1]
        else:
            with stage(job.timings, "discover"):
                found = next(local_fits)
            with stage(job.timings, "match"):
                active = stream.match(stretch, found)
            if history and not rows:
                active = active | widened(_only_in_reopened(history), len(active))
        wording = sparse.csr_matrix((stream.topics * active[:, None]).T, dtype=np.float32)
        write_matrix(path := job.directory / f"wording-{stretch.keys[0]}.npz", wording)
        tallies |= dict.fromkeys(stretch.keys, Tally(path, column_sums(wording), 0))
        rows += [active] * len(stretch.keys)
    list(local_fits)
    n_topics, wanted = len(stream.topics), job.settings.n_topics
    if history is None and wanted not in (None, n_topics):
        raise TopicdriftError(f"These documents yield {n_topics} topics, not n_topics={wanted}.")
    stream.write(state := job.directory / "matcher.npz")

    active = np.array([widened(row, n_topics) for row in rows])
    alpha = mixing_concentration(mean_length(shards)) * active / active.sum(axis=1, keepdims=True)
    with stage(job.timings, "assign"):
        settled = _settle(shards, tallies, dict(zip(tallies, alpha, strict=True)), job)
    tau0, tau1, gamma0 = _hyperparameters(job)
    learned = {"matcher": job.matcher, "tau0": tau0, "tau1": tau1, "log_gamma0": log(gamma0)}
    return Outcome(
        np.array(list(tallies)),
        active,
        alpha,
        np.zeros(active.shape),
        settled,
        Smoothing(),
        {"learned": learned | {"gamma0": gamma0}},
        [tally.path for tally in tallies.values()],
        {part_names.MATCHER: state}
        | {f"{part_names.WORDING}{key}.npz": t.path for key, t in tallies.items()},
    )


def _only_in_reopened(history: History) -> np.ndarray:
    """Mark the topics that no closed period has. They stay, or their ids would lose their words."""
    return np.asarray(history.earlier.active[-1] & ~history.closed.active.any(axis=0))


def _hyperparameters(job: Job) -> tuple[float, ...]:
    given = (job.settings.tau0, job.settings.tau1, job.settings.gamma0)
    return tuple(own or usual for own, usual in zip(given, _PUBLISHED[job.matcher], strict=True))


def _opened(history: History | None, job: Job, grow: bool) -> _Stream:
    tau0, tau1, gamma0 = _hyperparameters(job)
    fixed = not grow if history else job.settings.n_topics is not None
    prior = Prior(tau0, tau1, _NO_NEW_TOPIC if fixed else log(gamma0))
    if history is None:
        return _Stream(
            Matcher(job.matcher, prior), np.zeros((0, job.n_words)), np.zeros(job.n_words)
        )
    saved = history.earlier.snapshot.arrays(part_names.MATCHER)
    used = dict(zip(saved["groups"].tolist(), saved["used"], strict=True))
    matcher = Matcher(job.matcher, prior, int(saved["t"]), len(saved["topics"]), used)
    return _Stream(
        matcher, *(widened(saved[name], job.n_words) for name in ("topics", "document_sum"))
    )


def _document_sum(shard: Shard, n_words: int) -> np.ndarray:
    counts = shard.load(n_words).counts
    return np.asarray((1 / np.asarray(counts.sum(axis=1)).ravel()) @ counts)


def _settle(
    shards: Sequence[Shard], tallies: dict[int, Tally], alpha: dict[int, np.ndarray], job: Job
) -> list[Settled]:
    settled = [Settled(shard, job.directory) for shard in shards]
    tasks = []
    for at, done in enumerate(settled):
        key = done.shard.period
        weights = np.full((1, len(alpha[key])), _FIXED_MASS)
        fixed = WordPrior([tallies[key]], weights, _FLOOR * _FIXED_MASS / job.n_words, job.n_words)
        tasks.append(
            ([done], fixed, fixed, {key: alpha[key]}, alpha[key].sum(), job.seed("settle", at))
        )
    list(job.workers.map(settle, tasks, "Assigning documents"))
    return settled
