"""The shared topics, and the prior that each method makes of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topicdrift.static.kernels import priors
from topicdrift.static.kernels.waves import LEAST_WEIGHT
from topicdrift.static.solvers.shards import PRIOR_STEPS


class Prior(NamedTuple):
    """Dirichlet(strengths[k] * weights[:, k] / masses[k]), for each topic k of any shard."""

    weights: np.ndarray  # [word, padded topics], float32
    masses: np.ndarray  # [padded topics]
    strengths: np.ndarray  # [padded topics]
    beta: float
    drawn: bool  # or else fitted, so that `weights` are beta plus all shards' votes


@dataclass(frozen=True)
class SharedTopics:
    """All that the shards' counts say of the shared topics."""

    votes: np.ndarray  # [word, padded topics], summed over shards
    strengths: np.ndarray  # [topic]
    beta: float

    def fitted(self) -> Prior:
        """DCM: the mean of Minka's fixed point, smoothed by beta."""
        weights = self.votes.astype(np.float32)
        weights += np.float32(self.beta)
        return self._prior(weights, self.votes.sum(axis=0) + self.beta * len(weights), False)

    def drawn(self, rng: np.random.Generator) -> Prior:
        """Hierarchical: a draw from the posterior, given which the shards are independent."""
        n_topics, weights = len(self.strengths), self.fitted().weights
        weights[:, :n_topics] = rng.standard_gamma(weights[:, :n_topics], dtype=np.float32)
        np.maximum(weights, LEAST_WEIGHT, out=weights)  # A small beta's draws underflow.
        return self._prior(weights, weights.sum(axis=0, dtype=np.float64), True)

    def likelier_beta(self) -> float:
        """Take some steps towards the beta that best explains the votes."""
        votes = np.rint(self.votes[:, : len(self.strengths)]).astype(np.int32)
        by_word, sizes = priors.word_histogram(votes), votes.sum(axis=0, dtype=np.int64)
        return priors.fit_beta(by_word, sizes, len(votes), self.beta, PRIOR_STEPS)

    def _prior(self, weights: np.ndarray, masses: np.ndarray, drawn: bool) -> Prior:
        strengths = np.ones(len(masses))
        strengths[: len(self.strengths)] = self.strengths
        return Prior(weights, masses, strengths, self.beta, drawn)
