"""Date a gradual change by the topic's wording.

On a slow rise, the first hits are so few that the chain's date moves with the seed. Echoes are many
more, and hardly depend on which other topics there are.
"""

import numpy as np

from topicdrift.evolution.activity.hidden_chain import Posterior
from topicdrift.evolution.activity.switches import find_switches, sums_between
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.stored.evidence import Evidence


def dated_by_wording(
    active: np.ndarray, found: Posterior, evidence: Evidence, closed: np.ndarray
) -> np.ndarray:
    """Move each switch with a wide range to the open period in it where echoes change most."""
    switches = find_switches(active, found, np.array([0, len(active)]), closed)
    rises, dated = _rises(evidence), active.copy()
    for row, topic, _, before, _, earliest, latest in zip(*switches, strict=True):
        if latest - earliest < ACTIVITY.gradual:
            continue
        own, state = dated[:, topic], active[row, topic]
        # The switch before this one may have moved, and must stay before it.
        opened = before + np.argmax(own[before:row] != state)
        first = max(earliest, opened + 1, closed.sum())
        date = first + np.argmax(rises[first : latest + 1, topic] * (1 if state else -1))
        own[date:row], own[row:date] = state, not state
    return dated


def _rises(evidence: Evidence) -> np.ndarray:
    """Return the log ratio of the rate of echoes from each period on to the rate before it."""
    rows, reach = np.arange(len(evidence.echoes)), ACTIVITY.gradual
    edges = np.clip([rows - reach, rows, rows + reach], 0, len(rows))
    echoes, exposure = (
        sums_between(own, edges[:-1], edges[1:], slice(None))
        for own in (evidence.echoes, evidence.exposure)
    )
    # Both sides are pulled towards their joint rate, with the weight of two echoes.
    joint = (echoes.sum(axis=0) + 1) / (exposure.sum(axis=0) + 1)
    earlier, later = np.log((echoes + 2) / (exposure + 2 / joint))
    return np.asarray(later - earlier)
