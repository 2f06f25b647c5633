"""95% intervals on a mean share, with the document as the unit.

`model_intervals` chooses, by how a period was read, between two widened forms of Wilson's interval.
Each of the C rows of an array sums some documents, such as a period's or a cell's; K is for topics.

References
----------
Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference.
Journal of the American Statistical Association 22.
Kish, L. (1965). Survey Sampling. Wiley. It defines the effective sample size.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from topicdrift.analysis.tables.design_effects import design_effects
from topicdrift.analysis.tables.presence import observed, unmeasured
from topicdrift.store.files import read_arrays

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from topicdrift.evolution.stored.fitted import Fitted

Measures = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

_Z = 1.959963984540054
# How many documents that use a topic the pooled dispersion is worth in one row's estimate.
_PRIOR_DOCUMENTS = 4.0
# A larger common part comes from near-duplicate topics, not from general words.
_MOST_BACKGROUND = 0.5

# For shares that were read with profiles; these are measured on planted corpora.
_SMOOTHED_PRIOR_DOCUMENTS = 40.0  # as above; a few estimated shares hide most of a topic's variance
_LEVEL_ERROR_DECAY = 0.4  # the power of a passage's tokens by which `Errors.level` falls


class Errors(NamedTuple):
    """How estimated shares differ from the true ones."""

    variance: float | np.ndarray  # of their mean, over what the documents' spread suggests
    level: float  # the relative standard error of a topic's level, if a passage had one token


COUNTED, MIXTURES = Errors(1, 0.4), Errors(1.5, 0.82)


def model_intervals(
    fitted: Fitted, position: np.ndarray, measures: Measures, whole_periods: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Low and high ends, rows x topics, for rows in the periods at `position`.

    `measures` are the rows' documents, sums, squares and pooled dispersion.
    """
    errors = _errors(fitted)
    if whole_periods and fitted.record.measured_alike:
        errors = errors._replace(variance=design_effects(fitted.cells(), fitted.as_fitted.cells()))
    ends = np.array(smoothed_intervals(*measures, _tokens(fitted)[position, None], errors))
    sampled = _sampled(fitted)[position, None]
    if sampled.any():
        ends = np.where(sampled, _with_background(fitted, position, measures), ends)
    # Reading without profiles bars absent topics. Such a share is not an estimate, nor is that of
    # the only topic.
    barred = (fitted.timeline.alpha == 0) & (fitted.since <= fitted.period_keys[:, None])
    fixed = (barred | ((~barred).sum(axis=1, keepdims=True) == 1))[position]
    low, high = np.where(fixed, np.clip(measures[1] / measures[0][:, None], 0, 1), ends)
    missing = unmeasured(fitted)[position]
    return np.where(missing, 0, low), np.where(missing, 1, high)


def _errors(fitted: Fitted) -> Errors:
    if (calibration := fitted.calibration()) is None:
        return MIXTURES
    # A passage that counts for θ ** p is moved less by an error in the small parts of θ.
    return COUNTED._replace(level=COUNTED.level / read_arrays(calibration, "power")["power"] ** 2)


def _sampled(fitted: Fitted) -> np.ndarray:
    """Per period: whether it was read without profiles, as by the published method."""
    cells = fitted.cells()
    weighed = np.bincount(cells.period, cells.evidence.exposure[:, 0], len(fitted.periods)) > 0
    return np.asarray(~(weighed & fitted.record.has_profiles | fitted.record.measured_alike))


def _with_background(fitted: Fitted, position: np.ndarray, measures: Measures) -> np.ndarray:
    counts = map(fitted.uncurated.counts, range(len(fitted.periods)))
    background = np.array([background_share(of_period) for of_period in counts])[position, None]
    present = observed(fitted.uncurated)
    # A merge holds the background share of each of its parts that is present.
    n_parts = np.array([present[:, fitted.members(k)].sum(1) for k in range(fitted.n_topics)]).T
    n_active = (np.maximum(present.sum(1, keepdims=True), 1) / np.maximum(n_parts, 1))[position]
    low, high = share_intervals(*measures)
    return np.array(widened_for_background(low, high, background, n_active))


def _tokens(fitted: Fitted) -> np.ndarray:
    """The mean length of each period's passages."""
    keys, _, passages, tokens = fitted.catalog.sections()
    position = fitted.timeline.positions(keys)
    return np.asarray(np.bincount(position, tokens) / np.bincount(position, passages))


