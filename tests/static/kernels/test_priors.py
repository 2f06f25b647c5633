import numpy as np
import pytest
from scipy.special import gammaln

from topicdrift.static.kernels import priors


def as_tokens(counts):
    topics = np.repeat(np.tile(np.arange(counts.shape[1]), len(counts)), counts.ravel())
    return topics.astype(np.uint16), np.cumsum([0, *counts.sum(axis=1)])


def bags(prior, sizes):
    rng = np.random.default_rng(0)
    return rng.multinomial(sizes, rng.dirichlet(prior, len(sizes)))


def test_alpha_is_recovered_from_short_long_and_empty_documents():
    truth = np.array([0.1, 0.4, 1.5])
    counts = bags(truth, np.tile([0, 5, 40, 900], 1500))
    found = priors.learn_alpha(*as_tokens(counts), np.array([1, 1, 1, 0, 1.0]), 200)
    np.testing.assert_allclose(found[:3], truth, rtol=0.07)
    assert found[3] == 0 and found[4] == priors.PRIOR_RANGE[0]


def test_beta_is_recovered():
    table = np.ascontiguousarray(bags(np.full(500, 0.07), [20_000] * 30).T, np.int32)
    found = priors.fit_beta(priors.word_histogram(table), table.sum(axis=0), 500, 1.0, 100)
    assert found == pytest.approx(0.07, rel=0.05)


def test_the_evidence_is_the_dirichlet_multinomial():
    alpha = np.array([0.3, 0.2, 2.0])
    counts = bags(alpha, [0, 3, 255, 256, 2000, 2000])
    lengths, histogram = counts.sum(axis=1), priors.document_histogram(*as_tokens(counts), 3)
    wanted = (gammaln(counts + alpha) - gammaln(alpha)).sum()
    wanted -= (gammaln(lengths + alpha.sum()) - gammaln(alpha.sum())).sum()
    assert priors.log_evidence(histogram, lengths, alpha, alpha.sum()) == pytest.approx(wanted)


def test_no_tokens_teach_nothing():
    found = priors.learn_alpha(np.empty(0, np.uint16), np.zeros(3, np.int64), np.ones(2), 5)
    assert found.tolist() == [1, 1]
