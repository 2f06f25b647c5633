"""Read a column of times. Whatever can be read two ways is decided once for the whole column."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from topicdrift.corpus.time.calendar import Calendar
from topicdrift.corpus.time.clocks import DAY_SECONDS, seconds_of, without_clock
from topicdrift.corpus.time.dates import (
    BUDDHIST,
    ORDERS,
    PRECISIONS,
    DateReader,
    Day,
    may_be_date,
    parse_as,
    parse_date,
)
from topicdrift.corpus.time.orders import Days, readings
from topicdrift.corpus.values import as_text, once_each
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_PRECISION_DAYS = (1, 7, 31, 92, 366)
_NUMERIC_STYLES = ("number", "excel", "unix", "digits")
_BLANKS = ["", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "n.d.", "unknown"]
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # of the years 1 and 9999
_EXCEL_1970 = 25_569


@dataclass(frozen=True)
class Times:
    values: np.ndarray  # float64: days since 1970 if dated, else the numbers; NaN if unusable
    precisions: np.ndarray  # int8 index into PRECISIONS: how exact each value is
    dated: bool
    style: str | None = None
    clock: np.ndarray | None = None  # seconds into the day; NaN where only the date is given

    def written(self) -> pl.Series:
        """Return each time as text that sorts, and is as exact as it was given, to the minute."""
        values = pl.Series(self.values, nan_to_null=True)
        if not self.dated:
            return as_text(values)
        codes = values.cast(pl.Int64) * len(PRECISIONS) + pl.Series(self.precisions)
        names = {
            code: _named(*divmod(code, len(PRECISIONS))) for code in codes.drop_nulls().unique()
        }
        dates = codes.replace_strict(names, default=None, return_dtype=pl.String)
        if self.clock is None or not np.nan_to_num(self.clock).any():  # Midnights are only dates.
            return dates
        minutes = pl.Series(
            [f" {hour:02}:{minute:02}" for hour in range(24) for minute in range(60)]
        )
        at = pl.Series(self.clock // 60, nan_to_null=True).cast(pl.Int32)
        return dates + minutes.gather(at).fill_null("")

    def years(self) -> np.ndarray:
        """Return dated values as years with a fraction."""
        days = np.nan_to_num(self.values).astype(np.int64).astype("datetime64[D]")
        years = days.astype("datetime64[Y]")
        into_year = self.values - years.astype("datetime64[D]").astype(np.int64)
        return years.astype(np.int64) + 1970 + into_year / 366

    def look_like_years(self) -> bool:
        known = self.values[np.isfinite(self.values)]
        return len(known) > 0 and bool(_are_years(np.median(known)))

    def duration(self, row: int, *, in_days: bool) -> float:
        """Return how much of the axis one value stands for: 2020 is a whole year."""
        if not self.dated:
            return float(self.values[row] % 1 == 0)
        return _PRECISION_DAYS[self.precisions[row]] / (1 if in_days else 366)


def _named(day: int, precision: int) -> str:
    if PRECISIONS[precision] == "year":
        return Day(day, precision).iso()
    calendar = Calendar(PRECISIONS[precision])
    return calendar.label(calendar.keys(np.array([day]))[0])


def read_times(
    texts: pl.Series, date_format: str | None, usual_style: str | None, *, plain_numbers: bool
) -> list[Times]:
    """Return each reading that the column allows; there are several if it is ambiguous."""
    if date_format not in (None, *ORDERS, BUDDHIST, *_NUMERIC_STYLES) and "%" not in str(
        date_format
    ):
        raise TopicdriftError(
            f"date_format (--date-format) must be {', '.join(ORDERS)}, {BUDDHIST}, excel, unix, "
            f"number or a pattern such as %d/%m/%Y, not {date_format!r}."
        )
    texts = once_each(_cleaned, texts)
    present = len(texts) - texts.null_count()
    numbers = once_each(_as_numbers, texts)
    mostly_numbers = (len(numbers) - numbers.null_count()) * 2 > present
    if date_format is None and _still_fits(usual_style, texts, numbers):
        date_format = usual_style
    if date_format and "%" in date_format:
        found = [_by_pattern(texts, date_format)]
    elif date_format in _NUMERIC_STYLES or (mostly_numbers and not _has_dates(texts, numbers)):
        style = date_format if date_format in _NUMERIC_STYLES else None
        found = [_from_numbers(numbers.to_numpy(), style, plain_numbers)]
    else:
        found = _from_strings(texts, numbers.to_numpy(), date_format, usual_style)
    if found[0].dated and found[0].clock is None:
        clock = once_each(seconds_of, texts).to_numpy()
        found = [replace(reading, clock=clock) for reading in found]
    unread = texts.filter(pl.Series(~np.isfinite(found[0].values))).drop_nulls()
    if len(unread):
        examples = ", ".join(repr(text[:40]) for text in unread.unique(maintain_order=True)[:3])
        problem = f"{len(unread):,} of {present:,} times cannot be read, such as {examples}."
        advice = "Give their pattern with date_format, as in --date-format %d/%m/%Y."
        if len(unread) * 2 > present:
            raise TopicdriftError(f"{problem} {advice} Or name another column with --time.")
        notice(f"{problem} {advice}")
    return found


def are_times(texts: pl.Series) -> bool:
    """Say whether most of a sample's filled values are dates or years."""
    days = without_clock(_cleaned(texts).drop_nulls()).to_list()
    return 2 * sum(map(may_be_date, days)) > len(days) and 2 * _n_dates(days) > len(days)


