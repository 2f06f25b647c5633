"""Where a topic's presence is known, and where it is only assumed. Arrays are periods x topics."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.stored.evidence import usual_rates

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted


def unmeasured(fitted: Fitted) -> np.ndarray:
    """Where a topic is taken to be present, though the documents were never read with it."""
    return _before_found(fitted) & (not fitted.record.measured_alike)


def assumed(fitted: Fitted) -> np.ndarray:
    """Where a topic that was found late is `active` only so that closed periods get no event."""
    line = fitted.timeline
    too_few = line.hits < ACTIVITY.absent * usual_rates(line.hits, line.exposure) * line.exposure
    return np.asarray(
        unmeasured(fitted) | (_before_found(fitted) & too_few & fitted.record.calibrated)
    )


def lifetimes(fitted: Fitted) -> list[np.ndarray]:
    """Each topic's active periods, less those in which no document shows it, if others do."""
    shown = fitted.active & (fitted.timeline.hits > 0) & ~assumed(fitted) & fitted.record.calibrated
    return [np.flatnonzero(on) for on in np.where(shown.any(axis=0), shown, fitted.active).T]


def _before_found(fitted: Fitted) -> np.ndarray:
    # Late documents may fill a period before the first, and those are read with its topics.
    keys = np.maximum(fitted.period_keys, fitted.since.min())
    return np.asarray(fitted.active & (fitted.since > keys[:, None]))


def observed(fitted: Fitted) -> np.ndarray:
    """Where a topic is present, and has words to show for it."""
    return np.asarray(fitted.active & ~_before_found(fitted))


def measured(fitted: Fitted) -> np.ndarray:
    """Periods x topics: false where a share of 0 only says that the topic was found later."""
    stored = fitted.uncurated
    read = ~unmeasured(stored)
    for topic in stored.found_late:
        read[: stored.active[:, topic].argmax(), topic] = False
    # A merge would seem to rise where the later of its parts begins.
    return np.array([read[:, fitted.members(one)].all(1) for one in range(fitted.n_topics)]).T
