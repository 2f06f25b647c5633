"""Which topics groups share, and which are peculiar to some."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.special import rel_entr

from topicdrift.analysis.tables.frames import sum_by
from topicdrift.analysis.tables.intervals import pooled_dispersion, share_intervals

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Cells


def group_contrasts(cells: Cells) -> pl.DataFrame:
    """Every group with documents and every topic: group (its code), topic, excess, marked.

    A topic's `excess` sums to the Kullback-Leibler divergence between its spread over groups and
    that of the documents, which is 0 if all use it alike. `marked` says that the group's 95%
    interval lies above the topic's share in the corpus.
    """
    groups, place = np.unique(cells.group, return_inverse=True)
    documents, sums, squares = (
        sum_by(place, values, len(groups))
        for values in (cells.documents, cells.sums, cells.squares)
    )
    held = sums / np.maximum(sums.sum(0), 1e-300)
    low, _ = share_intervals(documents, sums, squares, pooled_dispersion(documents, sums, squares))
    table = {
        "group": np.repeat(groups, sums.shape[1]),
        "topic": np.tile(np.arange(sums.shape[1]), len(groups)),
        "excess": rel_entr(held, (documents / documents.sum())[:, None]).ravel(),
        "marked": (low > sums.sum(0) / documents.sum() + 1e-9).ravel(),
    }
    return pl.DataFrame(table)
