"""Fit LDA with no barrier between sweeps, by a gossip protocol.

Shard p sweeps against n_p + Σ_q n_q: its counts, plus the latest that it has heard of every other
shard's. It then meets one partner, and each takes from the other whatever is newer, news of third
shards too. So news reaches everyone in about log2(shards) sweeps, and no token is counted twice.

The seed says who meets whom, so what a shard knows never depends on which task ends first.

Adding up what it has heard costs a shard as much as a sweep of many. So beyond `_MOST_TEAMS`
shards, several form a team that hears and reports as one, and the cost follows the tokens.

References
----------
- Asuncion, Smyth and Welling (2008). Asynchronous distributed learning of topic models. NeurIPS.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import derive, generator
from topicdrift.runtime.tasks import Workers
from topicdrift.static.counts import margins
from topicdrift.static.kernels import dense
from topicdrift.static.kernels.tallies import Tally, add_entries, tally
from topicdrift.static.solvers.problem import Fit, Plan
from topicdrift.static.solvers.shards import (
    MANY_SAMPLES,
    Shard,
    Shared,
    assess,
    first_shards,
    scale_rows,
    sweep_in_place,
)

_MOST_TEAMS = 16


class Report(NamedTuple):
    """One shard's or team's counts after one of its sweeps."""

    shard: int
    sweep: int
    tally: Tally
    sizes: np.ndarray  # [padded topics]


class _Outcome(NamedTuple):
    report: Report
    topics: np.ndarray
    expected: np.ndarray | None
    histogram: np.ndarray


class _Priors(NamedTuple):
    alpha: np.ndarray
    beta: float


class _Belief:
    """The sum of some reports. The threads of a team work it out once."""

    def __init__(self, heard: Sequence[Report], n_words: int, priors: _Priors) -> None:
        self._given, self._lock = (tuple(heard), n_words, priors), Lock()
        self._summed: Shared | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._given

    def copy(self) -> Shared:
        with self._lock:
            whole = self._summed = self._summed or _believed(*self._given)
        return replace(whole, word_topic=dense.aligned_copy(whole.word_topic))


class Gossip:
    """What each shard has heard of all of them, itself included."""

    def __init__(self, first: list[Report], seed: int) -> None:
        self.heard = [list(first) for _ in first]
        self._seed = seed

    def tell(self, report: Report) -> list[int]:
        """Note a sweep's end, and return the shards that may go on: none if its partner is busy."""
        shard = report.shard
        self.heard[shard][shard] = report
        partner = partners(len(self.heard), self._seed, report.sweep)[shard]
        if self.heard[partner][partner].sweep < report.sweep:
            return []
        both = zip(self.heard[shard], self.heard[partner], strict=True)
        newest = [mine if mine.sweep >= theirs.sweep else theirs for mine, theirs in both]
        self.heard[shard], self.heard[partner] = newest, list(newest)
        return sorted({shard, partner})


