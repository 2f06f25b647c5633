"""Communities of a weighted graph under the constant Potts model, by the multilevel Louvain method.

The partition maximises Σ_c (weight within c − γ × pairs in c), so that a community's mean weight of
a pair is at least the resolution γ, however large the graph is. Nodes move between communities,
which then become the nodes of the next level. On the way back each level's nodes move again.

References
----------
Traag, Van Dooren and Nesterov (2011). Narrow scope for resolution-limit-free community detection.
Physical Review E 84.
Rotta and Noack (2011). Multilevel local search algorithms for modularity clustering. ACM Journal of
Experimental Algorithmics 16.
"""

# igraph and leidenalg have this, but are under the GPL and hold the interpreter's lock.

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import Csr, kernel_arrays, sum_rows
from topicdrift.runtime.compile import kernel

_MOST_SWEEPS = 10  # at one level; the last few move almost nothing


def communities(
    graph: sparse.csr_matrix,
    resolution: float,
    rng: np.random.Generator,
    sizes: np.ndarray | None = None,
) -> np.ndarray:
    """Return each node's community, from 0. `graph` is symmetric, and its nodes have `sizes`."""
    n_nodes = graph.shape[0]
    sizes = np.ones(n_nodes) if sizes is None else sizes

    def moved(labels: np.ndarray) -> np.ndarray:
        totals, order = np.bincount(labels, sizes, n_nodes), rng.permutation(n_nodes)
        scratch = np.zeros(n_nodes), np.zeros(n_nodes, np.int64), np.zeros(n_nodes, bool)
        _move(kernel_arrays(graph), sizes, resolution, order, labels, totals, scratch)
        return np.unique(labels, return_inverse=True)[1]

    labels = moved(np.arange(n_nodes))
    if (n_found := labels.max(initial=-1) + 1) == n_nodes:
        return labels
    joined = sum_rows(sum_rows(graph, labels, n_found).T, labels, n_found).T.tocsr()
    coarse = communities(joined, resolution, rng, np.bincount(labels, sizes))
    return moved(coarse[labels])


@kernel
def _move(
    graph: Csr,
    sizes: np.ndarray,
    resolution: float,
    order: np.ndarray,
    labels: np.ndarray,
    totals: np.ndarray,  # by community: its nodes' sizes
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    starts, ends, weights = graph
    # By community, a node's weight to it; the communities with any; and by node, whether no
    # neighbour has moved elsewhere since its last turn.
    ties, adjacent, settled = scratch
    for _ in range(_MOST_SWEEPS):
        n_moved = n_skipped = 0
        for node in order:
            if settled[node]:
                n_skipped += 1
                continue
            settled[node] = True
            n_adjacent, home, cost = 0, labels[node], resolution * sizes[node]
            for edge in range(starts[node], starts[node + 1]):
                if ends[edge] != node:
                    adjacent[n_adjacent] = community = labels[ends[edge]]
                    n_adjacent += ties[community] == 0
                    ties[community] += weights[edge]
            totals[home] -= sizes[node]
            best, most = home, ties[home] - cost * totals[home]
            for at in range(n_adjacent):
                community = adjacent[at]
                gain, ties[community] = ties[community] - cost * totals[community], 0
                if gain > most + 1e-9:
                    best, most = community, gain
            labels[node] = best
            totals[best] += sizes[node]
            if best != home:
                n_moved += 1
                for edge in range(starts[node], starts[node + 1]):
                    settled[ends[edge]] &= labels[ends[edge]] == best
        if n_moved == 0:
            if n_skipped == 0:
                break
            # A community that has shrunk or grown may matter to nodes that are not beside the move.
            for node in order:
                settled[node] = False
