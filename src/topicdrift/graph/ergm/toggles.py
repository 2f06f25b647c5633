"""A graph that gains and loses edges one at a time, and what each edge adds to the statistics.

The cost of an edge is the degrees of its two ends, and memory is linear in nodes and edges.
"""

from typing import NamedTuple

import numpy as np

from topicdrift.runtime.compile import kernel

# The kinds of statistic. For the first three, `values[node]` is an attribute, and an edge adds the
# sum of its ends', 1 if they are equal, or their distance. For the last three, `values[k]` is
# (1 - exp(-decay))**k: what a further shared partner or edge adds to one that has k.
SUM, MATCH, DISTANCE, MUTUAL, TRIANGLES, PARTNERS, OUT_DEGREE, IN_DEGREE = range(8)

START, SIZE, ROOM = range(3)  # the columns of `lists`
NEIGHBOUR, EDGE = range(2)  # of `slots` and `marks`
SOURCE, TARGET, SHARED, SOURCE_SLOT, TARGET_SLOT = range(5)  # of `edges`
N_EDGES, N_SLOTS, STAMP, N_AFFECTED, N_SHARED = range(5)  # the entries of `counts`


class Graph(NamedTuple):
    """Node v's leaving edges are list v, and its arriving ones list v + `arriving`."""

    arriving: int  # the number of nodes, or 0 if edges have no direction
    triadic: bool  # whether edges' shared partners are counted
    lists: np.ndarray  # where each list is in `slots`
    slots: np.ndarray
    edges: np.ndarray  # with each one's shared partners, and its places within its two lists
    marks: np.ndarray  # by list: the stamp of the last `change` whose source has this neighbour
    affected: np.ndarray  # the edges to which the last `change` would give a shared partner
    counts: np.ndarray


def build(
    ends: np.ndarray,
    kinds: np.ndarray,
    values: np.ndarray,
    *,
    directed: bool,
    triadic: bool,
    most_edges: int = 0,
) -> tuple[Graph, np.ndarray]:
    """Return the graph of these distinct (source, target) rows, and its statistics."""
    n_nodes = len(values)
    arriving = n_nodes * directed
    room = np.bincount((ends + np.array([0, arriving])).ravel(), minlength=n_nodes + arriving) + 2
    graph = Graph(
        arriving,
        triadic,
        np.column_stack([np.cumsum(room) - room, np.zeros_like(room), room]),
        np.empty((2 * room.sum() + 4 * n_nodes, 2), np.int32),
        np.empty((max(len(ends), most_edges), 5), np.int32),
        np.zeros((len(room), 2), np.int64),
        np.empty(2 * n_nodes, np.int32),
        np.array([0, room.sum(), 0, 0, 0]),
    )
    statistics = np.zeros(len(kinds))
    _add_all(graph, kinds, values, _plain(ends), statistics, np.empty(len(kinds)))
    return graph, statistics


