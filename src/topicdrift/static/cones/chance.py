"""Test whether a corpus's words keep company at all, beyond what chance gives.

Topics make documents that share one word share a second. So the statistic counts 4-cycles: pairs of
documents with a pair of words in common. With b_dw = 1 if document d holds word w, it is

    Σ_{d ≠ e} Σ_{v ≠ w} b_dv b_dw b_ev b_ew / √(l_d l_e f_v f_w)

for row and column sums l and f. It adds up all directions of the spectrum, and so shows topics long
before any one direction passes the noise edge. It is compared with shuffled copies.

References
----------
- Jin, Ke and Luo (2018). Network global testing by counting graphlets. ICML 35.
- Carstens, Berger and Strona (2018). A unifying framework for fast randomization of ecological
  networks with fixed (node) degrees. MethodsX 5.
"""

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel
from topicdrift.static.cones.tuning import TUNING

_ROUNDS = 10  # of trades; each parts half of the pairs of words that are still together


def has_topics(counts: sparse.csr_matrix, rng: np.random.Generator) -> bool:
    """Test as many of the first documents as can be afforded."""
    while np.square(np.bincount(counts.indices), dtype=float).sum() > TUNING.tested_pairs:
        counts = counts[: counts.shape[0] * 4 // 5]
    chance = [_cycles(shuffled(counts, rng)) for _ in range(TUNING.n_shuffles)]
    excess, usual = _cycles(counts) - np.mean(chance), np.mean(chance)
    least = TUNING.least_excess * usual / np.sqrt(counts.nnz / counts.shape[0])
    return bool(excess > max(TUNING.deviations * np.std(chance), least, 1e-6))


def shuffled(counts: sparse.csr_matrix, rng: np.random.Generator) -> sparse.csr_matrix:
    """Deal the entries at random, by the global Curveball algorithm, which keeps both margins.

    A plain permutation would give a document a common word twice, and so fewer words.
    """
    starts, words = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
    entries, holders = np.arange(counts.nnz), np.zeros(counts.shape[1], np.int8)
    free = np.zeros(2 * np.diff(starts).max(initial=0) + 1, np.int64)
    for _ in range(_ROUNDS):
        order, draws = rng.permutation(counts.shape[0]), rng.random(counts.nnz)
        _trade(starts, words, entries, order, draws, holders, free)
    parts = counts.data[entries], words[entries], starts
    return sparse.csr_matrix(parts, counts.shape).sorted_indices()


@kernel
def _trade(
    starts: np.ndarray,
    words: np.ndarray,
    entries: np.ndarray,  # by place: the entry that is there now
    order: np.ndarray,
    draws: np.ndarray,  # by place
    holders: np.ndarray,  # by word: scratch, all zero
    free: np.ndarray,  # scratch
) -> None:
    """Pair the documents off, and deal afresh the words that only one of a pair has."""
    for pair in range(len(order) // 2):
        both, n_free = order[2 * pair : 2 * pair + 2], 0
        for document in both:
            for place in range(starts[document], starts[document + 1]):
                holders[words[entries[place]]] += 1
        for document in both:
            for place in range(starts[document], starts[document + 1]):
                free[n_free] = place
                n_free += holders[words[entries[place]]] == 1
                holders[words[entries[place]]] = 0
        for at in range(1, n_free):
            one, other = free[at], free[int(draws[free[at]] * (at + 1))]
            entries[one], entries[other] = entries[other], entries[one]


def _cycles(counts: sparse.csr_matrix) -> float:
    lengths, holders = np.diff(counts.indptr), np.bincount(counts.indices)
    values = (np.repeat(lengths, lengths) * holders[counts.indices].astype(float)) ** -0.25
    matrix = sparse.csr_matrix((values, counts.indices, counts.indptr), counts.shape)
    squares = matrix.power(2)
    one_document, one_word = (np.square(squares.sum(axis=axis)).sum() for axis in (1, 0))
    walks = np.square((matrix @ matrix.T).data).sum()
    return float(walks - one_document - one_word + np.square(squares.data).sum())
