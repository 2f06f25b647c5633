"""The published method: CoSAC in every cell, then SDM, DM or SDDM on the sphere.

A local topic β becomes the direction (β − C) / ‖β − C‖, where C is the running mean of the
length-normalised documents. `topicdrift.matching` has the gains by which those are matched.

References
----------
Yurochkin, Fan, Guha, Koutris and Nguyen (2019). Scalable inference of topic evolution via models
for latent geometric structures. NeurIPS 32.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.judging import Judged
from topicdrift.evolution.discover.local_topics import discover
from topicdrift.evolution.infer.mixtures import FITTED_SWEEPS, sample_mixtures
from topicdrift.evolution.infer.shard_files import AssignedShard, step_cells
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.plan.pools import (
    TOO_FEW,
    Pool,
    TimeStep,
    as_one_pool,
    plan_published_pools,
)
from topicdrift.evolution.plan.sampling import by_period, mean_length
from topicdrift.evolution.plan.steps import Step
from topicdrift.evolution.presets.preset import Preset
from topicdrift.evolution.record.model_parts import StepResult
from topicdrift.evolution.refine.refinement import Leanings, evened
from topicdrift.evolution.refine.word_counts import count_words
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import CountFile, WordPrior
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.stored.ledger import Ledger
from topicdrift.evolution.stored.metadata import Learned
from topicdrift.evolution.stored.settings import Matching
from topicdrift.evolution.tasks import Tasks, Timings, timed
from topicdrift.evolution.tuning import PRESETS
from topicdrift.matching.sphere import to_simplex, to_sphere
from topicdrift.matching.step import Matched, Prior, match_dm, match_sddm, match_sdm
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice
from topicdrift.runtime.tasks import workers
from topicdrift.static.cones.whitened import mixing_concentration
from topicdrift.store.files import write_arrays

# The paper's τ₀, τ₁ and γ₀.
_PUBLISHED = {"SDM": (2.0, 1.0, 1.0), "DM": (1.0, 2.0, 1.0), "SDDM": (4.0, 2.0, 2.0)}
_NO_NEW_TOPIC = -1e6  # log γ₀
# The group under which pools of several groups count their topics' popularity.
SEVERAL_GROUPS = -1


class PaperPreset(Preset):
    """`preset="paper"`. A topic is active, in a period or a cell, if a local one there matched."""

    def fit(
        self, step: Step, history: History | None, grow: bool, tasks: Tasks, timings: Timings
    ) -> StepResult:
        tau0, tau1, gamma0 = _hyperparameters(self.matching)
        fixed = not grow if history else self.n_topics is not None
        prior = Prior(tau0, tau1, _NO_NEW_TOPIC if fixed else log(gamma0))
        stream = _Stream.open(self.matching.name, prior, history, step.n_words)

        active, files = self._discover_and_match(stream, step, history, tasks, timings)
        if history is None and self.n_topics not in (None, active.shape[1]):
            raise TopicdriftError(
                f"These documents yield {active.shape[1]} topics, not n_topics={self.n_topics}."
            )
        stream.write(state := tasks.directory / "matcher.npz")
        with timed(timings, "assign"):
            total = mixing_concentration(mean_length(step.shards))
            shares = active / active.sum(axis=1, keepdims=True)
            alpha = dict(zip(files, total * shares, strict=True))
            assigned = _assign(step, files, alpha, self.has_groups, tasks)
        with timed(timings, "activity"):
            judged = self._judged(step_cells(assigned, active.shape[1]), active, stream, history)
        return StepResult(
            alpha,
            judged,
            assigned,
            Smoothing(),
            {"learned": Learned(self.matching.name, tau0, tau1, log(gamma0))},
            [file.path for file in files.values()],
            {part_names.MATCHER: state}
            | {f"{part_names.WORDING}{key}.npz": file.path for key, file in files.items()},
        )

    def announce(self, steps: Sequence[Step]) -> None:
        if steps:
            shards = [shard for step in steps for shard in step.shards]
            with workers(1) as one:
                time_steps = plan_published_pools(shards, max(step.n_words for step in steps), one)
            _announce_thin_cells(time_steps)

    def _judged(
        self,
        cells: dict[str, np.ndarray],
        active: np.ndarray,
        stream: "_Stream",
        history: History | None,
    ) -> Judged:
        """Give each cell the topics that it was matched to. One that had none is not judged."""
        ledger = Ledger.of(cells, history, self.has_groups)
        closed = [widened(history.closed.active, active.shape[1])] if history else []
        states = active[np.unique(cells["key"], return_inverse=True)[1]]
        judged = np.ones(len(states), bool)
        if self.has_groups:
            states[:] = False
            for row, cell in enumerate(zip(cells["key"], cells["group"], strict=True)):
                judged[row] = cell in stream.topics_of_cell
                states[row, stream.topics_of_cell.get(cell, [])] = True
        decided = cells | {"active": states, "judged": judged}
        return Judged(np.vstack([*closed, active]), ledger.evidence, decided, None)

    def _discover_and_match(
        self, stream: "_Stream", step: Step, history: History | None, tasks: Tasks, timings: Timings
    ) -> tuple[np.ndarray, dict[int, CountFile]]:
        """Advance `stream`. Returns `active` (periods x topics), and each key's file of topics."""
        sums = dict.fromkeys(by_period(step.shards), 0.0)
        jobs = [(shard, step.n_words) for shard in step.fresh]
        for shard, total in zip(step.fresh, tasks.workers.map(_document_sum, jobs), strict=True):
            sums[shard.period] += total
        time_steps = plan_published_pools(step.shards, step.n_words, tasks.workers)
        if history is None:
            if not any(time_step.searched.pools for time_step in time_steps):
                time_steps = [as_one_pool(time_steps)]
            _announce_thin_cells(time_steps)
        searched = [time_step.searched for time_step in time_steps if time_step.searched.pools]
        model = self.local_model or "cones"
        local_fits = discover(searched, model, self.n_topics, step.n_words, tasks)
        rows: list[np.ndarray] = []
        files: dict[int, CountFile] = {}
        n_found: list[int] = []  # local topics in each pool
        waiting: list[int] = []  # Periods before the first local topics take those.
        active = history.earlier.active[-1] if history else None
        reopened = history.earlier.period_keys[-1] if history else None
        for time_step in time_steps:
            stream.document_sum = stream.document_sum + sum(sums[key] for key in time_step.keys)
            waiting += time_step.keys
            if time_step.searched.pools:
                with timed(timings, "discover"):
                    found = next(local_fits)
                n_found += [topics.shape[0] for topics in found]
                with timed(timings, "match"):
                    active = stream.match(time_step, found)
                if history and not rows:
                    active = active | widened(_only_in_reopened(history), len(active))
            elif time_step.keys[0] != reopened:
                stream.matcher.t += 1
            if active is None:
                continue
            topics = sparse.csr_matrix((stream.topics * active[:, None]).T, dtype=np.float32)
            path = tasks.directory / f"matched-{waiting[0]}.npz"
            files |= dict.fromkeys(waiting, CountFile.write(path, topics, 0))
            rows += [active] * len(waiting)
            waiting = []
        list(local_fits)  # Lets the progress bar close.
        if model == "cones" and self.n_topics is None:
            _announce_lone_topics(n_found)
        return np.array([widened(row, len(stream.topics)) for row in rows]), files


