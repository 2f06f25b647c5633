"""Read CSV and TSV files as people save them.

The csv module does the parsing. Polars' reader pads a short row and drops the quotes of "a"b"c"
without a word, refuses 5" in a field without quotes, and names no line.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from topicdrift.corpus import limits
from topicdrift.corpus.readers.columns import plain_name
from topicdrift.corpus.readers.decoding import open_text, suffix
from topicdrift.corpus.readers.headers import (
    TOP_LINES,
    Likeness,
    TableOptions,
    filled_width,
    header_likeness,
    locate_header,
)
from topicdrift.corpus.readers.tabular.grids import Row, table_frames
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_SPELLED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_SAMPLE_LINES = 2_000
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class Fit(NamedTuple):
    """How well a delimiter fits. Fits compare as tuples, so the strongest evidence is first."""

    likeness: Likeness = (0, False)  # of the best header
    split_header: bool = False  # it has several fields
    evenness: float = 0.0  # the share of rows that have the usual width
    even_from_the_top: bool = False


def read_delimited(path: Path, options: TableOptions) -> Iterator[pl.DataFrame]:
    with open_text(path, options.encoding, announce=True) as file:
        # Finding the encoding may take a pass over the file, so it is done once.
        options = options._replace(encoding=file.encoding.removesuffix("-sig"))
        delimiter, _ = find_delimiter(path, options)
        width = _unquoted_width(path, options) if delimiter == "\t" else 0
        first = file.readline()
        lines = chain(["\n" if declared_delimiter(first) else first], file)
        rows = split_at_tabs(lines, width) if width else parse_rows(lines, delimiter, str(path))
        with open_text(path, options.encoding) as again:
            numbered = enumerate(again, 1)

            def raw_lines(start: int, count: int) -> str:
                return "".join(islice((line for n, line in numbered if n >= start), count))

            yield from table_frames(rows, str(path), options, raw_lines)


def find_delimiter(path: Path, options: TableOptions) -> tuple[str, int]:
    """Return a file's delimiter, and how many lines show it to be a table; 0 if it is prose."""
    with open_text(path, options.encoding) as file:
        sample = [line for line in islice(file, _SAMPLE_LINES) if line != "\x1a"]
    candidates = "\t,;|" if suffix(path) == ".tsv" else ",\t;|"
    if sample and (declared := declared_delimiter(sample[0])):
        candidates, sample[0] = declared, "\n"
    if options.delimiter is not None:
        candidates = _SPELLED.get(options.delimiter, options.delimiter)
        if len(candidates) != 1 or candidates in '"\r\n':
            raise TopicdriftError(
                f"delimiter (--delimiter) must be one character or tab, not {options.delimiter!r}."
            )
    likeness = partial(header_likeness, hints=options.hints)
    fits = {mark: delimiter_fit(sample, mark, likeness, TOP_LINES) for mark in candidates}
    best, fit = max(fits.items(), key=lambda pair: pair[1])
    named = fit.split_header and fit.evenness > 0.8
    named |= bool(sample) and plain_name(sample[0]) == "text"
    tabbed = best == "\t" and fit.evenness == 1 and "\t" in sample[0].strip()
    return best, (named or tabbed) * sum(not line.isspace() for line in sample)


def declared_delimiter(line: str) -> str | None:
    """Read Excel's "sep=;" line."""
    found = re.fullmatch(r'"?sep=(.)"?\W*', line, re.IGNORECASE)
    return found[1] if found else None


def delimiter_fit(
    sample: list[str], delimiter: str, likeness: Callable[[list[str]], Likeness], n_rows: int
) -> Fit:
    """Score a delimiter on a file's first lines. `likeness` rates a row as the header."""
    fit = _fit(sample_rows(sample, delimiter, n_rows), likeness)
    if delimiter == "\t":  # The file may not quote.
        lines = (line.rstrip("\n").split("\t") for line in sample if line.strip())
        rows = list(islice(lines, n_rows))
        if rows and len(rows[0]) > 2:  # Its rows may end with a tab, or with an extra field.
            fit = max(fit, _fit([fields[: len(rows[0])] for fields in rows], likeness))
    return fit


