"""Give a kept column its type. It is stored as text and typed as a whole, so batches agree."""

import polars as pl

# No leading zeros: 007 is a code. Nor so many digits that they would be rounded.
_INTEGER = r"[+-]?(0|[1-9][0-9]{0,17})"
# Programs write an exponent with a sign, or after a fraction. 12e3 is a code.
_FRACTION = rf"({_INTEGER}\.[0-9]*|[+-]?\.[0-9]+)"
_NUMBER = rf"{_INTEGER}(e[+-][0-9]+)?|{_FRACTION}(e[+-]?[0-9]+)?|[+-]?inf"
# How R, Stata, Excel and databases write a gap. Among other text, NA may be Namibia.
MISSING = ("na", "nan", "n/a", "#n/a", "null", ".")


def typed(texts: pl.Series, *, as_text: bool = False) -> pl.Series:
    """Return whole numbers, numbers or truth values if all values are; otherwise text."""
    texts = texts.str.strip_chars().replace("", None)
    values = _values(texts)
    distinct = values.drop_nulls().unique()
    if as_text or distinct.is_empty():
        return texts
    if distinct.str.contains(f"^{_INTEGER}$").all():
        return values.cast(pl.Int64)
    if first_non_number(distinct) is None:
        return values.cast(pl.Float64)
    return values == "true" if distinct.is_in(["true", "false"]).all() else texts


def first_non_number(texts: pl.Series) -> str | None:
    """Return a value that keeps a column from being numbers, if there is one."""
    values = _values(texts.str.strip_chars())
    others = ~values.str.contains(f"^({_NUMBER})$")
    # A program drops all final zeros or pads all values alike. So 1.10 beside 1.2 is a code.
    if values.str.extract(r"\.([0-9]+)$").str.len_bytes().drop_nulls().n_unique() > 1:
        others |= values.str.contains(r"\.[0-9]*[1-9]0+$")
    others = texts.filter(others)
    return others[0] if len(others) else None


def _values(texts: pl.Series) -> pl.Series:
    return texts.str.to_lowercase().replace(["", *MISSING], None)
