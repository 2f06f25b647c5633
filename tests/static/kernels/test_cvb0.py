"""Folding in by CVB0, against a plain twin and against results that are known exactly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicdrift.static.kernels.cvb0 import UNWANTED, Folding, expected_counts, fold
from topicdrift.static.kernels.dense import padded

seeds = st.integers(0, 2**32 - 1)


def folded(counts, probabilities, alpha, n_passes, wide=False):
    spare = padded(len(alpha)) - len(alpha)
    table = np.pad(probabilities, ((0, 0), (0, spare)))
    found = expected_counts(counts, table, np.pad(alpha, (0, spare)), n_passes, wide=wide)
    return found[:, : len(alpha)]


def plain(counts, probabilities, alpha, n_passes, wide=False):
    """One document's c γ for its words, with all but the listed topics pooled."""
    rates = counts / (probabilities @ alpha) @ probabilities
    listed, rest = np.split(np.argsort(-alpha * rates**3), [31 if wide else 15])
    if not len(rest):
        return unpooled(counts, probabilities, alpha, n_passes)
    joint, prior = probabilities[:, rest] * alpha[rest], np.append(alpha[listed], alpha[rest].sum())
    table = np.column_stack([probabilities[:, listed], joint.sum(axis=1) / prior[-1]])
    pooled = unpooled(counts, table, prior, n_passes)
    found = np.zeros((len(pooled), len(alpha)))
    found[:, listed] = pooled[:, :-1]
    found[:, rest] = pooled[:, -1:] * (joint / joint.sum(axis=1, keepdims=True))[counts > 0]
    return found


def unpooled(counts, probabilities, alpha, n_passes):
    """The same for every topic apart, with n summed afresh for every word."""
    words = np.flatnonzero(counts)
    gamma = probabilities[words] * alpha
    gamma /= gamma.sum(axis=1, keepdims=True)
    for _ in range(n_passes):
        for at, word in enumerate(words):
            weights = probabilities[word] * (alpha + counts[words] @ gamma - gamma[at])
            gamma[at] = weights / weights.sum()
    return counts[words, None] * gamma


