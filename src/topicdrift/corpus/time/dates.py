"""Read a date as people write it, in any language. Every reader's dates pass through here.

Nothing is guessed: a text that can be read in several ways has no reading until an order is given.
"""

import re
from collections.abc import Collection
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from topicdrift.corpus.time import date_words
from topicdrift.corpus.time.calendar import EPOCH
from topicdrift.corpus.time.date_words import SEASON, Meaning, bare
from topicdrift.runtime.errors import TopicdriftError

ORDERS = ("day-first", "month-first", "year-first")
BUDDHIST = "buddhist"  # day-first, with the years as Thailand counts them
BUDDHIST_YEARS = 543
PRECISIONS = ("day", "week", "month", "quarter", "year")
_DAY, _WEEK, _MONTH, _QUARTER, _YEAR = range(len(PRECISIONS))
_LONGEST = 80
_NAMED_DAYS = re.compile(r"YnM|YMn(n|Y?Mn)?|(Mn(n|Y?Mn)?|n(n|MY?n)?M)Y")  # one, or a range
_DIGITS = re.compile(r"(\d+)")
_Parts = tuple[str, list[int]]  # a letter for each part of a date, as `_kind` gives it; its number


class Day(NamedTuple):
    days: int  # since 1970, of the first day meant
    precision: int  # an index into PRECISIONS

    @property
    def date(self) -> date:
        return EPOCH + timedelta(self.days)

    def iso(self) -> str:
        """Write the date no more exactly than it is known."""
        return self.date.isoformat()[: {_YEAR: 4, _QUARTER: 4, _MONTH: 7}.get(self.precision, 10)]


class DateReader:
    """Reads the dates of one column or file, in the languages that explain the most of them."""

    def __init__(self, texts: Collection[str]) -> None:
        worded = {split.runs for text in texts if (split := _split(text)) and split.runs}
        self._tier, self._languages = date_words.languages_of(worded)

    def read(self, text: str, order: str) -> Day | None:
        """Read a date that has no clock time. `order` matters only if the text leaves it open."""
        days = self._readings(text, order)
        return next(iter(days)) if len(days) == 1 else None

    def doubt(self, text: str) -> str | None:
        """Say what a date means in each language, if they differ."""
        languages = self._readings(text, ORDERS[0])
        if len(languages) < 2:
            return None
        return " and ".join(
            f"{day.iso()} in {date_words.language_name(name)}" for day, name in languages.items()
        )

    def _readings(self, text: str, order: str) -> dict[Day, str]:
        """Return each day that a text may mean, with a language in which it does."""
        if not (split := _split(text)):
            return {}
        if not split.runs:
            day = _day(*split.parts(()), order)
            return {day: ""} if day else {}
        ways, languages = date_words.meanings(split.runs, self._tier), self._languages
        if languages.isdisjoint(ways):  # Files in several languages may have been joined.
            tier, languages = date_words.languages_of([split.runs])
            ways = date_words.meanings(split.runs, tier)
        found = {
            (language, day)
            for language in languages.intersection(ways)
            for way in ways[language]
            if (day := _worded(*split.parts(way), order, language))
        }
        # Spanish "mar" is March and Tuesday: the most exact date that a word makes is meant.
        finest = min((day.precision for _, day in found), default=0)
        return {day: language for language, day in sorted(found) if day.precision == finest}


def parse_date(text: str) -> Day | None:
    """Read one date that stands alone. If its order is open, only the year can be told."""
    reader = DateReader([text])
    days = {day for order in ORDERS if (day := reader.read(text, order))}
    if len(days) < 2:
        return days.pop() if days else None
    years = {day.date.year for day in days}
    return _day("Y", list(years), "") if len(years) == 1 else None


def may_be_date(text: str) -> bool:
    """Say quickly, and without a language's data, whether a text has the numbers of a date."""
    return _split(text) is not None


def parse_as(text: str, pattern: str) -> Day | None:
    """Read a date by a `strptime` pattern."""
    try:
        day = datetime.strptime(text, pattern).date()
    except ValueError:
        return None
    except re.error as error:
        raise TopicdriftError(f"date_format {pattern!r} is not a valid pattern.") from error
    codes = set(re.findall("%(.)", pattern))
    precision = _DAY if codes & set("djcxuw") else _MONTH if codes & set("mbB") else _YEAR
    return Day((day - EPOCH).days, precision)


def has_short_year(text: str) -> bool:
    return not re.search(r"\d{4}", text)


