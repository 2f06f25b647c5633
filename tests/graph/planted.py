"""Graphs whose blocks are known."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from topicdrift.evolution.activity.events import events_from


def planted(sizes, rates, seed=0, *, directed=False, activity=None):
    """Draw a simple graph with about `rates[r, s]` edges per pair, and return its labels too."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    activity = np.ones(len(labels)) if activity is None else activity
    return from_mixtures(
        np.eye(len(sizes))[labels] * activity[:, None], rates, rng, directed
    ), labels


def from_mixtures(mixtures, rates, rng, directed=False):
    n, totals = len(mixtures), mixtures.sum(axis=0)
    counts = rng.poisson(np.outer(totals, totals) * rates / (1 if directed else 2))
    ends = []
    for roles in np.indices(counts.shape):
        roles = np.repeat(roles.ravel(), counts.ravel())
        nodes = np.zeros(len(roles), np.int32)
        for role in np.flatnonzero(totals):
            wanted = roles == role
            nodes[wanted] = rng.choice(n, wanted.sum(), p=mixtures[:, role] / totals[role])
        ends.append(nodes)
    sources, targets = (nodes[ends[0] != ends[1]] for nodes in ends)
    matrix = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(n, n))
    return ((matrix if directed else matrix + matrix.T) > 0).astype(float)


def communities(n_nodes, n_blocks, degree, between, seed=0, **options):
    """Equal blocks, with the share `between` of the edges running between them."""
    size = n_nodes // n_blocks
    rates = np.full((n_blocks, n_blocks), degree * between / max(n_nodes - size, 1))
    np.fill_diagonal(rates, degree * (1 - between) / size)
    return planted([size] * n_blocks, rates, seed, **options)


def mixed(n_nodes, n_blocks, degree, alpha, seed=0, *, noise=0.02, directed=False):
    """Airoldi's model. Different roles link at `noise` times the rate of equal ones."""
    rng = np.random.default_rng(seed)
    mixtures = rng.dirichlet(np.full(n_blocks, alpha), n_nodes)
    rates = noise + (1 - noise) * np.eye(n_blocks)
    rates *= degree / n_nodes / rates.mean()
    return from_mixtures(mixtures, rates, rng, directed), mixtures


def evolving(n_nodes=2000, n_blocks=15, n_periods=12, degree=30, seed=0, *, idle="absent"):
    """Communities that are born, sleep and return, while a few nodes change sides each period.

    The members of an inactive community are `idle`: "absent", "scattered" over the others, or
    left with "background" edges. Returns (source, target, period) rows, the activity by period
    and block, and each node's community by period.
    """
    rng = np.random.default_rng(seed)
    active = np.ones((n_periods, n_blocks), bool)
    for block in range(n_blocks // 3, n_blocks):
        start = rng.integers(2, n_periods - 3)
        spans = slice(0, start), slice(start, None), slice(start, start + rng.integers(1, 4))
        active[spans[block % 3], block] = False
    homes, rows, history = rng.integers(n_blocks, size=n_nodes), [], []
    for period, awake in enumerate(active):
        movers = rng.random(n_nodes) < 0.03
        homes = np.where(movers, rng.integers(n_blocks, size=n_nodes), homes)
        labels = homes.copy()
        if idle == "scattered":
            labels = np.where(awake[homes], homes, rng.choice(np.flatnonzero(awake), n_nodes))
        rates = 0.25 * degree / n_nodes + np.diag(awake * 0.75 * degree * n_blocks / n_nodes)
        present = awake[labels] | (idle == "background")
        graph = sparse.triu(from_mixtures(np.eye(n_blocks)[labels] * present[:, None], rates, rng))
        rows.append(np.column_stack([graph.row, graph.col, np.full(graph.nnz, period)]))
        history.append(np.where(awake[labels], labels, -1))
    return np.concatenate(rows), active, np.array(history)


def as_table(rows):
    return pl.DataFrame(rows, ["source", "target", "period"], orient="row")


def event_f1(model, active, history):
    """Score events that have the right community, period and kind."""
    labels = model.labels_[:, np.argsort(model.nodes_)]
    truth = history[:, np.sort(model.nodes_)]
    overlap = np.zeros((labels.max() + 2, active.shape[1] + 1))
    np.add.at(overlap, (labels + 1, truth + 1), 1)
    names = dict(zip(*linear_sum_assignment(-overlap[1:, 1:]), strict=True))
    found = [(period, names.get(block), event) for period, block, event in model.events().rows()]
    true = set(events_from([str(period) for period in range(len(active))], active).rows())
    return 2 * len(true.intersection(found)) / (len(true) + len(found))


def correlation(truth, found):
    """The mean correlation of true and found memberships, with the blocks best paired."""
    each = np.corrcoef(truth.T, found.T)[: truth.shape[1], truth.shape[1] :]
    return each[linear_sum_assignment(-each)].mean()
