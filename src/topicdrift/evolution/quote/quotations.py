"""Add a batch's best passages to the quotations of their periods."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.build.held_texts import HeldTexts
from topicdrift.corpus.stored.catalog import VOCABULARY, Catalog
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.matrices import matrix_of, read_matrix, write_matrix
from topicdrift.evolution.quote.cues import topic_cues
from topicdrift.evolution.quote.passages import find_passages
from topicdrift.evolution.quote.selection import PER_CELL, Leaders, encoded, rooms
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.metadata import ModelRecord
from topicdrift.evolution.stored.quotations import QUOTATIONS, read_quotations
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.store.files import read_arrays, whole
from topicdrift.store.snapshot import Snapshot

_TASK_TOKENS = 2_000_000
_READ_BYTES = 32_000_000  # of text at a time, give or take a shard
_SENTENCE_BYTES = 100  # roughly
_READ_PER_PLACE = 2  # as some documents have no passage that shows their topic
_HELD_SHARDS = 32  # of a few megabytes each. A larger period is read twice.


@dataclass(frozen=True)
class _Period:
    """One period, or several thin ones that are stored together."""

    key: int  # the first
    mixtures: list[Path]  # of its new shards
    held: Path | None  # its quotations so far
    room: int  # in bytes
    out: Path


class Candidates(NamedTuple):
    """Some documents of one shard."""

    documents: pl.DataFrame  # key, row, group, size (in bytes), hash
    mixtures: sparse.csr_matrix


def add_quotations(
    snapshot: Snapshot, shards: Sequence[Shard], texts: HeldTexts, tasks: Tasks
) -> Snapshot:
    """Return `snapshot`, which has the mixtures of the new `shards`, with their passages too."""
    fresh, directory = defaultdict[int, list[Shard]](list), tasks.directory / "quotes"
    homes = Catalog(snapshot).homes(np.array([shard.period for shard in shards])).tolist()
    for home, shard in sorted(zip(homes, shards, strict=True), key=lambda pair: pair[0]):
        fresh[home].append(shard)
    latest = int(snapshot.arrays(part_names.TIMELINE, "keys")["keys"][-1])
    periods = {}
    for key, room in rooms(snapshot, latest, list(fresh)).items():
        stems = [AssignedShard(shard, directory).stem for shard in fresh[key]]
        mixtures = [snapshot.path(f"{part_names.MIXTURES}{stem}.npz") for stem in stems]
        held = snapshot.path(name) if (name := part_names.quotes_of(key)) in snapshot else None
        periods[key] = _Period(key, mixtures, held, room, directory / f"{key}.parquet")
    if not (cues := directory / "cues.npz").exists():
        write_matrix(cues, topic_cues(snapshot))
    sizes = {key: sum(shard.n_tokens for shard in period) for key, period in fresh.items()}
    jobs = [
        ([periods[key] for key in keys], texts, cues, snapshot.path(VOCABULARY))
        for keys in bundles(sizes, _TASK_TOKENS)
    ]
    done = tasks.workers.map(_quote_periods, jobs, "Choosing quotations")
    add = {part_names.quotes_of(key): periods[key].out for keys in done for key in keys}
    if (first_row := ModelRecord.of(snapshot).quoted_from) is None:
        first_row = texts.first_row
    return snapshot.changed(meta={"quoted_from": first_row}, add=add)


def _quote_periods(
    periods: Sequence[_Period], texts: HeldTexts, cues: Path, vocabulary: Path
) -> list[int]:
    """Write the periods' parts. Return the keys of those that have one."""
    waiting = {period.key: period for period in periods if not period.out.exists()}
    leaders: dict[int, Leaders] = {}
    matrix, keys = read_matrix(cues), _table(vocabulary)["key"]
    for documents, mixtures in _portions(list(waiting.values()), texts):
        read = texts.read(documents["row"].to_numpy())
        found = find_passages(read, mixtures, matrix, keys, texts.rules)
        found = documents.drop("size", "hash")[found["document"]].hstack(found.drop("document"))
        homes = pl.Series(list(waiting))
        found = found.with_columns(
            home=homes.gather(homes.search_sorted(found["key"], "right") - 1)
        )
        for (key,), in_period in found.partition_by(
            "home", as_dict=True, include_key=False
        ).items():
            if key not in leaders:
                leaders[key] = Leaders("text")
                if held := waiting[key].held:
                    leaders[key].add(read_quotations(held, key).collect())
            leaders[key].add(in_period.select(*QUOTATIONS).cast(QUOTATIONS))
    for key, gathered in leaders.items():
        if content := encoded(gathered.best(), waiting[key].room):
            with whole(waiting[key].out) as draft:
                draft.write_bytes(content)
    return [period.key for period in periods if period.out.exists()]


