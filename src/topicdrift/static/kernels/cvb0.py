"""Fold documents into fixed topics without sampling, by zero-order collapsed variational Bayes.

Word w of a document has responsibilities γ_wk ∝ φ_wk (α_k + n_k − γ_wk), where n_k = Σ_w c_w γ_wk.

A document uses few topics. So it is first read under α alone, which gives n_k = α_k r_k, and
the topics of greatest n_k r_k² go on its *shortlist*, since a count grows by about r_k with each
pass. The *rest* are pooled as one more topic, with the sum of their α and the mean of their φ, so
that a word's γ fills one vector, with 15 topics listed, or if `wide` two, with 31. In the end the
rest share the pooled γ as their α φ do.

Each word waits for the one before it, so documents of like length are interleaved, one in each
*slot*, and their waits overlap. A document's result does not depend on those beside it.

References
----------
- Asuncion, Welling, Smyth and Teh (2009). On smoothing and inference for topic models. UAI.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.static.kernels.lanes import (
    LANES,
    above,
    add,
    aligned_zeros,
    bit_count,
    first_lane,
    lane_sum,
    larger,
    load,
    lowest_bit,
    multiply,
    multiply_add,
    pointer,
    prefetch,
    shifted,
    spread,
    store,
    subtract,
)
from topicdrift.static.kernels.table_rows import row_products, row_sum

_SLOTS = 8
_AHEAD = 4  # words by which a row is fetched early
_INFINITY = 0x7F800000  # as the bits of a float32
_ROUNDING, _TINY = np.float32(1e-5), np.float32(1e-30)  # A smaller remainder of γ is no share.
UNWANTED = np.zeros((0, 0), np.float32)


class Folding(NamedTuple):
    """Documents with their topics and priors, checked and laid out for `fold`."""

    starts: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    probabilities: np.ndarray
    alpha: np.ndarray
    alpha_row: np.ndarray
    slabs: np.ndarray  # scratch by slot, as are the next two: α and n, then each word's φ and γ
    shortlists: np.ndarray  # The last lane is the pooled topic's.
    rests: np.ndarray  # α, or 0 on the shortlist
    weights: np.ndarray  # scratch by word
    sums: np.ndarray  # scratch by topic

    @classmethod
    def of(
        cls,
        counts: sparse.csr_matrix,
        probabilities: np.ndarray,
        alpha: np.ndarray,
        alpha_row: np.ndarray | None = None,
        wide: bool = False,
    ) -> "Folding":
        """`probabilities` is words x padded topics. Document d has the prior alpha[alpha_row[d]].

        Every word needs a positive probability under some topic whose `alpha` is positive.
        """
        width = alpha.shape[1]
        rows = np.zeros(counts.shape[0]) if alpha_row is None else alpha_row
        if (
            counts.shape[1] > len(probabilities)
            or probabilities.shape[1:] != (width,)
            or width % LANES
            or len(rows) != counts.shape[0]
            or not 0 <= rows.min(initial=0) <= rows.max(initial=0) < len(alpha)
        ):
            raise ValueError("the counts, the topics and alpha do not fit together")
        longest, size = np.diff(counts.indptr).max(initial=0), min(LANES * (1 + wide), width)
        return cls(
            counts.indptr.astype(np.int64),
            counts.indices.astype(np.int32, copy=False),
            counts.data.astype(np.float32),
            np.ascontiguousarray(probabilities, np.float32),
            np.ascontiguousarray(alpha, np.float32),
            rows.astype(np.int32),
            aligned_zeros((_SLOTS, 2 * size * (longest + 1)), np.float32),
            np.zeros((_SLOTS, size), np.int64),
            aligned_zeros((_SLOTS, width), np.float32),
            np.zeros(longest + LANES, np.float32),
            aligned_zeros(width, np.float32),
        )

    def by_length(self, first: int, end: int) -> np.ndarray:
        """Return those of the documents `first:end` that have words, the shortest first."""
        lengths = np.diff(self.starts[first : end + 1])
        return first + np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]


def expected_counts(
    counts: sparse.csr_matrix,
    probabilities: np.ndarray,
    alpha: np.ndarray,
    n_passes: int,
    alpha_row: np.ndarray | None = None,
    wide: bool = False,
) -> np.ndarray:
    """Return n, documents x padded topics, under one prior or as in `Folding.of`."""
    folding = Folding.of(counts, probabilities, np.atleast_2d(alpha), alpha_row, wide)
    out = aligned_zeros((counts.shape[0], alpha.shape[-1]), np.float32)
    fold(folding, folding.by_length(0, len(out)), n_passes, out, UNWANTED)
    return out


@kernel
def fold(
    given: Folding,
    documents: np.ndarray,
    n_passes: int,
    by_document: np.ndarray,
    by_word: np.ndarray,
) -> None:
    """Set by_document[d] to n, and add c γ to by_word[w], for `documents` from `by_length`.

    An array without rows is left out.
    """
    starts, words, counts = pointer(given.starts), pointer(given.words), pointer(given.counts)
    table, weights, sums = pointer(given.probabilities), pointer(given.weights), pointer(given.sums)
    slabs, room, width = pointer(given.slabs), given.slabs.shape[1], given.alpha.shape[1]
    size = given.shortlists.shape[1]
    for leader in range(0, len(documents), _SLOTS):
        order, n_slots = shifted(pointer(documents), leader), min(_SLOTS, len(documents) - leader)
        for slot in range(n_slots):
            begin, n_words = starts[order[slot]], starts[order[slot] + 1] - starts[order[slot]]
            rows = table, shifted(words, begin), n_words, width
            alpha = shifted(pointer(given.alpha), given.alpha_row[order[slot]] * width)
            shortlist = shifted(pointer(given.shortlists), slot * size)
            rest, slab = shifted(pointer(given.rests), slot * width), shifted(slabs, slot * room)
            row_products(rows, alpha, weights)
            for word in range(n_words):
                weights[word] = counts[begin + word] / weights[word]
            row_sum(rows, weights, sums)
            pooled_alpha = _choose(alpha, sums, width, (shortlist, slab, size), rest)
            _open(rows, (shortlist, slab, size), shifted(counts, begin), weights, pooled_alpha)

        longest = order[n_slots - 1]
        for _ in range(n_passes):
            for step in range(starts[longest + 1] - starts[longest]):
                for slot in range(n_slots):
                    entry = starts[order[slot]] + step
                    if entry >= starts[order[slot] + 1]:
                        continue
                    # With a constant size, the loops over vectors unroll: twice as fast.
                    if size == LANES:
                        _revise(shifted(slabs, slot * room), LANES, step, counts[entry], sums)
                    else:
                        _revise(shifted(slabs, slot * room), 2 * LANES, step, counts[entry], sums)

        for slot in range(n_slots):
            shortlist = shifted(pointer(given.shortlists), slot * size)
            rest, slab = shifted(pointer(given.rests), slot * width), shifted(slabs, slot * room)
            begin, n_words = starts[order[slot]], starts[order[slot] + 1] - starts[order[slot]]
            rows = table, shifted(words, begin), n_words, width
            for word in range(n_words):
                pooled = shifted(slab, 2 * size * (word + 1) + size - 1)
                whole = max(pooled[0] * slab[size - 1], _TINY)
                weights[word] = counts[begin + word] * pooled[size] / whole
            if len(by_document):
                out = shifted(pointer(by_document), order[slot] * width)
                row_sum(rows, weights, sums)
                for k in range(0, width, LANES):
                    store(out, k, multiply(load(sums, k), load(rest, k)))
                for lane in range(size - 1):
                    out[shortlist[lane]] += max(slab[size + lane], np.float32(0))
            if len(by_word):
                listed = shortlist, slab, size
                _spread(rows, listed, shifted(counts, begin), rest, weights, pointer(by_word))


@subroutine
def _choose(alpha: Any, rates: Any, width: int, listed: Any, rest: Any) -> Any:
    """Fill the shortlist, by bisection on the bits of a bar, and return the sum of the rest's α."""
    shortlist, slab, size = listed
    for k in range(0, width, LANES):
        rate = load(rates, k)
        store(rest, k, load(alpha, k))
        store(rates, k, multiply(multiply(multiply(load(alpha, k), rate), rate), rate))
    low, high, trial = -1, _INFINITY, 0
    while trial > low:
        bar, n_above = spread(np.int32(trial).view(np.float32)), 0
        for k in range(0, width, LANES):
            n_above += bit_count(above(load(rates, k), bar))
        low, high = (trial, high) if n_above >= size else (low, trial)
        trial = low if n_above == size - 1 else (low + high) >> 1
    for k in range(0, 2 * size, LANES):
        store(slab, k, spread(0))  # A spare lane gets nothing, whatever topic it last held.
    bar, lane = spread(np.int32(high).view(np.float32)), 0
    for k in range(0, width, LANES):
        bits = above(load(rates, k), bar)
        while bits:
            topic = shortlist[lane] = k + lowest_bit(bits)
            slab[lane], rest[topic] = alpha[topic], np.float32(0)
            lane, bits = lane + 1, bits & (bits - 1)
    total = spread(0)
    for k in range(0, width, LANES):
        total = add(total, load(rest, k))
    return first_lane(lane_sum(total))


