"""Find the header and the rows among the lines of a sheet or a delimited file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import polars as pl

from topicdrift.corpus.readers.columns import is_usual_name, plain_name
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

Line = tuple[int, list[str]]  # its number, from 1, and its cells
TOP_LINES = 60
BATCH_LETTERS = 16_000_000
_DATUM = re.compile(r"\s*\d[\d\s.,:/TZ+-]*")


class TableOptions(NamedTuple):
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    hints: tuple[str, ...] = ()  # names that the header is expected to hold
    header: bool = True
    comment: str = ""


def header_likeness(cells: list[str], hints: tuple[str, ...]) -> tuple[int, bool]:
    """Count the expected names among `cells`, and say whether they hold a usual one."""
    names = {plain_name(cell) for cell in cells if len(cell) < 500}
    usual = any(map(is_usual_name, names)) and not any(map(_DATUM.fullmatch, cells))
    return len(names & set(map(plain_name, hints))), usual


def frames_from_lines(
    lines: Iterable[Line], where: str, options: TableOptions
) -> Iterator[pl.DataFrame]:
    """Yield the rows below the header, as text. Blank lines are no rows."""
    filled = (line for line in lines if any(map(str.strip, line[1])))
    top = list(islice(filled, TOP_LINES))
    if not top:
        return
    header = None
    if options.header:
        index = _find_header([cells for _, cells in top], options.hints)
        number, header = top[index]
        _check_header(header, number, where, options.hints)
        if index:
            notice(f"{where}: the header is on line {number}; the lines above it are skipped.")
        top = top[index + 1 :]
        names = _names(header)
        # Some programs end the header, or each row, with one more delimiter.
        least = max(i + 1 for i, cell in enumerate(header) if cell.strip())
    else:
        names = [f"column_{n + 1}" for n in range(len(top[0][1]))]
        least = len(names)
    rows = _even_rows(chain(top, filled), header, least, len(names), where)
    batch, size = [], 0
    for cells in rows:
        batch.append(cells)
        size += sum(map(len, cells)) + 60 * len(cells)
        if size > BATCH_LETTERS:
            yield _frame(batch, names)
            batch, size = [], 0
    yield _frame(batch, names)


def _find_header(rows: list[list[str]], hints: tuple[str, ...]) -> int:
    """Titles fill fewer cells than a header does; expected names settle any doubt."""
    counts = [sum(map(bool, map(str.strip, cells))) for cells in rows]
    typical = sorted(counts)[len(counts) // 2]
    likeness = [
        header_likeness(cells, hints) if 2 * count >= typical else (0, False)
        for cells, count in zip(rows, counts, strict=True)
    ]
    if any(max(likeness)):
        return max(range(len(rows)), key=lambda i: (likeness[i], counts[i] >= typical, -i))
    # An index column, as pandas and R write it, has no name.
    return next(i for i, count in enumerate(counts) if count + (not rows[i][0].strip()) >= typical)


def _check_header(cells: list[str], number: int, where: str, hints: tuple[str, ...]) -> None:
    if any(header_likeness(cells, hints)):
        return
    wordy = any(len(cell.split()) > 5 for cell in cells)
    if wordy and (len(cells) == 1 or any(map(_DATUM.fullmatch, cells))):
        raise TopicdriftError(
            f"{where} seems to have no header: line {number} holds data, not the columns' names. "
            "Add a first line that names them."
        )


def _names(header: list[str]) -> list[str]:
    names = [" ".join(cell.split()) or f"column_{n}" for n, cell in enumerate(header, 1)]
    # Repeats differ by trailing spaces, so asking for such a name is reported as ambiguous.
    counts, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = name + " " * seen[name] * (counts[name] > 1)
    return names


def _even_rows(
    lines: Iterator[Line], header: list[str] | None, least: int, width: int, where: str
) -> Iterator[list[str]]:
    wrong, repeats = [], 0
    for number, cells in lines:
        if len(cells) != width:
            if len(cells) < least or any(map(str.strip, cells[width:])):
                wrong.append(f"line {number:,} has {len(cells)}")
                if len(wrong) > 5:
                    break
            cells = (cells + [""] * width)[:width]
        if header and width > 1 and cells[1:] == header[1:] and cells[0].endswith(header[0]):
            repeats += 1
        elif not wrong:
            yield cells
    if wrong:
        cells_in_a_row = "1 cell" if width == 1 else f"{width} cells"
        listed = ", ".join(wrong[:5]) + (", and there are more" if len(wrong) > 5 else "")
        raise TopicdriftError(
            f"{where} has rows of the wrong width: the {'header' if header else 'first row'} has "
            f"{cells_in_a_row}, but {listed}. Correct or remove those lines; a text that holds the "
            "delimiter or a line break needs quotes around it. If the delimiter is misjudged, "
            "name it with --delimiter."
        )
    if repeats:
        notice(f"{where}: skipping lines that repeat the header ({repeats:,}).")


def _frame(rows: list[list[str]], names: list[str]) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    series = [pl.Series(n, cells, dtype=pl.String) for n, cells in zip(names, columns, strict=True)]
    return pl.DataFrame([column.replace("", None) for column in series])
