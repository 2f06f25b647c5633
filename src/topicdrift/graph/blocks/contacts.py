"""Edges as single contacts, each end of which takes a role: what the two samplers sweep over."""

import numpy as np

from topicdrift.graph.partitions.links import Links
from topicdrift.runtime.compile import kernel

_WORK = 3_000_000_000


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
