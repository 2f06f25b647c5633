"""A graph as the models see it: named nodes and one sparse matrix, whatever it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from topicdrift.runtime.errors import TopicdriftError


@dataclass(frozen=True)
class Network:
    """Edges between distinct nodes, with repeats added up, and a count of what was tidied."""

    nodes: Sequence[Any]
    adjacency: sparse.csr_array  # source x target; symmetric when undirected
    directed: bool
    n_repeats: int = 0
    n_self_loops: int = 0

    @property
    def n_edges(self) -> int:
        return int(self.adjacency.nnz) // (1 if self.directed else 2)

    @cached_property
    def degrees(self) -> np.ndarray:
        """The total weight at each node, arriving or leaving."""
        leaving = self.adjacency.sum(axis=1)
        return leaving + self.adjacency.sum(axis=0) if self.directed else leaving

    @cached_property
    def linked(self) -> np.ndarray:
        """The indices of the nodes that have an edge."""
        return np.flatnonzero(self.degrees)

    def among_linked(self) -> sparse.csr_array:
        if len(self.linked) == len(self.nodes):
            return self.adjacency
        return self.adjacency[self.linked][:, self.linked]

    def remarks(self) -> list[str]:
        """Say, in a sentence each, what is irregular in the graph and what is done about it."""
        isolated = len(self.nodes) - len(self.linked)
        _, component = connected_components(self.adjacency, directed=False)
        sizes = np.bincount(component)
        n_components = int((sizes > 1).sum())
        remarks = edge_remarks(self.n_repeats, self.n_self_loops)
        if isolated:
            remarks.append(f"{counted(isolated, 'isolated node')} cannot be placed by links.")
        if n_components > 1:
            remarks.append(
                f"The linked nodes form {n_components:,} components, fitted together; "
                f"the largest has {sizes.max():,} nodes."
            )
        return remarks


@dataclass(frozen=True)
class EdgeList:
    """Edges as they were given. Sources and targets are indices into `nodes`."""

    nodes: Sequence[Any]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    directed: bool
    times: Any = None  # one value per edge

    def __post_init__(self) -> None:
        bad = np.flatnonzero(~np.isfinite(self.weights) | (self.weights < 0))
        if len(bad):
            weight = self.weights[bad[0]]
            source, target = self.nodes[self.sources[bad[0]]], self.nodes[self.targets[bad[0]]]
            kind = "a negative weight" if weight < 0 else "a weight that is not a finite number"
            raise TopicdriftError(
                f"The edge from {source!r} to {target!r} has {kind} ({weight:g}). "
                "Weights count contacts, so they must be zero or more."
            )
        if not ((self.sources != self.targets) & (self.weights > 0)).any():
            raise TopicdriftError("The graph is empty: it has no edges between different nodes.")

    def network(self, chosen: np.ndarray | slice = slice(None)) -> Network:
        """Add up the chosen edges, leaving out self-loops and edges of weight zero."""
        sources, targets, weights = self.sources[chosen], self.targets[chosen], self.weights[chosen]
        loops = sources == targets
        kept = ~loops & (weights > 0)
        ends = sources[kept].astype(np.int32), targets[kept].astype(np.int32)
        adjacency = sparse.csr_array((weights[kept], ends), shape=(len(self.nodes),) * 2)
        if not self.directed:
            adjacency = adjacency + adjacency.T
        n_repeats = int(kept.sum()) - adjacency.nnz // (1 if self.directed else 2)
        return Network(self.nodes, adjacency, self.directed, n_repeats, int(loops.sum()))


def edge_remarks(n_repeats: int, n_self_loops: int) -> list[str]:
    remarks = []
    if n_repeats:
        remarks.append(f"Added the weight of {counted(n_repeats, 'repeated edge')} to the first.")
    if n_self_loops:
        remarks.append(f"Left out {counted(n_self_loops, 'self-loop')}.")
    return remarks


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
