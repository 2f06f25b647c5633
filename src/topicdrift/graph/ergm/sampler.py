"""The Metropolis-Hastings sampler of graphs, whose steps each propose to toggle one edge.

An edge's *change statistics* δ are the statistics with it less those without it. Adding it is
accepted with probability

    min(1, exp(θ·δ) q(back) / q(forth))

and removing it likewise with −δ. Each of three proposals q keeps the model's distribution by
itself. One is tie/no-tie: it removes a random edge, or adds one between nodes that probably match.
One toggles the edge that closes a random two-path, and one the reverse of a random edge. Without
those two, edges in triangles and mutual pairs seldom change.

The cost of a step is the degrees of the edge's two ends, and memory is linear in nodes and edges.

References
----------
- Morris, Handcock and Hunter (2008). Specification of exponential-family random graph models: terms
  and computational aspects. Journal of Statistical Software 24(4).
"""

from typing import NamedTuple

import numpy as np

from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.static.kernels.random import below, uniform

# The kinds of statistic. For the first three, `values[node]` is an attribute, and an edge adds the
# sum of its ends', 1 if they are equal, or their distance. For the last three, `values[k]` is
# (1 - exp(-decay))**k: what a further shared partner or edge adds to one that has k.
SUM, MATCH, DISTANCE, MUTUAL, TRIANGLES, PARTNERS, OUT_DEGREE, IN_DEGREE = range(8)

START, SIZE, ROOM = range(3)  # the columns of `lists`
NEIGHBOUR, EDGE = range(2)  # of `slots` and `marks`
SOURCE, TARGET, SHARED, SOURCE_SLOT, TARGET_SLOT = range(5)  # of `edges`
N_EDGES, N_SLOTS, STAMP, N_AFFECTED, N_SHARED = range(5)  # the entries of `counts`

MEMBER, FIRST, COUNT = range(3)  # the last axis of `groups`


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
    return graph, _add_all(graph, kinds, values, _plain(ends))


