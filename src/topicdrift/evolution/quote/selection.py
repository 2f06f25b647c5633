"""Decide which of some periods' passages are stored: the best few, as far as there is room."""

from io import BytesIO

import numpy as np
import polars as pl

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.evolution.stored import part_names
from topicdrift.store.snapshot import Snapshot

PER_PERIOD, PER_CELL = 25, 10  # passages of each topic
_MOST_GROWTH = 0.2  # of a model's size; under a quarter even if a refitted period shrinks
_IN_PERIOD = pl.int_range(pl.len()).over("key", "topic")
_IN_CELL = pl.int_range(pl.len()).over("key", "topic", "group")


class Leaders:
    """Gathers each topic's rows of most `share` in each period, and in each of its groups.

    Of rows with the same `content`, a group keeps one. `times` multiplies the number of places.
    """

    def __init__(self, content: str, times: int = 1) -> None:
        self._content, self._times = content, times
        self._parts: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        self._parts.append(rows)
        # Ranking whenever the rows have doubled bounds both the memory and the time.
        if sum(map(len, self._parts)) > 2 * len(self._parts[0]):
            self._parts = [self.best()]

    def best(self) -> pl.DataFrame:
        """Return the rows that have a place, best first."""
        in_period, in_cell = self._times * PER_PERIOD, self._times * PER_CELL
        return (
            pl.concat(self._parts)
            .lazy()
            .sort("share", "row", "topic", descending=[True, False, False])
            .unique(["key", "topic", "group", self._content], keep="first", maintain_order=True)
            .filter(_IN_PERIOD.lt(in_period) | _IN_CELL.lt(in_cell))
            .collect()
        )


def encoded(passages: pl.DataFrame, room: int) -> bytes | None:
    """Return a Parquet file of at most `room` bytes with the most needed passages, if any fit."""
    while passages.height:
        file = BytesIO()
        passages.sort("topic", "row").rechunk().write_parquet(file, statistics=False)
        if (size := file.getbuffer().nbytes) <= room:
            return file.getvalue()
        # A group's best passage is as needed as the period's third, and its second as the eighth.
        need = pl.min_horizontal(_IN_PERIOD, 5 * _IN_CELL + 2).rank("ordinal")
        passages = passages.filter(need <= 0.97 * passages.height * room / size)
    return None


def rooms(snapshot: Snapshot, latest: int, keys: list[int]) -> dict[int, int]:
    """Share out among the parts with these `keys` the bytes that other quotations leave.

    Nothing after the period `latest` counts, or a fit without lookahead would depend on it.
    """
    sizes = {name: part.path.stat().st_size for name, part in snapshot.parts.items()}
    counted = dict.fromkeys(keys, 0)
    model = sum(sizes[name] for name in snapshot.names("topics/"))
    shards = (catalog := Catalog(snapshot)).record.shards
    homes = catalog.homes(np.array([shard.period for shard in shards])).tolist()
    for shard, home in zip(shards, homes, strict=True):
        model += sizes[shard.name] * (shard.period <= latest)
        if home in counted:
            counted[home] += sizes[shard.name]
    others = set(snapshot.names(part_names.QUOTES)) - set(map(part_names.quotes_of, keys))
    free = _MOST_GROWTH * model - sum(sizes[name] for name in others)
    # Half is split evenly, so that a thin period has room for a file.
    total = sum(counted.values())
    return {key: int(free * (size / total + 1 / len(keys)) / 2) for key, size in counted.items()}
