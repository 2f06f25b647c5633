"""The slope of shares on the true mixtures, as it is measured without them."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from tests.evolution.truth import blended
from topicdrift.evolution.infer import mixing


@given(st.integers(0, 999))
def test_moments_are_means_over_sets_of_a_passages_tokens(seed):
    rng = np.random.default_rng(seed)
    counts = np.vstack([rng.poisson(0.8, (4, 5)), [0, 2, 0, 1, 1]])
    weights = rng.normal(size=(5, 2)).astype(np.float32)
    tokens = [weights.repeat(row, axis=0) for row in counts]
    powers = np.array([counts @ weights**power for power in (1, 2, 3, 4)])
    for size, found in enumerate(mixing._moments(powers, counts.sum(axis=1)), 2):
        products = [np.prod(some, axis=0) for rows in tokens for some in combinations(rows, size)]
        assert found == pytest.approx(np.mean(products, axis=0), abs=1e-4)


@given(st.floats(0.05, 20), st.floats(0.05, 20), st.floats(0.3, 2))
def test_the_range_of_a_beta_distribution_follows_from_its_moments(a, b, scale):
    variance, skew, excess = stats.beta(a, b, scale=scale).stats("vsk")
    moments = np.array([[variance], [skew * variance**1.5], [(excess + 3) * variance**2]])
    assert mixing._beta_scale(*moments, np.ones(1)) == pytest.approx(scale)


@pytest.mark.parametrize("sharpening", [0, 0.15])
@pytest.mark.parametrize("slope", [0.7, 1.3])
def test_a_known_slope_is_measured_however_sharp_the_profiles_are(slope, sharpening):
    truth = blended(10, alpha=5, n=6000, focus=1, n_words=500)
    mean = truth.mixtures.mean(axis=0)
    profiles = mean * (truth.topics - sharpening * mean @ truth.topics).T
    held_out = mixing.HeldOut.of(truth.counts, truth.mixtures, profiles, np.random.default_rng(0))
    assert held_out.slope(slope * truth.mixtures) == pytest.approx(slope, rel=0.08)
    assert held_out.alpha == pytest.approx(5 * mean @ mean, rel=0.2)


@given(st.integers(0, 999), st.integers(1, 4))
def test_tiny_passages_keep_a_token_and_give_a_finite_slope(seed, n_topics):
    rng = np.random.default_rng(seed)
    counts = sparse.csr_matrix(rng.multinomial(rng.integers(1, 4, 5), np.full(3, 1 / 3)))
    mixtures = rng.dirichlet(np.ones(n_topics), 5)
    held_out = mixing.HeldOut.of(counts, mixtures, rng.random((3, n_topics), np.float32), rng)
    assert held_out.kept.getnnz(axis=1).all() and held_out.kept.data.all()
    assert (held_out.kept.sum(axis=1).A1 + held_out.lengths == counts.sum(axis=1).A1).all()
    assert np.isfinite(held_out.slope(mixtures))
