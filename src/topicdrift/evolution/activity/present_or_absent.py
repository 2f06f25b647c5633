"""Decide where each topic is present and where absent, by a two-state hidden Markov chain.

The observations are hits (see `hit_rates.py`). A change of state has a price, so a thin period
cannot make an event alone.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from topicdrift.evolution.activity.evidence import Evidence
from topicdrift.evolution.activity.hit_rates import chance_rates, presence_odds, usual_rates
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.stored.timeline import Timeline


def decide_periods(
    evidence: Evidence, closed: Timeline | None, found_late: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return `active` and its log odds, periods x topics.

    `closed` is None in a model's first step. The topics `found_late` are new to the model but not
    to the corpus, so they pay no price for a birth.
    """
    hits, exposure = evidence.hits, evidence.exposure
    n_periods, n_topics = hits.shape
    before = np.zeros(n_topics)
    never_active = np.ones(n_topics, bool)
    if closed is not None and len(closed.keys):
        hits = np.vstack([widened(closed.hits, n_topics), hits])
        exposure = np.concatenate([closed.exposure, exposure])
        # A period's state is final once closed, so doubt about it must not flip the next one.
        certainty = np.maximum(np.abs(closed.odds[-1]), ACTIVITY.closed_odds)
        before = widened(np.where(closed.active[-1], 1, -1) * certainty, n_topics, -ACTIVITY.switch)
        before[found_late] = 0
        never_active = ~widened(closed.active.sum(axis=0) > 0, n_topics)
    usual = usual_rates(hits, exposure)
    chance = chance_rates(usual, evidence.fidelity)
    odds = presence_odds(evidence.hits, evidence.exposure, usual, chance)
    active, known = viterbi(odds, np.arange(n_periods), np.zeros(n_periods, int), before[None])
    # Every topic is active in some period, and every period has an active topic.
    for topic in np.flatnonzero(never_active & ~active.any(axis=0)):
        active[slice(None) if closed is None else odds[:, topic].argmax(), topic] = True
    empty = np.flatnonzero(~active.any(axis=1))
    active[empty, evidence.shares[empty].argmax(axis=1)] = True
    return active, known


def decide_cells(
    cells: Mapping[str, np.ndarray], line: Timeline, before: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return which of its period's active topics each cell has, and the log odds, cells x topics.

    `cells` comes from `joined_cells`, `line` has all periods so far, and `before` holds the log
    odds so far, groups x topics.
    """
    position = np.searchsorted(line.keys, cells["key"])
    offered, usual = line.active[position], usual_rates(line.hits, line.exposure)
    odds = presence_odds(cells["hits"], cells["exposure"], usual, chance_rates(usual))
    uses, known = viterbi(odds * offered, position, cells["group"], before)
    # A group that is alone in its period has that period's topics.
    alone = np.bincount(position)[position] == 1
    active = (uses | alone[:, None]) & offered
    empty = np.flatnonzero(~active.any(axis=1))
    active[empty, cells["sums"][empty].argmax(axis=1)] = True
    return active, known


def viterbi(
    odds: np.ndarray, position: np.ndarray, series: np.ndarray, before: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the likeliest states of several series, and the log odds known at each row.

    Row i of `odds` is the evidence on series[i] in the period at position[i], which ascends.
    `before` holds each series' log odds so far.
    """
    switch = ACTIVITY.switch
    periods = np.split(np.arange(len(position)), np.flatnonzero(np.diff(position)) + 1)
    running, known = before.astype(np.float64), np.empty(odds.shape)
    for rows in periods:
        known[rows] = np.clip(running[series[rows]], -switch, switch) + odds[rows]
        running[series[rows]] = known[rows]
    state, active = running >= 0, np.empty(odds.shape, bool)
    for rows in reversed(periods):
        decided = np.abs(known[rows]) > switch
        active[rows] = state[series[rows]] = np.where(decided, known[rows] > 0, state[series[rows]])
    return active, known
