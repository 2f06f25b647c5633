"""Measure, without knowing the true mixtures, by how much shares overstate their differences.

The background resembles the mean passage. Where passages mix most topics, it takes some of each,
and what is left differs more from passage to passage than the mixtures do.

Let u be the least-squares blend of the profiles that gives a passage's word frequencies, less its
mean. It is linear in the words, so its expectation is s (θ − m), for the true mixture θ with mean
m. The scale s is unknown, as a profile lacks what the background took from its topic. But if θ is
Dirichlet with total A, the moments of u without its sampling noise are

    E u² = s² m (1 − m) / (A + 1)        E u³ = 2 s³ m (1 − m) (1 − 2m) / ((A + 1) (A + 2))

which give s. Shares f that are read from some of a passage's tokens, with u from the others, then
have the slope s · Cov(f, u) / E u² on θ. This holds only if tokens are independent given θ.

References
----------
Anandkumar, Foster, Hsu, Kakade and Liu (2012). A spectral algorithm for latent Dirichlet
allocation. NeurIPS 25.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import column_sums, with_values
from topicdrift.evolution.tuning import SHARES
from topicdrift.static.kernels.products import times

_TRACE = 1e-9


@dataclass(frozen=True)
class HeldOut:
    """Passages less some of their tokens, and what those tokens say of their mixtures."""

    kept: sparse.csr_matrix  # no passage is left empty
    lengths: np.ndarray  # by passage: the tokens held out
    scores: np.ndarray  # passages x topics: s u / E u², times those lengths

    @classmethod
    def of(cls, counts: sparse.csr_matrix, topics: np.ndarray, rng: np.random.Generator) -> "HeldOut":
        """`topics` has the profiles' counts, words x topics."""
        weights, masses = _blend_weights(counts, topics), topics.sum(axis=0, dtype=np.float64)
        second, third = _moments(counts, weights)
        scale = _scale(second, third, masses / masses.sum())
        held = with_values(counts, rng.binomial(counts.data, SHARES.held_out).astype(np.int32))
        spare = np.asarray(held.sum(axis=1) < counts.sum(axis=1)).ravel()
        held.data *= spare.repeat(np.diff(held.indptr))
        # Passages that do not differ beyond chance give no slope.
        gain = scale / second.sum() if second.sum() > _TRACE else 0
        lengths = np.asarray(held.sum(axis=1), np.float64).ravel()
        return cls(counts - held, lengths, gain * times(held, weights))

    def slope(self, shares: np.ndarray) -> float:
        """Return the slope, on the true mixtures, of `shares` that were read from `kept`."""
        n_tokens = max(self.lengths.sum(), 1)
        centred = shares - self.lengths @ shares / n_tokens
        return float(np.vdot(centred, self.scores) / n_tokens)


def _blend_weights(counts: sparse.csr_matrix, topics: np.ndarray) -> np.ndarray:
    """Return words x topics: u is the mean of a passage's tokens' rows."""
    frequency = column_sums(counts) + 1.0
    frequency = (frequency / frequency.sum()).astype(np.float32)
    topics = topics / np.maximum(topics.sum(axis=0), _TRACE)
    weighted = topics / frequency[:, None]
    weights = weighted @ np.linalg.pinv(topics.T @ weighted, 1e-4, hermitian=True)
    return np.asarray(weights - frequency @ weights, np.float32)


def _moments(counts: sparse.csr_matrix, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return E u² and E u³ by topic, as means over pairs and triples of a passage's tokens."""
    one, two, three = (times(counts, weights**power).astype(np.float64) for power in (1, 2, 3))
    lengths = np.asarray(counts.sum(axis=1), np.float64).ravel()
    pairs = lengths * (lengths - 1)
    second = (one * one - two).sum(axis=0) / max(pairs.sum(), 1)
    third = (one * (one * one - 3 * two) + 2 * three).sum(axis=0) / max(pairs @ (lengths - 2), 1)
    return second, third


def _scale(second: np.ndarray, third: np.ndarray, mean: np.ndarray) -> float:
    """Return s, from the moments of all topics together."""
    variance = max(second.sum(), _TRACE) / max(mean @ (1 - mean), _TRACE)  # s² / (A + 1)
    # Two topics of one size have no skew at any scale, so s = 1 has a little weight.
    skews, weight = mean * (1 - mean) * (1 - 2 * mean), SHARES.prior_skew
    ratio = third @ np.sign(skews) / (2 * variance) + weight * variance / (1 + variance)
    ratio /= np.abs(skews).sum() + weight  # s / (A + 2)
    half = variance / max(ratio, _TRACE) / 2
    return min(half + sqrt(max(half * half - variance, 0)), SHARES.most_scale)
