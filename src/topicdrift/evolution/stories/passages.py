"""List a corpus's passages in order of time, and read the words of any of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.shard import Shard, centred
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.matrices import leading_columns, read_matrix, with_values, write_matrix
from topicdrift.evolution.quote.cues import topic_cues
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stories.rows import added, by_label, held, look_up
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.store.snapshot import Snapshot

_TASK_TOKENS = 1_000_000
PASSAGE = np.dtype(
    [
        ("point", "f8"),  # its document's time, on the calendar's axis
        ("row", "i8"),
        ("group", "i4"),
        ("place", "i4"),  # among its document's passages
        ("of", "i4"),  # their number
        ("shard", "i4"),
        ("index", "i4"),  # in the shard
        ("n_words", "i4"),  # distinct ones
        ("topic", "i2"),  # the one that leads it, or -1
        ("copy", "?"),
        ("loose", "?"),  # whether it may yet be left out of the story that it was given
    ]
)


def list_passages(
    snapshot: Snapshot, shards: Sequence[Shard], tasks: Tasks, *, by_topic: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return a `PASSAGE` for each, and by word the documents that hold it, copies aside.

    They are in order of time. Ordering those of one date `by_topic` brings a story's together.
    """
    catalog, cues = Catalog(snapshot), None
    if any(shard.n_passages > shard.n_documents for shard in shards):
        write_matrix(cues := tasks.directory / "cues.npz", topic_cues(snapshot))
    stems = (AssignedShard(shard, Path()).stem for shard in shards)
    mixtures = [snapshot.path(f"{part_names.MIXTURES}{stem}.npz") for stem in stems]
    sizes = {number: shard.n_tokens for number, shard in enumerate(shards)}
    jobs = [
        ([(number, shards[number], mixtures[number]) for number in bundle], cues, catalog.n_words)
        for bundle in bundles(sizes, _TASK_TOKENS)
    ]
    parts, holding = [], np.zeros(catalog.n_words, np.int64)
    for listed, counts in tasks.workers.map(_list, jobs):
        parts += listed
        holding += counts
    passages = np.concatenate(parts)
    del parts
    if catalog.has_time:
        points = catalog.dates().select("point").collect().to_series().to_numpy()
        passages["point"] = points[passages["row"]]
    order = np.lexsort([passages["row"], passages["topic"] * by_topic, passages["point"]])
    return passages[order], holding


def _list(
    shards: Sequence[tuple[int, Shard, Path]], cues_file: Path | None, n_words: int
) -> tuple[list[np.ndarray], np.ndarray]:
    parts, holding = [], np.zeros(n_words, np.int64)
    cues = None if cues_file is None else read_matrix(cues_file)
    for number, shard, mixtures in shards:
        counts, document, rows, groups, _ = shard.load(n_words)
        copies, shares = shard.copied(), read_matrix(mixtures)
        listed, sizes = np.zeros(len(document), PASSAGE), np.bincount(document)
        listed["row"], listed["group"] = rows[document], groups[document]
        listed["shard"], listed["index"] = number, np.arange(len(document))
        listed["place"] = listed["index"] - (np.cumsum(sizes) - sizes)[document]
        listed["of"], listed["copy"] = sizes[document], copies[document]
        listed["n_words"], listed["topic"] = (
            np.diff(counts.indptr),
            leading_columns(shares)[document],
        )
        words = held(counts)
        if cues is not None and len(long := np.flatnonzero(listed["of"] > 1)):
            # A long document's mixture says little about one passage, so its words decide.
            shown = words[long][:, : cues.shape[0]] @ cues
            shares.resize(len(rows), cues.shape[1])
            weights = shown.data * np.sqrt(look_up(shown, shares, document[long]))
            listed["topic"][long] = leading_columns(with_values(shown, weights))
        distinct = added(by_label(np.where(listed["copy"], -1, document), len(rows)), words)
        holding += np.bincount(distinct.indices, minlength=n_words)
        parts.append(listed)
    return parts, holding


def read_counts(shards: Sequence[Shard], passages: np.ndarray, n_words: int) -> sparse.csr_matrix:
    """Return passages x words. Only those passages are read, as a block has few of each shard's."""
    indices, order = _by_shard(passages)
    parts = [shards[number].passages(at, n_words) for number, at in indices.items()]
    return sparse.vstack(parts, format="csr")[order]


def read_vectors(shards: Sequence[Shard], passages: np.ndarray) -> np.ndarray:
    """Return their embeddings, taken from their mean and scaled to length 1."""
    indices, order = _by_shard(passages)
    return centred(np.vstack([shards[number].vectors(at) for number, at in indices.items()])[order])


def _by_shard(passages: np.ndarray) -> tuple[dict[int, np.ndarray], np.ndarray]:
    """Return the indices to read from each shard, and the order that sorts what is read back."""
    order = np.lexsort((passages["index"], passages["shard"]))
    numbers, firsts = np.unique(passages["shard"][order], return_index=True)
    indices = np.split(passages["index"][order], firsts[1:])
    return dict(zip(numbers.tolist(), indices, strict=True)), np.argsort(order)


def as_frame(passages: np.ndarray, stories: np.ndarray) -> pl.DataFrame:
    names = ("row", "point", "group", "place", "of", "topic", "copy")
    return pl.DataFrame({"story": stories} | {name: passages[name].copy() for name in names})


def ranks(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of the ascending `points`, count those before it, and those up to and with it."""
    return np.searchsorted(points, points), np.searchsorted(points, points, side="right")
