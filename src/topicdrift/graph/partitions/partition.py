"""A partition under one form of the stochastic block model: its description length, and moves.

An edge picks a pair of blocks, then a node in each block in proportion to its mass: its degree in
the degree-corrected forms, or 1. The pairs' probabilities are integrated out under a flat Dirichlet
prior. With e_rs edges from block r to block s, E in all, P pairs of blocks and block masses κ, a
directed graph has, up to a constant,

    log p(edges | partition) = Σ_rs log e_rs! − Σ_rs e_rs log(κ_r κ_s) + log Γ(P) − log Γ(E + P)

In the planted forms, all pairs of different blocks count as one. The description length is
−log p(edges | partition) − log p(partition), under uniform priors on the number of blocks, on their
sizes, and on the partitions with those sizes. Scores are log probabilities.

References
----------
- Karrer and Newman (2011). Stochastic blockmodels and community structure in networks. Physical
  Review E 83.
- Peixoto (2017). Nonparametric Bayesian inference of the microcanonical stochastic block model.
  Physical Review E 95.
"""

from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np

from topicdrift.graph.partitions.links import Links, Lists
from topicdrift.runtime.compile import kernel, subroutine

_LOG_2 = log(2.0)


class Form(NamedTuple):
    planted: bool
    degree_corrected: bool


FORMS = {
    "planted": Form(planted=True, degree_corrected=False),
    "plain": Form(planted=False, degree_corrected=False),
    "planted-degree-corrected": Form(planted=True, degree_corrected=True),
    "degree-corrected": Form(planted=False, degree_corrected=True),
}


class BlockCounts(NamedTuple):
    """A partition's counts. Row 0 of a two-row array is for leaving, row 1 for arriving."""

    labels: np.ndarray  # node -> block
    edges: np.ndarray  # block x block -> quanta; symmetric when undirected, edges counted once
    sizes: np.ndarray  # block -> nodes
    degrees: np.ndarray  # 2 x block -> quanta
    masses: np.ndarray  # 2 x block


def renumbered(labels: np.ndarray) -> np.ndarray:
    """Close the gaps that empty blocks leave."""
    return (np.cumsum(np.bincount(labels) > 0) - 1).astype(np.int32)[labels]