def sample_rows(sample: list[str], delimiter: str, n_rows: int) -> list[list[str]]:
    """Split some lines on trial, as far as they can be split."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(filter(any, _reader(sample, delimiter, strict=False)), n_rows))
    return rows


def parse_rows(lines: Iterable[str], delimiter: str, where: str) -> Iterator[Row]:
    """Split lines by the rules of RFC 4180. A space as the delimiter stands for any white space."""
    reader = _reader(lines, delimiter, strict=True)
    number, tabs = 1, delimiter == "\t"
    try:
        for fields in reader:
            if tabs and reader.line_num > number and _holds_rows(fields):
                notice(
                    f"{where}: a quote makes one row of lines {number:,} to {reader.line_num:,}, "
                    "though they look like several. If they are, remove that quote."
                )
            yield number, fields
            number = reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a cell is longer than the limit of {limits.FIELD_BYTES:,} characters"
            if "limit" in str(error)
            else 'a quote is not closed, or a quote inside a quoted cell is not doubled ("")'
        )
        raise TopicdriftError(f"{where}, line {number:,}: {cause}.") from error


def split_at_tabs(lines: Iterable[str], width: int) -> Iterator[Row]:
    """Read a row from each line. Many programs do not quote, and a text may begin with a quote."""
    for number, line in enumerate(lines, 1):
        fields = line.rstrip("\n\x1a").split("\t")
        yield number, _unquoted(fields, line, width) if '"' in line else fields


def _fit(rows: list[list[str]], likeness: Callable[[list[str]], Likeness]) -> Fit:
    if not rows:
        return Fit()
    width, count = Counter(map(len, rows)).most_common(1)[0]
    # Prose split at its commas may hold a column's name by chance: only short fields count.
    names = [fields for fields in rows if len(fields) >= min(2, width) or fields is rows[0]]
    headers = [(likeness(fields), len(fields) > 1) for fields in names if _all_short(fields)]
    best, split = max(headers, default=((0, False), False))
    # An absent delimiter gives rows of one field each: a table only if its header is known.
    evenness = count / len(rows) * (width > 1 or any(best))
    return Fit(best, split and any(best), evenness, len(rows[0]) == width)


def _all_short(fields: list[str]) -> bool:
    return sum(len(field.split()) for field in fields) <= 8 * len(fields)


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_BYTES))
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _holds_rows(fields: list[str]) -> bool:
    return len(fields) > 1 and any("\n" in f and f.count("\t") >= len(fields) - 1 for f in fields)


def _unquoted_width(path: Path, options: TableOptions) -> int:
    """Return the header's width if every line below it has tabs enough for a row, or else 0."""
    with open_text(path, options.encoding) as file:
        lines = (line for line in file if not line.isspace() and line != "\x1a")
        top = list(islice(lines, TOP_LINES))
        rows = [line.rstrip("\n").split("\t") for line in top]
        if not rows or declared_delimiter(top[0]):
            return 0
        index, _ = locate_header(rows, options.hints)
        tabs = filled_width(rows[index]) - 1
        whole = tabs > 0 and all(line.count("\t") >= tabs for line in chain(top[index:], lines))
        # A header with a line break in a field leaves a quote open above the line found here.
        titled = all(line.count('"') % 2 == 0 for line in top[: index + 1])
        return len(rows[index]) if whole and titled else 0


def _unquoted(fields: list[str], line: str, width: int) -> list[str]:
    if len(fields) > width:  # A quoted field may hold a tab.
        with suppress(csv.Error):
            parsed = next(_reader([line], "\t", strict=True))
            if width <= len(parsed) < len(fields):
                return parsed
    return [found[1].replace('""', '"') if (found := _QUOTED.fullmatch(f)) else f for f in fields]
