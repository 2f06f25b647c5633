"""Measure, without knowing the true mixtures, by how much shares misstate their differences.

The background resembles the mean passage. Where passages mix most topics, it takes some of each,
and what is left differs more from passage to passage than the mixtures do. Where topics have most
words in common, the prior deals those out alike, and passages differ less.

Let u estimate the blend of profiles by which a passage's word frequencies differ from the mean. It
is linear in them, so its expectation is s (θ − m), for the true mixture θ with mean m. The scale s
is unknown, as a profile lacks what the background took from its topic. But if θ is Dirichlet with
total A, the moments of u without its sampling noise are

    E u² = s² m (1 − m) / (A + 1)        E u³ = 2 s³ m (1 − m) (1 − 2m) / ((A + 1) (A + 2))

which give s. Two or three topics have too little skew for that. But each one's θ is Beta, whose
skewness γ and kurtosis κ give its total and its range whatever its mean (Pearson's type I):

    A = 3 (κ − γ² − 1) / (1.5 γ² + 3 − κ)        s² = E u² ((A + 2)² γ² / 4 + 4 (A + 1))

Shares f that are read from some of a passage's tokens, with u from the others, then have the slope
s · Cov(f, u) / E u² on θ. This holds only if tokens are independent given θ. Skews that are 1%
unlike a Dirichlet's move s by (A + 2) / A percent, so sparse mixtures hide it.

References
----------
Anandkumar, Foster, Hsu, Kakade and Liu (2012). A spectral algorithm for latent Dirichlet
allocation. NeurIPS 25.

Johnson, Kotz and Balakrishnan (1995). Continuous Univariate Distributions, volume 2, chapter 25.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import sparse
from scipy.special import comb

from topicdrift.evolution.matrices import column_sums, with_values
from topicdrift.evolution.tuning import SHARES
from topicdrift.static.kernels.products import times, transposed_times

_TRACE = 1e-9
_SINGULAR = 1e-3  # of the largest singular value; mixtures sum to 1, so one is rounding error


@dataclass(frozen=True)
class HeldOut:
    """Passages less some of their tokens, and what those tokens say of their mixtures."""

    kept: sparse.csr_matrix  # no passage is left empty
    lengths: np.ndarray  # by passage: the tokens held out
    scores: np.ndarray  # passages x topics: s u / E u², times those lengths
    alpha: float  # the Dirichlet's weight for a usual topic; under 1, most passages lack it

    @classmethod
    def of(
        cls,
        counts: sparse.csr_matrix,
        mixtures: np.ndarray,
        topics: np.ndarray,
        rng: np.random.Generator,
    ) -> "HeldOut":
        """`topics` has the profiles' counts by word, with which the `mixtures` were estimated."""
        held = with_values(counts, rng.binomial(counts.data, SHARES.held_out).astype(np.int32))
        lengths = _lengths(counts)
        held.data *= (_lengths(held) < lengths).repeat(np.diff(held.indptr))
        powers, blends = np.zeros((4, *mixtures.shape)), np.zeros(mixtures.shape)
        for fold, weights in _blend_weights(counts, mixtures, topics):
            powers[:, fold] = [times(counts[fold], weights**power) for power in (1, 2, 3, 4)]
            blends[fold] = times(held[fold], weights)
        second, third, fourth = _moments(powers, lengths)
        masses = topics.sum(axis=0, dtype=np.float64)
        mean = masses / masses.sum()
        variance = max(second.sum(), _TRACE) / max(mean @ (1 - mean), _TRACE)  # s² / (A + 1)
        if len(mean) <= SHARES.few_topics:
            scale = _beta_scale(second, third, fourth, mean)
        else:
            scale = _dirichlet_scale(variance, third, mean)
        scale = min(scale, SHARES.most_scale)
        # Profiles that echo a few short texts raise s too, though those texts mix no topics.
        total = max(min(scale, 1) ** 2 / variance - 1, 0)
        # Passages that do not differ beyond chance give no slope.
        gain = scale / second.sum() if second.sum() > _TRACE else 0
        return cls(counts - held, _lengths(held), gain * blends, total * float(mean @ mean))

    @property
    def mixing(self) -> float:
        """From 0, where a passage has one topic, to 1, where it has most of them."""
        return min(self.alpha / SHARES.mixed_alpha, 1) ** 2

    def slope(self, shares: np.ndarray) -> float:
        """Return the slope, on the true mixtures, of `shares` that were read from `kept`."""
        n_tokens = max(self.lengths.sum(), 1)
        centred = shares - self.lengths @ shares / n_tokens
        return float(np.vdot(centred, self.scores) / n_tokens)


def _lengths(counts: sparse.csr_matrix) -> np.ndarray:
    return np.asarray(counts.sum(axis=1), np.float64).ravel()


def _blend_weights(
    counts: sparse.csr_matrix, mixtures: np.ndarray, topics: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield folds of the passages, each with words x topics: u is the mean of its tokens' rows.

    A word's row follows the mixtures of the other folds' passages that use it. The profiles would
    not do, as they echo the noise of the passages that they were fitted to.
    """
    centred, uses = mixtures - mixtures.mean(axis=0), column_sums(counts).astype(np.float32)
    sums, frequency = transposed_times(counts, centred), uses / uses.sum()
    contrasts = topics / np.maximum(topics.sum(axis=0), _TRACE)
    contrasts -= contrasts.mean(axis=1, keepdims=True)
    for first in range(min(SHARES.n_folds, len(mixtures))):
        own = counts[fold := slice(first, None, SHARES.n_folds)]
        weights = sums - transposed_times(own, centred[fold])
        weights /= (uses - column_sums(own) + SHARES.prior_uses)[:, None]
        weights -= frequency @ weights
        yield fold, weights @ np.linalg.pinv(contrasts.T @ weights, _SINGULAR)


def _moments(powers: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """Return E u², E u³ and E u⁴ by topic, as means over sets of 2, 3 and 4 tokens of a passage.

    `powers` has each passage's sums of its tokens' weights, and of their next three powers.
    Newton's identities turn those into sums of products.
    """
    products = [np.ones_like(powers[0])]
    for size in range(1, len(powers) + 1):
        terms = ((-1) ** i * products[-1 - i] * powers[i] for i in range(size))
        products.append(np.asarray(sum(terms)) / size)
    return [products[size].sum(axis=0) / max(comb(lengths, size).sum(), 1) for size in (2, 3, 4)]


def _dirichlet_scale(variance: float, third: np.ndarray, mean: np.ndarray) -> float:
    """Return s from the moments of all topics together."""
    skews = mean * (1 - mean) * (1 - 2 * mean)
    unit = 2 * variance * max(np.abs(skews).sum(), _TRACE)
    ratio = third @ np.sign(skews) / unit  # s / (A + 2)
    half = variance / max(ratio, _TRACE) / 2
    return float(half + sqrt(max(half * half - variance, 0)))


def _beta_scale(
    second: np.ndarray, third: np.ndarray, fourth: np.ndarray, mean: np.ndarray
) -> float:
    """Return s from the shape of a usual topic's distribution."""
    second = np.maximum(second, _TRACE)
    skew, kurtosis = mean @ (third**2 / second**3), mean @ (fourth / second**2)  # γ² and κ
    total = max(3 * (kurtosis - skew - 1), 0) / max(1.5 * skew + 3 - kurtosis, _TRACE)
    return sqrt(mean @ second * ((total + 2) ** 2 * skew / 4 + 4 * (total + 1)))
