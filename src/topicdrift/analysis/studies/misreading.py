"""Allow for errors that documents' mixtures have in common, and that their spread cannot show.

A document is read with a prior on its period's shares. Each document also moves that prior, so a
period's mean varies more than its documents suggest. And differences come out at the wrong size:
too small where the prior settles words that topics share, and too large where the background takes
the words of a document's lesser topics.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_matrix

from topicdrift.analysis.tables.frames import sum_by
from topicdrift.evolution.infer.tuning import INFER

if TYPE_CHECKING:
    from topicdrift.analysis.studies.design import Design
    from topicdrift.evolution.stored.fitted import Fitted

# benchmarks/effects.py checks these on real texts and on planted corpora.
_PULL = 0.45  # the prior's weight in a mixture, if the document's own is 1
_EXCESS = 0.35  # the part of a true difference by which its estimate may be too large
_LOST_WITHIN = 0.48  # the part that it may lack, if it compares documents that had the same prior
_LOST_BETWEEN = 0.28  # and if it compares periods


class Misreading:
    """For one design, whose documents are in the periods at `positions`."""

    def __init__(self, fitted: Fitted, design: Design, positions: np.ndarray) -> None:
        documents, passages, self._variances = _periods(fitted)
        entries = np.ones(len(positions)), (positions, np.arange(len(positions)))
        summing = csr_matrix(entries, shape=(len(documents), len(positions)))
        weights = summing @ design.matrix @ design.basis @ design.basis.T  # periods x terms
        # The squared weights that go to each period's mean. A thin period's prior is less its own.
        means = np.square(weights).T / documents * passages / (passages + fitted.n_topics)
        totals = np.maximum(np.square(design.basis).sum(1), 1e-300)
        self._between = (means.sum(1) / totals)[:, None]
        # Residuals show the more of a prior's movement the fewer documents share it: all, if one.
        moved = (1 + _PULL) ** 2 - 1
        self._unseen = (means @ (moved * (documents - 1) / (documents + moved)) / totals)[:, None]
        # A large period's prior comes from a sample, whose error all of its documents share.
        self._sampled = means * np.maximum(passages / INFER.period_passages - 1, 0)

    def variance(self, sampling: np.ndarray, topics: np.ndarray) -> np.ndarray:
        """What the periods' priors add to the sampling variance, terms x topics."""
        sampled = _PULL**2 * self._sampled @ self._variances[:, topics]
        return np.asarray(self._unseen * sampling + sampled)

    def lost(self) -> np.ndarray:
        """The part of a true effect that its estimate may lack, terms x 1."""
        return np.asarray(_LOST_WITHIN + (_LOST_BETWEEN - _LOST_WITHIN) * self._between)


def widened(
    estimate: np.ndarray, reach: np.ndarray, lost: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Move the ends of estimate ± reach to the β at which (β − estimate)² = reach² + (part · β)².

    An effect of 0 has no size to misread, so the interval still holds 0 just when the test allows.
    """
    ends = []
    for side in (-1, 1):
        part = np.where(side * estimate + reach > 0, lost, _EXCESS)
        root = np.sqrt((1 - part**2) * reach**2 + (part * estimate) ** 2)
        ends.append((estimate + side * root) / (1 - part**2))
    return ends[0], ends[1]


def _periods(fitted: Fitted) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each period's documents and passages, and by topic the variance of its documents' shares."""
    cells, n_periods, shards = fitted.cells(), len(fitted.periods), fitted.catalog.shards()
    documents, sums, squares = (
        sum_by(cells.period, values, n_periods)
        for values in (cells.documents, cells.sums, cells.squares)
    )
    positions = np.searchsorted(fitted.period_keys, [shard.period for shard in shards])
    passages = np.bincount(positions, [shard.n_passages for shard in shards], n_periods)
    size = documents[:, None]
    return documents, passages, np.maximum(squares / size - np.square(sums / size), 0)
