"""The stored quotations."""

from pathlib import Path

import polars as pl

QUOTATIONS = pl.Schema(
    {"key": pl.Int64, "row": pl.Int64, "group": pl.Int32, "topic": pl.Int32}
    | {"share": pl.Float32, "text": pl.String}
)


def read_quotations(path: Path, key: int) -> pl.LazyFrame:
    """Read the part that is named by `key`. An earlier release's has that period alone."""
    table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    keys = pl.coalesce(pl.col("^key$"), pl.lit(key, pl.Int64)).alias("key")
    return table.with_columns(keys).select(*QUOTATIONS).cast(QUOTATIONS)
