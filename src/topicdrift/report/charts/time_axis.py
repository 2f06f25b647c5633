"""The time axis. Periods sit at their keys, so that a gap shows as a gap.

In a chart's data, which users can save, the column of keys is named `position`.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from topicdrift.report.charts.style import ROOM, Spec, quantity

_TICK_STEPS = [base * 10**power for power in range(19) for base in (1, 2, 5)]
_AXIS_WIDTHS = (200, 500, 1200, 3000)
_PER_YEAR = {"month": (1, 3, 6, 12), "quarter": (1, 2, 4)}


@dataclass(frozen=True)
class Timeline:
    """`keys` are the periods' calendar numbers; `label` can also name a key with no period."""

    periods: Sequence[str]
    keys: Sequence[int]
    unit: str = "year"
    label: Callable[[int], str] | None = None

    def frame(self) -> pl.DataFrame:
        keys = [int(key) for key in self.keys]
        return pl.DataFrame({"period": list(self.periods), "position": keys})

    def around(self, keys: pl.Series) -> "Timeline":
        """The part of the timeline from the first of `keys` to the last."""
        if keys.is_empty():
            return self
        first, last = (list(self.keys).index(key) for key in keys.sort()[[0, -1]])
        return replace(
            self, periods=self.periods[first : last + 1], keys=self.keys[first : last + 1]
        )

    def span(self, first: int, last: int) -> str:
        """Name the periods from one position to another."""
        start, end = self.periods[first], self.periods[last]
        years = re.fullmatch(r"(\d{3,4})(?:-\d{3,4})? (?:\d{3,4}-)?(\d{3,4})", f"{start} {end}")
        if years and self.unit == "decade":
            return "–".join(dict.fromkeys(f"{year[:-1]}0s" for year in years.groups()))
        if years and years[1] != years[2]:
            return f"{years[1]}–{years[2]}"
        return start if start == end else f"{start} to {end}"

    def x(
        self,
        field: str = "position",
        *,
        width: int | None = None,
        zoom: bool = False,
        **axis: object,
    ) -> Spec:
        """The x encoding, for a panel of about `width` pixels or else for the chart's own.

        With `zoom`, the axis starts where the marks do.
        """
        start, end = int(self.keys[0]) - 0.5, int(self.keys[-1]) + 0.5
        # The ticks are chosen as the chart is drawn, by the room that the whole span would have.
        room = str(width) if width else f"({ROOM} * 0.65)"
        if zoom:
            room += f" * {end - start} / span(domain('x'))"
        # The year that stands for a range of years belongs at its start.
        shift = 0.5 if _tick(self.periods[-1]) != self.periods[-1] else 0
        labels: dict[int, str] = {}
        values = ""
        for least in _AXIS_WIDTHS:
            if zoom or least <= (width or 700):
                ticks = self._ticks(least)
                labels |= ticks
                places = [key - shift for key in ticks]
                values = f"{room} >= {least} ? {places} : {values}" if values else str(places)
        extent = {"domainMax": end} if zoom else {"domain": [start, end]}
        return quantity(
            field,
            scale={**extent, "nice": False, "zero": False},
            axis={
                "values": {"expr": values},
                "labelExpr": f"{json.dumps(labels)}[datum.value + {shift}]",
                "labelOverlap": "parity",
                "labelSeparation": 6,
                "labelFlush": 5,
                **axis,
            },
        )

    def _ticks(self, width: int) -> dict[int, str]:
        """Evenly spaced keys, as many as have room for their labels."""
        names = {int(key): period for key, period in zip(self.keys, self.periods, strict=True)}
        first, last = min(names), max(names)
        most = max(2, width // (6 * max(len(_tick(period)) for period in self.periods) + 16))
        within_year = _PER_YEAR.get(self.unit, (1,))
        steps = [*within_year, *(within_year[-1] * step for step in _TICK_STEPS)]
        spaced = (range(-(-first // step) * step, last + 1, step) for step in steps)
        keys = next(keys for keys in spaced if len(keys) <= most)
        ticks = {key: names[key] for key in keys if key in names}
        if self.label is not None:
            ticks = {key: self.label(key) for key in keys}
        if len(ticks) < 2:
            ticks = {key: names[key] for key in (first, last)}
        return {key: _tick(period) for key, period in ticks.items()}


def _tick(period: str) -> str:
    """A range of years is marked by its first, which takes half the room."""
    return re.sub(r"^(\d{4})-\d{4}$", r"\1", period)


def period_edges(half: float = 0.5) -> list[Spec]:
    """Transforms that add `start` and `end`, for marks as wide as a period."""
    return [
        {"calculate": f"datum.position - {half}", "as": "start"},
        {"calculate": f"datum.position + {half}", "as": "end"},
    ]
