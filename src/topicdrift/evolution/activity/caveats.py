"""What the chain cannot see of an event: the sources, the calendar and the subject's words."""

import numpy as np

from topicdrift.evolution.activity.decoding import Switch
from topicdrift.evolution.stored.evidence import Evidence

_REACH = 4  # rows compared on either side of an event


def caveat(switch: Switch, evidence: Evidence, keys: np.ndarray, closed: np.ndarray) -> str | None:
    """Return the first reason to doubt `switch`. The other arguments are of its series' rows."""
    topic, before, _, end, _, earliest, *_ = switch
    if closed[earliest]:
        return "the change may lie in a closed period"
    if keys[earliest] - keys[earliest - 1] > 2 * np.median(np.diff(keys[before:end])):
        return "it follows a gap in the documents"
    with_it, without = (
        evidence.echoes[rows, topic].sum() / max(evidence.weights[rows, topic].sum(), 1)
        for rows in _sides(switch)
    )
    return "its wording changes little here" if 3 * without > 2 * with_it else None


def source_caveat(
    switch: Switch, cells: Evidence, period: np.ndarray, group: np.ndarray
) -> str | None:
    """Doubt an event of which little is left in the groups that write on both sides of it."""
    with_it, without = ((period >= rows.start) & (period < rows.stop) for rows in _sides(switch))
    shares, staying = cells.adjusted[with_it, switch.topic], np.isin(group[with_it], group[without])
    if 4 * shares[staying].sum() >= shares.sum():
        return None
    return f"its documents are from sources that {'join' if switch.appears else 'leave'} here"


def _sides(switch: Switch) -> tuple[slice, slice]:
    """Return the rows near the range of an event that have the topic, and those that lack it."""
    earlier = slice(max(switch.before, switch.earliest - _REACH), switch.earliest)
    later = slice(switch.latest, min(switch.end, switch.latest + _REACH))
    return (later, earlier) if switch.appears else (earlier, later)
