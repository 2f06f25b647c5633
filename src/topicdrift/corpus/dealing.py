"""Deal documents into shards: chunks are in input order, but a shard holds one period."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from topicdrift.corpus.counting import cut_passages, read_frame
from topicdrift.corpus.phrases import chunk_phrases
from topicdrift.corpus.shard import ShardData, write_shard
from topicdrift.corpus.staging import Chunk
from topicdrift.store.files import read_arrays, whole

SHARD_TOKENS = 1_000_000


def deal(periods: np.ndarray, groups: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return each row's shard, or -1 if it has no tokens. Groups are spread evenly."""
    shards = np.full(len(lengths), -1, np.int32)
    order = np.lexsort((groups, periods))
    order = order[lengths[order] > 0]
    first = 0
    for rows in np.split(order, np.flatnonzero(np.diff(periods[order])) + 1):
        n_shards = max(1, min(len(rows), -(-int(lengths[rows].sum()) // SHARD_TOKENS)))
        shards[rows] = first + np.arange(len(rows)) % n_shards
        first += n_shards
    return shards


def members(shards: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the rows of each shard that has any, ascending."""
    order = np.argsort(shards, kind="stable")
    order = order[shards[order] >= 0]
    if len(order):
        yield from np.split(order, np.flatnonzero(np.diff(shards[order])) + 1)


def encode_chunk(
    chunk: Chunk, vocabulary: Path, shards: np.ndarray, n_words: np.ndarray
) -> tuple[np.ndarray, pl.DataFrame]:
    """Write the chunk's known words in order of shard. Return the rows' lengths, and phrases.

    A row may use only the first `n_words` words of the vocabulary.
    """
    stored, words = read_arrays(chunk.file("tokens.npz")), read_frame(chunk, "words")
    keys = pl.read_parquet(vocabulary, columns=["key"], glob=False).with_row_index("index")
    keys = keys.unique("key", keep="first")
    found = words.join(keys, on="key", how="left", maintain_order="left")["index"]
    indices = found.cast(pl.Int32).fill_null(-1).to_numpy()
    tokens, lengths = indices[stored["tokens"] >> 2], stored["lengths"]
    known = tokens >= 0
    if n_words.min() <= indices.max(initial=-1):
        known &= tokens < np.repeat(n_words, lengths)
    ends = np.cumsum(lengths)
    ends -= np.searchsorted(np.flatnonzero(~known), ends)
    lengths = np.diff(ends, prepend=0)
    ordered = _gather(tokens[known], lengths, np.argsort(shards, kind="stable"))
    with whole(chunk.file("encoded.bin")) as draft:
        draft.write_bytes(ordered.data)
    return lengths, chunk_phrases(stored["tokens"], words["word"], indices)


def shard_from_tokens(
    path: Path,
    slices: list[tuple[Path, int, int]],
    rows: np.ndarray,
    groups: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Write a shard from the (file, first token, number of tokens) that hold its rows."""
    if path.exists():
        return
    read = [np.fromfile(file, np.int32, count, offset=4 * first) for file, first, count in slices]
    order = np.argsort(groups, kind="stable")
    tokens = _gather(np.concatenate(read), lengths, order)
    document, starts = cut_passages(lengths[order])
    cells = (np.ones(len(tokens), np.int32), tokens, starts)
    # Transposing twice sorts each passage's words in linear time.
    by_word = csr_matrix(cells, shape=(len(document), int(tokens.max()) + 1)).tocsc()
    by_word.sum_duplicates()
    write_shard(path, ShardData(by_word.tocsr(), document, rows[order], groups[order]))


def _gather(tokens: np.ndarray, lengths: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Put texts, which lie end to end in `tokens`, into `order`."""
    if (np.diff(order) > 0).all():
        return tokens
    sizes = lengths[order]
    shifts = np.cumsum(lengths)[order] - np.cumsum(sizes)
    return tokens[np.repeat(shifts, sizes) + np.arange(len(tokens))]
