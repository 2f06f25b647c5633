"""Read a Parquet file in slices."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import polars as pl

from topicdrift.corpus.readers.columns import has_column
from topicdrift.corpus.readers.decoding import open_bytes
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.nested.fields import with_nested_columns
from topicdrift.corpus.readers.nested.list_views import with_plain_lists
from topicdrift.corpus.values import as_local_time, as_text
from topicdrift.runtime.errors import TopicdriftError

_BATCH_BYTES = 64_000_000
_FIRST_ROWS = 500
_MOST_DIGITS = 38
_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
_ENVIRONMENT = RLock()


def read_parquet(path: Path, options: TableOptions) -> Iterator[pl.DataFrame]:
    with _reading(path):
        table = _without_wide_decimals(_scan(path), path, options)
        n_rows = table.select(pl.len()).collect().item()
    start, step = 0, _FIRST_ROWS
    while start < n_rows:
        with _reading(path):
            batch = table.slice(start, step).collect()
            size = batch.estimated_size()
            batch = pl.DataFrame(list(map(_plain, with_nested_columns(batch, options.wanted))))
        start += step
        # The size on disk says little about the size in memory, so each slice sizes the next.
        step = max(1, min(100 * step, int(_BATCH_BYTES * step / (size + 1))))
        yield batch


def parquet_text_columns(path: Path) -> set[str]:
    """Name the columns that the file types as text or as categories."""
    with _reading(path):
        types = _scan(path).collect_schema()
    return {name for name in types if types[name] in (pl.String, pl.Categorical, pl.Enum)}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Polars panics at a zone such as "+05:30", unless the environment tells it not to."""
    with _ENVIRONMENT:
        unset = _ANY_ZONE not in os.environ
        os.environ.setdefault(_ANY_ZONE, "1")
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise TopicdriftError(f"{path} cannot be read as Parquet: {error}") from error
        finally:
            if unset:
                del os.environ[_ANY_ZONE]


def _scan(path: Path) -> pl.LazyFrame:
    with open_bytes(path) as file:
        source = file.read() if path.suffix.lower() == ".gz" else path
    source = with_plain_lists(source)
    table = pl.scan_parquet(source, glob=False, hive_partitioning=False)
    stored = dict(table.collect_schema())
    schema = {name: _in_microseconds(kind) for name, kind in stored.items()}
    if schema == stored:
        return table
    casts = pl.ScanCastOptions(datetime_cast="nanosecond-downcast")
    return pl.scan_parquet(
        source, glob=False, hive_partitioning=False, schema=schema, cast_options=casts
    )


def _without_wide_decimals(table: pl.LazyFrame, path: Path, options: TableOptions) -> pl.LazyFrame:
    """Polars holds no decimal of more than 38 digits, but need not read a column that has them."""
    types = table.collect_schema()
    digits = {name: re.findall(r"precision=(\d+)", str(types[name])) for name in types}
    wide = [name for name in types if any(int(n) > _MOST_DIGITS for n in digits[name])]
    if needed := [name for name in options.wanted if has_column(name, wide)]:
        raise TopicdriftError(
            f"The column {needed[0]!r} of {path} has decimals of over {_MOST_DIGITS} digits, which "
            "cannot be read. Save it as text."
        )
    return table.drop(pl.selectors.by_name(wide)) if wide else table


def _in_microseconds(kind: Any) -> Any:
    """Spark's INT96 dates are read as nanoseconds by default, which span only 1677 to 2262."""
    if isinstance(kind, pl.Struct):
        return pl.Struct({field.name: _in_microseconds(field.dtype) for field in kind.fields})
    return pl.Datetime("us") if kind == pl.Datetime("ns", None) else kind


def _plain(column: pl.Series) -> pl.Series:
    """Leave no type that only this module can handle."""
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        return as_local_time(column)
    return as_text(column) if isinstance(column.dtype, pl.BaseExtension) else column
