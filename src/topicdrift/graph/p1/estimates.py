"""From the maximum to what is reported: centred effects and errors, where they exist."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topicdrift.graph.p1.classes import Classes
from topicdrift.graph.p1.dyads import moments
from topicdrift.graph.p1.information import Covariance

# A variance that the data bound is far below this, and one along a flat likelihood far above.
_BOUNDLESS = 1e5


class Estimate(NamedTuple):
    value: float = np.nan
    error: float = np.nan


@dataclass(frozen=True)
class Estimates:
    """What has no finite estimate is infinite where its sign is plain, or else NaN."""

    effects: np.ndarray  # class x side
    errors: np.ndarray  # class x side
    intercept: Estimate
    reciprocity: Estimate
    reciprocity_bias: float


def estimates(classes: Classes, parameters: np.ndarray, covariance: Covariance) -> Estimates:
    effects, errors = _limits(classes), np.full(classes.degrees.shape, np.nan)
    means = np.zeros_like(parameters)  # the weights that give each side's mean effect
    for side in range(classes.n_sides):
        if (finite := _comparable(classes, covariance, side)).any():
            weights = classes.sizes * finite / (classes.sizes @ finite)
            raw = classes.effects(parameters)[:, side]
            effects[finite, side] = (raw - weights @ raw)[finite]
            errors[finite, side] = np.sqrt(covariance.of_contrasts(side, weights)[finite])
            classes.effects(means)[:, side] = weights
    known, intercept = np.isfinite(effects), Estimate()
    if known.any(axis=0).all():
        intercept = _combined(means * 2 / classes.n_sides, parameters, covariance)
    last = np.append(np.zeros(effects.size), 1)
    reciprocity, bias = _combined(last, parameters, covariance), np.nan
    if np.isnan(reciprocity.value):
        reciprocity = Estimate(_limit_of_reciprocity(classes))
    else:
        bias = _bias(classes, parameters, covariance.times(last), known)
    return Estimates(effects, errors, intercept, reciprocity, bias)


def _combined(weights: np.ndarray, parameters: np.ndarray, covariance: Covariance) -> Estimate:
    variance = float(weights @ covariance.times(weights))
    if variance > _BOUNDLESS:
        return Estimate()
    return Estimate(float(weights @ parameters), variance**0.5)


def _comparable(classes: Classes, covariance: Covariance, side: int) -> np.ndarray:
    """The classes whose effects lie a finite way from that of the best-known class."""
    anchor = np.zeros(len(classes.sizes))
    anchor[np.argmin(covariance.blocks[:, side, side] / classes.sizes)] = 1
    finite = covariance.of_contrasts(side, anchor) < _BOUNDLESS
    return np.asarray(finite & (classes.sizes @ finite > 1))


def _limits(classes: Classes) -> np.ndarray:
    """Minus infinity for no links, and infinity for links with every node that takes any."""
    takes = classes.degrees[:, ::-1] > 0
    with_all = classes.degrees == classes.sizes @ takes - takes
    return np.select([classes.degrees == 0, with_all], [-np.inf, np.inf], np.nan)


def _limit_of_reciprocity(classes: Classes) -> float:
    returnable = classes.degrees.min(axis=1)
    if classes.n_sides == 1 or classes.sizes @ (returnable > 0) < 2:
        return np.nan
    if classes.n_mutual == 0:
        return -np.inf
    return np.inf if classes.n_mutual == classes.sizes @ returnable // 2 else np.nan


def _bias(
    classes: Classes, parameters: np.ndarray, direction: np.ndarray, finite: np.ndarray
) -> float:
    """The leading term of reciprocity's bias, which comes of fitting effects to every node.

    In an exponential family it is minus half the slope of log det(information), in the direction
    of the estimate's covariances (Firth 1993). The nodes' own blocks make up nearly all of that.
    """
    kept, length = finite[:, :, None] & finite[:, None, :], 1e-4 / direction[-1]
    ahead, behind = (
        np.linalg.slogdet(np.where(kept, moments(classes, moved).own, np.eye(2))).logabsdet
        for moved in (parameters + length * direction, parameters - length * direction)
    )
    return float(classes.sizes @ (behind - ahead) / (4 * length))
