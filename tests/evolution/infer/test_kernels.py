"""The kernels that turn counts into shares, against the formulas on dense arrays."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.corpus.stored.shard import ShardData
from topicdrift.evolution.infer.shard_files import _by_document
from topicdrift.evolution.infer.shares import _share

seeds = st.integers(0, 2**32 - 1)


def without_negligible(weights, of):
    kept = weights * (weights > 0.002 * of(weights, axis=1, keepdims=True))
    return kept / kept.sum(axis=1, keepdims=True)


def documents(document):
    return ShardData(None, document, np.arange(document.max() + 1), None, None)


@given(seeds, st.floats(1, 8))
def test_skipping_small_topics_changes_no_share(seed, power):
    rng = np.random.default_rng(seed)
    found, cosines = np.float32(rng.gamma(0.2, 9, (6, 21)) + 1e-6), rng.random((6, 20), np.float32)
    purity, yields = rng.uniform(0.1, 1, 20), rng.uniform(0.5, 2, 20)
    shares, leading = np.zeros((6, 20), np.float32), np.zeros(6, np.int64)
    by_topic = np.float32([purity**2, yields ** (1 / power)])
    _share(found, cosines, by_topic, power, 0.002, shares, leading)
    likeness = (cosines + 1e-3) * purity**2
    weights = yields * found[:, :-1].astype(float) ** power * likeness ** (power - 1)
    np.testing.assert_allclose(shares, without_negligible(weights, np.max), atol=1e-5)
    np.testing.assert_array_equal(leading, weights.argmax(axis=1))


@given(seeds)
def test_a_documents_shares_are_the_weighted_sum_of_its_passages(seed):
    rng = np.random.default_rng(seed)
    document = np.arange(4).repeat(rng.integers(1, 4, 4))
    counts, weights = rng.gamma(0.2, 9, (len(document), 20)), rng.uniform(1, 9, len(document))
    found = _by_document(counts, np.float32(weights), documents(document))
    sums = np.eye(4)[document].T @ (counts * weights[:, None])
    np.testing.assert_allclose(found.toarray(), without_negligible(sums, np.sum), atol=1e-5)


def test_a_document_that_has_a_little_of_very_many_topics_keeps_them():
    found = _by_document(np.ones((1, 900)), np.ones(1, np.float32), documents(np.zeros(1, int)))
    np.testing.assert_allclose(found.toarray(), 1 / 900, rtol=1e-5)
