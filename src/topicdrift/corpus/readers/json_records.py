"""Read JSON and JSON Lines. A nested field becomes a column such as "user.name"."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from topicdrift.corpus.readers.columns import plain_name
from topicdrift.corpus.readers.decoding import open_text, suffix
from topicdrift.corpus.readers.headers import BATCH_LETTERS, TableOptions
from topicdrift.corpus.values import as_series
from topicdrift.runtime.errors import TopicdriftError

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s\ufeff\x1a\x1e]*")


def read_records(path: Path, options: TableOptions) -> Iterator[pl.DataFrame]:
    names: dict[str, None] = {}  # A field that later records lack is still a column.
    batch: list[dict[str, Any]] = []
    size = 0
    with open_text(path, options.encoding, announce=True) as file:
        for number, record in enumerate(_records(file, path), 1):
            if not isinstance(record, dict | str):
                raise TopicdriftError(
                    f"{path}: record {number:,} is {json.dumps(record)[:40]}, not an object with "
                    "named fields."
                )
            batch.append(_flat(record) if isinstance(record, dict) else {"text": record})
            size += sum(len(v) + 60 if type(v) is str else 200 for v in batch[-1].values())
            if size > BATCH_LETTERS:
                yield _frame(batch, names)
                batch, size = [], 0
    yield _frame(batch, names)


def _records(file: IO[str], path: Path) -> Iterator[Any]:
    values = _values(file, path)
    first: Any = next(values, [])
    second = next(values, ...)
    if second is ... and not (isinstance(first, dict) and suffix(path) in (".jsonl", ".ndjson")):
        yield from _unwrapped(first)
    else:
        for value in chain([first] if second is ... else [first, second], values):
            yield from value if isinstance(value, list) and _all(value, dict) else [value]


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
    position = 0
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        value, position = _DECODER.raw_decode(text, position)
        yield value


def _unwrapped(value: Any) -> list[Any]:
    """Find the records in a file's only value: an API's envelope, or a form that pandas writes."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if _all(value.get("columns"), str) and _all(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    fields = list(value.values())
    if _all(fields, list) and len(set(map(len, fields))) == 1 and not _all(fields[0], dict):
        return [dict(zip(value, row, strict=True)) for row in zip(*fields, strict=True)]
    lists = [field for field in _flat(value).values() if _all(field, dict)]
    if lists and not any(isinstance(field, str) and len(field) > 200 for field in fields):
        return max(lists, key=len)
    if not _all(fields, dict):
        return [value]
    if all(key.isdecimal() for key in fields[0]):  # Columns, each keyed by row number.
        return [{name: column.get(row) for name, column in value.items()} for row in fields[0]]
    return [{"key": key, **record} for key, record in value.items()]


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    if not prefix and dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for name, value in record.items():
        flat |= _flat(value, f"{prefix}{name}.") if type(value) is dict else {prefix + name: value}
    return flat


def _frame(records: list[dict[str, Any]], names: dict[str, None]) -> pl.DataFrame:
    names |= dict.fromkeys(chain.from_iterable(records))
    columns: dict[str, list[Any]] = {}
    spelled: dict[str, str] = {}
    for name in names:
        values = [record.get(name) for record in records]
        first = spelled.setdefault(plain_name(name), name)
        # "Text" in some records and "text" in the others are one field.
        pairs = list(zip(columns[first], values, strict=True)) if first != name else []
        if pairs and all(None in pair for pair in pairs):
            columns[first] = [new if old is None else old for old, new in pairs]
        else:
            columns[name] = values
    return pl.DataFrame([as_series(values, name) for name, values in columns.items()])
