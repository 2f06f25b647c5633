"""Scores of predictions for held-out pairs, each with its standard error."""

import numpy as np

from topicdrift.graph.links.holdout import Holdout

# One certain and wrong prediction would make the loss infinite. The floor scales with density.
_FLOOR, _CEILING = 1e-3, 0.99


def auc(held: Holdout, scores: np.ndarray) -> tuple[float, float]:
    """The chance that a link outranks a non-link, with ties as half, and DeLong's error."""
    _, ranks = np.unique(scores, return_inverse=True)
    links, others = held.weights * held.linked, held.weights * ~held.linked
    links, others = links / links.sum(), others / others.sum()

    def below(shares: np.ndarray) -> np.ndarray:
        tied = np.bincount(ranks, shares)
        return (np.cumsum(tied) - tied / 2)[ranks]

    wins = np.where(held.linked, below(others), 1 - below(links))
    area = round(float(links @ wins), 10)  # Or a half and a one would not be exact.
    return area, _error(held, (links + others) * (wins - area))


def log_loss(held: Holdout, probabilities: np.ndarray) -> tuple[float, float]:
    """The mean of -log p(what is so) over the held-out pairs, and its error.

    A model saw only 1 - share of the links, so its probabilities are scaled up to the whole graph.
    """
    shares = held.weights / held.weights.sum()
    density = shares @ held.linked
    chances = np.clip(probabilities / (1 - held.share), _FLOOR * density, _CEILING)
    losses = -np.where(held.linked, np.log(chances), np.log1p(-chances))
    loss = float(shares @ losses)
    return loss, _error(held, shares * (losses - loss))


def _error(held: Holdout, influences: np.ndarray) -> float:
    """Hidden and empty dyads are two samples, and a dyad's two directions are one draw."""
    samples = np.split(np.bincount(held.dyads, influences), [held.n_hidden])
    variance = sum(len(own) * own.var(ddof=1) for own in samples if len(own) > 1)
    return round(float(np.sqrt(variance)), 14)  # A constant prediction has none, but for rounding.
