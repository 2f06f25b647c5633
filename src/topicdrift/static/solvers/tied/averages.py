"""Average the last sweeps of a tied fit."""

import numpy as np
from scipy import sparse

from topicdrift.static.kernels.tallies import add_entries
from topicdrift.static.solvers.problem import Plan
from topicdrift.static.solvers.shards import MANY_SAMPLES, scale_rows
from topicdrift.static.solvers.tied.members import Member

# The shards' own counts are averaged over no more sweeps, as each makes them less sparse.
_MOST_KEPT = 10


class Averages:
    """Sums of all averaged sweeps' conditionals, and of some of those sweeps' counts and votes."""

    def __init__(self, plan: Plan, n_shards: int, n_words: int, by_shard: bool) -> None:
        n_topics = len(plan.alpha)
        step = -(-plan.n_averaged // _MOST_KEPT)
        self.kept = range(plan.n_iter, plan.n_iter - plan.n_averaged, -step)
        self._expected, self._tokens, self._votes = np.zeros((3, n_words, n_topics))
        self._sizes = np.zeros((n_shards, n_topics))
        shape = n_shards * n_topics, n_words
        self._counts = sparse.csr_matrix(shape, dtype=np.float32) if by_shard else None

    def add_conditionals(self, expected: np.ndarray) -> None:
        """Add a table of words x padded topics."""
        self._expected += expected[:, : self._expected.shape[1]]

    def keep(self, members: list[Member], votes: np.ndarray) -> None:
        """Add the state after one of the `kept` sweeps, and the sum of its votes."""
        n_topics, entries = self._sizes.shape[1], []
        self._votes += votes[:, :n_topics]
        for member in members:
            _, topics, counts = member.state.tally
            words, values = member.words, counts.astype(np.float32)
            add_entries(self._tokens, words, topics, values)
            self._sizes[member.number] += member.state.sizes[:n_topics]
            if self._counts is not None:
                entries.append((values, member.number * n_topics + topics.astype(np.int64), words))
        if self._counts is not None:
            values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
            self._counts += sparse.csr_matrix((values, (rows, columns)), self._counts.shape)

    def votes(self, frequencies: np.ndarray) -> np.ndarray:
        """Return words x topics: the expected tokens, times the share of them that voted."""
        many = frequencies[:, None] > MANY_SAMPLES
        expected = np.where(many, self._tokens, self._expected)
        scale_rows(expected, frequencies)
        seen = self._tokens > 0
        expected[seen] *= self._votes[seen] / self._tokens[seen]
        return expected

    def sizes(self) -> np.ndarray:
        """Return shards x topics, in tokens."""
        return self._sizes / len(self.kept)

    def counts(self) -> sparse.csr_matrix | None:
        """Return (shards x topics) x words, if they were wanted."""
        if self._counts is None:
            return None
        counts = self._counts.copy()
        counts.data /= len(self.kept)
        return counts
