"""The baseline: shared neighbours, the less connected ones counting more (Adamic and Adar 2003)."""

import numpy as np

from topicdrift.graph.network import Network

_NEIGHBOURS_AT_ONCE = 2_000_000


def adamic_adar(network: Network, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Sum 1 / log degree over each pair's shared neighbours, whatever direction and weight."""
    near = (network.adjacency + network.adjacency.T) > 0
    near.sum_duplicates()  # Sorts the rows, so that entries are found by bisection.
    degrees = np.diff(near.indptr)
    worth = 1 / np.log(np.maximum(degrees, 2))
    # Going through the shorter list of neighbours keeps hubs cheap.
    turned = degrees[sources] > degrees[targets]
    fewer, more = np.where(turned, targets, sources), np.where(turned, sources, targets)
    batches = np.cumsum(degrees[fewer]) // _NEIGHBOURS_AT_ONCE
    scores = np.zeros(len(sources))
    for batch in np.split(np.arange(len(sources)), np.flatnonzero(np.diff(batches)) + 1):
        pairs, neighbours = near[fewer[batch]].tocoo().coords
        if len(pairs):
            shared = near[more[batch][pairs], neighbours]
            scores[batch] = np.bincount(pairs, shared * worth[neighbours], len(batch))
    # Equal sums must tie, in whichever order they were added.
    return scores.round(10)
