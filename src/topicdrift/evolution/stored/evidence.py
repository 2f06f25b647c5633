"""The counts from which it is decided where a topic is present."""

from dataclasses import dataclass

import numpy as np

from topicdrift.evolution.matrices import sum_rows, widened

# Below this many expected hits, finding none is no surprise: e⁻³ is 5%.
_TELLING_HITS = 3
_ORDINARY = 0.25  # of the mean exposure of the rows around

COUNTS = ("hits", "mentions", "echoes", "adjusted", "squares")


@dataclass(frozen=True)
class Evidence:
    """Arrays are rows x topics, a row being a period or a cell."""

    hits: np.ndarray  # documents with a passage that counts mostly for the topic
    mentions: np.ndarray  # documents with the word that names the topic
    echoes: np.ndarray  # the sum of their pairs of its ten top words in a passage
    adjusted: np.ndarray  # the sum of their shares, lessened where they lack the topic's wording
    squares: np.ndarray  # the sum of the shares' squares
    weights: np.ndarray  # the documents that count; 0 where none were read for this topic
    exposure: np.ndarray  # their chances of a hit; likewise

    def rows(self, index: slice | np.ndarray) -> "Evidence":
        """Return some of the rows."""
        return Evidence(*(values[index] for values in vars(self).values()))

    def summed(self, into: np.ndarray, n_rows: int) -> "Evidence":
        """Add row i to row into[i] of the result."""
        return Evidence(*(sum_rows(1.0 * values, into, n_rows) for values in vars(self).values()))

    def followed_by(self, later: "Evidence") -> "Evidence":
        """Append rows, which may have more topics."""
        pairs = zip(vars(self).values(), vars(later).values(), strict=True)
        return Evidence(
            *(np.vstack([widened(values, more.shape[1]), more]) for values, more in pairs)
        )

    def units(self) -> np.ndarray:
        """Return the share in which each topic comes: sums in that unit vary as Poisson counts."""
        return np.asarray((self.squares.sum(axis=0) + 1e-9) / (self.adjusted.sum(axis=0) + 1e-9))

    def too_thin(self, usual: np.ndarray) -> np.ndarray:
        """Mark where there is too little text to tell a topic at its `usual` rate from none."""
        return np.asarray(np.maximum(self.hits, self.exposure * usual) < _TELLING_HITS)

    def long_absent(self, usual: np.ndarray, active: np.ndarray) -> np.ndarray:
        """Mark the rows inside a spell of absence that tells as a whole. Rows are in order of time.

        A row next to an active one is not marked, nor is one far thinner than its spell's others.
        """
        # Spells are numbered topic by topic, and an active row begins a new one.
        begins = np.vstack([np.ones_like(active[:1]), active[1:]])
        spell = np.cumsum(begins.T).reshape(begins.T.shape).T
        exposure, n_rows = (
            np.bincount(spell.ravel(), (values * ~active).ravel())[spell]
            for values in (self.exposure, 1)
        )
        beside = np.pad(active, ((1, 1), (0, 0)))
        inside = ~(active | beside[:-2] | beside[2:])
        ordinary = self.exposure * n_rows >= _ORDINARY * exposure
        return np.asarray(inside & ordinary & (exposure * usual >= _TELLING_HITS))


def usual_rates(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return each topic's `counts` over `sizes` in the rows where its counts fall."""
    overall = (counts.sum(axis=0) + 0.5) / (sizes.sum(axis=0) + 1)
    # A thin row's rate is pulled towards the overall one, with the weight of two counts.
    rates = (counts + 2) / (sizes + 2 / overall)
    return np.asarray(((counts * rates).sum(axis=0) + overall) / (counts.sum(axis=0) + 1))
