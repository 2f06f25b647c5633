"""How each topic's share and words differ between two windows of time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.findings.trends import word_changes
from topicdrift.analysis.studies.differences import (
    Difference,
    Sample,
    caveat,
    moderated_errors,
    overall,
    within_groups,
)
from topicdrift.analysis.studies.estimates import (
    PeriodPriors,
    announce_understated,
    announce_unmeasured,
    q_values,
    tested,
)
from topicdrift.analysis.studies.variables import fitted_documents
from topicdrift.analysis.studies.windows import described, window_positions
from topicdrift.analysis.tables.presence import measured
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.evolution.matrices import sum_rows
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_WITHIN = ("within", "within_low", "within_high", "caveat")


@dataclass(frozen=True)
class Window:
    """Some periods: their positions, their name, and how many documents they hold."""

    positions: np.ndarray
    name: str
    documents: int


def windows(fitted: Fitted, before: object, after: object) -> tuple[Window, Window]:
    """Read two windows that can be compared."""
    if not fitted.catalog.has_time:
        raise TopicdriftError("The model has no time. Fit it with time= (--time COLUMN).")
    earlier, later = _window(fitted, before, "before"), _window(fitted, after, "after")
    if len(both := np.intersect1d(earlier.positions, later.positions)):
        raise TopicdriftError(f"The windows overlap: both hold {described(fitted, both)}.")
    if earlier.positions[0] > later.positions[-1]:
        notice("before is the later window, so a topic that grew has a negative change.")
    return earlier, later


def changes(fitted: Fitted, before: Window, after: Window) -> pl.DataFrame:
    """One row per topic: topic, label, before, after, change, low, high, p, q, came, went, within,
    within_low, within_high, caveat.
    """
    announce_understated(fitted)
    read = measured(fitted)[np.concatenate([before.positions, after.positions])].all(0)
    announce_unmeasured(fitted.listed[~read[fitted.listed]])
    shares = share_changes(fitted, before.positions, after.positions)
    labels, vocabulary = topic_labels(fitted), fitted.catalog.vocabulary
    came, went = (
        pl.Series([", ".join(vocabulary[at] for at in words[topic]) for topic in fitted.listed])
        for words in word_changes(fitted, before.positions, after.positions)
    )
    return shares.select(
        "topic",
        pl.Series("label", [labels[topic] for topic in fitted.listed]),
        pl.exclude("topic", *_WITHIN),
        pl.Series("q", q_values(shares["p"].to_numpy()), nan_to_null=True),
        came.alias("came"),
        went.alias("went"),
        *_WITHIN,
    )


def share_changes(fitted: Fitted, before: np.ndarray, after: np.ndarray) -> pl.DataFrame:
    """The columns of `changes` but label, q, came and went, for two windows of positions."""
    samples = _samples(fitted, before, after)
    whole, within = ([find(one) for one in samples] for find in (overall, within_groups))
    if not fitted.record.calibrated:
        parts = _measurement(fitted, before, after, whole)
        whole, within = (
            [replace(one, measurement=part) for one, part in zip(some, parts, strict=True)]
            for some in (whole, within)
        )
    pooled = [sample.pooled() for sample in samples]
    means = np.array([np.where(one.sizes > 0, one.means, np.nan)[:, 0] for one in pooled])
    change, low, high, _ = _estimated(whole)
    *fixed, p = _estimated(within)
    names = fitted.catalog.groups
    caveats = [caveat(*parts, names) or None for parts in zip(samples, whole, within, strict=True)]
    table = {
        "topic": np.asarray(fitted.listed, np.int64),
        **{"before": means[:, 0], "after": means[:, 1], "change": change},
        **{"low": low, "high": high, "p": p},
        **dict(zip(_WITHIN, [*fixed, pl.Series(caveats, dtype=pl.String)], strict=True)),
    }
    return pl.DataFrame(table, nan_to_null=True)


def _estimated(topics: list[Difference]) -> tuple[np.ndarray, ...]:
    """Return estimate, low, high and p."""
    estimate = np.array([topic.estimate for topic in topics])
    return estimate, *tested(estimate, *moderated_errors(topics))


def _window(fitted: Fitted, given: object, role: str) -> Window:
    cells, positions = fitted.cells(), window_positions(fitted, given, role)
    size = int(cells.documents[np.isin(cells.period, positions)].sum())
    if size < 2:
        raise TopicdriftError(f"{role}={given!r:.60} holds one document. Widen the window.")
    return Window(positions, described(fitted, positions), size)


def _samples(fitted: Fitted, *both: np.ndarray) -> list[Sample]:
    """Each listed topic's documents in the periods of two windows that were read with it."""
    cells, read = fitted.cells(), measured(fitted)
    n_groups, counts = cells.group.max() + 1, cells.weights.round()
    by_window = []
    for positions in both:
        inside = np.flatnonzero(np.isin(cells.period, positions) & (counts > 0))
        known = read[cells.period[inside]]
        sizes, sums = (
            sum_rows(values * known, cells.group[inside], n_groups)
            for values in (counts[inside, None], cells.sums[inside])
        )
        squares = (cells.squares[inside] * known).sum(0)
        total, mean = sums.sum(0), sums.sum(0) / np.maximum(sizes.sum(0), 1)
        # An absent topic has traces that hardly vary, and whose least change would pass the test.
        # So they vary at least as if they lay in one document.
        scatter = np.maximum(squares - total * mean, (total * (1 - mean)).clip(0, 1))
        by_window.append((sizes, sums / np.maximum(sizes, 1), scatter))
    arrays = [np.array(pair) for pair in zip(*by_window, strict=True)]
    return [Sample(*(values[..., topic] for values in arrays)) for topic in fitted.listed]


