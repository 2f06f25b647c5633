"""The evidence for each event: how sure its date is, the range of that date, and any caveat."""

import numpy as np
import polars as pl

from topicdrift.evolution.activity.present_or_absent import Decided
from topicdrift.evolution.activity.switches import find_switches, sums_between
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.stored.evidence import Evidence


def weigh_events(
    decided: Decided, keys: np.ndarray, documents: np.ndarray, stability: np.ndarray
) -> pl.DataFrame:
    """List the switches in open rows, with the `keys` and number of `documents` of each row.

    The columns are row, key, topic, appears, sharp, confidence, earliest, latest, documents and
    caveat. A sharp event has a range of one row or two.
    """
    series, found, active = decided.series, decided.posterior, decided.active
    switches = find_switches(active, found, series.starts, series.closed)
    row, topic, own, before, end, earliest, latest = switches
    appears = active[row, topic]
    present = np.where(appears, row, before), np.where(appears, end, row)
    absent = np.where(appears, before, row), np.where(appears, row, end)
    hits = sums_between(series.evidence.hits, *present, topic).round().astype(np.int64)
    expected = sums_between(series.evidence.exposure, *absent, topic) * decided.usual[own, topic]
    without = sums_between(documents[:, None], *absent, 0 * topic).astype(np.int64)
    echoes_with, echoes_without = (
        _echo_rate(series.evidence, *side, row, topic) for side in (present, absent)
    )
    gaps = keys[row] - keys[row - 1]
    caveats = {
        "the change may lie in a closed period": series.closed[earliest]
        & (np.where(appears, 1, -1) * (found.present[row - 1, topic] - 0.5) > 0),
        "{side} periods hold {without}": expected < 2 * ACTIVITY.few_hits,
        "it rests on {hits}": hits < ACTIVITY.few_hits,
        "it follows a gap in the documents": gaps > 2 * _usual_gap(keys),
        "its wording changes little here": echoes_without > ACTIVITY.most_left * echoes_with,
        "the runs disagree on this topic": stability[topic] < ACTIVITY.firm,
    }
    wordings = np.select(list(caveats.values()), list(caveats), "").tolist()
    sides = np.where(appears, "earlier", "later")
    caveat = [
        words.format(side=side, without=_counted(few), hits=_counted(n_hits)) or None
        for words, side, few, n_hits in zip(wordings, sides, without, hits, strict=True)
    ]
    chance = np.mean(
        [
            np.where(appears, own.appears[row, topic], own.vanishes[row, topic])
            for own in (found, decided.wary)
        ],
        axis=0,
    )
    return pl.DataFrame(
        {
            "row": row,
            "key": keys[row],
            "topic": topic,
            "appears": appears,
            "sharp": latest - earliest <= 1,
            "confidence": chance.clip(0, 1).round(3),
            "earliest": keys[earliest],
            "latest": keys[latest],
            "documents": hits,
            "caveat": pl.Series(caveat, dtype=pl.String),
        }
    )


def with_source_caveats(
    events: pl.DataFrame, active: np.ndarray, cells: Evidence, period: np.ndarray, group: np.ndarray
) -> pl.DataFrame:
    """Mark the events of periods that come with a change in which groups have documents.

    The rate of hits is predicted for the absent side from each group's own on the present side.
    """
    caveats = []
    for row, topic, appears in events.select("row", "topic", "appears").iter_rows():
        near = np.abs(period - row + 0.5) < ACTIVITY.gradual
        with_it = near & ((period >= row) == appears) & active[period, topic]
        without = near & ((period >= row) != appears) & ~active[period, topic]
        hits, exposure, other = (
            np.bincount(group[rows], values[rows, topic], group.max() + 1)
            for rows, values in [
                (with_it, cells.hits),
                (with_it, cells.exposure),
                (without, cells.exposure),
            ]
        )
        shared = (exposure > 0) & (other > 0)
        # A group that only the absent side has says nothing of the other groups' topics.
        kept = hits[shared].sum() >= ACTIVITY.source_share * hits.sum()
        moves = "join" if appears else "leave"
        caveats.append(
            None if kept or not other.any() else f"its documents are from sources that {moves} here"
        )
    return events.with_columns(
        caveat=pl.Series(caveats, dtype=pl.String).fill_null(events["caveat"])
    )


def with_firmness(events: pl.DataFrame, stability: np.ndarray) -> pl.DataFrame:
    """Add `firm`: another fit should have both the topic and the date, and there is no caveat."""
    agreed = stability[events["topic"].to_numpy()]
    sure = pl.col("sharp") & (pl.col("confidence") * agreed >= ACTIVITY.firm)
    firm = sure & pl.col("caveat").is_null()
    return events.with_columns(firm=firm).drop("row", "appears", "sharp")


def _echo_rate(
    evidence: Evidence, first: np.ndarray, end: np.ndarray, row: np.ndarray, topic: np.ndarray
) -> np.ndarray:
    """Return the rate of echoes in the part of `first`:`end` that is near `row`."""
    near = np.maximum(first, row - ACTIVITY.gradual), np.minimum(end, row + ACTIVITY.gradual)
    exposure = np.maximum(sums_between(evidence.exposure, *near, topic), 1)
    return np.asarray(sums_between(evidence.echoes, *near, topic) / exposure)


def _usual_gap(keys: np.ndarray) -> float:
    gaps = np.diff(keys)
    return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 1.0


def _counted(n: int) -> str:
    return f"{n:,} document{'' if n == 1 else 's'}"
