"""A model of very many periods, read in wider ones so that charts can show it.

A wide period goes by the key of the first period in it, so that the timeline places every document
as before. A topic is active in it if it is so in any of its periods. Events are not read from that:
they stay those of the `fine` model.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import count

import numpy as np
from scipy import sparse

from topicdrift.corpus.time.calendar import DATED_UNITS, Calendar
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.stored.cell_sums import MEASURES, Cells
from topicdrift.evolution.stored.fitted import Fitted, Mixtures


class Widened(Fitted):
    """`into` has the position here of each period of `fine`; `places` are keys of `calendar`."""

    def __init__(self, fine: Fitted, calendar: Calendar) -> None:
        super().__init__(fine.snapshot)
        self.fine, self.calendar, self._words = fine, calendar, fine._words
        self.listed, self.labels, self.stability = fine.listed, fine.labels, fine.stability
        self.since, self.found_late, line = fine.since, fine.found_late, fine.timeline
        keys = _keys(calendar, fine.catalog.calendar, fine.period_keys)
        self.places, firsts, self.into = np.unique(keys, return_index=True, return_inverse=True)
        self.period_keys, self.active = line.keys[firsts], self._summed(1 * fine.active) > 0
        self.timeline = replace(
            line.rows(firsts),
            active=self.active,
            alpha=np.maximum.reduceat(line.alpha, firsts),
            masses=self._summed(line.masses),
            **vars(line.evidence.summed(self.into, len(firsts))),
        )

    @cached_property
    def uncurated(self) -> Fitted:
        return self._likewise(self.fine.uncurated)

    @cached_property
    def as_fitted(self) -> Fitted:
        return self._likewise(self.fine.as_fitted)

    def partly_covered(self) -> set[int]:
        own, keys = self.catalog.calendar, self.fine.period_keys
        beyond = _keys(self.calendar, own, np.array([keys[0] - 1, keys[-1] + 1]))
        return set(np.intersect1d(beyond, self.places).tolist())

    def members(self, topic: int) -> list[int]:
        return self.fine.members(topic)

    def pooled(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return self.fine.pooled(counts)

    def probabilities(self, topic: int, words: np.ndarray) -> np.ndarray:
        tokens = self.fine.timeline.masses[:, [topic]] + 1e-9
        return self._summed(tokens * self.fine.probabilities(topic, words)) / self._summed(tokens)

    def occurring(self, words: np.ndarray) -> np.ndarray:
        return self._summed(1 * self.fine.occurring(words)) > 0

    def counts(self, position: int) -> sparse.csr_matrix:
        first, end = np.searchsorted(self.into, [position, position + 1])
        return self.pooled(self._words.counts.between(first, end))

    def summed_counts(self, weights: np.ndarray, into: np.ndarray | None = None) -> np.ndarray:
        rows = None if into is None else into[self.into]
        return self.fine.summed_counts(weights[self.into], rows)

    def total_counts(self) -> sparse.csr_matrix:
        return self.fine.total_counts()

    def mixtures_in(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Mixtures:
        part = self.fine.mixtures_in(arrays, prefix)
        return replace(part, positions=self.into[part.positions])

    @cached_property
    def _cells(self) -> Cells:
        cells = self.fine.cells()
        n_groups = cells.group.max() + 1
        codes, row = np.unique(
            self.into[cells.period] * n_groups + cells.group, return_inverse=True
        )
        sums = {name: sum_rows(getattr(cells, name), row, len(codes)) for name in MEASURES}
        marks = {
            name: sum_rows(1 * getattr(cells, name), row, len(codes)) > 0
            for name in ("active", "judged")
        }
        evidence = cells.evidence.summed(row, len(codes))
        period, group = np.divmod(codes, n_groups)
        return Cells(period, group, evidence=evidence, **sums, **marks)

    def _summed(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(sum_rows(values, self.into, len(self.places)))

    def _likewise(self, other: Fitted) -> Fitted:
        return self if other is self.fine else Widened(other, self.calendar)


def within(fitted: Fitted, most_periods: int) -> Fitted:
    """Return the model in the finest periods of which it has no more than so many."""
    own, keys = fitted.catalog.calendar, fitted.period_keys
    if len(keys) <= most_periods:
        return fitted
    few = (wide for wide in _wider(own) if len(np.unique(_keys(wide, own, keys))) <= most_periods)
    return Widened(fitted, next(few))


def _wider(own: Calendar) -> Iterator[Calendar]:
    if own.unit in DATED_UNITS:
        yield from map(Calendar, DATED_UNITS[DATED_UNITS.index(own.unit) + 1 :])
    for width in (own.width * step * 10**power for power in count() for step in (1, 2, 5)):
        yield Calendar("number" if own.unit == "number" else "year", round(width, 9))


def _keys(wide: Calendar, own: Calendar, keys: np.ndarray) -> np.ndarray:
    """Place each period by its middle, as a week may lie in two months."""
    if own.unit not in DATED_UNITS:
        return wide.keys((keys + 0.5) * own.width)
    days = np.array([(own.start(key) + own.start(key + 1)) / 2 for key in keys.tolist()])
    in_days = wide.unit in DATED_UNITS
    return wide.keys(days if in_days else 1970 + Calendar("month").keys(days) // 12)
