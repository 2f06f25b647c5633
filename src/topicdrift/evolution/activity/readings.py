"""Weigh a topic's periods in several ways, each by how well it explains the counts."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from topicdrift.evolution.activity.hidden_chain import Posterior, log_likelihood, posterior
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.stored.evidence import Evidence

CERTAIN = 1e6  # log odds


def weigh_periods(evidence: Evidence, first: int, move_cost: float) -> Posterior:
    """Return the posterior of all periods, from those at `first` and after."""
    readings = [_Reading(own, first, move_cost) for own in (evidence, _evened(evidence))]
    parts, fits = zip(*(reading.chain("hits") for reading in readings), strict=True)
    found = Posterior.mixed(parts, softmax(fits, axis=0))
    if (small := is_small(evidence)).any():
        found = _with_traces(found, np.logaddexp(*fits), readings, small)
    return Posterior(*(np.pad(own, ((first, 0), (0, 0))) for own in vars(found).values()))


def is_small(evidence: Evidence) -> np.ndarray:
    """Mark the topics that usually have too few hits in a period for those alone to tell."""
    return np.asarray(
        evidence.usual_rates(evidence.hits) * _mean_exposure(evidence) < ACTIVITY.few_hits
    )


class _Reading:
    """The periods from `first` on, under one view of how many documents a topic should have."""

    def __init__(self, evidence: Evidence, first: int, move_cost: float) -> None:
        self.evidence, self.first, self.move_cost = evidence, first, move_cost

    def chain(self, name: str, bias: np.ndarray | float = 0) -> tuple[Posterior, np.ndarray]:
        """Run the chain on the counts of that `name`. Also returns each topic's log likelihood."""
        counts = getattr(self.evidence, name)
        bias = bias + self.too_common(self.evidence.echoes)
        counts, expected, bias = (
            own[self.first :] for own in (counts, self._expected(counts), bias)
        )
        found, fit = posterior(counts, expected, bias, np.array([0, len(counts)]), self.move_cost)
        return found, fit[0]

    def too_common(self, counts: np.ndarray) -> np.ndarray:
        """Return the log odds against `counts` being no more than an absent topic leaves."""
        most, seen = np.minimum(ACTIVITY.most_left * self._expected(counts), counts), 1.0 * counts
        return np.asarray(
            log_likelihood(seen, seen, ACTIVITY.shape) - log_likelihood(seen, most, ACTIVITY.shape)
        )

    def _expected(self, counts: np.ndarray) -> np.ndarray:
        return np.asarray(self.evidence.usual_rates(counts) * self.evidence.exposure)


def _evened(evidence: Evidence) -> Evidence:
    """Even out the periods' sizes: a flood of other documents takes none away from a topic."""
    return replace(evidence, exposure=np.sqrt(evidence.exposure * _mean_exposure(evidence)))


def _mean_exposure(evidence: Evidence) -> np.ndarray:
    n_read = np.maximum((evidence.exposure > 0).sum(axis=0), 1)
    return np.asarray(evidence.exposure.sum(axis=0) / n_read)


def _with_traces(
    by_hits: Posterior, fit: np.ndarray, readings: list[_Reading], small: np.ndarray
) -> Posterior:
    """Let the traces of `small` topics tell of an absence too.

    Three accounts compete: the topic is never absent, its hits show an absence, or its traces do.
    Each chain holds the first account as well, so it is taken out once.
    """
    plain = readings[0]
    vetoed = plain.too_common(plain.evidence.hits)
    by_traces, traces_fit = plain.chain("traces", vetoed)
    always, steady_fit = plain.chain("traces", CERTAIN)
    steady_hits = np.logaddexp(*(reading.chain("hits", CERTAIN)[1] for reading in readings))
    odds = np.array([fit - steady_hits, traces_fit - steady_fit, 0 * fit])
    weights = np.exp(odds - odds.max(axis=0)) * [[1], [1], [-1]]
    weights = np.where(small, weights / weights.sum(axis=0), [[1], [0], [0]])
    return Posterior.mixed([by_hits, by_traces, always], weights)
