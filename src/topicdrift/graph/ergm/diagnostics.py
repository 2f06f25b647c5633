"""Tell whether chains have mixed and whether a model is degenerate, and word the refusals.

A degenerate model puts its weight on graphs that are unlike the observed one. Chains of n draws in
all, with autocorrelations ρ_t, have the effective sample size n / (1 + 2 Σ_t ρ_t).

References
----------
- Handcock (2003). Assessing degeneracy in statistical models of social networks. Working paper 39,
  Center for Statistics and the Social Sciences, University of Washington.
- Geyer (1992). Practical Markov chain Monte Carlo. Statistical Science 7.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft
from scipy.special import entr

from topicdrift.graph.ergm.sampler import DISTANCE, MATCH, MUTUAL, PARTNERS, SUM, TRIANGLES
from topicdrift.graph.ergm.terms import Design
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import in_prose

_DENSITIES = np.geomspace(1e-3, 1, 61)
_GROUPS_TRIED = 3

_MOST_NAMED = 6
_AT_A_BOUND = (
    "The graph has as few or as many of something as it could, as when a category has no edges or "
    "there is no triangle. Leave that term out, or merge rare categories."
)


def effective_sizes(series: np.ndarray) -> np.ndarray:
    """For chains x draws x series, the effective size of each series, which must vary.

    The chains are split in half, so that drift within one counts as disagreement between two.
    The autocorrelations are summed by Geyer's initial monotone sequence.
    """
    n_chains, n_draws, n_series = series.shape
    length = n_draws // 2
    halves = series[:, n_draws - 2 * length :].reshape(2 * n_chains, length, n_series)
    means = halves.mean(axis=1, keepdims=True)
    padded = fft.next_fast_len(2 * length, real=True)
    power = (abs(fft.rfft(halves - means, padded, axis=1)) ** 2).mean(axis=0)
    within = fft.irfft(power, padded, axis=0)[: length // 2 * 2] / length
    between = means.var(axis=0, ddof=1)
    correlations = (within + between - within[0] / length) / (within[0] + between)
    correlations[0] = 1
    pairs = np.minimum.accumulate(correlations[0::2] + correlations[1::2], axis=0).clip(0)
    return 2 * n_chains * length / np.maximum(2 * pairs.sum(axis=0) - 1, 1)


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
    # No edge lies within one of the `parts`. Each kind of node has a number, and possible partners.
    parts, reach = [], [(size, size - 1)]
    if design.sides is not None:
        parts = [nodes[design.sides[nodes] == side] for side in (False, True)]
        reach = [(len(part), size - len(part)) for part in parts]
    pairs, thirds = sum(number * partners for number, partners in reach) / 2, max(size - 2, 0)
    means = []
    for kind, values in zip(design.kinds, design.values.T, strict=True):
        if kind in (SUM, MATCH, DISTANCE):
            within = sum(_over_pairs(kind, values[part]) for part in parts)
            means.append(ways * density * (_over_pairs(kind, values[nodes]) - within))
        elif kind == MUTUAL:
            means.append(pairs * density**2)
        elif kind == TRIANGLES:
            means.append(ways**3 * pairs * thirds / 3 * density**3)
        elif kind == PARTNERS:
            means.append(ways * pairs * density * _damped(thirds, density**2, values[1]))
        else:
            means.append(
                np.sum([n * _damped(most, density, values[1]) for n, most in reach], axis=0)
            )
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


def collinear_error(names: Sequence[str], direction: np.ndarray) -> TopicdriftError:
    involved = [names[column] for column in _involved(direction)]
    if len(involved) == 1:
        return TopicdriftError(
            f"The term {involved[0]} is constant: it is the same for every graph on these nodes, "
            "so it has no estimate. Leave it out."
        )
    return TopicdriftError(
        f"The terms {_listed(involved)} are collinear: one follows from the rest, so their effects "
        "cannot be told apart. Leave one out. If an attribute hardly varies around a large mean, "
        "subtract that."
    )


def infinite_error(
    names: Sequence[str], direction: np.ndarray, cause: str = _AT_A_BOUND
) -> TopicdriftError:
    moving = [
        f"{names[column]} {'rises' if direction[column] > 0 else 'falls'}"
        for column in _involved(direction)
    ]
    return TopicdriftError(
        f"The estimate is infinite: the likelihood grows without end as {_listed(moving)}. {cause}"
    )


def degenerate_error(names: Sequence[str], symptom: str) -> TopicdriftError:
    return TopicdriftError(
        f"The model is degenerate: near the coefficients that match this graph, {symptom}. "
        f"{_remedy(names)}"
    )


def unmixed_error(
    names: Sequence[str], n_sweeps: int, effective_size: float, max_sweeps: int
) -> TopicdriftError:
    return TopicdriftError(
        f"The chains have not mixed: their last {n_sweeps:,} sweeps have an effective sample size "
        f"of about {effective_size:,.0f}, too small to finish within {max_sweeps:,} sweeps. Raise "
        f"max_sweeps (--max-sweeps), unless the model is close to degenerate. {_remedy(names)}"
    )


def _remedy(names: Sequence[str]) -> str:
    if "triangles" in names:
        return "Try gwesp(0.25) in place of triangles."
    return "Try a smaller decay, or attributes that explain who links to whom."


def _involved(direction: np.ndarray) -> np.ndarray:
    return np.flatnonzero(abs(direction) > 1e-3 * abs(direction).max())


def _listed(items: list[str]) -> str:
    if len(items) > _MOST_NAMED:
        items = [*items[: _MOST_NAMED - 1], f"{len(items) - _MOST_NAMED + 1} more"]
    return in_prose(items)
