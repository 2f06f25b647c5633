"""Linked documents whose blocks are known. Each case takes a seed to a graph, counts and labels."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from tests.graph.planted import planted

N_NODES, N_BLOCKS, N_WORDS = 1200, 4, 600
SAME, PAIRED = np.eye(N_BLOCKS), np.eye(N_BLOCKS)[[1, 0, 3, 2]]


def topics(rng, n, shape):
    """Zipf's frequencies, times factors that differ the more, the smaller `shape` is."""
    weights = rng.gamma(shape, 1, (n, N_WORDS)) / np.arange(10, 10 + N_WORDS)
    return weights / weights.sum(axis=1, keepdims=True)


def in_blocks(seed, rates, length=15, *, telling=True, local=0):
    """A degree-corrected block model. `local` more words vary along the links, blocks aside."""
    rng = np.random.default_rng(seed)
    activity = 0.6 * (1 + rng.pareto(2.5, N_NODES))
    graph, truth = planted([N_NODES // N_BLOCKS] * N_BLOCKS, rates, seed, activity=activity)
    means = length * topics(rng, N_BLOCKS, 2.5)[truth if telling else 0 * truth]
    near = graph + sparse.eye_array(N_NODES)
    themes = near @ rng.dirichlet([0.05] * 12, N_NODES) / near.sum(axis=1)[:, None]
    return graph, rng.poisson(means + local * themes @ topics(rng, 12, 0.1)), truth


def mixed_subjects(seed):
    """Documents mix subjects, and link to those with a like mixture. The largest is the block."""
    rng = np.random.default_rng(seed)
    mixtures = rng.dirichlet([0.4] * N_BLOCKS, N_NODES)
    counts = rng.poisson(25 * mixtures @ topics(rng, N_BLOCKS, 1))
    near = sparse.csr_array(kneighbors_graph(rng.normal(mixtures, 0.08), 30))
    near.data *= rng.random(near.nnz) < 2 / 30
    return ((near + near.T) > 0).astype(float), counts, mixtures.argmax(axis=1)


def in_circles(seed, size, spread, length, jargon):
    """Mixed subjects again, in circles that cite themselves and add `jargon` words of their own."""
    rng = np.random.default_rng(seed)
    circles, n_circles = np.arange(N_NODES) // size, N_NODES // size
    mixtures = rng.gamma(6 * rng.dirichlet([spread] * N_BLOCKS, n_circles)[circles] + 0.01)
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    likeness = (mixtures @ mixtures.T) ** 2
    chances = 3 / size * (circles[:, None] == circles) + likeness / likeness.mean() / N_NODES
    upper = np.triu(rng.random(chances.shape) < chances, 1)
    means = length * mixtures @ topics(rng, N_BLOCKS, 1)
    means += jargon * topics(rng, n_circles, 0.03)[circles]
    return sparse.csr_array(1.0 * (upper + upper.T)), rng.poisson(means), mixtures.argmax(axis=1)


CASES = {
    "communities": partial(in_blocks, rates=0.0011 + 0.009 * SAME),
    "links between blocks": partial(in_blocks, rates=0.0012 + 0.01 * PAIRED),
    "useless links": partial(in_blocks, rates=np.full_like(SAME, 0.0033), length=25),
    "useless words": partial(in_blocks, rates=0.0022 + 0.018 * SAME, telling=False),
    "useless words that follow links": partial(
        in_blocks, rates=0.0005 + 0.012 * SAME, telling=False, local=100
    ),
    "mixed subjects": mixed_subjects,
    "circles": partial(in_circles, size=16, spread=0.3, length=30, jargon=10),
    "circles with short texts": partial(in_circles, size=8, spread=0.1, length=15, jargon=8),
}
