"""Sharpen rough topics with a few Gibbs sweeps."""

import numpy as np
from scipy import sparse

from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens

_BETA = 0.07
_SWEEPS = 5
_AVERAGED = 2


def polish(counts: sparse.csr_matrix, members: sparse.csr_matrix, seed: int) -> sparse.csr_matrix:
    """Return expected counts (topics x words), starting from `members` (topics x documents)."""
    n_topics, (n_documents, n_words) = members.shape[0], counts.shape
    words, starts = tokens(counts)
    alpha = np.full((1, n_topics), mixing_concentration(len(words) / n_documents) / n_topics)
    chain = Chain.over(words, starts, alpha, None, seed)
    table = flat_table(n_words, n_topics)
    table[:, :n_topics] = _extended((members @ counts).T.toarray().astype(np.float32))
    chain.start(table, 1)

    table.fill(_BETA)
    totals = np.full(table.shape[1], _BETA * n_words)
    chain.join(table, totals)
    chain.sweep(table, totals, _SWEEPS)
    expected = flat_table(n_words, n_topics)
    chain.sweep(table, totals, _AVERAGED, expected)
    expected[expected < 0.1 * _AVERAGED] = 0
    return chain.drain(expected, n_topics, _AVERAGED).T.tocsr()


def mixing_concentration(mean_length: float) -> float:
    """A total alpha that lets rough topics trade tokens freely; a small one locks them in."""
    return float(np.clip(mean_length / 10, 0.5, 15))


def _extended(word_topic: np.ndarray) -> np.ndarray:
    """Push each cone's mean, a blur of many topics, away from the mean document."""
    masses = word_topic.sum(axis=0)
    background = np.outer(word_topic.sum(axis=1), masses / masses.sum())
    sharp = np.maximum(word_topic - background, 0) + 0.05 * background + 0.005
    return sharp / sharp.sum(axis=0)
