"""The sparse multinomial block model, by collapsed Gibbs sampling."""

from typing import Any

import numpy as np

from topicdrift.graph.blocks.estimator import BlockEstimator, contacts, draw, sweep_count
from topicdrift.graph.blocks.link_rates import LinkRates
from topicdrift.graph.network import Network
from topicdrift.graph.partitions.fitting import CORRECTED_FORMS, best_partition
from topicdrift.runtime.compile import kernel
from topicdrift.runtime.errors import check_positive, check_whole
from topicdrift.static.kernels.random import random_state, uniform


class SparseBlockModel(BlockEstimator):
    """Parkkinen's multinomial block model, by collapsed Gibbs sampling.

    Parameters
    ----------
    n_blocks : int, optional
        The number of blocks. By default, that of the best degree-corrected `BlockModel`.
    beta : float, default 0.1
        The prior count of each node in each block. Larger values give more mixed memberships.
    n_iter : int, optional
        Sweeps over the edges. By default from 20 to 1,200, fewer for larger graphs.
    random_state : int, default 0
        The seed of the start and of the sampler.
    n_jobs : int, default -1
        Threads to use; -1 is every core. The result does not depend on it.

    Attributes
    ----------
    memberships_ : array of shape (nodes, blocks)
        The share of each node's edge ends that falls in each block, averaged over the sweeps.
    nodes_ : list
        The nodes' names.
    labels_ : array of shape (nodes,)
        The block of each node's largest membership; -1 for a node without edges.
    densities_ : array of shape (blocks, blocks)
        Edges per pair of nodes under `labels_`, from the row's block to the column's.
    n_blocks_ : int
        The number of blocks.

    Notes
    -----
    Each edge draws a pair of blocks, then one node from each, so non-edges cost nothing. With
    n_kl edges from block k to l, q_ki ends of node i in block k, and N nodes, the sampler redraws
    the blocks of the edge from i to j by

        p(k, l) ∝ (n_kl + α_kl)(q_ki + β)(q_lj + β) / ((q_k + Nβ)(q_l + Nβ + [k = l]))

    References
    ----------
    - Parkkinen, Sinkkonen, Gyenge and Kaski (2009). A block model suitable for sparse graphs.
      Workshop on Mining and Learning with Graphs.

    Examples
    --------
    The methods' examples go on from this one.

    >>> import networkx as nx
    >>> from topicdrift.graph import SparseBlockModel
    >>> graph = nx.barbell_graph(10, 0)  # two cliques of ten, joined by an edge
    >>> model = SparseBlockModel(2).fit(graph)
    >>> model.memberships_.shape
    (20, 2)
    """

    def __init__(
        self,
        n_blocks: int | None = None,
        *,
        beta: float = 0.1,
        n_iter: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_blocks = n_blocks
        self.beta = beta
        self.n_iter = n_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, network: Network, n_blocks: int | None, rng: np.random.Generator) -> None:
        beta = check_positive("beta", self.beta)
        n_iter = None if self.n_iter is None else check_whole("n_iter", self.n_iter)
        start = best_partition(network, n_blocks, CORRECTED_FORMS, rng, self.n_jobs)
        n_blocks, ends = start.n_blocks, contacts(start.links, rng)
        roles = start.labels[ends]
        pairs, node_blocks = count_roles(ends, roles, len(start.labels), n_blocks)
        # A prior made of the start's counts preserves bipartite structure as well as communities.
        alpha = pairs + 1 / n_blocks
        pairs, state = pairs + alpha, random_state(int(rng.integers(2**63)))
        n_iter = n_iter or sweep_count(len(ends) * (n_blocks**2 // 12 + 3 * n_blocks + 20))
        expected = np.zeros(node_blocks.shape, np.float32)
        mean_pairs = np.zeros_like(pairs)
        for done in range(n_iter):
            if done == n_iter // 5:
                expected[:], mean_pairs[:] = 0, 0
            sweep_edges(ends, roles, pairs, node_blocks, beta, state, expected)
            mean_pairs += pairs
        order = self._share(network, network.linked, expected)
        # A block draws a node in proportion to q_ki + β.
        weights = self.memberships_.copy()
        weights[network.linked] *= np.bincount(ends.ravel())[:, None]
        weights[network.linked] += beta
        totals = weights[network.linked].sum(axis=0)
        affinities = mean_pairs[np.ix_(order, order)] / np.outer(totals, totals)
        self._link_rates = LinkRates.of_mixtures(
            network,
            weights / weights.sum(axis=1, keepdims=True),
            affinities if network.directed else affinities + affinities.T,
        )


def count_roles(
    ends: np.ndarray, roles: np.ndarray, n_nodes: int, n_blocks: int
) -> tuple[np.ndarray, np.ndarray]:
    """Count the edges of each pair of blocks, and the ends of each node in each block."""
    pairs, node_blocks = np.zeros((n_blocks, n_blocks)), np.zeros((n_nodes, n_blocks), np.int32)
    np.add.at(pairs, (roles[:, 0], roles[:, 1]), 1.0)
    np.add.at(node_blocks, (ends.ravel(), roles.ravel()), np.int32(1))
    return pairs, node_blocks


@kernel
def sweep_edges(
    ends: np.ndarray,
    roles: np.ndarray,
    pairs: np.ndarray,
    node_blocks: np.ndarray,
    beta: float,
    state: np.ndarray,
    expected: np.ndarray,
) -> None:
    """Redraw each edge's two blocks together, and add their probabilities to `expected`.

    `ends` and `roles` are edges x 2. `pairs` (n_kl) includes its prior; `node_blocks` is q_ki.
    """
    n_nodes, n_blocks = node_blocks.shape
    totals = node_blocks.sum(axis=0) + n_nodes * beta  # q_k + Nβ
    first, second = np.zeros(n_blocks), np.zeros(n_blocks)
    rows, columns, same = np.zeros(n_blocks), np.zeros(n_blocks), np.zeros(n_blocks)
    for edge in range(len(ends)):
        i, j, g, h = ends[edge, 0], ends[edge, 1], roles[edge, 0], roles[edge, 1]
        pairs[g, h] -= 1
        node_blocks[i, g] -= 1
        node_blocks[j, h] -= 1
        totals[g] -= 1
        totals[h] -= 1
        for k in range(n_blocks):
            first[k] = (node_blocks[i, k] + beta) / totals[k]
            second[k] = (node_blocks[j, k] + beta) / totals[k]
            # Within one block the first end is already counted when the second is drawn.
            same[k] = pairs[k, k] / (totals[k] + 1)
            columns[k] = -first[k] * same[k]
        total = 0.0
        for k in range(n_blocks):
            row, weight = -second[k] * same[k], first[k]
            for other in range(n_blocks):
                row += pairs[k, other] * second[other]
                columns[other] += pairs[k, other] * weight
            rows[k] = row * weight
            total += rows[k]
        for k in range(n_blocks):
            expected[i, k] += rows[k] / total
            expected[j, k] += columns[k] * second[k] / total
        g = draw(rows, uniform(state) * total)
        for k in range(n_blocks):
            columns[k] = pairs[g, k] * second[k]
        columns[g] -= same[g] * second[g]
        h = draw(columns, uniform(state) * rows[g] / first[g])
        roles[edge, 0], roles[edge, 1] = g, h
        pairs[g, h] += 1
        node_blocks[i, g] += 1
        node_blocks[j, h] += 1
        totals[g] += 1
        totals[h] += 1
