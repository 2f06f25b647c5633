"""Split an edge list into rows, and tell its titles and its header from the edges."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from statistics import multimode

import numpy as np
import polars as pl

from topicdrift.corpus.readers.headers import Likeness
from topicdrift.corpus.readers.tabular.delimited import (
    declared_delimiter,
    delimiter_fit,
    parse_rows,
    sample_rows,
    split_at_tabs,
)
from topicdrift.corpus.readers.tabular.grids import Grid, Row, grids, report_repeats
from topicdrift.corpus.readers.tabular.wide_rows import wrong_widths
from topicdrift.graph.network import EdgeList
from topicdrift.graph.readers.columns import is_header
from topicdrift.graph.readers.edge_lists.comments import MARKS, PLAIN_COMMENT, without_comments
from topicdrift.graph.readers.edge_lists.written_matrix import written_matrix_edges
from topicdrift.graph.readers.edge_table import table_edges
from topicdrift.graph.readers.gaps import quotes_names, shielded, unshielded
from topicdrift.graph.readers.options import NOTHING_DECLARED, Declared, Options, read_declarations
from topicdrift.graph.readers.weights import are_numbers, present
from topicdrift.runtime.progress import counted, notice

_SEPARATED_BY_SPACES = re.compile(
    r"[^\s,;|]+ +[^\s,;|]+( +[-\d.]+(,\d+)?)+"  # with decimal commas, as in: a b 0,5
    r"|(\d+\t)?\d+ +[-\d.]+([ \t]+[-\d.]+)*"  # with tabs too
)
_SAMPLE_LINES, _TITLE_ROWS, _SAMPLE_ROWS = 200, 30, 1000
_ADVICE = (
    "An edge list has one edge on each line, unlike an adjacency list, and a name or number that "
    "holds the delimiter needs quotes around it."
)
_Fields = tuple[str | None, ...]


def text_edges(text: str, where: str, options: Options) -> EdgeList:
    declared = read_declarations(text)
    if delimiter := declared_delimiter(first := next(_lines(text), "")):
        text = text[len(first) - 1 :]
    sample = _sample(text)
    delimiter = delimiter or _delimiter(sample, options)
    top = sample_rows(_from_first(delimiter, sample), delimiter, _SAMPLE_LINES)
    # Of widths that are as common, the later is less likely to be a title's.
    width = max(multimode(map(len, reversed(top))), key=lambda n: n > 1, default=1)
    if declared.konect and width > 1:  # Its weight and its time are optional in each row.
        width = max(width, 4)
    marked: dict[int, str] = {}
    if quoting := quotes_names(text, delimiter):
        text, quoted = shielded(text)
        options = options._replace(names=quoted)
    grid = _whole_grid(_rows(text, delimiter, width, marked, where), width)
    if quoting:
        grid = replace(grid, table=unshielded(grid.table))
    grid, names = without_comments(grid, marked, delimiter, where, declared, options)
    return _grid_edges(grid, where, options, delimiter, names, declared)


def sheet_edges(rows: Iterable[Row], where: str, options: Options) -> EdgeList:
    rows = list(rows)
    return _grid_edges(_whole_grid(rows, len(rows[0][1]) if rows else 1), where, options, "", [])


def _grid_edges(
    grid: Grid,
    where: str,
    options: Options,
    delimiter: str,
    names: list[str],
    declared: Declared = NOTHING_DECLARED,
) -> EdgeList:
    """`names` are those that a comment gives the columns. A header row's take their place."""
    if grid.table.height == 0 or grid.table.width < 2:
        return table_edges(grid.table, False, options)
    grid = _without_titles(grid, where, delimiter, options)
    if declared.konect:
        names = ["source", "target", declared.konect, "time"]
    if not names and (edges := written_matrix_edges(grid, where, delimiter == ";", options)):
        return edges
    header = options.header
    if header is None:
        header = _named_row(grid, options) == 0 or (not names and _seems_a_header(grid, options))
    if header:
        grid, names = _below_the_header(grid, where, delimiter)
    table = _checked(grid, names if header else [], where, declared)
    names = (names + [""] * table.width)[: table.width]
    names = [name if name and names.count(name) == 1 else str(n) for n, name in enumerate(names, 1)]
    if len(set(names)) == len(names):  # Otherwise a name is another column's position.
        table.columns = names
    return table_edges(table, header, options, declared, semicolons=delimiter == ";")