def _portions(periods: Sequence[_Period], texts: HeldTexts) -> Iterator[Candidates]:
    """Join shards' candidates, as cutting words has a large fixed cost."""
    held: list[Candidates] = []
    n_bytes = 0
    for period in periods:
        for some in candidates(period.mixtures, texts):
            held.append(some)
            n_bytes += int(some.documents["size"].sum())
            if n_bytes >= _READ_BYTES:
                yield _joined(held)
                held, n_bytes = [], 0
    if held:
        yield _joined(held)


def _joined(parts: Sequence[Candidates]) -> Candidates:
    documents, mixtures = zip(*parts, strict=True)
    return Candidates(pl.concat(documents), sparse.vstack(mixtures, format="csr"))


def _table(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False, hive_partitioning=False)


def candidates(shards: Sequence[Path], texts: HeldTexts) -> Iterator[Candidates]:
    """From one period's files of mixtures, yield each topic's best documents, and each cell's."""
    read = lru_cache(_HELD_SHARDS)(partial(_read, texts=texts))
    cells, sizes = np.unique(
        np.concatenate([_cells(read_arrays(path, "key", "groups")) for path in shards]),
        return_counts=True,
    )
    full = cells[sizes > _READ_PER_PLACE * PER_CELL]  # The others are read whole.

    def crowded(documents: pl.DataFrame) -> np.ndarray:
        return np.isin(_cells({"key": documents["key"], "groups": documents["group"]}), full)

    best = np.zeros(0, np.int64)
    if len(full):
        leaders = Leaders("hash", _READ_PER_PLACE)
        for path in shards:
            leaders.add(_pairs(some := read(path), crowded(some.documents)))
        best = leaders.best()["row"].unique().to_numpy()
    for path in shards:
        documents, mixtures = read(path)
        chosen = np.flatnonzero(np.isin(documents["row"], best) | ~crowded(documents))
        if len(chosen):
            yield Candidates(documents[chosen], mixtures[chosen])


def _cells(documents: Mapping[str, Any]) -> np.ndarray:
    """Complex numbers pair a key with a group."""
    return np.asarray(np.asarray(documents["key"]) + 1j * np.asarray(documents["groups"]))


def _read(path: Path, texts: HeldTexts) -> Candidates:
    stored = read_arrays(path)
    rows, places = stored["rows"], texts.places(stored["rows"])
    columns = {"key": np.full(len(rows), stored["key"]), "row": rows, "group": stored["groups"]}
    columns |= {name: places[name].copy() for name in ("size", "hash")}
    return Candidates(pl.DataFrame(columns), matrix_of(stored))


def _pairs(shard: Candidates, crowded: np.ndarray) -> pl.DataFrame:
    """Pair documents with the topics that could fill a sentence, or a good part of a short text."""
    mixtures, sizes = shard.mixtures, shard.documents["size"].to_numpy()
    least = np.minimum(_SENTENCE_BYTES, sizes / 4)
    least[~crowded] = np.inf
    n_entries = np.diff(mixtures.indptr)
    filled = mixtures.data * sizes.repeat(n_entries)
    kept = np.flatnonzero(filled >= least.repeat(n_entries))
    document = np.searchsorted(mixtures.indptr, kept, side="right") - 1
    pairs = shard.documents.select("key", "row", "group", "hash")[document]
    # A high share of a few words is weak evidence.
    share = filled[kept] / (sizes[document] + _SENTENCE_BYTES)
    return pairs.hstack(pl.DataFrame({"topic": mixtures.indices[kept], "share": share}))
