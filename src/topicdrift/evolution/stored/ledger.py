"""The evidence of all periods so far, closed and open, and the sums of their cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from topicdrift.evolution.stored.cell_sums import joined_cells, period_evidence
from topicdrift.evolution.stored.evidence import Evidence
from topicdrift.evolution.stored.history import History


@dataclass(frozen=True)
class Ledger:
    """The closed periods come first."""

    keys: np.ndarray
    n_closed: int
    evidence: Evidence  # by period
    cells: dict[str, np.ndarray]  # as `joined_cells` gives them
    has_groups: bool

    @classmethod
    def of(
        cls, cells: Mapping[str, np.ndarray], history: History | None, has_groups: bool
    ) -> "Ledger":
        """Append a step's `cells` to what the closed periods have."""
        keys = np.unique(cells["key"])
        evidence = period_evidence(cells, keys)
        if history is None:
            return cls(keys, 0, evidence, dict(cells), has_groups)
        closed = history.closed
        return cls(
            np.concatenate([closed.keys, keys]),
            len(closed.keys),
            closed.evidence.followed_by(evidence),
            joined_cells([history.closed_cells(), cells], cells["hits"].shape[1]),
            has_groups,
        )

    @property
    def n_topics(self) -> int:
        return int(self.evidence.hits.shape[1])

    @property
    def period(self) -> np.ndarray:
        """The position of each cell's period."""
        return np.searchsorted(self.keys, self.cells["key"])

    def remeasured(self, past: Mapping[str, np.ndarray]) -> "Ledger":
        """Take the cells of all closed periods as they were read again. Their states stay."""
        cells = {name: values.copy() for name, values in self.cells.items()}
        for name in past.keys() - {"active", "judged"}:
            cells[name][: len(past[name])] = past[name]
        return replace(self, cells=cells, evidence=period_evidence(cells, self.keys))

    def filled(self, sample: Mapping[str, np.ndarray]) -> "Ledger":
        """Take the evidence of a `sample` of closed cells for the topics that never read them."""
        own, more = (
            vars(of).values() for of in (self.evidence, period_evidence(sample, self.keys))
        )
        unread = self.evidence.exposure == 0
        fields = (np.where(unread, *pair) for pair in zip(more, own, strict=True))
        return replace(self, evidence=Evidence(*fields))
