"""Births, dormancies and returns, read from which topics are active in each period."""

from collections.abc import Sequence

import numpy as np
import polars as pl

_KINDS = ["dormant", "born", "returned"]


def events_from(periods: Sequence[str] | np.ndarray, active: np.ndarray) -> pl.DataFrame:
    """Changes in periods x topics `active`: period (an element of `periods`), topic, event.

    A topic there from the start has no birth.
    """
    active = np.asarray(active, bool)
    seen = np.logical_or.accumulate(active, axis=0)
    before, topic = np.nonzero(active[1:] != active[:-1])
    kind = np.where(active[before + 1, topic], 1 + seen[before, topic], 0)
    return pl.DataFrame(
        {
            "period": pl.Series(periods).gather(before + 1),
            "topic": topic.astype(np.int64),
            "event": pl.Series(_KINDS).gather(kind),
        }
    )
