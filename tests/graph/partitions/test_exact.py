"""The kernels against plain twins, and the samplers against enumeration."""

from collections import Counter
from itertools import combinations, product
from math import comb, factorial, log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax

from tests.graph.planted import communities
from topicdrift.graph.partitions.links import Links
from topicdrift.graph.partitions.partition import FORMS, Partition
from topicdrift.graph.partitions.spectral import eigenvectors, noise_edge, regularised

every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
both_ways = pytest.mark.parametrize("directed", [False, True])


def tiny(n, directed, seed=0):
    rng = np.random.default_rng(seed)
    weights = rng.poisson(0.6, (n, n)) * (1 - np.eye(n))
    weights[np.arange(n - 1), np.arange(1, n)] = 1
    weights = weights if directed else np.triu(weights) + np.triu(weights).T
    return Links(sparse.csr_array(weights), directed)


def plain_length(links, form, labels):
    """Send the partition, then each edge's blocks under Laplace's rule, then its two nodes."""
    weights, labels = links.adjacency.toarray().astype(int), np.asarray(labels)
    n, k = len(labels), len(set(labels))
    orders = factorial(n) / np.prod([factorial(size) for size in Counter(labels).values()])
    nats = log(n * comb(n - 1, k - 1) * orders / factorial(k))

    def blocks(i, j):
        pair = labels[i], labels[j]
        if form.planted and pair[0] != pair[1]:
            return "between"
        return pair if links.directed else tuple(sorted(pair))

    masses = np.outer(weights.sum(1), weights.sum(0)) if form.degree_corrected else np.ones((n, n))
    totals, seen = Counter(), Counter()
    for i, j in product(range(n), repeat=2):
        totals[blocks(i, j)] += masses[i, j]
    for i, j in np.argwhere(weights if links.directed else np.triu(weights)):
        for _ in range(weights[i, j]):
            nats -= log((seen[blocks(i, j)] + 1) / (seen.total() + len(totals)))
            nats -= log((1 if links.directed else 2) / totals[blocks(i, j)])
            seen[blocks(i, j)] += 1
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
