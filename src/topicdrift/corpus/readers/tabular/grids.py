"""Make a table of the rows of a sheet or a delimited file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Self

import numpy as np
import polars as pl

from topicdrift.corpus.readers.headers import (
    BATCH_LETTERS,
    TOP_LINES,
    TableOptions,
    filled_width,
    lacks_header,
    locate_header,
)
from topicdrift.corpus.readers.tabular.wide_rows import RawLines, WideRows, wrong_widths
from topicdrift.runtime.progress import notice

Row = tuple[int, list[str]]  # its first line's number, from 1, and its fields
_FILLED = r"[^\s\x1a\x1c-\x1f]"  # DOS ends a file with \x1a.
_JOINTS = " \x1a\ufeffï»¿"  # Between joined files may lie an end mark or a byte order mark.
_ROWS_AT_ONCE = 64
_FIELD_OVERHEAD = 60  # bytes that Python needs for a string besides its letters


@dataclass(frozen=True)
class Grid:
    """Rows that are not blank, cut or padded to one width. An empty field is null."""

    table: pl.DataFrame  # its columns are named "1", "2" and so on
    lines: np.ndarray  # by row: its line in the file
    widths: np.ndarray  # by row: its number of fields, apart from empty ones beyond the table
    cut: dict[int, list[str]] = field(default_factory=dict)  # by line: a longer row's fields

    def filter(self, rows: np.ndarray) -> Self:
        table = self.table.filter(rows)
        return replace(self, table=table, lines=self.lines[rows], widths=self.widths[rows])

    def repeats(self, header: Sequence[str | None]) -> np.ndarray:
        """Mark the copies of a header, as in files that were joined."""
        first, *others = header
        if not others:
            return np.zeros(self.table.height, bool)
        same = (pl.nth(n).eq_missing(name or None) for n, name in enumerate(others, 1))
        rows = self.table.select(pl.all_horizontal(same)).to_series()
        if first and rows.any():  # An index has no name, and may number the copies too.
            rows &= self.table[:, 0].str.strip_chars(_JOINTS).eq_missing(first.strip(_JOINTS))
        return rows.to_numpy()

    def widths_of(self, rows: np.ndarray) -> list[tuple[int, int]]:
        """List the line and the width of each marked row."""
        return list(zip(self.lines[rows].tolist(), self.widths[rows].tolist(), strict=True))


def grids(rows: Iterable[Row], width: int) -> Iterator[Grid]:
    """Yield the rows in batches of bounded size, and at least one batch."""
    rows = iter(rows)
    size = BATCH_LETTERS + 1
    while size > BATCH_LETTERS:
        size, lines, fields = 0, list[int](), list[str]()
        widths, cut = list[int](), dict[int, list[str]]()
        # Built-ins handle many rows at once. A loop over them would take as long as the parsing.
        while size <= BATCH_LETTERS and (some := list(islice(rows, _ROWS_AT_ONCE))):
            numbers, records = zip(*some, strict=True)
            lengths = list(map(len, records))
            if lengths.count(width) < len(lengths):
                cut.update(row for row in some if len(row[1]) > width)
                lengths = [_width(record, width) for record in records]
                records = tuple((record + [""] * width)[:width] for record in records)
            added = list(chain.from_iterable(records))
            size += sum(map(len, added)) + _FIELD_OVERHEAD * len(added)
            lines += numbers
            widths += lengths
            fields += added
        columns = [pl.Series(str(n + 1), fields[n::width], pl.String) for n in range(width)]
        table = pl.DataFrame([column.set(column == "", None) for column in columns])
        yield _without_blanks(Grid(table, np.array(lines, int), np.array(widths, int), cut))


def table_frames(
    rows: Iterable[Row], where: str, options: TableOptions, raw_lines: RawLines | None = None
) -> Iterator[pl.DataFrame]:
    """Yield the rows below the header, as text."""
    rows = iter(rows)
    top = list(islice((row for row in rows if re.search(_FILLED, "".join(row[1]))), TOP_LINES))
    if not top:
        return
    index, first_row = locate_header([fields for _, fields in top], options.hints)
    number, header = top[index]
    if lacks_header([fields for _, fields in top[index:]], number, where, options.hints):
        header, index, first_row = [f"column_{n + 1}" for n in range(len(header))], -1, 0
    if index > 0:
        notice(f"{where}: the header is on line {number}; the lines above it are skipped.")
    if n_extra := first_row - index - 1:
        labels = "row" if n_extra == 1 else f"{n_extra} rows"
        notice(f"{where}: the {labels} of labels below the header will not be read as documents.")
    names, width, n_repeats = _column_names(header), len(header), 0
    wide = (
        WideRows(names, where, raw_lines, options.in_use) if raw_lines and options.in_use else None
    )
    for batch in grids(chain(top[first_row:], rows), width):
        wrong = (batch.widths < filled_width(header)) | ((batch.widths > width) & (wide is None))
        if wrong.any():
            raise wrong_widths(batch.widths_of(wrong), width, where)
        repeats = batch.repeats(header)
        n_repeats += int(repeats.sum())
        grid = batch.filter(~repeats)
        table = wide.realigned(grid.table, grid.lines, grid.cut) if wide else grid.table
        yield table.rename(dict(zip(table.columns, names, strict=True)))
        if wide:  # The caller may have chosen its columns only now, from the first batch.
            wide.check()
    report_repeats(n_repeats, where)
    if wide:
        wide.report()


def report_repeats(n_repeats: int, where: str) -> None:
    if n_repeats:
        notice(f"{where}: skipping lines that repeat the header ({n_repeats:,}).")


def _width(fields: list[str], most: int) -> int:
    return len(fields) if any(map(str.strip, fields[most:])) else min(len(fields), most)


def _without_blanks(grid: Grid) -> Grid:
    filled = grid.widths > grid.table.width
    for column in grid.table:
        if filled.all():
            return grid
        filled |= column.str.contains(_FILLED).fill_null(False).to_numpy()
    return grid.filter(filled)


def _column_names(header: list[str]) -> list[str]:
    names = [" ".join(name.split()) or f"column_{n}" for n, name in enumerate(header, 1)]
    # Repeats differ by trailing spaces, so asking for such a name is reported as ambiguous.
    counts, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = name + " " * seen[name] * (counts[name] > 1)
    return names