def changes(graph: Graph, kinds: np.ndarray, values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each (source, target) row, the statistics with that edge less those without it."""
    added = np.empty((len(ends), len(kinds)))
    _change_all(graph, kinds, values, _plain(ends), added)
    return added


def _plain(ends: np.ndarray) -> np.ndarray:
    """One type of array, so that the kernels compile once."""
    return np.require(ends, np.int64, ["C", "W"])


@kernel
def change(
    graph: Graph, kinds: np.ndarray, values: np.ndarray, source: int, target: int, added: np.ndarray
) -> int:
    """Write what this edge adds to the rest of the graph. Return its row, or -1 if it is absent."""
    arriving, triadic, lists, slots, edges, marks, affected, counts = graph
    counts[STAMP] += 1
    stamp = counts[STAMP]
    for side in range(2 if arriving else 1):
        offset = side * arriving
        start = lists[offset + source, START]
        for slot in range(start, start + lists[offset + source, SIZE]):
            marks[offset + slots[slot, NEIGHBOUR], NEIGHBOUR] = stamp
            marks[offset + slots[slot, NEIGHBOUR], EDGE] = slots[slot, EDGE]
    present = 1 if marks[target, NEIGHBOUR] == stamp else 0

    # With directions, k is a shared partner of the edge i -> j if i -> k -> j.
    n_shared = n_affected = n_cycles = 0
    if triadic:
        start = lists[target, START]
        for slot in range(start, start + lists[target, SIZE]):
            third = slots[slot, NEIGHBOUR]
            if marks[third, NEIGHBOUR] == stamp:
                affected[n_affected] = marks[third, EDGE]
                n_affected += 1
                if not arriving:
                    affected[n_affected] = slots[slot, EDGE]
                    n_affected += 1
                    n_shared += 1
            if arriving and marks[arriving + third, NEIGHBOUR] == stamp:
                n_cycles += 1
        if arriving:
            start = lists[arriving + target, START]
            for slot in range(start, start + lists[arriving + target, SIZE]):
                third = slots[slot, NEIGHBOUR]
                if marks[third, NEIGHBOUR] == stamp:
                    n_shared += 1
                if marks[arriving + third, NEIGHBOUR] == stamp:
                    affected[n_affected] = slots[slot, EDGE]
                    n_affected += 1
    counts[N_AFFECTED], counts[N_SHARED] = n_affected, n_shared

    for column in range(len(kinds)):
        kind, value = kinds[column], 0.0
        if kind == SUM:
            value = values[source, column] + values[target, column]
        elif kind == MATCH:
            value = 1.0 if values[source, column] == values[target, column] else 0.0
        elif kind == DISTANCE:
            value = abs(values[source, column] - values[target, column])
        elif kind == MUTUAL:
            value = 1.0 if marks[arriving + target, NEIGHBOUR] == stamp else 0.0
        elif kind == TRIANGLES:
            value = float(n_shared + n_affected + n_cycles if arriving else n_shared)
        elif kind == PARTNERS:
            for earlier in range(n_shared):
                value += values[earlier, column]
            for place in range(n_affected):
                value += values[edges[affected[place], SHARED] - present, column]
        else:
            if kind == OUT_DEGREE:
                value = values[lists[source, SIZE] - present, column]
            if kind == IN_DEGREE or not arriving:
                value += values[lists[arriving + target, SIZE] - present, column]
        added[column] = value
    return marks[target, EDGE] if present else -1


@kernel
def add(graph: Graph, source: int, target: int) -> None:
    """Add the edge of the last `change`. `edges` needs a free row, and `slots` four per node."""
    arriving, _, lists, slots, edges, _, affected, counts = graph
    for place in range(counts[N_AFFECTED]):
        edges[affected[place], SHARED] += 1
    edge = counts[N_EDGES]
    counts[N_EDGES] += 1
    edges[edge, SOURCE], edges[edge, TARGET] = source, target
    edges[edge, SHARED] = counts[N_SHARED]
    for side in range(2):
        own = edges[edge, side] + side * arriving
        start, size = lists[own, START], lists[own, SIZE]
        if size == lists[own, ROOM]:  # Move the list to the end, with twice the room.
            moved = counts[N_SLOTS]
            for place in range(size):
                slots[moved + place, NEIGHBOUR] = slots[start + place, NEIGHBOUR]
                slots[moved + place, EDGE] = slots[start + place, EDGE]
            start = lists[own, START] = moved
            lists[own, ROOM] = 2 * size
            counts[N_SLOTS] += 2 * size
        slots[start + size, NEIGHBOUR], slots[start + size, EDGE] = edges[edge, 1 - side], edge
        edges[edge, SOURCE_SLOT + side] = size
        lists[own, SIZE] = size + 1


@kernel
def remove(graph: Graph, edge: int) -> None:
    """Remove the edge of the last `change`. The last entry of each table fills the gap."""
    arriving, _, lists, slots, edges, _, affected, counts = graph
    for place in range(counts[N_AFFECTED]):
        edges[affected[place], SHARED] -= 1
    for side in range(2):
        node, place = edges[edge, side], edges[edge, SOURCE_SLOT + side]
        own = node + side * arriving
        lists[own, SIZE] -= 1
        gap, last = lists[own, START] + place, lists[own, START] + lists[own, SIZE]
        moved = slots[last, EDGE]
        slots[gap, NEIGHBOUR], slots[gap, EDGE] = slots[last, NEIGHBOUR], moved
        edges[moved, SOURCE_SLOT if edges[moved, SOURCE] == node else TARGET_SLOT] = place
    counts[N_EDGES] -= 1
    if edge != counts[N_EDGES]:
        for field in range(5):
            edges[edge, field] = edges[counts[N_EDGES], field]
        for side in range(2):
            start = lists[edges[edge, side] + side * arriving, START]
            slots[start + edges[edge, SOURCE_SLOT + side], EDGE] = edge


@kernel
def _add_all(
    graph: Graph,
    kinds: np.ndarray,
    values: np.ndarray,
    ends: np.ndarray,
    statistics: np.ndarray,
    added: np.ndarray,
) -> None:
    for row in range(len(ends)):
        change(graph, kinds, values, ends[row, 0], ends[row, 1], added)
        add(graph, ends[row, 0], ends[row, 1])
        for column in range(len(kinds)):
            statistics[column] += added[column]


@kernel
def _change_all(
    graph: Graph, kinds: np.ndarray, values: np.ndarray, ends: np.ndarray, added: np.ndarray
) -> None:
    for row in range(len(ends)):
        change(graph, kinds, values, ends[row, 0], ends[row, 1], added[row])
