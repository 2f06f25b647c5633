"""The time axis. Periods sit at their calendar positions, so that a gap shows as a gap."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from topicdrift.report.style import ROOM, Spec, quantity

_ROUND_STEPS = [base * 10**power for power in range(19) for base in (1, 2, 5)]
_PER_YEAR = {"month": (1, 3, 6, 12), "quarter": (1, 2, 4)}


@dataclass(frozen=True)
class Timeline:
    """`keys` are the periods' calendar positions; `label` can also name a key with no period."""

    periods: Sequence[str]
    keys: Sequence[int]
    unit: str = "year"
    label: Callable[[int], str] | None = None

    def frame(self) -> pl.DataFrame:
        keys = [int(key) for key in self.keys]
        return pl.DataFrame({"period": list(self.periods), "position": keys})

    def x(self, field: str = "position", *, width: int | None = None, **axis: object) -> Spec:
        """The x encoding, for a panel of about `width` pixels or else for the chart's own."""
        if width is None:
            ticks, few = self._ticks(640), self._ticks(230)
            values: object = {"expr": f"{ROOM} < 640 ? {list(few)} : {list(ticks)}"}
            ticks |= few
        else:
            ticks = self._ticks(width)
            values = list(ticks)
        domain = [int(self.keys[0]) - 0.5, int(self.keys[-1]) + 0.5]
        return quantity(
            field,
            scale={"domain": domain, "nice": False, "zero": False},
            axis={
                "values": values,
                "labelExpr": f"{json.dumps(ticks)}[datum.value]",
                "labelOverlap": "parity",
                "labelSeparation": 6,
                "labelFlush": 12,
                **axis,
            },
        )

    def _ticks(self, width: int) -> dict[int, str]:
        """As many round positions as have room for their labels."""
        names = {int(key): period for key, period in zip(self.keys, self.periods, strict=True)}
        first, last = min(names), max(names)
        most = max(2, width // (6 * max(map(len, self.periods)) + 24))
        within_year = _PER_YEAR.get(self.unit, (1,))
        steps = [*within_year, *(within_year[-1] * step for step in _ROUND_STEPS)]
        spaced = (range(-(-first // step) * step, last + 1, step) for step in steps)
        keys = next(keys for keys in spaced if len(keys) <= most)
        ticks = {key: names[key] for key in keys if key in names}
        if self.label is not None:
            ticks = {key: self.label(key) for key in keys}
        return ticks if len(ticks) > 1 else {key: names[key] for key in (first, last)}


def period_edges(half: float = 0.5) -> list[Spec]:
    """Transforms that add `start` and `end`, for marks as wide as a period."""
    return [
        {"calculate": f"datum.position - {half}", "as": "start"},
        {"calculate": f"datum.position + {half}", "as": "end"},
    ]
