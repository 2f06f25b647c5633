"""Settle the order and the era of a column's or a chat's dates, or say why they are open."""

import re
from datetime import date

from topicdrift.corpus.time.dates import (
    BUDDHIST,
    BUDDHIST_YEARS,
    ORDERS,
    DateReader,
    Day,
    has_short_year,
)
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

Days = dict[str, Day | None]  # by text
_FIRST_BUDDHIST = 1900 + BUDDHIST_YEARS
_SOLAR_OR_LUNAR_HIJRI = re.compile("[١۱][٣٤۳۴][٠-٩۰-۹]{2}")


def readings(texts: list[str], order: str | None, usual: str | None) -> dict[str | None, Days]:
    """Return the distinct `texts` in each order that they allow; under None if none is needed.

    `order` is the user's, and `usual` that of a model's earlier input.
    """
    reader = DateReader(texts)
    parsed = {
        candidate: {text: reader.read(text, candidate) for text in texts}
        for candidate in ([order] if order else ORDERS)
    }
    first = next(iter(parsed.values()))
    for text in texts:
        if first[text] is None and (doubt := reader.doubt(text)):
            raise TopicdriftError(f"The date {text!r} is {doubt}. Write the months as numbers.")
    found = {name: parsed[name] if name else first for name in _possible_orders(parsed, usual)}
    if order != BUDDHIST:
        _check_era(list(found.values()))
        if short := next((text for text in texts if first[text] and has_short_year(text)), None):
            notice(f"Years of two digits, as in {short!r}, are read as 1969 or later.")
    return found


def open_era(text: str, year: int) -> TopicdriftError:
    return TopicdriftError(
        f"Dates such as {text!r} would be of {year}, so their century or era is open. Write the "
        "years in full, as the Gregorian calendar counts them. For Thai years, use date_format "
        f"(--date-format {BUDDHIST})."
    )


def _possible_orders(parsed: dict[str, Days], usual: str | None) -> list[str | None]:
    """Keep the orders of day, month and year that read every date that any order reads."""
    first = next(iter(parsed.values()))
    open_texts = [text for text in first if len({days[text] for days in parsed.values()}) > 1]
    if not open_texts:
        return [None]
    failures = {
        order: next((text for text in open_texts if not days[text]), None)
        for order, days in parsed.items()
    }
    orders = [order for order, failure in failures.items() if failure is None]
    if not orders:
        raise TopicdriftError(
            f"The dates mix orders: {failures['day-first']!r} cannot be day-first and "
            f"{failures['month-first']!r} cannot be month-first. Correct them, or choose with "
            "date_format (--date-format day-first or month-first); the others then have no date."
        )
    if len(orders) > 1 and usual in orders:
        notice(f"Reading dates such as {open_texts[0]!r} {usual}, as in the model's earlier input.")
        return [usual]
    if "day-first" in orders and all(text.count(".") >= 2 for text in open_texts):
        orders = [order for order in orders if order != "month-first"]  # No country writes that.
    years = {order: {day.date.year for day in parsed[order].values() if day} for order in orders}
    # Few countries put a short year first. Days that are taken for years scatter over decades.
    if len(orders) > 1 and len(years.get("year-first", ())) > len(years[orders[0]]):
        orders.remove("year-first")
    return list(orders)


def _check_era(candidates: list[Days]) -> None:
    """Refuse years that another calendar or century would explain better, whatever the order."""
    soon = date.today().year + 1

    def doubtful(days: Days) -> list[tuple[str, int]]:
        years = [(text, day.date.year) for text, day in days.items() if day]
        foreign = [
            (text, year)
            for text, year in years
            if _FIRST_BUDDHIST <= year <= soon + BUDDHIST_YEARS
            or _SOLAR_OR_LUNAR_HIJRI.search(text)
        ]
        # One such year among others is a typing error, for which there is another message.
        short = [(text, year) for text, year in years if year > soon and has_short_year(text)]
        return short or foreign * (2 * len(foreign) > len(years))

    if all(found := list(map(doubtful, candidates))):
        raise open_era(*found[0][0])
