"""The leading singular directions of whitened documents, and how many of them exceed noise.

The noise edge is the largest singular value of a permuted matrix, as in parallel analysis
(Horn 1965; Buja and Eyuboglu 1992).
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from topicdrift.runtime.compile import kernel
from topicdrift.static.cones.tuning import TUNING


@dataclass(frozen=True)
class Spectrum:
    """Documents in the leading directions, strongest direction first."""

    coordinates: np.ndarray  # documents x directions
    rank: int  # directions above the noise edge
    faint: int  # those of them that barely are


def spectrum(counts: sparse.csr_matrix, n_directions: int, rng: np.random.Generator) -> Spectrum:
    """Project the documents, none of them empty, on at most `n_directions` directions."""
    whitened, weights, scales = _whiten(counts)
    values, vectors = _leading(whitened, weights, n_directions, rng)
    noise, _ = _leading(_shuffled(whitened, scales, rng), weights, TUNING.noise_directions, rng)
    margins = TUNING.signal_margin, TUNING.faint_margin
    rank, clear = ((values > margin * noise.max(initial=0)).sum() for margin in margins)
    return Spectrum(vectors * values, int(rank), int(rank - clear))


def _whiten(counts: sparse.csr_matrix) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """Scale so that sampling noise is about equal in every word and every document.

    Also returns the unit vector along which the mean document lies, and each document's divisor.
    """
    damped = sparse.csr_matrix(counts, dtype=np.float32, copy=True)
    # Words are bursty, so a repeat is weaker evidence than a second word.
    damped.data = np.sqrt(damped.data)
    lengths = np.asarray(damped.sum(axis=1)).ravel()
    holders = np.bincount(damped.indices, minlength=damped.shape[1])
    damped = damped[:, np.flatnonzero(holders >= min(TUNING.least_word_documents, holders.max()))]
    frequency = np.asarray(damped.sum(axis=0)).ravel()
    damped.data /= np.sqrt(frequency + TUNING.frequency_floor)[damped.indices]
    scales = np.sqrt(np.maximum(lengths, TUNING.length_floor * lengths.mean()))
    damped.data /= np.repeat(scales, np.diff(damped.indptr))
    return damped, lengths / scales / np.linalg.norm(lengths / scales), scales


def _shuffled(
    matrix: sparse.csr_matrix, scales: np.ndarray, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Permute the entries among the documents, keeping each word's frequency and burstiness."""
    divisors = np.repeat(scales, np.diff(matrix.indptr))
    order = rng.permutation(matrix.nnz)
    values = (matrix.data * divisors)[order] / divisors
    return sparse.csr_matrix((values, matrix.indices[order], matrix.indptr), shape=matrix.shape)


def _leading(
    matrix: sparse.csr_matrix, weights: np.ndarray, n_directions: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Singular values and left vectors of the centred matrix.

    This is randomised subspace iteration (Halko, Martinsson and Tropp 2011).
    """
    flipped = matrix.T.tocsr()
    basis = _centred(
        rng.random((len(weights), n_directions), np.float32) - np.float32(0.5), weights
    )
    for _ in range(TUNING.power_steps):
        basis = _orthonormal(_centred(times(matrix, times(flipped, basis)), weights))
    image = times(flipped, basis)
    squares, rotation = _eigen(image)
    return np.sqrt(squares), basis @ rotation


def _centred(basis: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Remove the mean document's direction, in place."""
    basis -= np.outer(weights, weights @ basis)
    return basis


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the same span, without the directions that are rounding error."""
    squares, rotation = _eigen(basis)
    solid = squares > max(1e-6 * squares.max(initial=0), 1e-9)
    return basis @ (rotation[:, solid] / np.sqrt(squares[solid]))


def _eigen(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squares, rotation = linalg.eigh(tall.T @ tall, driver="evd", check_finite=False)
    return np.maximum(squares[::-1], 0), np.ascontiguousarray(rotation[:, ::-1])


def times(matrix: sparse.csr_matrix, dense: np.ndarray) -> np.ndarray:
    product = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    _add_product(matrix.indptr, matrix.indices, matrix.data, np.ascontiguousarray(dense), product)
    return product


@kernel
def _add_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> None:
    """out [rows, n] += CSR [rows, m] @ dense [m, n]; four rows of `dense` share each store."""
    for row in range(len(starts) - 1):
        target = out[row]
        at, end = starts[row], starts[row + 1]
        while at + 4 <= end:
            a, b = dense[columns[at]], dense[columns[at + 1]]
            c, d = dense[columns[at + 2]], dense[columns[at + 3]]
            p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
            for j in range(len(target)):
                target[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
            at += 4
        for rest in range(at, end):
            a, p = dense[columns[rest]], values[rest]
            for j in range(len(target)):
                target[j] += p * a[j]
