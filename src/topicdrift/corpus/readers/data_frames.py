"""Turn a table in memory, of any library or of plain records, into a polars frame."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw
import polars as pl

from topicdrift.corpus.readers.nested_fields import columns_of
from topicdrift.corpus.values import as_list, as_series
from topicdrift.runtime.errors import TopicdriftError


def as_frame(data: Any) -> pl.DataFrame | None:
    """Return None if `data` is no table."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.collect() if isinstance(data, pl.LazyFrame) else data
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        data = {name: [row.get(name) for row in data] for name in names}
    if nw.dependencies.is_into_dataframe(data):
        try:
            data = {name: data[name] for name in nw.from_native(data, eager_only=True).columns}
        except nw.exceptions.DuplicateError as error:
            raise TopicdriftError(f"The table repeats a column's name. {error}") from error
    if not isinstance(data, Mapping):
        return None
    columns: list[pl.Series] = []
    for name, values in data.items():
        own, *fields = _columns(str(name), values)
        columns += [own, *(field for field in fields if field.name not in data)]
    if len({len(column) for column in columns}) > 1:
        raise TopicdriftError("The table's columns are of unequal length.")
    return pl.DataFrame(columns)


def _columns(name: str, values: Any) -> list[pl.Series]:
    """Return a column, and the fields of any objects that it holds."""
    may_nest = isinstance(values, list | tuple) or hasattr(values, "to_pylist")
    if may_nest or getattr(getattr(values, "dtype", None), "kind", None) == "O":
        return columns_of(name, as_list(values))
    return [as_series(values, name)]
