"""The gradient of the log-likelihood: exact over the links, and sampled over all pairs.

With y_ij the links and p_ij their probabilities, the gradient in node i's position is

    Σ_j (p_ij − y_ij + p_ji − y_ji) (z_i − z_j) / ‖z_i − z_j‖

The sum of the p is estimated by stratified sampling, as in the case-control likelihood. The nodes
are ordered by a k-d tree, and cut into groups of neighbours. For each group the whole order is
divided into strata, which are finest where links from the group are likeliest. One node is drawn
from each stratum, with probability proportional to size, and weighted by the inverse of that
probability. The sum is unbiased however the strata were chosen.

References
----------
- Raftery, Niu, Hoff and Yeung (2012). Fast inference for the latent space network model using a
  case-control approximate likelihood. Journal of Computational and Graphical Statistics 21.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from topicdrift.runtime.compile import kernel, reduction, subroutine
from topicdrift.runtime.tasks import Workers
from topicdrift.static.kernels.random import STEP, scramble

_GROUP_SIZE, _N_STRATA = 16, 128

_GROUPS_IN_A_TASK = 256
_MOST_EFFECT = 18  # Odds must stay within single precision.
_NEAREST, _FARTHEST = np.float32(1e-8), np.float32(80)
_ZERO, _ONE = np.float32(0), np.float32(1)


class Strata(NamedTuple):
    order: np.ndarray  # place -> node, with near nodes together
    places: np.ndarray  # node -> place
    groups: np.ndarray  # group -> its first place, and then the end
    frame: np.ndarray  # sampling unit -> place. A node is drawn by drawing one of its units.
    n_units: np.ndarray  # place -> its number of units, which grows with the degree
    spans: np.ndarray  # group x stratum -> its first unit, and its number of them


def stratify(points: np.ndarray, degrees: np.ndarray) -> Strata:
    order = KDTree(points, leafsize=1, compact_nodes=False).indices
    places = np.zeros_like(order)
    places[order] = np.arange(len(order))
    n_units = np.ceil(2 * degrees[order] / degrees.mean()).astype(np.int32)
    frame = np.repeat(np.arange(len(order), dtype=np.int32), n_units)
    units_before = np.append(0, np.cumsum(n_units))
    levels = _halvings(len(points))
    # The boxes of the tree are numbered from 0, and the halves of box b are 2b + 1 and 2b + 2.
    firsts, ends = (np.concatenate([cuts[part] for cuts in levels]) for part in np.s_[:-1, 1:])
    ordered = points[order]
    low, high = (
        np.concatenate([extreme.reduceat(ordered, cuts[:-1]) for cuts in levels])
        for extreme in (np.minimum, np.maximum)
    )
    box_units = units_before[ends] - units_before[firsts]
    log_masses = np.where(ends - firsts > 1, np.log(np.maximum(box_units, 1)), -np.inf)
    groups = next(cuts for cuts in levels if np.diff(cuts).max() <= _GROUP_SIZE)
    boxes = np.zeros((len(groups) - 1, min(_N_STRATA, len(points))), np.int64)
    _divide(low, high, log_masses, boxes)
    spans = np.stack([units_before[firsts][boxes], box_units[boxes]], axis=2).astype(np.int32)
    return Strata(order, places, groups, frame, n_units, spans)


def _halvings(n: int) -> list[np.ndarray]:
    """The cuts of each level of the tree, down to single nodes."""
    levels = [np.array([0, n])]
    while np.diff(cuts := levels[-1]).max() > 1:
        levels.append(np.sort(np.append(cuts, (cuts[:-1] + cuts[1:]) // 2)))
    return levels


@kernel
def _divide(low: np.ndarray, high: np.ndarray, log_masses: np.ndarray, boxes: np.ndarray) -> None:
    """Fill each group's row of `boxes`, by halving the box that could hold most of its links."""
    n_groups, n_strata = boxes.shape
    bounds = np.zeros(n_strata)
    for group in range(n_groups):
        home = n_groups - 1 + group
        for new in range(1, n_strata):
            best, most = 0, bounds[0]
            for stratum in range(1, new):
                if bounds[stratum] > most:
                    best, most = stratum, bounds[stratum]
            parent = boxes[group, best]
            for half in range(2):
                box, squared = 2 * parent + 1 + half, 0.0
                for k in range(low.shape[1]):
                    gap = max(low[box, k] - high[home, k], low[home, k] - high[box, k])
                    squared += gap * gap if gap > 0 else 0.0
                stratum = new if half else best
                boxes[group, stratum], bounds[stratum] = box, log_masses[box] - np.sqrt(squared)


