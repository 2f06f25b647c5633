"""Read weights as people write numbers, and tell a column of times from one of weights."""

import numpy as np
import polars as pl

from topicdrift.corpus.values import as_text
from topicdrift.graph.readers.gaps import without_gaps
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted, notice

_GAPS = r"[ '’\u00a0\u202f]"
_POINT_STYLE = r"^[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][-+]?\d+)?$"  # 1,234.5
_COMMA_STYLE = r"^[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?$"  # 1.234,5
_NUMBER = rf"^[-+−]?[.,]?\d([\d.,]|{_GAPS}\d{{3}})*([eE][-+]?\d+)?$"


def are_numbers(column: pl.Series) -> pl.Series:
    """Mark the values that are numbers, with whichever decimal mark."""
    texts = as_text(column)
    plain = texts.cast(pl.Float64, strict=False).is_not_null()
    return plain if plain.all() else plain | texts.str.contains(_NUMBER).fill_null(False)


def present(column: pl.Series) -> pl.Series:
    """The values that are not missing, as text."""
    return without_gaps(as_text(column)).drop_nulls()


def read_weights(column: pl.Series, *, semicolons: bool = False) -> np.ndarray:
    """Read a column of numbers, with NaN for a missing one.

    A file with `semicolons` comes from where 1,250 is not 1250.
    """
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).to_numpy()
    given = without_gaps(as_text(column))
    numbers = given.cast(pl.Float64, strict=False)
    if numbers.null_count() > given.null_count() or semicolons:
        numbers = _with_points(given, semicolons).cast(pl.Float64, strict=False)
    if (unread := numbers.is_null() & given.is_not_null()).any():
        row = unread.arg_true()[0]
        raise TopicdriftError(
            f"Edge {row + 1:,} has the weight {given[row]!r}, which is not a number."
        )
    if len(lost := given.filter(numbers == 0).str.extract(r"^([0.]*[1-9].*)").drop_nulls()):
        raise TopicdriftError(f"The weight {lost[0]} is too small to be told from zero.")
    return numbers.to_numpy()


def listed_weights(weights: np.ndarray, name: str) -> np.ndarray:
    """A listed edge without a weight is still a link, unless the list has non-links too."""
    lacking = np.isnan(weights)
    if not lacking.any() or (weights <= 0).any():
        return weights
    notice(f"Gave the weight 1 to {counted(int(lacking.sum()), 'edge')} without a {name!r}.")
    return np.where(lacking, 1.0, weights)


def _with_points(given: pl.Series, semicolons: bool) -> pl.Series:
    """Rewrite the numbers with decimal points alone. The whole column decides what a comma is."""
    texts = given.str.replace("−", "-").str.replace_all(rf"{_GAPS}(\d{{3}})", "$1")
    marked = texts.filter(texts.str.contains(_NUMBER) & texts.str.contains("[.,]"))
    if marked.is_empty():
        return texts
    points, commas = (marked.str.contains(style) for style in (_POINT_STYLE, _COMMA_STYLE))
    decimal_comma = commas.all()
    if not points.all() and not decimal_comma:
        odd = dict.fromkeys([marked.filter(~commas)[0], marked.filter(~points)[0]])
        raise TopicdriftError(
            f"The weights have no one decimal mark, as in {' and '.join(map(repr, odd))}. "
            "Write them all with a point, or all with a comma."
        )
    if points.all() and decimal_comma:
        decimal_comma, example = "," in marked[0], marked[0]
        if not semicolons or marked.str.contains(",").n_unique() > 1:
            raise TopicdriftError(
                f"The weight {example!r} may have decimals or thousands. Write the weights with "
                "a decimal point, and no mark between thousands."
            )
        notice(f"Weights such as {example} are read as decimals, not as thousands.")
    if decimal_comma:
        return texts.str.replace_all(".", "", literal=True).str.replace(",", ".")
    return texts.str.replace_all(",", "")


def kind_of_times(column: pl.Series) -> str | None:
    """Say what times a column of numbers seems to hold. Weights seldom keep to so narrow a band."""
    values = column.cast(pl.Float64, strict=False).drop_nulls().to_numpy()
    values = values[np.isfinite(values) & (values > 0)]  # An unknown time is often 0 or -1.
    if 2 * len(values) <= len(present(column)):
        return None
    low, high = np.quantile(values, [0.02, 0.98], method="nearest")
    whole = not (values % 1).any()
    if whole and low >= 1500 and high <= 2100:
        return "years"
    if whole and low >= 1500_01_01 and high <= 2100_12_31:
        months, days = values // 100 % 100, values % 100
        return "dates" if ((months >= 1) & (months <= 12) & (days <= 31)).all() else None
    if whole and low >= 1900_01 and high <= 2100_12:
        return "months" if ((values % 100 >= 1) & (values % 100 <= 12)).all() else None
    for per_second in (1, 1e3, 1e6, 1e9):
        if low >= 3e8 * per_second and high <= 2.2e9 * per_second:  # from 1979 to 2039
            return "Unix timestamps" if (values % (1e5 * per_second)).any() else None  # not round
    return None


def rises_like_a_clock(column: pl.Series) -> bool:
    """Say whether the rows are in order of a column with many values, as a log's are of time."""
    values = column.cast(pl.Float64, strict=False)
    return not values.has_nulls() and values.is_sorted() and values.n_unique() >= 20
