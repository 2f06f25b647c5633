import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax

from tests.static.exact import Tiny
from topicdrift.static.kernels import dense


def random_chain(seed, n_topics, dtype, n_documents=40, n_words=30):
    """Arguments of `sweep`, with some topics shut off, and the prior that the rows hold."""
    rng, width = np.random.default_rng(seed), dense.padded(n_topics)
    counts = rng.poisson(rng.exponential(0.7, (n_documents, 1)), (n_documents, n_words))
    words, starts = dense.tokens(sparse.csr_matrix(counts))
    alpha = np.zeros((1, width), np.float32)
    alpha[0, :n_topics] = rng.choice([0, 1e-5, 0.1, 5], n_topics)
    alpha[0, rng.integers(n_topics)] = 0.01
    topics = rng.choice(np.flatnonzero(alpha), len(words)).astype(np.uint16)
    prior = np.full((n_words, width), 0.001 if dtype == np.float32 else 0, dtype)
    word_topic, beta = prior.copy(), 0.0 if dtype == np.float32 else 0.01
    np.add.at(word_topic, (words, topics), 1)
    totals = word_topic.sum(axis=0, dtype=np.float64) + beta * n_words
    totals[n_topics:] = 0
    rows = np.zeros(n_documents, np.int32)
    return [
        words,
        starts,
        topics,
        word_topic,
        totals,
        beta,
        alpha,
        rows,
        dense.random_state(seed),
    ], prior


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(0, 999),
    st.integers(1, 300),
    st.sampled_from([np.int32, np.float32]),
    st.integers(1, 200),
)
def test_sweeps_keep_the_counts_and_never_draw_a_topic_without_alpha(
    seed, n_topics, dtype, n_documents
):
    chain, prior = random_chain(seed, n_topics, dtype, n_documents)
    words, starts, topics, word_topic, totals, _, alpha, _, _ = chain
    mass = totals - np.bincount(topics, minlength=len(totals))
    expected = np.zeros(word_topic.shape, np.float32)
    doc_topic = np.zeros((n_documents, len(totals)), np.float32)
    for _ in range(3):
        dense.sweep(*chain)
    dense.sweep_expected(*chain, expected, doc_topic)

    np.add.at(prior, (words, topics), 1)
    np.testing.assert_allclose(word_topic, prior, atol=1e-4)
    np.testing.assert_allclose(totals, mass + np.bincount(topics, minlength=len(totals)), atol=1e-9)
    assert (alpha[0, topics] > 0).all()
    assert expected.min() >= 0 and not expected[:, alpha[0] == 0].any()
    np.testing.assert_allclose(expected.sum(axis=1), np.bincount(words, minlength=30), rtol=1e-4)
    np.testing.assert_allclose(doc_topic.sum(axis=1), np.diff(starts), rtol=1e-4)


def test_a_row_that_drifted_below_zero_has_no_weight():
    tiny = Tiny([[0]], [1, 1, 1], 0.0, [[1e-3, -1e-3, 1e-3]], np.float32)
    tiny.totals[:] = 100 + tiny.by_word(tiny.topics)[0]
    expected = np.zeros(tiny.word_topic.shape, np.float32)
    for _ in range(50):
        dense.sweep_expected(*tiny.chain, tiny.alpha, tiny.alpha_row, tiny.state, expected, None)
    np.testing.assert_allclose(expected[0, :3] / 50, [0.5, 0, 0.5], atol=1e-4)


@pytest.mark.parametrize("n_documents", [1, 6000])
def test_conditionals_and_draws_match_the_formula(n_documents):
    """With a word for each one-token document and huge totals, the draws are independent."""
    rng, n_topics, width = np.random.default_rng(1), 90, 96
    alpha = np.zeros((1, width), np.float32)
    alpha[0, :n_topics] = rng.uniform(0.1, 1, n_topics)
    row, totals = rng.integers(0, 9, width), rng.uniform(1e8, 1e9, width)
    wanted = alpha[0] * (row + 0.5) / totals
    wanted /= wanted.sum()
    word_topic = np.tile(row, (n_documents, 1)).astype(np.int32)
    word_topic[:, 0] += 1
    words, topics = np.arange(n_documents, dtype=np.int32), np.zeros(n_documents, np.uint16)
    chain = words, np.arange(n_documents + 1), topics, word_topic, totals, 0.5, alpha
    expected, doc_topic = np.zeros((2, n_documents, width), np.float32)
    dense.sweep_expected(*chain, words * 0, dense.random_state(0), expected, doc_topic)
    np.testing.assert_allclose(expected, np.tile(wanted, (n_documents, 1)), atol=1e-6)
    np.testing.assert_array_equal(doc_topic, expected)
    surprise = np.bincount(topics, minlength=width) - n_documents * wanted
    assert (np.abs(surprise) <= 4.5 * np.sqrt(n_documents * wanted) + (wanted > 0)).all()


