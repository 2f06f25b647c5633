"""What the block models share: the shape of their results, and the edges that they sample."""

from typing import Any

import numpy as np

from topicdrift.graph.blocks.link_rates import LinkRates
from topicdrift.graph.estimator import GraphEstimator, PredictsLinks
from topicdrift.graph.network import EdgeList, Network
from topicdrift.graph.partitions.fitting import NO_BLOCK, block_edges, check_blocks, size_order
from topicdrift.graph.partitions.links import Links
from topicdrift.graph.readers.options import KEYWORDS, Options
from topicdrift.runtime.compile import kernel
from topicdrift.runtime.progress import notice
from topicdrift.runtime.seeds import generator, root_seed

_WORK = 3_000_000_000


class BlockResults(PredictsLinks):
    """The fitted attributes, with blocks numbered from the largest."""

    _link_rates: LinkRates

    def _place(
        self, network: Network, placed: np.ndarray, labels: np.ndarray, n_blocks: int
    ) -> np.ndarray:
        """Keep the labels of the nodes `placed`, and return the blocks' old numbers in order."""
        order = size_order(labels, n_blocks)
        self._network = network
        self.nodes_ = list(network.nodes)
        self.n_blocks_ = n_blocks
        self.labels_ = np.full(len(network.nodes), NO_BLOCK)
        self.labels_[placed] = np.argsort(order)[labels]
        weights, pairs = block_edges(network, self.labels_, n_blocks)
        self.densities_ = weights / np.maximum(pairs, 1)
        return order

    def _share(self, network: Network, placed: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Likewise for memberships. A node without evidence gets the mean of the others."""
        shares = weights / weights.sum(axis=1, keepdims=True, dtype=float)
        order = self._place(network, placed, shares.argmax(axis=1), shares.shape[1])
        self.memberships_ = np.tile(shares.mean(axis=0)[order], (len(network.nodes), 1))
        self.memberships_[placed] = shares[:, order]
        return order

    def _link_probabilities(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self._link_rates.probabilities(sources, targets)


class BlockEstimator(BlockResults, GraphEstimator):
    """A block model of a graph alone."""

    n_blocks: int | None

    def fit_predict(
        self,
        graph: Any,
        y: None = None,
        *,
        directed: bool | None = None,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | None = None,
        time: Any = None,
        header: bool | None = None,
        encoding: str | None = None,
    ) -> np.ndarray:
        """Fit, and return `labels_`.

        Parameters
        ----------
        graph : matrix, networkx graph, data frame, list of tuples or path
            An adjacency matrix, or the edges.
        y : None
            Ignored.
        directed, source, target, weight, time, header, encoding : optional
            How to read the graph, as in `fit`.

        Returns
        -------
        ndarray of shape (nodes,)
            Each node's block; -1 for a node without edges.

        Examples
        --------
        >>> model.fit_predict(graph)[[0, 9, 10, 19]].tolist()
        [0, 0, 1, 1]
        """
        options = Options(directed, source, target, weight, time, header, encoding)
        return self.fit(graph, **{name: getattr(options, name) for name in KEYWORDS}).labels_

    def _fit_edges(self, edges: EdgeList) -> None:
        network = edges.network()
        n_blocks = check_blocks(self.n_blocks, len(network.nodes), len(network.linked))
        rng = generator(root_seed(self.random_state), "blocks")
        for message in network.notices():
            notice(message)
        self._fit(network, n_blocks, rng)

    def _fit(self, network: Network, n_blocks: int | None, rng: np.random.Generator) -> None:
        raise NotImplementedError


def contacts(links: Links, rng: np.random.Generator) -> np.ndarray:
    """Return the two nodes of each contact. A heavy edge is several, and every edge is one."""
    edges = links.adjacency.tocoo()
    once = slice(None) if links.directed else edges.row < edges.col
    ends = np.column_stack([edges.row[once], edges.col[once]]).astype(np.int32)
    counts = edges.data[once] / links.dispersion + rng.random(len(ends))
    ends = rng.permutation(np.repeat(ends, np.maximum(counts.astype(np.int64), 1), axis=0))
    if not links.directed:  # The order of the nodes must not look like a direction.
        turned = rng.random(len(ends)) < 0.5
        ends[turned] = ends[turned, ::-1]
    return ends


def sweep_count(work: int) -> int:
    """Choose how many sweeps to run, given about how many operations one takes."""
    return int(np.clip(_WORK // work, 20, 1200))


@kernel
def draw(weights: np.ndarray, point: float) -> int:
    """Invert the cumulative sum of `weights` at `point`."""
    index = 0
    for k in range(len(weights) - 1):
        point -= weights[k]
        index += point >= 0
    return index