class _Split(NamedTuple):
    pieces: tuple[str, ...]  # numbers, and the runs of letters between them
    runs: tuple[str, ...]

    def parts(self, meanings: tuple[tuple[Meaning, ...], ...]) -> _Parts:
        shape, numbers, of_runs = "", [], iter(meanings)
        for piece in self.pieces:
            for part in [piece] if piece.isdecimal() else next(of_runs):
                shape += _kind(part)
                numbers.append(int(part) if shape[-1] in "MYnD" else 0)
        return shape, numbers


@lru_cache(1 << 16)
def _split(text: str) -> _Split | None:
    if len(text) > _LONGEST:
        return None
    between = _DIGITS.split(re.sub(r"^(\d{4})\.0+$", r"\1", normalize("NFKC", text)))
    numbers = between[1::2]
    kinds = "".join(map(_kind, numbers))
    if not re.fullmatch(r"D|n{0,2}Yn{0,2}|n?Yn{0,2}Yn?|nnn?", kinds):
        return None
    pieces = tuple(filter(None, (part if part.isdecimal() else bare(part) for part in between)))
    return _Split(pieces, tuple(piece for piece in pieces if not piece.isdecimal()))


def _kind(part: Meaning) -> str:
    """Y is a full year, n a short number, D eight digits, M a month's name and S a season."""
    if isinstance(part, int):
        return "M"
    if part.isdecimal():
        return {1: "n", 2: "n", 4: "Y", 8: "D"}.get(len(part), "?")
    return "S" if part == SEASON else part


def _worded(shape: str, numbers: list[int], order: str, language: str) -> Day | None:
    if order != BUDDHIST and ((shape.count("n") == 2 and "Y" not in shape) or "m" in shape):
        order = date_words.order_in(language)
    elif language == "th" and any(number > 2400 for number in numbers):
        order = BUDDHIST
    if "m" in shape:  # The month is a number with a word beside it, as in 3月 or tháng 3.
        numbers = [number for kind, number in zip(shape, numbers, strict=True) if kind != "m"]
        shape = shape.replace("m", "")
    return _day(shape, numbers, order)


def _day(shape: str, numbers: list[int], order: str) -> Day | None:
    if order == BUDDHIST:
        order = ORDERS[0]
        if "Y" not in shape and shape.endswith("n"):
            shape, numbers = shape[:-1] + "Y", [*numbers[:-1], 2500 + numbers[-1]]
        numbers = [n - BUDDHIST_YEARS * (k == "Y") for k, n in zip(shape, numbers, strict=True)]
    try:
        day, precision = _assemble(shape, numbers, order)
    except (ValueError, OverflowError):
        return None
    return Day((day - EPOCH).days, precision)


def _assemble(shape: str, numbers: list[int], order: str) -> tuple[date, int]:
    # Of a range, such as "2016 Jan-Feb", the start counts.
    part = dict(zip(shape[::-1], numbers[::-1], strict=True))
    match shape:
        case "Y" | "YS" | "SY" | "YSS" | "SSY" | "SYY" | "YYS":
            return date(part["Y"], 1, 1), _YEAR
        case "YY" if numbers[1] == numbers[0] + 1:
            return date(part["Y"], 1, 1), _YEAR
        case "D":
            return date(part["D"] // 10_000, part["D"] // 100 % 100, part["D"] % 100), _DAY
        case "MMY" | "MnMnY" | "nMnMY" if part["M"] > numbers[shape.rindex("M")]:
            return date(part["Y"], 1, 1), _YEAR  # "Dec-Jan 2017" may start in either year.
        case "Yn" | "nY" | "YM" | "MY" | "YMM" | "MMY" | "YMYM" | "MYMY":
            return date(part["Y"], part["M"] if "M" in part else part["n"], 1), _MONTH
        case "Yqn" | "qnY" | "nqY" | "Ynq":
            return date(part["Y"], 3 * part["n"] - 2, 1), _QUARTER
        case "Ywn":
            return date.fromisocalendar(part["Y"], part["n"], 1), _WEEK
        case "Ynn":
            return date(numbers[0], numbers[1], numbers[2]), _DAY
        case _ if _NAMED_DAYS.fullmatch(shape):
            return date(part["Y"], part["M"], part["n"]), _DAY
        case "nMn" | "Mnn":
            first, second = (n for kind, n in zip(shape, numbers, strict=True) if kind == "n")
            year, day = (first, second) if order == "year-first" else (second, first)
            return date(_century(year), part["M"], day), _DAY
        case "nnn" if order == "year-first":
            return date(_century(numbers[0]), numbers[1], numbers[2]), _DAY
        case "nnY" | "nnn" if order != "year-first":
            day, month = numbers[:2] if order == "day-first" else numbers[1::-1]
            return date(part.get("Y") or _century(numbers[2]), month, day), _DAY
    raise ValueError(shape)


def _century(year: int) -> int:
    return year + (1900 if year >= 69 else 2000)