class Links(NamedTuple):
    """A graph without isolated nodes. An undirected edge is two *arcs*, of half a share each."""

    arcs: tuple[np.ndarray, np.ndarray]  # sources and targets
    contacts: sparse.csr_array  # the arcs between each pair, either way
    degrees: np.ndarray  # node x 2 -> arcs out and in; one column if undirected
    share: float

    @classmethod
    def of(cls, adjacency: sparse.csr_array, directed: bool) -> "Links":
        both = adjacency + adjacency.T
        both.sort_indices()
        layout = both.indices.astype(np.int32), both.indptr.astype(np.int32)
        sides = np.column_stack([adjacency.sum(axis=1), adjacency.sum(axis=0)][: 1 + directed])
        contacts = sparse.csr_array((both.data.astype(np.float32), *layout), both.shape)
        return cls(adjacency.nonzero(), contacts, sides.astype(np.float32), 1 if directed else 0.5)

    @property
    def n_arcs(self) -> int:
        return len(self.arcs[0])


class GradientSums(NamedTuple):
    """Sums over the arcs that each node has or could have."""

    on_points: np.ndarray  # node x dimension -> the gradient
    expected: np.ndarray  # node x 2 -> arcs out and in
    expected_length: float  # of all arcs together
    observed_length: float


def gradient_sums(
    points: np.ndarray, effects: np.ndarray, links: Links, strata: Strata, seed: int, pool: Workers
) -> GradientSums:
    """`points` and `effects` are in single precision. `effects` has one column or two."""
    (n, n_dimensions), groups = points.shape, strata.groups
    ordered = points.take(strata.order, axis=0)
    odds = np.exp(np.clip(effects.take(strata.order, axis=0), -_MOST_EFFECT, _MOST_EFFECT))
    over_pairs, over_links = (np.zeros((n, n_dimensions + more), np.float32) for more in (3, 1))
    lists = links.contacts.indptr, links.contacts.indices, links.contacts.data
    design = groups, strata.frame, strata.n_units, strata.spans

    def fill(first: int) -> None:
        end = min(first + _GROUPS_IN_A_TASK, len(strata.spans))
        _sum_pairs(first, end, seed, ordered, odds, *design, over_pairs)
        _sum_links(groups[first], groups[end], points, *lists, over_links)

    if len(strata.spans) <= _GROUPS_IN_A_TASK:
        fill(0)
    else:
        list(pool.map(fill, [(at,) for at in range(0, len(strata.spans), _GROUPS_IN_A_TASK)]))
    over_pairs = over_pairs.take(strata.places, axis=0)
    lengths = (float(sums[:, -1].sum(dtype=float)) / 2 for sums in (over_pairs, over_links))
    return GradientSums(over_pairs[:, :-3] - over_links[:, :-1], over_pairs[:, -3:-1], *lengths)


