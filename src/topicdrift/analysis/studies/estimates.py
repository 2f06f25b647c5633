"""From a design to every listed topic's estimates, with their intervals and tests.

What is regressed is what documents count for in prevalence, so those with no topic are left out.
The interval is estimate ± t · error, and `p` is two-sided, by Student's t with Satterthwaite's
degrees of freedom. `q` controls the false discovery rate over the topics of one term.

Without a calibration, documents count for their mixtures. The squared error then also has their
uncertainty, and `PeriodPriors.variance`. A calibrated share is one function of a document's words,
so its error is all in the residuals.

References
----------
Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and
powerful approach to multiple testing. Journal of the Royal Statistical Society B 57.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from topicdrift.analysis.studies.regression import Design, regress
from topicdrift.analysis.tables.presence import measured
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.tuning import INFER
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csr_matrix

    from topicdrift.evolution.stored.fitted import Fitted

_NAMED = 6

# Calibrated on real texts and on planted corpora.
_SHRINKAGE = 0.45  # the prior's weight in a mixture, if that of the document's words is 1


@dataclass(frozen=True)
class Estimates:
    """Arrays are terms x listed topics, and NaN where the documents cannot tell."""

    numbers: dict[str, np.ndarray]  # estimate, error, low, high, p, q
    dof: np.ndarray
    late: np.ndarray  # the ids of the topics that some of the documents were not read with


def estimates(
    fitted: Fitted, design: Design, documents: pl.DataFrame, clusters: np.ndarray | None = None
) -> Estimates:
    """Regress each topic on the documents that were read with it. See `fitted_documents`."""
    rows, positions, lengths = (
        documents[name].to_numpy() for name in ("row", "position", "length")
    )
    announce_understated(fitted)
    assigned = fitted.unassigned[rows] < 1
    priors = None if fitted.record.calibrated else PeriodPriors(fitted)
    read = measured(fitted)[:, fitted.listed]
    read[np.bincount(positions, minlength=len(read)) == 0] = True
    patterns, pattern = np.unique(read, axis=1, return_inverse=True)
    results = np.full((3, len(design.terms), len(fitted.listed)), np.nan)
    for number, periods in enumerate(patterns.T):
        used, alike = np.flatnonzero(assigned & periods[positions]), pattern.ravel() == number
        part = design if len(used) == len(rows) else design.of(used)
        if part.aliased.all():
            continue
        topics = fitted.listed[alike]
        shares = partial(shares_of, fitted, rows[used], topics, counted=True)
        units = None if clusters is None else clusters[used]
        found = regress(part, shares, len(topics), lengths[used], units)
        variance = found.sampling
        if priors:
            shared = priors.variance(part, positions[used], found.sampling, topics)
            variance = found.variance + shared
        results[:, :, alike] = found.estimate, np.sqrt(variance), found.dof
    estimate, error, dof = results
    low, high, p = tested(estimate, error, dof)
    numbers = {"estimate": estimate, "error": error, "low": low, "high": high, "p": p}
    numbers["q"] = np.array([q_values(of_term) for of_term in p])
    return Estimates(numbers, dof, fitted.listed[~read.all(axis=0)])


def tested(
    estimate: np.ndarray, error: np.ndarray, dof: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the ends of the 95% interval, and p."""
    from scipy.special import stdtr, stdtrit  # Not at the top, as `compare` has no use for it.

    half_width = stdtrit(dof, 0.975) * error
    return estimate - half_width, estimate + half_width, 2 * stdtr(dof, -np.abs(estimate) / error)


def shares_of(
    fitted: Fitted, rows: np.ndarray, topics: np.ndarray, counted: bool = False
) -> Iterator[tuple[np.ndarray, csr_matrix]]:
    """Yield, shard by shard, some places in `rows` and those documents' shares of `topics`.

    They are the mixtures, or with `counted` what the documents count for.
    """
    place = np.full(fitted.catalog.n_rows, -1)
    place[rows] = np.arange(len(rows))
    for part in fitted.counted_shares() if counted else fitted.mixtures():
        if len(wanted := np.flatnonzero(place[part.rows] >= 0)):
            yield place[part.rows[wanted]], part.shares[wanted][:, topics].astype(np.float64)


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg over the m values other than NaN: q₍ᵢ₎ = min over j ≥ i of m p₍ⱼ₎ / j."""
    # SciPy has this, but importing scipy.stats takes as long as the rest of a command.
    q, falling = np.full(len(p), np.nan), np.argsort(p)[: np.count_nonzero(~np.isnan(p))][::-1]
    q[falling] = np.minimum.accumulate(p[falling] * len(falling) / np.arange(len(falling), 0, -1))
    return q


def announce_understated(fitted: Fitted) -> None:
    if not fitted.record.calibrated and fitted.settings.preset != "paper":
        notice(
            "An earlier release fitted this model. Its shares are flattened, so changes and "
            "effects are understated. A new fit mends that."
        )


def announce_late(found: Estimates, topics: np.ndarray) -> None:
    announce_unmeasured(np.intersect1d(found.late, topics))


def announce_unmeasured(late: np.ndarray) -> None:
    if len(late):
        notice(
            f"Topics that an update found late ({some_of(late.tolist())}) have no share in the "
            "periods before. Those are left out for them, and what cannot be told without them is "
            "empty. A new fit of all the documents measures every period."
        )


def some_of(names: Sequence[object]) -> str:
    """List the first few, and count the rest."""
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(str, names[:_NAMED])) + more


class PeriodPriors:
    """Errors that a period's mixtures have in common, and that residuals therefore cannot show.

    A document is read with a prior on its period's shares. Each document also moves that prior, so
    a period's mean varies more than its documents suggest. Arrays are by period.
    """

    def __init__(self, fitted: Fitted) -> None:
        cells, n_periods = fitted.cells(), len(fitted.periods)
        self.documents, sums, squares = (
            sum_rows(values, cells.period, n_periods)
            for values in (cells.documents, cells.sums, cells.squares)
        )
        self.means = sums / self.documents[:, None]
        self.variances = np.maximum(squares / self.documents[:, None] - np.square(self.means), 0)
        keys, _, sizes, _ = fitted.catalog.sections()
        passages = np.bincount(fitted.timeline.positions(keys), sizes, n_periods)
        # The weight of a period's passages in its prior, which is less if they are few.
        self.weight = passages / (passages + fitted.n_topics)
        # Residuals show the more of a prior's movement the fewer documents share it: all, if one.
        moved = (1 + _SHRINKAGE) ** 2 - 1
        self.feedback = moved * (self.documents - 1) / (self.documents + moved)
        # A large period's prior comes from a sample, whose error all of its documents share.
        self.sampled = _SHRINKAGE**2 * np.maximum(passages / INFER.period_passages - 1, 0)

    def variance(
        self, design: Design, positions: np.ndarray, sampling: np.ndarray, topics: np.ndarray
    ) -> np.ndarray:
        """What the priors add to `sampling`, terms x topics, for documents at `positions`."""
        by_period = sum_rows(design.matrix, positions, len(self.documents))
        weights = by_period @ design.basis @ design.basis.T  # periods x terms
        # The squared weights that go to each period's mean.
        means = np.square(weights).T / self.documents * self.weight
        totals = np.maximum(np.square(design.basis).sum(1), 1e-300)
        feedback = (means @ self.feedback / totals)[:, None]
        return np.asarray(feedback * sampling + (means * self.sampled) @ self.variances[:, topics])
