"""Periods as integer keys: consecutive periods have consecutive keys, so gaps show."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

DATED_UNITS = ("day", "week", "month", "quarter")
EPOCH = date(1970, 1, 1)
# The first or last period counts as whole if the dates span this much of it.
_COVERED = 0.85


@dataclass(frozen=True)
class Calendar:
    """Bins along an axis: days since 1970 for the dated units, else years or plain numbers."""

    unit: str = "none"  # none, day, week, month, quarter, year, decade or number
    width: float = 1  # years or numbers in a bin

    def keys(self, points: np.ndarray) -> np.ndarray:
        """Return the period's key for each finite point on the axis."""
        if self.unit not in DATED_UNITS:
            # Without the rounding, 0.3 / 0.1 would fall just short of its bin.
            ratios = points / self.width
            return np.floor(ratios if self.width % 1 == 0 else ratios.round(9)).astype(np.int64)
        days = np.floor(points).astype(np.int64)
        if self.unit in ("day", "week"):
            return days if self.unit == "day" else (days + 3) // 7  # 1970 began on a Thursday.
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        return months if self.unit == "month" else months // 3

    def start(self, key: int) -> float:
        """Return the point at which a period begins."""
        if self.unit not in DATED_UNITS:
            return round(key * self.width, 9)
        if self.unit in ("day", "week"):
            return key if self.unit == "day" else key * 7 - 3
        month = np.datetime64(key if self.unit == "month" else key * 3, "M")
        return int(month.astype("datetime64[D]").astype(np.int64))

    def bounds(self, key: int) -> tuple[date, date] | tuple[float, float]:
        """Return where a period starts and where the next does: dates, or years or numbers."""
        start, stop = self.start(int(key)), self.start(int(key) + 1)
        return (_day(start), _day(stop)) if self.unit in DATED_UNITS else (start, stop)

    def label(self, key: int) -> str:
        if self.unit == "none":
            return "all"
        start, stop = self.start(int(key)), self.start(int(key) + 1)
        if self.unit not in DATED_UNITS:
            last = stop - 1 if self.width % 1 == 0 else stop
            between = " to " if start < 0 else "-"
            return f"{start:.15g}" if last == start else f"{start:.15g}{between}{last:.15g}"
        day = _day(start)
        if self.unit == "week":
            return "{:04}-W{:02}".format(*day.isocalendar())
        if self.unit == "quarter":
            return f"{day.year:04}-Q{(day.month + 2) // 3}"
        return day.isoformat()[: 7 if self.unit == "month" else 10]

    def describe(self) -> str:
        """Name the width of a period, as in "month" or "5 years"."""
        if self.unit == "number":
            return f"{self.width:g} wide"
        return f"{self.width:g} years" if self.unit == "year" and self.width != 1 else self.unit

    def partly_covered(self, first: float, last: float, stop: float) -> set[int]:
        """Return the keys of the outer periods that the times cover only in part.

        `first` and `last` are the extreme times, and `stop` is where the last one ends.
        """
        partial = set()
        for key in self.keys(np.array([first, last])).tolist():
            begins, ends = self.start(key), self.start(key + 1)
            if min(ends, stop) - max(begins, first) < _COVERED * (ends - begins):
                partial.add(key)
        return partial


def _day(days: float) -> date:
    return EPOCH + timedelta(min(days, (date.max - EPOCH).days))
