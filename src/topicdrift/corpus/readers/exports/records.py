"""Give the records of every export the same first columns, whatever it calls its fields."""

import re
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from itertools import chain
from unicodedata import normalize

import polars as pl

from topicdrift.corpus.readers.documents.unreadable import UNREADABLE
from topicdrift.corpus.time.dates import parse_date
from topicdrift.corpus.values import NO_VALUE, text_series

Record = dict[str, str | None]
_REFERENCE_COLUMNS = ("title", "abstract", "authors", "journal", "keywords", "doi", "type")
_YEAR = re.compile(r"(?<!\d)(1\d{3}|2[01]\d\d)(?!\d)")


def reference(fields: Mapping[str, str | None], names: Mapping[str, str]) -> Record:
    """Add the common columns to a reference. `names` lists the fields for each, best first."""

    def values(column: str) -> list[str]:
        held = (value for name in names[column].split() if (value := fields.get(name)))
        return [value for value in held if value not in NO_VALUE]

    common = {column: next(iter(values(column)), None) for column in (*_REFERENCE_COLUMNS, "id")}
    # An article in early access has no issue, and so no year yet.
    early = [value for value in values("early") if parse_date(value)]
    date = _date(values("date")) or _date(early)
    text = joined(common["title"], common["abstract"])
    first = {"text": text, "date": date, "year": date and date[:4], **common}
    return first | {name: value for name, value in fields.items() if name not in first}


def joined(*paragraphs: str | None) -> str | None:
    return "\n\n".join(filter(None, paragraphs)) or None


def digest(*values: str | None) -> str:
    """Make an id from a record's content, so that it is the same in an overlapping export."""
    content = " ".join(" ".join(filter(None, values)).split())
    return sha256(normalize("NFC", content).encode(errors="replace")).hexdigest()[:12]


def frame_of(records: list[Record]) -> pl.DataFrame:
    made = Counter[str]()
    for record in records:
        if not record.get("id"):
            key = digest(*map(record.get, ("sent", "sender", "source", "year", "text")))
            made[key] += 1
            record["id"] = key if made[key] == 1 else f"{key}-{made[key]}"
    names = dict.fromkeys(chain.from_iterable(records))
    frame = pl.DataFrame(
        [text_series(n, [record.get(n) or None for record in records]) for n in names]
    )
    return frame.with_columns(pl.col(UNREADABLE).is_not_null()) if UNREADABLE in names else frame


def _date(values: list[str]) -> str | None:
    """Take the year from the first value that has one, and the month and day from any."""
    year = next((found[1] for value in values if (found := _YEAR.search(value))), None)
    if year is None:
        return None
    dates = [year]
    for value in values:
        # RIS has a fourth field for a season, and BibLaTeX a slash before the end of a range.
        value = re.sub(r"^(\d{4}/\d*/\d*)/.*|(-\d\d)[/T].*", r"\1\2", value)
        if not _YEAR.search(value):  # "MAR 4" or "4 MAR" beside a year
            value = (
                f"{value} {year}"
                if re.match(r"\d+\W+[^\W\d]|\d+\W+\d", value)
                else f"{year} {value}"
            )
        if day := parse_date(value):
            dates.append(day.iso())
    return max((date for date in dates if date.startswith(year)), key=len)
