"""Find where a topic changes state, and the range of that change's date."""

from typing import NamedTuple

import numpy as np

from topicdrift.evolution.activity.hidden_chain import Posterior
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.runtime.compile import kernel


class Switches(NamedTuple):
    """The old state has the rows `before`:`row`, and the new one `row`:`end`."""

    row: np.ndarray
    topic: np.ndarray
    series: np.ndarray
    before: np.ndarray
    end: np.ndarray
    earliest: np.ndarray
    latest: np.ndarray


def find_switches(
    active: np.ndarray, found: Posterior, starts: np.ndarray, closed: np.ndarray
) -> Switches:
    """List the switches in rows that are not `closed`, by series, topic and row."""
    table = np.zeros(((active[1:] != active[:-1]).sum(), len(Switches._fields)), np.int64)
    n_found = _fill(active, found.appears, found.vanishes, starts, ACTIVITY.range_mass, table)
    table = table[:n_found]
    return Switches(*table[~closed[table[:, 0]]].T)


def sums_between(
    values: np.ndarray, first: np.ndarray, end: np.ndarray, column: np.ndarray | slice
) -> np.ndarray:
    """Add up the rows `first`:`end` of each `column`."""
    totals = np.pad(np.cumsum(values, axis=0, dtype=np.float64), ((1, 0), (0, 0)))
    return np.asarray(totals[end, column] - totals[first, column])


@kernel
def _fill(
    active: np.ndarray,
    appears: np.ndarray,
    vanishes: np.ndarray,
    starts: np.ndarray,
    mass: float,
    out: np.ndarray,
) -> int:
    n_found = 0
    for series in range(len(starts) - 1):
        for topic in range(active.shape[1]):
            before, own = starts[series], active[:, topic]
            for row in range(starts[series] + 1, starts[series + 1]):
                if own[row] == own[row - 1]:
                    continue
                end = row + 1
                while end < starts[series + 1] and own[end] == own[row]:
                    end += 1
                chance = appears[:, topic] if own[row] else vanishes[:, topic]
                first, last = _shortest_range(chance[before + 1 : end], row - before - 1, mass)
                dates = before + 1 + first, before + 1 + last
                for at, value in enumerate((row, topic, series, before, end, *dates)):
                    out[n_found, at] = value
                n_found, before = n_found + 1, row
    return n_found


@kernel
def _shortest_range(chance: np.ndarray, at: int, mass: float) -> tuple[int, int]:
    """Return the ends of the shortest range about `at` that holds `mass` of one switch.

    `chance` sums to more than 1 if the topic may have left and come back in between.
    """
    below = np.concatenate((np.zeros(1), np.cumsum(chance)))
    wanted, best, last = mass * min(below[-1], 1.0), (0, len(chance) - 1), at
    for first in range(at + 1):
        while last < len(chance) and below[last + 1] - below[first] < wanted:
            last += 1
        if last < len(chance) and last - first < best[1] - best[0]:
            best = first, last
    return best