@subroutine
def _open(rows: Any, listed: Any, counts: Any, weights: Any, pooled_alpha: np.float32) -> None:
    """Read each word under α alone, so that their order hardly matters. `weights` are c / Σ α φ."""
    (table, words, n_words, width), (shortlist, slab, size) = rows, listed
    for first in range(0, size, LANES):
        for word in range(n_words):
            row, at = shifted(table, words[word] * width), 2 * size * (word + 1)
            for lane in range(LANES):
                slab[at + first + lane] = row[shortlist[first + lane]]
    pooled_count = np.float32(0)
    for word in range(n_words):
        own, total = shifted(slab, 2 * size * (word + 1)), spread(0)
        scale = weights[word] / max(counts[word], _TINY)
        for k in range(0, size, LANES):
            gamma = multiply(multiply(load(own, k), load(slab, k)), spread(scale))
            store(own, size + k, gamma)
            store(slab, size + k, multiply_add(spread(counts[word]), gamma, load(slab, size + k)))
            total = add(total, gamma)
        left = np.float32(1) - first_lane(lane_sum(total))
        own[2 * size - 1] = left = left * np.float32(left > _ROUNDING)
        own[size - 1] = left / max(scale * pooled_alpha, _TINY)
        pooled_count += counts[word] * left
    slab[size - 1], slab[2 * size - 1] = pooled_alpha, pooled_count


