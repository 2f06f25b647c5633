"""Decide which of the topics that an update's runs agree on are new to the model."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicdrift.evolution.discover.eras import shared_wording
from topicdrift.evolution.discover.runs import Probe
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.matrices import column_sums


def new_topics(
    found: np.ndarray, known: np.ndarray, probe: Probe, room: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns of `found` to add to `known`: the newborn ones, and the others.

    Both matrices are words x topics and a background. A topic is newborn if the known ones fail to
    predict its words. Others join if they have just risen, or else while there is `room`, those
    least like a known topic first; with more of them, every update would cut the topics finer.
    """
    likeness = probe.use(found) @ probe.use(known).T
    rows, columns = linear_sum_assignment(likeness, maximize=True)
    matched = rows[likeness[rows, columns] >= DISCOVER.same]
    # New words beside an old topic's own are its next era.
    drifted = (shared_wording(found, known) * likeness).max(axis=1) >= DISCOVER.era
    newborn = np.flatnonzero((_surprise(found, known, probe) > DISCOVER.surprise) & ~drifted)
    least_alike_first = np.argsort(likeness.max(axis=1), kind="stable")
    others = least_alike_first[~np.isin(least_alike_first, [*matched, *newborn])]
    # A new subject that borrows a dormant topic's words is no surprise, and finds no room.
    risen = (_risen(found, probe) & ~drifted)[others]
    room = max(0, room - len(newborn) - int(risen.sum()))
    return newborn, np.append(others[risen], others[~risen][:room])


def _risen(found: np.ndarray, probe: Probe) -> np.ndarray:
    """Mark the found topics that are far more common in the last period than before it."""
    last = probe.period == probe.period.max()
    if last.all():
        return np.zeros(found.shape[1] - 1, bool)
    shares = probe.reader(found).shares(probe.passages)
    return np.asarray(shares[last].mean(axis=0) > DISCOVER.surprise * shares[~last].mean(axis=0))


def _surprise(found: np.ndarray, known: np.ndarray, probe: Probe) -> np.ndarray:
    """Return how many times more often each found topic's words occur than `known` predicts.

    This also sees a subject that has taken over an old topic's passages.
    """
    seen = column_sums(probe.passages)
    masses = probe.reader(known).topic_counts(probe.passages).sum(axis=0, dtype=np.float64)
    masses = np.append(masses, max(seen.sum() - masses.sum(), 0))
    predicted = known @ (masses / np.maximum(known.sum(axis=0), 1)).astype(np.float32)
    weights = np.square(probe.reader(found).signatures)
    return np.asarray(np.exp(np.log((seen + 1) / (predicted + 1)) @ weights))
