"""The kernels against plain twins, and the samplers against enumeration."""

from collections import Counter
from itertools import combinations, product
from math import comb, factorial, lgamma, log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import gammaln, logsumexp, roots_jacobi, softmax

from tests.graph.planted import communities
from topicdrift.graph.blocks.linked_model import word_scores
from topicdrift.graph.blocks.mixed_model import Chain
from topicdrift.graph.blocks.sparse_model import count_roles, sweep_edges
from topicdrift.graph.partitions.links import Links
from topicdrift.graph.partitions.partition import FORMS, Partition
from topicdrift.graph.partitions.spectral import eigenvectors, noise_edge, regularised
from topicdrift.static.kernels.random import random_state

every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
both_ways = pytest.mark.parametrize("directed", [False, True])


def tiny(n, directed, seed=0):
    rng = np.random.default_rng(seed)
    weights = rng.poisson(0.6, (n, n)) * (1 - np.eye(n))
    weights[np.arange(n - 1), np.arange(1, n)] = 1
    weights = weights if directed else np.triu(weights) + np.triu(weights).T
    return Links(sparse.csr_array(weights), directed)


def plain_length(links, form, labels):
    """Send the partition, then each edge's cell under Laplace's rule, then its two nodes."""
    weights, labels = links.adjacency.toarray().astype(int), np.asarray(labels)
    n, k = len(labels), len(set(labels))
    orders = factorial(n) / np.prod([factorial(size) for size in Counter(labels).values()])
    nats = log(n * comb(n - 1, k - 1) * orders / factorial(k))

    def cell(i, j):
        pair = labels[i], labels[j]
        if form.planted and pair[0] != pair[1]:
            return "between"
        return pair if links.directed else tuple(sorted(pair))

    masses = np.outer(weights.sum(1), weights.sum(0)) if form.degree_corrected else np.ones((n, n))
    totals, seen = Counter(), Counter()
    for i, j in product(range(n), repeat=2):
        totals[cell(i, j)] += masses[i, j]
    for i, j in np.argwhere(weights if links.directed else np.triu(weights)):
        for _ in range(weights[i, j]):
            nats -= log((seen[cell(i, j)] + 1) / (seen.total() + len(totals)))
            nats -= log((1 if links.directed else 2) / totals[cell(i, j)])
            seen[cell(i, j)] += 1
    return nats + form.degree_corrected * links.degree_cost


@every_form
@both_ways
@settings(derandomize=True, deadline=None, max_examples=15)
@given(labels=st.lists(st.integers(0, 3), min_size=8, max_size=8), seed=st.integers(0, 99))
def test_length_matches_a_plain_code(form, directed, labels, seed):
    links = tiny(8, directed, seed)
    length = Partition(links, form, np.array(labels)).length()
    assert length == pytest.approx(plain_length(links, form, labels))


@every_form
@both_ways
@pytest.mark.parametrize("groups", [[0, 1, 2, 3], [0, 1, 1, 2, 3, 3, 3]], ids=["nodes", "groups"])
def test_block_sampler_matches_enumeration(form, directed, groups):
    links, groups, rng = tiny(len(groups), directed), np.array(groups), np.random.default_rng(0)
    states = [state for state in product(range(2), repeat=4) if len(set(state)) == 2]
    exact = softmax([-plain_length(links, form, np.array(state)[groups]) for state in states])
    chain, visits = Partition(links, form, np.array(states[0]), links.grouped(groups)), Counter()
    for _ in range(12_000):
        chain.sweep(rng, 1.0)
        visits[tuple((chain.labels ^ chain.labels[0]).tolist())] += 1
    # Blocks have no names, so a state and its mirror image count as one.
    seen = np.array([visits[state] for state in states[:7]]) / visits.total()
    assert abs(seen - 2 * exact[:7]).max() < 0.025
    assert chain.length() == pytest.approx(plain_length(links, form, chain.labels[groups]))


@every_form
@both_ways
@pytest.mark.parametrize("seed", range(4))
def test_the_best_merger_is_chosen(form, directed, seed):
    links, labels = tiny(12, directed, seed), np.arange(12) % 5
    mergers = (np.where(labels == b, a, labels) for a, b in combinations(range(5), 2))
    best = min(plain_length(links, form, merger) for merger in mergers)
    assert Partition(links, form, labels).merged(1, 1).length() == pytest.approx(best)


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
    prior_rate, cells = pairs.sum() / len(ends), list(product(range(2), repeat=2))
    if not directed:
        exposure, prior_rate, cells = (
            exposure / (1 + np.eye(2)),
            prior_rate / 2,
            [*cells[:2], (1, 1)],
        )
    total, mean_mixtures, mean_rate = 0, 0, 0
    for roles in product(product(range(2), repeat=2), repeat=len(ends)):
        mass = weights[grid].prod(axis=1)
        for (i, j), (g, h) in zip(ends, roles, strict=True):
            mass = mass * mixtures[:, i, g] * mixtures[:, j, h]
        counts = Counter(pair if directed else tuple(sorted(pair)) for pair in roles)
        for g, h in cells:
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


@pytest.mark.parametrize("between", [0.1, 0.98])
@pytest.mark.parametrize("signed", [False, True])
def test_eigenvalues_match_the_dense_solver(signed, between):
    matrix = regularised(communities(600, 3, 30, between)[0])
    exact = np.linalg.eigvalsh(matrix.toarray())
    exact = exact[np.argsort(-exact if signed else -abs(exact))][:3]
    values, _ = eigenvectors(matrix, 3, np.random.default_rng(0), signed=signed)
    clear = abs(exact) > noise_edge(matrix)
    assert clear.sum() == (1 if signed and between > 0.5 else 3)
    assert values[clear] == pytest.approx(exact[clear], abs=0.002)
