"""What a model has decided about each period. A closed period keeps its events for good."""

from dataclasses import dataclass, fields, replace

import numpy as np

from topicdrift.evolution.matrices import widened
from topicdrift.evolution.smooth.smoothing import Smoother, Smoothing
from topicdrift.evolution.stored.evidence import Evidence


@dataclass(frozen=True)
class Timeline:
    """Arrays with one row per period; those with columns have one per topic."""

    keys: np.ndarray
    active: np.ndarray
    alpha: np.ndarray  # the prior on a document's mixture
    hits: np.ndarray  # this and the next six make the Evidence
    mentions: np.ndarray
    echoes: np.ndarray
    adjusted: np.ndarray
    squares: np.ndarray
    weights: np.ndarray
    exposure: np.ndarray
    masses: np.ndarray  # tokens
    forward: np.ndarray  # this and the next two make a Smoother
    backward: np.ndarray
    lasting: np.ndarray
    beta: np.ndarray
    n_words: np.ndarray  # the size of the vocabulary when the period was fitted
    sight: np.ndarray  # the key of the last period whose counts smooth this one's

    @property
    def evidence(self) -> Evidence:
        return Evidence(*(getattr(self, field.name) for field in fields(Evidence)))

    @property
    def n_topics(self) -> int:
        return int(self.active.shape[1])

    def rows(self, index: slice | np.ndarray) -> "Timeline":
        """Return some of the periods."""
        return Timeline(**{name: values[index] for name, values in vars(self).items()})

    def followed_by(self, later: "Timeline") -> "Timeline":
        """Append periods, which may have more topics."""
        joined = {}
        for field in fields(self):
            values = getattr(self, field.name)
            if values.ndim == 2:
                values = widened(values, later.n_topics, field.name in ("forward", "backward"))
            joined[field.name] = np.concatenate([values, getattr(later, field.name)])
        return Timeline(**joined)

    def with_hindsight(self, smoothing: Smoothing) -> "Timeline":
        """Let every period's words be smoothed by all later periods."""
        backward = smoothing.smoother(self.keys.astype(np.float64), self.masses).backward
        return replace(self, backward=backward, sight=np.full(len(self.keys), self.keys[-1]))

    def smoother(self, position: int, topics: int | slice) -> Smoother:
        """Return the smoother of the period at `position`, over the periods in its sight."""
        seen = slice(self.position(self.sight[position]) + 1), topics
        return Smoother(self.forward[seen], self.backward[seen], self.lasting[position])

    def position(self, key: int) -> int:
        """Return the position that serves `key`: of the last period up to it, or else the first."""
        return int(self.positions(np.asarray(key)))

    def positions(self, keys: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(np.searchsorted(self.keys, keys, side="right") - 1, 0))

    def with_period(self, key: int) -> "Timeline":
        """Make room for a period that late documents fill. It has no events."""
        if key in self.keys:
            return self
        at = int(np.searchsorted(self.keys, key))
        grown = self.rows(np.insert(np.arange(len(self.keys)), at, self.position(key)))
        grown.keys[at] = key
        for counts in (*vars(grown.evidence).values(), grown.masses):
            counts[at] = 0
        grown.forward[at] = grown.backward[at] = 1
        return replace(grown, sight=np.maximum(grown.sight, grown.keys))
