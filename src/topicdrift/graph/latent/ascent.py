"""Raise the evidence lower bound from one start, by draws from the posterior."""

from collections.abc import Callable

import numpy as np

from topicdrift.graph.latent.gradient import Links, forces
from topicdrift.graph.latent.learner import Learner
from topicdrift.graph.latent.posterior import Normals, Posterior
from topicdrift.graph.latent.strata import stratify
from topicdrift.runtime.tasks import Workers

_WHOLE_RATE, _MOST_GROWTH = 0.3, 0.2
_STEPS_PER_TREE = 20
_NODES_IN_A_PART, _MOST_PARTS = 20, 16  # of the positions' prior


class Ascent:
    """The state of one run. `posterior` is its result so far."""

    def __init__(
        self, links: Links, start: np.ndarray, rng: np.random.Generator, pool: Workers
    ) -> None:
        self._links, self._rng, self._pool = links, rng, pool
        self._totals = links.degrees.sum(axis=1)
        n, n_dimensions = start.shape
        blur = np.sqrt(n_dimensions / (self._totals[:, None] + 1))
        effects = np.log((links.degrees + 1) / links.n_arcs**0.5)
        self.posterior = Posterior(
            Normals(np.ascontiguousarray(start, np.float32), blur),
            Normals(effects, (links.degrees + 1) ** -0.5),
        )
        self._strata = stratify(self.posterior.points.means, self._totals)
        n_parts = int(np.clip(n // _NODES_IN_A_PART, 1, _MOST_PARTS))
        parts = self._strata.places * n_parts // n
        self._points = Learner(self.posterior.points, parts)
        self._effects = Learner(self.posterior.effects, np.zeros(n))
        self._n_steps = 0
        for _ in range(4):  # Bring the expected links near the observed before any node moves.
            self._step(0, whole_rate=1)

    def run(self, paces: np.ndarray, advance: Callable[[], None]) -> None:
        """Take a step at each pace, from 0 to 1."""
        for pace in paces.tolist():
            self._step(pace, _WHOLE_RATE * pace)
            advance()

    def bound(self, n_draws: int) -> float:
        """Estimate the bound, up to a constant. A pair without a link counts as -p."""
        (sources, targets), total = self._links.arcs, 0.0
        for _ in range(n_draws):
            n_expected = self._step(0, 0)
            points, effects = self._points.drawn, self._effects.drawn
            offsets = points.take(sources, axis=0) - points.take(targets, axis=0)
            distances = np.sqrt(sum(np.square(offsets).T))
            logs = -np.logaddexp(0, distances - effects[sources, 0] - effects[targets, -1])
            total += self._links.share * ((logs + np.exp(logs)).sum(dtype=float) - n_expected)
            total -= self._points.divergence() + self._effects.divergence()
        return total / n_draws

    def _step(self, pace: float, whole_rate: float) -> float:
        """Return the number of arcs that the draw expects."""
        links, mirrored = self._links, self._n_steps % 2 == 1
        self._n_steps += 1
        if self._n_steps % _STEPS_PER_TREE == 0:
            self._strata = stratify(self.posterior.points.means, self._totals)
        points, effects = (own.draw(self._rng, mirrored) for own in (self._points, self._effects))
        seed = int(self._rng.integers(2**62))
        sums = forces(points, effects, links, self._strata, seed, self._pool)
        self._points.follow(links.share * sums.on_points, pace)
        self._effects.follow(links.degrees - sums.expected[:, : effects.shape[1]], pace)
        # Nodes that move alone take very long to stretch a large layout. So the whole is scaled
        # and shifted too, towards the observed number of links and their mean length, whose
        # variance is at most about the number of dimensions.
        n_expected = float(sums.expected.sum(dtype=float)) / 2 + 1e-9
        modelled = sums.expected_length / n_expected
        excess = (modelled - sums.observed_length / links.n_arcs) / points.shape[1]
        growth = _WHOLE_RATE * pace * min(max(excess, -_MOST_GROWTH), _MOST_GROWTH)
        shift = whole_rate * float(np.log(links.n_arcs / n_expected)) + growth * modelled
        self._points.move(1 + growth, 0)
        self._effects.move(1, shift / 2)
        return n_expected
