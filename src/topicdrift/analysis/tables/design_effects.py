"""How much more a period's share varies because the documents of one group are alike.

A group's lasting leanings are no noise. So a topic's sum in the cell of group g and period t is set
against μ = n a_g b_t, fitted by iterative proportional fitting, and its design effect is

    Σ (sum − μ)² / Σ v (1 − h)

where v is the variance of a sum of independent documents, and h the cell's leverage. Groups that
write in one period only have one a_g between them. A topic whose variance lies in few cells leans
on the mean of all topics. The excess over 1 is shared among periods by their cells' sizes.

References
----------
Kish, L. (1965). Survey Sampling. Wiley.
Deming, W. E. and Stephan, F. F. (1940). On a least squares adjustment of a sampled frequency table
when the expected marginal totals are known. Annals of Mathematical Statistics 11.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topicdrift.evolution.matrices import sum_rows

if TYPE_CHECKING:
    from topicdrift.evolution.stored.cell_sums import Cells

_PASSES = 5
_PRIOR_CELLS = 10.0  # that the mean of all topics counts for
_TRACE = 1e-12


def design_effects(cells: Cells, as_fitted: Cells) -> np.ndarray:
    """Return periods x topics, at least 1. `as_fitted` are the same cells before any curation."""
    size, n_periods = cells.weights, cells.period.max() + 1
    # The mean number of others that a document shares its cell with.
    mates = np.maximum(np.bincount(cells.period, size**2) / np.bincount(cells.period, size) - 1, 0)
    usual = np.average(mates[cells.period], weights=size)
    if len(size) == n_periods or usual < _TRACE:
        return np.ones((n_periods, cells.sums.shape[1]))
    ratio, dof = _overdispersion(cells)
    ratios, dofs = (ratio, dof) if as_fitted is cells else _overdispersion(as_fitted)
    prior = np.average(ratios, weights=dofs + _TRACE)
    effect = (dof * ratio + _PRIOR_CELLS * prior) / (dof + _PRIOR_CELLS)
    return np.asarray(1 + np.outer(mates / usual, np.maximum(effect - 1, 0)))


def _overdispersion(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Return each topic's design effect, and the effective number of cells behind it."""
    size, sums = cells.weights[:, None], cells.sums
    group = np.where(np.bincount(cells.group)[cells.group] > 1, cells.group + 1, 0)

    def totals(values: np.ndarray, by: np.ndarray) -> np.ndarray:
        return np.maximum(sum_rows(values, by, by.max() + 1), _TRACE)[by]

    expected = np.broadcast_to(size, sums.shape)
    for by in (group, cells.period) * _PASSES:
        expected = expected * totals(sums, by) / totals(expected, by)
    scatter = np.maximum(cells.squares - sums**2 / size, 0).sum(0)
    ceiling = (np.maximum(size - 1, 0) * sums / size * (1 - sums / size)).sum(0)
    variance = expected * (1 - expected / size).clip(0) * scatter / np.maximum(ceiling, _TRACE)
    for by in (group, cells.period):
        variance = variance * (1 - expected / totals(expected, by)).clip(0)
    total = variance.sum(0)
    ratio = np.where(total > 1e-6, np.square(sums - expected).sum(0) / np.maximum(total, 1e-6), 1)
    return ratio, total**2 / np.maximum(np.square(variance).sum(0), _TRACE)
