"""Sort documents into shards: chunks are in input order, but a shard holds one stretch of time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy.sparse import csr_matrix

from topicdrift.corpus.build.chunks import Chunk
from topicdrift.corpus.build.counting import cut_passages
from topicdrift.corpus.stored.shard import ShardData, write_shard
from topicdrift.corpus.text.phrases import chunk_phrases
from topicdrift.runtime.compile import kernel
from topicdrift.runtime.seeds import generator
from topicdrift.store.files import whole

SHARD_TOKENS = 1_000_000
# A period with more shards than this gets larger ones, as every task first builds its word tables.
_AMPLE_SHARDS, _MOST_GROWTH = 8, 4
# Where so many periods are thin, they share shards, or the files would cost more than the text.
# It is more than `period="auto"` ever gives.
MANY_PERIODS = 128
# Shared shards are about this many, so that topics' words can be followed from one to the next.
_SHARED_SHARDS, _SHARED_TOKENS = 48, (10_000, 250_000)


def stretches(periods: np.ndarray, lengths: np.ndarray, after: float) -> np.ndarray:
    """Return for each row the first of the periods that share a shard with its own.

    Those up to the key `after` share none, and nor does the latest: an update may fit it again.
    """
    keys, place = np.unique(periods[lengths > 0], return_inverse=True)
    sizes, firsts = np.bincount(place, lengths[lengths > 0], len(keys)), keys.copy()
    full = np.clip(sizes.sum() / _SHARED_SHARDS, *_SHARED_TOKENS)
    thin = (sizes < full) & (keys > after) & (keys != keys[-1:])
    if thin.sum() <= MANY_PERIODS:
        return periods
    held = full
    for at, size in enumerate(sizes.tolist()):
        if thin[at] and held < full:
            firsts[at], held = firsts[at - 1], held + size
        else:
            held = size if thin[at] else full
    joined = periods.copy()
    joined[lengths > 0] = firsts[place]
    return joined


def assign_shards(periods: np.ndarray, groups: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return each row's shard, or -1 if it has no tokens. Groups are spread evenly."""
    shards = np.full(len(lengths), -1, np.int32)
    order = np.lexsort((groups, periods))
    order = order[lengths[order] > 0]
    first = 0
    for rows in np.split(order, np.flatnonzero(np.diff(periods[order])) + 1):
        n_shards = max(1, min(len(rows), -(-int(lengths[rows].sum()) // SHARD_TOKENS)))
        n_shards = max(min(n_shards, _AMPLE_SHARDS), -(-n_shards // _MOST_GROWTH))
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
    chunk: Chunk,
    vocabulary: Path,
    shards: np.ndarray,
    n_words: np.ndarray,
    copies: np.ndarray,
    kind: np.dtype,
) -> tuple[np.ndarray, pl.DataFrame, np.ndarray]:
    """Write the chunk's known words in order of shard.

    Return the rows' lengths, the phrases, and by word a row each of its `capitals` and `initials`.
    A row may use only the first `n_words` words of the vocabulary. `kind` holds any index.
    Rows that are `copies` add no phrases.
    """
    (lengths, tokens), words = chunk.arrays("tokens", 2), chunk.frame("words")
    indices = word_indices(words, vocabulary)
    starts, order = np.cumsum(np.append(0, lengths)), np.argsort(shards, kind="stable")
    encoded, kept = np.empty(len(tokens) + 1, np.int32), np.zeros_like(lengths)
    _encode(tokens, starts, order, indices, np.array(n_words), encoded, kept)
    with whole(chunk.file("encoded")) as draft:
        draft.write_bytes(encoded[: kept.sum()].astype(kind, copy=False).data)
    cases = [np.bincount(indices + 1, words[name])[1:] for name in ("capitals", "initials")]
    phrases = chunk_phrases(tokens[np.repeat(~copies, lengths)], words, indices)
    return kept, phrases, np.array(cases, np.int64)


def word_indices(words: pl.DataFrame, vocabulary: Path) -> np.ndarray:
    """Return the index of each of a chunk's `words` in a file of keys, or -1."""
    keys = pl.read_ipc(vocabulary.read_bytes()).with_row_index("index").unique("key", keep="first")
    found = words.select("key").join(keys, on="key", how="left", maintain_order="left")["index"]
    return found.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def shard_from_tokens(
    path: Path,
    slices: list[tuple[Path, int, int]],
    kind: np.dtype,
    rows: np.ndarray,
    groups: np.ndarray,
    keys: np.ndarray,
    lengths: np.ndarray,
    copies: np.ndarray,
) -> None:
    """Write a shard from the (file, first token, number of tokens) that hold its rows."""
    if path.exists():
        return
    read = [np.fromfile(file, kind, n, offset=kind.itemsize * first) for file, first, n in slices]
    order = np.lexsort((groups, keys))
    tokens, (document, starts) = np.concatenate(read, dtype=np.int32), cut_passages(lengths[order])
    shifts = (np.cumsum(lengths)[order] - np.cumsum(lengths[order]))[document]
    matrix = _passage_counts(tokens, starts, shifts)
    data = ShardData(matrix, document, rows[order], groups[order], keys[order])
    write_shard(path, data, copies[order])


def dealt(counts: csr_matrix, lengths: np.ndarray, most: int) -> tuple[csr_matrix, np.ndarray]:
    """Deal each row's tokens at random to passages of `most` at most. Also return their rows."""
    row, starts = cut_passages(lengths, most)
    if len(row) == len(lengths):
        return counts, row
    tokens, ends = np.repeat(counts.indices.astype(np.int32), counts.data), np.cumsum(lengths)
    for end, length in zip(ends[lengths > most], lengths[lengths > most], strict=True):
        # A row is dealt alike wherever it comes, so it always gets the same mixture.
        generator(int(length)).shuffle(tokens[end - length : end])
    return _passage_counts(tokens, starts, np.zeros_like(row)), row


def _passage_counts(tokens: np.ndarray, starts: np.ndarray, shifts: np.ndarray) -> csr_matrix:
    n_words = int(tokens.max()) + 1
    words, counts = np.empty((2, len(tokens) + 1), np.int32)
    entry_starts = np.zeros_like(starts)
    tally, seen = np.zeros(n_words, np.int32), np.zeros(n_words // 64 + 1, np.uint64)
    in_use = np.zeros(len(seen) // 64 + 1, np.uint64)
    _count_words(tokens, starts, shifts, tally, seen, in_use, words, counts, entry_starts)
    entries = (counts[: entry_starts[-1]], words[: entry_starts[-1]], entry_starts)
    return csr_matrix(entries, shape=(len(shifts), n_words))


@kernel
def _encode(
    tokens: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    indices: np.ndarray,  # by the chunk's word: its index in the vocabulary, or -1
    n_words: np.ndarray,
    encoded: np.ndarray,
    kept: np.ndarray,
) -> None:
    size = 0
    for text in order:
        before = size
        for position in range(starts[text], starts[text + 1]):
            index = indices[np.uint64(tokens[np.uint64(position)] >> 2)]
            encoded[np.uint64(size)] = index
            size += (index >= 0) & (index < n_words[text])
        kept[text] = size - before


@kernel
def _count_words(
    tokens: np.ndarray,
    starts: np.ndarray,
    shifts: np.ndarray,  # by passage: from its place in the shard to its place in `tokens`
    tally: np.ndarray,  # by word: scratch, all zero, as are the next two
    seen: np.ndarray,  # a bit for each word
    in_use: np.ndarray,  # a bit for each item of `seen`
    words: np.ndarray,
    counts: np.ndarray,
    entry_starts: np.ndarray,
) -> None:
    """Write each passage's words in order, by setting a bit for each and reading the bits back."""
    one, six, low = np.uint64(1), np.uint64(6), np.uint64(63)
    size = 0
    for passage in range(len(shifts)):
        for position in range(starts[passage], starts[passage + 1]):
            word = np.uint64(tokens[np.uint64(position + shifts[passage])])
            tally[word] += 1
            seen[word >> six] |= one << (word & low)
            in_use[word >> six >> six] |= one << (word >> six & low)
        for upper in range(len(in_use)):
            items, in_use[upper] = in_use[upper], 0
            while items:
                item = np.uint64(upper) << six | trailing_zeros(items)  # type: ignore[call-arg]
                bits, seen[item] = seen[item], 0
                while bits:
                    word = item << six | trailing_zeros(bits)
                    words[np.uint64(size)], counts[np.uint64(size)] = word, tally[word]
                    tally[word] = 0
                    size += 1
                    bits &= bits - one
                items &= items - one
        entry_starts[passage + 1] = size
