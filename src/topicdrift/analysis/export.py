"""Tables as files that are safe to open in a spreadsheet."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from topicdrift.analysis.statistical_files import write_statistical
from topicdrift.analysis.tables import frames, stories
from topicdrift.analysis.tables.events import labelled_events
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.runtime.errors import TopicdriftError, check_choice
from topicdrift.store.files import whole
from topicdrift.store.ownership import refuse_model_file

_BY_GROUP = {
    "words": frames.words,
    "prevalence": frames.prevalence,
    "events": labelled_events,
}
_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".dta", ".sav")
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
_NEGATIVE_NUMBER = r"^-[0-9]+(?:\.[0-9]+)?$"
_ENTRIES_AT_ONCE = 1_000_000
_SHEET_ROWS, _SHEET_COLUMNS, _ENTRY_CHARACTERS = 1_048_575, 16_384, 32_767


def named_table(
    fitted: Fitted,
    table: str,
    by_group: bool,
    mixtures: bool,
    counted: bool,
    n: int | None = None,
    language: str | None = None,
) -> pl.DataFrame:
    """One of the tables, refusing an option that it does not have."""
    check_choice("table", table, ["topics", "themes", *_BY_GROUP, "stories", "documents"])
    if by_group and table not in _BY_GROUP:
        raise TopicdriftError(
            f"by_group (--by-group) is for words, prevalence and events, not for {table}."
        )
    if (mixtures or counted) and table != "documents":
        option = "mixtures" if mixtures else "counted"
        raise TopicdriftError(f"{option} (--{option}) is for documents, not for {table}.")
    if n is not None and table != "themes":
        raise TopicdriftError(f"n (--n) is for themes, not for {table}.")
    if language is not None:
        if table not in ("topics", "words"):
            raise TopicdriftError(
                f"language (--language) is for topics and words, not for {table}."
            )
        if table == "words":
            return frames.words(fitted, by_group, language)
    if table == "themes":
        return frames.themes(fitted, n)
    if table == "stories":
        return stories.stories(fitted)
    if table in _BY_GROUP:
        return _BY_GROUP[table](fitted, by_group)
    return (
        frames.topics(fitted, language)
        if table == "topics"
        else frames.documents(fitted, mixtures, counted)
    )


def check_table_file(
    out: str | PathLike[str], suffixes: tuple[str, ...] = _SUFFIXES, inputs: Iterable[object] = ()
) -> Path:
    """Refuse, before any work, a name that does not say its format, or is an input's or a model's.

    Only the paths among `inputs` count.
    """
    path = Path(out).expanduser()
    refuse_model_file(path)
    if path.exists() and any(other.samefile(path) for other in _input_files(inputs)):
        raise TopicdriftError(f"{path} is an input, and would be lost. Choose another --out.")
    if path.is_dir():
        raise TopicdriftError(f"{path} is a folder. Name a file, such as table{suffixes[0]}.")
    if path.suffix.lower() not in suffixes:
        raise TopicdriftError(
            f"Cannot tell the format to write from the name {path}. "
            f"End it with {' or '.join(suffixes)}."
        )
    return path


def check_figure_file(
    figure: str | PathLike[str] | None, inputs: Iterable[object] = ()
) -> Path | None:
    return None if figure is None else check_table_file(figure, (".svg", ".png", ".pdf"), inputs)


def _input_files(inputs: Iterable[object]) -> Iterator[Path]:
    """A folder stands for its .txt files and their metadata, or else for all that it holds."""
    for path in (Path(given).expanduser() for given in inputs if isinstance(given, str | PathLike)):
        files = [file for file in (path.rglob("*") if path.is_dir() else [path]) if file.exists()]
        texts = [file for file in files if ".txt" in map(str.lower, file.suffixes)]
        described = [file for file in files if file.name.lower().startswith("metadata.")]
        yield from texts + described if texts else files


def write_table(table: pl.DataFrame, path: Path, *, byte_order_mark: bool = False) -> None:
    """Write the format that the suffix names. If that fails, an older file stays as it was.

    Excel takes a text file for UTF-8 only if it has a byte-order mark.
    """
    suffix = check_table_file(path).suffix.lower()
    with replacing(path) as file:
        if suffix == ".xlsx":
            file.write(_workbook(table).getbuffer())
        elif suffix in (".dta", ".sav"):
            write_statistical(table, file.name, suffix)
        elif suffix == ".parquet":
            # Python does the writing, so that a full disk is an OSError with its errno.
            encoded = BytesIO()
            table.write_parquet(encoded)
            file.write(encoded.getbuffer())
        else:
            file.write(BOM_UTF8 * byte_order_mark)
            for chunk in csv_chunks(table, "\t" if suffix == ".tsv" else ","):
                file.write(chunk.encode())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is whole."""
    try:
        refuse_model_file(path)
        with whole(path.resolve()) as draft, draft.open("wb") as file:
            yield file
    except OSError as error:
        raise TopicdriftError(f"Cannot write {path}: {error.strerror or error}.") from error


def csv_chunks(table: pl.DataFrame, separator: str = ",") -> Iterator[str]:
    """The table as CSV, with an apostrophe before any text that would run as a formula."""
    text = pl.col(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NEGATIVE_NUMBER)
    guarded = pl.when(risky).then("'" + text).otherwise(text).name.keep()
    step = max(1, _ENTRIES_AT_ONCE // table.width)
    header = pl.DataFrame([table.columns], orient="row")
    for rows in (header, *table.iter_slices(step)):
        yield rows.with_columns(guarded).write_csv(include_header=False, separator=separator)


def _workbook(table: pl.DataFrame) -> BytesIO:
    lengths = (
        table[name].str.len_chars().max() for name in table.select(pl.col(pl.String)).columns
    )
    longest = max((length for length in lengths if isinstance(length, int)), default=0)
    for size, limit, unit in (
        (table.height, _SHEET_ROWS, "rows"),
        (table.width, _SHEET_COLUMNS, "columns"),
        (longest, _ENTRY_CHARACTERS, "characters in a cell"),
    ):
        if size > limit:
            raise TopicdriftError(
                f"The table has {size:,} {unit}, and a sheet takes {limit:,}. Use .csv or .parquet."
            )
    with new_workbook(encoded := BytesIO()) as book:
        _fill(new_sheet(book), table, book.add_format({"bold": True}))
    return encoded


@contextmanager
def new_workbook(file: BinaryIO) -> Iterator[Any]:
    """Yield a workbook that is written to `file`. Its sheets must be filled row by row."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
            # With a fixed date, equal tables give equal files.
            book.set_properties({"created": datetime(2000, 1, 1)})
            yield book
    except FileCreateError as error:  # It wraps the OSError of a temporary file.
        raise error.args[0] from None


def new_sheet(book: Any, name: str | None = None) -> Any:
    """Add a sheet in which all text stays text."""
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    return sheet


def _fill(sheet: Any, table: pl.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for column, series in enumerate(table.head(200)):
        widest = max(len(str(value)) for value in [series.name, *series])
        sheet.set_column(column, column, min(widest + 2, 14 if series.dtype.is_numeric() else 60))
    sheet.write_row(0, 0, table.columns, bold)
    # By way of its shortest text, or 0.1 would show as 0.10000000149.
    widened = table.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
    for row, values in enumerate(widened.fill_nan(None).iter_rows(), start=1):
        sheet.write_row(row, 0, values)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    """Write text as text: never a formula, a link, or markup."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes this for its own XML.
        return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(row, column, text, style)
