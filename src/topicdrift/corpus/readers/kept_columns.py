"""Pick the further columns of the input that a model keeps beside its documents."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from topicdrift.corpus.readers.columns import find_column, has_column
from topicdrift.corpus.readers.decoding import suffix
from topicdrift.corpus.readers.nested.parquet import parquet_text_columns
from topicdrift.corpus.readers.tabular.statistical import PROGRAMS, statistical_text_columns
from topicdrift.corpus.values import as_text
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import in_prose

KEPT = "kept:"  # starts a kept column's name while it travels with the text, time, group and id
_RESERVED = ("row", "id", "period", "group", "time")


class KeptColumns:
    """The columns to keep from one input: those that the model holds, then those asked for."""

    def __init__(self, keep: Any, held: list[str]) -> None:
        self._held = held
        self._asked = None if keep is None else _checked_names(keep)
        self.declared_text: set[str] = set()  # whatever their values look like
        self._typed_as_text: set[str] = set()  # among the columns of the table being read

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self._held, *(self._asked or [])]))

    def begin(self, table: Any) -> None:
        """Note the types of the next table, if it is a frame or a file that has types."""
        if self._held or self._asked:
            self._typed_as_text = _text_columns(table)

    def select(self, frame: pl.DataFrame, columns: list[str], where: str) -> dict[str, pl.Series]:
        """Return each kept column as text. `columns` are those of `frame` that a user may name."""
        if self._asked == ["none"] and "none" not in columns:
            self._asked = []
        selected = {}
        for name in self.names:
            if name in (self._asked or []) or has_column(name, columns):
                found = _find(name, columns, where)
                values = as_text(frame[found])
                if found in self._typed_as_text and values.count():
                    self.declared_text.add(name)
            elif self._asked is None:
                raise TopicdriftError(
                    f"The model keeps the column {name!r}, but {where} has no single column of "
                    "that name. Add it, or pass keep=[] (--keep none) to leave it empty."
                )
            else:
                values = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
            selected[KEPT + name] = values
        return selected


def _find(name: str, columns: list[str], where: str) -> str:
    if not columns:
        raise TopicdriftError(
            f"keep (--keep) names the column {name!r}, but {where} has none. Give a table, or "
            "describe a count matrix's rows with metadata (--metadata)."
        )
    return find_column(name, columns, "keep", where)


def _checked_names(keep: Any) -> list[str]:
    several = isinstance(keep, Iterable) and not isinstance(keep, str | Mapping)
    names = list(keep) if several else [keep]
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise TopicdriftError(
            f"keep (--keep) must name a column, or a list of columns, not {keep!r:.60}."
        )
    if reserved := next((name for name in names if name in _RESERVED), None):
        raise TopicdriftError(
            f"A column named {reserved!r} cannot be kept (--keep), as the model has its own "
            f"{in_prose(_RESERVED)}. If it holds something else, rename it."
        )
    if pattern := next((name for name in names if re.fullmatch(r"\*|\^.*\$", name)), None):
        raise TopicdriftError(f"keep (--keep) takes columns' names, not a pattern: {pattern!r}.")
    return sorted(names) if isinstance(keep, set) else list(map(str, names))


def _text_columns(table: Any) -> set[str]:
    if isinstance(table, str | os.PathLike):
        if suffix(path := Path(table)) in PROGRAMS:
            return statistical_text_columns(path)
        return parquet_text_columns(path) if suffix(path) == ".parquet" else set()
    if not (isinstance(table, pl.LazyFrame) or nw.dependencies.is_into_dataframe(table)):
        return set()
    types = nw.from_native(table).collect_schema()
    return {str(name) for name in types if types[name] in (nw.String, nw.Categorical, nw.Enum)}
