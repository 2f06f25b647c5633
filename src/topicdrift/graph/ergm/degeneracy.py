"""Signs that a model puts its weight on graphs that are unlike the observed one."""

import numpy as np
from scipy.special import entr

from topicdrift.graph.ergm.design import Design
from topicdrift.graph.ergm.toggles import DISTANCE, MATCH, MUTUAL, PARTNERS, SUM, TRIANGLES

_DENSITIES = np.geomspace(1e-3, 1, 61)
_GROUPS_TRIED = 3


def two_modes(n_edges: np.ndarray, observed: int | None = None) -> tuple[int, int] | None:
    """The typical numbers of edges on either side of a deep valley in the draws, if any.

    A shallow one is enough if the draws centre on an `observed` number that is rare among them.
    """
    n_edges = n_edges.ravel().astype(np.int64)
    least = n_edges.min()
    width = int(max(2, np.sqrt(np.median(n_edges)), np.ptp(n_edges) / 16))
    heights = np.bincount((n_edges - least) // width)
    banks = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    deep = (10 * heights < banks) & (banks > 0.005 * len(n_edges))
    if observed is not None and least <= observed <= n_edges.max():
        rare = 2 * heights[(observed - least) // width] < heights.max()
        deep |= rare & (2 * heights < banks) & (banks > 0.02 * len(n_edges))
    valleys = np.flatnonzero(deep)
    if not len(valleys):
        return None
    lower = n_edges < least + valleys[heights[valleys].argmin()] * width
    return int(np.median(n_edges[lower])), int(np.median(n_edges[~lower]))


class DenseGraphs:
    """Random graphs of several densities, on all nodes or within a large group.

    A chain may stay near the observed graph for ever, although such graphs have nearly all the
    weight. Their mean log weight plus their entropy is a lower bound of the normalising constant.
    """

    def __init__(self, design: Design) -> None:
        groups = [
            np.flatnonzero(codes == code)
            for codes in design.groupings
            for code in np.argsort(-np.bincount(codes), kind="stable")[:_GROUPS_TRIED]
        ]
        means, entropies = zip(*(_random_graphs(design, nodes) for nodes in groups), strict=True)
        self._means, self._entropies = np.vstack(means), np.concatenate(entropies)

    def most_log_likelihood(self, coef: np.ndarray, statistics: np.ndarray) -> float:
        """An upper bound, for the graph that has these statistics."""
        return float(coef @ statistics - (self._means @ coef + self._entropies).max())


def _random_graphs(design: Design, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean statistics and the entropy at each density, with edges among `nodes` only."""
    size, density, ways = float(len(nodes)), _DENSITIES, 1 + design.directed
    pairs, thirds = size * (size - 1) / 2, max(size - 2, 0)
    means = []
    for kind, values in zip(design.kinds, design.values.T, strict=True):
        if kind in (SUM, MATCH, DISTANCE):
            means.append(ways * density * _over_pairs(kind, values[nodes]))
        elif kind == MUTUAL:
            means.append(pairs * density**2)
        elif kind == TRIANGLES:
            means.append(ways**3 * pairs * thirds / 3 * density**3)
        elif kind == PARTNERS:
            means.append(ways * pairs * density * _damped(thirds, density**2, values[1]))
        else:
            means.append(size * _damped(size - 1, density, values[1]))
    return np.column_stack(means), ways * pairs * (entr(density) + entr(1 - density))


def _over_pairs(kind: int, values: np.ndarray) -> float:
    """The sum of what an edge adds, over all pairs of nodes."""
    if kind == SUM:
        return float((len(values) - 1) * values.sum())
    if kind == DISTANCE:
        return float(np.sort(values) @ (2 * np.arange(len(values)) - len(values) + 1))
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return float(sizes @ (sizes - 1) / 2)


def _damped(trials: float, chance: np.ndarray, ratio: float) -> np.ndarray:
    """The mean of 1 + ratio + ... + ratio**(k - 1) for a binomial k."""
    loss = np.clip(1 - ratio, 1e-16, 1 - 1e-16)
    return -np.expm1(trials * np.log1p(-chance * loss)) / loss
