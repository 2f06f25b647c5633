"""Maximise the likelihood by Newton's method.

Where the maximum is at infinity, the parameters go out until the likelihood is flat. The
probabilities then have their limits, and the variances show which parameters have none.
"""

import numpy as np

from topicdrift.graph.p1.classes import Classes
from topicdrift.graph.p1.dyads import moments
from topicdrift.graph.p1.information import Covariance, inverse_information
from topicdrift.runtime.errors import TopicdriftError

_MOST_STEPS, _MOST_HALVINGS = 300, 40
# Twice the gain that a step promises. It stalls if a long chain of effects must all move apart.
_SETTLED, _STALLED = 1e-9, 1e-5
_DAMPING = 0.1  # keeps steps short where there is a slope but no curvature
_NEARLY_NONE = 1e-15


def maximise(classes: Classes, rng: np.random.Generator) -> tuple[np.ndarray, Covariance, float]:
    """Return the parameters, their covariance and the log-likelihood."""
    parameters, guess, damping = _start(classes), None, _DAMPING
    here, ahead = moments(classes, parameters), np.inf
    for _ in range(_MOST_STEPS):
        covariance = inverse_information(classes, parameters, here, rng, guess, damping)
        step, guess = covariance.times(here.gradient), covariance.next_guess
        before, ahead = ahead, step @ here.gradient
        if ahead < _SETTLED or 0.7 * before < ahead < _STALLED:
            covariance = inverse_information(classes, parameters, here, rng, guess)
            return parameters, covariance, here.log_likelihood
        rounding = 1e-14 * (1 + abs(parameters) @ classes.observed)
        for _ in range(_MOST_HALVINGS):
            there = moments(classes, parameters + step)
            if there.log_likelihood >= here.log_likelihood + 0.1 * ahead - rounding:
                parameters, here, damping = parameters + step, there, damping / 4
                break
            step, ahead, damping = step / 2, ahead / 2, min(4 * damping, _DAMPING)
    raise TopicdriftError(
        "The p1 model did not converge on this graph, whose degrees leave very few links to chance."
    )


def _start(classes: Classes) -> np.ndarray:
    """The estimates for a sparse graph, in which links are proportional to both ends' degrees."""
    n_links = classes.sizes @ classes.degrees[:, 0]
    effects = np.log(np.maximum(classes.degrees, _NEARLY_NONE) / np.sqrt(n_links))
    if classes.n_sides == 1:
        return np.append(effects, 0)
    by_chance = (classes.sizes @ classes.degrees.prod(axis=1) / n_links) ** 2 / 2
    one_way = 1 - 2 * classes.n_mutual / n_links
    odds = max(classes.n_mutual, _NEARLY_NONE) / max(by_chance, 0.5) / one_way**2
    return np.append(effects + np.log(one_way) / 2, np.log(odds))
