"""How likely a topic's hits are if it is present, and if it is absent.

Hits are Poisson. An absent topic still scores a few by chance; a present one scores at some rate
well above that.
"""

import numpy as np
from scipy.special import logsumexp

from topicdrift.evolution.activity.tuning import ACTIVITY


def usual_rates(hits: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Return each topic's rate of hits in the periods where most of its hits fall."""
    overall = (hits.sum(axis=0) + 0.5) / exposure.sum()
    # The posterior mean under a gamma prior centred on the overall rate.
    pull = ACTIVITY.shrinkage_hits
    rates = (hits + pull) / (exposure[:, None] + pull / overall)
    return ((hits * rates).sum(axis=0) + overall) / (hits.sum(axis=0) + 1)


def chance_rates(usual: np.ndarray, fidelity: np.ndarray | float = 1.0) -> np.ndarray:
    """Return the highest rate of hits that an absent topic may score.

    It is a small part of the topic's own rate, and of a typical topic's, so that one which merely
    grows is not born. More is put down to chance where the topic's signature words are missing.
    """
    doubt = 1 / np.maximum(np.square(fidelity), 1e-3)
    raised = np.clip(ACTIVITY.ordinary_fidelity**2 * doubt, 1, ACTIVITY.most_doubt)
    own = ACTIVITY.chance_of_usual * usual * raised
    typical = ACTIVITY.chance_of_typical * np.exp(np.log(usual).mean()) * doubt
    return np.asarray(np.minimum(own, typical))


def presence_odds(
    hits: np.ndarray, exposure: np.ndarray, usual: np.ndarray, chance: np.ndarray
) -> np.ndarray:
    """Return the log likelihood ratio of present to absent, for each row of hits and topic."""
    chance, odds = np.broadcast_to(chance, hits.shape), np.empty(hits.shape)
    n_rates, highest = ACTIVITY.n_present_rates, ACTIVITY.most_present_rate * usual
    prior = np.linspace(*ACTIVITY.present_weights, n_rates) / n_rates
    for rows in np.array_split(np.arange(len(hits)), 1 + hits.size // 100_000):
        absent = chance[rows, :, None] * ACTIVITY.absent_rates
        lowest = ACTIVITY.least_present_rate * chance[rows]
        present = np.geomspace(lowest, highest, n_rates, axis=-1)
        seen = hits[rows], exposure[rows]
        if_absent = _log_likelihood(*seen, absent, 1 / len(ACTIVITY.absent_rates))
        odds[rows] = _log_likelihood(*seen, present, prior) - if_absent
    return odds


def _log_likelihood(
    hits: np.ndarray, exposure: np.ndarray, rates: np.ndarray, prior: np.ndarray | float
) -> np.ndarray:
    """Poisson, averaged over rates (rows x topics x grid), without the terms that cancel."""
    terms = hits[..., None] * np.log(rates) - exposure[:, None, None] * rates
    return np.asarray(logsumexp(terms + np.log(prior), axis=-1))
