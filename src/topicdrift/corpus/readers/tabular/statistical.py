"""Read the data files of Stata, SPSS and SAS, with their value labels and their dates."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus.readers.columns import (
    has_column,
    is_usual_name,
    matching_columns,
    plain_name,
)
from topicdrift.corpus.readers.decoding import open_bytes, suffix
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.values import as_text, value_text
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.extras import importing

PROGRAMS = {
    ".dta": "Stata",
    ".sav": "SPSS",
    ".zsav": "SPSS",
    ".sas7bdat": "SAS",
    ".xpt": "SAS",
}
_READERS = {".zsav": "read_sav", ".xpt": "read_xport"}
# By program, the display formats that make a number a time, and what it then counts.
_SAS_DAYS = (
    "DATE|DAY|DDMMYY.?|MMDDYY.?|YYMMDD.?|MONYY|MMYY.?|YYMM.?|YYMON|YYQR?.?|YEAR|JULIAN|WORDDAT[EX]"
    "|WEEKDAT[EX]|[BE]8601DA|IS8601DA|NLDATE.*|EURDFDD|EURDFDE"
)
_UNITS = {
    "Stata": {
        "%-?t[cC].*": "millisecond",
        "%-?t?d.*": "day",
        "%-?tw.*": "week",
        "%-?tm.*": "month",
        "%-?tq.*": "quarter",
        "%-?th.*": "half",
    },
    "SPSS": {r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*": "second"},
    "SAS": {
        r"(DATETIME|DATEAMPM|DTDATE|MDYAMPM|NLDATM.*|(B|E|IS)8601D[TNZ])[\d.]*": "second",
        rf"({_SAS_DAYS})[\d.]*": "day",
    },
}
_MILLISECONDS = {"millisecond": 1, "second": 1_000, "day": 86_400_000}
_DAYS_TO_1970 = {"Stata": 3_653, "SAS": 3_653, "SPSS": 141_428}  # from 1960, and 14 October 1582


def read_statistical(path: Path, options: TableOptions) -> Iterator[pl.DataFrame]:
    _, about = _read(path, options, metadataonly=True)
    program, formats = PROGRAMS[suffix(path)], about.original_variable_types
    units = {name: _unit(program, formats.get(name) or "") for name in about.column_names}
    used = about.column_names
    if options.in_use and all(has_column(name, used) for name in options.wanted):
        # A survey has thousands of coded columns, none of which can be the text or the time.
        wanted = {found for name in options.wanted for found in matching_columns(name, used)}
        wanted |= _strings(about) | {name for name in used if units[name]}
        used = [
            n
            for n in used
            if n in wanted or is_usual_name(plain_name(n)) or re.search("(?i)year|date", n)
        ]
    table, _ = _read(path, options, usecols=used or None)
    labels = about.variable_value_labels | _catalog_labels(path, about, options)
    yield pl.DataFrame(
        [
            _dated(column, program, unit)
            if (unit := units[column.name])
            else _labelled(column, labels.get(column.name, {}))
            for column in table
        ]
    )


def statistical_text_columns(path: Path) -> set[str]:
    return _strings(_read(path, TableOptions(), metadataonly=True)[1])


def _strings(about: Any) -> set[str]:
    return {name for name, kind in about.readstat_variable_types.items() if kind == "string"}


def _read(path: Path, options: TableOptions, **arguments: Any) -> tuple[pl.DataFrame, Any]:
    program = PROGRAMS.get(ending := suffix(path), "SAS")
    with importing("pyreadstat", "survey", f"Reading {program} files"):
        import pyreadstat

    if ending in PROGRAMS:
        arguments |= {"disable_datetime_conversion": True}
    read = getattr(pyreadstat, _READERS.get(ending, f"read_{ending[1:]}"))
    with open_bytes(path) as file:
        source = io.BytesIO(file.read()) if path.suffix.lower() == ".gz" else file
        try:
            return read(source, encoding=options.encoding, output_format="polars", **arguments)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            advice = " Name its encoding with --encoding." * bool(re.search("(?i)cod", str(error)))
            raise TopicdriftError(
                f"{path} cannot be read as a {program} file: {error}.{advice}"
            ) from error


def _catalog_labels(path: Path, about: Any, options: TableOptions) -> dict[str, dict[Any, str]]:
    """SAS keeps its value labels in a file beside the data."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    catalog = next((file for file in beside if file.exists()), None)
    if suffix(path) != ".sas7bdat" or catalog is None:
        return {}
    labels = _read(catalog, options)[1].value_labels
    return {name: labels[of] for name, of in about.variable_to_label.items() if of in labels}


def _unit(program: str, display: str) -> str | None:
    return next((u for form, u in _UNITS[program].items() if re.fullmatch(form, display)), None)


def _dated(column: pl.Series, program: str, unit: str) -> pl.Series:
    numbers = column.cast(pl.Float64, strict=False).fill_nan(None)
    if unit in _MILLISECONDS:
        since = numbers * _MILLISECONDS[unit] - _DAYS_TO_1970[program] * _MILLISECONDS["day"]
        times = since.cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))
        return as_text(times).str.strip_suffix("T00:00:00")

    def written(n: int) -> str:
        year, part = divmod(n, {"week": 52, "month": 12, "quarter": 4, "half": 2}[unit])
        if unit == "week":  # Stata's weeks start on 1 January, unlike ISO's.
            return str(np.datetime64(f"{1960 + year}-01-01") + 7 * part)
        month = 1 + part * (6 if unit == "half" else 1)
        return f"{1960 + year}Q{part + 1}" if unit == "quarter" else f"{1960 + year}-{month:02}"

    counts = numbers.cast(pl.Int64, strict=False)
    names = {n: written(n) for n in counts.drop_nulls().unique()}
    return counts.replace_strict(names, default=None, return_dtype=pl.String)


def _labelled(column: pl.Series, labels: dict[Any, str]) -> pl.Series:
    """Show codes as their labels. A scale with labels only at its ends stays numbers."""
    if column.dtype == pl.String:
        column = column.replace("", None)
    if not labels:
        return column
    texts, names = as_text(column), {value_text(code): name for code, name in labels.items()}
    distinct = texts.drop_nulls().unique()
    return (
        texts.replace(names)
        if 2 * sum(map(names.__contains__, distinct)) > len(distinct)
        else column
    )
