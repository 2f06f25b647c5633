"""Each topic's life as one line of characters."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topicdrift.analysis.tables.frames import sum_by
from topicdrift.analysis.tables.presence import unmeasured
from topicdrift.cli.printing import layout

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

WIDTH = 24


def lifelines(fitted: Fitted) -> list[str]:
    """One line for each topic; they are empty if there is only one period."""
    cells, n_periods = fitted.cells(), len(fitted.periods)
    if n_periods == 1:
        return [""] * fitted.n_topics
    documents = sum_by(cells.period, cells.documents, n_periods)
    sums = sum_by(cells.period, cells.sums, n_periods)
    keys = fitted.period_keys
    return layout.sparklines(keys, documents, sums, fitted.active, WIDTH, _unknown(fitted))


def axis(periods: list[str], width: int) -> str:
    """The heading of lines of this width."""
    first, last = periods[0], periods[-1]
    if len(first) + len(last) >= WIDTH:
        return "over time" if width else ""
    return f"{first} {last:>{max(width - len(first) - 1, 0)}}" if width else ""


def legend(lines: list[str]) -> str:
    """What the characters of these lines mean."""
    key, used = layout.sparkline_key(), set("".join(lines))
    parts = [f"{key[1]}{key[4]}{key[8]} share, scaled to the topic's own peak"]
    parts.append(f"{key[0]} not active")
    if layout.UNKNOWN in used:
        parts.append(f"{layout.UNKNOWN} unknown: too little text, or not yet found")
    if " " in used:
        parts.append("blank, no documents")
    return "; ".join(parts)


def _unknown(fitted: Fitted) -> np.ndarray | None:
    """The prevalence table's `unknown`, but by column: thin periods may be ample together.

    An active topic's share is drawn even in a thin column, if a typical document bears it out.
    """
    line = fitted.timeline
    if not line.exposure.any():  # Format 1 has no counts.
        return None
    column = layout.columns(line.keys, WIDTH)
    n_columns = column[-1] + 1
    evidence = line.evidence.summed(column, n_columns)
    thin = evidence.too_thin(line.evidence.usual_rates(line.hits))
    seen = sum_by(column, line.hits * fitted.active, n_columns) > 0
    return np.asarray((thin & ~seen) | (sum_by(column, 1 * ~unmeasured(fitted), n_columns) == 0))
