"""Test whether a corpus's words keep company at all, beyond what chance gives.

Topics make documents that share one word share a second. So the statistic counts 4-cycles: pairs of
documents with a pair of words in common. With b_dw = 1 if document d holds word w, it is

    Σ_{d ≠ e} Σ_{v ≠ w} b_dv b_dw b_ev b_ew / √(l_d l_e f_v f_w)

for row and column sums l and f. It adds up all directions of the spectrum, and so shows topics long
before any one direction passes the noise edge. It is compared with shuffled copies.

References
----------
Jin, Ke and Luo (2018). Network global testing by counting graphlets. ICML 35.
"""

import numpy as np
from scipy import sparse

from topicdrift.static.cones.tuning import TUNING

_REDEALS = 12  # after which hardly any document is left with a word twice


def has_topics(counts: sparse.csr_matrix, rng: np.random.Generator) -> bool:
    """Test as many of the first documents as can be afforded."""
    while np.square(np.bincount(counts.indices), dtype=float).sum() > TUNING.tested_pairs:
        counts = counts[: counts.shape[0] * 4 // 5]
    chance = [_cycles(shuffled(counts, rng)) for _ in range(TUNING.n_shuffles)]
    excess, usual = _cycles(counts) - np.mean(chance), np.mean(chance)
    return bool(excess > max(TUNING.deviations * np.std(chance), TUNING.least_excess * usual, 1e-6))


def shuffled(counts: sparse.csr_matrix, rng: np.random.Generator) -> sparse.csr_matrix:
    """Deal the entries at random. Documents and words keep their numbers of them."""
    row = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    order = rng.permutation(counts.nnz)
    for _ in range(_REDEALS):
        places = row * counts.shape[1] + counts.indices[order]
        ranked = np.argsort(places, kind="stable")
        if not len(twice := ranked[1:][np.diff(places[ranked]) == 0]):
            break
        moved = np.union1d(twice, rng.integers(counts.nnz, size=len(twice)))
        order[moved] = order[rng.permutation(moved)]
    return sparse.csr_matrix((counts.data[order], (row, counts.indices[order])), counts.shape)


def _cycles(counts: sparse.csr_matrix) -> float:
    lengths, holders = np.diff(counts.indptr), np.bincount(counts.indices)
    values = (np.repeat(lengths, lengths) * holders[counts.indices].astype(float)) ** -0.25
    matrix = sparse.csr_matrix((values, counts.indices, counts.indptr), counts.shape)
    squares = matrix.power(2)
    one_document, one_word = (np.square(squares.sum(axis=axis)).sum() for axis in (1, 0))
    walks = np.square((matrix @ matrix.T).data).sum()
    return float(walks - one_document - one_word + np.square(squares.data).sum())
