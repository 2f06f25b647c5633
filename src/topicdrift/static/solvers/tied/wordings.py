"""A fitted model's topics as each shard words them, and documents read with their shard's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicdrift.runtime.tasks import Workers
from topicdrift.static.counts import margins, shard_bounds
from topicdrift.static.kernels import dense
from topicdrift.static.solvers.inference import SEED, TASK_TOKENS, halves, log_likelihood
from topicdrift.static.solvers.shards import sampled_counts
from topicdrift.static.solvers.tied.labels import UNKNOWN


@dataclass(frozen=True)
class Wordings:
    """Each shard's topics, held as its sparse counts beside the shared topics."""

    shared: np.ndarray  # [topic, word]
    strengths: np.ndarray  # [topic]
    counts: sparse.csr_matrix  # [shard * topics + topic, word]

    def topics(self, place: int, words: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return topics x `words`: the posterior mean of one shard's probabilities."""
        if place == UNKNOWN:
            return self.shared[:, words]
        n_topics, strengths = len(self.shared), self.strengths[:, None]
        own = self.counts[place * n_topics : (place + 1) * n_topics].astype(np.float64)
        weights = own[:, words].toarray() + strengths * self.shared[:, words]
        return np.asarray(weights / (np.asarray(own.sum(axis=1)) + strengths))

    def mixtures(
        self, counts: sparse.csr_matrix, places: np.ndarray, alpha: np.ndarray, workers: Workers
    ) -> np.ndarray:
        """Return documents x topics, rows summing to 1."""
        pieces = list(_pieces(counts, places))
        jobs = ((*self._read_with(counts[rows], place), alpha) for place, rows in pieces)
        shares = np.empty((len(places), len(alpha)))
        for (_, rows), expected in zip(pieces, workers.map(_sampled_counts, jobs), strict=True):
            shares[rows] = expected + alpha
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def completion_log_likelihood(
        self, counts: sparse.csr_matrix, places: np.ndarray, alpha: np.ndarray, workers: Workers
    ) -> float:
        """Return the mean log probability of half the tokens, given the other half."""
        seen, unseen = halves(counts)
        shares, total = self.mixtures(seen, places, alpha, workers), 0.0
        for place, rows in _pieces(unseen, places):
            own, words, word_topic = self._read_with(unseen[rows], place)
            total += log_likelihood(own[:, words], shares[rows], word_topic)
        return float(total / unseen.data.sum())

    def _read_with(
        self, counts: sparse.csr_matrix, place: int
    ) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
        """Return the documents, the words that they use, and those words x topics."""
        words = np.unique(counts.indices)
        return counts, words, np.ascontiguousarray(self.topics(place, words).T)


def _pieces(counts: sparse.csr_matrix, places: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield a shard's place and some of its documents, as many as make a task."""
    lengths, _ = margins(counts)
    order = np.argsort(places, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(places[order])) + 1):
        for begin, end in shard_bounds(lengths[rows], int(lengths[rows].sum() // TASK_TOKENS + 1)):
            yield int(places[rows[0]]), rows[begin:end]


def _sampled_counts(
    counts: sparse.csr_matrix, words: np.ndarray, word_topic: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    # Words keep their numbers, which seed a document's draws. Unwritten rows take no memory.
    table = dense.aligned_zeros((counts.shape[1], dense.padded(len(alpha))), np.float32)
    table[words, : len(alpha)] = word_topic
    return sampled_counts(counts, table, alpha, SEED)