def _still_fits(style: str | None, texts: pl.Series, numbers: pl.Series) -> bool:
    """Say whether the pattern or kind of number of a model's earlier input suits this column."""
    if style and "%" in style:
        sample = texts.drop_nulls().head(100)
        return bool(2 * np.isfinite(_by_pattern(sample, style).values).sum() > len(sample))
    if style == BUDDHIST:
        return not texts.str.contains(r"\b(19|20)\d\d\b").any()
    if style not in ("excel", "unix") or numbers.count() < texts.count():
        return False
    values = numbers.drop_nulls().to_numpy()
    return _numeric_style(values) == "number" and not _are_years(values).any()


def _are_years(numbers: np.ndarray) -> np.ndarray:
    return (numbers >= 1000) & (numbers <= 2200)


def _cleaned(texts: pl.Series) -> pl.Series:
    # Spreadsheets mark a value as text with an apostrophe or as ="...". Cf has direction marks.
    text = pl.first().str.replace_all(r"\p{Cf}", "").str.strip_chars(" \t\r\n\xa0'\"=")
    kept = pl.when(~text.str.to_lowercase().is_in(_BLANKS)).then(text)
    return texts.to_frame().lazy().select(kept).collect(engine="streaming").to_series()


def _as_numbers(texts: pl.Series) -> pl.Series:
    return texts.str.replace(r"^(\d+),(0|00)$", "$1").cast(pl.Float64, strict=False)


def _has_dates(texts: pl.Series, numbers: pl.Series) -> bool:
    others = without_clock(texts.filter(numbers.is_null()).drop_nulls()).unique().sort()
    return _n_dates(others[:1000].to_list()) > 0


def _n_dates(texts: list[str]) -> int:
    reader = DateReader(texts)
    return sum(any(reader.read(text, order) for order in ORDERS) for text in texts)


