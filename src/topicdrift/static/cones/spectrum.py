"""The leading singular directions of whitened documents, and how many of them exceed noise.

A count c_dw becomes √c_dw / √(l_d f_w), where l_d and f_w are the row and column sums of √c, raised
where they are small. The noise edge is the largest singular value of a permuted matrix, as in
parallel analysis. The SVD works in place, which scikit-learn's `randomized_svd` does not.

References
----------
- Horn (1965). A rationale and test for the number of factors in factor analysis. Psychometrika 30.
- Buja and Eyuboglu (1992). Remarks on parallel analysis. Multivariate Behavioral Research 27.
- Halko, Martinsson and Tropp (2011). Finding structure with randomness: probabilistic algorithms
  for constructing approximate matrix decompositions. SIAM Review 53.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from topicdrift.static.cones.chance import shuffled
from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.kernels.products import times, transposed_times

_ROWS_AT_ONCE = 1536  # so that temporary arrays stay in the cache


@dataclass(frozen=True)
class Spectrum:
    """Documents in the leading directions, strongest direction first."""

    coordinates: np.ndarray  # documents x directions
    rank: int  # directions above the noise edge
    faint: int  # those of them that barely are


def spectrum(
    counts: sparse.csr_matrix, n_directions: int, rng: np.random.Generator, *, tested: bool = True
) -> Spectrum:
    """Project the documents, none of them empty, on at most `n_directions` directions.

    Unless they are `tested` against the noise, all count.
    """
    whitened, weights, scales = _whiten(counts)
    noise = np.zeros(0)
    if tested:
        dense = whitened.nnz > TUNING.dense * whitened.shape[0] * whitened.shape[1]
        chance = _permuted(whitened, weights, rng) if dense else _shuffled(whitened, scales, rng)
        noise = _leading(chance, weights, TUNING.noise_directions, rng)[0]
        del chance
    values, vectors = _leading(whitened, weights, n_directions, rng)
    margins = TUNING.signal_margin, TUNING.faint_margin
    rank, clear = ((values > margin * noise.max(initial=0)).sum() for margin in margins)
    # A step favours a direction by its squared ratio to the noise, so a flat spectrum needs more.
    may_end_in_noise = len(values) > (clear if tested else 0)
    first = values[: rank or None][: TUNING.first_values]
    long = counts.nnz > TUNING.flat_words * counts.shape[0]
    if long and may_end_in_noise and np.median(first) < TUNING.flat * values[-1]:
        values, vectors = _iterated(whitened, weights, vectors, TUNING.flat_steps)
    vectors *= values
    return Spectrum(vectors, int(rank), int(rank - clear))


def hidden_rank(counts: sparse.csr_matrix, rng: np.random.Generator) -> int:
    """Count the leading directions that exceed a shuffled copy's of the same rank, as Horn did.

    In a small corpus no one topic may pass the edge, though all of them raise the spectrum.
    """
    values, noise = (
        _leading(*_whiten(matrix)[:2], TUNING.noise_directions, rng)[0]
        for matrix in (counts, shuffled(counts, rng))
    )
    return sum(value > TUNING.rank_margin * bar for value, bar in zip(values, noise, strict=False))


def _whiten(counts: sparse.csr_matrix) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """Scale so that sampling noise is about equal in every word and every document.

    Also returns the unit vector along which the mean document lies, and each document's divisor.
    """
    # Words are bursty, so a repeat is weaker evidence than a second word.
    roots = np.sqrt(counts.data, dtype=np.float32)
    damped = sparse.csr_matrix((roots, counts.indices, counts.indptr), counts.shape)
    lengths = np.asarray(damped.sum(axis=1)).ravel()
    holders = np.bincount(damped.indices, minlength=damped.shape[1])
    damped = damped[:, np.flatnonzero(holders >= min(TUNING.least_word_documents, holders.max()))]
    frequency = np.asarray(damped.sum(axis=0)).ravel()
    damped.data /= np.sqrt(frequency + TUNING.frequency_floor)[damped.indices]
    scales = np.sqrt(np.maximum(lengths, TUNING.length_floor * lengths.mean()))
    damped.data /= np.repeat(scales, np.diff(damped.indptr))
    return damped, lengths / scales / np.linalg.norm(lengths / scales), scales


def _permuted(
    matrix: sparse.csr_matrix, weights: np.ndarray, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Permute each word's deviations from the mean among the documents, zeros included."""
    return sparse.csr_matrix(rng.permuted(_centred(matrix.toarray(), weights), axis=0))


def _shuffled(
    matrix: sparse.csr_matrix, scales: np.ndarray, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Permute the entries among the documents, keeping each word's frequency and burstiness.

    It stands for `_permuted` if the matrix is sparse. Otherwise a word's entries often meet in one
    document, and that is more noise than the text has.
    """
    divisors = np.repeat(scales, np.diff(matrix.indptr))
    entries = np.empty(matrix.nnz, [("value", np.float32), ("word", np.int32)])
    entries["value"], entries["word"] = matrix.data * divisors, matrix.indices
    rng.shuffle(entries.view(np.int64))
    parts = entries["value"] / divisors, entries["word"].copy(), matrix.indptr
    return sparse.csr_matrix(parts, shape=matrix.shape)


def _leading(
    matrix: sparse.csr_matrix, weights: np.ndarray, n_directions: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Singular values and left vectors of the centred matrix, from a random start."""
    basis = rng.random((len(weights), n_directions), np.float32)
    basis -= np.float32(0.5)
    return _iterated(matrix, weights, _centred(basis, weights), TUNING.power_steps)


def _iterated(
    matrix: sparse.csr_matrix, weights: np.ndarray, basis: np.ndarray, n_steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same from `basis`, by subspace iteration (Halko, Martinsson and Tropp 2011)."""
    for _ in range(n_steps):
        basis = transposed_times(matrix, basis)  # One name, so that each step frees the last.
        basis = _centred(times(matrix, basis), weights)
        basis = _orthonormal(basis)
    squares, rotation = _eigen(transposed_times(matrix, basis))
    return np.sqrt(squares), _rotated(basis, rotation)


def _centred(basis: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Remove the mean document's direction, in place."""
    along = weights @ basis
    for first in range(0, len(basis), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        basis[rows] -= np.outer(weights[rows], along)
    return basis


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the same span, without the directions that are rounding error."""
    squares, rotation = _eigen(basis)
    solid = squares > max(1e-6 * squares.max(initial=0), 1e-9)
    return _rotated(basis, rotation[:, solid] / np.sqrt(squares[solid]))


def _rotated(basis: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Return basis @ rotation in the memory of `basis`, which is a search's largest array."""
    product = basis[:, : rotation.shape[1]]
    for first in range(0, len(basis), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        product[rows] = basis[rows] @ rotation
    return product


def _eigen(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squares, rotation = linalg.eigh(tall.T @ tall, driver="evd", check_finite=False)
    return np.maximum(squares[::-1], 0), np.ascontiguousarray(rotation[:, ::-1])
