"""Nodes of equal degrees have equal estimates, so the model is fitted to classes of them."""

from dataclasses import dataclass

import numpy as np

from topicdrift.graph.network import Network


@dataclass(frozen=True)
class Classes:
    """All that the likelihood needs of a graph.

    A class has two *sides*, sending and receiving. It has one if every link goes both ways.
    Parameters are one flat array: each class's sides in turn, and then reciprocity.
    """

    of_node: np.ndarray  # node -> class
    sizes: np.ndarray  # class -> nodes
    degrees: np.ndarray  # class x side -> links of one node
    n_mutual: int  # zero with one side, where reciprocity has no part

    @classmethod
    def of(cls, network: Network) -> "Classes":
        links = network.adjacency
        n_returned = int(links.multiply(links.T).sum())
        symmetric = n_returned == links.nnz
        sides = np.column_stack([links.sum(axis=1), links.sum(axis=0)])[:, : 2 - symmetric]
        degrees, of_node, sizes = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
        return cls(of_node.ravel(), sizes, degrees, 0 if symmetric else n_returned // 2)

    @property
    def n_sides(self) -> int:
        return int(self.degrees.shape[1])

    @property
    def observed(self) -> np.ndarray:
        """The statistic that each parameter multiplies in the likelihood."""
        return np.append(self.sizes[:, None] * self.degrees, self.n_mutual)

    def effects(self, parameters: np.ndarray) -> np.ndarray:
        """View the first axis as class x side, without reciprocity."""
        return parameters[:-1].reshape(*self.degrees.shape, *parameters.shape[1:])
