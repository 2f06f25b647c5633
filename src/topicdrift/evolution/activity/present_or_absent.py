"""Decide in which periods, and in which groups' cells, each topic is present or absent.

Absent means that the documents typical of the topic are missing, and so is its wording.
"""

from dataclasses import dataclass, replace

import numpy as np

from topicdrift.evolution.activity.dating import dated_by_wording
from topicdrift.evolution.activity.hidden_chain import Posterior, posterior
from topicdrift.evolution.activity.readings import CERTAIN, is_small, weigh_periods
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.stored.evidence import Evidence
from topicdrift.runtime.compile import kernel


@dataclass(frozen=True)
class Series:
    """Rows in order of time: one series of periods, or a series of cells for each group."""

    evidence: Evidence
    starts: np.ndarray  # series s has the rows starts[s]:starts[s + 1]
    closed: np.ndarray  # per row; closed ones come first in their series
    active: np.ndarray  # rows x topics: the closed rows' states
    fixed: np.ndarray  # rows x topics: where that state is published, and has to stay


@dataclass(frozen=True)
class Decided:
    """The states of a `Series`, closed rows included."""

    series: Series
    active: np.ndarray
    posterior: Posterior
    wary: Posterior  # of a chain that sooner takes a change for a swell or a decline
    usual: np.ndarray  # rates of hits, series x topics


def decide_periods(evidence: Evidence, closed: np.ndarray) -> Decided:
    """Decide the periods after the `closed` ones, whose states are given as periods x topics.

    A topic that no closed period has is judged afresh. If it was there before the open periods, it
    is marked active in all closed ones: it was found late, and they gain no event.
    """
    n_closed, n_periods = len(closed), len(evidence.hits)
    is_closed = np.arange(n_periods) < n_closed
    published = np.pad(closed, ((0, n_periods - n_closed), (0, 0)))
    seen = closed.any(axis=0)
    series = Series(
        evidence, np.array([0, n_periods]), is_closed, published, np.outer(is_closed, seen)
    )
    usual = evidence.usual_rates(evidence.hits)[None]
    first = max(0, n_closed - ACTIVITY.remembered)
    found, wary = (
        weigh_periods(evidence, first, cost) for cost in (ACTIVITY.move_cost, ACTIVITY.wary_cost)
    )
    begun = dated_by_wording(_states(series, found), found, evidence, is_closed)
    active = _documented(series, begun, evidence.hits + evidence.traces * is_small(evidence))
    found, wary = (_postponed(own, begun & ~active, series.starts) for own in (found, wary))
    if n_closed:
        active[:n_closed, ~seen] = active[n_closed - 1, ~seen]
    # Every topic lives somewhere, and every period's documents need some topic.
    active[:, ~active.any(axis=0)] = True
    empty = np.flatnonzero(~active.any(axis=1) & ~is_closed)
    active[empty, found.present[empty].argmax(axis=1)] = True
    return Decided(series, active, found, wary, usual)


def decide_groups(series: Series, possible: np.ndarray, periods: Evidence) -> Decided:
    """Decide each group's cells from its own hits. `possible` marks the topics of their periods."""
    evidence, firsts = series.evidence, series.starts[:-1]
    hits, exposure = (np.add.reduceat(own, firsts) for own in (evidence.hits, evidence.exposure))
    # Against the rate of all groups, a group that has only strays is without the topic.
    usual = np.maximum(periods.usual_rates(periods.hits), hits / (exposure + 1))
    usual *= (hits > 0) | np.logical_or.reduceat(series.active & series.fixed, firsts)
    expected = evidence.exposure * np.repeat(usual, np.diff(series.starts), axis=0)
    found, _ = posterior(evidence.hits, expected, np.where(possible, 0, -CERTAIN), series.starts)
    begun = _states(series, found)
    active = _documented(series, begun, evidence.hits)
    found = _postponed(found, begun & ~active, series.starts)
    return Decided(series, active, found, found, usual)


def _states(series: Series, found: Posterior) -> np.ndarray:
    active = series.active.copy()
    _follow(found.present, series.fixed, series.starts, ACTIVITY.sure, active)
    return active


def _documented(series: Series, begun: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """A topic appears only with a document of its own, and is born only with its name."""
    active = begun.copy()
    _await(series.fixed, documents > 0, series.evidence.mentions > 0, series.starts, active)
    return active


def _postponed(found: Posterior, waiting: np.ndarray, starts: np.ndarray) -> Posterior:
    """Pass the chance of appearing from each `waiting` row on to the next."""
    appears, waiting = found.appears.copy(), waiting.copy()
    waiting[starts[1:] - 1] = False
    for row in np.flatnonzero(waiting.any(axis=1)):
        appears[row + 1] += appears[row] * waiting[row]
    return replace(found, appears=appears * ~waiting)


@kernel
def _follow(
    present: np.ndarray, fixed: np.ndarray, starts: np.ndarray, sure: float, active: np.ndarray
) -> None:
    """Change state where the other one becomes `sure`, from the row at which it became likelier."""
    for series in range(len(starts) - 1):
        start, end = starts[series], starts[series + 1]
        for topic in range(present.shape[1]):
            chance, own = present[:, topic], active[:, topic]
            first = start + fixed[start:end, topic].sum()
            state = own[first - 1] if first > start else chance[start:end].mean() > 0.5
            for row in range(end - 1, start - 1, -1):
                if first == start and max(chance[row], 1 - chance[row]) >= sure:
                    state = chance[row] > 0.5
            since = first
            for row in range(first, end):
                if (1 - chance[row] if state else chance[row]) >= sure:
                    state, back = not state, row - 1
                    while back >= since and (chance[back] > 0.5) == state:
                        own[back] = state
                        back -= 1
                    since = row
                own[row] = state


@kernel
def _await(
    fixed: np.ndarray, hit: np.ndarray, named: np.ndarray, starts: np.ndarray, active: np.ndarray
) -> None:
    for series in range(len(starts) - 1):
        start, end = starts[series], starts[series + 1]
        for topic in range(active.shape[1]):
            own, first = active[:, topic], start + max(fixed[start:end, topic].sum(), 1)
            seen = own[start:first].any()
            for row in range(first, end):
                if own[row] and not own[row - 1]:
                    own[row] = hit[row, topic] and (seen or named[row, topic])
                seen = seen or own[row]
