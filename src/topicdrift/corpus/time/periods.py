"""Choose the width of a period, and put times into periods."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from math import floor, isfinite, log10
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus import limits
from topicdrift.corpus.time.calendar import DATED_UNITS, EPOCH, Calendar
from topicdrift.corpus.time.clocks import DAY_SECONDS
from topicdrift.corpus.time.dates import PRECISIONS
from topicdrift.corpus.time.times import Times, read_times
from topicdrift.corpus.values import as_series, as_text
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_NAMED = ("auto", *DATED_UNITS, "year", "decade")
_MAX_AUTO_PERIODS = 125
_MIN_GAP = 5  # periods
_TIMES_USUAL = 3  # a gap, against the longest one before it
_FEW_ROWS, _FEW_OF_MANY = 3, 0.1
_VAST = 10  # a gap, against the whole range before it


@dataclass(frozen=True)
class Binned:
    calendar: Calendar
    keys: pl.Series  # Int64, null where there is no usable time
    moments: np.ndarray  # each time as it was read, whatever its spelling
    dates: pl.DataFrame  # each time as a `point` on the calendar's axis, and as a written `date`
    extent: list[float] | None  # the first and last point, and where the last one ends
    style: str | None  # the `date_format` that the column proved to have


def check_period(period: object) -> str | float:
    """Return a unit's name or a width; a width may be given as text, as a flag gives it."""
    if isinstance(period, str) and period.lower() in _NAMED:
        return period.lower()
    try:
        width = float(period) if isinstance(period, str | Real) and period is not True else 0.0
    except ValueError:
        width = 0.0
    if not (isfinite(width) and width >= 1e-6):
        raise TopicdriftError(
            f"period (--period) must be one of {', '.join(_NAMED)}, or a number above zero, "
            f"not {period!r}."
        )
    return int(width) if width % 1 == 0 else width


def bin_times(
    values: Any, period: str | float = "auto", date_format: str | None = None
) -> tuple[Calendar, np.ndarray]:
    """Return the calendar and an int64 key for each value. Every value must be a time."""
    texts = as_text(as_series(values, "time"))
    binned = bin_column(texts, check_period(period), date_format)
    if binned.keys.has_nulls():
        row = int(binned.keys.is_null().arg_true()[0])
        raise TopicdriftError(f"Row {row + 1} has no usable time: {texts[row] or ''!r}.")
    return binned.calendar, binned.keys.to_numpy()


def bin_column(
    texts: pl.Series,
    period: str | float | Calendar,
    date_format: str | None = None,
    usual_style: str | None = None,
) -> Binned:
    """Bin a column of times. `usual_style`, from earlier input, settles what this leaves open."""
    plain = period.unit == "number" if isinstance(period, Calendar) else not isinstance(period, str)
    times, *others = read_times(texts, date_format, usual_style, plain_numbers=plain)
    calendar = period if isinstance(period, Calendar) else _calendar(times, period)
    points = _points(times, calendar, texts)
    keys = _keys(calendar, points)
    for other in others:
        other_calendar = _calendar(other, period) if period == "auto" else calendar
        differs = keys.ne_missing(_keys(other_calendar, _points(other, other_calendar, texts)))
        if differs.any():
            raise TopicdriftError(
                f"Dates such as {texts.filter(differs)[0]!r} can be read {times.style} or "
                f"{other.style}, and the periods would differ. Say which with date_format: "
                f"--date-format {times.style} or --date-format {other.style}."
            )
    known, dates = np.flatnonzero(np.isfinite(points)), _dates(times, calendar, points)
    if not len(known):
        return Binned(calendar, keys, times.values, dates, None, None)
    first, last = known[points[known].argmin()], known[points[known].argmax()]
    check_span(calendar, keys, f", from {texts[int(first)]!r} to {texts[int(last)]!r}")
    _warn_of_outliers(points, known, texts, 31 if calendar.unit in DATED_UNITS else 1)
    if period == "auto":
        n_used = keys.drop_nulls().n_unique()
        notice(f"Period: {calendar.describe()}, giving {n_used:,}. Choose another with --period.")
    stop = points[last] + times.duration(int(last), in_days=calendar.unit in DATED_UNITS)
    extent = [float(points[first]), float(points[last]), float(stop)]
    return Binned(calendar, keys, times.values, dates, extent, None if others else times.style)


