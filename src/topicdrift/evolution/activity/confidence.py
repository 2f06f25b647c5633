"""The evidence for each event: how sure its date is, the range of that date, and any caveat."""

import numpy as np
import polars as pl

from topicdrift.evolution.activity.present_or_absent import Decided
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.stored.evidence import Evidence
from topicdrift.runtime.compile import kernel

# Rows from `before` up to the event's have the old state, and from there up to `end` the new one.
_SWITCH = ("row", "topic", "series", "before", "end", "earliest", "latest")


def weigh_events(
    decided: Decided, keys: np.ndarray, documents: np.ndarray, stable: np.ndarray
) -> pl.DataFrame:
    """List the switches in open rows, with the `keys` and number of `documents` of each row.

    The columns are row, key, topic, appears, confidence, earliest, latest, documents and caveat.
    """
    series, found, active = decided.series, decided.posterior, decided.active
    table = np.zeros(((active[1:] != active[:-1]).sum(), len(_SWITCH)), np.int64)
    tail = (1 - ACTIVITY.range_mass) / 2
    n_found = _switches(active, found.appears, found.vanishes, series.starts, tail, table)
    table = table[:n_found][~series.closed[table[:n_found, 0]]]
    row, topic, own, before, end, earliest, latest = table.T
    appears = active[row, topic]
    present = np.where(appears, row, before), np.where(appears, end, row)
    absent = np.where(appears, before, row), np.where(appears, row, end)
    hits = _between(series.evidence.hits, *present, topic).round().astype(np.int64)
    expected = _between(series.evidence.exposure, *absent, topic) * decided.usual[own, topic]
    without = _between(documents[:, None], *absent, 0 * topic).astype(np.int64)
    gaps = keys[row] - keys[row - 1]
    caveats = {
        "the change may lie in a closed period": series.closed[earliest]
        & (np.where(appears, 1, -1) * (found.present[row - 1, topic] - 0.5) > 0),
        "{side} periods hold {without}": expected < 2 * ACTIVITY.few_hits,
        "it rests on {hits}": hits < ACTIVITY.few_hits,
        "it follows a gap in the documents": gaps > 2 * _usual_gap(keys),
        "the runs disagree on this topic": ~stable[topic],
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
        near = np.abs(period - row + 0.5) < ACTIVITY.source_periods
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


def with_firmness(events: pl.DataFrame) -> pl.DataFrame:
    """Add `firm`: the date is sure, and there is no caveat."""
    firm = (pl.col("confidence") >= ACTIVITY.firm) & pl.col("caveat").is_null()
    return events.drop("row", "appears").with_columns(firm=firm)


def _between(
    values: np.ndarray, first: np.ndarray, end: np.ndarray, column: np.ndarray
) -> np.ndarray:
    totals = np.pad(np.cumsum(values, axis=0, dtype=np.float64), ((1, 0), (0, 0)))
    return np.asarray(totals[end, column] - totals[first, column])


def _usual_gap(keys: np.ndarray) -> float:
    gaps = np.diff(keys)
    return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 1.0


def _counted(n: int) -> str:
    return f"{n:,} document{'' if n == 1 else 's'}"


@kernel
def _switches(
    active: np.ndarray,
    appears: np.ndarray,
    vanishes: np.ndarray,
    starts: np.ndarray,
    tail: float,
    out: np.ndarray,
) -> int:
    """Fill `out` as `_SWITCH` lists it. A date's range leaves `tail` of its mass on each side."""
    n_found = 0
    for series in range(len(starts) - 1):
        for topic in range(active.shape[1]):
            before, own = starts[series], active[:, topic]
            for row in range(starts[series] + 1, starts[series + 1]):
                if own[row] == own[row - 1]:
                    continue
                end = row + 1
                while end < starts[series + 1] and own[end] == own[row]:
                    end += 1
                chance = appears[:, topic] if own[row] else vanishes[:, topic]
                spare = tail * chance[before + 1 : end].sum()
                earliest, latest, low, high = before + 1, end - 1, 0.0, 0.0
                while earliest < row and low + chance[earliest] <= spare:
                    low, earliest = low + chance[earliest], earliest + 1
                while latest > row and high + chance[latest] <= spare:
                    high, latest = high + chance[latest], latest - 1
                for at, value in enumerate((row, topic, series, before, end, earliest, latest)):
                    out[n_found, at] = value
                n_found, before = n_found + 1, row
    return n_found
