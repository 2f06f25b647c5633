"""Turn values of any type into text, so that the same rows read alike from every format."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Set
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import polars as pl

from topicdrift.runtime.errors import TopicdriftError

# How R, pandas, Excel and databases write a missing value where text is expected.
NO_VALUE = ("NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")
_MANY_ROWS = 50_000
_LISTS = (list, tuple, np.ndarray)
_PERIOD = "pandas.period"  # Arrow's name for a column of periods, which it stores as numbers
_PERIOD_UNITS: dict[str, Any]
_PERIOD_UNITS = {"Y-DEC": "Y", "A-DEC": "Y", "Q-DEC": "Q", "M": "M", "W-SUN": "W", "D": "D"}
_OFFSET = re.compile(r"([+-])(\d\d):?(\d\d)")
# Where an object that is a piece of a text holds its words. Its other fields are markup.
_PIECE_KEYS = (
    *("text", "#text", "plain_text", "rendered", "content", "body", "paragraph", "paragraphs"),
    *("sentence", "sentences", "children", "elements", "blocks", "value"),
)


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
    listed = as_list(values)
    kinds = set(map(type, listed))
    if bytes in kinds and kinds <= {bytes, type(None)}:
        return as_text(pl.Series(name, listed, dtype=pl.Binary))
    if any(issubclass(kind, _LISTS) for kind in kinds) and all(map(_is_plain_list, listed)):
        lists = [_texts(value) if isinstance(value, _LISTS) else None for value in listed]
        return pl.Series(name, lists, dtype=pl.List(pl.String))
    return text_series(name, listed)


def as_list(values: Any) -> list[Any]:
    """Return the Python values of a list, an array or any library's series."""
    if not hasattr(values, "to_pylist"):
        return values.to_list() if isinstance(values, pl.Series) else list(values)
    if getattr(values.type, "extension_name", None) == _PERIOD:
        return _periods(values.to_pylist(), values.type.freq)
    if hasattr(values.type, "key_type"):  # Arrow gives a map as a list of pairs.
        return [pairs and dict(pairs) for pairs in values.to_pylist()]
    return values.to_pylist()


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
    if isinstance(kind, pl.BaseExtension):
        if kind.ext_name() != _PERIOD:
            return as_text(series.ext.storage())
        frequency = json.loads(kind.ext_metadata() or "")["freq"]
        return text_series(series.name, _periods(series.ext.storage().to_list(), frequency))
    if kind.is_float():
        return series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind.is_decimal():
        return series.cast(pl.String).str.replace(r"\.0*$|(\.\d*[1-9])0+$", "$1")
    if isinstance(kind, pl.Datetime):
        return as_local_time(series).dt.to_string("%Y-%m-%dT%H:%M:%S%.f")
    if kind == pl.Binary and _are_uuids(series):
        return text_series(series.name, [value and UUID(bytes=value) for value in series])
    if kind.is_nested() or kind in (pl.Object, pl.Binary, pl.Duration):
        return text_series(series.name, series.to_list())
    return series.cast(pl.String)


def as_local_time(series: pl.Series) -> pl.Series:
    """Return timestamps as the clock in their zone shows them. Polars knows no zone "+05:30"."""
    kind = series.dtype
    assert isinstance(kind, pl.Datetime)
    if not (offset := _OFFSET.fullmatch(kind.time_zone or "")):
        return series.dt.replace_time_zone(None)
    sign, hours, minutes = offset.groups()
    in_utc = series.to_physical().cast(pl.Datetime(kind.time_unit))
    return in_utc.dt.offset_by(f"{sign.strip('+')}{hours}h{minutes}m")


def without_point_zero(texts: pl.Series) -> pl.Series:
    """Read 101.0 as 101 if the whole column is like that, as when pandas has met a blank."""
    return texts.str.strip_suffix(".0") if texts.str.contains(r"^\d+\.0$").all() else texts


def once_each(convert: Callable[[pl.Series], pl.Series], texts: pl.Series) -> pl.Series:
    """Return `convert(texts)`, converting only the distinct texts if many repeat."""
    if len(texts) < _MANY_ROWS or 2 * texts.head(_MANY_ROWS).n_unique() > _MANY_ROWS:
        return convert(texts)
    distinct = texts.unique()
    return texts.replace_strict(distinct, convert(distinct))