@subroutine
def _revise(slab: Any, size: int, word: int, count: np.float32, new: Any) -> None:
    held, own, total = shifted(slab, size), shifted(slab, 2 * size * (word + 1)), spread(0)
    for k in range(0, size, LANES):
        others = larger(subtract(load(held, k), load(own, size + k)), spread(0))
        store(new, k, multiply(load(own, k), add(load(slab, k), others)))
        total = add(total, load(new, k))
    scale = spread(np.float32(1) / first_lane(lane_sum(total)))
    for k in range(0, size, LANES):
        gamma, old = multiply(load(new, k), scale), load(own, size + k)
        store(held, k, multiply_add(spread(count), subtract(gamma, old), load(held, k)))
        store(own, size + k, gamma)


@subroutine
def _spread(rows: Any, listed: Any, counts: Any, rest: Any, weights: Any, by_word: Any) -> None:
    """Add each word's c γ to its row of `by_word`. For the rest, that is weight × α φ."""
    (table, words, n_words, width), (shortlist, slab, size) = rows, listed
    for word in range(n_words):
        row, out = shifted(table, words[word] * width), shifted(by_word, words[word] * width)
        coming = shifted(by_word, words[min(word + _AHEAD, n_words - 1)] * width)
        weight, gamma = spread(weights[word]), shifted(slab, 2 * size * (word + 1) + size)
        for k in range(0, width, LANES):
            prefetch(coming, k)
            store(out, k, multiply_add(weight, multiply(load(row, k), load(rest, k)), load(out, k)))
        for lane in range(size - 1):
            out[shortlist[lane]] += counts[word] * gamma[lane]