@lru_cache(maxsize=32)
def partners(n_shards: int, seed: int, sweep: int) -> tuple[int, ...]:
    """Pair the shards at random. One that is left over is paired with itself."""
    order = generator(seed, "partners", sweep).permutation(n_shards)
    left, right = order[: n_shards // 2 * 2].reshape(2, -1)
    partner = np.arange(n_shards)
    partner[left], partner[right] = right, left
    return tuple(partner.tolist())


class _PriorUpdates:
    """Traces a sweep and learns from it once every shard has passed it. None waits for that."""

    def __init__(self, plan: Plan, lengths: np.ndarray, n_words: int) -> None:
        self.trace: list[float] = []
        self._plan, self._lengths, self._n_words = plan, lengths, n_words
        self._learned = {0: _Priors(plan.alpha, plan.beta)}  # by sweep, in order
        self._arrived: defaultdict[int, dict[int, tuple[Report, np.ndarray]]] = defaultdict(dict)

    def note(self, report: Report, histogram: np.ndarray) -> None:
        arrived = self._arrived[report.sweep]
        arrived[report.shard] = report, histogram
        if len(arrived) == min(len(self._plan.bounds), _MOST_TEAMS):
            del self._arrived[report.sweep]
            reports, histograms = zip(*(arrived[shard] for shard in sorted(arrived)), strict=True)
            whole = _believed(reports, self._n_words, self.priors(report.sweep))
            by_document = np.concatenate(histograms)
            whole, log_joint = assess(whole, by_document, self._lengths, self._plan, report.sweep)
            self._learned[report.sweep] = _Priors(whole.alpha, whole.beta)
            self.trace.append(log_joint)

    def priors(self, passed: int) -> _Priors:
        """Return the latest priors that were learned from a sweep up to `passed`."""
        return next(
            learned for sweep, learned in reversed(self._learned.items()) if sweep <= passed
        )


def fit_asynchronous(counts: sparse.csr_matrix, plan: Plan, workers: Workers) -> Fit:
    """Sweep each shard `plan.n_iter` times, and average the word counts over its last sweeps."""
    lengths, frequencies = margins(counts)
    n_words, n_topics = counts.shape[1], len(plan.alpha)
    shards = first_shards(counts, plan, workers)
    teams = np.array_split(np.arange(len(shards)), min(len(shards), _MOST_TEAMS))
    team_of = np.arange(len(teams)).repeat([len(team) for team in teams]).tolist()
    scratch = np.empty((n_words, dense.padded(n_topics)), np.int32)

    def report_of(team: int, sweep: int) -> Report:
        members = [shards[number] for number in teams[team]]
        words = np.concatenate([shard.words for shard in members])
        topics = np.concatenate([shard.topics for shard in members])
        return _report(team, sweep, tally(words, topics, scratch), scratch.shape[1])

    gossip = Gossip([report_of(team, 0) for team in range(len(teams))], plan.seed)
    updates = _PriorUpdates(plan, lengths, n_words)
    # Conditionals are summed in fixed point, as their order of arrival would change a float sum.
    summed = np.zeros((n_words, dense.padded(n_topics)), np.int64)
    unit = 2.0 ** np.floor(62 - np.log2(frequencies.max() * plan.n_averaged))

    def jobs(team: int) -> list[tuple[Any, ...]]:
        heard = gossip.heard[team]
        sweep = heard[team].sweep + 1
        # It takes up new priors when it has heard that everyone passed the sweep they came from.
        belief = _Belief(heard, n_words, updates.priors(min(report.sweep for report in heard)))
        seed = derive(plan.seed, "sweep", sweep)
        outputs = unit if plan.averages(sweep) else None, plan.traces(sweep)
        return [(shards[at], at, sweep, belief, seed + at, *outputs) for at in teams[team].tolist()]

    ready = deque(job for team in range(len(teams)) for job in jobs(team))
    ended: defaultdict[int, dict[int, np.ndarray]] = defaultdict(dict)  # histograms, by team
    with progress("Sampling", plan.n_iter * len(shards)) as advance:
        for report, topics, expected, histogram in workers.as_finished(_sweep, ready):
            shards[report.shard] = shards[report.shard]._replace(topics=topics)
            if expected is not None:
                np.add(summed, expected, out=summed, dtype=np.int64, casting="unsafe")
            ended[team := team_of[report.shard]][report.shard] = histogram
            if len(ended[team]) == len(teams[team]):
                histograms = [one for _, one in sorted(ended.pop(team).items())]
                whole = report if len(teams) == len(shards) else report_of(team, report.sweep)
                if plan.traces(report.sweep):
                    updates.note(whole, np.concatenate(histograms))
                if report.sweep < plan.n_iter:
                    ready.extend(job for free in gossip.tell(whole) for job in jobs(free))
            advance()

    word_topic = summed[:, :n_topics].astype(np.float64)
    scale_rows(word_topic, frequencies)
    return Fit(word_topic, *updates.priors(plan.n_iter), updates.trace)


def _report(number: int, sweep: int, counts: Tally, width: int) -> Report:
    sizes = np.bincount(counts.topics, counts.counts, width).astype(np.int64)
    return Report(number, sweep, counts, sizes)


def _sweep(
    shard: Shard,
    number: int,
    sweep: int,
    heard: _Belief,
    seed: int,
    unit: float | None,
    traced: bool,
) -> _Outcome:
    """Sweep a copy of the shard. With a `unit`, return its conditionals times that."""
    belief = heard.copy()
    expected = None if unit is None else dense.aligned_zeros(belief.word_topic.shape, np.float32)
    swept = sweep_in_place(
        shard._replace(topics=shard.topics.copy()), belief, seed, expected, traced
    )
    counts = tally(shard.words, swept.topics, belief.word_topic)
    if expected is not None and unit is not None:
        _count_frequent_words(expected, counts)
        expected *= np.float32(unit)
    report = _report(number, sweep, counts, belief.word_topic.shape[1])
    return _Outcome(report, swept.topics, expected, swept.histogram)


def _believed(reports: Sequence[Report], n_words: int, priors: _Priors) -> Shared:
    word_topic = dense.aligned_zeros((n_words, dense.padded(len(priors.alpha))), np.int32)
    sizes = np.zeros(word_topic.shape[1], np.int64)
    for report in reports:
        add_entries(word_topic, *report.tally)
        sizes += report.sizes
    return Shared("dense", word_topic, sizes, *priors)


def _count_frequent_words(expected: np.ndarray, counts: Tally) -> None:
    """Replace the conditionals of words that have `MANY_SAMPLES` by their counts."""
    frequent = np.bincount(counts.rows, counts.counts, len(expected)) > MANY_SAMPLES
    if frequent.any():
        expected[frequent] = 0
        rows, topics, values = (column[frequent[counts.rows]] for column in counts)
        expected[rows, topics] = values
