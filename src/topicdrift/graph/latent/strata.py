"""Sampling the pairs: near ones are all counted, and far ones stand for many.

The nodes are ordered by a k-d tree, and cut into groups of neighbours. For each group the whole
order is divided into strata, which are finest where links from the group are likeliest. One node
drawn from each stratum, and weighted, gives an unbiased sum however the strata were chosen.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from topicdrift.runtime.compile import kernel

_GROUP_SIZE, _N_STRATA = 16, 128


class Strata(NamedTuple):
    order: np.ndarray  # place -> node, with near nodes together
    places: np.ndarray  # node -> place
    groups: np.ndarray  # group -> its first place, and then the end
    owners: np.ndarray  # ticket -> place. A node is drawn by drawing one of its tickets.
    holdings: np.ndarray  # place -> its number of tickets, which grows with the degree
    spans: np.ndarray  # group x stratum -> its first ticket, and its number of them


def stratify(points: np.ndarray, degrees: np.ndarray) -> Strata:
    order = KDTree(points, leafsize=1, compact_nodes=False).indices
    places = np.zeros_like(order)
    places[order] = np.arange(len(order))
    holdings = np.ceil(2 * degrees[order] / degrees.mean()).astype(np.int32)
    owners = np.repeat(np.arange(len(order), dtype=np.int32), holdings)
    tickets_before = np.append(0, np.cumsum(holdings))
    levels = _halvings(len(points))
    # The boxes of the tree are numbered from 0, and the halves of box b are 2b + 1 and 2b + 2.
    firsts, ends = (np.concatenate([cuts[part] for cuts in levels]) for part in np.s_[:-1, 1:])
    ordered = points[order]
    low, high = (
        np.concatenate([extreme.reduceat(ordered, cuts[:-1]) for cuts in levels])
        for extreme in (np.minimum, np.maximum)
    )
    n_tickets = tickets_before[ends] - tickets_before[firsts]
    log_masses = np.where(ends - firsts > 1, np.log(np.maximum(n_tickets, 1)), -np.inf)
    groups = next(cuts for cuts in levels if np.diff(cuts).max() <= _GROUP_SIZE)
    boxes = np.zeros((len(groups) - 1, min(_N_STRATA, len(points))), np.int64)
    _divide(low, high, log_masses, boxes)
    spans = np.stack([tickets_before[firsts][boxes], n_tickets[boxes]], axis=2).astype(np.int32)
    return Strata(order, places, groups, owners, holdings, spans)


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
        own = n_groups - 1 + group
        for new in range(1, n_strata):
            best, most = 0, bounds[0]
            for stratum in range(1, new):
                if bounds[stratum] > most:
                    best, most = stratum, bounds[stratum]
            parent = boxes[group, best]
            for half in range(2):
                box, squared = 2 * parent + 1 + half, 0.0
                for k in range(low.shape[1]):
                    gap = max(low[box, k] - high[own, k], low[own, k] - high[box, k])
                    squared += gap * gap if gap > 0 else 0.0
                stratum = new if half else best
                boxes[group, stratum], bounds[stratum] = box, log_masses[box] - np.sqrt(squared)
