"""The topics' own expected counts, period by period. Thin periods share a part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import (
    grown,
    matrix_of,
    sum_rows,
    summed,
    with_values,
    write_matrix,
)
from topicdrift.evolution.stored import part_names
from topicdrift.store.files import read_arrays
from topicdrift.store.snapshot import Snapshot

_HELD_PARTS = 4


@dataclass(frozen=True)
class Stack:
    """Some periods' counts. Topic k of the period keys[p] is row p × `n_topics` + k."""

    keys: np.ndarray
    counts: sparse.csr_matrix

    @classmethod
    def read(cls, path: Path, key: int) -> "Stack":
        """Read the file whose first period is `key`."""
        arrays = read_arrays(path)
        return cls(arrays.get("keys", np.array([key])), matrix_of(arrays))

    def write(self, path: Path) -> None:
        write_matrix(path, self.counts, **({"keys": self.keys} if len(self.keys) > 1 else {}))

    @property
    def n_topics(self) -> int:
        return int(self.counts.shape[0]) // len(self.keys)

    def masses(self) -> np.ndarray:
        """Return the tokens, periods x topics."""
        return np.asarray(self.counts.sum(axis=1, dtype=np.float64)).reshape(len(self.keys), -1)

    def total(self, periods: slice = slice(None)) -> sparse.csr_matrix:
        """Return topics x words, summed over the `periods` at these places."""
        first, end, _ = periods.indices(len(self.keys))
        rows = self.counts[first * self.n_topics : end * self.n_topics]
        return sum_rows(rows, np.arange(rows.shape[0]) % self.n_topics, self.n_topics)

    def occurring(self) -> sparse.csr_matrix:
        """Return periods x words, with an entry where any topic has the word."""
        ones = with_values(self.counts, np.ones(self.counts.nnz, np.float32))
        return sum_rows(ones, np.arange(len(self.keys)).repeat(self.n_topics), len(self.keys))

    def of_topics(self, topics: np.ndarray) -> sparse.csr_matrix:
        """Return the same rows for these `topics` alone. Those that came later have none."""
        rows = np.arange(len(self.keys))[:, None] * self.n_topics + topics
        n_rows, n_words = self.counts.shape
        padded = grown(self.counts, (n_rows + 1, n_words))
        return padded[np.where(topics < self.n_topics, rows, n_rows).ravel()]

    def add_to(
        self, table: np.ndarray, weights: np.ndarray, into: np.ndarray | None = None
    ) -> None:
        """Add the counts times `weights` to the topics' rows of `table`, or to the rows `into`.

        Both are periods x topics, and `table` is a contiguous array with a column for each word.
        """
        sizes, topics = np.diff(self.counts.indptr), slice(self.n_topics)
        rows = (
            np.tile(np.arange(self.n_topics), len(self.keys)) if into is None else into[:, topics]
        )
        places = (rows.ravel() * table.shape[1]).repeat(sizes) + self.counts.indices
        values = weights[:, topics].astype(table.dtype).ravel().repeat(sizes) * self.counts.data
        np.add.at(table.reshape(-1), places, values)


class PeriodCounts:
    """A model's parts of counts, read on demand."""

    def __init__(self, snapshot: Snapshot, keys: np.ndarray, shape: tuple[int, int]) -> None:
        self._snapshot, self._keys, self._shape = snapshot, keys, shape
        self._recent = lru_cache(_HELD_PARTS)(partial(_read, snapshot))

    def at(self, position: int) -> sparse.csr_matrix:
        """Return topics x words. A period with only late documents has none."""
        key = self._keys[position]
        if home := np.searchsorted(self._firsts, key, side="right"):
            stack = self._recent(int(self._firsts[home - 1]))
            for at in np.flatnonzero(stack.keys == key):
                rows = slice(at * stack.n_topics, (at + 1) * stack.n_topics)
                return grown(stack.counts[rows], self._shape)
        return sparse.csr_matrix(self._shape, dtype=np.float32)

    def between(self, first: int, end: int) -> sparse.csr_matrix:
        """Return the sum of the counts at the positions `first:end`."""
        ends = self._keys[first], self._keys[end - 1] + 1
        spans = ((stack, slice(*np.searchsorted(stack.keys, ends))) for stack in self.stacks)
        inside = (stack.total(span) for stack, span in spans if span.stop > span.start)
        return summed(inside, self._shape)

    @cached_property
    def stacks(self) -> list[Stack]:
        """All, in order of time."""
        return [_read(self._snapshot, key) for key in self._firsts.tolist()]

    def summed(self, weights: np.ndarray, into: np.ndarray | None = None) -> np.ndarray:
        """Return the sum of all periods' counts under `weights`, as in `Stack.add_to`.

        Parts in which all weights are 0 are not read.
        """
        n_rows = self._shape[0] if into is None else max(into.max() + 1, 1)
        table = np.zeros((n_rows, self._shape[1]))
        wanted = self._keys[weights.any(axis=1)]
        homes = np.unique(np.searchsorted(self._firsts, wanted, side="right")) - 1
        everything = 2 * len(homes) > len(self._firsts)
        for home in homes[homes >= 0].tolist():
            stack = self.stacks[home] if everything else self._recent(int(self._firsts[home]))
            positions = np.searchsorted(self._keys, stack.keys)
            stack.add_to(table, weights[positions], None if into is None else into[positions])
        return table

    def series(self, topic: int) -> sparse.csr_matrix:
        """Return periods x words for one topic."""
        return self._by_period([stack.of_topics(np.array([topic])) for stack in self.stacks])

    def every_series(self) -> Iterator[sparse.csr_matrix]:
        """Yield each topic's `series`, in far less time than one by one."""
        n_topics = self._shape[0]
        pieces = [stack.of_topics(np.arange(n_topics)) for stack in self.stacks]
        rows = stacked(pieces, self._shape[1])
        return (self._by_period([rows[topic::n_topics]]) for topic in range(n_topics))

    @cached_property
    def occurring(self) -> sparse.csr_matrix:
        """Periods x words, with an entry where any topic has the word."""
        return self._by_period([stack.occurring() for stack in self.stacks])

    def _by_period(self, pieces: list[sparse.csr_matrix]) -> sparse.csr_matrix:
        rows = stacked(pieces, self._shape[1])
        if rows.shape[0] == len(self._keys):
            return rows
        keys = np.concatenate([stack.keys for stack in self.stacks])
        return sum_rows(rows, np.searchsorted(self._keys, keys), len(self._keys))

    @cached_property
    def _firsts(self) -> np.ndarray:
        return np.sort(list(map(part_names.key_of, self._snapshot.names(part_names.COUNTS))))


def stacked(pieces: list[sparse.csr_matrix], n_words: int) -> sparse.csr_matrix:
    """Put matrices beneath each other. The vocabulary may have grown between them."""
    return sparse.vstack([grown(piece, (piece.shape[0], n_words)) for piece in pieces], "csr")


def _read(snapshot: Snapshot, key: int) -> Stack:
    return Stack.read(snapshot.path(f"{part_names.COUNTS}{key}.npz"), key)
