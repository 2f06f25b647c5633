"""Forward-backward against a sum over every path, and learning against known parameters."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import nbinom

from topicdrift.evolution.activity.hidden_chain import Chain, levels
from topicdrift.evolution.activity.tuning import ACTIVITY

CHAIN = Chain(shape=20.0, move=2.0, switch=3.0, elasticity=1.0)


def enumerated(counts, expected):
    """One series' probabilities of presence, and its log likelihood."""
    first, steps = CHAIN.transitions()
    paths = np.array(list(product(range(len(first)), repeat=len(counts))))
    means = levels()[paths] * expected
    emitted = nbinom.pmf(counts, CHAIN.shape, CHAIN.shape / (CHAIN.shape + means))
    chance = first[paths[:, 0]] * steps[paths[:, :-1], paths[:, 1:]].prod(1) * emitted.prod(1)
    return chance @ (levels()[paths] > ACTIVITY.absent) / chance.sum(), np.log(chance.sum())


@pytest.mark.parametrize("seed", range(3))
def test_each_series_and_topic_has_the_posterior_and_likelihood_of_its_own_paths(seed):
    rng, starts = np.random.default_rng(seed), np.array([0, 3, 4, 8, 10])
    expected = rng.choice([0.5, 4.0, 30.0], (10, 2))
    counts = rng.poisson(expected * rng.choice([0.02, 1], expected.shape))
    present, fit = CHAIN.presence(counts, expected, starts)
    for series, topic in np.ndindex(len(starts) - 1, 2):
        own = slice(*starts[series : series + 2]), topic
        wanted, likelihood = enumerated(counts[own], expected[own])
        np.testing.assert_allclose(present[own], wanted, atol=1e-8)
        fit -= likelihood
    assert fit == pytest.approx(0, abs=1e-6)


def test_the_chains_probabilities_sum_to_one():
    first, steps = CHAIN.transitions()
    np.testing.assert_allclose([first.sum(), *steps.sum(axis=1)], 1)


def test_a_topic_of_which_nothing_is_expected_is_absent():
    nothing = np.zeros((3, 1))
    assert not CHAIN.presence(nothing, nothing, np.array([0, 3]))[0].any()


def test_a_long_series_of_large_counts_does_not_underflow():
    counts = np.repeat([0, 10**6, 0], 1000)[:, None]
    present, fit = CHAIN.presence(counts, np.full(counts.shape, 1e6), np.array([0, 3000]))
    np.testing.assert_allclose(present, counts > 0, atol=1e-6)
    assert np.isfinite(fit)


@pytest.mark.parametrize(("shape", "elasticity"), [(8, 1.0), (100, 0.3)])
def test_dispersion_and_elasticity_are_learned(shape, elasticity):
    rng = np.random.default_rng(0)
    documents = rng.choice([1000.0, 5000.0], (40, 1)).repeat(40, axis=1)
    counts = rng.poisson(
        60 * (documents / 2000) ** elasticity * rng.gamma(shape, 1 / shape, (40, 40))
    )
    chain = Chain.learned(1.0 * counts, documents)
    assert chain.shape == pytest.approx(shape, rel=0.3)
    assert chain.elasticity == pytest.approx(elasticity, abs=0.08)


def test_an_event_costs_less_in_a_corpus_that_has_many():
    rng, documents = np.random.default_rng(0), np.full((30, 40), 2000.0)
    lives = np.cumsum(rng.random(documents.shape) < 0.1, axis=0) % 2 == 0
    calm, eventful = (
        Chain.learned(1.0 * rng.poisson(40 * on), documents) for on in (lives | True, lives)
    )
    assert eventful.switch < calm.switch - 2