def _dates(times: Times, calendar: Calendar, points: np.ndarray) -> pl.DataFrame:
    if times.clock is not None:
        days = np.nan_to_num(times.clock) / DAY_SECONDS
        points = points + (days if calendar.unit in DATED_UNITS else days / 366)
    return pl.DataFrame({"point": points, "date": times.written()})


def check_span(calendar: Calendar, keys: pl.Series, between: str = "") -> None:
    """Refuse more periods than the limits allow."""
    used = keys.drop_nulls().unique().to_numpy()
    span = int(used.max()) - int(used.min()) + 1
    if span > limits.PERIOD_SPAN or len(used) > limits.PERIODS:
        raise TopicdriftError(
            f"The times span {span:,} periods ({calendar.describe()}){between}, {len(used):,} of "
            f"them in use. The limits are {limits.PERIOD_SPAN:,} and {limits.PERIODS:,}. "
            "Correct any stray date, or choose a wider period (--period)."
        )


def _keys(calendar: Calendar, points: np.ndarray) -> pl.Series:
    missing = ~np.isfinite(points)
    bound = 1e18 * min(calendar.width, 1)  # Keys must not overflow before the span is checked.
    keys = pl.Series("period", calendar.keys(np.where(missing, 0, points).clip(-bound, bound)))
    return keys.scatter(np.flatnonzero(missing), None) if missing.any() else keys


def _calendar(times: Times, period: str | float) -> Calendar:
    if period == "auto":
        return _choose(times)
    if isinstance(period, str):
        return Calendar(period, 10 if period == "decade" else 1)
    return Calendar("year" if times.dated or times.look_like_years() else "number", period)


def _points(times: Times, calendar: Calendar, texts: pl.Series) -> np.ndarray:
    """Place the times on the calendar's axis. One too vague for its unit becomes NaN."""
    known = np.isfinite(times.values)
    if not known.any():
        return times.values
    example = texts[int(known.argmax())]
    if calendar.unit == "number" and times.dated:
        raise TopicdriftError(f"The model's times are plain numbers, but {example!r} is a date.")
    if calendar.unit not in DATED_UNITS:
        return times.years() if times.dated else times.values
    vague = known & (times.precisions > PRECISIONS.index(calendar.unit))
    if vague.any():
        example = texts[int(vague.argmax())]
        if vague.sum() * 2 > known.sum():
            raise TopicdriftError(
                f"Times such as {example!r} do not say which {calendar.unit} they are in. Give "
                "fuller dates, or fit with a wider period (--period)."
            )
        notice(
            f"{vague.sum():,} of the times, such as {example!r}, do not say which "
            f"{calendar.unit} they are in, and count as no date. A wider --period keeps them."
        )
    return np.where(vague, np.nan, times.values)


