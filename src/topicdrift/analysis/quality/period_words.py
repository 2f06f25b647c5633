"""The topics' words in many periods, without adding up all periods' counts again for each.

Periods are taken in blocks. What lies before a block, and what lies after it, reaches each of its
periods as two sums: a plain total, and a faded one. `Fitted.topic_word` is the plain twin.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from math import isqrt
from typing import TYPE_CHECKING

import numpy as np

from topicdrift.analysis.quality.scores import top_words
from topicdrift.evolution.smooth.smoothing import Smoother, fading

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_LEAST_BLOCK = 64  # periods
_BLOCK_COST = 4  # of its own sums, in periods that are worked out without them
_MOST_WEIGHTS = 10_000_000  # at a time
_FLOOR = 1e-12  # for a word that a period could not know, as in `SmoothedWords`


def period_words(fitted: Fitted, positions: Collection[int]) -> Iterator[np.ndarray]:
    """Yield `fitted.topic_word(position)` for each of the ascending `positions`."""
    stored, size = fitted.uncurated, max(_LEAST_BLOCK, isqrt(len(fitted.period_keys)))
    n_blocks = len({position // size for position in positions})
    saves_nothing = n_blocks == 1 or len(positions) <= _BLOCK_COST * n_blocks
    if saves_nothing or fitted.settings.preset == "paper":
        yield from map(fitted.topic_word, positions)
        return
    line, counts = stored.timeline, _Counts(stored)

    def block_and_sight(position: int) -> tuple[int, int | None]:
        """The block's first position, and the end of what is in sight if that lies beyond it."""
        first, end = position - position % size, line.position(line.sight[position]) + 1
        return first, end if end > first + size else None

    for (first, end), block in groupby(positions, block_and_sight):
        stop = first + size
        total = counts.summed(0, np.ones_like(line.forward[:first]))
        faded = counts.summed(0, fading(line.forward[:first])[1:])
        if end is not None:
            total += counts.summed(stop, np.ones_like(line.forward[stop:end]))
            ahead = Smoother(line.forward[stop:end], line.backward[stop:end], 0.0)
            later = counts.summed(stop, ahead.weights(0))
        for position in block:
            # The first period after the block gives the weight of all that are later.
            seen = slice(first, min(line.position(line.sight[position]), stop) + 1)
            lasting = line.lasting[position]
            smoother = Smoother(line.forward[seen], line.backward[seen], lasting)
            weights = smoother.weights_with_past(position - first)
            table = counts.summed(first, weights[2 : 2 + size])
            table += lasting * total
            table += weights[1, :, None] * faded
            if end is not None:
                table += (weights[-1, :, None] - lasting) * later
            yield _probabilities(fitted, position, table)


def period_tops(fitted: Fitted, positions: Collection[int], n: int) -> Iterable[np.ndarray]:
    """Return `top_words` of the `period_words`, working out only the words that could be there."""
    if fitted.curation.merges or fitted.settings.preset == "paper":
        return (top_words(table, n) for table in period_words(fitted, positions))
    line, n_topics = fitted.uncurated.timeline, fitted.n_topics
    totals, series = fitted.uncurated.total_counts().toarray(), fitted.uncurated.topic_series()
    n, n_periods = min(n, totals.shape[1]), len(line.keys)
    # A count weighs at most 1, and at least `lasting` if it is in sight.
    least = line.lasting.min() * (line.sight.min() >= line.keys[-1])
    bars = least * np.partition(totals, -n, axis=1)[:, -n]
    tops = np.empty((len(positions), n_topics, n), np.int64)
    step = max(1, _MOST_WEIGHTS // (len(positions) * n_periods))
    for first in range(0, n_topics, step):
        topics = range(n_topics)[first : first + step]
        weights = np.zeros((len(topics), n_periods, len(positions)))
        for at, position in enumerate(positions):
            seen = line.smoother(position, slice(first, first + step)).weights(position)
            weights[:, : len(seen), at] = seen.T
        for topic, by_period in zip(topics, weights, strict=True):
            words = np.flatnonzero(totals[topic] >= bars[topic])
            counts = next(series)[:, words].T @ by_period
            tops[:, topic] = words[top_words(np.ascontiguousarray(counts.T), n)]
    return tops


class _Counts:
    """All periods' counts as one list of entries, in order of time."""

    def __init__(self, fitted: Fitted) -> None:
        self._shape = fitted.n_topics, fitted.catalog.n_words
        periods = [fitted.counts(position) for position in range(len(fitted.period_keys))]
        self._sizes = np.array([np.diff(counts.indptr) for counts in periods])  # periods x topics
        self._starts = np.concatenate([[0], np.cumsum(self._sizes.sum(axis=1))])
        self._values = np.concatenate([counts.data for counts in periods])
        rows = np.arange(self._shape[0]) * self._shape[1]
        places = zip(self._sizes, periods, strict=True)
        self._places = np.concatenate(
            [rows.repeat(sizes) + counts.indices for sizes, counts in places]
        )

    def summed(self, first: int, weights: np.ndarray) -> np.ndarray:
        """Return topics x words: the periods from `first`, under `weights` (periods x topics)."""
        stop = first + len(weights)
        entries = slice(self._starts[first], self._starts[stop])
        weighted = weights.repeat(self._sizes[first:stop].ravel()) * self._values[entries]
        sums = np.bincount(self._places[entries], weighted, self._shape[0] * self._shape[1])
        return sums.astype(np.float64, copy=False).reshape(self._shape)


def _probabilities(fitted: Fitted, position: int, table: np.ndarray) -> np.ndarray:
    """Add the prior to smoothed counts, and join the rows of merged topics."""
    line = fitted.uncurated.timeline
    table[:, : line.n_words[position]] += line.beta[position]
    table[:, line.n_words[position] :] += _FLOOR
    table /= table.sum(axis=1, keepdims=True)
    for topic, merge in fitted.curation.merges.items() if fitted is not fitted.uncurated else ():
        masses = line.masses[position, merge.topics] + 1e-9
        table[topic] = masses / masses.sum() @ table[merge.topics]
    return table
