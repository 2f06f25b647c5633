"""Read states, events, their ranges and their confidence from the probability of presence."""

from typing import NamedTuple

import numpy as np

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.runtime.compile import kernel

# How a rise is read, for confidence and for the range: the rows that it may reach beyond the
# topic's own rise, and the part of it that is left out on either side.
_SURE_REACH, _SURE_TAIL = 2, 0.05
_DATE_REACH, _DATE_TAIL = 5, 0.09


class Presence(NamedTuple):
    """Probabilities, rows x topics."""

    own: np.ndarray  # by the topics' own shares
    pooled: np.ndarray  # with the runs' versions of them
    joint: np.ndarray  # half by the top words, and half by the shares and the runs' versions alike


class Switch(NamedTuple):
    """An event. The old state has the rows `before`:`row`, and the new one `row`:`end`."""

    topic: int
    before: int
    row: int
    end: int
    appears: bool
    earliest: int
    latest: int
    confidence: float


def decode(
    present: np.ndarray, may_appear: np.ndarray, given: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Return the states with the most rows expected to be right, less a charge for each event.

    Arrays are rows x topics. `given` is 1 or 0 where a state is published, and −1 elsewhere.
    """
    active = np.zeros(present.shape, bool)
    present, may_appear = np.ascontiguousarray(present), np.ascontiguousarray(may_appear)
    given, switched = given.astype(np.int8, order="C"), np.zeros((len(present), 2), bool)
    _viterbi(present, may_appear, given, starts, ACTIVITY.charge, switched, active)
    return active


def switches(
    active: np.ndarray, present: Presence, starts: np.ndarray, closed: np.ndarray
) -> list[Switch]:
    """List the events in rows that are not `closed`, by topic and row.

    Confidence is how far the new state's pooled probability rises in the time that the topic's own
    shares allow, give or take a row. A run that puts the change elsewhere has another event. The
    range is read from the joint probability, as a subject's words may outlast the topic's share.
    """
    edges = np.pad(active[1:] != active[:-1], ((1, 1), (0, 0)))
    edges[starts] = True
    topics, rows = np.nonzero(edges.T)
    found = []
    for at in np.flatnonzero(~np.isin(rows, [*starts, *np.flatnonzero(closed)])):
        topic, (before, row, end) = int(topics[at]), rows[at - 1 : at + 2].tolist()
        appears = bool(active[row, topic])
        own, pooled, joint = (
            chance[:, topic] if appears else -chance[:, topic] for chance in present
        )
        first, last, _ = _rise(own, before, row, end, _SURE_TAIL)
        near, far = (
            (max(before, first - n), row, min(end, last + n)) for n in (_SURE_REACH, _DATE_REACH)
        )
        *_, confidence = _rise(pooled, *near, _SURE_TAIL)
        earliest, latest, _ = _rise(joint, *far, _DATE_TAIL)
        found.append(Switch(topic, before, row, end, appears, earliest, latest, confidence))
    return found


def _rise(
    chance: np.ndarray, first: int, row: int, end: int, tail: float
) -> tuple[int, int, float]:
    """Return the rows about `row` that hold all but the tails of a rise, and its height."""
    earlier, later = chance[first:row][::-1], chance[row:end]
    height = max(float(later.max() - earlier.min()), 0)
    earliest = row - int(np.argmax(earlier <= earlier.min() + tail * height))
    return earliest, row + int(np.argmax(later >= later.max() - tail * height)), height


@kernel
def _viterbi(
    present: np.ndarray,
    may_appear: np.ndarray,
    given: np.ndarray,
    starts: np.ndarray,
    charge: float,
    switched: np.ndarray,  # scratch: on the best way to each state
    active: np.ndarray,
) -> None:
    for topic in range(present.shape[1]):
        for series in range(len(starts) - 1):
            start, end, off, on = starts[series], starts[series + 1], 0.0, 0.0
            for row in range(start, end):
                state = given[row, topic]
                entering = off - charge if may_appear[row, topic] or state == 1 else -np.inf
                switched[row, 0], switched[row, 1] = on - charge > off, entering > on
                off, on = max(off, on - charge), max(on, entering) + present[row, topic] - 0.5
                off, on = -np.inf if state == 1 else off, -np.inf if state == 0 else on
            now = on >= off
            for row in range(end - 1, start - 1, -1):
                active[row, topic] = now
                now = now != switched[row, 1 if now else 0]
