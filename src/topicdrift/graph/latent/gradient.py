"""The gradient of the log-likelihood: exact over the links, and sampled over all pairs."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.graph.latent.strata import Strata
from topicdrift.runtime.compile import kernel, reduction
from topicdrift.runtime.tasks import Workers
from topicdrift.static.kernels.random import STEP, scramble

_GROUPS_IN_A_TASK = 256
_MOST_EFFECT = 18  # Odds must stay within single precision.
_NEAREST, _FARTHEST = np.float32(1e-8), np.float32(80)
_ZERO, _ONE = np.float32(0), np.float32(1)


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
        layout = (
            both.data.astype(np.float32),
            both.indices.astype(np.int32),
            both.indptr.astype(np.int32),
        )
        sides = np.column_stack([adjacency.sum(axis=1), adjacency.sum(axis=0)][: 1 + directed])
        contacts = sparse.csr_array(layout, both.shape)
        return cls(adjacency.nonzero(), contacts, sides.astype(np.float32), 1 if directed else 0.5)

    @property
    def n_arcs(self) -> int:
        return len(self.arcs[0])


class Forces(NamedTuple):
    """Sums over the arcs that each node has or could have."""

    on_points: np.ndarray  # node x dimension -> the gradient
    expected: np.ndarray  # node x 2 -> arcs out and in
    expected_length: float  # of all arcs together
    observed_length: float


def forces(
    points: np.ndarray, effects: np.ndarray, links: Links, strata: Strata, seed: int, pool: Workers
) -> Forces:
    """`points` and `effects` are in single precision. `effects` has one column or two."""
    (n, n_dimensions), groups = points.shape, strata.groups
    ordered = points.take(strata.order, axis=0)
    odds = np.exp(np.clip(effects.take(strata.order, axis=0), -_MOST_EFFECT, _MOST_EFFECT))
    over_pairs, over_links = (np.zeros((n, n_dimensions + more), np.float32) for more in (3, 1))
    lists = links.contacts.indptr, links.contacts.indices, links.contacts.data
    tickets = groups, strata.owners, strata.holdings, strata.spans

    def fill(first: int) -> None:
        end = min(first + _GROUPS_IN_A_TASK, len(strata.spans))
        _sum_pairs(first, end, seed, ordered, odds, *tickets, over_pairs)
        _sum_links(groups[first], groups[end], points, *lists, over_links)

    if len(strata.spans) <= _GROUPS_IN_A_TASK:
        fill(0)
    else:
        list(pool.map(fill, [(at,) for at in range(0, len(strata.spans), _GROUPS_IN_A_TASK)]))
    over_pairs = over_pairs.take(strata.places, axis=0)
    lengths = (float(sums[:, -1].sum(dtype=float)) / 2 for sums in (over_pairs, over_links))
    return Forces(over_pairs[:, :-3] - over_links[:, :-1], over_pairs[:, -3:-1], *lengths)


@kernel
def _sum_pairs(
    first: int,
    end: int,
    seed: int,
    points: np.ndarray,
    odds: np.ndarray,
    groups: np.ndarray,
    owners: np.ndarray,
    holdings: np.ndarray,
    spans: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill these groups' rows of `sums`: the push on each axis, arcs out and in, and length.

    Nodes are numbered by their places in the order. A group shares one draw from each stratum.
    """
    n_dimensions, n_strata = points.shape[1], spans.shape[1]
    partners = np.zeros(n_strata, np.int32)
    theirs = np.zeros((n_dimensions + 3, n_strata), np.float32)
    scratch = np.zeros((4, n_strata), np.float32)
    weights, sending, receiving = theirs[-3], theirs[-2], theirs[-1]
    squares, outs, ins, pushes = scratch[0], scratch[1], scratch[2], scratch[3]
    for group in range(first, end):
        for at in range(n_strata):
            bits = scramble(np.uint64(seed + group * n_strata + at) * STEP) >> np.uint64(33)
            ticket = spans[group, at, 0] + (np.int64(bits) * spans[group, at, 1] >> 31)
            partners[at] = owners[ticket]
        for at in range(n_strata):
            partner = np.uint32(partners[at])
            weights[at] = spans[group, at, 1] / holdings[partner]
            sending[at], receiving[at] = odds[partner, 0], odds[partner, -1]
        for k in range(n_dimensions):
            for at in range(n_strata):
                theirs[k, at] = points[np.uint32(partners[at]), k]
        for node in range(groups[group], groups[group + 1]):
            for at in range(n_strata):
                squares[at] = _NEAREST
            for k in range(n_dimensions):
                own = points[node, k]
                for at in range(n_strata):
                    squares[at] += (own - theirs[k, at]) * (own - theirs[k, at])
            sends, receives = odds[node, 0], odds[node, -1]
            for at in range(n_strata):
                distance = np.sqrt(squares[at])
                against = _exponential(distance)
                weight = weights[at] if partners[at] != node else _ZERO
                out, back = sends * receiving[at], receives * sending[at]
                out, back = weight * out / (out + against), weight * back / (back + against)
                outs[at], ins[at], pushes[at] = out, back, (out + back) / distance
            sums[node, -3], sums[node, -2], sums[node, -1] = _totals(scratch)
            for k in range(n_dimensions):
                sums[node, k] = _push(pushes, points[node, k], theirs, k)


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
    """Fill these nodes' rows of `sums`: the pull on each axis, and the length of their arcs."""
    base, last = starts[first], starts[end]
    neighbours, counts = neighbours[base:last], counts[base:last]
    offsets = np.zeros((points.shape[1], last - base), np.float32)
    pulls, lengths = np.zeros(last - base, np.float32), np.zeros(last - base, np.float32)
    for k in range(points.shape[1]):
        for node in range(first, end):
            own = points[node, k]
            for entry in range(np.uint32(starts[node] - base), np.uint32(starts[node + 1] - base)):
                offsets[k, entry] = own - points[np.uint32(neighbours[entry]), k]
        for entry in range(len(lengths)):
            lengths[entry] += offsets[k, entry] * offsets[k, entry]
    for entry in range(len(lengths)):
        distance = np.sqrt(lengths[entry] + _NEAREST)
        pulls[entry], lengths[entry] = counts[entry] / distance, counts[entry] * distance
    for node in range(first, end):
        for k in range(points.shape[1]):
            pull, length = _ZERO, _ZERO
            for entry in range(np.uint32(starts[node] - base), np.uint32(starts[node + 1] - base)):
                pull += pulls[entry] * offsets[k, entry]
                length += lengths[entry]
            sums[node, k], sums[node, -1] = pull, length


@kernel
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
def _push(pushes: np.ndarray, own: np.float32, theirs: np.ndarray, k: int) -> np.float32:
    total = _ZERO
    for at in range(len(pushes)):
        total += pushes[at] * (own - theirs[k, at])
    return total
