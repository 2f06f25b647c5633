"""The word prior of a block of documents: the weighted counts of the other blocks and the past."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import read_matrix, summed, widened
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.static.kernels.chain import add_counts, flat_table


@dataclass(frozen=True)
class Tally:
    """A file of counts, words x topics, with its column sums and its place in time."""

    path: Path
    masses: np.ndarray
    time: float

    def counts(self) -> sparse.csr_matrix:
        """Return the counts, which are shared and must not be changed."""
        return read_once(self.path, self.masses.tobytes())


@lru_cache(maxsize=32)
def read_once(path: Path, content: bytes) -> sparse.csr_matrix:
    """Every block reads every other's counts each round. `content` tells versions apart."""
    return read_matrix(path)


@dataclass(frozen=True)
class Past:
    """All that an update needs of earlier periods: their faded sum, and their plain sum."""

    faded: Tally
    total: Tally


@dataclass(frozen=True)
class WordPrior:
    """A recipe for a table, small enough to send to a worker."""

    tallies: Sequence[Tally]
    weights: np.ndarray  # tallies x topics
    beta: float
    n_words: int
    discounted: int | None = None  # a tally whose every count is read as one less

    @property
    def n_topics(self) -> int:
        return int(self.weights.shape[1])

    def table(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the table, words x padded topics, and its column sums."""
        table = flat_table(self.n_words, self.n_topics, self.beta)
        totals = np.full(table.shape[1], self.beta * self.n_words)
        for at, (tally, weights) in enumerate(zip(self.tallies, self.weights, strict=True)):
            if weights.any():
                counts = tally.counts()
                if at == self.discounted:
                    counts = counts.copy()
                    counts.data = np.maximum(counts.data - 1, 0)
                add_counts(table, counts, weights)
                totals[: self.n_topics] += weights * widened(tally.masses, self.n_topics)
        return table, totals

    def probabilities(self) -> np.ndarray:
        """Return the table with each topic scaled to sum to 1."""
        table, totals = self.table()
        table *= (1 / totals).astype(np.float32)
        return table


@dataclass(frozen=True)
class Neighbours:
    """The present counts of every block, in order of time."""

    blocks: Sequence[Tally]
    past: Past | None
    smoothing: Smoothing
    n_words: int

    @property
    def n_topics(self) -> int:
        return len(self.blocks[0].masses)

    @property
    def tallies(self) -> list[Tally]:
        """The past's total and faded sum, if there is a past, then the blocks."""
        return [*([self.past.total, self.past.faded] if self.past else []), *self.blocks]

    def pooled(self) -> sparse.csr_matrix:
        """Return the sum of the blocks' counts, words x topics."""
        return summed((tally.counts() for tally in self.blocks), (self.n_words, self.n_topics))

    @cached_property
    def masses(self) -> np.ndarray:
        return np.array([widened(tally.masses, self.n_topics) for tally in self.tallies])

    @cached_property
    def _retention(self) -> tuple[np.ndarray, np.ndarray]:
        first = 1 if self.past else 0
        times = np.array([tally.time for tally in self.tallies[first:]])
        return self.smoothing.retention(times, self.masses[first:])

    def weights(self, block: int) -> np.ndarray:
        """Return the weight of each of `tallies` for each topic, as seen from `block`."""
        weights = self.smoothing.weights(*self._retention, block + bool(self.past))
        if not self.past:
            return weights
        weights[0] -= self.smoothing.lasting
        return np.vstack([np.full(self.n_topics, self.smoothing.lasting), weights])

    def prior(self, block: int, own: float) -> WordPrior:
        """Return the prior of `block`, in which its own counts have the weight `own`."""
        weights = self.weights(block)
        weights[block - len(self.blocks)] = own
        return WordPrior(self.tallies, weights, self.smoothing.beta, self.n_words)

    def reading(self, block: int) -> WordPrior:
        """Return the topics with which to read the documents of `block` itself.

        A token must not vouch for itself, or an absent topic lives on the noise it has memorised.
        """
        return replace(
            self.prior(block, own=1), discounted=len(self.tallies) - len(self.blocks) + block
        )
