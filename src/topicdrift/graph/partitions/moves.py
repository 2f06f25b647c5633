"""Kernels that score a partition, move its nodes and merge its blocks.

An edge picks a pair of blocks, then a node in each block in proportion to its mass: its degree
(Karrer and Newman 2011), or 1. The pairs' probabilities are integrated out under a flat Dirichlet
prior. In the planted forms, all pairs of different blocks count as one. Scores are log
probabilities.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from topicdrift.graph.partitions.links import Lists
from topicdrift.runtime.compile import kernel

_LOG_2 = log(2.0)


class Tally(NamedTuple):
    """A partition's counts. Row 0 of a two-row array is for leaving, row 1 for arriving."""

    labels: np.ndarray  # node -> block
    edges: np.ndarray  # block x block -> quanta; symmetric when undirected, edges counted once
    sizes: np.ndarray  # block -> nodes
    degrees: np.ndarray  # 2 x block -> quanta
    masses: np.ndarray  # 2 x block


@kernel
def count_edges(lists: Lists, labels: np.ndarray, edges: np.ndarray) -> None:
    for node in range(len(labels)):
        own = labels[node]
        edges[own, own] += lists.loops[node]
        for entry in range(lists.starts[node], lists.arrivals[node]):
            other = lists.neighbours[entry]
            if lists.directed or labels[other] != own or other < node:
                edges[own, labels[other]] += lists.quanta[entry]


@kernel
def _x_log(x: float, y: float) -> float:
    return x * log(y) if x > 0 else 0.0


@kernel
def _block_cost(
    planted: bool,
    directed: bool,
    inside: int,
    leaving: int,
    arriving: int,
    mass_out: float,
    mass_in: float,
) -> float:
    """The cost, times 1 / unit, of picking nodes for the edge ends that a block accounts for."""
    if planted:
        return _x_log(float(inside), mass_out * mass_in)
    if directed:
        return _x_log(float(leaving), mass_out) + _x_log(float(arriving), mass_in)
    return _x_log(float(leaving), mass_out) - inside * _LOG_2


@kernel
def _own_cost(planted: bool, directed: bool, tally: Tally, block: int) -> float:
    return _block_cost(
        planted,
        directed,
        tally.edges[block, block],
        tally.degrees[0, block],
        tally.degrees[1, block],
        tally.masses[0, block],
        tally.masses[1, block],
    )


@kernel
def _between(directed: bool, tally: Tally) -> tuple[int, float]:
    """The quanta and the mass between different blocks, which the planted forms pool."""
    quanta, total, mass = 0, 0.0, 0.0
    for block in range(len(tally.sizes)):
        quanta += tally.degrees[0, block] - tally.edges[block, block] * (1 if directed else 2)
        total += tally.masses[1, block]
    for block in range(len(tally.sizes)):
        mass += tally.masses[0, block] * (total - tally.masses[1, block])
    return quanta if directed else quanta // 2, mass


@kernel
def log_likelihood(lists: Lists, tally: Tally, planted: bool) -> float:
    """The terms of the edges' log probability that moves and merges change."""
    table, score = lists.log_factorial, 0.0
    for block in range(len(tally.sizes)):
        score -= lists.unit * _own_cost(planted, lists.directed, tally, block)
        for other in range(len(tally.sizes)):
            if other == block or (not planted and (lists.directed or other < block)):
                score += table[tally.edges[block, other]]
    if planted:
        quanta, mass = _between(lists.directed, tally)
        score += table[quanta] - lists.unit * _x_log(float(quanta), mass)
        score += 0.0 if lists.directed else lists.unit * (len(table) - 1) * _LOG_2
    return score