@dataclass
class Matcher:
    """`name` is the published algorithm; `t` counts the time steps matched."""

    name: str
    prior: Prior
    t: int = 0
    n_topics: int = 0
    used: dict[int, np.ndarray] = field(default_factory=dict)  # group -> time steps with each topic

    def match(
        self, time_step: TimeStep, local: Sequence[np.ndarray], previous: np.ndarray
    ) -> Matched:
        """Match each pool's directions to the `previous` global ones."""
        self.t += 1
        groups = [_group_of(pool) for pool in time_step.pools]
        used = np.array([self._popularity(group) for group in groups])
        if self.name == "SDM" and len(local) == 1:
            matched = match_sdm(local[0], previous, used[0], self.t, self.prior)
        elif self.name == "DM" and not len(previous):
            matched = match_dm(local, self.prior)
        else:
            matched = match_sddm(local, previous, used, self.t, self.prior)
        self.n_topics = len(matched.directions)
        now = {group: np.zeros(self.n_topics, bool) for group in groups}
        for group, ids in zip(groups, matched.assignments, strict=True):
            now[group][ids] = True
        self.used |= {group: self._popularity(group) + had for group, had in now.items()}
        return matched

    def _popularity(self, group: int) -> np.ndarray:
        return widened(self.used.get(group, np.zeros(0, np.int64)), self.n_topics)


