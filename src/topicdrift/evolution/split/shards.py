"""The pass over all shards: the parts' mixtures, their sums by cell, and their uses of words."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.marks import (
    count_documents,
    leading_marks,
    word_evidence,
    word_marks,
    wording_likeness,
)
from topicdrift.evolution.infer.parts import Divider, Division
from topicdrift.evolution.infer.shard_files import AssignedShard, share_sums
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.split.words import group_counts, part_counts, word_probabilities
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.tasks import bundles
from topicdrift.evolution.tuning import INFER
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays, write_arrays, write_table

OF_PARTS = ("sums", "squares", "hits", "mentions", "echoes", "adjusted")


class Stored(NamedTuple):
    """A shard, and what the fitted model holds of it."""

    shard: Shard
    stem: str
    mixtures: Path
    group_counts: Path | None
    alpha: np.ndarray  # by period


class Divided(NamedTuple):
    """What the splits make of one shard."""

    files: dict[str, Path]  # by the name of the model's part
    cells: dict[str, np.ndarray]  # `leading`, and the parts' columns of `OF_PARTS`
    counts: dict[int, sparse.csr_matrix]  # by key: the parts that are not split in turn x words


def shard_jobs(fitted: Fitted) -> list[list[Stored]]:
    """Share out the shards of the model as it was fitted among tasks, in order of time."""
    snapshot, listed = fitted.snapshot, []
    for shard in fitted.catalog.shards():
        stem = AssignedShard(shard, Path()).stem
        groups = f"{part_names.GROUP_COUNTS}{stem}.parquet"
        mixtures = snapshot.path(f"{part_names.MIXTURES}{stem}.npz")
        files = mixtures, snapshot.path(groups) if groups in snapshot else None
        listed.append(Stored(shard, stem, *files, fitted.alpha(shard)))
    sizes = {at: stored.shard.n_tokens for at, stored in enumerate(listed)}
    return [[listed[at] for at in bundle] for bundle in bundles(sizes, INFER.task_tokens)]


def divide_shards(shards: Sequence[Stored], divider: Divider, directory: Path) -> list[Divided]:
    """Write the shards' mixtures and groups' counts by id."""
    done, probabilities = [], word_probabilities(divider.by_id)
    for stored in shards:
        arrays, output = read_arrays(stored.mixtures), AssignedShard(stored.shard, directory)
        division = divider.divide(stored.shard, arrays, stored.alpha)
        write_arrays(output.mixtures, **divider.as_stored(division, arrays))
        files = {f"{part_names.MIXTURES}{stored.stem}.npz": output.mixtures}
        keys, groups, _ = division.data.cells()
        parts = dict(part_counts(division, divider, probabilities, ~stored.shard.copied()))
        if stored.group_counts:
            held = pl.read_parquet(stored.group_counts, glob=False, hive_partitioning=False)
            write_table(output.group_counts, group_counts(held, divider, keys, groups, parts))
            files[f"{part_names.GROUP_COUNTS}{stored.stem}.parquet"] = output.group_counts
        periods, into = np.unique(keys, return_inverse=True)
        totals = [sum_rows(counts, into, len(periods)) for counts in parts.values()]
        rows = sparse.vstack([sparse.csr_matrix((0, divider.n_words)), *totals], "csr", np.float32)
        counts = {key: rows[at :: len(periods)] for at, key in enumerate(periods.tolist())}
        unassigned = arrays.get("unassigned", np.zeros(len(division.mixtures)))
        cells = _cells(division, divider, unassigned)
        done.append(Divided(files, cells, counts))
    return done


def _cells(division: Division, divider: Divider, unassigned: np.ndarray) -> dict[str, np.ndarray]:
    document, passages = division.data.document, division.passages
    (keys, groups, cell), (_, period) = division.data.cells(), division.data.periods()
    mixtures = sparse_of(division.mixtures * divider.live)
    cells = share_sums(sparse_of(division.counted), mixtures, unassigned, cell)
    hits = leading_marks(division.passage_counted * divider.live, division.assigned)
    cells["hits"] = count_documents(hits, document, cell)
    cells |= {name: np.zeros(cells["hits"].shape) for name in ("mentions", "echoes", "adjusted")}
    for split, reader, found in zip(divider.splits, divider.readers, division.found, strict=True):
        for name, values in word_evidence(word_marks(passages, reader[0]), document, cell).items():
            cells[name][:, split.parts] = values
        led = hits[:, split.parts].any(axis=1)
        leading, tokens = found[led].argmax(axis=1), found[led].max(axis=1)
        likeness = np.ones((period[-1] + 1, len(split.parts)))
        seen = wording_likeness(passages[led], leading, tokens, period[led], *reader)
        likeness[: len(seen)] = seen
        likeness = likeness[np.unique(keys, return_inverse=True)[1]]
        # The minor fractions of a part that is absent would hide that.
        shares = division.counted[:, split.parts] * (unassigned < 1)[:, None]
        major = shares**2 / np.maximum(shares.max(axis=1, keepdims=True), 1e-9)
        cells["adjusted"][:, split.parts] = likeness * sum_rows(major, cell, len(groups))
    kept = {name: cells[name] for name in (*OF_PARTS, "leading")}
    return {"key": keys, "group": groups, **kept}