def problem(seed, n_topics, n_words=12):
    """Documents of all lengths, the first of them empty."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(np.array([0, 0.1, 0.5, 3, 0.2])[:, None], (5, n_words))
    probabilities = rng.dirichlet(np.full(n_words, 0.5), n_topics).T + 1e-4
    return counts, probabilities, rng.uniform(0.05, 2, n_topics)


@given(seeds, st.integers(1, 60), st.integers(0, 6), st.booleans())
def test_the_kernel_equals_its_twin_and_keeps_every_token(seed, n_topics, n_passes, wide):
    counts, probabilities, alpha = problem(seed, n_topics)
    found = folded(sparse.csr_matrix(counts), probabilities, alpha, n_passes, wide)
    expected = [plain(row, probabilities, alpha, n_passes, wide).sum(axis=0) for row in counts]
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(found.sum(axis=1), counts.sum(axis=1), rtol=1e-5)
    assert (found >= 0).all()


@given(seeds, st.integers(0, 3))
def test_counts_by_word_equal_the_twins_under_each_documents_own_prior(seed, n_passes):
    counts, probabilities, alpha = problem(seed, 32)
    priors, row = np.array([alpha, alpha[::-1]]), np.arange(len(counts)) % 2
    expected, found = np.zeros((2, *probabilities.shape), np.float32)
    for document, prior in zip(counts, priors[row], strict=True):
        expected[document > 0] += plain(document, probabilities, prior, n_passes)
    folding = Folding.of(sparse.csr_matrix(counts), probabilities, priors, row)
    for first, end in [(0, 2), (2, 5)]:
        fold(folding, folding.by_length(first, end), n_passes, UNWANTED, found)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)


@given(seeds)
def test_a_documents_result_does_not_depend_on_its_neighbours(seed):
    counts, probabilities, alpha = problem(seed, 19)
    alone = [folded(sparse.csr_matrix(row), probabilities, alpha, 3)[0] for row in counts]
    np.testing.assert_array_equal(folded(sparse.csr_matrix(counts), probabilities, alpha, 3), alone)


@pytest.mark.parametrize("wide", [False, True])
def test_more_documents_than_lanes_equal_the_twin_under_priors_that_take_turns(wide):
    rng, (_, probabilities, alpha) = np.random.default_rng(0), problem(0, 48, 30)
    counts = rng.poisson(rng.uniform(0.1, 2, (40, 1)), (40, 30))
    priors, row = np.array([alpha, alpha[::-1]]), np.arange(40) % 2
    found = expected_counts(sparse.csr_matrix(counts), probabilities, priors, 3, row, wide)
    for own, document, prior in zip(found, counts, priors[row], strict=True):
        expected = plain(document, probabilities, prior, 3, wide).sum(axis=0)
        np.testing.assert_allclose(own, expected, rtol=1e-3, atol=1e-3)


def test_pooled_counts_are_about_as_near_the_truth_as_unpooled_ones():
    rng = np.random.default_rng(0)
    topics, alpha = rng.dirichlet(np.full(2000, 0.02), 80), np.full(80, 0.05)
    mixtures = rng.dirichlet(alpha, 50)
    counts = rng.multinomial(60, mixtures @ topics)
    found = folded(sparse.csr_matrix(counts), topics.T + 1e-6, alpha, 5)
    exact = [unpooled(row, topics.T + 1e-6, alpha, 5).sum(axis=0) for row in counts]
    assert np.abs(found - 60 * mixtures).sum() < 1.03 * np.abs(exact - 60 * mixtures).sum()


def test_a_wide_shortlist_keeps_the_minor_topics_of_documents_that_mix_thirty():
    rng = np.random.default_rng(0)
    topics, alpha = rng.dirichlet(np.full(3000, 0.02), 60), np.full(60, 0.02)
    counts = rng.multinomial(200, rng.dirichlet(np.full(60, 0.3), 20) @ topics)
    exact = [unpooled(row, topics.T + 1e-6, alpha, 5).sum(axis=0) for row in counts]
    narrow, wide = (
        np.abs(folded(sparse.csr_matrix(counts), topics.T + 1e-6, alpha, 5, wide) - exact).sum()
        for wide in (False, True)
    )
    assert wide < narrow / 4


def test_topics_that_tie_for_the_shortlist_get_equal_counts():
    found = folded(sparse.csr_matrix([[30, 10]]), np.full((2, 40), 0.5), np.ones(40), 5)
    np.testing.assert_allclose(found, 1, rtol=1e-5)


def test_a_lone_token_gets_its_exact_posterior():
    _, probabilities, alpha = problem(0, 4)
    found = folded(sparse.identity(12, format="csr"), probabilities, alpha, 5)
    joint = probabilities * alpha
    np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True), rtol=1e-5)


def test_a_word_of_two_topics_follows_the_rest_of_its_document():
    probabilities = np.array([[0.5, 0], [0, 0.5], [0.5, 0.5]])
    counts = sparse.csr_matrix([[9, 0, 1], [0, 9, 1]])
    found = folded(counts, probabilities, np.array([0.5, 0.5]), 3)
    np.testing.assert_allclose(found, [[9.95, 0.05], [0.05, 9.95]], rtol=1e-4)


def test_a_topic_without_prior_weight_gets_nothing():
    counts, probabilities, alpha = problem(1, 3)
    found = folded(sparse.csr_matrix(counts), probabilities, alpha * [1, 0, 1], 5)
    assert not found[:, 1].any()


def test_rounding_does_not_grow_into_a_count_for_topics_with_next_to_no_prior():
    counts, probabilities, alpha = problem(2, 40)
    alpha[15:] = 1e-12
    assert folded(sparse.csr_matrix(counts), probabilities, alpha, 9)[:, 15:].max() < 1e-6


def test_no_documents_give_no_rows():
    _, probabilities, alpha = problem(0, 3)
    assert folded(sparse.csr_matrix((0, 12)), probabilities, alpha, 2).shape == (0, 3)


@pytest.mark.parametrize(("n_words", "width", "n_priors"), [(11, 16, 16), (12, 16, 2), (12, 3, 3)])
def test_shapes_that_disagree_never_reach_the_kernel(n_words, width, n_priors):
    counts, probabilities, alpha = problem(0, width)
    with pytest.raises(ValueError, match="do not fit together"):
        expected_counts(sparse.csr_matrix(counts), probabilities[:n_words], alpha[:n_priors], 1)