def pooled_dispersion(documents: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> float:
    """Variance of documents' shares as a fraction of its ceiling m(1 − m), over all rows.

    It is 1 if each document has one topic, and 1 / (1 + Σα) for Dirichlet mixtures whatever the
    topic's size, which is why topics can pool it. Without evidence it is 1, the cautious value.
    """
    return float(running_dispersion(documents, sums, squares)[-1])


def running_dispersion(documents: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The dispersion pooled over each row and those before it, so that none looks ahead."""
    scatter, ceiling = _scatter(documents, sums, squares)
    return np.minimum(1.0, (scatter.sum(1).cumsum() + 1) / (ceiling.sum(1).cumsum() + 1))


def share_intervals(
    documents: np.ndarray, sums: np.ndarray, squares: np.ndarray, pooled: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval with an effective sample size; documents [C], the rest [C, K].

    With mean m, dispersion d and t = z² d / documents, it is

        (m + t / 2 ± √(t m (1 − m) + t² / 4)) / (1 + t)

    SciPy's takes only whole counts, and the effective size, documents / d, is not one.

    Shares are skewed, so a symmetric interval is too short above a small topic. A row where few
    documents use the topic says little about its variance, and leans on `pooled`, which is
    one number or [C, 1].
    """
    dispersion = _dispersion(documents, sums, squares, pooled, _PRIOR_DOCUMENTS)
    return _wilson(documents, sums, np.minimum(1.0, dispersion))


def count_intervals(documents: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for the share of `documents` [C] that each of `counts` [C, K] is."""
    return _wilson(documents, counts, np.ones(counts.shape))


def smoothed_intervals(
    documents: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    pooled: float | np.ndarray,
    tokens: float | np.ndarray,
    errors: Errors,
) -> tuple[np.ndarray, np.ndarray]:
    """Intervals for the true shares behind those that were read with profiles.

    The profiles are estimates too, so a topic's level has an error that all periods share. It grows
    as the `tokens` of a passage, one number or [C, 1], get fewer.
    """
    dispersion = _dispersion(documents, sums, squares, pooled, _SMOOTHED_PRIOR_DOCUMENTS)
    # No variance exceeds that of shares of 0 or 1, unless documents are alike.
    most = errors.variance if isinstance(errors.variance, np.ndarray) else 1
    low, high = _wilson(documents, sums, np.minimum(errors.variance * dispersion, most))
    mean = np.clip(sums / documents[:, None], 0, 1)
    error = _Z * errors.level / tokens**_LEVEL_ERROR_DECAY * mean * (1 - mean)
    below, above = np.hypot(mean - low, error), np.hypot(high - mean, error)
    return np.maximum(mean - below, 0), np.minimum(mean + above, 1)


def background_share(counts: csr_matrix) -> float:
    """How much of a topic is common to most topics: the sum of each word's median probability."""
    sizes = np.asarray(counts.sum(1), np.float64)
    used = np.flatnonzero(sizes.ravel() > 0)
    if len(used) == 0:
        return 0.0
    common = np.flatnonzero(np.bincount(counts.indices) > len(used) // 2)
    probabilities = counts[used][:, common].toarray() / sizes[used]
    return min(float(np.sort(probabilities, axis=0)[(len(used) - 1) // 2].sum()), _MOST_BACKGROUND)


def widened_for_background(
    low: np.ndarray, high: np.ndarray, background: np.ndarray, n_active: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Widen intervals [C, K] for the words that fit any topic; `background` is [C, 1].

    A fit without a background topic spreads such words more evenly than the rest, which biases
    small topics up and large ones down however many documents there are. So the interval also
    covers (share − background / n_active) / (1 − background), the share without those words.
    """
    without = [
        np.clip((end - background / n_active) / (1 - background), 0, 1) for end in (low, high)
    ]
    return np.minimum(low, without[0]), np.maximum(high, without[1])


def _dispersion(
    documents: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    pooled: float | np.ndarray,
    weight: float,
) -> np.ndarray:
    scatter, ceiling = _scatter(documents, sums, squares)
    prior = weight * pooled
    return np.asarray((scatter + prior * pooled) / (ceiling + prior))


def _wilson(
    documents: np.ndarray, sums: np.ndarray, dispersion: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    mean = np.clip(sums / documents[:, None], 0, 1)
    t = _Z**2 * dispersion / documents[:, None]
    centre = (mean + t / 2) / (1 + t)
    half_width = np.sqrt(t * (mean * (1 - mean) + t / 4)) / (1 + t)
    return np.clip(centre - half_width, 0, mean), np.clip(centre + half_width, mean, 1)


def _scatter(
    documents: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sums of squared deviations, and what they would be if every share were 0 or 1."""
    size = documents[:, None].astype(np.float64)
    mean = np.clip(sums / size, 0, 1)
    return np.maximum(0, squares - sums * mean), np.maximum(size - 1, 0) * mean * (1 - mean)
