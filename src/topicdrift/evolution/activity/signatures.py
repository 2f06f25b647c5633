"""A topic's signature: the frequent words that few other topics use."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.matrices import column_sums


@dataclass(frozen=True)
class Signatures:
    """Arrays are topics x signature words. A topic with too few words has counts of 0."""

    words: np.ndarray
    counts: np.ndarray
    exclusivity: np.ndarray  # the topic's share of the word's tokens
    masses: np.ndarray  # per topic

    @classmethod
    def of(cls, counts: sparse.csr_matrix) -> "Signatures":
        """Read them from counts, topics x words."""
        overall = np.maximum(column_sums(counts), 1e-9)
        words = np.zeros((counts.shape[0], ACTIVITY.signature_words), np.int64)
        own = np.zeros(words.shape)
        for topic, (first, end) in enumerate(zip(counts.indptr, counts.indptr[1:], strict=False)):
            held, values = counts.indices[first:end], counts.data[first:end]
            order = np.argsort(-values * np.square(values / overall[held]), kind="stable")
            best = order[: ACTIVITY.signature_words]
            words[topic, : len(best)], own[topic, : len(best)] = held[best], values[best]
        masses = np.maximum(np.asarray(counts.sum(axis=1)).ravel(), 1e-9)
        return cls(words, own, own / overall[words], masses)

    def fidelity(self, frequencies: np.ndarray, masses: np.ndarray) -> np.ndarray:
        """Return how much of each signature is there, in text said to hold `masses` of each topic.

        It is low where a topic only lends its everyday words to documents about something else.
        """
        expected = self.counts * (masses / self.masses)[:, None]
        found = np.minimum((frequencies[self.words] + 1) / (expected + 1), 1)
        return self._mean(found, self.counts * np.square(self.exclusivity))

    def novelty(self, gains: np.ndarray) -> np.ndarray:
        """Return the share of each signature's tokens that the words' overall `gains` explain."""
        added = np.minimum(gains[self.words] / np.maximum(self.counts, 1e-9), 1)
        return self._mean(added, self.counts * self.exclusivity)

    @staticmethod
    def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.asarray((values * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-9))
