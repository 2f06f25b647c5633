"""Read rows with more fields than the header, if the extra ones lie after the columns in use."""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl

from topicdrift.corpus.readers.columns import find_column, has_column
from topicdrift.corpus.readers.headers import shape_of
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted, notice

RawLines = Callable[[int, int], str]  # from a line's number and a count, to those lines of the file
_SAMPLE_ROWS = 1_000
# How badly a cell fits a column: by whether the column has its value, or at least its shape.
_SEEN, _ALIKE, _STRANGE = 0, 1, 3
_ADVICE = (
    "Correct or remove those lines; a text that holds the delimiter or a line break needs quotes "
    "around it. If the delimiter is misjudged, name it with --delimiter."
)


class _WideRow(NamedTuple):
    line: int
    n_fields: int
    n_intact: int  # the columns before this one are neither cut nor shifted


class WideRows:
    """The wide rows of one file, each aligned with the columns that its fields resemble."""

    def __init__(
        self, names: list[str], where: str, raw_lines: RawLines, in_use: Callable[[], Iterable[str]]
    ) -> None:
        self._names, self._where, self._raw_lines, self._in_use = names, where, raw_lines, in_use
        self._rows: list[_WideRow] = []
        self._sample = pl.DataFrame()  # of the latest regular rows
        self._columns: list[_Column] = []

    def realigned(
        self, table: pl.DataFrame, lines: np.ndarray, cut: dict[int, list[str]]
    ) -> pl.DataFrame:
        """Drop the likeliest extra fields. `cut` has the whole of each wide row, by its line."""
        width = table.width
        wide = {row: cut[lines[row]] for row in np.flatnonzero(np.isin(lines, list(cut))).tolist()}
        spilling = {row: fields for row, fields in wide.items() if "".join(fields[width:]).strip()}
        # A delimiter at the end of most rows is the writer's habit. In a few, it may be a shift.
        doubtful = wide if 2 * (len(wide) - len(spilling)) < table.height else spilling
        regular = np.delete(np.arange(table.height), list(doubtful))[:_SAMPLE_ROWS]
        self._sample = table[regular] if len(regular) else self._sample
        if not doubtful:
            return table
        self._columns = [_Column(column) for column in self._sample.fill_null("")]
        if not self._columns:
            unclear = [(lines[row], len(fields)) for row, fields in spilling.items()]
            raise wrong_widths(unclear, width, self._where)
        aligned = [self._aligned(fields, int(lines[row])) for row, fields in doubtful.items()]
        return table.with_columns(
            column.scatter(list(doubtful), pl.Series(values, dtype=pl.String).replace("", None))
            for column, values in zip(table.clone(), zip(*aligned, strict=True), strict=True)
        )

    def check(self) -> None:
        """Refuse the rows so far in which a column in use may be cut or shifted."""
        if not self._rows:
            return
        names = self._names
        used = [find_column(n, names, "", "") for n in self._in_use() if has_column(n, names)]
        last = max(map(names.index, used), default=-1)
        if damaged := [(row.line, row.n_fields) for row in self._rows if row.n_intact <= last]:
            advice = f"The column {names[last]!r} may be cut or shifted there. {_ADVICE}"
            raise wrong_widths(damaged, len(names), self._where, advice)

    def report(self) -> None:
        if self._rows:
            lines = ", ".join(f"{row.line:,}" for row in self._rows[:5])
            notice(
                f"{self._where}: rows have more cells than the header ({len(self._rows):,}, such "
                f"as line {lines}). They are read, as the extra cells seem to lie after the "
                "columns in use."
            )

    def _aligned(self, fields: list[str], line: int) -> list[str]:
        width = len(self._names)
        while len(fields) > width + 1 and not fields[-1].strip():
            fields = fields[:-1]
        misfits = self._misfits(fields)
        if not fields[-1].strip() and misfits[-1] - min(misfits) < _STRANGE:
            return fields[:width]
        best = [kept for kept, misfit in enumerate(misfits) if misfit == min(misfits)]
        raw = self._raw_lines(line, 1 + sum(field.count("\n") for field in fields))
        cut = [kept - 1 for kept in best if kept and self._may_be_cut(fields, kept - 1, raw)]
        self._rows.append(_WideRow(line, len(fields), min([best[-1], *cut])))
        return fields[: best[-1]] + fields[best[-1] + len(fields) - width :]

    def _misfits(self, fields: list[str]) -> list[int]:
        """Say how badly the row fits if the extra fields follow 0, 1, ... or all of the columns."""
        shifted = fields[len(fields) - len(self._columns) :]
        before = accumulate(map(_Column.misfit, self._columns, fields), initial=0)
        after = accumulate(map(_Column.misfit, self._columns[::-1], shifted[::-1]), initial=0)
        return [left + right for left, right in zip(before, list(after)[::-1], strict=True)]

    def _may_be_cut(self, fields: list[str], index: int, lines: str) -> bool:
        """Say whether the extra field after a cell may be the rest of that cell."""
        cell = fields[index]
        if not cell or '"' + cell.replace('"', '""') + '"' in lines:
            return False
        if cell.isdecimal() and fields[index + 1].isdecimal():  # 3,5 or 1,000
            return True
        misfit = self._columns[index].misfit(cell)
        if len(cell.split()) > 2:
            return True
        return misfit == _STRANGE or (misfit == _ALIKE and not re.search(r"\d", cell))


class _Column:
    def __init__(self, cells: Iterable[str]) -> None:
        self._values = set(cells)
        self._shapes = set(map(shape_of, self._values))

    def misfit(self, cell: str) -> int:
        if cell in self._values:
            return _SEEN
        return _ALIKE if shape_of(cell) in self._shapes else _STRANGE


def wrong_widths(
    rows: list[tuple[int, int]], width: int, where: str, advice: str = _ADVICE
) -> TopicdriftError:
    """Word the refusal of rows, each given by its line and its number of fields."""
    listed = ", ".join(f"line {line:,} has {n_fields}" for line, n_fields in rows[:5])
    return TopicdriftError(
        f"{where} has rows of the wrong width: the table has {counted(width, 'column')}, but "
        f"{listed}{', and there are more' * (len(rows) > 5)}. {advice}"
    )
