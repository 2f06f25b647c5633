"""Recognise a file's format, and read it as a table in batches."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from topicdrift.corpus.readers.decoding import open_bytes, read_opening, suffix
from topicdrift.corpus.readers.documents.formats import FORMATTED_SUFFIXES
from topicdrift.corpus.readers.exports import nexis
from topicdrift.corpus.readers.exports.formats import (
    EXPORT_SUFFIXES,
    NEXIS,
    SLACK,
    Export,
    export_of,
    read_export,
)
from topicdrift.corpus.readers.exports.refused import Refused, refused_by_content, refused_by_name
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.nested.json_records import read_records
from topicdrift.corpus.readers.nested.parquet import read_parquet
from topicdrift.corpus.readers.tabular.delimited import read_delimited
from topicdrift.corpus.readers.tabular.grids import table_frames
from topicdrift.corpus.readers.tabular.sheets import sheet_rows
from topicdrift.corpus.readers.tabular.statistical import PROGRAMS, read_statistical
from topicdrift.corpus.values import as_text
from topicdrift.runtime.errors import TopicdriftError

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", *_JSON_SUFFIXES, *PROGRAMS)
EXPORTED = (".txt", ".docx", ".json", ".js", *EXPORT_SUFFIXES)
_OPENING_LETTERS = 40_000
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def read_whole(path: Path, options: TableOptions) -> pl.DataFrame:
    batches = [
        batch.with_columns(as_text(column) for column in batch if column.dtype == pl.Object)
        for batch in read_batches(path, options)
    ]
    return pl.concat(batches, how="diagonal_relaxed") if batches else pl.DataFrame()


def read_batches(path: Path, options: TableOptions) -> Iterator[pl.DataFrame]:
    kind = kind_of(path, options)
    if isinstance(kind, Refused):
        raise kind.refusal(path)
    if isinstance(kind, Export):
        return read_export(path, kind, options)
    match table_format(path):
        case "document":
            raise TopicdriftError(f"{path} is a document, not a table. Save the table as CSV.")
        case "statistical":
            return read_statistical(path, options)
        case "Parquet":
            return read_parquet(path, options)
        case "workbook":
            return table_frames(sheet_rows(path, options), str(path), options)
        case "JSON":
            return read_records(path, options)
    return read_delimited(path, options)


def table_format(path: Path) -> str | None:
    """Return "document", "statistical", "Parquet", "workbook" or "JSON"; None for other text."""
    with open_bytes(path) as file:
        start, ending = file.read(2_000), suffix(path)
    if ending in (*FORMATTED_SUFFIXES, *PROGRAMS):
        return "statistical" if ending in PROGRAMS else "document"
    if start.startswith(b"PAR1") or ending == ".parquet":
        return "Parquet"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or ending == ".xlsx":
        return "workbook"
    return "JSON" if ending in _JSON_SUFFIXES or _JSON.match(start) else None


def kind_of(path: Path, options: TableOptions) -> Export | Refused | None:
    """Return None for a table or for prose. A delimiter that is named says that it is a table."""
    if suffix(path) in (*FORMATTED_SUFFIXES, *PROGRAMS):
        return NEXIS if nexis.is_word_export(path) else None
    named = refused_by_name(path)
    with open_bytes(path) as file:
        start = file.read(2_000)
    if named or start.startswith((b"%PDF-", b"SQLite format", b"<stata_dta>")):
        return refused_by_content(start.decode(errors="ignore").lstrip("\ufeff")) or named
    if options.delimiter is not None or table_format(path) in ("Parquet", "workbook"):
        return None
    opening = read_opening(path, options.encoding, _OPENING_LETTERS)
    kind = export_of(path, opening)
    if suffix(path) in (".csv", ".tsv", *_JSON_SUFFIXES) and kind is not SLACK:
        # A cell may hold a whole reference or article, so only the very top counts.
        first_line = opening.lstrip().partition("\n")[0]
        return kind if kind and kind.recognises(first_line) else refused_by_content(opening[:300])
    if kind and not kind.recognises(opening):  # Only its name says so.
        return refused_by_content(opening) or kind
    return kind or refused_by_content(opening)
