"""Decide when each topic is active, by a two-state chain over its hits.

An absent topic still scores a few hits by chance. A present one scores at some rate well above
that. Changing state has a price, so a thin period cannot make an event alone.
"""

import numpy as np
from scipy.special import logsumexp

SWITCH = 4.0  # the price of an event, in nats
_CHANCE_OF_USUAL = 0.06
_ORDINARY_FIDELITY = 0.73
_MOST_DOUBT = 2.5
_CHANCE_OF_TYPICAL = 0.15
_MARGIN = 2.0
_GRID = 10
# Any rate clear of chance counts as present, but those near the usual one are likelier.
_BELIEF = np.linspace(0.3, 1.7, _GRID) / _GRID


def usual_rates(hits: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Return each topic's rate of hits in the periods where most of its hits fall."""
    overall = (hits.sum(axis=0) + 0.5) / exposure.sum()
    # A thin period's rate is pulled towards the overall one, by the weight of two hits.
    rates = (hits + 2) / (exposure[:, None] + 2 / overall)
    return ((hits * rates).sum(axis=0) + overall) / (hits.sum(axis=0) + 1)


def chance_rates(usual: np.ndarray, fidelity: np.ndarray | float = 1.0) -> np.ndarray:
    """Return the highest rate of hits that an absent topic may score.

    It is a small part of the topic's own rate, and of a typical topic's, so that one which merely
    grows is not born. More is put down to chance where the topic's signature words are missing.
    """
    doubt = 1 / np.maximum(np.square(fidelity), 1e-3)
    own = _CHANCE_OF_USUAL * usual * np.clip(_ORDINARY_FIDELITY**2 * doubt, 1, _MOST_DOUBT)
    return np.asarray(np.minimum(own, _CHANCE_OF_TYPICAL * np.exp(np.log(usual).mean()) * doubt))


def presence_odds(
    hits: np.ndarray, exposure: np.ndarray, usual: np.ndarray, chance: np.ndarray
) -> np.ndarray:
    """Return the log likelihood ratio of present to absent, for each row of hits and topic."""
    chance, odds = np.broadcast_to(chance, hits.shape), np.empty(hits.shape)
    for rows in np.array_split(np.arange(len(hits)), 1 + hits.size // 100_000):
        absent = chance[rows, :, None] * [0.1, 0.4, 1.0]
        present = np.geomspace(_MARGIN * chance[rows], 2 * usual, _GRID, axis=-1)
        seen = hits[rows], exposure[rows]
        odds[rows] = _log_likelihood(*seen, present, _BELIEF) - _log_likelihood(
            *seen, absent, 1 / 3
        )
    return odds


def follow(
    odds: np.ndarray, period: np.ndarray, series: np.ndarray, before: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the likeliest states of several series (Viterbi), and the odds known at each row.

    Row i of `odds` is the evidence on series[i] in period[i], which ascends. `before` holds each
    series' log odds so far.
    """
    steps = np.split(np.arange(len(period)), np.flatnonzero(np.diff(period)) + 1)
    running, known = before.astype(np.float64), np.empty(odds.shape)
    for rows in steps:
        known[rows] = np.clip(running[series[rows]], -SWITCH, SWITCH) + odds[rows]
        running[series[rows]] = known[rows]
    state, active = running >= 0, np.empty(odds.shape, bool)
    for rows in reversed(steps):
        decided = np.abs(known[rows]) > SWITCH
        active[rows] = state[series[rows]] = np.where(decided, known[rows] > 0, state[series[rows]])
    return active, known


def _log_likelihood(
    hits: np.ndarray, exposure: np.ndarray, rates: np.ndarray, belief: np.ndarray | float
) -> np.ndarray:
    """Poisson, averaged over rates (rows x topics x grid), without the terms that cancel."""
    terms = hits[..., None] * np.log(rates) - exposure[:, None, None] * rates
    return np.asarray(logsumexp(terms + np.log(belief), axis=-1))
