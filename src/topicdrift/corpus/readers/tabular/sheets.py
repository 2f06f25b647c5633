"""Read the sheet of a workbook that holds the table."""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl

from topicdrift.corpus.readers.decoding import open_bytes
from topicdrift.corpus.readers.headers import TOP_LINES, TableOptions, header_likeness
from topicdrift.corpus.readers.tabular.grids import Row
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)["']""")
_CHUNK_BYTES = 1 << 22


class _Span(NamedTuple):
    """The first column of a merged cell. All count from 0."""

    column: int
    first_row: int
    last_row: int


def sheet_names(path: Path) -> list[str]:
    import fastexcel

    with open_bytes(path) as file, _as_workbook(path):
        return fastexcel.read_excel(file.read()).sheet_names


def sheet_rows(path: Path, options: TableOptions) -> Iterator[Row]:
    import fastexcel

    with open_bytes(path) as file:
        content = file.read()
    with _as_workbook(path):
        book = fastexcel.read_excel(content)
        names = book.sheet_names
        if options.sheet is not None:
            names = [name for name in names if name.casefold() == str(options.sheet).casefold()]
        loaded = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
        visible = [sheet for sheet in loaded if sheet.visible == "visible"]
        sheets = {sheet.name: sheet.to_polars().fill_null("") for sheet in visible or loaded}
    if not names:
        listed = ", ".join(map(repr, book.sheet_names))
        raise TopicdriftError(f"{path} has no sheet {options.sheet!r}. Its sheets are {listed}.")
    sheets = {name: grid for name, grid in sheets.items() if grid.height}
    if sheets:
        name = _choose(sheets, path, options)
        first_column = next(s for s in loaded if s.name == name).selected_columns[0].absolute_index
        rows = map(list, sheets[name].iter_rows())
        spans = _merged_spans(content, name)
        yield from enumerate(_with_merged_cells(rows, spans, first_column), 1)


@contextmanager
def _as_workbook(path: Path) -> Iterator[None]:
    from fastexcel import FastExcelError

    try:
        yield
    except FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise TopicdriftError(f"{path} cannot be read as a workbook: {cause}.") from error


def _choose(sheets: dict[str, pl.DataFrame], path: Path, options: TableOptions) -> str:
    likeness = {
        name: max(header_likeness(list(row), options.hints) for row in grid[:TOP_LINES].rows())
        for name, grid in sheets.items()
    }
    best = [name for name in sheets if likeness[name] == max(likeness.values())]
    if len(best) > 1:
        listed = ", ".join(map(repr, best))
        raise TopicdriftError(f"{path} has several sheets: {listed}. Choose one with --sheet.")
    if len(sheets) > 1:
        notice(f"{path}: reading the sheet {best[0]!r}. Choose another with --sheet.")
    return best[0]


def _merged_spans(workbook: bytes, sheet: str) -> set[_Span]:
    """List the merged cells of an xlsx sheet, which fastexcel does not report."""
    if not workbook.startswith(b"PK"):
        return set()
    spans, chunk = set(), b""
    with ZipFile(io.BytesIO(workbook)) as archive:
        if not (part := _part_of(sheet, archive)):
            return set()
        with archive.open(part) as file:
            while more := file.read(_CHUNK_BYTES):
                chunk = chunk[-100:] + more
                for letters, first, last in _MERGED.findall(chunk):
                    column = reduce(lambda n, letter: 26 * n + letter - ord("A") + 1, letters, 0)
                    spans.add(_Span(column - 1, int(first) - 1, int(last) - 1))
    return spans


def _with_merged_cells(
    rows: Iterable[list[str]], spans: set[_Span], first_column: int
) -> Iterator[list[str]]:
    """Give a merged cell's value to each row that it spans. A workbook stores it only once."""
    starting = defaultdict(list)
    for span in spans:
        starting[span.first_row].append(span)
    above: dict[int, tuple[str, int]] = {}  # for a column, a value and the last row that has it
    for number, row in enumerate(rows):
        if above and any(row):  # A row with nothing of its own is the lower half of a tall one.
            for column, (value, last_row) in above.items():
                if number <= last_row:
                    row[column] = value
        for span in starting.get(number, ()):
            if 0 <= (column := span.column - first_column) < len(row):
                above[column] = row[column], span.last_row
        yield row


def _part_of(sheet: str, archive: ZipFile) -> str | None:
    names = ["xl/workbook.xml", "xl/_rels/workbook.xml.rels"]
    if not set(names) <= set(archive.namelist()):
        return None
    book, links = (ElementTree.fromstring(archive.read(name)) for name in names)
    entry = next(e for e in book.iterfind(".//{*}sheet") if e.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(e.get("Target", "") for e in links if e.get("Id") == link)
    part = posixpath.join("xl", target).lstrip("/")
    return part if part in archive.namelist() else None
