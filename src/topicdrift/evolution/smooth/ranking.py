"""Rank a topic's words in each period by their smoothed counts, among the words that occur there.

The recursions of `Smoother.smoothed` run word by word, and jump between the periods that have the
word. So the work follows the text, however many periods it is spread over.
"""

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.matrices import column_sums
from topicdrift.evolution.smooth.smoothing import RANKED, Smoother
from topicdrift.runtime.compile import kernel

_CHECK_EVERY = 64  # words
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
        logs = np.cumsum(np.log(steps), axis=1)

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
                steps,
                logs,
                lasting,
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
    steps: np.ndarray,  # `forward` and `backward`
    logs: np.ndarray,  # their logarithms' running sums
    lasting: float,
    words: np.ndarray,  # (out) periods x places
    best: np.ndarray,  # (out) their smoothed counts. A period that is not wanted has infinity.
) -> None:
    last = best.shape[1] - 1
    own, earlier = np.empty(len(best)), np.empty(len(best))
    for turn in range(len(order)):
        word = order[turn]
        first, stop = starts[word], starts[word + 1]
        # No count weighs more than 1, so a word can rank only if its plain sum is high enough.
        if turn % _CHECK_EVERY == 0:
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
        held, before, entry = faded[word], -1, count_starts[word]
        for at in range(first, stop):
            period = periods[at]
            has = entry < count_starts[word + 1] and count_periods[entry] == period
            own[period] = counts[entry] if has else 0.0
            entry += has
            if period == before + 1:
                held *= steps[0, period]
            elif held > 0:
                held *= np.exp(logs[0, period] - (logs[0, before] if before >= 0 else 0.0))
            held += own[period]
            earlier[period], before = held, period
        held, after = 0.0, len(best)
        for at in range(stop - 1, first - 1, -1):
            period = periods[at]
            if held > 0:
                held *= steps[1, period]
                if after > period + 1:
                    held *= np.exp(logs[1, after - 1] - logs[1, period])
            value = lasting * total[word] + (1 - lasting) * (earlier[period] + held)
            held, after = held + own[period], period
            if value > best[period, last]:
                place = last
                while place and best[period, place - 1] < value:
                    best[period, place] = best[period, place - 1]
                    words[period, place] = words[period, place - 1]
                    place -= 1
                best[period, place], words[period, place] = value, word