class Partition:
    """Blocks numbered from 0, none empty. Sweeps change it in place."""

    def __init__(
        self, links: Links, form: Form, labels: np.ndarray, groups: Lists | None = None
    ) -> None:
        """With `groups`, each label is that of a group of nodes."""
        self.links, self.form = links, form
        self._lists = lists = links.lists if groups is None else groups
        self.labels = renumbered(labels)
        sizes = np.bincount(self.labels, lists.sizes)
        self.n_blocks = len(sizes)
        edges = np.zeros((self.n_blocks, self.n_blocks), np.int64)
        _count_edges(lists, self.labels, edges)
        degrees = np.array([np.bincount(self.labels, side) for side in lists.degrees])
        corrected = form.degree_corrected
        self._node_masses = np.array(lists.degrees if corrected else [lists.sizes] * 2, float)
        masses = degrees if corrected else np.array([sizes] * 2)
        totals = sizes.astype(np.int64), degrees.astype(np.int64)
        self._counts = BlockCounts(self.labels, edges, *totals, masses)

    def relabelled(self, labels: np.ndarray) -> "Partition":
        return Partition(self.links, self.form, labels, self._lists)

    def length(self) -> float:
        """The description length in nats: -log p(partition) - log p(edges | partition)."""
        cost = self._count_cost(self.n_blocks) - self._lists.log_orders[self._counts.sizes].sum()
        cost -= _log_likelihood(self._lists, self._counts, self.form.planted)
        return float(cost + (self.links.degree_cost if self.form.degree_corrected else 0.0))

    def sweep(self, rng: np.random.Generator, temperature: float) -> int:
        """Offer every node a move, and return how many took it."""
        n = len(self.labels)
        # A random first node varies the order, while memory is still read in sequence.
        order = (np.arange(n) + rng.integers(n)) % n
        terms = self._lists, self._node_masses, self._counts, self.form.planted
        return _sweep(*terms, order, rng.random(n), temperature)

    def sweep_greedily(self, rng: np.random.Generator, most_sweeps: int) -> "Partition":
        """Move nodes greedily until next to none will move."""
        for _ in range(most_sweeps if self.n_blocks > 1 else 0):
            if self.sweep(rng, 0.0) <= len(self.labels) // 500:
                break
        return self

    def merged(self, least: int, most: int) -> "Partition":
        """Make the best `least` mergers, and up to `most` while they shorten the description."""
        counts = BlockCounts(*(array.copy() for array in self._counts))
        terms = self._lists, counts, self.form.planted
        gains = np.full((self.n_blocks, self.n_blocks), -np.inf)
        for block in range(self.n_blocks):
            _merge_gains(*terms, block, block + 1, gains[block])
        homes = np.arange(self.n_blocks)
        for done in range(most):
            kept, gone = divmod(int(gains.argmax()), self.n_blocks)
            left = self.n_blocks - done
            saving = self._count_cost(left) - self._count_cost(left - 1)
            if done >= least and gains[kept, gone] + saving <= 0:
                break
            self._absorb(counts, kept, gone)
            homes[homes == gone] = kept
            # Other pairs' gains change a little too; they are brought up to date at the next call.
            gains[[kept, gone]] = -np.inf
            gains[:, [kept, gone]] = -np.inf
            _merge_gains(*terms, kept, 0, gains[kept])
        return self.relabelled(homes[self.labels])

    def _absorb(self, counts: BlockCounts, kept: int, gone: int) -> None:
        counted_twice = 0 if self.links.directed else counts.edges[kept, gone]
        _, edges, sizes, degrees, masses = counts
        for by_block in (edges, edges.T, sizes, degrees.T, masses.T):
            by_block[kept] += by_block[gone]
            by_block[gone] = 0
        counts.edges[kept, kept] -= counted_twice

    def _count_cost(self, n_blocks: int) -> float:
        """The terms that depend on the number of blocks alone."""
        n = self.links.n_nodes
        if self.form.planted:
            n_pairs = n_blocks + (n_blocks > 1)
        else:
            n_pairs = n_blocks**2 if self.links.directed else n_blocks * (n_blocks + 1) // 2
        edge_counts = lgamma(self.links.n_observations + n_pairs) - lgamma(n_pairs)
        block_sizes = log(n) + lgamma(n) - lgamma(n_blocks) - lgamma(n - n_blocks + 1)
        # The n_blocks! permutations of the labels are one partition.
        return edge_counts + block_sizes + lgamma(n + 1) - lgamma(n_blocks + 1)


@kernel
def _count_edges(lists: Lists, labels: np.ndarray, edges: np.ndarray) -> None:
    for node in range(len(labels)):
        block = labels[node]
        edges[block, block] += lists.loops[node]
        for entry in range(lists.starts[node], lists.arrivals[node]):
            other = lists.neighbours[entry]
            if lists.directed or labels[other] != block or other < node:
                edges[block, labels[other]] += lists.quanta[entry]


@subroutine
def _x_log(x: float, y: float) -> float:
    return x * log(y) if x > 0 else 0.0


@subroutine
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


@subroutine
def _current_cost(planted: bool, directed: bool, counts: BlockCounts, block: int) -> float:
    return _block_cost(
        planted,
        directed,
        counts.edges[block, block],
        counts.degrees[0, block],
        counts.degrees[1, block],
        counts.masses[0, block],
        counts.masses[1, block],
    )


@subroutine
def _between(directed: bool, counts: BlockCounts) -> tuple[int, float]:
    """The quanta and the mass between different blocks, which the planted forms pool."""
    quanta, total, mass = 0, 0.0, 0.0
    for block in range(len(counts.sizes)):
        quanta += counts.degrees[0, block] - counts.edges[block, block] * (1 if directed else 2)
        total += counts.masses[1, block]
    for block in range(len(counts.sizes)):
        mass += counts.masses[0, block] * (total - counts.masses[1, block])
    return quanta if directed else quanta // 2, mass


@kernel
def _log_likelihood(lists: Lists, counts: BlockCounts, planted: bool) -> float:
    """The terms of the edges' log probability that moves and merges change."""
    table, score = lists.log_factorial, 0.0
    for block in range(len(counts.sizes)):
        score -= lists.unit * _current_cost(planted, lists.directed, counts, block)
        for other in range(len(counts.sizes)):
            if other == block or (not planted and (lists.directed or other < block)):
                score += table[counts.edges[block, other]]
    if planted:
        quanta, mass = _between(lists.directed, counts)
        score += table[quanta] - lists.unit * _x_log(float(quanta), mass)
        score += 0.0 if lists.directed else lists.unit * (len(table) - 1) * _LOG_2
    return score


