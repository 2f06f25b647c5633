"""Sparse factors: their algebra against plain twins, and the topics that they find."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.evolution.truth import blended
from topicdrift.static.cones import sparse_factors as module
from topicdrift.static.cones.sparse_factors import sparse_factors
from topicdrift.static.cones.tuning import TUNING


def factors_of(counts, n_topics=None):
    rng = np.random.default_rng(0)
    return sparse_factors(counts[rng.permutation(n := counts.shape[0])], np.zeros(n), n_topics, rng)


def n_recovered(truth, factors):
    mean = truth.topics.mean(axis=0)
    true, found = (
        (topics / topics.sum(axis=1, keepdims=True) - mean) / np.sqrt(mean)
        for topics in (truth.topics, factors.topics.T)
    )
    return (np.corrcoef(true, found)[: len(true), len(true) :].max(axis=1) > 0.7).sum()


@given(st.integers(0, 999))
def test_products_are_those_of_the_dense_matrix(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(0.8, (12, 7))
    counts[0], counts[1] = 1, 0
    stratum = rng.integers(3, size=12)
    y = module._Standardised.of(sparse.csr_matrix(counts), stratum).rows(slice(1, None))
    counts, stratum = counts[counts.any(axis=1)], stratum[counts.any(axis=1)]
    lengths, uses = counts.sum(axis=1, keepdims=True), (stratum[:, None] == stratum) @ counts
    expected = lengths * uses / uses.sum(axis=1, keepdims=True)
    dense = ((counts - expected) / np.sqrt(lengths * counts.sum(axis=0) / counts.sum()))[1:]
    u, v = (rng.standard_normal((size, 3), np.float32) for size in dense.shape)
    assert y.times(v) == pytest.approx(dense @ v, abs=1e-4)
    assert y.transposed_times(u) == pytest.approx(dense.T @ u, abs=1e-4)
    assert y.squares.ravel() == pytest.approx(np.square(dense).sum(axis=0), abs=1e-4)


@given(st.floats(-30, 30), st.floats(0, 30))
def test_the_posterior_is_bayes_rule(field, precision):
    values, log_weights = module._prior()
    weights = np.exp(log_weights + field * values.astype(float) - precision * values**2 / 2)
    moments = [np.average(values**power, weights=weights) for power in (1, 2)]
    found = module._posterior(*np.full((2, 1, 1), [[[field]], [[precision]]]), values, log_weights)
    assert np.ravel(found) == pytest.approx(moments, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(
    ("n_topics", "alpha", "n", "length", "focus"),
    [(20, 50, 9000, 150, 0.05), (60, 3, 2000, 100, 0.01), (8, 3, 6000, 300, 0.01)],
    ids=["under the noise", "more than one round holds", "far above the noise"],
)
def test_each_topic_is_found_once(n_topics, alpha, n, length, focus):
    truth = blended(n_topics, alpha, n, length, focus)
    factors = factors_of(truth.counts)
    assert factors.n_tested == n_recovered(truth, factors) == n_topics
    assert not factors.rest
    assert factors.topics.sum() == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_strong_topics_leak_into_no_further_one(seed):
    assert factors_of(blended(20, 10, 600, 1000, seed=seed).counts).n_tested == 20


@pytest.mark.parametrize(("given", "rest"), [(12, 0.4), (24, 0)])
def test_a_given_number_is_met_with_a_topic_for_the_rest_or_with_untested_ones(given, rest):
    truth = blended(20, 20, 6000, 150)
    factors = factors_of(truth.counts, given)
    assert factors.topics.shape[1] == given
    assert factors.rest == pytest.approx(rest, abs=0.12)
    assert n_recovered(truth, factors) == min(given - bool(rest), 20)


@pytest.mark.parametrize(("n", "length"), [(3, 500), (40, 5), (100, 300), (3000, 100)])
@pytest.mark.parametrize("seed", range(3))
def test_independent_words_have_none(n, length, seed):
    assert factors_of(blended(1, 1, n, length, n_words=500, seed=seed).counts) is None


def test_the_parts_of_one_long_link_are_not_the_topics_of_the_text():
    rng = np.random.default_rng(0)
    linked = rng.random((4000, 1)) < 0.1
    parts = rng.poisson(linked * rng.gamma(1, size=(4000, 6))).repeat(10, axis=1)
    counts = np.hstack([rng.poisson(0.1, (4000, 1000)), parts])
    factors = factors_of(sparse.csr_matrix(counts))
    assert factors is None or factors.rest == TUNING.most_rest
