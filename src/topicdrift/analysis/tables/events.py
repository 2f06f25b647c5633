"""The table of events, with their evidence and their labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.tables.frames import require_groups, with_names
from topicdrift.analysis.words.event_labels import event_labels
from topicdrift.evolution.activity.events import events_from
from topicdrift.evolution.stored.part_names import ALL_GROUPS

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_EVIDENCE = pl.Schema(
    {
        "confidence": pl.Float64,
        "firm": pl.Boolean,
        "earliest": pl.String,
        "latest": pl.String,
        "documents": pl.Int64,
        "caveat": pl.String,
    }
)


def labelled_events(
    fitted: Fitted, by_group: bool = False, topic: int | None = None
) -> pl.DataFrame:
    """The `unlabelled_events` of all topics or of one, and last the `label` of each."""
    table = unlabelled_events(fitted, by_group)
    table = table if topic is None else table.filter(topic=topic)
    dates = table.select("period", pl.coalesce("earliest", "period")).to_numpy().T
    places = {label: place for place, label in enumerate(fitted.periods)}
    at, first = np.vectorize(places.get, [np.int64])(dates)
    # A period that late documents have filled has no words.
    worded = np.maximum.accumulate(fitted.timeline.masses.any(1) * np.arange(len(fitted.periods)))
    sides = worded[[at, first - 1]]
    period, without = np.where(table["event"].to_numpy() == "dormant", sides[::-1], sides)
    wanted = table.select("topic", period=period, without=without)
    return table.with_columns(label=pl.Series(event_labels(fitted, wanted), dtype=pl.String))


def unlabelled_events(fitted: Fitted, by_group: bool = False) -> pl.DataFrame:
    """Changes of activity: period, [group], topic, event (born, dormant, returned), provisional,
    confidence, firm, earliest, latest, documents, caveat.

    A group is followed through the periods in which it has documents.
    """
    if by_group:
        require_groups(fitted)
        cells = fitted.cells()
        frames = []
        for group in range(len(fitted.catalog.groups)):
            in_group = np.flatnonzero(cells.judged & (cells.group == group))
            switches = _events(fitted, cells.period[in_group], cells.active[in_group])
            frames.append(switches.select("period", pl.lit(group).alias("group"), "topic", "event"))
        table = pl.concat(frames).sort("period", "group", "topic")
    else:
        table = _events(fitted, np.arange(len(fitted.periods)), fitted.active)
    return with_names(table, fitted).hstack(_evidence(table, fitted))


def _events(fitted: Fitted, positions: np.ndarray, active: np.ndarray) -> pl.DataFrame:
    """Return the events, leaving out the births of topics that an update found late."""
    active = active.copy()
    for topic in fitted.found_late:
        found = int(np.searchsorted(positions, fitted.active[:, topic].argmax()))
        if found < len(positions):
            active[:found, topic] = active[found, topic]
    return events_from(positions, active)


def _evidence(events: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    """Look up each event's stored evidence. A model without profiles has none."""
    stored = fitted.event_evidence()
    if stored is None:
        return pl.DataFrame(schema=_EVIDENCE).clear(events.height)
    wanted = events.select(
        "topic",
        key=pl.lit(pl.Series(fitted.period_keys)).gather("period").cast(pl.Int64),
        group=pl.col("group").cast(pl.Int64) if "group" in events else pl.lit(ALL_GROUPS, pl.Int64),
    )
    found = wanted.join(stored, on=wanted.columns, how="left", maintain_order="left")
    ends = pl.col("earliest", "latest")
    labels = ends.replace_strict(fitted.period_keys, fitted.periods, default=None)
    return found.with_columns(labels).select(*_EVIDENCE).cast(_EVIDENCE)
