"""What is written of each shard: its documents' mixtures, and their sums by cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard, ShardData
from topicdrift.evolution.infer.marks import count_documents, exposure
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.matrices import sum_rows, write_matrix
from topicdrift.evolution.stored.cell_sums import joined_cells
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
    marks: Mapping[str, np.ndarray],
) -> None:
    """Join passages into documents. `marks` are passages x topics, named as in `Evidence`."""
    whole = len(passage_topic) == len(data.rows)
    shares = (
        passage_topic.copy() if whole else sum_rows(passage_topic, data.document, len(data.rows))
    )
    least = np.minimum(INFER.negligible_share * shares.sum(axis=1), shares.max(axis=1))
    shares *= shares >= least[:, None]
    shares /= shares.sum(axis=1, keepdims=True)
    kept = sparse_of(shares)
    write_matrix(output.mixtures, kept, key=output.shard.period, rows=data.rows, groups=data.groups)
    groups, cell = np.unique(data.groups, return_inverse=True)
    leading = np.zeros((len(groups), shares.shape[1]), np.int64)
    np.add.at(leading, (cell, shares.argmax(axis=1)), 1)
    sums, squares = np.zeros((2, *leading.shape))
    _add_shares(shares, cell, sums, squares)
    write_arrays(
        output.cells,
        key=np.full(len(groups), output.shard.period),
        group=groups,
        documents=np.bincount(cell),
        sums=sums,
        squares=squares,
        leading=leading,
        **{name: count_documents(own, data.document, cell) for name, own in marks.items()},
        exposure=exposure(data.document, cell),
        active=np.zeros(leading.shape, bool),  # decided later, across periods
        judged=np.zeros(len(groups), bool),
    )


def step_cells(assigned: Sequence[AssignedShard], n_topics: int) -> dict[str, np.ndarray]:
    """Add up the shards' sums by cell."""
    return joined_cells((read_arrays(done.cells) for done in assigned), n_topics)


@kernel
def _add_shares(
    shares: np.ndarray, cell: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> None:
    for document, own in enumerate(shares):
        total, squared = sums[cell[document]], squares[cell[document]]
        for topic in range(len(own)):
            share = np.float64(own[topic])
            total[topic] += share
            squared[topic] += share * share
