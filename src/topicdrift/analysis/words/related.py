"""Which topics use like words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from topicdrift.evolution.stored.fitted import Fitted

# Periods on each side of a birth whose words are compared; one alone may be thin.
_WINDOW = 3


def related_topics(fitted: Fitted, top: int = 5) -> pl.DataFrame:
    """Each topic's nearest others: topic, rank (from 1), other, similarity (above 0, at most 1)."""
    counts = fitted.total_counts()
    alike = similarities(counts, counts)
    np.fill_diagonal(alike, 0)
    unlisted = np.setdiff1d(np.arange(fitted.n_topics), fitted.listed)
    alike[unlisted] = alike[:, unlisted] = 0
    nearest = np.argsort(-alike, axis=1, kind="stable")[:, :top]
    topic, rank = np.indices(nearest.shape).reshape(2, -1)
    other = nearest.ravel()
    table = {"topic": topic, "rank": rank + 1, "other": other, "similarity": alike[topic, other]}
    return pl.DataFrame(table).filter(pl.col("similarity") > 0)


def predecessors(fitted: Fitted) -> pl.DataFrame:
    """For each topic born after the start, the nearest of those active just before.

    Columns: topic, period (of birth), predecessor, similarity (from -1 to 1; under about 0.1 the
    two have next to nothing in common).
    """
    birth = fitted.active.argmax(0)
    birth[fitted.found_late] = 0
    rows = []
    for position in np.unique(birth[birth > 0]).tolist():
        newborn, elders = (
            np.flatnonzero(birth == position),
            np.flatnonzero(fitted.active[position - 1]),
        )
        if not len(elders):  # All are hidden.
            continue
        after = _counts_of(fitted, range(position, min(position + _WINDOW, len(fitted.periods))))
        before = _counts_of(fitted, range(max(position - _WINDOW, 0), position))
        alike = similarities(after, before)[np.ix_(newborn, elders)]
        rows += [
            (int(topic), fitted.periods[position], int(elders[row.argmax()]), float(row.max()))
            for topic, row in zip(newborn, alike, strict=True)
        ]
    schema = {"topic": int, "period": str, "predecessor": int, "similarity": float}
    return pl.DataFrame(rows, schema=schema, orient="row").sort("topic")


def similarities(left: csr_matrix, right: csr_matrix) -> np.ndarray:
    """Cosines between the rows' √probabilities, less the part that all topics have in common."""
    overall = np.asarray(left.sum(0) + right.sum(0), np.float64).ravel()
    background = np.sqrt(overall / max(overall.sum(), 1e-300))
    roots = [_roots(counts) for counts in (left, right)]
    common = [root @ background for root in roots]
    lengths = [np.sqrt(np.maximum(1 - part**2, 1e-9)) for part in common]
    inner = roots[0] @ roots[1].T - np.outer(common[0], common[1])
    return np.clip(inner / np.outer(lengths[0], lengths[1]), -1, 1)


def _roots(counts: csr_matrix) -> np.ndarray:
    dense = counts.toarray().astype(np.float64)
    dense /= np.maximum(dense.sum(1, keepdims=True), 1e-300)
    return np.sqrt(dense, out=dense)


def _counts_of(fitted: Fitted, positions: range) -> csr_matrix:
    return sum(fitted.counts(position) for position in positions)
