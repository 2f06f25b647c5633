"""Interleaved draws from the dense conditional: a batch has one token of each of several documents.

A draw is a long chain of dependent instructions. Taking each step for all of a batch's tokens
before the next lets the processor overlap the chains (instruction-level parallelism).

Topic k lies in lane k % 16 of vector k // 16. A draw is an inverse-CDF search in two levels: it
picks a lane by the lanes' sums, and then a vector by that lane's running sum.
"""

from typing import Any, NamedTuple

import numpy as np

from topicdrift.runtime.compile import subroutine
from topicdrift.static.kernels.lanes import (
    LANES,
    add,
    aligned_zeros,
    choose_lanes,
    load,
    load_counts,
    multiply,
    prefetch,
    shifted,
    spread,
    store,
    subtract,
)

# A slot holds one of a batch's documents. These are the columns of its record.
POSITION, END, DOCUMENT, PRIOR, ROW, NEXT_ROW, DRAWN, BITS, COUNTER, PASS, OFFSET = range(11)
RECORD = 12
# A batch's real numbers are kept in rows of one value per slot, which start at these offsets.
FRACTION, LANE, THRESHOLD, TOTAL, LANE_SUMS = range(0, 5 * LANES, LANES)

# A floor on a word's weight, so that the conditional never sums to zero.
LEAST_WEIGHT = 1e-20
_FIELD = 21  # One 64-bit draw gives three uniform numbers.
_FIELD_MASK = 2**_FIELD - 1
_UNIT = np.float32(2.0**-_FIELD)


class Slots(NamedTuple):
    """Scratch space for the documents under way."""

    records: np.ndarray  # [slot, RECORD]
    reals: np.ndarray  # four rows of a value per slot, then a row of lane sums for each slot
    counts: np.ndarray  # [slot, topic] n_dk, as integers so that long documents stay exact
    weights: np.ndarray  # [slot, topic] n_dk + alpha_k
    sums: np.ndarray  # [slot, topic] running sums of the conditional, down each lane
    scale: np.ndarray  # [topic] what turns a word's row into probabilities


def empty_slots(width: int, n_slots: int | None = None) -> Slots:
    """Make room for sixteen documents, or for fewer where only those fit the L1 cache."""
    if n_slots is None:
        n_slots = 6 if 256 < width <= 640 else LANES
    records = aligned_zeros((n_slots, RECORD), np.int64)
    records[:, OFFSET] = width * np.arange(n_slots)
    scale = aligned_zeros(width, np.float32)
    scale[:] = 1
    return Slots(
        records,
        aligned_zeros(LANE_SUMS + LANES * LANES, np.float32),
        aligned_zeros((n_slots, width), np.int32),
        aligned_zeros((n_slots, width), np.float32),
        aligned_zeros((n_slots, width), np.float32),
        scale,
    )


@subroutine
def field(bits: int, which: int) -> np.float32:
    """Read one of the three numbers in (0, 1) that `bits` holds."""
    return (np.float32((bits >> (_FIELD * which)) & _FIELD_MASK) + np.float32(0.5)) * _UNIT


@subroutine
def recount(record: Any, counts: Any, weights: Any, alpha: Any, topic: int, change: int) -> None:
    """Add a token to the slot's document, or take one out."""
    entry = record[OFFSET] + topic
    count = np.int32(counts[entry] + change)
    counts[entry] = count
    weights[entry] = np.float32(count) + alpha[record[PRIOR] + topic]


@subroutine
def draw_interleaved(
    records: Any,
    reals: Any,
    weights: Any,
    sums: Any,
    scale: Any,
    rows: Any,
    fetched: Any,
    beta: float,
    width: int,
    n_slots: int,
) -> None:
    """Set each slot's DRAWN, in proportion to weights * (its word's row + beta) * scale.

    The word's row of `fetched`, a table of the same shape, is brought into the cache meanwhile.
    """
    prior = spread(max(beta, LEAST_WEIGHT))
    for slot in range(n_slots):
        record = shifted(records, slot * RECORD)
        row, next_row = shifted(rows, record[ROW]), shifted(rows, record[NEXT_ROW])
        fetched_row = shifted(fetched, record[ROW])
        slot_weights, slot_sums = shifted(weights, record[OFFSET]), shifted(sums, record[OFFSET])
        reals[FRACTION + slot] = field(record[BITS], 0)
        running = spread(0)
        column = 0
        while column < width:
            prefetch(next_row, column)
            prefetch(fetched_row, column)
            word = add(load_counts(row, column), prior)
            document = multiply(load(slot_weights, column), load(scale, column))
            running = add(running, multiply(word, document))
            store(slot_sums, column, running)
            column += LANES
        store(reals, LANE_SUMS + slot * LANES, running)

    # Sums of non-negative terms never fall, and a fraction below 1 keeps a threshold below the
    # last of them. So the first sum above the threshold exists, and its own term is positive.
    lanes, totals = choose_lanes(shifted(reals, LANE_SUMS), load(reals, FRACTION))
    store(reals, LANE, lanes)
    store(reals, TOTAL, totals)
    for slot in range(n_slots):
        record = shifted(records, slot * RECORD)
        lane = np.int64(reals[LANE + slot])
        record[DRAWN] = lane
        reals[THRESHOLD + slot] = field(record[BITS], 1) * reals[LANE_SUMS + slot * LANES + lane]

    n_vectors = width // LANES
    while n_vectors > 1:
        half = n_vectors >> 1
        stride = half * LANES
        for slot in range(n_slots):
            record = shifted(records, slot * RECORD)
            reached = sums[record[OFFSET] + record[DRAWN] + stride - LANES]
            record[DRAWN] += stride * (reached <= reals[THRESHOLD + slot])
        n_vectors -= half


@subroutine
def add_conditional(sums: Any, factor: float, target: Any, width: int) -> None:
    """Add the terms of a slot's running sums, times `factor`, to the row `target`."""
    previous, times = spread(0), spread(factor)
    column = 0
    while column < width:
        running = load(sums, column)
        store(
            target, column, add(load(target, column), multiply(subtract(running, previous), times))
        )
        previous = running
        column += LANES


@subroutine
def prefetch_tokens(words: Any, topics: Any, first: int, end: int) -> None:
    """Prefetch a document's first tokens: the hardware cannot follow so many streams."""
    for token in range(first, min(end, first + 256) + LANES, LANES):
        prefetch(words, token)
        prefetch(topics, token)


@subroutine
def swap_slots(records: Any, first: int, second: int) -> None:
    """Exchange two records. Their counts stay where OFFSET says."""
    for column in range(RECORD):
        here, there = first * RECORD + column, second * RECORD + column
        records[here], records[there] = records[there], records[here]
