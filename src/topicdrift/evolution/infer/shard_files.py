"""What is written of each shard: its documents' mixtures, and their sums and evidence by cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard, ShardData
from topicdrift.evolution.infer.marks import (
    Marks,
    count_documents,
    exposure,
    leading_marks,
    word_evidence,
)
from topicdrift.evolution.infer.shares import Counted
from topicdrift.evolution.matrices import (
    Csr,
    leading_columns,
    matrix_arrays,
    with_values,
    write_matrix,
)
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
    shares = mixtures = _by_document(passage_topic, np.ones(len(passage_topic), np.float32), data)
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
        shares = _by_document(counted.shares, lengths, data)
        arrays = {"unassigned": unassigned, **matrix_arrays(shares, COUNTED)}
    key = data.keys if output.shard.periods else output.shard.period
    arrays |= {"key": key, "rows": data.rows, "groups": data.groups}
    write_matrix(output.mixtures, mixtures, **arrays)
    keys, groups, cell = data.cells()
    cells = share_sums(shares, mixtures, unassigned, cell)
    adjusted = cells["sums"]
    if counted and counted.power < INFER.least_power:
        scale = (unassigned < 1) / np.bincount(data.document, lengths)
        adjusted = _sums(_sharpened(counted), lengths * scale[data.document], cell[data.document])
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
    shares: sparse.csr_matrix, mixtures: sparse.csr_matrix, unassigned: np.ndarray, cell: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the `MEASURES` of each cell, from what its documents count for and their mixtures."""
    leading = np.zeros((cell.max() + 1, shares.shape[1]), np.int64)
    np.add.at(leading, (cell, leading_columns(mixtures)), 1)
    weights = np.where(unassigned < 1, 1, UNCOUNTED)
    squares = with_values(shares, np.square(shares.data, dtype=np.float64))
    sums = (_sums(values, weights, cell) for values in (shares, squares))
    sizes = (np.bincount(cell, values) for values in (None, weights, unassigned))
    return dict(zip(MEASURES, (*sizes, *sums, leading), strict=True))


def _sums(shares: sparse.csr_matrix, weights: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Add up weighted rows by cell, in double precision."""
    sizes, n_topics = np.diff(shares.indptr), shares.shape[1]
    places = (cell * n_topics).repeat(sizes) + shares.indices
    sums = np.bincount(places, weights.repeat(sizes) * shares.data, (cell.max() + 1) * n_topics)
    return sums.reshape(-1, n_topics)


def _sharpened(counted: Counted) -> sparse.csr_matrix:
    """Shrink the minor parts of mixture-like shares, as their sum would hide a topic's absence."""
    shares = sparse_of(counted.shares)
    relative = shares.data / counted.shares.max(axis=1).repeat(np.diff(shares.indptr))
    return with_values(shares, shares.data * relative ** (INFER.least_power - counted.power))


def _by_document(
    passage_topic: np.ndarray, weights: np.ndarray, data: ShardData
) -> sparse.csr_matrix:
    """Add up each document's weighted passages, as shares without the negligible ones."""
    shape = len(data.rows), passage_topic.shape[1]
    room = shape[0] * shape[1] + 1  # Only the pages that are written take memory.
    out = np.zeros(shape[0] + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    firsts = np.searchsorted(data.document, np.arange(shape[0] + 1))
    given = np.ascontiguousarray(passage_topic, np.float32)
    negligible = min(INFER.negligible_share, 0.99 / shape[1])  # Some topic must remain.
    least = negligible * np.bincount(data.document, weights * given.sum(axis=1))
    _join(given, weights, firsts, least, np.zeros(shape[1], np.float32), out)
    return sparse.csr_matrix((out[2][: out[0][-1]], out[1][: out[0][-1]], out[0]), shape)


def step_cells(assigned: Sequence[AssignedShard], n_topics: int) -> dict[str, np.ndarray]:
    """Add up the shards' sums by cell."""
    return joined_cells((read_arrays(done.cells) for done in assigned), n_topics)


@kernel
def _join(
    passage_topic: np.ndarray,
    weights: np.ndarray,
    firsts: np.ndarray,  # by document, and one more: its first passage
    least: np.ndarray,  # by document: the sum that a topic needs
    sums: np.ndarray,  # scratch
    out: Csr,
) -> None:
    starts, topics, shares = out
    for document in range(len(least)):
        for topic in range(len(sums)):
            sums[topic] = 0
        for passage in range(firsts[document], firsts[document + 1]):
            for topic in range(len(sums)):
                sums[topic] += weights[passage] * passage_topic[passage, topic]
        begin, bar = starts[document], np.float32(least[document])
        filled = np.uint64(begin)
        for topic in range(len(sums)):
            topics[filled], shares[filled] = topic, sums[topic]
            filled += np.uint64(sums[topic] >= bar)
        starts[document + 1], total = filled, 0.0
        for at in range(begin, starts[document + 1]):
            total += shares[at]
        for at in range(begin, starts[document + 1]):
            shares[at] *= np.float32(1 / total)
