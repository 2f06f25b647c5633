"""Least squares of every topic's share on one design, in a few passes over the mixtures."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from topicdrift.analysis.studies.clusters import Shares, add_clusters
from topicdrift.analysis.studies.design import Design, pieces
from topicdrift.analysis.studies.spread import Spread

# Shares are stored to this precision. Without it, a constant share would test its own rounding.
_PRECISION = float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Regression:
    """Terms x topics. The variances are NaN for a term that one unit settles alone."""

    estimate: np.ndarray
    robust: np.ndarray  # HC2 or CR2, with the mixtures taken as known
    sampling: np.ndarray  # the same, but no less than the pooled variance
    reading: np.ndarray  # of the estimate between draws of the mixtures
    freedom: np.ndarray

    @property
    def variance(self) -> np.ndarray:
        """Rubin's rule in the limit of many draws, which needs no drawing.

        Drawn mixtures add `reading` twice: to the variance within a draw, and between draws.
        """
        return np.asarray(self.sampling + 2 * self.reading)


def regress(
    design: Design,
    shares: Shares,
    n_topics: int,
    lengths: np.ndarray,
    clusters: np.ndarray | None = None,
) -> Regression:
    """Fit all topics. A mixture θ of a document of n tokens is known as well as Dirichlet(nθ)."""
    matrix, basis = design.matrix, design.basis
    sums = np.zeros((len(basis), n_topics))
    for rows, values in shares():
        sums += (matrix[rows].T @ values).toarray()
    solution = basis.T @ sums
    spread = Spread(np.square(basis).sum(1), n_topics)
    reading = np.outer(spread.totals, np.full(n_topics, _PRECISION**2))
    for rows, values in shares():
        for some in pieces(len(rows), max(len(basis), n_topics)):
            own, share = matrix[rows[some]] @ basis, values[some].toarray()
            weights = np.square(own @ basis.T)
            reading += weights.T @ (share * (1 - share).clip(0) / (lengths[rows[some], None] + 1))
            if clusters is None:
                spread.add_documents(weights, 1 - np.square(own).sum(1), share - own @ solution)
    if clusters is not None:
        add_clusters(spread, design, shares, clusters, solution)
    estimate = np.where(design.confounded[:, None], np.nan, basis @ solution)
    sampling = np.where(design.confounded[:, None], np.nan, spread.variance())
    return Regression(estimate, spread.robust(), sampling, reading, spread.freedom())
