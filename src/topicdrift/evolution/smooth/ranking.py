"""Rank a topic's words in each period by their smoothed counts, among the words that occur there.

The recursions of `Smoother.smoothed` run word by word, and jump between the periods in which the
topic has it. So the work follows the text, however many periods it is spread over.
"""

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.matrices import column_sums
from topicdrift.evolution.smooth.smoothing import RANKED, Smoother
from topicdrift.runtime.compile import kernel

_CHECK_EVERY = 64  # words, and one more for each period, since a check reads them all
_ByWord = tuple[np.ndarray, np.ndarray, np.ndarray]  # starts, periods and counts


class Ranking:
    """Over the periods of `smoother`. `occurring` is periods x words, and `prior` β and Vβ."""

    def __init__(
        self, smoother: Smoother, occurring: sparse.csr_matrix, prior: tuple[float, float]
    ) -> None:
        self._smoother, self._prior = smoother, prior
        self._occurring = _by_word(occurring)

    def of(self, topic: int, series: sparse.csr_matrix, wanted: np.ndarray) -> pl.DataFrame:
        """Return topic, position, rank, word and probability in the `wanted` periods.

        `series` has the topic's counts in each period, and then any past's faded and plain sums.
        """
        n_periods, smoother = len(wanted), self._smoother
        past = series[n_periods:].toarray().astype(np.float64)
        faded, total = past if len(past) else np.zeros((2, series.shape[1]))
        series = series[:n_periods]
        total += column_sums(series)
        steps = np.array([smoother.forward[:, topic], smoother.backward[:, topic]], np.float64)
        logs = np.pad(np.cumsum(np.log(steps), axis=1), ((0, 0), (1, 0)))

        def best(
            series: sparse.csr_matrix,
            occurring: _ByWord,
            faded: np.ndarray,
            total: np.ndarray,
            n: int,
        ) -> tuple[np.ndarray, np.ndarray]:
            words, counts = np.full((n_periods, n), -1, np.int32), np.full((n_periods, n), -1.0)
            counts[~wanted] = np.inf
            order, lasting = np.argsort(-total, kind="stable"), float(smoother.lasting)
            _rank(
                order,
                *occurring[:2],
                *_by_word(series),
                faded,
                total,
                logs,
                lasting,
                (*np.empty((2, n_periods + 1)), np.empty(n_periods + 2, np.int64)),
                words,
                counts,
            )
            return words, counts

        words, counts = best(series, self._occurring, faded, total, n=RANKED)
        # The topic's mass is smoothed as one word that is everywhere.
        masses = sparse.csr_matrix(series.sum(axis=1, dtype=np.float64))
        everywhere = _by_word(sparse.csr_matrix(np.ones((n_periods, 1))))
        _, mass = best(masses, everywhere, faded.sum()[None], total.sum()[None], n=1)
        position, place = np.nonzero(words >= 0)
        beta, prior_mass = self._prior
        columns = {
            "topic": np.full(len(place), topic, np.int32),
            "position": position.astype(np.int32),
            "rank": place.astype(np.int32) + 1,
            "word": words[position, place],
            "probability": (counts[position, place] + beta) / (mass[position, 0] + prior_mass),
        }
        return pl.DataFrame(columns)


def _by_word(matrix: sparse.csr_matrix) -> _ByWord:
    columns = matrix.tocsc()
    return (
        columns.indptr.astype(np.int64),
        columns.indices.astype(np.int32),
        columns.data.astype(float),
    )


@kernel
def _rank(
    order: np.ndarray,  # the words, by falling `total`
    starts: np.ndarray,  # by word: its stretch of `periods`, in which it occurs
    periods: np.ndarray,
    count_starts: np.ndarray,  # the same for those of them in which the topic has it
    count_periods: np.ndarray,
    counts: np.ndarray,
    faded: np.ndarray,  # by word
    total: np.ndarray,
    logs: np.ndarray,  # of `forward` and of `backward`, summed over the periods before each
    lasting: float,
    scratch: tuple[np.ndarray, ...],
    words: np.ndarray,  # (out) periods x places
    best: np.ndarray,  # (out) their smoothed counts. A period that is not wanted has infinity.
) -> None:
    last = best.shape[1] - 1
    earlier, later, edges = scratch
    for turn in range(len(order)):
        word = order[turn]
        first, stop = starts[word], starts[word + 1]
        # No count weighs more than 1, so a word can rank only if its plain sum is high enough.
        if turn % (_CHECK_EVERY + len(best)) == 0:
            lowest = np.inf
            for period in range(len(best)):
                lowest = min(lowest, best[period, last])
            if total[word] <= lowest:
                return
        may_rank = False
        for at in range(first, stop):
            may_rank |= total[word] > best[periods[at], last]
        if not may_rank:
            continue
        # earlier[i] sums the counts before the i-th as of the last of them, and later[i] the
        # others as of the first. The edges stand in for the periods beyond either end.
        own, n_own = count_starts[word], count_starts[word + 1] - count_starts[word]
        edges[0], edges[n_own + 1] = -1, len(best) - 1
        for at in range(n_own):
            edges[at + 1] = count_periods[own + at]
        earlier[0], later[n_own] = faded[word], 0.0
        for at in range(n_own):
            kept = np.exp(logs[0, edges[at + 1] + 1] - logs[0, edges[at] + 1])
            earlier[at + 1] = kept * earlier[at] + counts[own + at]
        for at in range(n_own - 1, -1, -1):
            kept = np.exp(logs[1, edges[at + 2]] - logs[1, edges[at + 1]])
            later[at] = kept * later[at + 1] + counts[own + at]
        steady, passed = lasting * total[word], 0
        for at in range(first, stop):
            period = periods[at]
            while passed < n_own and edges[passed + 1] <= period:
                passed += 1
            if steady + (1 - lasting) * (earlier[passed] + later[passed]) <= best[period, last]:
                continue
            near = earlier[passed] * np.exp(logs[0, period + 1] - logs[0, edges[passed] + 1])
            near += later[passed] * np.exp(logs[1, edges[passed + 1]] - logs[1, period])
            value = steady + (1 - lasting) * near
            if value > best[period, last]:
                place = last
                while place and best[period, place - 1] < value:
                    best[period, place] = best[period, place - 1]
                    words[period, place] = words[period, place - 1]
                    place -= 1
                best[period, place], words[period, place] = value, word
