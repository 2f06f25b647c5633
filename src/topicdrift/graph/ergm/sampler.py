"""Metropolis-Hastings steps that each propose to add or remove one edge.

Each of three moves keeps the model's distribution by itself. One removes a random edge, or adds one
between nodes that probably match. One toggles the edge that closes a random path of two, and one
the reverse of a random edge. Without those two, edges in triangles and mutual pairs seldom change.
"""

from typing import NamedTuple

import numpy as np

from topicdrift.graph.ergm.toggles import (
    N_EDGES,
    N_SLOTS,
    NEIGHBOUR,
    SIZE,
    START,
    Graph,
    add,
    change,
    remove,
)
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.random import below, uniform

MEMBER, FIRST, COUNT = range(3)  # the last axis of `groups`


class Moves(NamedTuple):
    """How edges are proposed."""

    closing: float  # the share of steps that close or open a path of two
    returning: float  # and that toggle an edge's reverse
    shares: np.ndarray  # how often a new edge stays within a group of each grouping
    groups: np.ndarray  # groupings x nodes: the nodes by group, and where each node's group lies


@kernel
def walk(
    graph: Graph,
    kinds: np.ndarray,
    values: np.ndarray,
    moves: Moves,
    coef: np.ndarray,
    tether: np.ndarray,
    excess: np.ndarray,
    state: np.ndarray,
    draws: np.ndarray,
    interval: int,
    done: int,
) -> int:
    """Fill `draws` with `excess` and the number of edges after every `interval` steps.

    `excess` is the statistics less the observed ones. Unless `tether` is empty, a graph's log
    weight loses excess·tether·excess / 2. Go on from `done` steps, and return the steps done: too
    few if the graph has run out of rows for edges or of slots.
    """
    arriving, _, lists, slots, edges, _, _, counts = graph
    closing, returning, shares, groups = moves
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
                ratio = 1 / (chance * (n_edges + 1)) if adding else chance * n_edges
            sign, gain = 1.0 if edge < 0 else -1.0, 0.0
            for column in range(n_columns):
                gain += coef[column] * added[column]
            for column in range(len(tether)):
                if added[column] != 0:
                    for other in range(n_columns):
                        midway = excess[other] + sign * added[other] / 2
                        gain -= added[column] * tether[column, other] * midway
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
