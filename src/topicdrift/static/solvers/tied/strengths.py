"""Learn each topic's strength, by how well a shard's other documents predict each one.

The plain likelihood will not do. A document repeats its own words, which it takes for the shard's
wording: it finds low strengths even between shards that were dealt at random.
"""

from typing import NamedTuple, Self

import numpy as np

from topicdrift.static.kernels.tying import NODES

TIED = 1e9  # The greatest strength, which leaves a shard no wording of its own.
_CANDIDATES = np.geomspace(TIED, 0.1, 321)
_STANDARD_ERRORS = 2  # On less evidence than this, a topic stays tied.


class HeldOut(NamedTuple):
    """What `tying.hold_out` tallies."""

    histogram: np.ndarray  # [topic, node]
    repeats: np.ndarray  # [topic, 2]

    @classmethod
    def empty(cls, n_topics: int) -> Self:
        """Return the tallies of no documents."""
        return cls(np.zeros((n_topics, len(NODES))), np.zeros((n_topics, 2)))

    def plus(self, other: "HeldOut") -> "HeldOut":
        """Return the tallies of both."""
        return HeldOut(self.histogram + other.histogram, self.repeats + other.repeats)

    def gains(self, strengths: np.ndarray) -> np.ndarray:
        """Return topics x strengths: the held-out log likelihood, less the shared topic's."""
        return np.asarray(self.histogram @ np.log1p(NODES[:, None] / strengths))

    def best_strengths(self) -> np.ndarray:
        """Return each topic's strength."""
        gains, (tokens, squares) = self.gains(_CANDIDATES), self.repeats.T
        # Between equal shards, the best gain is a squared standard normal, times how many tokens
        # of a word come together in a document.
        together = np.maximum(squares / np.maximum(tokens, 1e-300), 1)
        differs = gains.max(axis=1) > _STANDARD_ERRORS**2 * together
        return np.where(differs, _CANDIDATES[gains.argmax(axis=1)], TIED)