@dataclass
class _Stream:
    """The matcher's state. Topics are kept as distributions, because the reference point moves."""

    matcher: Matcher
    topics: np.ndarray
    document_sum: np.ndarray  # of the length-normalised documents so far; gives the reference
    topics_of_cell: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)  # by key, group

    @classmethod
    def open(cls, name: str, prior: Prior, history: History | None, n_words: int) -> "_Stream":
        """Start from the stored state, if there is one."""
        if history is None:
            return cls(Matcher(name, prior), np.zeros((0, n_words)), np.zeros(n_words))
        saved = history.earlier.snapshot.arrays(part_names.MATCHER)
        used = dict(zip(saved["groups"].tolist(), saved["used"], strict=True))
        matcher = Matcher(name, prior, int(saved["t"]), len(saved["topics"]), used)
        topics, document_sum = (
            widened(saved[name], n_words) for name in ("topics", "document_sum")
        )
        return cls(matcher, topics, document_sum)

    def match(self, time_step: TimeStep, found: Sequence[sparse.csr_matrix]) -> np.ndarray:
        """Move the topics to `time_step`, and return which of them it has."""
        reference = self.document_sum / self.document_sum.sum()
        local = [counts.toarray().astype(np.float64) for counts in found]
        local = [
            to_sphere(counts / counts.sum(axis=1, keepdims=True), reference) for counts in local
        ]
        # A thin cell has no local topics, but its group is one of the period's J.
        fitted, nothing = iter(local), local[0][:0]
        local = [nothing if pool.too_thin else next(fitted) for pool in time_step.pools]
        matched = self.matcher.match(time_step, local, to_sphere(self.topics, reference))
        for pool, ids in zip(time_step.pools, matched.assignments, strict=True):
            if pool.groups and not pool.too_thin:
                self.topics_of_cell[time_step.keys[0], pool.groups[0]] = ids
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
            used=[widened(periods, matcher.n_topics) for periods in matcher.used.values()],
            topics=self.topics,
            document_sum=self.document_sum,
        )


def _announce_thin_cells(time_steps: Sequence[TimeStep]) -> None:
    """Say where no topics are sought, or a lack of events would be read as a finding."""
    pools = [pool for time_step in time_steps for pool in time_step.pools]
    idle = sum(not time_step.searched.pools for time_step in time_steps)
    if pools[0].groups is None:
        result = "None has so many, so the topics were sought in all of them together"
    elif idle:
        result = f"So the topics stay as they were in {idle:,} of the periods"
    elif thin := sum(pool.too_thin for pool in pools):
        result = f"So none were sought in {thin:,} of the {len(pools):,} sets"
    else:
        return
    notice(
        f"The paper preset finds topics in each period and group apart, and needs more than "
        f"{TOO_FEW} passages there. {result}. Wider periods or the default preset avoid this."
    )


def _announce_lone_topics(n_found: Sequence[int]) -> None:
    """Say where the search failed, or each pool's mean would be read as a topic."""
    if n_lone := n_found.count(1):
        notice(
            f"The paper preset found no cones to tell topics apart in {n_lone:,} of the "
            f"{len(n_found):,} sets of documents that it searched. Each of those has one topic, so "
            "its words and events say little. Use the default preset, or set n_topics (--topics)."
        )


def _only_in_reopened(history: History) -> np.ndarray:
    """Mark the topics that no closed period has. They stay, or their ids would lose their words."""
    return np.asarray(history.earlier.active[-1] & ~history.closed.active.any(axis=0))


def _hyperparameters(matching: Matching) -> tuple[float, ...]:
    given = (matching.tau0, matching.tau1, matching.gamma0)
    return tuple(
        value or usual for value, usual in zip(given, _PUBLISHED[matching.name], strict=True)
    )


def _document_sum(shard: Shard, n_words: int) -> np.ndarray:
    counts = shard.load(n_words).counts
    return np.asarray((1 / np.asarray(counts.sum(axis=1)).ravel()) @ counts)


def _assign(
    step: Step,
    files: dict[int, CountFile],
    alpha: dict[int, np.ndarray],
    has_groups: bool,
    tasks: Tasks,
) -> list[AssignedShard]:
    """Sample with the matched topics held fixed, by giving them a prior of overwhelming mass."""
    assigned = [AssignedShard(shard, tasks.directory) for shard in step.shards]
    beta = PRESETS.floor * PRESETS.fixed_mass / step.n_words
    jobs = []
    for at, done in enumerate(assigned):
        key = done.shard.period
        weights = np.full((1, len(alpha[key])), PRESETS.fixed_mass)
        fixed = WordPrior([files[key]], weights, beta, step.n_words)
        seed = tasks.seed("settle", at)
        jobs.append((done, fixed, alpha[key], has_groups, seed))
    list(tasks.workers.map(_assign_shard, jobs, "Assigning documents"))
    return assigned


def _assign_shard(
    done: AssignedShard, fixed: WordPrior, alpha: np.ndarray, has_groups: bool, seed: int
) -> None:
    token_alpha = alpha.sum() * evened(alpha, alpha > 0, PRESETS.even_alpha)
    count_words([done], fixed, {done.shard.period: token_alpha}, Leanings(), has_groups, seed)
    sample_mixtures(done, fixed.probabilities(), alpha, FITTED_SWEEPS, seed)


def _group_of(pool: Pool) -> int:
    return pool.groups[0] if pool.groups is not None and len(pool.groups) == 1 else SEVERAL_GROUPS
