"""A partition of a graph under one form of the block model, and its description length."""

from math import lgamma, log
from typing import NamedTuple

import numpy as np

from topicdrift.graph.partitions.links import Links, Lists
from topicdrift.graph.partitions.moves import Tally, count_edges, log_likelihood, merge_gains, sweep


class Form(NamedTuple):
    planted: bool
    degree_corrected: bool


FORMS = {
    "planted": Form(planted=True, degree_corrected=False),
    "plain": Form(planted=False, degree_corrected=False),
    "planted-degree-corrected": Form(planted=True, degree_corrected=True),
    "degree-corrected": Form(planted=False, degree_corrected=True),
}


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
        count_edges(lists, self.labels, edges)
        degrees = np.array([np.bincount(self.labels, side) for side in lists.degrees])
        corrected = form.degree_corrected
        self._node_masses = np.array(lists.degrees if corrected else [lists.sizes] * 2, float)
        masses = degrees if corrected else np.array([sizes] * 2)
        counts = sizes.astype(np.int64), degrees.astype(np.int64)
        self._tally = Tally(self.labels, edges, *counts, masses)

    def relabelled(self, labels: np.ndarray) -> "Partition":
        return Partition(self.links, self.form, labels, self._lists)

    def length(self) -> float:
        """The description length in nats: -log p(partition) - log p(edges | partition)."""
        cost = self._count_cost(self.n_blocks) - self._lists.log_orders[self._tally.sizes].sum()
        cost -= log_likelihood(self._lists, self._tally, self.form.planted)
        return float(cost + (self.links.degree_cost if self.form.degree_corrected else 0.0))

    def sweep(self, rng: np.random.Generator, temperature: float) -> int:
        """Offer every node a move, and return how many took it."""
        n = len(self.labels)
        # A random first node varies the order, while memory is still read in sequence.
        order = (np.arange(n) + rng.integers(n)) % n
        terms = self._lists, self._node_masses, self._tally, self.form.planted
        return sweep(*terms, order, rng.random(n), temperature)

    def settle(self, rng: np.random.Generator, most_sweeps: int) -> "Partition":
        """Move nodes greedily until next to none will move."""
        for _ in range(most_sweeps if self.n_blocks > 1 else 0):
            if self.sweep(rng, 0.0) <= len(self.labels) // 500:
                break
        return self

    def merged(self, least: int, most: int) -> "Partition":
        """Make the best `least` mergers, and up to `most` while they shorten the description."""
        tally = Tally(*(array.copy() for array in self._tally))
        terms = self._lists, tally, self.form.planted
        gains = np.full((self.n_blocks, self.n_blocks), -np.inf)
        for block in range(self.n_blocks):
            merge_gains(*terms, block, block + 1, gains[block])
        homes = np.arange(self.n_blocks)
        for done in range(most):
            kept, gone = divmod(int(gains.argmax()), self.n_blocks)
            left = self.n_blocks - done
            saving = self._count_cost(left) - self._count_cost(left - 1)
            if done >= least and gains[kept, gone] + saving <= 0:
                break
            self._absorb(tally, kept, gone)
            homes[homes == gone] = kept
            # Other pairs' gains change a little too; they are brought up to date at the next call.
            gains[[kept, gone]] = -np.inf
            gains[:, [kept, gone]] = -np.inf
            merge_gains(*terms, kept, 0, gains[kept])
        return self.relabelled(homes[self.labels])

    def _absorb(self, tally: Tally, kept: int, gone: int) -> None:
        counted_twice = 0 if self.links.directed else tally.edges[kept, gone]
        for by_block in (tally.edges, tally.edges.T, tally.sizes, tally.degrees.T, tally.masses.T):
            by_block[kept] += by_block[gone]
            by_block[gone] = 0
        tally.edges[kept, kept] -= counted_twice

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
