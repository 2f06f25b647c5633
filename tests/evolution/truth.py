"""Count matrices drawn from known topics, and how a model is compared with them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment


@dataclass
class Truth:
    counts: sparse.csr_matrix
    time: np.ndarray
    group: np.ndarray
    topics: np.ndarray
    active: np.ndarray
    mixtures: np.ndarray

    def rows(self, chosen):
        """The arguments of `fit` for some documents."""
        return {"data": self.counts[chosen], "time": self.time[chosen]}

    def ids(self, model):
        """The model's id of each true topic."""
        found = np.mean([model.topic_word(period) for period in model.periods_], axis=0)
        overlap = np.sqrt(self.topics) @ np.sqrt(found[:, : self.topics.shape[1]]).T
        true, ids = linear_sum_assignment(-overlap)
        assert len(true) == len(self.topics)
        assert overlap[true, ids].min() > 0.6
        return ids

    def trend_slope(self, model):
        """The slope of the model's changes in share on the true ones."""
        shares = model.prevalence()["share"].to_numpy().reshape(-1, len(self.active))
        true = np.array([self.mixtures[self.time == t].mean(axis=0) for t in np.unique(self.time)])
        true, found = (x - x.mean(axis=0) for x in (true, shares[self.ids(model)].T))
        return np.vdot(true, found) / np.vdot(true, true)


def lifelines(n_periods=10, n_topics=8):
    """Topic 0 is born in period 4, topic 1 ends after 5, topic 2 sleeps through 3 to 5."""
    active = np.ones((n_periods, n_topics), bool)
    active[:4, 0] = active[6:, 1] = active[3:6, 2] = False
    return active


def draw(active, per_period=150, length=60, n_words=400, offered=None, seed=0):
    rng = np.random.default_rng(seed)
    n_periods, n_topics = active.shape
    offered = np.ones((1, n_topics), bool) if offered is None else offered
    topics = 0.85 * rng.dirichlet(np.full(n_words, 0.05), n_topics) + 0.15 / n_words
    time = np.repeat(np.arange(n_periods), per_period)
    group = rng.integers(len(offered), size=len(time))
    mixtures = (rng.gamma(0.15, size=(len(time), n_topics)) + 1e-12) * active[time] * offered[group]
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    counts = sparse.csr_matrix(rng.multinomial(length, mixtures @ topics))
    return Truth(counts, time, group, topics, active, mixtures)


def blended(n_topics, alpha, n=9000, length=100, focus=0.05, n_words=4000, seed=0, common=0.2):
    """Dirichlet mixtures with the total `alpha`, whose means rise or fall over six periods."""
    rng = np.random.default_rng(seed)
    general = 1 / (10 + np.arange(n_words))
    topics = (1 - common) * rng.dirichlet(np.full(n_words, focus), n_topics)
    topics += common * general / general.sum()
    trends = np.outer(np.linspace(-1, 1, 6), rng.normal(0, 0.35, n_topics))
    means, time = rng.uniform(0.7, 1.5, n_topics) * np.exp(trends), np.arange(n) * 6 // n
    mixtures = rng.gamma(alpha * (means / means.sum(axis=1, keepdims=True))[time]) + 1e-12
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    blocks = (rng.multinomial(length, some @ topics) for some in np.array_split(mixtures, 10))
    counts = sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    return Truth(counts, time, 0 * time, topics, np.ones(means.shape, bool), mixtures)
