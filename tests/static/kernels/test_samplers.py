"""Each sampler's state frequencies against the exact posterior."""

import numpy as np
import pytest

from tests.static.exact import Tiny
from topicdrift.static.kernels import dense
from topicdrift.static.kernels.alias import alias_sweep, proposals, sweep_with
from topicdrift.static.kernels.sparse_lda import sparse_sweep

SWEEPS = 30_000
NOISE = 0.022  # Exact chains of this length stay under it; the test of a wrong prior does not.
DOCUMENTS = [[0, 1], [], [1, 2], [0]]


def dense_distance(tiny, beta=None):
    chain = (*tiny.chain[:-1], tiny.beta if beta is None else beta)
    return tiny.distance(
        lambda: dense.sweep(*chain, tiny.alpha, tiny.alpha_row, tiny.state), SWEEPS
    )


def test_dense_is_exact_where_totals_tie_the_documents_together():
    assert dense_distance(Tiny(DOCUMENTS, [0.8, 0.4], 0.3)) < NOISE


def test_the_comparison_can_tell_a_wrong_prior():
    assert dense_distance(Tiny(DOCUMENTS, [0.8, 0.4], 0.3), beta=0.45) > 2 * NOISE


def test_dense_is_exact_across_vectors_with_float_rows_and_a_prior_for_each_group():
    alpha = np.zeros((2, 70))
    alpha[0, [3, 19, 67]] = 0.5, 1.0, 0.3
    alpha[1, [19, 47]] = 0.7, 0.4
    prior = np.random.default_rng(0).uniform(0.001, 1, (3, 70))
    tiny = Tiny([[0, 1], [1], [2]], alpha, 0.0, prior, np.float32, alpha_row=[0, 1, 1])
    assert dense_distance(tiny) < NOISE


@pytest.mark.parametrize(
    ("documents", "alpha"), [([[0, 1, 1], [], [2, 0]], [0.8, 0.4]), ([[0, 1], [1]], [0.3, 1, 0.5])]
)
def test_sparse_is_exact(documents, alpha):
    tiny, alpha = Tiny(documents, alpha, 0.3), np.array(alpha)
    assert tiny.distance(lambda: sparse_sweep(*tiny.chain, alpha, tiny.state), SWEEPS) < NOISE
    assert (tiny.word_topic == tiny.by_word(tiny.topics)).all()


def test_alias_is_exact_when_its_tables_do_not_depend_on_the_state():
    tiny, alpha = Tiny(DOCUMENTS, [0.8, 0.4], 0.3), np.array([0.8, 0.4])
    unrelated = np.zeros_like(tiny.word_topic)
    unrelated[:, :2] = [[1, 0], [1, 2], [0, 0]]
    stale = proposals(unrelated, unrelated.sum(axis=0) + 0.9, alpha)
    sweep = lambda: sweep_with(stale, 0, *tiny.chain, alpha, tiny.state)  # noqa: E731
    assert tiny.distance(sweep, SWEEPS) < NOISE


def test_alias_tables_built_from_the_state_leave_a_small_bias():
    tiny, alpha = Tiny(DOCUMENTS, [0.8, 0.4], 0.3), np.array([0.8, 0.4])
    assert tiny.distance(lambda: alias_sweep(*tiny.chain, alpha, tiny.state), SWEEPS) < 0.05


def test_alias_does_not_hold_a_rare_word_to_its_own_topic():
    tiny, alpha = Tiny([[0], [1]], [3, 1, 0.2], 0.01), np.array([3, 1, 0.2])
    tiny.totals += 1e6  # as in a large corpus, where a word that occurs once follows alpha
    visits = np.zeros(3)
    for _ in range(4000):
        alias_sweep(*tiny.chain, alpha, tiny.state)
        np.add.at(visits, tiny.topics, 1)
    np.testing.assert_allclose(visits / visits.sum(), alpha / alpha.sum(), atol=0.02)
