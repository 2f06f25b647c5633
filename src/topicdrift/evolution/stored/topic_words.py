"""A topic's word probabilities in each period, worked out from the stored parts."""

from functools import cached_property

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import grown, read_matrix
from topicdrift.evolution.smooth.smoothing import RANKED, Smoother
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.period_counts import PeriodCounts
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.store.snapshot import Snapshot

# The weight of a word that a period could not know; it keeps every logarithm finite.
_TRACE = 1e-12


class SmoothedWords:
    """The default preset's: a period's counts, plus the others' weighted counts, plus beta."""

    def __init__(self, snapshot: Snapshot, timeline: Timeline, n_words: int) -> None:
        self._snapshot, self._timeline = snapshot, timeline
        self._shape = (timeline.n_topics, n_words)
        self.counts = PeriodCounts(snapshot, timeline.keys, self._shape)

    def topic_word(self, position: int) -> np.ndarray:
        """Return topics x words, with rows that sum to 1."""
        weights = self._timeline.smoother(position, slice(None)).weights(position)
        table = self.counts.summed(
            np.pad(weights, ((0, len(self._timeline.keys) - len(weights)), (0, 0)))
        )
        known = self._timeline.n_words[position]
        table[:, :known] += self._timeline.beta[position]
        table[:, known:] += _TRACE
        return table / table.sum(axis=1, keepdims=True)

    def curves(self, topic: int, words: np.ndarray) -> np.ndarray:
        """Return periods x words for one topic."""
        line = self._timeline
        rows = self.counts.series(topic).astype(np.float64)
        series = np.column_stack([rows[:, words].toarray(), np.asarray(rows.sum(axis=1))])
        smoother = Smoother(line.forward[:, topic], line.backward[:, topic], line.lasting)
        seen, beta = smoother.smoothed(series, line.positions(line.sight) + 1), line.beta[:, None]
        return np.asarray((seen[:, :-1] + beta) / (seen[:, -1:] + beta * line.n_words[:, None]))


class MatchedWords(SmoothedWords):
    """The published method's: where the matcher last put the topic, or else first put it."""

    def topic_word(self, position: int) -> np.ndarray:
        table = np.full(self._shape, _TRACE)
        sources = self._sources[position]
        for source in np.unique(sources):
            table[sources == source] += self._stored[source][sources == source].toarray()
        return table / table.sum(axis=1, keepdims=True)

    def curves(self, topic: int, words: np.ndarray) -> np.ndarray:
        rows = [_row(self._stored[source], topic)[words] for source in self._sources[:, topic]]
        return np.array(rows)

    @cached_property
    def _stored(self) -> list[sparse.csr_matrix]:
        names = [f"{part_names.WORDING}{key}.npz" for key in self._timeline.keys]
        blank = sparse.csr_matrix(self._shape, dtype=np.float32)
        return [
            grown(read_matrix(self._snapshot.path(name)).T.tocsr(), self._shape)
            if name in self._snapshot
            else blank
            for name in names
        ]

    @cached_property
    def _sources(self) -> np.ndarray:
        """For each period and topic, the position whose stored row applies."""
        has_row = np.array([np.diff(rows.indptr) > 0 for rows in self._stored])
        positions = np.where(has_row, np.arange(len(has_row))[:, None], has_row.argmax(axis=0))
        return np.maximum.accumulate(positions, axis=0)


def best_words(words: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the likeliest of `words` and their probabilities, in order."""
    least = np.partition(probabilities, -RANKED)[-RANKED] if len(words) > RANKED else 0
    leading = np.flatnonzero((probabilities >= least) & (probabilities > 0))
    order = leading[np.argsort(-probabilities[leading], kind="stable")[:RANKED]]
    return words[order], probabilities[order]


def _row(matrix: sparse.csr_matrix, row: int) -> np.ndarray:
    entries = slice(*matrix.indptr[row : row + 2])
    return np.bincount(matrix.indices[entries], matrix.data[entries], matrix.shape[1]).astype(
        np.float64
    )
