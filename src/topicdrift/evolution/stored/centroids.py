"""Where each topic lies among the passages' vectors, and how a vector bears on a mixture.

Vectors and centroids are taken from the corpus's mean, and scaled to length 1. A passage whose
cosine with topic k's centroid is c_k has the likelihood exp(κ c_k), as in a von Mises-Fisher
mixture. That tilts the passage's prior on topics, under which its words are then read:

    α′_k ∝ α_k exp(κ c_k),    κ = `dimensions` · r / (1 − r²)

where r is the mean cosine of a passage with its own topic. An encoder's coordinates are far from
independent, so `dimensions` is a constant, and not their number.

References
----------
Banerjee, Dhillon, Ghosh and Sra (2005). Clustering on the unit hypersphere using von Mises-Fisher
distributions. JMLR 6.
"""

import numpy as np

from topicdrift.corpus.stored.shard import unit
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.tuning import VECTORS

_LEAST_LOG = -14  # of a likelihood; smaller ones would lead to subnormal numbers, which are slow
Vectors = np.ndarray | None  # passages x dimensions; None, or no dimensions, without embeddings


def joint(by_words: np.ndarray, by_vectors: np.ndarray) -> np.ndarray:
    """Return one cosine from the two."""
    return (VECTORS.wording * by_words + np.maximum(by_vectors, 0)) / (1 + VECTORS.wording)


def vector_sums(vectors: np.ndarray, topics: np.ndarray, n_topics: int) -> np.ndarray:
    """Return each topic's column: the sum of its passages' unit vectors, and last their number.

    Vectors without dimensions give no rows.
    """
    if not vectors.shape[1]:
        return np.zeros((0, n_topics), np.float32)
    sums = sum_rows(unit(vectors), topics, n_topics).T
    return np.vstack([sums, np.bincount(topics, minlength=n_topics)], dtype=np.float32)


class Centroids:
    """Made from `vector_sums`. If those hold no passages, vectors change nothing."""

    def __init__(self, sums: np.ndarray) -> None:
        self.n_topics, self._n_passages = sums.shape[1], float(sums[-1:].sum())
        if self._n_passages:
            self._centre = sums[:-1].sum(axis=1) / self._n_passages
            centred = sums[:-1] - np.outer(self._centre, sums[-1])
            self._axes = unit(centred.T).T
            spread = np.sqrt(max(1 - self._centre @ self._centre, 1e-6)) * self._n_passages
            mean = min(np.linalg.norm(centred, axis=0).sum() / spread, VECTORS.most_cosine)
            self._concentration = np.float32(VECTORS.dimensions * mean / (1 - mean**2))

    def read(self, vectors: Vectors) -> np.ndarray | None:
        """Return the cosines, passages x topics, or None if either side has no vectors."""
        if vectors is None or not (self._n_passages and vectors.shape[1]):
            return None
        return np.asarray(unit(unit(vectors) - self._centre) @ self._axes)

    def tilted(
        self, priors: np.ndarray, row: np.ndarray, cosines: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return priors, and each passage's row of them. A passage had the prior priors[row].

        Columns beyond the topics', such as the background's, are only scaled with the rest.
        """
        if cosines is None:
            return priors, row
        priors = (VECTORS.gain * priors).astype(np.float32)[row]
        topics = priors[:, : self.n_topics]
        logs = self._concentration * (cosines - cosines.max(axis=1, keepdims=True))
        weights = topics * np.exp(np.maximum(logs, _LEAST_LOG))
        topics[:] = weights * (topics.sum(axis=1) / weights.sum(axis=1))[:, None]
        return priors, np.arange(len(row))
