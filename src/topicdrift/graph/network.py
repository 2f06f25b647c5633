"""A graph as the models see it: named nodes and one sparse matrix, whatever it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted

# Fitted weights have at most this variance / mean², and none exceeds this multiple of the mean.
_MOST_SPREAD, _HEAVIEST = 0.5, 3.5
# Degrees and densities are sums and ratios of weights, and must stay within a float's range.
_LARGEST_TOTAL, _SMALLEST_UNIT = 1e300, 1e-290
MOST_DECLARED_NODES = 100_000_000  # A larger number in a heading is damage, and would fill memory.


@dataclass(frozen=True)
class Network:
    """Edges between distinct nodes, with repeats added up, and a count of what was tidied."""

    nodes: Sequence[Any]
    adjacency: sparse.csr_array  # source x target; symmetric when undirected
    directed: bool
    n_repeats: int = 0
    n_self_loops: int = 0
    n_weightless: int = 0
    n_negative: int = 0
    n_unknown: int = 0
    sides: np.ndarray | None = None  # in a two-mode graph, marks the nodes of the second kind

    @property
    def n_edges(self) -> int:
        return int(self.adjacency.nnz) // (1 if self.directed else 2)

    @cached_property
    def senders(self) -> np.ndarray | None:
        """In a two-mode graph whose edges all leave one side, mark that side."""
        if self.sides is None or not self.directed:
            return None
        sending = np.unique(self.sides[np.diff(self.adjacency.indptr) > 0])
        return self.sides == sending[0] if len(sending) == 1 else None

    @cached_property
    def degrees(self) -> np.ndarray:
        """The total weight at each node, arriving or leaving."""
        leaving = self.adjacency.sum(axis=1)
        return leaving + self.adjacency.sum(axis=0) if self.directed else leaving

    @cached_property
    def linked(self) -> np.ndarray:
        """The indices of the nodes that have an edge."""
        return np.flatnonzero(self.degrees)

    @cached_property
    def evidence(self) -> sparse.csr_array:
        """The adjacency matrix as the models fit it, in which the unit of weight plays no part.

        Contacts come in bursts, so weights are overdispersed. Very uneven ones are damped by a
        power transform, or the heaviest edges would each get a block.
        """
        matrix = self.adjacency
        weights = next(
            w for w in _flattened(matrix.data) if w.var() <= _MOST_SPREAD * w.mean() ** 2
        )
        weights = np.clip(weights, 1e-9, _HEAVIEST * weights.mean())
        return sparse.csr_array((weights, matrix.indices, matrix.indptr), shape=matrix.shape)

    @property
    def damped(self) -> bool:
        given, fitted = self.adjacency.data, self.evidence.data
        return not np.allclose(given / given.max(), fitted)

    def among_linked(self, matrix: sparse.csr_array) -> sparse.csr_array:
        """Drop the rows and columns of the isolated nodes."""
        everyone = len(self.linked) == len(self.nodes)
        return matrix if everyone else matrix[self.linked][:, self.linked]

    def component_sizes(self) -> np.ndarray:
        """The number of nodes in each weakly connected component that has an edge."""
        sizes = np.bincount(connected_components(self.adjacency, directed=False)[1])
        return sizes[sizes > 1]

    def observations(self, dispersion: float) -> sparse.csr_array:
        """The edges without direction, in units that vary as Poisson counts do."""
        matrix = self.evidence
        return (matrix + matrix.T if self.directed else matrix) / dispersion

    def notices(self) -> list[str]:
        """Say, in a sentence each, what is irregular in the graph and what is done about it."""
        notices = edge_notices([self])
        if isolated := len(self.nodes) - len(self.linked):
            notices.append(f"{counted(isolated, 'isolated node')} cannot be placed by links.")
        if len(sizes := self.component_sizes()) > 1:
            notices.append(
                f"The linked nodes form {len(sizes):,} components, fitted together; "
                f"the largest has {sizes.max():,} nodes."
            )
        return notices


@dataclass(frozen=True)
class EdgeList:
    """Edges as they were given. Sources and targets are indices into `nodes`."""

    nodes: Sequence[Any]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray  # Only a positive one is a link. NaN says that the tie is not known.
    directed: bool
    times: Any = None  # one value per edge
    sides: np.ndarray | None = None  # as in `Network`
    names_isolates: bool = True  # A plain list of edges cannot.

    def __post_init__(self) -> None:
        if (infinite := np.isinf(self.weights)).any():
            raise TopicdriftError(
                f"The edge {self.first(infinite)} has a weight that is not a finite number."
            )
        weights = self.weights[self.sources != self.targets]
        if not (weights > 0).any():
            raise TopicdriftError(
                "The graph is empty: it has no edges between different nodes."
                + " A tie that is negative or missing is no link." * bool(weights.any())
            )
        self._check_scale(weights[weights > 0])

    def first(self, marked: np.ndarray) -> str:
        """Name the first of the marked edges, for a message."""
        source, target = (self.nodes[end[marked.argmax()]] for end in (self.sources, self.targets))
        return f"from {source!r:.60} to {target!r:.60}"

    @staticmethod
    def _check_scale(weights: np.ndarray) -> None:
        heaviest = float(weights.max())
        if heaviest * float((weights / heaviest).sum()) > _LARGEST_TOTAL:
            raise TopicdriftError(
                f"The weights are too large to add up: the heaviest is {heaviest:g}, and their sum "
                f"may be at most {_LARGEST_TOTAL:g}. Divide them all by one number, which does not "
                "change the blocks."
            )
        if heaviest < _SMALLEST_UNIT:
            raise TopicdriftError(
                f"The weights are too small to compute with: the heaviest is {heaviest:g}, and "
                f"must be at least {_SMALLEST_UNIT:g}. Multiply them all by one number, which does "
                "not change the blocks."
            )

    def network(self, chosen: np.ndarray | slice = slice(None)) -> Network:
        """Add up the chosen edges, leaving out self-loops and the ties that are no links."""
        sources, targets, weights = self.sources[chosen], self.targets[chosen], self.weights[chosen]
        loops = sources == targets
        kept = ~loops & (weights > 0)
        ends = sources[kept].astype(np.int32), targets[kept].astype(np.int32)
        adjacency = sparse.csr_array((weights[kept], ends), shape=(len(self.nodes),) * 2)
        if not self.directed:
            adjacency = adjacency + adjacency.T
        n_repeats = int(kept.sum()) - adjacency.nnz // (1 if self.directed else 2)
        others = weights[~loops]
        n_loops, n_weightless, n_negative, n_unknown = (
            int(marked.sum()) for marked in (loops, others == 0, others < 0, np.isnan(others))
        )
        counts = n_loops, n_weightless, n_negative, n_unknown
        return Network(self.nodes, adjacency, self.directed, n_repeats, *counts, sides=self.sides)

    def links(self) -> tuple[Network, list[str]]:
        """Give each linked pair a weight of 1, and say what else the graph had."""
        if (unknown := np.isnan(self.weights) & (self.sources != self.targets)).any():
            raise TopicdriftError(
                f"The tie {self.first(unknown)} is missing (NA, NaN or the like), and this model "
                "would take it as evidence of no link. If there is none, write 0; or else take "
                "the nodes with missing ties out of the graph."
            )
        network = self.network()
        repeats = [f"Left out {counted(network.n_repeats, 'repeated edge')}."]
        notices = repeats * bool(network.n_repeats) + _left_out([network])
        if (self.weights[(self.sources != self.targets) & (self.weights > 0)] != 1).any():
            notices.append(
                "Set the weights aside: this model sees only whether two nodes are linked."
            )
        return replace(network, adjacency=network.adjacency.sign()), notices


def _flattened(weights: np.ndarray) -> Iterator[np.ndarray]:
    """Yield ever smaller powers of the weights, as shares of the heaviest."""
    relative = weights / weights.max()
    for power in np.arange(20, 0, -1) / 20:
        yield relative**power
    # Only weights dozens of orders of magnitude apart get here, and their ratios may underflow.
    logs = np.log(weights) - np.log(weights.max())
    for power in 0.05 * 0.8 ** np.arange(1, 40):
        yield np.exp(power * logs)


def edge_notices(networks: Sequence[Network]) -> list[str]:
    notices = []
    if n_repeats := sum(network.n_repeats for network in networks):
        notices.append(f"Counted {counted(n_repeats, 'repeated edge')} as extra weight.")
    notices += _left_out(networks)
    if any(network.n_edges and network.damped for network in networks):
        notices.append("Damped the heaviest edges for the fit; densities use the weights as given.")
    return notices


def _left_out(networks: Sequence[Network]) -> list[str]:
    notices = []
    if n_self_loops := sum(network.n_self_loops for network in networks):
        notices.append(f"Left out {counted(n_self_loops, 'self-loop')}.")
    if n_weightless := sum(network.n_weightless for network in networks):
        notices.append(f"Left out {counted(n_weightless, 'edge')} of weight zero.")
    if n_negative := sum(network.n_negative for network in networks):
        notices.append(f"Left out {counted(n_negative, 'negative tie')}, but kept the nodes.")
    if n_unknown := sum(network.n_unknown for network in networks):
        notices.append(f"Left out {counted(n_unknown, 'tie')} whose value is missing.")
    return notices