def _measurement(
    fitted: Fitted, before: np.ndarray, after: np.ndarray, whole: list[Difference]
) -> list[float]:
    """What error in the mixtures adds to the variance of each change, as a part of it."""
    sums, totals = period_sums(fitted), np.zeros((3, len(whole)))
    for positions in (before, after):
        known = ~np.isnan(sums["mean"][:, positions])
        size = np.maximum(known @ sums["size"][positions], 1)
        added = (known * sums["measurement"][:, positions]).sum(1)
        totals += np.array([size, known @ sums["feedback"][positions], added]) / size**2
    weight, feedback, added = totals
    return list(feedback / weight + added / [topic.sampling for topic in whole])


def period_sums(fitted: Fitted) -> dict[str, np.ndarray]:
    """Sums from which report/assets/trends.js finds the change between any two windows.

    Arrays are by period (`size`, `feedback`), or by listed topic and period. `mean` is NaN where
    the topic was not measured, and `scatter` sums the squared deviations from it. Only a model
    without a calibration has `feedback` and `measurement`, which is what error in the mixtures adds
    to the variance of their sum.
    """
    cells = fitted.cells()
    weights, sums, squares = (
        sum_rows(values, cells.period, len(fitted.periods))
        for values in (cells.weights, cells.sums, cells.squares)
    )
    means, by_period = sums / weights[:, None], {"size": weights.round()}
    by_topic = {
        "mean": np.where(measured(fitted), means, np.nan),
        "scatter": np.maximum(squares - sums * means, 0),
    }
    if not fitted.record.calibrated:
        priors = PeriodPriors(fitted)
        between = priors.documents * priors.weight
        sampled = (between * priors.sampled)[:, None] * priors.variances
        by_period["feedback"] = between * priors.feedback
        by_topic["measurement"] = 2 * _imputation(fitted) + sampled
    return by_period | {name: values[:, fitted.listed].T for name, values in by_topic.items()}


def _imputation(fitted: Fitted) -> np.ndarray:
    """Periods x topics: the variance of the sum of the mixtures between draws, as in `regress`."""
    documents, weight = fitted_documents(fitted), np.zeros(fitted.catalog.n_rows)
    weight[documents["row"].to_numpy()] = 1 / (documents["length"].to_numpy() + 1)
    variance = np.zeros((len(fitted.periods), fitted.n_topics))
    for part in fitted.mixtures():
        shares = part.shares.astype(np.float64)
        spread = (shares - shares.power(2)).maximum(0).multiply(weight[part.rows, None]).tocoo()
        np.add.at(variance, (part.positions[spread.row], spread.col), spread.data)
    return variance
