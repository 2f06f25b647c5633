"""Sums over all pairs of classes, a few rows at a time so that memory stays small."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topicdrift.graph.p1.classes import Classes

_PAIRS_AT_ONCE = 30_000


class Dyads(NamedTuple):
    """The distribution of the links between a first node and a second."""

    log_total: np.ndarray  # of the weights of the states
    links: list[np.ndarray]  # side -> the probability that the first sends, or receives
    mutual: np.ndarray

    def covariance(self, side: int, other: int) -> np.ndarray:
        both = self.links[side] if side == other else self.mutual
        return both - self.links[side] * self.links[other]


class Moments(NamedTuple):
    """The log-likelihood, and the means and covariances of the statistics."""

    log_likelihood: float
    gradient: np.ndarray
    own: np.ndarray  # class x side x side -> the covariance of one node's degrees
    with_mutual: np.ndarray  # class x side -> that of its degrees with the mutual dyads
    mutual_variance: float


def dyads(first: np.ndarray, second: np.ndarray, reciprocity: float) -> Dyads:
    """From the effects of two nodes, whose sides are on the last axis."""
    sent = first[..., 0] + second[..., -1]
    if first.shape[-1] == 1:
        top = np.maximum(sent, 0)
        linked = np.exp(sent - top)
        total = linked + np.exp(-top)
        return Dyads(top + np.log(total), [linked / total], np.zeros_like(sent))
    received = first[..., 1] + second[..., 0]
    both = sent + received + reciprocity
    top = np.maximum(np.maximum(sent, received), np.maximum(both, 0))
    sent, received, both = (np.exp(state - top) for state in (sent, received, both))
    total = np.exp(-top) + sent + received + both
    links = [(sent + both) / total, (received + both) / total]
    return Dyads(top + np.log(total), links, both / total)


def moments(classes: Classes, parameters: np.ndarray) -> Moments:
    sizes, sides = classes.sizes, range(classes.n_sides)
    expected, with_mutual = np.zeros((2, *classes.degrees.shape))
    own = np.zeros((*classes.degrees.shape, classes.n_sides))
    log_totals, mutual, mutual_variance = np.zeros((3, len(sizes)))
    for rows, pairs in _by_rows(classes, parameters):
        partners = np.tile(sizes.astype(float), (len(rows), 1))
        partners[np.arange(len(rows)), rows] -= 1
        log_totals[rows] = np.vecdot(pairs.log_total, partners)
        mutuals = pairs.mutual * partners
        mutual[rows] = mutuals.sum(axis=1)
        mutual_variance[rows] = np.vecdot(mutuals, 1 - pairs.mutual)
        for side in sides:
            expected[rows, side] = np.vecdot(pairs.links[side], partners)
            with_mutual[rows, side] = np.vecdot(mutuals, 1 - pairs.links[side])
            for other in sides[: side + 1]:
                summed = np.vecdot(pairs.covariance(side, other), partners)
                own[rows, side, other] = own[rows, other, side] = summed
    # Each dyad has been counted from both its ends.
    return Moments(
        float(parameters @ classes.observed - sizes @ log_totals / 2),
        classes.observed - np.append(sizes[:, None] * expected, sizes @ mutual / 2),
        own,
        with_mutual,
        float(sizes @ mutual_variance / 2),
    )


def coupling_of_twins(classes: Classes, parameters: np.ndarray) -> np.ndarray:
    """The covariances between the degrees of two nodes of one class, as class x side x side."""
    effects, sides = classes.effects(parameters), range(classes.n_sides)
    pairs = dyads(effects, effects, parameters[-1])
    # What one node sends, the other receives.
    table = [[pairs.covariance(side, other) for other in reversed(sides)] for side in sides]
    return np.moveaxis(np.array(table), 2, 0)


def coupled(classes: Classes, parameters: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Multiply class x side x vector by the same covariances, for every two classes."""
    sides = range(classes.n_sides)
    flipped = [np.ascontiguousarray(vectors[:, side]) for side in reversed(sides)]
    images = np.zeros_like(vectors)
    for rows, pairs in _by_rows(classes, parameters):
        for side in sides:
            images[rows, side] = sum(pairs.covariance(side, own) @ flipped[own] for own in sides)
    return images


def _by_rows(classes: Classes, parameters: np.ndarray) -> Iterator[tuple[np.ndarray, Dyads]]:
    effects = np.asfortranarray(classes.effects(parameters))
    step = max(8, _PAIRS_AT_ONCE // len(effects))
    for rows in np.split(np.arange(len(effects)), range(step, len(effects), step)):
        yield rows, dyads(effects[rows, None], effects, parameters[-1])
