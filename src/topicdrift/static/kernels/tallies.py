"""A shard's word counts as a list of their nonzero entries, which is small enough to pass round."""

from typing import NamedTuple

import numpy as np

from topicdrift.runtime.compile import kernel


class Tally(NamedTuple):
    """The nonzero entries of a table of counts, each once."""

    rows: np.ndarray  # int32
    topics: np.ndarray  # uint16
    counts: np.ndarray  # int32


def tally(rows: np.ndarray, topics: np.ndarray, scratch: np.ndarray) -> Tally:
    """Count tokens by row and topic. `scratch` is an int32 table for them, and is overwritten."""
    room = min(len(rows), scratch.size) + 1
    found = np.empty(room, np.int32), np.empty(room, np.uint16), np.empty(room, np.int32)
    scratch.fill(0)
    size = _tally(rows, topics, scratch, *found)
    return Tally(*(column[:size].copy() for column in found))


@kernel
def add_entries(
    table: np.ndarray, rows: np.ndarray, topics: np.ndarray, values: np.ndarray
) -> None:
    """Add each value to the table, at its row and topic."""
    for entry in range(len(rows)):
        table[np.uint64(rows[entry]), topics[entry]] += values[entry]


@kernel
def _tally(
    rows: np.ndarray,
    topics: np.ndarray,
    table: np.ndarray,
    found_rows: np.ndarray,
    found_topics: np.ndarray,
    found_counts: np.ndarray,
) -> int:
    for token in range(len(rows)):
        table[np.uint64(rows[token]), topics[token]] += 1
    size = np.uint64(0)
    for token in range(len(rows)):
        row, topic = rows[token], topics[token]
        count = table[np.uint64(row), topic]
        table[np.uint64(row), topic] = 0
        # Branchless filter: always write, and advance only at an entry's first token.
        found_rows[size], found_topics[size], found_counts[size] = row, topic, count
        size += np.uint64(count > 0)
    return int(size)
