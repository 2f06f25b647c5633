"""Write a table as a Stata or an SPSS file."""

import re
from unicodedata import normalize

import polars as pl

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.extras import importing

_LONGEST_NAME, _LONGEST_LABEL = 32, 80  # Stata's limits, which are the lower
_SPSS_TEXT_BYTES = 32_767
_RESERVED = re.compile(
    r"(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with"  # in SPSS
    r"|byte|double|float|if|in|int|long|str\d*|strl|using"  # in Stata
)


def write_statistical(table: pl.DataFrame, path: str, suffix: str) -> None:
    """A column's name is changed as far as the program needs, and stays whole as its label."""
    with importing("pyreadstat", "survey", f"Writing {suffix} files"):
        import pyreadstat

    for column in table.select(pl.col(pl.String)) if suffix == ".sav" else ():
        if (column.str.len_bytes() > _SPSS_TEXT_BYTES).any():
            raise TopicdriftError(
                f"The column {column.name!r} has texts of over {_SPSS_TEXT_BYTES:,} bytes, which "
                "SPSS cannot hold. Use .dta, .csv or .parquet."
            )
    labels = [name.encode()[:_LONGEST_LABEL].decode(errors="ignore") for name in table.columns]
    plain = table.with_columns(
        pl.col(pl.Boolean).cast(pl.Int32),
        pl.col(pl.Float32).cast(pl.String).cast(pl.Float64),  # or 0.1 would be 0.10000000149
        pl.col(pl.String, pl.Enum, pl.Categorical).cast(pl.String).fill_null(""),
        pl.col(pl.Null).cast(pl.Float64),
    )
    plain.columns = _variable_names(table.columns)
    try:
        if suffix == ".dta":
            pyreadstat.write_dta(plain, path, column_labels=[*labels])
        else:  # Uncompressed, every text would take the room of its column's longest.
            pyreadstat.write_sav(plain, path, column_labels=[*labels], row_compress=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise TopicdriftError(f"The table cannot be written as {suffix}: {error}.") from error


def _variable_names(columns: list[str]) -> list[str]:
    names: dict[str, str] = {}  # by their lower case, as SPSS takes them
    for column in columns:
        letters = normalize("NFKD", column).encode("ascii", "ignore").decode()
        stem = re.sub(r"\W+", "_", letters).strip("_")
        name = stem = (
            stem if stem[:1].isalpha() and not _RESERVED.fullmatch(stem) else f"v{stem}"
        )[:_LONGEST_NAME]
        number = 1
        while name.lower() in names:
            number += 1
            name = f"{stem[: _LONGEST_NAME - 6]}_{number}"
        names[name.lower()] = name
    return list(names.values())