@kernel
def _sweep(
    lists: Lists,
    node_masses: np.ndarray,
    counts: BlockCounts,
    planted: bool,
    order: np.ndarray,
    uniforms: np.ndarray,
    temperature: float,
) -> int:
    """Redraw the block of each node in `order`, and return how many moved. No block empties.

    At temperature 1 this is Gibbs sampling, with one of `uniforms` per node; at 0 it is greedy.
    """
    labels, edges, sizes, degrees, masses = counts
    table, unit, directed = lists.log_factorial, lists.unit, lists.directed
    orders, n_blocks = lists.log_orders, len(sizes)
    leaving = np.zeros(n_blocks, np.int64)  # the node's quanta, by block
    arriving = np.zeros(n_blocks, np.int64)
    touched = np.zeros(n_blocks, np.int64)
    scores, base = np.zeros(n_blocks), np.zeros(n_blocks)
    for block in range(n_blocks):
        base[block] = unit * _current_cost(planted, directed, counts, block) - orders[sizes[block]]
    between, between_mass = _between(directed, counts)
    total_out, total_in = masses[0].sum(), masses[1].sum()
    moved = 0
    for node in order:
        old, size, loops = labels[node], lists.sizes[node], lists.loops[node]
        if sizes[old] == size:
            continue
        n_touched, degree = 0, 0
        for entry in range(lists.starts[node], lists.starts[node + 1]):
            block = labels[lists.neighbours[entry]]
            if leaving[block] + arriving[block] == 0:
                touched[n_touched] = block
                n_touched += 1
            degree += lists.quanta[entry]
            if entry < lists.arrivals[node]:
                leaving[block] += lists.quanta[entry]
            else:
                arriving[block] += lists.quanta[entry]
        mass_out, mass_in = node_masses[0, node], node_masses[1, node]

        home = int(np.int64(old))
        for sign in (-1, 1):  # Take the node out, then choose its block and put it in.
            if sign == 1:
                for block in range(n_blocks):
                    shared = leaving[block] + arriving[block]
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
                                score += table[held + leaving[other]] - table[held]
                                if directed:
                                    held = edges[other, block]
                                    score += table[held + arriving[other]] - table[held]
                    scores[block] = score
                home = _choose(scores, home, uniforms[node], temperature)

            for slot in range(n_touched):
                other = touched[slot]
                edges[home, other] += sign * leaving[other]
                if directed:
                    edges[other, home] += sign * arriving[other]
                elif other != home:
                    edges[other, home] += sign * leaving[other]
            between += sign * (degree - leaving[home] - arriving[home])
            between_mass += sign * mass_out * (total_in - masses[1, home])
            between_mass += sign * mass_in * (total_out - masses[0, home])
            total_out += sign * mass_out
            total_in += sign * mass_in
            sizes[home] += sign * size
            edges[home, home] += sign * loops
            for side in range(2):
                degrees[side, home] += sign * lists.degrees[side, node]
                masses[side, home] += sign * node_masses[side, node]
            base[home] = unit * _current_cost(planted, directed, counts, home) - orders[sizes[home]]

        labels[node] = home
        moved += home != old
        for slot in range(n_touched):
            leaving[touched[slot]] = arriving[touched[slot]] = 0
    return moved


@subroutine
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
def _merge_gains(
    lists: Lists, counts: BlockCounts, planted: bool, block: int, first: int, gains: np.ndarray
) -> None:
    """Score the merger of `block` with each other block from `first` on, into `gains`."""
    _, edges, sizes, degrees, masses = counts
    table, unit, directed = lists.log_factorial, lists.unit, lists.directed
    between, between_mass = _between(directed, counts)
    partners = np.nonzero(edges[block] + edges[:, block])[0]
    for other in range(first, len(sizes)):
        if other == block or sizes[other] == 0:
            continue
        shared = edges[block, other] + (edges[other, block] if directed else 0)
        inside = edges[block, block] + edges[other, other] + shared
        gain = table[inside] - table[edges[block, block]] - table[edges[other, other]]
        gain += lists.log_orders[sizes[block] + sizes[other]]
        gain -= lists.log_orders[sizes[block]] + lists.log_orders[sizes[other]]
        gain += unit * _current_cost(planted, directed, counts, block)
        gain += unit * _current_cost(planted, directed, counts, other)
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
