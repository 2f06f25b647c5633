from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from topicdrift.analysis.quality import scores
from topicdrift.analysis.quality.completion import complete


def plain_completion(counts, seen, topics, unigram):
    topics = 0.99 * topics + 0.01 * unigram
    total = 0.0
    for whole, half in zip(counts, seen, strict=True):
        mixture = np.full(len(topics), 1 / len(topics))
        for _ in range(30):
            blame = mixture[:, None] * topics
            mixture = (blame / blame.sum(0)) @ half + 15 / len(topics)
            mixture /= mixture.sum()
        total += (whole - half) @ np.log(mixture @ topics)
    return total


@pytest.mark.parametrize("n_topics", [1, 5, 19])
def test_completion_matches_its_plain_twin(n_topics):
    rng = np.random.default_rng(n_topics)
    dense = rng.poisson(0.7, (25, 30))
    dense[3] = 0
    seen = rng.binomial(dense, 0.5)
    topics, unigram = rng.dirichlet(np.full(30, 0.01), n_topics), np.full(30, 1 / 30)
    found = complete(csr_matrix(dense), seen[dense > 0], topics, unigram)
    assert found == pytest.approx(plain_completion(dense, seen, topics, unigram))


@pytest.mark.parametrize("topics", [np.zeros((0, 3)), np.full((1, 2), 0.5)])
def test_completion_checks_shapes_before_its_kernel(topics):
    with pytest.raises(ValueError, match="same words"):
        complete(csr_matrix([[1, 1, 1]]), np.ones(3), topics, np.full(3, 1 / 3))


def test_npmi_matches_its_definition():
    dense = np.random.default_rng(0).poisson(0.8, (60, 8))
    words = np.array([[0, 3, 5], [5, 1, 7]])
    has = dense > 0

    def pair(a, b):
        both = (has[:, a] & has[:, b]).mean()
        return np.log(both / has[:, a].mean() / has[:, b].mean()) / -np.log(both)

    expected = [np.mean([pair(a, b) for a, b in combinations(row, 2)]) for row in words]
    found = scores.npmi(scores.cooccurrences(csr_matrix(dense), words), 60)
    assert found == pytest.approx(expected)


def test_npmi_is_finite_at_the_extremes():
    counts = csr_matrix([[1, 2, 1, 0, 0], [3, 1, 0, 1, 0]])
    joint = scores.cooccurrences(counts, np.array([[0, 1], [2, 3], [0, 4], [0, 2]]))
    assert scores.npmi(joint, 2) == pytest.approx([1, -1, -1, 0])
    assert scores.npmi(scores.cooccurrences(counts, np.array([[0]])), 2) == [0]


def test_top_words_and_diversity():
    top = scores.top_words(np.array([[0.1, 0.6, 0.3], [0.5, 0.4, 0.1]]), 2)
    assert top.tolist() == [[1, 2], [0, 1]]
    assert scores.diversity(top) == 0.75
    assert scores.top_words(np.array([[0.4, 0.6]]), 25).tolist() == [[1, 0]]


def test_a_pair_that_never_meets_is_blamed_by_how_often_it_should_have():
    rare, common, met = ([[a, b], [b, a]] for a, b in [(10, 0), (400, 0), (100, 30)])
    joint = np.array([rare, common, met])
    expected = np.array([10, 400]) ** 2 / 1000
    found = scores.coherence(joint, 1000)
    assert found[:2] == pytest.approx(np.log1p(expected) / np.log(expected / (1 + expected) / 1000))
    assert -0.02 < found[0] < 0
    assert found[1] < -0.7
    assert found[2] == scores.npmi(joint, 1000)[2]