def changes(graph: Graph, kinds: np.ndarray, values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each (source, target) row, the change statistics of that edge."""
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
        row = edges[edge, side] + side * arriving
        start, size = lists[row, START], lists[row, SIZE]
        if size == lists[row, ROOM]:  # Move the list to the end, with twice the room.
            moved = counts[N_SLOTS]
            for place in range(size):
                slots[moved + place, NEIGHBOUR] = slots[start + place, NEIGHBOUR]
                slots[moved + place, EDGE] = slots[start + place, EDGE]
            start = lists[row, START] = moved
            lists[row, ROOM] = 2 * size
            counts[N_SLOTS] += 2 * size
        slots[start + size, NEIGHBOUR], slots[start + size, EDGE] = edges[edge, 1 - side], edge
        edges[edge, SOURCE_SLOT + side] = size
        lists[row, SIZE] = size + 1


@subroutine
def remove(graph: Graph, edge: int) -> None:
    """Remove the edge of the last `change`. The last entry of each table fills the gap."""
    arriving, _, lists, slots, edges, _, affected, counts = graph
    for place in range(counts[N_AFFECTED]):
        edges[affected[place], SHARED] -= 1
    for side in range(2):
        node, place = edges[edge, side], edges[edge, SOURCE_SLOT + side]
        row = node + side * arriving
        lists[row, SIZE] -= 1
        gap, last = lists[row, START] + place, lists[row, START] + lists[row, SIZE]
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
def _add_all(graph: Graph, kinds: np.ndarray, values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    statistics, added = np.zeros(len(kinds)), np.zeros(len(kinds))
    for row in range(len(ends)):
        change(graph, kinds, values, ends[row, 0], ends[row, 1], added)
        add(graph, ends[row, 0], ends[row, 1])
        for column in range(len(kinds)):
            statistics[column] += added[column]
    return statistics


@kernel
def _change_all(
    graph: Graph, kinds: np.ndarray, values: np.ndarray, ends: np.ndarray, added: np.ndarray
) -> None:
    for row in range(len(ends)):
        change(graph, kinds, values, ends[row, 0], ends[row, 1], added[row])


class Moves(NamedTuple):
    """How edges are proposed."""

    closing: float  # the share of steps that close or open a path of two
    returning: float  # and that toggle an edge's reverse
    shares: np.ndarray  # how often a new edge stays within a group of each grouping
    groups: np.ndarray  # groupings x nodes: the nodes by group, and where each node's group lies
    two_mode: bool  # If so, the only grouping is the sides, and a node's group is the other one.


@kernel
def walk(
    graph: Graph,
    kinds: np.ndarray,
    values: np.ndarray,
    moves: Moves,
    coef: np.ndarray,
    penalty: np.ndarray,
    excess: np.ndarray,
    state: np.ndarray,
    draws: np.ndarray,
    interval: int,
    done: int,
) -> int:
    """Fill `draws` with `excess` and the number of edges after every `interval` steps.

    `excess` is the statistics less the observed ones. Unless `penalty` is empty, a graph's log
    weight loses excess·penalty·excess / 2. Go on from `done` steps, and return the steps done: too
    few if the graph has run out of rows for edges or of slots.
    """
    arriving, _, lists, slots, edges, _, _, counts = graph
    closing, returning, shares, groups, two_mode = moves
    n_nodes, n_columns = values.shape
    added = draws[-1]  # Scratch space, until the last draw is written.
    for draw in range(done // interval, len(draws)):
        while done < (draw + 1) * interval:
            n_edges = counts[N_EDGES]
            if n_edges == len(edges) or counts[N_SLOTS] + 4 * n_nodes > len(slots):
                return done
            done += 1
            move = uniform(state)
            local = move < closing + returning
            adding = not local and 2 * move < 1 + closing + returning
            if adding:
                grouping, left = 0, uniform(state)
                for earlier in range(len(shares) - 1):
                    left -= shares[earlier]
                    grouping += left > 0
                source = below(state, n_nodes)
                place = below(state, groups[grouping, source, COUNT])
                target = groups[grouping, groups[grouping, source, FIRST] + place, MEMBER]
            elif n_edges == 0:
                continue
            else:
                end = below(state, 2 * n_edges)
                side = end & 1 if move < closing else 1 if local else 0
                source, target = edges[end >> 1, side], edges[end >> 1, 1 - side]
                if move < closing:  # Go on from the target to any of its neighbours.
                    leaving = lists[target, SIZE]
                    degree = leaving + (lists[arriving + target, SIZE] if arriving else 0)
                    way = below(state, 2 * degree)
                    place = way >> 1
                    if place < leaving:
                        target = slots[lists[target, START] + place, NEIGHBOUR]
                    else:
                        target = slots[lists[arriving + target, START] + place - leaving, NEIGHBOUR]
                    if way & 1:
                        source, target = target, source
            if source == target:
                continue
            edge = change(graph, kinds, values, source, target, added)
            if adding and edge >= 0:
                continue

            # The chance of proposing the way back, over that of this proposal.
            if local:
                ratio = n_edges / (n_edges + (1 if edge < 0 else -1))
            else:
                chance = 0.0
                for grouping in range(len(shares)):
                    together = groups[grouping, source, FIRST] == groups[grouping, target, FIRST]
                    chance += together * shares[grouping] / groups[grouping, source, COUNT]
                chance *= (1 if arriving else 2) / n_nodes
                if two_mode:
                    chance = 0.0 if arriving else 1 / groups[0, target, COUNT]
                    chance = (chance + 1 / groups[0, source, COUNT]) / n_nodes
                ratio = 1 / (chance * (n_edges + 1)) if adding else chance * n_edges
            sign, gain = 1.0 if edge < 0 else -1.0, 0.0
            for column in range(n_columns):
                gain += coef[column] * added[column]
            for column in range(len(penalty)):
                if added[column] != 0:
                    for other in range(n_columns):
                        midway = excess[other] + sign * added[other] / 2
                        gain -= added[column] * penalty[column, other] * midway
            if uniform(state) < ratio * np.exp(sign * gain):
                if edge < 0:
                    add(graph, source, target)
                else:
                    remove(graph, edge)
                for column in range(n_columns):
                    excess[column] += sign * added[column]
        for column in range(n_columns):
            draws[draw, column] = excess[column]
        draws[draw, n_columns] = counts[N_EDGES]
    return done
