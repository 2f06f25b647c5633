import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import digamma, gammaln, logsumexp

from tests.static.corpora import paired, planted
from tests.static.exact import Tiny
from topicdrift import LDA
from topicdrift.static.solvers.variational import variational_counts


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.integers(0, 99),
    st.integers(1, 12),
    st.sampled_from([None, 1e-5, 2.0]),
    st.sampled_from([1, 0.05]),
)
def test_the_bound_never_falls(seed, n_topics, prior, weight):
    counts = planted(30, n_words=25, length=15, seed=seed)[0] * weight
    init = "random" if seed % 2 else "cosac"
    model = LDA(
        n_topics, method="variational", n_iter=12, alpha=prior, beta=prior, init=init, n_shards=3
    )
    trace = model.fit(counts).log_likelihood_
    assert len(trace) == 12 and (np.diff(trace) >= -1e-9 * np.abs(trace[1:])).all()


def test_the_bound_lies_just_below_the_exact_evidence():
    tiny, logs = Tiny([[0, 1], [1, 2, 2]], [4, 4], 4.0), []
    for topics in tiny.states:
        log_joint = 0.0
        for table in (tiny.by_document(topics)[:, :2], tiny.by_word(topics)[:, :2].T):
            mass = 4 * table.shape[1]
            log_joint += (gammaln(table + 4) - gammaln(4)).sum()
            log_joint -= (gammaln(table.sum(axis=1) + mass) - gammaln(mass)).sum()
        logs.append(log_joint)
    model = LDA(2, method="variational", alpha=4, beta=4).fit([[1, 1, 0], [0, 1, 2]])
    assert 0 < logsumexp(logs) - model.log_likelihood_[-1] < 1


def test_the_e_step_ends_at_the_fixed_point():
    counts, topics, _ = planted(10)
    alpha, phi = np.array([0.1, 0.2, 0.3, 0.4, 0.5]), topics.T.copy() + 1e-6
    found = variational_counts(counts, phi, alpha)
    theta = np.exp(digamma(found + alpha))
    np.testing.assert_allclose(theta * (counts.toarray() / (theta @ phi.T) @ phi), found, atol=0.1)


def test_shards_change_only_the_rounding():
    counts = planted()[0]
    one, many = (LDA(5, method="variational", n_iter=5, n_shards=n).fit(counts) for n in (1, 7))
    np.testing.assert_allclose(many.components_, one.components_, rtol=1e-6)


def test_fractional_counts_are_taken():
    counts, topics, _ = planted()
    model = LDA(5, method="variational").fit(sparse.csr_array(counts * 0.37))
    assert paired(topics, model.components_)[1] < 0.08
    assert model.perplexity(counts * 0.37) == pytest.approx(model.perplexity(counts), rel=0.1)