def _lines(text: str) -> Iterator[str]:
    """Yield the lines from pieces of the text, so that it is never held twice over."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="\n")
        start = end


def _possible_rows(text: str) -> Iterator[str]:
    return (line for line in _lines(text) if line.strip() and not PLAIN_COMMENT.match(line))


def _sample(text: str) -> list[str]:
    """Return the first lines that are surely rows, and those that may be if these are too few."""
    top = list(islice(_possible_rows(text), _SAMPLE_LINES))
    sure = [line for line in top if not line.lstrip().startswith(MARKS)]
    # Comments come first, so marked lines at the end are rows of hashtags, under a title perhaps.
    hashtags = len(sure) < 5 and 2 * len(sure) < len(top) and top[-1:] != sure[-1:]
    return top if hashtags else sure


def _delimiter(sample: list[str], options: Options) -> str:
    def likeness(row: list[str]) -> Likeness:
        return is_header(row, options.column_names), False

    def fit(mark: str) -> tuple[bool, float]:
        found = delimiter_fit(_from_first(mark, sample), mark, likeness, _SAMPLE_LINES)
        return found.split_header, found.evenness

    # A comma before a space, or between digits, may well be part of a name or a number.
    bare_commas = any(re.search(r"(?<!\d),(?! )|,(?![\d ])", line) for line in sample)
    best = max("\t,;|" if bare_commas else "\t;,|", key=fit)
    headed, evenness = fit(best)
    spaced = all(_SEPARATED_BY_SPACES.fullmatch(x.strip()) for x in sample[len(sample) // 2 :])
    # Names often have spaces, so those separate fields only if nothing else does.
    return best if headed or (evenness and not spaced) else " "


def _from_first(delimiter: str, sample: list[str]) -> list[str]:
    """Leave out the titles that lack the delimiter."""
    return list(dropwhile(lambda line: delimiter not in line, sample)) or sample


def _rows(
    text: str, delimiter: str, width: int, marked: dict[int, str], where: str
) -> Iterator[Row]:
    """Yield the rows, and note in `marked` the lines that may be comments, by their numbers."""
    unquoted = delimiter == "\t" and '"' in text
    unquoted = unquoted and len({line.count("\t") for line in _possible_rows(text)}) == 1
    start, number = 1, 0

    def watched() -> Iterator[str]:
        nonlocal number
        for number, line in enumerate(_lines(text), 1):
            # Further lines of a row are inside a quoted field.
            if number == start and line.lstrip().startswith(MARKS):
                marked[number] = line.strip()
                if PLAIN_COMMENT.match(line) or (delimiter == " " and line.count('"') % 2):
                    line = line.replace('"', "'")  # A comment's quotes need not pair up.
            yield "\t".join(map(str.strip, line.split("\t"))) if unquoted else line

    for row in (
        split_at_tabs(watched(), width) if unquoted else parse_rows(watched(), delimiter, where)
    ):
        yield row
        start = number + 1


def _whole_grid(rows: Iterable[Row], width: int) -> Grid:
    parts = ((grid.table, grid.lines, grid.widths) for grid in grids(rows, width))
    tables, lines, widths = zip(*parts, strict=True)
    table = pl.concat(tables).select(pl.all().str.strip_chars().replace("", None))
    return Grid(table, np.concatenate(lines), np.concatenate(widths))


def _without_titles(grid: Grid, where: str, delimiter: str, options: Options) -> Grid:
    start = _named_row(grid, options)
    start = _n_titles(grid, delimiter) if start is None else start
    if not start:
        return grid
    notice(
        f"{where}: the table begins on line {grid.lines[start]:,}; skipped "
        f"{counted(start, 'line')} above it, from {grid.table[0, 0] or ''!r:.60}."
    )
    return grid.filter(np.arange(len(grid.lines)) >= start)


def _named_row(grid: Grid, options: Options) -> int | None:
    """Find the row that plainly names the columns. In a graph of words, "from to" is an edge."""
    top = grid.table.head(_TITLE_ROWS).rows()
    index = next((n for n, row in enumerate(top) if is_header(row, options.column_names)), None)
    if index is None:
        return None
    words = {name.lower() for name in top[index] if name}
    if index == 0 and (options.column_names or {"source", "target"} <= words):
        return 0
    below = grid.table.filter(~grid.repeats(top[index]))[index:]
    # Of a title such as "Wave, 2" only the first field counts: the next may be a node by chance.
    rows = [*(row[:1] for row in top[:index]), top[index]]
    return None if any(_shares_nodes(row, below) for row in rows) else index


def _n_titles(grid: Grid, delimiter: str) -> int:
    """Count the first rows that cannot be edges."""
    table = grid.table
    if table.height < 2:
        return 0
    lower = table.tail(min(table.height // 2, _SAMPLE_ROWS))
    numbered = all(map(_holds_numbers, lower[:, :2]))
    top = table.head(min(_TITLE_ROWS, table.height - 1)).rows()
    n_filled = [sum(field is not None for field in row) for row in top]
    whole = [n == width == table.width for n, width in zip(n_filled, grid.widths, strict=False)]
    # Whatever stands above a header is a title.
    first = whole.index(True) if any(whole) else 0
    headed = first > 0 and _words_above_numbers(table[first : first + _SAMPLE_ROWS])
    for index, row in enumerate(top):
        wide = grid.widths[index] > table.width
        lone = n_filled[index] == 1 and not wide
        prose = (numbered and grid.widths[index] != table.width) or (wide and delimiter == " ")
        prose = (prose or (headed and index < first)) and not _is_number(row[0])
        if not (lone or prose) or _lacks_row_names(grid, index, delimiter):
            return index
        # A lone number is a count of nodes, but a lone name an edge that lacks its other end.
        if not _is_number(row[0]) and _shares_nodes(row[:1] if prose else row, table[index + 1 :]):
            return index
    return len(top) if len(top) < _TITLE_ROWS else 0


def _seems_a_header(grid: Grid, options: Options) -> bool:
    table, first = grid.table, grid.table.row(0)
    if options.column_names or (first[0] is None and table.width > 2):  # An index has no name.
        return True
    if first[1] == str(table.height - 1) and _is_number(first[0]) and table.height > 10:
        notice(
            f"The first row ({first[0]}, {first[1]}) is read as an edge. If it counts the nodes "
            "and edges, use --header."
        )
    if _shares_nodes(first, table[1:]):
        return False
    if _words_above_numbers(table):
        return True
    if not any(map(_is_number, first)):
        shown = ", ".join(field or "" for field in first)
        notice(f"The first row ({shown}) is read as an edge. If it is not, use --header.")
    return False


def _below_the_header(grid: Grid, where: str, delimiter: str) -> tuple[Grid, list[str]]:
    row, is_first = grid.table.row(0), grid.lines == grid.lines[0]
    if grid.widths[0] > len(row):
        raise wrong_widths(grid.widths_of(is_first), len(row), where, _ADVICE)
    names = [name or "" for name in row[: grid.widths[0]]]
    if _lacks_row_names(grid, 0, delimiter):
        names.insert(0, "")
    repeats = grid.repeats(row) & ~is_first
    report_repeats(int(repeats.sum()), where)
    return grid.filter(~repeats & ~is_first), names


def _checked(grid: Grid, header: list[str], where: str, declared: Declared) -> pl.DataFrame:
    """Refuse rows of the wrong width. Some programs end each row with one more delimiter."""
    table = grid.table
    while table.width > 2 and table[:, -1].is_null().all() and not any(header[table.width - 1 :]):
        table = table[:, :-1]
    if header and len(header) < table.width:
        wide = table[:, len(header) :].select(pl.any_horizontal(pl.all().is_not_null()))
        raise wrong_widths(grid.widths_of(wide.to_series().to_numpy()), len(header), where, _ADVICE)
    least = table.width
    if declared.konect:  # It may leave out a weight of 1.
        table, least = table.with_columns(pl.col("^3$").fill_null("1")), 2
    if (wrong := (grid.widths < least) | (grid.widths > grid.table.width)).any():
        raise wrong_widths(grid.widths_of(wrong), table.width, where, _ADVICE)
    if declared.n_edges and table.height < declared.n_edges:
        notice(
            f"{where} declares {counted(declared.n_edges, 'edge')} but lists {table.height:,}. It "
            "may be cut short."
        )
    return table


def _lacks_row_names(grid: Grid, index: int, delimiter: str) -> bool:
    """R's write.table gives the column of the rows' numbers or names no field in the header."""
    if not grid.widths[index] == grid.table.width - 1 >= 2 or delimiter not in (" ", "\t"):
        return False
    below = grid.table[index + 1 :, 0]
    numbered = (below == pl.int_range(1, len(below) + 1, eager=True).cast(pl.String)).all()
    return numbered or below.head(grid.table.width).to_list() == [*grid.table.row(index)[:-1]]


def _words_above_numbers(table: pl.DataFrame) -> bool:
    return table.height > 1 and any(
        len(present(column[:1])) and not _is_number(column[0]) and _holds_numbers(column[1:])
        for column in table
    )


def _holds_numbers(column: pl.Series) -> bool:
    numbers = are_numbers(column)
    return numbers.any() and present(column.filter(~numbers)).is_empty()


def _shares_nodes(row: _Fields, below: pl.DataFrame) -> bool:
    """Say whether one of a row's first two fields is a node `below`."""
    return any((column == name).any() for name in row[:2] if name for column in below[:, :2])


def _is_number(field: str | None) -> bool:
    return bool(are_numbers(pl.Series([field], dtype=pl.String))[0])
