"""What the graph estimators share: reading the graph, and the shape of their results."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from topicdrift.graph.network import Network
from topicdrift.graph.partitions.fitting import NO_BLOCK, block_densities, check_blocks, size_order
from topicdrift.graph.partitions.spectral import one_thread
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.runtime.progress import notice
from topicdrift.runtime.seeds import generator, root_seed


class Placement:
    """The fitted attributes, with blocks numbered from the largest."""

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
        self.densities_ = block_densities(network, self.labels_, n_blocks)
        return order

    def _share(self, network: Network, placed: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Likewise for memberships. A node without evidence gets the mean of the others."""
        shares = weights / weights.sum(axis=1, keepdims=True, dtype=float)
        order = self._place(network, placed, shares.argmax(axis=1), shares.shape[1])
        self.memberships_ = np.tile(shares.mean(axis=0)[order], (len(network.nodes), 1))
        self.memberships_[placed] = shares[:, order]
        return order


class GraphEstimator(Placement, BaseEstimator):
    """An estimator of a graph alone."""

    n_blocks: int | None
    random_state: Any

    def fit(self, graph: Any, y: None = None, **options: Any) -> Self:
        """Find the blocks of `graph`: a matrix, a networkx graph, a table of edges, or a file.

        The options are `directed`, and for edge lists `source`, `target`, `weight` (columns),
        `header` and `encoding`. `y` is ignored.
        """
        network = read_edges(graph, **options).network()
        n_blocks = check_blocks(self.n_blocks, len(network.nodes), len(network.linked))
        rng = generator(root_seed(self.random_state), "blocks")
        for remark in network.remarks():
            notice(remark)
        with one_thread():
            self._fit(network, n_blocks, rng)
        return self

    def fit_predict(self, graph: Any, y: None = None, **options: Any) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(graph, **options).labels_

    def _fit(self, network: Network, n_blocks: int | None, rng: np.random.Generator) -> None:
        raise NotImplementedError
