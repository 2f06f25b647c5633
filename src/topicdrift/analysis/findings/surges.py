"""Words and topics that are in far more of a period's documents than in the periods before.

`surging` is the conditional binomial test of two Poisson rates, with quasi-Poisson dispersion.

References
----------
Przyborowski, J. and Wilenski, H. (1940). Homogeneity of results in testing samples from Poisson
series. Biometrika 31.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import betainc

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.matrices import sum_rows

if TYPE_CHECKING:
    from scipy import sparse

    from topicdrift.evolution.stored.fitted import Fitted

_MOST_TOKENS = 20_000_000  # read of one period, or a small update of a huge one would be slow


@dataclass(frozen=True)
class SurgeTuning:
    """The tuned numbers of the test."""

    recent: int = 5  # periods compared with; enough to show how much a rate wanders
    fold: float = 2.0  # times the recent rate, to be exceeded; in large data every rate differs
    level: float = 0.001  # chance of any false surge in a period; each update looks again


SURGES = SurgeTuning()


def recent_past(position: int) -> range:
    """The positions of the periods with which this one is compared."""
    return range(max(0, position - SURGES.recent), position)


def surging_words(counter: DocumentCounter, position: int) -> list[int]:
    """The words that surge in a period after the first, those in most extra documents first."""
    past, now = counter.count(recent_past(position)), counter.count(range(position, position + 1))
    holding, documents = now.holding[0], now.documents[0]
    # Longer documents hold more of every word.
    longer = (holding.sum() / documents) / (past.holding.sum() / past.documents.sum())
    counts = past.holding + np.outer(past.documents / past.documents.sum(), past.missed)
    words = np.flatnonzero(surging(holding, documents * max(longer, 1), counts, past.documents))
    extra = holding - documents * counts.sum(axis=0) / past.documents.sum()
    return list(map(int, words[np.argsort(-extra[words], kind="stable")]))


def surging_topics(fitted: Fitted, position: int) -> dict[int, tuple[float, float]]:
    """The topics whose share surges in a period after the first: their shares before, and in it.

    A document counts by its share of the topic. That varies less than a count, so the test errs
    towards silence.
    """
    cells, n_periods, past = fitted.cells(), len(fitted.periods), recent_past(position)
    documents, sums = (sum_rows(v, cells.period, n_periods) for v in (cells.weights, cells.sums))
    found = surging(sums[position], documents[position], sums[past], documents[past])
    # A share of 0 from before a topic was found, or while it was barred, is no measurement.
    measured = (sums[past] > 0).all(axis=0) | (fitted.timeline.alpha[past] > 0).all(axis=0)
    before, now = sums[past].sum(0) / documents[past].sum(), sums[position] / documents[position]
    return {int(k): (float(before[k]), float(now[k])) for k in np.flatnonzero(found & measured)}


def surging(now: np.ndarray, size: float, past: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Test the counts `now`, of `size` documents, against `past` ones (periods x the same items).

    Given an item's total, its count now is binomial if its rate is just `fold` times the past one,
    with success probability fold · size / (fold · size + Σ sizes). The p value is the upper tail.
    Counts are divided by Pearson's dispersion among the past periods, and the level by the number
    of items that occur (Bonferroni).
    """
    earlier = past.sum(axis=0)
    expected = np.outer(sizes / sizes.sum(), earlier)
    scatter = (np.square(past - expected) / np.maximum(expected, 1e-12)).sum(axis=0)
    dispersion = np.maximum(1, scatter / max(len(sizes) - 1, 1))
    chance = SURGES.fold * size / (SURGES.fold * size + sizes.sum())
    tail = betainc(np.maximum(now, 1e-12) / dispersion, earlier / dispersion + 1, chance)
    return np.asarray(tail * max(np.count_nonzero(now + earlier), 1) < SURGES.level)


@dataclass(frozen=True)
class DocumentFrequency:
    """Of the documents of the periods `first` to `last`, so many hold a word."""

    first: str
    last: str
    holding: int
    documents: int
    exact: bool  # or `holding` is an upper bound, as the word was then too rare to be counted


@dataclass(frozen=True)
class PeriodCounts:
    """Some consecutive periods."""

    holding: np.ndarray  # periods x words: documents with the word
    documents: np.ndarray  # per period
    missed: np.ndarray  # per word: how many more, at most, from before it joined the vocabulary


class DocumentCounter:
    """Counts the documents that hold each word, whatever the topics. It reads a period once."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self._holding: dict[int, np.ndarray] = {}

    def shards(self, position: int) -> list[Shard]:
        """The period's shards, or an even selection of a huge one's."""
        shards = self.fitted.catalog.shards(int(self.fitted.period_keys[position]))
        return shards[:: ceil(sum(shard.n_tokens for shard in shards) / _MOST_TOKENS)]

    def words_held(self, shard: Shard) -> sparse.csr_matrix:
        """Documents x words: whether the document holds the word."""
        data = shard.load(self.fitted.catalog.n_words)
        return sum_rows(data.counts, data.document, len(data.rows)).tocsr() > 0

    def count(self, positions: range) -> PeriodCounts:
        """Count every word in these periods."""
        catalog = self.fitted.catalog
        shards = [self.shards(position) for position in positions]
        for position, of_period in zip(positions, shards, strict=True):
            if position not in self._holding:
                words = (self.words_held(shard).indices for shard in of_period)
                counts = sum(np.bincount(held, minlength=catalog.n_words) for held in words)
                self._holding[position] = np.asarray(counts, np.int32)
        listed = min(shard.n_words for of_period in shards for shard in of_period)
        too_rare = catalog.record.pruning.min_passages - 1
        return PeriodCounts(
            np.array([self._holding[position] for position in positions]),
            np.array([sum(shard.n_documents for shard in of_period) for of_period in shards]),
            np.where(np.arange(catalog.n_words) < listed, 0, too_rare),
        )

    def frequency(self, word: int, positions: range) -> DocumentFrequency:
        """Count one word in these periods together."""
        counted, periods = self.count(positions), self.fitted.periods
        missed, documents = int(counted.missed[word]), int(counted.documents.sum())
        holding = min(int(counted.holding[:, word].sum()) + missed, documents)
        return DocumentFrequency(
            periods[positions[0]], periods[positions[-1]], holding, documents, not missed
        )