def test_averaged_conditionals_give_the_posterior_mean():
    tiny = Tiny([[0, 1], [1, 2], [0]], [0.8, 0.3], 0.3)
    expected = np.zeros(tiny.word_topic.shape, np.float32)
    for _ in range(10_000):
        dense.sweep_expected(*tiny.chain, tiny.alpha, tiny.alpha_row, tiny.state, expected, None)
    wanted = np.tensordot(tiny.posterior(), [tiny.by_word(state) for state in tiny.states], 1)
    np.testing.assert_allclose(expected / 10_000, wanted, atol=0.04)


@pytest.fixture
def fixed():
    """One document, fixed word probabilities, and the exact posterior of its topics."""
    alpha = np.zeros(40)
    alpha[[1, 17, 39]] = 0.6, 0.3, 0.9
    tiny = Tiny([[0, 1, 1]], alpha, 0.1)
    probabilities = np.random.default_rng(0).random(tiny.prior.shape, np.float32)
    words = [np.log(probabilities[tiny.words, state]).sum() for state in tiny.states]
    return tiny, probabilities, softmax(np.add(words, [*map(tiny.log_documents, tiny.states)]))


def test_start_draws_from_the_posterior_under_fixed_topics(fixed):
    tiny, probabilities, posterior = fixed
    n = 40_000
    topics, rows = np.empty(3 * n, np.uint16), np.zeros(n, np.int32)
    words, starts = np.tile(tiny.words, n), 3 * np.arange(n + 1)
    dense.start(words, starts, topics, probabilities, tiny.alpha, rows, 8, tiny.state)
    visits = np.array([(topics.reshape(n, 3) == state).all(axis=1).mean() for state in tiny.states])
    assert np.abs(visits - posterior).sum() / 2 < 0.015


def test_fold_in_gives_the_posterior_mean(fixed):
    tiny, probabilities, posterior = fixed
    found = np.ones((1, 48), np.float32)
    prior = tiny.alpha, tiny.alpha_row
    dense.fold_in(tiny.words, tiny.starts, probabilities, *prior, 5, 30_000, tiny.state, found)
    wanted = np.tensordot(posterior, [tiny.by_document(state) for state in tiny.states], 1)
    np.testing.assert_allclose(found, wanted, atol=0.03)


def test_a_word_that_no_topic_has_follows_the_document():
    tiny, found = Tiny([[0]], [3, 1], 0.1), np.zeros((1, 16), np.float32)
    nothing, prior = np.zeros((1, 16), np.float32), (tiny.alpha, tiny.alpha_row)
    dense.fold_in(tiny.words, tiny.starts, nothing, *prior, 1, 2, tiny.state, found)
    np.testing.assert_allclose(found[0, :3], [0.75, 0.25, 0], rtol=1e-5)


@pytest.mark.parametrize(
    ("place", "spoil"),
    [
        (0, lambda words: words + 30),
        (0, lambda words: words - 1),
        (1, lambda starts: starts + 1),
        (2, lambda topics: topics + 16),
        (3, lambda table: table[:, :5].copy()),
        (3, np.asfortranarray),
        (4, lambda totals: totals[:5]),
        (7, lambda rows: rows + 1),
    ],
)
def test_arrays_that_would_overrun_are_refused(place, spoil):
    chain, _ = random_chain(0, 5, np.int32)
    chain[place] = spoil(chain[place])
    with pytest.raises(ValueError, match=r"outside|rise|padded|expected"):
        dense.sweep(*chain)


def test_the_kernels_are_right_without_wide_registers():
    chosen = "match_the_formula or start_draws or fold_in_gives"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        __file__,
        "-k",
        chosen,
    ]
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    done = subprocess.run(command, env=generic, capture_output=True, text=True)
    assert done.returncode == 0 and "4 passed" in done.stdout, done.stdout
