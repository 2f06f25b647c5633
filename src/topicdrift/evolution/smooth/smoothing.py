"""How much a topic's counts in one period tell about its words in another.

Seen from period t, the counts of period s weigh

    lasting + (1 − lasting) · Π kept(u), over the periods u entered on the way from s to t.

kept(u) = 1 / (1 + gap · mass / stiffness), where `mass` is the evidence held on entering u. This is
a Kalman filter's prediction step, with mass as precision: 1 / mass grows by gap / stiffness. So a
large topic forgets fast and a small one slowly. Where a topic has no tokens, kept is 1.

Closed periods (the *past*) enter as two sums: their counts faded up to the last of them, and their
plain total.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.evolution.tuning import SMOOTH

RANKED = 30  # words of a topic in a period


@dataclass(frozen=True)
class Smoothing:
    """The parameters of the prior on a topic's words."""

    stiffness: float = SMOOTH.stiffness  # the most tokens' worth of evidence that survives a period
    lasting: float = SMOOTH.lasting  # the part of every count that never fades
    beta: float = SMOOTH.beta  # added to every word

    def for_averages(self) -> "Smoothing":
        """Adapt what was learned on one sample's counts to expected ones, which are less noisy."""
        gain = SMOOTH.averaging_gain
        return Smoothing(gain * self.stiffness, self.lasting / gain**0.5, self.beta / gain)

    def smoother(
        self, times: np.ndarray, masses: np.ndarray, past: tuple[float, np.ndarray] | None = None
    ) -> "Smoother":
        """Filter `masses` (periods x topics) each way. `past` is a faded sum's time and masses."""
        backward = self._kept(-times[::-1], masses[::-1])[::-1]
        if past is None:
            return Smoother(self._kept(times, masses), backward, self.lasting)
        forward = self._kept(np.concatenate([[past[0]], times]), np.vstack([past[1], masses]))
        return Smoother(forward[1:], backward, self.lasting)

    def _kept(self, times: np.ndarray, masses: np.ndarray) -> np.ndarray:
        kept = np.ones(masses.shape)
        held = masses[0].astype(np.float64)
        for at, gap in enumerate(np.diff(times), start=1):
            kept[at] = 1 / (1 + gap * held * (masses[at] > 0) / self.stiffness)
            held = held * kept[at] + masses[at]
        return kept


@dataclass(frozen=True)
class Smoother:
    """The weights over some periods. Arrays are periods x topics, or periods for one topic."""

    forward: np.ndarray  # kept on entering each period from the one before, or from the past
    backward: np.ndarray  # and from the one after
    lasting: Any  # one number, or for `smoothed` one for each period

    def weights(self, position: int) -> np.ndarray:
        """Return the weight of every period's counts, as seen from `position`."""
        return self.weights_with_past(position)[2:]

    def weights_with_past(self, position: int) -> np.ndarray:
        """Return the weights of the past's total, of its faded sum, and then of every period."""
        earlier = fading(self.forward[: position + 1])
        later = np.cumprod(self.backward[position:-1], axis=0)
        nothing = np.zeros_like(earlier[:1])  # The total has only the lasting part,
        weights = self.lasting + (1 - self.lasting) * np.concatenate([nothing, earlier, later])
        weights[1] -= self.lasting  # and the faded sum only the rest.
        return weights

    def smoothed(self, counts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return one topic's weighted `counts`, periods x words, as seen from each period.

        A period sees those before its place in `ends`, which never falls. The time is linear.
        """
        near = _recursion(self.forward, counts)
        lasts, firsts = np.unique(ends, return_index=True)
        for first, stop, end in zip(firsts, [*firsts[1:], len(ends)], lasts, strict=True):
            if end > first + 1:
                later = _recursion(self.backward[first:end][::-1], counts[first:end][::-1])[::-1]
                near[first:stop] += later[: stop - first] - counts[first:stop]
        lasting = np.reshape(self.lasting, (-1, 1))
        return np.asarray(lasting * counts.cumsum(axis=0)[ends - 1] + (1 - lasting) * near)


def _recursion(kept: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Solve x[t] = kept[t] · x[t − 1] + counts[t], which is a bidiagonal system."""
    from scipy.linalg.lapack import dtbtrs  # Not at the top, as `show` has no use for it.

    bands = np.array([np.ones(len(kept)), -np.append(kept[1:], 0)])
    return np.asarray(dtbtrs(bands, counts, uplo="L")[0])


def fading(forward: np.ndarray) -> np.ndarray:
    """Return the share left in the last period: of the past's faded sum, then of each period."""
    now = np.ones((1, *forward.shape[1:]))
    return np.concatenate([np.cumprod(forward[::-1], axis=0)[::-1], now])


def carried(faded: sparse.csr_matrix, kept: np.ndarray) -> sparse.csr_matrix:
    """Return the past's faded sum (words x topics) on entering a period that keeps `kept` of it."""
    values = (faded.data * kept[faded.indices]).astype(np.float32)
    return sparse.csr_matrix((values, faded.indices, faded.indptr), shape=faded.shape)
