"""Compute a model's `Overview`. It is apart from overview.py, which must be quick to import."""

from __future__ import annotations

from math import isnan
from typing import TYPE_CHECKING

import numpy as np

from topicdrift.analysis.findings.advice import advice
from topicdrift.analysis.findings.overview import LINE_WIDTH, UNKNOWN, Overview, stored_overview
from topicdrift.analysis.findings.stories import rising
from topicdrift.analysis.tables import stories
from topicdrift.analysis.tables.events import labelled_events
from topicdrift.analysis.tables.presence import assumed
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.kinds import SUBJECT, topic_kinds
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.model_names import topic_names
from topicdrift.analysis.words.themes import theme_terms, topic_themes
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.stored.evidence import usual_rates
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import counted

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.store.snapshot import Snapshot

_EVENT = (
    "topic",
    "period",
    "event",
    "provisional",
    "firm",
    "earliest",
    "latest",
    "documents",
    "label",
)

_STORIES = 10
_AMPLE = 200  # documents


def overview_of(fitted: Fitted) -> Overview:
    return stored_overview(fitted.snapshot) or _computed(fitted)


def with_overview(fitted: Fitted) -> Snapshot:
    """Return the model with its overview. A merge's takes all mixtures, so curation gets none."""
    if fitted.curation or stored_overview(fitted.snapshot):
        return fitted.snapshot
    return _computed(fitted).stored_in(fitted.snapshot)


def summary(fitted: Fitted) -> str:
    """A model's size in a few words."""
    documents = counted(int(fitted.cells().documents.sum()), "document")
    parts = [f"{counted(len(fitted.listed), 'topic')} in {documents}"]
    periods = fitted.periods
    if fitted.catalog.has_time:
        span = f"{periods[0]} to {periods[-1]}" if len(periods) > 1 else periods[0]
        parts.append(f"{counted(len(periods), 'period')} ({span})")
    if fitted.catalog.groups:
        parts.append(counted(len(fitted.catalog.groups), "group"))
    return ", ".join(parts)


def unassigned_part(fitted: Fitted) -> float:
    """The part of the average document that belongs to no topic."""
    cells = fitted.cells()
    return float(cells.unassigned.sum() / cells.documents.sum())


@needs_polars
def _computed(fitted: Fitted) -> Overview:
    cells, kinds = fitted.cells(), topic_kinds(fitted)
    shares, themes = cells.sums.sum(0) / cells.weights.sum(), topic_themes(fitted)
    told = stories.described(fitted).drop("words").with_columns(headline=None)
    return Overview(
        size=summary(fitted),
        unassigned=unassigned_part(fitted),
        advice=advice(fitted),
        span=[fitted.periods[0], fitted.periods[-1]],
        listed=fitted.listed.tolist(),
        named=sorted({*fitted.labels, *topic_names(fitted)}),
        absent=fitted.absent,
        events=labelled_events(fitted).select(_EVENT).to_dicts(),
        n_stories=told.height,
        stories=told.head(_STORIES).to_dicts(),
        rising=rising(fitted, told, stories.members(fitted)).head(_STORIES).to_dicts(),
        why_no_stories=stories.why_none(fitted) if fitted.settings.stories else None,
        theme_wording=theme_terms(fitted, themes, kinds),
        labels=topic_labels(fitted),
        shares=shares.tolist(),
        stability=[None if isnan(value) else value for value in fitted.stability.tolist()],
        kinds=["" if kind == SUBJECT else kind for kind in kinds],
        themes=themes.tolist(),
        terms=[topic.frequent_terms() for topic in describe_topics(fitted)],
        lifelines=lifelines(fitted),
    )


def lifelines(fitted: Fitted) -> list[str]:
    """A line of marks for each topic: 0 where it is not active, else its share from 1 to 8.

    They are empty if there is only one period.
    """
    cells, n_periods = fitted.cells(), len(fitted.periods)
    if n_periods == 1:
        return [""] * fitted.n_topics
    weights = sum_rows(cells.weights, cells.period, n_periods)
    sums = sum_rows(cells.sums, cells.period, n_periods)
    keys = fitted.period_keys
    return sparklines(keys, weights, sums, fitted.active, LINE_WIDTH, _unknown(fitted))


def columns(keys: np.ndarray, width: int) -> np.ndarray:
    """Each period's column. Columns cover equal times, and there are at most `width`."""
    span = int(keys[-1] - keys[0]) + 1
    return np.asarray((keys - keys[0]) * min(span, width) // span)


def sparklines(
    keys: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    active: np.ndarray,
    width: int,
    unknown: np.ndarray | None = None,
) -> list[str]:
    """Draw each topic's share through time, scaled to its own peak.

    `keys` and `weights` are per period, `sums` and `active` periods x topics, and `unknown`
    columns x topics. A column without documents is blank. Few columns are widened to near `width`.
    """
    column = columns(keys, width)
    n_columns = int(column[-1]) + 1
    in_column = (np.arange(n_columns)[:, None] == column).astype(np.float64)
    size = in_column @ weights
    share = in_column @ sums / np.maximum(size, 1e-300)[:, None]
    # Thin columns are down-weighted, or one document could set the peak and flatten the rest.
    weight = np.minimum(1, size / min(_AMPLE, np.median(size[size > 0])))
    peak = np.maximum((share * weight[:, None]).max(0), 1e-300)
    level = np.ceil(8 * share / peak - 0.5).clip(1, 8).astype(int)
    marks = np.array(list("012345678"))[np.where(in_column @ active > 0, level, 0)]
    if unknown is not None:
        marks[unknown] = UNKNOWN
    marks[size == 0] = " "
    return ["".join(line) for line in marks.repeat(width // n_columns, axis=0).T]


def _unknown(fitted: Fitted) -> np.ndarray | None:
    """The prevalence table's `unknown`, but by column: thin periods may be ample together.

    An active topic's share is drawn even in a thin column, if a typical document bears it out.
    """
    line = fitted.timeline
    if not line.exposure.any():
        return None
    column = columns(line.keys, LINE_WIDTH)
    n_columns = column[-1] + 1
    evidence = line.evidence.summed(column, n_columns)
    usual, active = (
        usual_rates(line.hits, line.exposure),
        sum_rows(1 * fitted.active, column, n_columns) > 0,
    )
    thin = evidence.too_thin(usual) & ~evidence.long_absent(usual, active)
    seen = sum_rows(line.hits * fitted.active, column, n_columns) > 0
    return np.asarray((thin & ~seen) | (sum_rows(1 * ~assumed(fitted), column, n_columns) == 0))
