"""One step of stochastic variational inference, for the positions or for the effects."""

import numpy as np

from topicdrift.graph.latent.posterior import Normals
from topicdrift.graph.latent.priors import Mixture

_MOMENTUM, _MEAN_RATE, _DEVIATION_RATE = 0.9, 0.2, 0.05
_LONGEST_PULL = 8  # in standard deviations; a freak draw must not throw a node far


class Learner:
    """Draws from `normals`, and moves them in place by the gradient at the draw."""

    def __init__(self, normals: Normals, parts: np.ndarray) -> None:
        """The first deviations set each node's step, and `parts` start the prior's mixture."""
        self.normals, self.prior = normals, Mixture(normals.means, parts)
        self.drawn = normals.means
        self._information = normals.deviations**-2
        self._velocity, self._noise = np.zeros((2, *normals.means.shape), np.float32)
        self._log_prior = 0.0

    def draw(self, rng: np.random.Generator, mirrored: bool) -> np.ndarray:
        """A draw that mirrors the last cancels most of its noise."""
        shape = self._noise.shape
        self._noise = -self._noise if mirrored else rng.standard_normal(shape, np.float32)
        self.drawn = self.normals.means + self.normals.deviations * self._noise
        return self.drawn

    def follow(self, gradient: np.ndarray, pace: float) -> None:
        """Take a step, given the log-likelihood's gradient at the last draw."""
        inwards, precision, self._log_prior = self.prior.pull(self.drawn)
        unit = 1 / np.sqrt(self._information + precision)
        pull = np.clip(unit * (gradient + inwards), -_LONGEST_PULL, _LONGEST_PULL)
        self._velocity *= _MOMENTUM
        self._velocity += pace * _MEAN_RATE * unit * pull
        self.normals.means += self._velocity
        deviations, widening = self.normals.deviations, pull * self._noise
        if deviations.shape != widening.shape:
            widening = np.einsum("ij->i", widening)[:, None] / widening.shape[1]
        widening += unit / deviations  # the entropy's gradient
        deviations *= np.exp(pace * _DEVIATION_RATE * widening.clip(-_LONGEST_PULL, _LONGEST_PULL))

    def move(self, scale: float, shift: float) -> None:
        """Scale and shift all the nodes, and the prior with them."""
        self.normals.means *= scale
        self.normals.means += shift
        self.normals.deviations *= scale
        self.prior.move(scale, shift)

    def divergence(self) -> float:
        """From the prior, up to a constant, as estimated at the last draw."""
        entropy = self.drawn.size * np.log(self.normals.deviations).mean(dtype=float)
        return float(-self._log_prior - entropy)
