"""What is written of each shard: its documents' mixtures, and their sums and evidence by cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from topicdrift.corpus.stored.shard import Shard, ShardData
from topicdrift.evolution.infer.marks import (
    Marks,
    count_documents,
    exposure,
    leading_marks,
    word_evidence,
)
from topicdrift.evolution.infer.shares import Counted
from topicdrift.evolution.matrices import matrix_arrays, sum_rows, write_matrix
from topicdrift.evolution.stored.cell_sums import MEASURES, UNCOUNTED, joined_cells
from topicdrift.evolution.stored.part_names import COUNTED
from topicdrift.evolution.tuning import INFER
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class AssignedShard:
    """The files of one shard. `cells` marks the mixtures as done, `counts` the words."""

    shard: Shard
    directory: Path

    @property
    def stem(self) -> str:
        return self.shard.name.removeprefix("corpus/").removesuffix(".npz").replace("/", "-")

    @property
    def mixtures(self) -> Path:
        return self.directory / f"mixtures-{self.stem}.npz"

    @property
    def counts(self) -> Path:
        return self.directory / f"counts-{self.stem}.npz"

    @property
    def group_counts(self) -> Path:
        return self.directory / f"groups-{self.stem}.parquet"

    @property
    def cells(self) -> Path:
        return self.directory / f"cells-{self.stem}.npz"


def write_documents(
    output: AssignedShard,
    data: ShardData,
    passage_topic: np.ndarray,
    marks: Marks | None = None,
    counted: Counted | None = None,
) -> None:
    """Join passages into documents. Without `counted`, every document counts for its mixture."""
    shares = mixtures = _by_document(passage_topic, data)
    unassigned = np.zeros(len(data.rows), np.float32)
    arrays: dict[str, Any] = {}
    if counted:
        lengths = np.asarray(data.counts.sum(axis=1), np.float32).ravel()
        lost, total = (
            np.bincount(data.document, n) for n in (lengths * ~counted.assigned, lengths)
        )
        unassigned = (lost / total).astype(np.float32)
        # A document that has no topic anywhere gets its nearest, which weigh next to nothing.
        lengths *= counted.assigned | (unassigned == 1)[data.document]
        shares = _by_document(counted.shares * lengths[:, None], data)
        arrays = {"unassigned": unassigned, **matrix_arrays(sparse_of(shares), COUNTED)}
    key = data.keys if output.shard.periods else output.shard.period
    arrays |= {"key": key, "rows": data.rows, "groups": data.groups}
    write_matrix(output.mixtures, sparse_of(mixtures), **arrays)
    keys, groups, cell = data.cells()
    cells = share_sums(shares, mixtures, unassigned, cell)
    adjusted = cells["sums"]
    if counted and counted.power < INFER.least_power:
        scale = (unassigned < 1) / np.bincount(data.document, lengths)
        major = _sharpened(counted) * (lengths * scale[data.document])[:, None]
        adjusted = sum_rows(major, cell[data.document], len(groups))
    hits = leading_marks(*counted[:2]) if counted else leading_marks(passage_topic)
    marks = marks or Marks(hits, hits)
    if marks.likeness is not None:
        adjusted = adjusted * marks.likeness[np.unique(keys, return_inverse=True)[1]]
    write_arrays(
        output.cells,
        key=keys,
        group=groups,
        **cells,
        hits=count_documents(hits, data.document, cell),
        **word_evidence(marks, data.document, cell),
        adjusted=adjusted,
        exposure=exposure(data.document, cell),
        active=np.zeros(adjusted.shape, bool),  # decided later, across periods
        judged=np.zeros(len(groups), bool),
    )


def share_sums(
    shares: np.ndarray, mixtures: np.ndarray, unassigned: np.ndarray, cell: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the `MEASURES` of each cell, from what its documents count for and their mixtures."""
    leading = np.zeros((cell.max() + 1, shares.shape[1]), np.int64)
    np.add.at(leading, (cell, mixtures.argmax(axis=1)), 1)
    weights = np.where(unassigned < 1, 1, UNCOUNTED)
    sums, squares = np.zeros((2, *leading.shape))
    _add_shares(shares, weights, cell, sums, squares)
    sizes = (np.bincount(cell, values) for values in (None, weights, unassigned))
    return dict(zip(MEASURES, (*sizes, sums, squares, leading), strict=True))


def _sharpened(counted: Counted) -> np.ndarray:
    """Shrink the minor parts of mixture-like shares, as their sum would hide a topic's absence."""
    relative = counted.shares / counted.shares.max(axis=1, keepdims=True)
    # Most shares are 0, whose powers are slow.
    np.power(relative, INFER.least_power - counted.power, out=relative, where=relative > 0)
    return np.asarray(counted.shares * relative)


def _by_document(passage_topic: np.ndarray, data: ShardData) -> np.ndarray:
    """Add up each document's passages, as shares without the negligible ones."""
    whole = len(passage_topic) == len(data.rows)
    shares = (
        passage_topic.copy() if whole else sum_rows(passage_topic, data.document, len(data.rows))
    )
    least = np.minimum(INFER.negligible_share * shares.sum(axis=1), shares.max(axis=1))
    shares *= shares >= least[:, None]
    shares /= shares.sum(axis=1, keepdims=True)
    return np.asarray(shares)


def step_cells(assigned: Sequence[AssignedShard], n_topics: int) -> dict[str, np.ndarray]:
    """Add up the shards' sums by cell."""
    return joined_cells((read_arrays(done.cells) for done in assigned), n_topics)


@kernel
def _add_shares(
    shares: np.ndarray, weights: np.ndarray, cell: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> None:
    for document, mixture in enumerate(shares):
        total, squared = sums[cell[document]], squares[cell[document]]
        for topic in range(len(mixture)):
            share = np.float64(mixture[topic])
            total[topic] += weights[document] * share
            squared[topic] += weights[document] * share * share
