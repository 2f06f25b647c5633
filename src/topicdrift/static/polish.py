"""Sharpen rough topics with a few Gibbs sweeps."""

import numpy as np
from scipy import sparse

from topicdrift.static import dense

_BETA = 0.07
_SWEEPS = 5
_AVERAGED = 2


def polish(counts: sparse.csr_matrix, members: sparse.csr_matrix, seed: int) -> sparse.csr_matrix:
    """Return expected counts (topics x words), starting from `members` (topics x documents)."""
    n_topics, (n_documents, n_words) = members.shape[0], counts.shape
    width = dense.padded(n_topics)
    words, starts = dense.tokens(counts)
    topics = np.empty(len(words), np.uint16)
    alpha = np.zeros((1, width), np.float32)
    alpha[0, :n_topics] = mixing_concentration(len(words) / n_documents) / n_topics
    alpha_row = np.zeros(n_documents, np.int32)
    state = dense.random_state(seed)
    word_topic = dense.aligned_zeros((n_words, width), np.float32)
    word_topic[:, :n_topics] = _extended((members @ counts).T.toarray().astype(np.float32))
    dense.start(words, starts, topics, word_topic, alpha, alpha_row, 1, state)

    flat = np.bincount(words.astype(np.int64) * width + topics, minlength=word_topic.size)
    word_topic[:] = flat.reshape(n_words, width)
    totals = np.bincount(topics, minlength=width) + _BETA * n_words
    chain = (words, starts, topics, word_topic, totals, _BETA, alpha, alpha_row, state)
    for _ in range(_SWEEPS):
        dense.sweep(*chain)
    expected = dense.aligned_zeros((n_words, width), np.float32)
    for _ in range(_AVERAGED):
        dense.sweep_expected(*chain, expected, None)
    word, topic = np.nonzero(expected > 0.1 * _AVERAGED)
    kept = expected[word, topic] / _AVERAGED
    return sparse.csr_matrix((kept, (topic, word)), shape=(n_topics, n_words))


def mixing_concentration(mean_length: float) -> float:
    """A total alpha that lets rough topics trade tokens freely; a small one locks them in."""
    return float(np.clip(mean_length / 10, 0.5, 15))


def _extended(word_topic: np.ndarray) -> np.ndarray:
    """Push each cone's mean, a blur of many topics, away from the mean document."""
    masses = word_topic.sum(axis=0)
    background = np.outer(word_topic.sum(axis=1), masses / masses.sum())
    sharp = np.maximum(word_topic - background, 0) + 0.05 * background + 0.005
    return sharp / sharp.sum(axis=0)
