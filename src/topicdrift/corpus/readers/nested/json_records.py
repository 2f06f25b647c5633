"""Read JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from topicdrift.corpus.readers.columns import find_column, has_column
from topicdrift.corpus.readers.decoding import open_text, suffix
from topicdrift.corpus.readers.headers import BATCH_LETTERS, TableOptions
from topicdrift.corpus.readers.nested.fields import Record, flat, frame_of
from topicdrift.corpus.readers.nested.pages import Records
from topicdrift.runtime.errors import TopicdriftError

_DECODER = json.JSONDecoder(strict=False)
_ESCAPED_BYTES = re.compile(r"(?:\\u00[c-fC-F][0-9a-fA-F](?:\\u00[89abAB][0-9a-fA-F])+)")
# Not "É" and a fixed space, which are one letter's bytes by chance.
_SURELY_BYTES = re.compile(r"(?i)\\u00c[23]\\u00[89ab]|(?:\\u00[89a-f].){3}")
_BETWEEN = re.compile(r"[\s\ufeff\x1a\x1e]*")


def read_records(path: Path, options: TableOptions) -> Iterator[pl.DataFrame]:
    with open_text(path, options.encoding, announce=True) as file:
        try:
            yield from _frames(_records(file, path, options), options)
        except RecursionError:
            raise TopicdriftError(f"{path} is nested too deeply.") from None


def _frames(records: Records, options: TableOptions) -> Iterator[pl.DataFrame]:
    names: dict[str, None] = {}  # A field that later records lack is still a column.
    wanted = [records.aliases.get(name, name) for name in options.wanted]

    def frame(batch: list[Record]) -> pl.DataFrame:
        table = frame_of(batch, names, wanted)
        return table.with_columns(
            table[find_column(alias, table.columns, "", "")].alias(name)
            for name, alias in records.aliases.items()
            if has_column(alias, table.columns)
        )

    batch, size = [], 0
    for record in records:
        batch.append(record)
        for value in record.values():
            size += len(value) + 60 if type(value) is str else 200
        if size > BATCH_LETTERS:
            yield frame(batch)
            batch, size = [], 0
    yield frame(batch)


def _records(file: IO[str], path: Path, options: TableOptions) -> Records:
    values = _values(file, path)
    first: Any = next(values, [])
    second = next(values, ...)
    if second is not ...:
        lines = chain([first, second], values)
        items = (value if _all(value, dict) else [value] for value in lines)
        return Records(chain.from_iterable(items), str(path), options)
    if isinstance(first, list):
        pages = first if _all(first, list) and any(_all(page, dict) for page in first) else [first]
        return Records(chain.from_iterable(pages), str(path), options)
    if not isinstance(first, dict) or suffix(path) in (".jsonl", ".ndjson"):
        return Records([first], str(path), options)
    rows = _rows_by_pandas(first)
    return Records(rows or [first], str(path), options, alone=not rows)


def _values(file: IO[str], path: Path) -> Iterator[Any]:
    """Yield the file's top-level values, line by line as long as each line is whole."""
    by_lines = False
    for number, text in enumerate(file, 1):
        try:
            values = list(_decode(text))
            by_lines |= bool(values)
            yield from values
        except (ValueError, RecursionError):
            try:
                yield from _decode(text + file.read())
            except json.JSONDecodeError as error:
                line = number if by_lines else number + error.lineno - 1
                raise TopicdriftError(f"{path}, line {line:,}, is not JSON: {error.msg}.") from None
            except RecursionError:
                raise TopicdriftError(f"{path}, line {number:,}, is nested too deeply.") from None


def _decode(text: str) -> Iterator[Any]:
    text, position = _mended(text), 0
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        value, position = _DECODER.raw_decode(text, position)
        yield value


def _mended(text: str) -> str:
    """Facebook and Instagram escape each byte of a letter as if it were a letter itself."""
    if "\\u00" in text and _SURELY_BYTES.search(text):
        with suppress(UnicodeDecodeError):
            return _ESCAPED_BYTES.sub(
                lambda run: bytes.fromhex(run[0].replace("\\u00", "")).decode(), text
            )
    return text


def _rows_by_pandas(value: dict[str, Any]) -> list[Record]:
    """Return the rows of an object that is a table in one of the forms that pandas writes."""
    if _all(value.get("columns"), str) and _all(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    fields = list(value.values())
    if _all(fields, list) and len(set(map(len, fields))) == 1 and not _all(fields[0], dict):
        return [dict(zip(value, row, strict=True)) for row in zip(*fields, strict=True)]
    if not _all(fields, dict):
        return []
    if all(key.isdecimal() for key in fields[0]):  # Columns, each keyed by row number.
        return [{name: column.get(row) for name, column in value.items()} for row in fields[0]]
    keyed = len(fields) > 1 and fields[0].keys() == fields[1].keys()
    if not keyed and any(_all(field, dict) for field in flat(value).values()):
        return []
    return [{"key": key, **record} for key, record in value.items()]


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)
