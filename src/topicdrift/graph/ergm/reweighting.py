"""What a sample of graphs says about other coefficients than those it was drawn at.

`excess` is always chains x draws x statistics: each graph's statistics less the observed ones.
"""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from topicdrift.graph.ergm.mixing import effective_sizes
from topicdrift.graph.ergm.newton import Moments, NoMaximum, inverse, maximise, whitening

_LONGEST_STEP = 1.5  # in standard deviations
_LEAST_EFFICIENCY = 0.1


class Step(NamedTuple):
    change: np.ndarray
    weights: np.ndarray  # of the draws, with mean 1
    distance: float  # from the draws' mean to the observed statistics, in standard deviations
    whole: bool  # whether it goes all that way

    @property
    def efficiency(self) -> float:
        """The share of the draws that still count."""
        return float(1 / np.mean(self.weights**2))


def reweight(excess: np.ndarray) -> Step:
    """Go towards the observed statistics, as far as many draws still carry weight.

    That is well within their convex hull, beyond which the sample's likelihood has no maximum.
    """
    rows, still = excess.reshape(-1, excess.shape[2]), np.zeros(excess.shape[2])
    _, mean, covariance = _tilted(rows, still)
    distance = float(np.linalg.norm(mean @ whitening(covariance)))
    share = _LONGEST_STEP / max(distance, _LONGEST_STEP)
    for _ in range(20):
        with suppress(NoMaximum):
            change, at = maximise(partial(_tilted, rows), (1 - share) * mean, still)
            step = Step(
                change, len(rows) * np.exp(rows @ change - at.log_total), distance, share == 1
            )
            if step.efficiency > _LEAST_EFFICIENCY:
                return step
        share *= 0.6
    return Step(still, np.ones(len(rows)), distance, False)


def uncertainty(excess: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse information, and the Monte Carlo error from each draw's pull on the estimate."""
    rows = excess.reshape(len(weights), -1)
    weighted = rows * weights[:, None]
    covariance = inverse(weighted.T @ rows / len(rows))
    pulls = weighted @ covariance
    return covariance, np.sqrt(pulls.var(axis=0) / effective_sizes(pulls.reshape(excess.shape)))


def _tilted(rows: np.ndarray, change: np.ndarray) -> Moments:
    logs = rows @ change
    weights = np.exp(logs - logs.max())
    total = weights.sum()
    mean = weights @ rows / total
    centred = rows - mean
    return Moments(logs.max() + np.log(total), mean, (centred.T * weights) @ centred / total)
