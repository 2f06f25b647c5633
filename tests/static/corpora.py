"""Corpora drawn from LDA itself."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment


def planted(n_documents=400, alpha=(0.2,) * 5, n_words=150, length=60, beta=0.05, seed=0):
    """Return counts, the true topics and the true mixtures."""
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(n_words, beta), len(alpha))
    shares = rng.dirichlet(alpha, n_documents)
    return sparse.csr_matrix(rng.multinomial(length, shares @ topics)), topics, shares


def paired(truth, found):
    """Return the found topic of each true one, and the largest total variation of a pair."""
    distance = np.abs(truth[:, None] - found[None]).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distance)
    return columns, distance[rows, columns].max()
