"""The samplers against enumeration, and the word scores against a plain twin."""

from collections import Counter
from itertools import product
from math import factorial, lgamma

import numpy as np
import pytest
from scipy import sparse
from scipy.special import gammaln, logsumexp, roots_jacobi, softmax

from topicdrift.graph.blocks.linked_model import word_scores
from topicdrift.graph.blocks.mixed_model import Chain
from topicdrift.graph.blocks.sparse_model import count_roles, sweep_edges
from topicdrift.static.kernels.random import random_state

both_ways = pytest.mark.parametrize("directed", [False, True])


def test_sparse_sampler_matches_enumeration():
    ends = np.array([[0, 1], [1, 2], [0, 2], [2, 3]], np.int32)
    alpha, beta = np.array([[2, 0.5], [0.5, 2]]), 0.3

    def log_polya(counts, prior):
        return (gammaln(counts + prior) - gammaln(prior)).sum() - (
            lgamma(counts.sum() + prior.sum()) - lgamma(prior.sum())
        )

    states = [np.array(s, np.int32).reshape(4, 2) for s in product(range(2), repeat=8)]
    tallies = [count_roles(ends, roles, 4, 2) for roles in states]
    logs = [
        log_polya(pairs, alpha) + sum(log_polya(block, np.full(4, beta)) for block in nodes.T)
        for pairs, nodes in tallies
    ]
    assert logsumexp(logs) == pytest.approx(-13.515730, abs=1e-6)

    roles, state, visits = states[0].copy(), random_state(0), Counter()
    pairs, nodes = count_roles(ends, roles, 4, 2)
    pairs += alpha
    expected, counted = np.zeros((4, 2), np.float32), np.zeros((4, 2))
    for _ in range(100_000):
        sweep_edges(ends, roles, pairs, nodes, beta, state, expected)
        visits[roles.tobytes()] += 1
        counted += nodes
    seen = np.array([visits[roles.tobytes()] for roles in states]) / visits.total()
    assert abs(seen - softmax(logs)).sum() / 2 < 0.025
    assert expected == pytest.approx(counted, rel=0.01)


@both_ways
def test_mixed_sampler_matches_enumeration(directed):
    """Roles are enumerated, the rates integrated exactly and the mixtures by quadrature."""
    ends = np.array([[0, 1], [0, 1], [1, 2], [0, 1]], np.int32)
    alpha, activities = np.array([0.9, 0.4]), np.array([[1.5, 1, 0.5], [1.5, 1, 0.5]])
    activities[1] = [0.3, 2, 1] if directed else activities[0]
    points, weights = roots_jacobi(14, alpha[1] - 1, alpha[0] - 1)
    grid = np.array(list(product(range(14), repeat=3)))
    mixtures = np.stack([1 + points[grid], 1 - points[grid]], axis=2) / 2
    pairs = np.outer(*activities) * (1 - np.eye(3))
    exposure = np.einsum("ij,pig,pjh->pgh", pairs, mixtures, mixtures)
    prior_rate, entries = pairs.sum() / len(ends), list(product(range(2), repeat=2))
    if not directed:
        exposure, prior_rate, entries = (
            exposure / (1 + np.eye(2)),
            prior_rate / 2,
            [*entries[:2], (1, 1)],
        )
    total, mean_mixtures, mean_rate = 0, 0, 0
    for roles in product(product(range(2), repeat=2), repeat=len(ends)):
        mass = weights[grid].prod(axis=1)
        for (i, j), (g, h) in zip(ends, roles, strict=True):
            mass = mass * mixtures[:, i, g] * mixtures[:, j, h]
        counts = Counter(pair if directed else tuple(sorted(pair)) for pair in roles)
        for g, h in entries:
            mass = mass * factorial(counts[g, h])
            mass = mass / (prior_rate + exposure[:, g, h]) ** (counts[g, h] + 1)
        total += mass.sum()
        mean_mixtures += mass @ mixtures[:, :, 0]
        mean_rate += mass @ ((counts[0, 1] + 1) / (prior_rate + exposure[:, 0, 1]))

    chain = Chain(
        ends, np.array([0, 1, 0], np.int32), activities, directed, np.random.default_rng(0)
    )
    chain.alpha, draws = alpha, []
    for _ in range(20_000):
        chain.draw_rates()
        chain.draw_mixtures()
        chain.draw_roles()
        draws.append([*chain.mixtures[:, 0], chain.rates[0, 1]])
    means = np.mean(draws, axis=0)
    assert means[:3] == pytest.approx(mean_mixtures / total, abs=0.02)
    assert means[3] == pytest.approx(mean_rate / total, rel=0.04)


def test_word_scores_leave_the_document_out():
    rng = np.random.default_rng(0)
    counts, shares = rng.poisson(0.8, (6, 9)).astype(float), rng.dirichlet([0.2] * 3, 6)
    matrix, scores = sparse.csr_array(counts), np.zeros((6, 3))
    layout = matrix.indptr.astype(np.int64), matrix.indices, matrix.data
    word_scores(*layout, shares, counts.T @ shares + 0.2, scores)
    for document in range(6):
        others = np.delete(counts, document, 0).T @ np.delete(shares, document, 0) + 0.2
        twin = counts[document] @ np.log(others / others.sum(axis=0))
        assert scores[document] == pytest.approx(twin, abs=1e-4)
