"""Hide some of a graph's links, and choose the non-links to set against them.

The unit is the dyad: two nodes, with all that passes between them. So neither a repeat of a
hidden link nor its reverse is left to give it away.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicdrift.graph.network import Network
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.phrases import counted

_FEWEST_LINKED = 10
# Beyond these numbers, in all and for each hidden dyad, more empty ones add next to no precision.
_ENOUGH_EMPTY, _EMPTY_PER_HIDDEN = 100_000, 5


@dataclass(frozen=True)
class Holdout:
    """The graph that the models see, and the pairs that they are asked about."""

    training: Network
    share: float  # of the linked dyads, that were hidden
    sources: np.ndarray
    targets: np.ndarray
    linked: np.ndarray  # pair -> whether the whole graph has that link
    weights: np.ndarray  # pair -> how many it stands for, were `share` of all dyads held out
    dyads: np.ndarray  # pair -> its dyad, numbered with the hidden ones first
    n_hidden: int


def hold_out(network: Network, share: float, rng: np.random.Generator) -> Holdout:
    """Hide `share` of the linked dyads.

    Hiding an empty dyad changes nothing that a model sees. So all of them are asked about, or a
    large sample, and are weighted to count as the same share.
    """
    n_nodes, edges = len(network.nodes), network.adjacency.tocoo()
    keys = _keys(edges.row, edges.col)
    present = np.unique(keys)
    n_empty = n_nodes * (n_nodes - 1) // 2 - len(present)
    if len(present) < _FEWEST_LINKED:
        raise TopicdriftError(
            f"The graph links {counted(len(present), 'pair')} of nodes, which is too few to hold "
            f"some out. It takes at least {_FEWEST_LINKED}."
        )
    hidden = rng.choice(present, max(round(share * len(present)), 2), replace=False)
    n_asked = min(n_empty, max(_ENOUGH_EMPTY, _EMPTY_PER_HIDDEN * len(hidden)))
    ranks = np.sort(rng.choice(n_empty, n_asked, replace=False))
    # The r-th empty dyad comes after r empty ones and all the linked ones among them.
    empty = ranks + np.searchsorted(present - np.arange(len(present)), ranks, side="right")
    share = len(hidden) / len(present)

    sources, targets = _nodes(np.concatenate([hidden, empty]), n_nodes)
    dyads = np.arange(len(sources))
    if network.directed:
        sources, targets = np.append(sources, targets), np.append(targets, sources)
        dyads = np.tile(dyads, 2)
    linked = network.adjacency[sources, targets] > 0
    if (~linked).sum() < 2:
        raise TopicdriftError(
            "Next to every pair of nodes is linked, so there are no non-links to tell the links "
            "from. If the weights are similarities, keep only the strong ones."
        )
    weights = np.where(dyads < len(hidden), 1.0, share * n_empty / max(n_asked, 1))
    kept = ~np.isin(keys, hidden)
    left = sparse.csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), edges.shape)
    training = Network(network.nodes, left, network.directed)
    return Holdout(training, share, sources, targets, linked, weights, dyads, len(hidden))


def _keys(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Number the dyads 01, 02, 12, 03 and so on from zero."""
    later = np.maximum(sources, targets).astype(np.int64)
    return later * (later - 1) // 2 + np.minimum(sources, targets)


def _nodes(keys: np.ndarray, n_nodes: int) -> tuple[np.ndarray, np.ndarray]:
    firsts = np.arange(n_nodes, dtype=np.int64) * np.arange(-1, n_nodes - 1) // 2
    later = np.searchsorted(firsts, keys, side="right") - 1
    return keys - firsts[later], later
