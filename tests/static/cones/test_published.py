import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.static.cones.published import _Centred, cosac_topics, scan


def corpus(seed, n_topics=4, n_documents=400, length=200):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(60, 0.1), n_topics)
    mixtures = rng.dirichlet(np.full(n_topics, 0.1), n_documents)
    lengths = length + rng.permutation(n_documents)
    return sparse.csr_matrix(rng.multinomial(lengths, mixtures @ topics)), topics


def plain_scan(counts, omega, least_size):
    points = counts / counts.sum(axis=1, keepdims=True)
    points -= points.mean(axis=0)
    lengths = np.linalg.norm(points, axis=1)
    left, cones = np.ones(len(points), bool), np.full(len(points), -1)
    while (lengths[left] > np.median(lengths)).any():
        seed = np.argmax(lengths * left)
        cone = np.arange(len(points)) == seed
        for _ in range(100):
            axis = points[cone].mean(axis=0)
            before, cone = cone, left & (1 - points @ axis / lengths / np.linalg.norm(axis) < omega)
            if np.array_equal(before, cone):
                break
        left[cone] = left[seed] = False
        if cone.sum() > least_size:
            cones[cone] = cones.max() + 1
    return cones


@given(st.integers(0, 2**32), st.floats(0.05, 0.9), st.integers(2, 12))
def test_the_scan_equals_its_dense_twin(seed, omega, n_topics):
    counts, _ = corpus(seed, n_topics, n_documents=80, length=10)
    expected = plain_scan(counts.toarray(), omega, 3)
    assert scan(_Centred.of(counts), omega, 3).tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_and_their_number_are_found(seed):
    counts, truth = corpus(seed)
    found = cosac_topics(counts)
    assert found.shape == truth.shape
    mean = _Centred.of(counts).mean
    assert cosine_similarity(truth - mean, found - mean).max(axis=1).min() > 0.99
    used = counts.getnnz(axis=0) > 0
    assert found[:, used].min(axis=1) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("n_topics", [1, 2, 4, 9, 40])
def test_n_topics_is_met_exactly(n_topics):
    found = cosac_topics(corpus(0)[0], n_topics=n_topics)
    assert len(np.unique(found.round(9), axis=0)) == len(found) == n_topics


def test_small_cones_do_not_count():
    counts = sparse.csr_matrix(np.repeat(np.eye(4), [100, 30, 20, 10], axis=0))
    assert len(cosac_topics(counts)) == 2
    assert len(cosac_topics(counts, min_share=0.15)) == 1


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=1, max_size=30),
    st.none() | st.integers(1, 6),
)
def test_any_small_matrix_gives_distributions(rows, n_topics):
    counts = sparse.csr_matrix([*rows, [1, 0, 0]])
    found = cosac_topics(counts, n_topics=n_topics)
    assert found.min() >= 0 and found.sum(axis=1) == pytest.approx(1)
    assert 1 <= len(found) <= (n_topics or len(rows))


def test_identical_documents_give_their_one_topic():
    counts = sparse.csr_matrix(np.outer(np.arange(30), [1, 2, 0, 7]))
    for n_topics in (None, 3):
        assert cosac_topics(counts, n_topics=n_topics).tolist() == [
            pytest.approx([0.1, 0.2, 0, 0.7])
        ]


def test_no_words_are_refused():
    with pytest.raises(TopicdriftError, match="at least one document"):
        cosac_topics(sparse.csr_matrix((3, 4)))
