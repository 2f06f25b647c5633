"""Decide which of the topics that an update's runs agree on are new to the model."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicdrift.evolution.discover.consensus import agreements
from topicdrift.evolution.discover.eras import shared_wording
from topicdrift.evolution.discover.runs import Probe, Run
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.matrices import column_sums


def new_topics(found: np.ndarray, known: np.ndarray, probe: Probe, room: int) -> np.ndarray:
    """Return the columns of `found` to add to `known`; both are words x topics and a background.

    A topic joins if the known ones fail to predict its words, or share none of its wording. Any
    other is a part of a known topic, and at most `room` such join, or every update would cut the
    topics finer.
    """
    likeness = probe.use(found) @ probe.use(known).T
    rows, columns = linear_sum_assignment(likeness, maximize=True)
    matched = rows[likeness[rows, columns] >= DISCOVER.same]
    wording = shared_wording(found, known)
    # New words beside an old topic's own are its next era.
    drifted = (wording * likeness).max(axis=1) >= DISCOVER.era
    surprising = (_surprise(found, known, probe) > DISCOVER.surprise) & ~drifted
    unforeseen = np.flatnonzero(surprising | (wording.max(axis=1) < DISCOVER.unrelated))
    least_alike_first = np.argsort(likeness.max(axis=1), kind="stable")
    parts = least_alike_first[~np.isin(least_alike_first, [*matched, *unforeseen])]
    return np.concatenate([unforeseen, parts[: max(0, room - len(unforeseen))]])


def strays(use: np.ndarray, runs: Sequence[Run]) -> np.ndarray:
    """Return the added topics that, once fitted beside the known ones, most runs do not have.

    A part that loses its passages to its parent is left with the words that no known topic has
    seen. Those are only in recent documents, so it would pass for newborn.
    """
    return np.flatnonzero(np.median(agreements(use, runs), axis=0) < DISCOVER.tie)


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
