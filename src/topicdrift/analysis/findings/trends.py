"""What changed over time: the latest two windows, and words that entered or left a topic."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_matrix

from topicdrift.analysis.tables.presence import observed
from topicdrift.analysis.words.describe import top_columns
from topicdrift.evolution.matrices import sum_rows

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_ENOUGH_DOCUMENTS = 50
_MOST_ERAS = 5
ERA_WORDS = 15
WORD_CHANGE = 1.5
_WORD_ERRORS = 3.0
_WINDOW_WORDS = 30
_MOST_GAINS = 10


def thin_limit(documents: np.ndarray) -> int:
    """A period with fewer documents than this is thin: few in itself, and few for the corpus."""
    return min(_ENOUGH_DOCUMENTS, int(np.ceil(documents.mean() / 4)))


def recent_windows(documents: np.ndarray) -> tuple[range, range]:
    """Two windows of positions, the earlier first: the last eighths of the periods not thin."""
    solid = np.flatnonzero(documents >= thin_limit(documents))
    if len(solid) < 2:
        solid = np.arange(len(documents))
    length = max(1, round(len(solid) / 8))
    return range(solid[-2 * length], solid[-length]), range(solid[-length], len(documents))


@dataclass(frozen=True)
class Era:
    """A part of one topic's life: its first and last position, and words by their index."""

    first: int
    last: int
    leading: list[int]
    entering: list[int]
    leaving: list[int]


def topic_eras(fitted: Fitted) -> list[list[Era]]:
    """Cut each topic's life into eras, and compare the leading words of each with the last.

    Single periods would mostly show noise, as words trade places at the foot of a list.
    """
    cells, n_topics, present = fitted.cells(), fitted.n_topics, observed(fitted)
    era = _cut(sum_rows(cells.sums, cells.period, len(fitted.periods)), present)
    rows = np.arange(n_topics) * _MOST_ERAS + era.clip(0)
    counts = csr_matrix(fitted.summed_counts(1.0 * present, rows))
    counts.resize(n_topics * _MOST_ERAS, counts.shape[1])
    return [
        _compare(counts[topic * _MOST_ERAS : (topic + 1) * _MOST_ERAS], era[:, topic])
        for topic in range(n_topics)
    ]


def word_changes(
    fitted: Fitted, earlier: np.ndarray, later: np.ndarray
) -> tuple[list[list[int]], list[list[int]]]:
    """Per topic: the leading words that gained between two windows of positions, and that lost.

    A topic that is not present in both has none.
    """
    before, after = (_counts_where_present(fitted, window) for window in (earlier, later))
    return _gains(after, before), _gains(before, after)


def _counts_where_present(fitted: Fitted, positions: np.ndarray) -> csr_matrix:
    inside = np.isin(np.arange(len(fitted.periods)), positions)[:, None]
    return csr_matrix(fitted.summed_counts(1.0 * observed(fitted) * inside))


def _gains(here: csr_matrix, there: csr_matrix) -> list[list[int]]:
    """Each row's leading words that are commoner here, those that gained the most first."""
    gains: list[list[int]] = []
    for topic, (leading, _) in enumerate(top_columns(here, _WINDOW_WORDS)):
        now, then = here[topic].toarray().ravel(), there[topic].toarray().ravel()
        words = _gained(leading, now, then) if now.any() and then.any() else []
        rise = np.sqrt(now[words] * then.sum()) - np.sqrt(then[words] * now.sum())
        gains.append([words[at] for at in np.argsort(-rise, kind="stable")[:_MOST_GAINS]])
    return gains


def _cut(mass: np.ndarray, active: np.ndarray) -> np.ndarray:
    """The era of each period and topic, or -1 where the topic is not active."""
    # The root is a compromise between eras of equal length and eras of equal evidence.
    weight = np.where(active, np.sqrt(np.maximum(mass, 1e-9)), 0)
    midpoint = (weight.cumsum(0) - weight / 2) / np.maximum(weight.sum(0), 1e-12)
    return np.where(active, (midpoint * _MOST_ERAS).astype(int), -1)


def _compare(counts: csr_matrix, era: np.ndarray) -> list[Era]:
    """One topic's eras, from their counts (eras x words) and the era of each period."""
    tops, dense = top_columns(counts, ERA_WORDS), counts.toarray()
    eras: list[Era] = []
    before = None
    for now in np.flatnonzero(dense.any(1)):
        positions, leading = np.flatnonzero(era == now), tops[now][0]
        entering: list[int] = []
        leaving: list[int] = []
        if before is not None:
            earlier = tops[before][0]
            entering = _gained(leading[~np.isin(leading, earlier)], dense[now], dense[before])
            leaving = _gained(earlier[~np.isin(earlier, leading)], dense[before], dense[now])
        first, last = int(positions[0]), int(positions[-1])
        eras.append(Era(first, last, leading.tolist(), entering, leaving))
        before = now
    return eras


def _gained(words: np.ndarray, here: np.ndarray, there: np.ndarray) -> list[int]:
    """Those of `words` that are much commoner here, by their ratio and a z test of two rates."""
    rate, other = here[words] / here.sum(), there[words] / there.sum()
    error = np.sqrt((here[words] + there[words]) / (here.sum() * there.sum()))
    return words[(rate >= WORD_CHANGE * other) & (rate - other >= _WORD_ERRORS * error)].tolist()