@kernel
def sweep(
    lists: Lists,
    node_masses: np.ndarray,
    tally: Tally,
    planted: bool,
    order: np.ndarray,
    uniforms: np.ndarray,
    temperature: float,
) -> int:
    """Redraw the block of each node in `order`, and return how many moved. No block empties.

    At temperature 1 this is Gibbs sampling, with one of `uniforms` per node; at 0 it is greedy.
    """
    labels, edges, sizes, degrees, masses = tally
    table, unit, directed = lists.log_factorial, lists.unit, lists.directed
    orders, n_blocks = lists.log_orders, len(sizes)
    to, fro = np.zeros(n_blocks, np.int64), np.zeros(n_blocks, np.int64)  # the node's quanta
    touched = np.zeros(n_blocks, np.int64)
    scores, base = np.zeros(n_blocks), np.zeros(n_blocks)
    for block in range(n_blocks):
        base[block] = unit * _own_cost(planted, directed, tally, block) - orders[sizes[block]]
    between, between_mass = _between(directed, tally)
    total_out, total_in = masses[0].sum(), masses[1].sum()
    moved = 0
    for node in order:
        old, size, loops = labels[node], lists.sizes[node], lists.loops[node]
        if sizes[old] == size:
            continue
        n_touched, degree = 0, 0
        for entry in range(lists.starts[node], lists.starts[node + 1]):
            block = labels[lists.neighbours[entry]]
            if to[block] + fro[block] == 0:
                touched[n_touched] = block
                n_touched += 1
            degree += lists.quanta[entry]
            if entry < lists.arrivals[node]:
                to[block] += lists.quanta[entry]
            else:
                fro[block] += lists.quanta[entry]
        mass_out, mass_in = node_masses[0, node], node_masses[1, node]

        home = int(np.int64(old))
        for sign in (-1, 1):  # Take the node out, then choose its block and put it in.
            if sign == 1:
                for block in range(n_blocks):
                    shared = to[block] + fro[block]
                    if planted and temperature == 0 and shared == 0 and block != old:
                        scores[block] = -np.inf
                        continue
                    inside = edges[block, block] + shared + loops
                    score = base[block] + orders[sizes[block] + size]
                    score += table[inside] - table[edges[block, block]]
                    score -= unit * _block_cost(
                        planted,
                        directed,
                        inside,
                        degrees[0, block] + lists.degrees[0, node],
                        degrees[1, block] + lists.degrees[1, node],
                        masses[0, block] + mass_out,
                        masses[1, block] + mass_in,
                    )
                    if planted:
                        quanta = between + degree - shared
                        mass = between_mass + mass_out * (total_in - masses[1, block])
                        mass += mass_in * (total_out - masses[0, block])
                        score += table[quanta] - unit * _x_log(float(quanta), mass)
                    else:
                        for slot in range(n_touched):
                            other = touched[slot]
                            if other != block:
                                held = edges[block, other]
                                score += table[held + to[other]] - table[held]
                                if directed:
                                    held = edges[other, block]
                                    score += table[held + fro[other]] - table[held]
                    scores[block] = score
                home = _choose(scores, home, uniforms[node], temperature)

            for slot in range(n_touched):
                other = touched[slot]
                edges[home, other] += sign * to[other]
                if directed:
                    edges[other, home] += sign * fro[other]
                elif other != home:
                    edges[other, home] += sign * to[other]
            between += sign * (degree - to[home] - fro[home])
            between_mass += sign * mass_out * (total_in - masses[1, home])
            between_mass += sign * mass_in * (total_out - masses[0, home])
            total_out += sign * mass_out
            total_in += sign * mass_in
            sizes[home] += sign * size
            edges[home, home] += sign * loops
            for side in range(2):
                degrees[side, home] += sign * lists.degrees[side, node]
                masses[side, home] += sign * node_masses[side, node]
            base[home] = unit * _own_cost(planted, directed, tally, home) - orders[sizes[home]]

        labels[node] = home
        moved += home != old
        for slot in range(n_touched):
            to[touched[slot]] = fro[touched[slot]] = 0
    return moved


@kernel
def _choose(scores: np.ndarray, current: int, uniform: float, temperature: float) -> int:
    best = current
    for block in range(len(scores)):
        if scores[block] > scores[best] + 1e-7:  # Rounding alone moves no node.
            best = block
    if temperature == 0:
        return best
    top, total = scores[best], 0.0
    for block in range(len(scores)):
        gap = (scores[block] - top) / temperature
        total += exp(gap) if gap > -20 else 0.0
        scores[block] = total
    for block in range(len(scores)):
        if scores[block] > uniform * total:
            return block
    return best


@kernel
def merge_gains(
    lists: Lists, tally: Tally, planted: bool, block: int, first: int, gains: np.ndarray
) -> None:
    """Score the merger of `block` with each other block from `first` on, into `gains`."""
    _, edges, sizes, degrees, masses = tally
    table, unit, directed = lists.log_factorial, lists.unit, lists.directed
    between, between_mass = _between(directed, tally)
    partners = np.nonzero(edges[block] + edges[:, block])[0]
    for other in range(first, len(sizes)):
        if other == block or sizes[other] == 0:
            continue
        shared = edges[block, other] + (edges[other, block] if directed else 0)
        inside = edges[block, block] + edges[other, other] + shared
        gain = table[inside] - table[edges[block, block]] - table[edges[other, other]]
        gain += lists.log_orders[sizes[block] + sizes[other]]
        gain -= lists.log_orders[sizes[block]] + lists.log_orders[sizes[other]]
        gain += unit * _own_cost(planted, directed, tally, block)
        gain += unit * _own_cost(planted, directed, tally, other)
        gain -= unit * _block_cost(
            planted,
            directed,
            inside,
            degrees[0, block] + degrees[0, other],
            degrees[1, block] + degrees[1, other],
            masses[0, block] + masses[0, other],
            masses[1, block] + masses[1, other],
        )
        if planted:
            lost = masses[0, block] * masses[1, other] + masses[0, other] * masses[1, block]
            gain += table[between - shared] - table[between]
            gain -= unit * _x_log(float(between - shared), between_mass - lost)
            gain += unit * _x_log(float(between), between_mass)
        else:
            gain -= table[edges[block, other]] + (table[edges[other, block]] if directed else 0.0)
            for third in partners:
                if third != block and third != other:
                    one, two = edges[block, third], edges[other, third]
                    gain += table[one + two] - table[one] - table[two]
                    if directed:
                        one, two = edges[third, block], edges[third, other]
                        gain += table[one + two] - table[one] - table[two]
        gains[other] = gain
