"""The inverse of the Fisher information, which is never formed in full.

The information is a block for each class, plus a coupling between classes. Scaled by the blocks
it is the identity plus a matrix that varies smoothly with the effects, and so has few eigenvalues
of any size. Subspace iteration finds those. With few classes it finds all, and is exact.
"""

from dataclasses import dataclass

import numpy as np

from topicdrift.graph.p1.classes import Classes
from topicdrift.graph.p1.dyads import Moments, coupled, coupling_of_twins

# The least curvature. A direction in which the likelihood is flat gets a variance near 1 / _FLAT.
_FLAT = 1e-10
_FIRST_RANK, _NEGLIGIBLE = 48, 1e-3


@dataclass(frozen=True)
class Covariance:
    """Block-diagonal, plus `axes @ diag(gains) @ axes.T`."""

    classes: Classes
    blocks: np.ndarray  # class x side x side, for one node; a class's mean has 1 / size of it
    corner: float  # the block of reciprocity
    axes: np.ndarray  # parameter x axis
    gains: np.ndarray
    next_guess: np.ndarray  # the axes, after one more step of the iteration

    def times(self, vector: np.ndarray) -> np.ndarray:
        blocks = self.blocks / self.classes.sizes[:, None, None]
        own = _by_blocks(self.classes, blocks, self.corner, vector[:, None])[:, 0]
        return np.asarray(own + self.axes @ (self.gains * (vector @ self.axes)))

    def of_contrasts(self, side: int, weights: np.ndarray) -> np.ndarray:
        """For each class, the variance of one node's effect less a weighted mean of classes."""
        own, axes = self.blocks[:, side, side], self.classes.effects(self.axes)[:, side]
        shares = weights / self.classes.sizes
        by_blocks = own * (1 - 2 * shares) + own @ (shares * weights)
        return np.asarray(by_blocks + np.square(axes - weights @ axes) @ self.gains)


def inverse_information(
    classes: Classes,
    parameters: np.ndarray,
    moments: Moments,
    rng: np.random.Generator,
    guess: np.ndarray | None = None,
    damping: float = 0,
) -> Covariance:
    """`guess` is the `next_guess` at parameters nearby. `damping` adds that much of |gradient|."""
    scaled = _Scaled(classes, parameters, moments, damping)
    size = len(parameters)
    basis = np.zeros((size, 0)) if guess is None else scaled.from_parameters(guess)
    rank = basis.shape[1] or _FIRST_RANK
    while True:
        if rank >= size:
            basis = np.eye(size)
        elif rank > basis.shape[1]:
            fresh = rng.standard_normal((size, rank - basis.shape[1]))
            basis = np.hstack([basis, scaled.coupling(fresh)])
        basis = np.linalg.qr(basis).Q
        images = scaled.coupling(basis)
        values, turns = np.linalg.eigh(basis.T @ images)
        if rank >= size or (abs(values) < _NEGLIGIBLE).mean() > 0.25:
            break
        rank *= 2
    gains = 1 / np.maximum(1 + values, _FLAT) - 1
    axes, next_guess = scaled.to_parameters(basis @ turns), scaled.to_parameters(images @ turns)
    return Covariance(classes, scaled.blocks, scaled.corner, axes, gains, next_guess)


class _Scaled:
    """The information in units in which each class's own block is the identity."""

    def __init__(
        self, classes: Classes, parameters: np.ndarray, moments: Moments, damping: float
    ) -> None:
        self.classes, self.parameters = classes, parameters
        self.sizes = sizes = classes.sizes[:, None, None]
        # To stay smooth, `coupled` pairs each node with itself too. That is taken from the node's
        # block, which leaves the information on the difference of two nodes in the class. A class
        # of one may not have so much to spare, and then it is taken from the coupling.
        twins = coupling_of_twins(classes, parameters)
        spare = np.linalg.eigvalsh(moments.own / 2 - twins)[:, :1, None] > -_FLAT
        self.lone = twins * ((sizes == 1) & ~spare)
        slack = damping * abs(moments.gradient)
        extra = classes.effects(slack)[..., None] / sizes * np.eye(classes.n_sides)
        values, turns = np.linalg.eigh(moments.own - twins + self.lone + extra)
        values = np.maximum(values, 0)[:, None] + _FLAT
        self.blocks = turns / values @ turns.mT
        self.shrink = turns / np.sqrt(sizes * values) @ turns.mT
        self.stretch = turns * np.sqrt(sizes * values) @ turns.mT
        self.corner = 1 / (moments.mutual_variance + slack[-1] + _FLAT)
        self.with_mutual = (classes.sizes[:, None] * moments.with_mutual).ravel()
        # Raising all senders and lowering all receivers changes nothing. Curvature in that
        # direction keeps the inverse finite, and alters no difference between effects.
        self.idle = np.zeros(len(parameters))
        if classes.n_sides == 2:
            classes.effects(self.idle)[:] = 1, -1
            self.idle = self.from_parameters(self.idle[:, None])[:, 0]
            self.idle /= np.linalg.norm(self.idle)

    def to_parameters(self, vectors: np.ndarray) -> np.ndarray:
        return _by_blocks(self.classes, self.shrink, self.corner**0.5, vectors)

    def from_parameters(self, vectors: np.ndarray) -> np.ndarray:
        return _by_blocks(self.classes, self.stretch, self.corner**-0.5, vectors)

    def coupling(self, vectors: np.ndarray) -> np.ndarray:
        """Multiply by the scaled information less the identity."""
        moves = self.to_parameters(vectors)
        effects = self.classes.effects(moves)
        between = self.sizes * coupled(self.classes, self.parameters, self.sizes * effects)
        between = (between - self.lone @ effects).reshape(-1, vectors.shape[1])
        between += np.outer(self.with_mutual, moves[-1])
        images = np.vstack([between, self.with_mutual @ moves[:-1]])
        return self.to_parameters(images) + np.outer(self.idle, self.idle @ vectors)


def _by_blocks(
    classes: Classes, blocks: np.ndarray, corner: float, vectors: np.ndarray
) -> np.ndarray:
    effects = blocks @ classes.effects(vectors)
    return np.vstack([effects.reshape(-1, vectors.shape[1]), corner * vectors[-1]])
