"""What is believed of each node: independent normals for its position and its effects."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, gammaincinv

_PAIRS_AT_ONCE = 2_000


@dataclass
class Normals:
    """Means and standard deviations, as node x column. One column of deviations serves all."""

    means: np.ndarray
    deviations: np.ndarray


@dataclass
class Posterior:
    points: Normals
    effects: Normals  # for sending and receiving, or one for both

    def probabilities(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Average each link's probability over the uncertainty, by quadrature."""
        cuts = range(_PAIRS_AT_ONCE, len(sources), _PAIRS_AT_ONCE)
        parts = map(self._averaged, np.split(sources, cuts), np.split(targets, cuts))
        return np.concatenate(list(parts))

    def _averaged(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        points, effects = self.points, self.effects
        along, across, shifts, weights = _quadrature(points.means.shape[1])
        apart = np.linalg.norm(points.means[sources] - points.means[targets], axis=1)[:, None]
        blur = np.hypot(points.deviations[sources], points.deviations[targets])
        distances = np.sqrt(np.square(apart + blur * along) + np.square(blur * across))
        effect = effects.means[sources, :1] + effects.means[targets, -1:]
        doubt = np.hypot(effects.deviations[sources, :1], effects.deviations[targets, -1:])
        each = expit((effect + doubt * shifts)[:, :, None] - distances[:, None])
        return np.minimum((each.reshape(-1, len(weights)) * weights).sum(axis=1), 1)


@cache
def _quadrature(n_dimensions: int) -> tuple[np.ndarray, ...]:
    """Offsets along the line between two nodes and across it, offsets of effects, and weights."""
    (along, by_along), (shifts, by_shift) = map(np.polynomial.hermite_e.hermegauss, (8, 3))
    # The squared offset across is chi-squared. Gauss-Legendre over its quantiles copes with the
    # distance's corner at zero.
    levels, by_across = np.polynomial.legendre.leggauss(4 if n_dimensions > 1 else 1)
    across = np.zeros(1)
    if n_dimensions > 1:
        across = np.sqrt(2 * gammaincinv((n_dimensions - 1) / 2, (levels + 1) / 2))
    weights = np.einsum("s,a,c->sac", by_shift, by_along, by_across).ravel()
    grid = np.repeat(along, len(across)), np.tile(across, len(along))
    return *grid, shifts, weights / weights.sum()
