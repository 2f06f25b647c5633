"""Turn values of any type into text, so that the same rows read alike from every format."""

from collections.abc import Iterable, Mapping, Set
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from topicdrift.runtime.errors import TopicdriftError

_LISTS = (list, tuple, np.ndarray)


def as_series(values: Any, name: str) -> pl.Series:
    """Take one value per document from a list, an array or any library's series."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping | Set):
        raise TopicdriftError(
            f"{name} must name a column or hold one value per document, not {values!r:.60}."
        )
    if len(getattr(values, "shape", [0])) != 1:
        raise TopicdriftError(f"{name} must hold one value per document, not a table of them.")
    if isinstance(kind := getattr(values, "dtype", None), np.dtype):
        if kind.kind in "biuf":
            return pl.Series(name, np.asarray(values))
        if kind.kind == "M":
            written = np.datetime_as_string(np.asarray(values))
            return pl.Series(name, written, dtype=pl.String).replace("NaT", None)
    listed = values.to_pylist() if hasattr(values, "to_pylist") else list(values)
    if any(issubclass(kind, _LISTS) for kind in set(map(type, listed))) and not any(
        value_text(value) for value in listed if not isinstance(value, _LISTS)
    ):
        lists = [_texts(value) if isinstance(value, _LISTS) else None for value in listed]
        return pl.Series(name, lists, dtype=pl.List(pl.String))
    return text_series(name, listed)


def text_series(name: str, values: list[Any]) -> pl.Series:
    texts = _texts(values)
    try:
        return pl.Series(name, texts, dtype=pl.String)
    except (UnicodeError, TypeError):  # A lone surrogate, as in a truncated tweet.
        whole = [text and text.encode(errors="replace").decode() for text in texts]
        return pl.Series(name, whole, dtype=pl.String)


def as_text(series: pl.Series) -> pl.Series:
    """Write a column as a CSV file would hold it; 3.0 is "3", and NaN is missing."""
    kind = series.dtype
    if kind.is_float() or kind.is_decimal():
        numbers = series.cast(pl.Float64) if kind.is_decimal() else series
        return numbers.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(kind, pl.Datetime):
        return series.dt.replace_time_zone(None).dt.to_string("%Y-%m-%dT%H:%M:%S%.f")
    if kind.is_nested() or kind in (pl.Object, pl.Binary, pl.Duration):
        return text_series(series.name, series.to_list())
    return series.cast(pl.String)


def without_point_zero(texts: pl.Series) -> pl.Series:
    """Read 101.0 as 101 if the whole column is like that, as when pandas has met a blank."""
    return texts.str.strip_suffix(".0") if texts.str.contains(r"^\d+\.0$").all() else texts


def value_text(value: Any) -> str | None:
    """Write one value as a spreadsheet would show it; None if it is missing."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(value_text, value)))
    if hasattr(value, "start_time") and value.freqstr.startswith("W"):  # A pandas week is a range.
        value = value.start_time
    return value.isoformat() if isinstance(value, date) else str(value)


def _texts(values: Iterable[Any]) -> list[str | None]:
    if type(values) is list and set(map(type, values)) <= {str}:
        return values
    return [value if type(value) is str else value_text(value) for value in values]
