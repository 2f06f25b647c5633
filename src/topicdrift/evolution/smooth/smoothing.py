"""How much a topic's counts in one period tell about its words in another.

Evidence of `mass` tokens is worth mass / (1 + gap * mass / stiffness) after `gap` periods, as in
a Kalman filter. So a large topic soon forgets, a small one remembers for long, and a sleeping one
forgets nothing.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Smoothing:
    """The prior on a topic's words. The defaults are only where learning starts."""

    stiffness: float = 30_000.0  # the most tokens' worth of evidence that survives one period
    lasting: float = 0.05  # the part of every count that never fades
    beta: float = 0.02  # added to every word

    def for_averages(self) -> "Smoothing":
        """Adapt what was learned on one sample's counts to averaged ones, which are less noisy."""
        return Smoothing(2 * self.stiffness, self.lasting, self.beta / 2)

    def weights(self, forward: np.ndarray, backward: np.ndarray, at: int) -> np.ndarray:
        """Return the weight of every period's counts (periods x topics) as seen from `at`."""
        fading = np.ones_like(forward)
        fading[:at] = np.cumprod(forward[at:0:-1], axis=0)[::-1]
        fading[at + 1 :] = np.cumprod(backward[at:-1], axis=0)
        return self.lasting + (1 - self.lasting) * fading

    def retention(self, times: np.ndarray, masses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the share of evidence kept on entering each period, forward and backward."""
        forward = self._kept(times, masses)
        return forward, self._kept(-times[::-1], masses[::-1])[::-1]

    def _kept(self, times: np.ndarray, masses: np.ndarray) -> np.ndarray:
        kept = np.ones(masses.shape)
        held = masses[0].astype(np.float64)
        for at, gap in enumerate(np.diff(times), start=1):
            kept[at] = 1 / (1 + gap * held * (masses[at] > 0) / self.stiffness)
            held = held * kept[at] + masses[at]
        return kept