def _from_numbers(numbers: np.ndarray, style: str | None, plain: bool) -> Times:
    numbers = np.where(np.abs(numbers) < 1e19, numbers, np.nan)
    bare_years = _are_years(numbers) & (style is None)
    if style is None:
        style = "number" if plain else _numeric_style(numbers)
        if style in ("excel", "unix"):
            kind = "Excel's day numbers" if style == "excel" else "Unix times, in UTC"
            notice(f"Reading the times as {kind}. For plain numbers, use --date-format number.")
    if style == "number":
        return Times(numbers, np.full(len(numbers), PRECISIONS.index("year"), np.int8), dated=False)
    precisions = np.zeros(len(numbers), np.int8)
    if style == "digits":
        digits = pl.Series(numbers).cast(pl.Int64, strict=False).cast(pl.String)
        # 202003 and 20200304123000 become 2020-03 and 20200304.
        dates = digits.str.head(8).str.replace(r"^(\d{4})(\d\d)$", "$1-$2")
        times = _by_row(dates, {d: parse_date(d) for d in dates.drop_nulls().unique()})
        clocks = digits.str.slice(8).str.replace(r"^(\d\d)(\d\d)", "$1:$2:")
        return replace(times, clock=once_each(seconds_of, clocks).to_numpy())
    if style == "excel":
        days = np.floor(numbers) - _EXCEL_1970
        clock = np.minimum(np.rint(numbers % 1 * DAY_SECONDS), DAY_SECONDS - 1)
    else:  # Seconds, or thousandths, millionths or billionths of them.
        size = np.abs(numbers)
        typical = np.nanmedian(size) if np.isfinite(size).any() else 0
        scale = 1000.0 ** np.digitize(np.fmax(size, typical / 100), [2e10, 2e13, 2e16])
        days = np.floor(numbers / scale / DAY_SECONDS)
        clock = np.floor(numbers / scale) % DAY_SECONDS
    # Among day numbers, 2020 is a date of which only the year is known.
    years = (numbers[bare_years].astype(np.int64) - 1970).astype("datetime64[Y]")
    days[bare_years] = years.astype("datetime64[D]").astype(np.int64)
    precisions[bare_years] = PRECISIONS.index("year")
    days[(days < _FIRST_DAY) | (days > _LAST_DAY)] = np.nan
    return Times(days, precisions, True, style, np.where(bare_years, np.nan, clock))


def _numeric_style(numbers: np.ndarray) -> str:
    known = numbers[np.isfinite(numbers)]
    if not len(known):
        return "number"
    typical = np.median(np.abs(known))
    for below_month in (1, 100, 10**8):  # 202003, 20200304 and 20200304123000
        year, month = np.divmod(known // below_month, 100)
        if np.mean(_are_years(year) & (month >= 1) & (month <= 12)) > 0.9:
            return "digits"
    return "unix" if typical >= 1e8 else "excel" if 10_000 <= typical <= 60_000 else "number"


def _from_strings(
    texts: pl.Series, numbers: np.ndarray, order: str | None, usual: str | None
) -> list[Times]:
    days = once_each(without_clock, texts)
    distinct = days.drop_nulls().unique(maintain_order=True).to_list()
    found = [_by_row(days, read, name) for name, read in readings(distinct, order, usual).items()]
    # A sheet whose column is only partly formatted as dates mixes them with day numbers.
    rest = ~np.isfinite(found[0].values) & (np.abs(numbers) >= 10_000)
    if rest.any() and (extra := _from_numbers(numbers[rest], None, plain=False)).dated:
        for reading in found:
            reading.values[rest], reading.precisions[rest] = extra.values, extra.precisions
    return found


def _by_pattern(texts: pl.Series, pattern: str) -> Times:
    if not any(code in pattern for code in ("%H", "%I", "%c", "%X")):
        texts = without_clock(texts)
    return _by_row(texts, {text: parse_as(text, pattern) for text in texts.drop_nulls().unique()})


def _by_row(texts: pl.Series, parsed: Days, style: str | None = None) -> Times:
    """Give every row the reading of its text."""
    read = {text: day for text, day in parsed.items() if day}
    old = pl.Series(list(read), dtype=pl.String)
    index = texts.replace_strict(old, pl.Series(np.arange(len(read))), default=len(read))
    table = np.array([*read.values(), (np.nan, 0)], dtype=np.float64)
    rows = index.cast(pl.Int64).fill_null(len(read)).to_numpy()
    return Times(table[rows, 0], table[:, 1].astype(np.int8)[rows], True, style)
