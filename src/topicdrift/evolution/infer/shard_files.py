"""What is written of each shard: its documents' mixtures, and their sums and evidence by cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard, ShardData
from topicdrift.evolution.infer.inferencer import Inferencer
from topicdrift.evolution.infer.shares import Counted
from topicdrift.evolution.matrices import matrix_arrays, sum_rows, write_matrix
from topicdrift.evolution.stored.cell_sums import UNCOUNTED, joined_cells
from topicdrift.evolution.stored.part_names import COUNTED
from topicdrift.evolution.stored.profiles import Profiles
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


class Marks(NamedTuple):
    """What a shard's passages show of the topics' own words."""

    named: np.ndarray  # passages x topics: it has the word that names the topic
    worded: np.ndarray  # how many pairs of its wording, as one word may have another sense
    likeness: np.ndarray | float = 1  # by topic, from `wording_likeness`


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
    arrays |= {"key": output.shard.period, "rows": data.rows, "groups": data.groups}
    write_matrix(output.mixtures, sparse_of(mixtures), **arrays)
    groups, cell = np.unique(data.groups, return_inverse=True)
    leading = np.zeros((len(groups), shares.shape[1]), np.int64)
    np.add.at(leading, (cell, mixtures.argmax(axis=1)), 1)
    weights = np.where(unassigned < 1, 1, UNCOUNTED)
    sums, squares = np.zeros((2, *leading.shape))
    _add_shares(shares, weights, cell, sums, squares)
    attested = sums
    if counted and counted.power < INFER.least_power:
        scale = (unassigned < 1) / np.bincount(data.document, lengths)
        major = _sharpened(counted) * (lengths * scale[data.document])[:, None]
        attested = sum_rows(major, cell[data.document], len(groups))
    hits = leading_marks(*counted[:2]) if counted else leading_marks(passage_topic)
    named, worded, likeness = marks or Marks(hits, hits)
    part = (1 / np.bincount(data.document))[data.document]
    by_cell = sparse.csr_matrix((part, (cell[data.document], np.arange(len(part)))), dtype="f4")
    write_arrays(
        output.cells,
        key=np.full(len(groups), output.shard.period),
        group=groups,
        documents=np.bincount(cell),
        weights=np.bincount(cell, weights),
        unassigned=np.bincount(cell, unassigned),
        sums=sums,
        squares=squares,
        leading=leading,
        hits=count_documents(hits, data.document, cell),
        mentions=count_documents(named, data.document, cell),
        echoes=by_cell @ worded.astype(np.float32),
        attested=attested * likeness,
        exposure=exposure(data.document, cell),
        active=np.zeros(leading.shape, bool),  # decided later, across periods
        judged=np.zeros(len(groups), bool),
    )


def _sharpened(counted: Counted) -> np.ndarray:
    """Shrink the minor parts of mixture-like shares, as their sum would hide a topic's absence."""
    relative = counted.shares / counted.shares.max(axis=1, keepdims=True)
    return np.asarray(counted.shares * relative ** (INFER.least_power - counted.power))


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


def evidence_marks(
    passages: sparse.csr_matrix, found: np.ndarray, profiles: Profiles, inferencer: Inferencer
) -> Marks:
    """Mark damped `passages`, whose counts by topic are in `found`."""
    named, held = (words_held(passages, of) for of in (profiles.names[:, None], profiles.wording))
    pairs = held * (held - (held > 0)) // 2
    # Vectors keep a subject together across wordings and languages.
    if len(profiles.vectors):
        return Marks(named > 0, pairs)
    return Marks(named > 0, pairs, wording_likeness(passages, found, profiles, inferencer))


def wording_likeness(
    passages: sparse.csr_matrix, found: np.ndarray, profiles: Profiles, inferencer: Inferencer
) -> np.ndarray:
    """Return 1 for each topic, or less if the passages that it leads lack most of its wording.

    They are then on another subject that has some words in common with it.
    """
    leading, topics = found.argmax(axis=1), np.arange(inferencer.n_topics)[:, None]
    seen = sum_rows(passages, leading, len(topics))[topics, profiles.wording].toarray()
    tokens = np.bincount(leading, found.max(axis=1), len(topics))[:, None]
    least = INFER.least_wording * tokens * inferencer.probabilities[profiles.wording, topics]
    return np.asarray(np.median((seen + 0.5) / (least + 0.5), axis=1).clip(max=1))


def leading_marks(passage_topic: np.ndarray, marked: np.ndarray | bool = True) -> np.ndarray:
    """Mark each passage's leading topic, if the passage is `marked`."""
    marks = np.zeros(passage_topic.shape, bool)
    marks[np.arange(len(marks)), passage_topic.argmax(axis=1)] = marked
    return marks


def words_held(passages: sparse.csr_matrix, wording: np.ndarray) -> np.ndarray:
    """Count the distinct words of each row of `wording` that each passage has."""
    topics = np.repeat(np.arange(len(wording)), wording.shape[1])
    entries = np.ones(len(topics), bool), (wording.ravel(), topics)
    owners = sparse.csr_matrix(entries, (passages.shape[1], len(wording)))
    held = np.zeros((passages.shape[0], len(wording)), np.uint8)
    _tally(*_places(passages), *_places(owners), held)
    return held


def count_documents(marks: np.ndarray, document: np.ndarray, into: np.ndarray) -> np.ndarray:
    """Count by topic the documents with a marked passage, adding document i to row into[i]."""
    counts = np.zeros((into.max() + 1, marks.shape[1]), np.int32)
    _count(np.ascontiguousarray(marks), document.astype(np.int64), into.astype(np.int64), counts)
    return counts


def exposure(document: np.ndarray, into: np.ndarray) -> np.ndarray:
    """Add up the documents' chances of a hit. Passages are not independent, so m weigh √m."""
    return np.bincount(into, np.sqrt(np.bincount(document)))


def _places(matrix: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)


@kernel
def _tally(
    starts: np.ndarray,
    words: np.ndarray,
    owner_starts: np.ndarray,
    owners: np.ndarray,
    held: np.ndarray,
) -> None:
    for passage in range(len(held)):
        for word in words[starts[passage] : starts[passage + 1]]:
            for at in range(owner_starts[word], owner_starts[word + 1]):
                held[passage, owners[at]] += 1


@kernel
def _count(marks: np.ndarray, document: np.ndarray, into: np.ndarray, counts: np.ndarray) -> None:
    """A document's passages are consecutive."""
    counted = np.full(marks.shape[1], -1)  # by topic: the last document that was counted for it
    for passage, owner in enumerate(document):
        row, marked = counts[into[owner]], marks[passage]
        for topic in range(len(row)):
            row[topic] += marked[topic] & (counted[topic] != owner)
            counted[topic] = owner if marked[topic] else counted[topic]
