"""The kernel of the dense collapsed Gibbs sweep (Griffiths and Steyvers 2004).

A wave's tokens belong to different documents and different words, so only the topics' totals
couple them. Each is proposed with all of them out of the totals, which can only overstate a
weight. Rejection sampling, which hardly ever rejects, corrects that: the sweep is exact.
"""

from typing import Any

import numpy as np

from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.lanes import (
    LANES,
    add,
    as_index,
    divide,
    larger,
    load,
    pointer,
    prefetch,
    shifted,
    spread,
    store,
)
from topicdrift.static.kernels.random import STEP, scramble
from topicdrift.static.kernels.waves import (
    BITS,
    DOCUMENT,
    DRAWN,
    END,
    LEAST_WEIGHT,
    NEXT_ROW,
    OFFSET,
    POSITION,
    PRIOR,
    RECORD,
    ROW,
    TOTAL,
    Seats,
    add_conditional,
    draw_wave,
    field,
    prefetch_tokens,
    recount,
    swap_seats,
)

N_STAMPS = 4096
_LEAST_TOTAL = 1e-10


@kernel
def collapsed_sweep(
    token_words: np.ndarray,
    starts: np.ndarray,
    token_topics: np.ndarray,
    word_topic: np.ndarray,
    topic_totals: np.ndarray,
    beta: float,
    alphas: np.ndarray,
    alpha_row: np.ndarray,
    state: np.ndarray,
    expected: np.ndarray,
    doc_topic: np.ndarray,
    seats: Seats,
    word_stamps: np.ndarray,
) -> None:
    """See `dense.sweep_expected`. An `expected` or `doc_topic` without rows is not added to."""
    words, topics, rows = pointer(token_words), pointer(token_topics), pointer(word_topic)
    totals, alpha, stamps = pointer(topic_totals), pointer(alphas), pointer(word_stamps)
    records, reals, scale = pointer(seats.records), pointer(seats.reals), pointer(seats.scale)
    counts, weights, sums = pointer(seats.counts), pointer(seats.weights), pointer(seats.sums)
    by_word, by_document = pointer(expected), pointer(doc_topic)
    wants_words, wants_documents = len(expected) > 0, len(doc_topic) > 0
    width, n_documents, final = word_topic.shape[1], len(starts) - 1, len(token_words) - 1
    counter, n_open, waiting, stamp = state[0], len(seats.records), 0, np.uint8(0)
    fetched = by_word if wants_words else pointer(word_topic.view(np.float32))
    one = word_topic.dtype.type(1)

    while n_open > 0:
        stamp = np.uint8(stamp + 1)
        n_seats, seat = n_open, 0
        while seat < n_seats:
            record = shifted(records, seat * RECORD)
            token = record[POSITION]
            if token == record[END]:
                if waiting < n_documents:
                    record[DOCUMENT], record[PRIOR] = waiting, alpha_row[waiting] * width
                    record[POSITION], record[END] = starts[waiting], starts[waiting + 1]
                    _seat_document(record, topics, counts, weights, alpha, width)
                    waiting += 1
                    prefetch_tokens(
                        words, topics, record[END], starts[min(waiting + 1, n_documents)]
                    )
                else:
                    n_seats, n_open = n_seats - 1, n_open - 1
                    swap_seats(records, seat, n_seats)
                    swap_seats(records, n_seats, n_open)
                continue
            word = words[token]
            if stamps[word & (N_STAMPS - 1)] == stamp:  # The word may be in this wave already.
                n_seats -= 1
                swap_seats(records, seat, n_seats)
                continue
            stamps[word & (N_STAMPS - 1)] = stamp
            prefetch(words, token + 2 * LANES)
            topic = as_index(topics[token])
            record[ROW], record[NEXT_ROW] = word * width, words[min(token + 1, final)] * width
            counter += STEP
            record[BITS] = np.int64(scramble(counter))
            rows[word * width + topic] -= one
            totals[topic] -= 1.0
            recount(record, counts, weights, alpha, topic, -1)
            seat += 1

        for column in range(0, width, LANES):
            store(
                scale, column, divide(spread(1), larger(load(totals, column), spread(_LEAST_TOTAL)))
            )
        draw_wave(records, reals, weights, sums, scale, rows, fetched, beta, width, n_seats)

        others = np.float32(n_seats - 1)
        for seat in range(n_seats):
            record = shifted(records, seat * RECORD)
            topic = record[DRAWN]
            if field(record[BITS], 2) < others * scale[topic]:  # This bounds the chance to reject.
                counter += STEP
                later, bits = n_seats - seat - 1, scramble(counter)
                topic = _confirm(
                    record, later, topics, rows, totals, weights, scale, beta, width, bits
                )
            topics[record[POSITION]] = np.uint16(topic)
            record[POSITION] += 1
            rows[record[ROW] + topic] += one
            totals[topic] += 1.0
            recount(record, counts, weights, alpha, topic, 1)

        if wants_words or wants_documents:
            for seat in range(n_seats):
                record = shifted(records, seat * RECORD)
                own, factor = shifted(sums, record[OFFSET]), 1 / reals[TOTAL + seat]
                if wants_words:
                    add_conditional(own, factor, shifted(by_word, record[ROW]), width)
                if wants_documents:
                    target = shifted(by_document, record[DOCUMENT] * width)
                    add_conditional(own, factor, target, width)
    state[0] = counter


@kernel
def _seat_document(
    record: Any, topics: Any, counts: Any, weights: Any, alpha: Any, width: int
) -> None:
    own = shifted(counts, record[OFFSET])
    for topic in range(width):
        own[topic] = np.int32(0)
    for token in range(record[POSITION], record[END]):
        own[topics[token]] = np.int32(own[topics[token]] + 1)
    for column in range(0, width, LANES):
        store(
            weights,
            record[OFFSET] + column,
            add(load(own, column), load(alpha, record[PRIOR] + column)),
        )


@kernel
def _confirm(
    record: Any,
    n_later: int,
    topics: Any,
    rows: Any,
    totals: Any,
    weights: Any,
    scale: Any,
    beta: float,
    width: int,
    bits: np.uint64,
) -> int:
    """Accept with probability true weight / proposed weight, or draw from the exact conditional."""
    for later in range(1, n_later + 1):
        totals[topics[record[later * RECORD + POSITION]]] += 1.0
    topic = record[DRAWN]
    if field(record[BITS], 2) < 1 - 1 / (scale[topic] * max(totals[topic], _LEAST_TOTAL)):
        row, own = shifted(rows, record[ROW]), shifted(weights, record[OFFSET])
        left, beta = 0.0, max(beta, LEAST_WEIGHT)
        for k in range(width):
            left += own[k] * (max(row[k], 0) + beta) / max(totals[k], _LEAST_TOTAL)
        left *= np.int64(bits >> np.uint64(11)) * 2.0**-53
        for k in range(width):
            if own[k] > 0:
                topic = k
                left -= own[k] * (max(row[k], 0) + beta) / max(totals[k], _LEAST_TOTAL)
                if left < 0:
                    break
    for later in range(1, n_later + 1):
        totals[topics[record[later * RECORD + POSITION]]] -= 1.0
    return topic
