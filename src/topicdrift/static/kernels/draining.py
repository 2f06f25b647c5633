"""Empty a dense table of counts, words x padded topics, into sparse form."""

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.lanes import (
    LANES,
    above,
    add,
    load,
    lowest_bit,
    pointer,
    shifted,
    spread,
    store,
    subtract,
    whole_part,
)
from topicdrift.static.kernels.random import uniform

# An expected count below this is dropped, which keeps the tables sparse.
_NEGLIGIBLE_COUNT = 0.02


def drained(
    table: np.ndarray, words: np.ndarray, n_topics: int, n_sums: int = 1
) -> sparse.csr_matrix:
    """Return the mean of `n_sums` counts of `words` that were added up in `table`, and zero it."""
    rows, sizes, topics, values = _emptied(table, words, n_sums)
    starts = np.zeros(len(table) + 1, np.int32)
    starts[rows + 1] = sizes
    parts = values, topics, starts.cumsum(dtype=np.int32)
    return sparse.csr_matrix(parts, shape=(len(table), n_topics))


def drained_entries(table: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, ...]:
    """Like `drained`, as each entry's word, topic and count. Few `words` take little time."""
    rows, sizes, topics, values = _emptied(table, words, 1)
    return rows.astype(np.int32).repeat(sizes), topics, values


def _emptied(table: np.ndarray, words: np.ndarray, n_sums: int) -> tuple[np.ndarray, ...]:
    rows = _rows_of(words, len(table))
    room = len(rows) * table.shape[1]  # Only the pages that are written take memory.
    sizes, topics, values = (
        np.empty(len(rows), np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    size = _drain(table, rows, np.float32(_NEGLIGIBLE_COUNT * n_sums), sizes, topics, values)
    return rows, sizes, topics[:size].copy(), values[:size] / np.float32(n_sums)


def rounded(
    table: np.ndarray, words: np.ndarray, n_tokens: int, into: np.ndarray, state: np.ndarray
) -> np.ndarray:
    """Move the counts of `words`, `n_tokens` in all, to the table `into`.

    Returns them as whole numbers, in three rows: word, topic and count. Each is rounded up or down
    at random so that it is right on average, and each word keeps its total (systematic sampling).
    """
    rows = _rows_of(words, len(table))
    entries = np.empty((3, min(n_tokens + len(rows), len(rows) * table.shape[1])), np.int32)
    size = _round(table, rows, into, state, np.zeros((2, LANES), np.float32), entries)
    return entries[:, :size]


def sparse_of(values: np.ndarray) -> sparse.csr_matrix:
    """Return any dense float32 matrix as CSR, many times faster than SciPy does."""
    size = np.count_nonzero(values)
    starts, columns = np.zeros(len(values) + 1, np.int32), np.empty(size + 1, np.int32)
    kept = np.empty(size + 1, np.float32)
    _gather(np.ascontiguousarray(values, np.float32), starts, columns, kept)
    return sparse.csr_matrix((kept[: starts[-1]], columns[: starts[-1]], starts), values.shape)


def _rows_of(words: np.ndarray, n_words: int) -> np.ndarray:
    """Return rows in ascending order, among which are those of all `words`."""
    if len(words) > 4 * n_words:  # Looking at every row takes less time than finding out.
        return np.arange(n_words)
    if 50 * len(words) < n_words:
        return np.unique(words).astype(np.int64)
    held = np.zeros(n_words, bool)
    held[words] = True
    return np.flatnonzero(held)


@kernel
def _drain(
    table: np.ndarray,
    rows: np.ndarray,
    least: np.float32,
    sizes: np.ndarray,
    topics: np.ndarray,
    values: np.ndarray,
) -> int:
    width, filled, kept_topics, kept_values = table.shape[1], 0, pointer(topics), pointer(values)
    for at in range(len(rows)):
        row, before = shifted(pointer(table), rows[at] * width), filled
        # Four vectors share one word of bits, as the end of each loop over bits is mispredicted.
        for first in range(0, width, 4 * LANES):
            bits = 0
            for k in range(first, min(first + 4 * LANES, width), LANES):
                bits |= above(load(row, k), spread(least)) << (k - first)
            while bits:
                topic = first + lowest_bit(bits)
                kept_topics[filled], kept_values[filled] = np.int32(topic), row[topic]
                filled += 1
                bits &= bits - 1
        for k in range(0, width, LANES):
            store(row, k, spread(0))
        sizes[at] = filled - before
    return filled


@kernel
def _round(
    table: np.ndarray,
    rows: np.ndarray,
    into: np.ndarray,
    state: np.ndarray,
    scratch: np.ndarray,
    entries: np.ndarray,
) -> int:
    """Lay a word's counts end to end, lane after lane, and count the whole numbers in each."""
    width, filled, offsets = table.shape[1], 0, pointer(scratch)
    for word in rows:
        row, target = shifted(pointer(table), word * width), shifted(pointer(into), word * width)
        running = spread(0)
        for k in range(0, width, LANES):
            running = add(running, load(row, k))
            store(target, k, add(load(target, k), load(row, k)))
        store(offsets, 0, running)
        reached = uniform(state)
        for lane in range(LANES):
            offsets[lane], reached = np.float32(reached % 1), reached + offsets[lane]
        running, below = load(offsets, 0), spread(0)
        for first in range(0, width, 4 * LANES):
            bits = 0
            for k in range(first, min(first + 4 * LANES, width), LANES):
                running = add(running, load(row, k))
                store(row, k, subtract(whole_part(running), below))
                bits |= above(whole_part(running), below) << (k - first)
                below = whole_part(running)
            while bits and filled < entries.shape[1]:
                topic = first + lowest_bit(bits)
                entries[0, filled], entries[1, filled], entries[2, filled] = word, topic, row[topic]
                filled += 1
                bits &= bits - 1
        for k in range(0, width, LANES):
            store(row, k, spread(0))
    return filled


@kernel
def _gather(values: np.ndarray, starts: np.ndarray, columns: np.ndarray, kept: np.ndarray) -> None:
    filled = np.uint64(0)
    for at in range(len(values)):
        row = values[at]
        for column in range(len(row)):
            # Branchless filter: always write, and advance only if the entry is kept.
            columns[filled], kept[filled] = column, row[column]
            filled += np.uint64(row[column] != 0)
        starts[at + 1] = filled