@kernel
def _sum_pairs(
    first: int,
    end: int,
    seed: int,
    points: np.ndarray,
    odds: np.ndarray,
    groups: np.ndarray,
    frame: np.ndarray,
    n_units: np.ndarray,
    spans: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill these groups' rows of `sums`: repulsion on each axis, arcs out and in, and length.

    Nodes are numbered by their places in the order. A group shares one draw from each stratum.
    """
    n_dimensions, n_strata = points.shape[1], spans.shape[1]
    partners = np.zeros(n_strata, np.int32)
    sampled = np.zeros((n_dimensions + 3, n_strata), np.float32)
    scratch = np.zeros((4, n_strata), np.float32)
    weights, sending, receiving = sampled[-3], sampled[-2], sampled[-1]
    squares, outs, ins, repulsions = scratch[0], scratch[1], scratch[2], scratch[3]
    for group in range(first, end):
        for at in range(n_strata):
            bits = scramble(np.uint64(seed + group * n_strata + at) * STEP) >> np.uint64(33)
            unit = spans[group, at, 0] + (np.int64(bits) * spans[group, at, 1] >> 31)
            partners[at] = frame[unit]
        for at in range(n_strata):
            partner = np.uint32(partners[at])
            weights[at] = spans[group, at, 1] / n_units[partner]
            sending[at], receiving[at] = odds[partner, 0], odds[partner, -1]
        for k in range(n_dimensions):
            for at in range(n_strata):
                sampled[k, at] = points[np.uint32(partners[at]), k]
        for node in range(groups[group], groups[group + 1]):
            for at in range(n_strata):
                squares[at] = _NEAREST
            for k in range(n_dimensions):
                coordinate = points[node, k]
                for at in range(n_strata):
                    squares[at] += (coordinate - sampled[k, at]) * (coordinate - sampled[k, at])
            sends, receives = odds[node, 0], odds[node, -1]
            for at in range(n_strata):
                distance = np.sqrt(squares[at])
                against = _exponential(distance)
                weight = weights[at] if partners[at] != node else _ZERO
                out, back = sends * receiving[at], receives * sending[at]
                out, back = weight * out / (out + against), weight * back / (back + against)
                outs[at], ins[at], repulsions[at] = out, back, (out + back) / distance
            sums[node, -3], sums[node, -2], sums[node, -1] = _totals(scratch)
            for k in range(n_dimensions):
                sums[node, k] = _repulsion(repulsions, points[node, k], sampled, k)


@kernel
def _sum_links(
    first: int,
    end: int,
    points: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill these nodes' rows of `sums`: attraction on each axis, and the length of their arcs."""
    base, last = starts[first], starts[end]
    neighbours, counts = neighbours[base:last], counts[base:last]
    offsets = np.zeros((points.shape[1], last - base), np.float32)
    attractions, lengths = np.zeros(last - base, np.float32), np.zeros(last - base, np.float32)
    for k in range(points.shape[1]):
        for node in range(first, end):
            coordinate = points[node, k]
            for entry in range(np.uint32(starts[node] - base), np.uint32(starts[node + 1] - base)):
                offsets[k, entry] = coordinate - points[np.uint32(neighbours[entry]), k]
        for entry in range(len(lengths)):
            lengths[entry] += offsets[k, entry] * offsets[k, entry]
    for entry in range(len(lengths)):
        distance = np.sqrt(lengths[entry] + _NEAREST)
        attractions[entry], lengths[entry] = counts[entry] / distance, counts[entry] * distance
    for node in range(first, end):
        for k in range(points.shape[1]):
            attraction, length = _ZERO, _ZERO
            for entry in range(np.uint32(starts[node] - base), np.uint32(starts[node + 1] - base)):
                attraction += attractions[entry] * offsets[k, entry]
                length += lengths[entry]
            sums[node, k], sums[node, -1] = attraction, length


@subroutine
def _exponential(x: np.float32) -> np.float32:
    """A short series, squared five times. Unlike `exp`, this runs in vector registers."""
    x = (x if x < _FARTHEST else _FARTHEST) * np.float32(1 / 32)
    value = np.float32(1 / 24) + x * (np.float32(1 / 120) + x * np.float32(1 / 720))
    value = _ONE + x * (_ONE + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * value)))
    for _ in range(5):
        value *= value
    return value


@reduction
def _totals(scratch: np.ndarray) -> tuple[np.float32, np.float32, np.float32]:
    out, back, length = _ZERO, _ZERO, _ZERO
    for at in range(scratch.shape[1]):
        out += scratch[1, at]
        back += scratch[2, at]
        length += scratch[3, at] * scratch[0, at]
    return out, back, length


@reduction
def _repulsion(
    repulsions: np.ndarray, coordinate: np.float32, sampled: np.ndarray, k: int
) -> np.float32:
    total = _ZERO
    for at in range(len(repulsions)):
        total += repulsions[at] * (coordinate - sampled[k, at])
    return total