def _choose(times: Times) -> Calendar:
    """Take the finest width that gives few enough periods, with enough documents in each."""
    known = np.isfinite(times.values)
    values, n = times.values[known], int(known.sum())
    if not n:
        return Calendar("year")
    few = max(6, min(30, n // 5))  # A small corpus still needs some periods to show any change.
    distinct = np.unique(values)
    if times.dated:
        precision = int(np.quantile(times.precisions[known], 0.99, method="higher"))
        bulk = np.quantile(values, [0.01, 0.99], method="nearest")  # without stray dates
        units = [Calendar(unit) for unit in DATED_UNITS[precision:]]
        distinct_years = np.unique(times.years()[known])
        used = [len(np.unique(unit.keys(distinct))) for unit in units]
        used.append(len(np.unique(np.floor(distinct_years))))
        for index, calendar in enumerate(units):
            span = int(np.ptp(calendar.keys(bulk))) + 1
            # Dates that all fall on 1 January are years, whatever they look like.
            spurious = span > used[index] and used[index] in used[index + 1 :]
            if span <= min(_MAX_AUTO_PERIODS, max(few, n // 40)) and not spurious:
                return calendar
        distinct = distinct_years
    # Readers expect years, so a year needs fewer documents than a shorter period does.
    most = min(_MAX_AUTO_PERIODS, max(few, min(30, n // 2), n // 15))
    widths = _widths(distinct, years=times.dated or times.look_like_years())
    return next(width for width in widths if len(np.unique(width.keys(distinct))) <= most)


def _widths(distinct: np.ndarray, *, years: bool) -> Iterator[Calendar]:
    """Yield calendars of growing width: 1, 2 and 5 times the powers of ten."""
    power = 0
    if not years and (distinct % 1).any() and len(distinct) > 1:
        power = max(-6, min(0, floor(log10(np.diff(distinct).min()) + 1e-6)))
    while True:
        for step in (1, 2, 5):
            width = round(step * 10**power, 9)
            unit = "number" if not years else "decade" if width == 10 else "year"
            yield Calendar(unit, width)
        power += 1


def _warn_of_outliers(points: np.ndarray, known: np.ndarray, texts: pl.Series, step: float) -> None:
    """Warn of a few times whose gap to the rest exceeds the range of the rest."""
    ordered = np.sort(points[known])
    few = max(1, len(ordered) // 200)
    if len(ordered) < 8:
        return
    reach = max(ordered[-few - 1] - ordered[few], 5 * step)
    gaps = np.flatnonzero(np.diff(ordered) > reach)
    low = max((ordered[gap + 1] for gap in gaps if gap < few), default=-np.inf)
    high = min((ordered[gap] for gap in gaps if gap >= len(ordered) - few - 1), default=np.inf)
    outliers = np.flatnonzero((points < low) | (points > high))
    if len(outliers):
        count, shown = describe_outliers(texts, outliers)
        closing = " Updates learn nothing from dates before the last." if high < np.inf else ""
        notice(
            f"{count} far from all the rest: {shown}. Check for a typing error or placeholder."
            f"{closing}"
        )


def describe_outliers(texts: pl.Series, rows: np.ndarray) -> tuple[str, str]:
    """Return how a message about these rows' dates starts, and some examples of them."""
    count = "One date lies" if len(rows) == 1 else f"{len(rows):,} dates lie"
    return count, ", ".join(f"{texts[row]!r} (row {row + 1:,})" for row in rows[:3].tolist())


def refuse_far_dates(
    calendar: Calendar, held: list[int], keys: pl.Series, texts: pl.Series
) -> None:
    """`held` are the keys of the model's periods, if any; `keys` and `texts` the new rows' times.

    A gap alone is no fault, as collecting may pause for years. It is one if it ends in the future,
    or if few rows make it. A first fit may trail off, so there such a gap must also be vast.
    """
    new, updating = np.sort(keys.drop_nulls().to_numpy()), bool(held)
    if not len(new):
        return
    held = held or np.unique(new[: (len(new) + 1) // 2]).tolist()
    timeline = np.union1d(held, new[new > held[-1]])
    gaps = np.diff(timeline)
    for at in range(len(held) - 1, len(gaps)):
        gap, usual, span = gaps[at], gaps[:at].max(initial=1), timeline[at] - timeline[0] + 1
        n_beyond = len(new) - np.searchsorted(new, timeline[at + 1])
        jump, vast = gap > _TIMES_USUAL * usual, gap > _VAST * max(span, _MIN_GAP)
        absurd = vast if calendar.unit == "number" else jump and timeline[at + 1] > _today(calendar)
        stray = updating and jump and gap > _MIN_GAP and n_beyond <= _FEW_OF_MANY * len(new)
        if absurd or stray or (vast and n_beyond <= _FEW_ROWS):
            count, shown = describe_outliers(texts, (keys > timeline[at]).arg_true().to_numpy())
            raise TopicdriftError(
                f"{count} far beyond the rest, which end in {calendar.label(int(timeline[at]))}: "
                f"{shown}. That would close all earlier periods, and the model would learn no "
                "more from them. Correct any typing error, or accept the dates with "
                "accept_far_dates=True (--accept-far-dates). Nothing was changed."
            )


def _today(calendar: Calendar) -> int:
    today = date.today()
    point = (today - EPOCH).days if calendar.unit in DATED_UNITS else today.year
    return int(calendar.keys(np.array([float(point)]))[0])
