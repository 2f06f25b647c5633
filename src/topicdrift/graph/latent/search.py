"""Try each start briefly, and run the best to the end."""

import numpy as np

from topicdrift.graph.latent.ascent import Ascent
from topicdrift.graph.latent.gradient import Links
from topicdrift.graph.latent.posterior import Posterior
from topicdrift.graph.latent.starts import N_STARTS, starts
from topicdrift.runtime.progress import progress
from topicdrift.runtime.tasks import Workers

_NODE_STEPS, _FEWEST_STEPS, _MOST_STEPS = 4_000_000, 200, 600
_ARC_DRAWS, _FEWEST_DRAWS, _MOST_DRAWS = 400_000, 2, 30


def default_steps(n_nodes: int) -> int:
    return int(np.clip(_NODE_STEPS // n_nodes, _FEWEST_STEPS, _MOST_STEPS))


def best_posterior(
    links: Links, n_dimensions: int, n_steps: int, rng: np.random.Generator, pool: Workers
) -> Posterior:
    trial, final = _paces(n_steps // 4), _paces(n_steps)
    n_draws = int(np.clip(_ARC_DRAWS // links.n_arcs, _FEWEST_DRAWS, _MOST_DRAWS))
    with progress("Placing the nodes", N_STARTS * len(trial) + len(final)) as advance:
        runs = []
        for start in starts(links.contacts, n_dimensions, rng):
            runs.append(Ascent(links, start, rng, pool))
            runs[-1].run(trial, advance)
        best = max(runs, key=lambda run: run.bound(n_draws))
        best.run(final, advance)
    return best.posterior


def _paces(n_steps: int) -> np.ndarray:
    """Full steps, whose noise shakes nodes out of poor places, and then ever shorter ones."""
    return np.minimum(np.linspace(1.6, 0, n_steps, endpoint=False), 1)
