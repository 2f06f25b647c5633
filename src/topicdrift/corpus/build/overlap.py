"""Find, without ids, the rows of a file that has grown or that overlaps an earlier one.

One text may well come twice on a day, as a retweet does. So rows count as read before only if the
input also repeats a whole stretch of the model's rows, which chance does not do.
"""

import numpy as np
import polars as pl

from topicdrift.corpus.stored.catalog import Catalog

_STRETCH = 20  # rows, each the only one of its kind in the model


def read_before(rows: pl.DataFrame, catalog: Catalog) -> pl.Series:
    """Mark the `rows` without an id whose text, date and group are those of a held row."""
    parts = [catalog.documents().select("period", "group"), catalog.scan("keys").select("hash")]
    key = ["hash", "period", "group"]
    batches = catalog.parts("keys")
    if len(catalog.parts("dates")) == len(batches):  # Earlier formats stored only the periods.
        # The day, as a time of day is written only if some other row has one.
        day = pl.col("date").str.head(10)
        parts, rows, key = (
            [*parts, catalog.dates().select(day)],
            rows.with_columns(day),
            [*key, "date"],
        )
    held = pl.concat(parts, how="horizontal").collect()
    new = rows.select(pl.col(name).cast(held[name].dtype) for name in key)
    # The nth of some equal rows can only be the nth that the model holds.
    nth = pl.int_range(pl.len()).over(key).alias("nth")
    held, new = held.with_columns(nth, alone=pl.len().over(key) == 1), new.with_columns(nth)

    def among(these: pl.DataFrame, those: pl.DataFrame) -> np.ndarray:
        on, marked = [*key, "nth"], those.with_columns(found=True)
        joined = these.join(marked, on, "left", nulls_equal=True, maintain_order="left")
        return joined["found"].is_not_null().to_numpy()

    given = among(held, new)
    ends = np.cumsum([catalog.snapshot.table(name, columns=["usable"]).height for name in batches])
    whole_batch = any(batch.all() for batch in np.split(given, ends[:-1]))
    runs = pl.Series(given[held["alone"].to_numpy()]).rle().struct.unnest()
    overlaps = whole_batch or (runs["value"] & (runs["len"] >= _STRETCH)).any()
    return pl.Series(among(new, held) & overlaps) & (rows["id_hash"] == 0)
