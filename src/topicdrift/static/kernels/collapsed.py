"""The kernel of the dense collapsed Gibbs sweep.

With the counts taken without the token itself, a token of word w in document d is drawn from

    p(k) ∝ (n_dk + α_k) (n_wk + β) / (n_k + Vβ)

Tokens are drawn in interleaved batches. Those of a batch belong to different documents and
different words, so only the totals n_k couple them. Each is proposed with all of them out of the
totals, which can only overstate a weight. Rejection sampling, which hardly ever rejects, corrects
that: the sweep is exact.

References
----------
- Griffiths and Steyvers (2004). Finding scientific topics. PNAS 101.
"""

from typing import Any

import numpy as np

from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.static.kernels.interleaved import (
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
    Slots,
    add_conditional,
    draw_interleaved,
    field,
    prefetch_tokens,
    recount,
    swap_slots,
)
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
    slots: Slots,
    word_stamps: np.ndarray,
) -> None:
    """See `dense.sweep_expected`. An `expected` or `doc_topic` without rows is not added to."""
    words, topics, rows = pointer(token_words), pointer(token_topics), pointer(word_topic)
    totals, alpha, stamps = pointer(topic_totals), pointer(alphas), pointer(word_stamps)
    records, reals, scale = pointer(slots.records), pointer(slots.reals), pointer(slots.scale)
    counts, weights, sums = pointer(slots.counts), pointer(slots.weights), pointer(slots.sums)
    by_word, by_document = pointer(expected), pointer(doc_topic)
    wants_words, wants_documents = len(expected) > 0, len(doc_topic) > 0
    width, n_documents, final = word_topic.shape[1], len(starts) - 1, len(token_words) - 1
    counter, n_open, waiting, stamp = state[0], len(slots.records), 0, np.uint8(0)
    fetched = by_word if wants_words else pointer(word_topic.view(np.float32))
    one = word_topic.dtype.type(1)

    while n_open > 0:
        stamp = np.uint8(stamp + 1)
        n_slots, slot = n_open, 0
        while slot < n_slots:
            record = shifted(records, slot * RECORD)
            token = record[POSITION]
            if token == record[END]:
                if waiting < n_documents:
                    record[DOCUMENT], record[PRIOR] = waiting, alpha_row[waiting] * width
                    record[POSITION], record[END] = starts[waiting], starts[waiting + 1]
                    _load_document(record, topics, counts, weights, alpha, width)
                    waiting += 1
                    prefetch_tokens(
                        words, topics, record[END], starts[min(waiting + 1, n_documents)]
                    )
                else:
                    n_slots, n_open = n_slots - 1, n_open - 1
                    swap_slots(records, slot, n_slots)
                    swap_slots(records, n_slots, n_open)
                continue
            word = words[token]
            if stamps[word & (N_STAMPS - 1)] == stamp:  # The word may be in this batch already.
                n_slots -= 1
                swap_slots(records, slot, n_slots)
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
            slot += 1

        for column in range(0, width, LANES):
            store(
                scale, column, divide(spread(1), larger(load(totals, column), spread(_LEAST_TOTAL)))
            )
        draw_interleaved(records, reals, weights, sums, scale, rows, fetched, beta, width, n_slots)

        others = np.float32(n_slots - 1)
        for slot in range(n_slots):
            record = shifted(records, slot * RECORD)
            topic = record[DRAWN]
            if field(record[BITS], 2) < others * scale[topic]:  # This bounds the chance to reject.
                counter += STEP
                later, bits = n_slots - slot - 1, scramble(counter)
                topic = _confirm(
                    record, later, topics, rows, totals, weights, scale, beta, width, bits
                )
            topics[record[POSITION]] = np.uint16(topic)
            record[POSITION] += 1
            rows[record[ROW] + topic] += one
            totals[topic] += 1.0
            recount(record, counts, weights, alpha, topic, 1)

        if wants_words or wants_documents:
            for slot in range(n_slots):
                record = shifted(records, slot * RECORD)
                slot_sums, factor = shifted(sums, record[OFFSET]), 1 / reals[TOTAL + slot]
                if wants_words:
                    add_conditional(slot_sums, factor, shifted(by_word, record[ROW]), width)
                if wants_documents:
                    target = shifted(by_document, record[DOCUMENT] * width)
                    add_conditional(slot_sums, factor, target, width)
    state[0] = counter


@subroutine
def _load_document(
    record: Any, topics: Any, counts: Any, weights: Any, alpha: Any, width: int
) -> None:
    document_counts = shifted(counts, record[OFFSET])
    for topic in range(width):
        document_counts[topic] = np.int32(0)
    for token in range(record[POSITION], record[END]):
        document_counts[topics[token]] = np.int32(document_counts[topics[token]] + 1)
    for column in range(0, width, LANES):
        store(
            weights,
            record[OFFSET] + column,
            add(load(document_counts, column), load(alpha, record[PRIOR] + column)),
        )


@subroutine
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
        row, document_weights = shifted(rows, record[ROW]), shifted(weights, record[OFFSET])
        left, beta = 0.0, max(beta, LEAST_WEIGHT)
        for k in range(width):
            left += document_weights[k] * (max(row[k], 0) + beta) / max(totals[k], _LEAST_TOTAL)
        left *= np.int64(bits >> np.uint64(11)) * 2.0**-53
        for k in range(width):
            if document_weights[k] > 0:
                topic = k
                left -= document_weights[k] * (max(row[k], 0) + beta) / max(totals[k], _LEAST_TOTAL)
                if left < 0:
                    break
    for later in range(1, n_later + 1):
        totals[topics[record[later * RECORD + POSITION]]] -= 1.0
    return topic