def value_text(value: Any) -> str | None:
    """Write one value as a spreadsheet would show it; None if it is missing."""
    if type(value) is str or value is None:
        return value
    if type(value) is int:
        return str(value)
    if isinstance(value, dict):
        return _object_text(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, _LISTS):
        return _list_text(value.tolist() if isinstance(value, np.ndarray) else value)
    if isinstance(value, Decimal):
        return None if value.is_nan() else re.sub(r"\.0*$|(\.\d*[1-9])0+$", r"\1", f"{value:f}")
    if hasattr(value, "start_time") and value.freqstr.startswith("W"):  # A pandas week is a range.
        value = value.start_time
    return value.isoformat() if isinstance(value, date) else str(value)


def is_inverted_index(value: dict[Any, Any]) -> bool:
    """Say whether an object maps words to their positions, as OpenAlex stores an abstract."""
    positions: list[Any] = []
    for places in value.values():
        if isinstance(places, _LISTS):
            positions.extend(places)
        elif places is not None:  # A struct has every other row's words too, as nulls.
            return False
    whole = all(isinstance(position, int | np.integer) for position in positions)
    return whole and bool(positions) and min(positions) >= 0 and max(positions) < 3 * len(positions)


def _object_text(value: dict[Any, Any]) -> str | None:
    """Write an object by its values. Its keys are words only in an inverted index."""
    if is_inverted_index(value):
        listed = ((word, places) for word, places in value.items() if places is not None)
        placed = sorted((position, str(word)) for word, places in listed for position in places)
        return " ".join(word for _, word in placed)
    if (dates := value.get("date-parts")) is not None:  # Crossref and CSL: [[2020, 3]]
        parts = dates[0] if isinstance(dates, _LISTS) and len(dates) else ()
        texts = map(value_text, parts if isinstance(parts, _LISTS) else dates)
        return "-".join(text.zfill(2) for text in texts if text) or None
    if "InvertedIndex" in value:  # Microsoft Academic
        return value_text(value["InvertedIndex"])
    if held := [value[key] for key in _PIECE_KEYS if key in value]:
        return next(filter(None, map(value_text, held)), None)
    return " ".join(filter(None, map(value_text, value.values()))) or None


def _list_text(items: Any) -> str:
    objects = [item for item in items if isinstance(item, dict)]
    if not any(map(_is_piece, objects)):
        return "; ".join(filter(None, map(value_text, items)))
    pieces = (item for item in items if not isinstance(item, dict) or _is_piece(item))
    texts = list(filter(None, map(value_text, pieces)))
    # Runs of formatting bring their own spaces, and paragraphs do not.
    runs = any(isinstance(item, str) for item in items) or (
        any(item.get("type") in ("plain", "text") for item in objects)
        and any(text != text.strip() for text in texts)
    )
    return ("" if runs else "\n\n").join(texts)


def _is_piece(item: dict[Any, Any]) -> bool:
    return not item.keys().isdisjoint(_PIECE_KEYS)


def _is_plain_list(value: Any) -> bool:
    """Say whether a value can stand in a column of token lists."""
    if not isinstance(value, _LISTS):
        return not value_text(value)
    return dict not in map(type, value)


def _are_uuids(series: pl.Series) -> bool:
    """Polars reads a UUID as its 16 bytes, which are next to never valid UTF-8."""
    if not (series.bin.size() == 16).all():
        return False
    return any("\ufffd" in value.decode(errors="replace") for value in series.drop_nulls())


def _periods(ordinals: list[Any], frequency: str) -> list[Any]:
    """Write pandas' periods, which count from 1970. The usual ones need no pandas."""
    unit = _PERIOD_UNITS.get(frequency)

    def written(n: int) -> Any:
        if unit == "Q":
            return f"{1970 + n // 4}Q{n % 4 + 1}"
        if unit:
            return str(np.datetime64(7 * n - 10, "D") if unit == "W" else np.datetime64(n, unit))
        try:
            import pandas as pd
        except ImportError:
            raise TopicdriftError(
                f"Periods of the frequency {frequency!r} need pandas: pip install pandas."
            ) from None
        return pd.Period(ordinal=n, freq=frequency)

    return [written(n) if isinstance(n, int) else n for n in ordinals]


def _texts(values: Iterable[Any]) -> list[str | None]:
    if type(values) is list and set(map(type, values)) <= {str}:
        return values
    return [value if type(value) is str else value_text(value) for value in values]
