"""Periods on one axis for every calendar: in years with their fractions, or in plain numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topicdrift.corpus.time.calendar import DATED_UNITS, Calendar

if TYPE_CHECKING:
    import numpy.typing as npt


def period_starts(calendar: Calendar, keys: np.ndarray) -> np.ndarray:
    """Where each period begins. Months count as equal, so July 2020 is 2020.5."""
    if calendar.unit in ("month", "quarter"):
        return np.asarray(1970 + keys / (12 if calendar.unit == "month" else 4))
    starts = np.array([calendar.start(key) for key in keys.tolist()])
    if calendar.unit in DATED_UNITS:
        return in_years(starts)
    return starts.astype(np.int64) if calendar.width % 1 == 0 else starts


def in_years(days: npt.ArrayLike) -> np.ndarray:
    """Turn days since 1970 into years with their fractions."""
    day = np.asarray(days, np.int64).astype("datetime64[D]")
    year = day.astype("datetime64[Y]")
    first, following = year.astype(day.dtype), (year + 1).astype(day.dtype)
    return np.asarray(1970 + year.astype(np.int64) + (day - first) / (following - first))
