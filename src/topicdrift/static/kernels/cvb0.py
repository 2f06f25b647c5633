"""Fold documents into fixed topics without sampling, by zero-order collapsed variational Bayes.

Word w of a document has responsibilities γ_wk ∝ φ_wk (α_k + n_k − γ_wk), where n_k = Σ_w c_w γ_wk.

A document uses few topics. So it is first read under α alone, which gives n_k = α_k r_k, and
the topics of greatest n_k r_k² go on its *shortlist*, since a count grows by about r_k with each
pass. The *rest* are pooled as one more topic, with the sum of their α and the mean of their φ, so
that there are 16 *places*, or 32 if `wide`. In the end the rest share the pooled γ as their α φ do.

Each word waits for the one before it, so sixteen documents of like length are read at once, one in
each lane. A *sheet* holds a value for each of their places. It is filled and read by document, in
tiles of sixteen places, and is transposed in between, so that a place is a vector. A document's
result does not depend on those beside it.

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
    beyond,
    bit_count,
    divide,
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
    transpose,
)
from topicdrift.static.kernels.table_rows import row_products, row_sum

_TILE = LANES * LANES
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
    sheets: np.ndarray  # scratch, as are all below: α and n, then φ and γ for each word
    by_step: np.ndarray  # two vectors for each word: the counts, and a factor
    shortlists: np.ndarray  # by lane, as are the next two. The last place is the pooled topic's.
    pooled: np.ndarray  # its α
    rests: np.ndarray  # α, or 0 on the shortlist
    scales: np.ndarray  # by word of the vocabulary: 1 / Σ α φ, under the next array's row of α
    scaled_rows: np.ndarray
    unscaled: np.ndarray  # by word of a document, as is the next
    weights: np.ndarray
    sums: np.ndarray  # by topic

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
            aligned_zeros((2 * longest + 3, size * LANES), np.float32),
            aligned_zeros((longest, 2, LANES), np.float32),
            np.zeros((LANES, size), np.int64),
            aligned_zeros(LANES, np.float32),
            aligned_zeros((LANES, width), np.float32),
            np.zeros(counts.shape[1], np.float32),
            np.full(counts.shape[1], -1, np.int32),
            np.zeros(longest, np.int32),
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
    sheets, by_step, pooled = pointer(given.sheets), pointer(given.by_step), pointer(given.pooled)
    width, size = given.alpha.shape[1], given.shortlists.shape[1]
    known = pointer(given.scales), pointer(given.scaled_rows), pointer(given.unscaled)
    sheet = size * LANES
    for leader in range(0, len(documents), LANES):
        order, n_lanes = shifted(pointer(documents), leader), min(LANES, len(documents) - leader)
        n_steps = starts[order[n_lanes - 1] + 1] - starts[order[n_lanes - 1]]
        for k in range(0, 2 * sheet, LANES):
            store(sheets, k, spread(0))  # A spare place gets nothing, whatever topic it last held.
        for step in range(n_steps):  # Past a document's end, words count for nothing.
            store(by_step, 2 * step * LANES, spread(0))
            store(by_step, (2 * step + 1) * LANES, spread(1))
        for lane in range(n_lanes):
            begin, n_words = starts[order[lane]], starts[order[lane] + 1] - starts[order[lane]]
            rows = table, shifted(words, begin), n_words, width
            alpha_row = pointer(given.alpha_row)[order[lane]]
            alpha = shifted(pointer(given.alpha), alpha_row * width)
            listed = shifted(pointer(given.shortlists), lane * size), shifted(sheets, lane * LANES)
            _scale(rows, alpha, alpha_row, known, weights)
            for word in range(n_words):
                count, scale = counts[begin + word], known[0][words[begin + word]]
                by_step[2 * word * LANES + lane], weights[word] = count, count * scale
                by_step[(2 * word + 1) * LANES + lane] = scale
            row_sum(rows, weights, sums)
            rest = shifted(pointer(given.rests), lane * width)
            pooled[lane] = _choose(alpha, sums, width, listed, size, rest)
            _gather(rows, listed, size, n_steps)

        _open(sheets, sheet, by_step, n_steps, load(pooled, 0))
        for _ in range(n_passes):
            _revise(sheets, sheet, by_step, n_steps)
        _close(sheets, sheet, by_step, n_steps, len(by_word) > 0)

        for lane in range(n_lanes):
            shortlist = shifted(pointer(given.shortlists), lane * size)
            rest, own = shifted(pointer(given.rests), lane * width), shifted(sheets, lane * LANES)
            begin, n_words = starts[order[lane]], starts[order[lane] + 1] - starts[order[lane]]
            rows = table, shifted(words, begin), n_words, width
            for word in range(n_words):
                weights[word] = by_step[(2 * word + 1) * LANES + lane]
            if len(by_document):
                out = shifted(pointer(by_document), order[lane] * width)
                row_sum(rows, weights, sums)
                for k in range(0, width, LANES):
                    store(out, k, multiply(load(sums, k), load(rest, k)))
                for place in range(size - 1):
                    out[shortlist[place]] += max(own[sheet + _tiled(place)], np.float32(0))
            if len(by_word):
                _spread(rows, (shortlist, own), size, rest, weights, pointer(by_word))


@subroutine
def _tiled(place: int) -> int:
    """Return where the first document has a place, in a sheet that is not transposed."""
    return (place & -LANES) * LANES + (place & LANES - 1)


@subroutine
def _scale(rows: Any, alpha: Any, alpha_row: int, known: Any, products: Any) -> None:
    """Find 1 / Σ α φ for a document's words. Most have it from another with the same prior."""
    (table, words, n_words, width), (scales, scaled_rows, unscaled), n = rows, known, np.int64(0)
    for word in range(n_words):
        unscaled[n] = words[word]
        n += scaled_rows[words[word]] != alpha_row
    row_products((table, unscaled, n, width), alpha, products)
    for word in range(n):
        scales[unscaled[word]] = np.float32(1) / products[word]
        scaled_rows[unscaled[word]] = alpha_row


@subroutine
def _choose(alpha: Any, rates: Any, width: int, listed: Any, size: int, rest: Any) -> Any:
    """Fill the shortlist, by bisection on the bits of a bar, and return the sum of the rest's α."""
    shortlist, own = listed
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
    bar, place = spread(np.int32(high).view(np.float32)), 0
    for k in range(0, width, LANES):
        bits = above(load(rates, k), bar)
        while bits:
            topic = shortlist[place] = k + lowest_bit(bits)
            own[_tiled(place)], rest[topic] = alpha[topic], np.float32(0)
            place, bits = place + 1, bits & (bits - 1)
    total = spread(0)
    for k in range(0, width, LANES):
        total = add(total, load(rest, k))
    return first_lane(lane_sum(total))


@subroutine
def _gather(rows: Any, listed: Any, size: int, n_steps: int) -> None:
    """Copy one document's φ for its shortlist into the sheets."""
    (table, words, n_words, width), (shortlist, own) = rows, listed
    for first in range(0, size, LANES):
        for word in range(n_steps):
            row = shifted(table, words[min(word, n_words - 1)] * width)
            out = shifted(own, (2 * (word + 1) * size + first) * LANES)
            for place in range(LANES):
                out[place] = row[shortlist[first + place]]


@subroutine
def _turn(values: Any, sheet: int) -> None:
    for tile in range(0, sheet, _TILE):
        transpose(shifted(values, tile))


@subroutine
def _open(sheets: Any, sheet: int, by_step: Any, n_steps: int, pooled_alpha: Any) -> None:
    """Read each word under α alone, so that their order hardly matters. Factors are 1 / Σ α φ."""
    _turn(sheets, sheet)
    held, last = shifted(sheets, sheet), sheet - LANES
    store(sheets, last, pooled_alpha)
    for step in range(n_steps):
        own, left = shifted(sheets, 2 * (step + 1) * sheet), spread(1)
        count, scale = load(by_step, 2 * step * LANES), load(by_step, (2 * step + 1) * LANES)
        _turn(own, sheet)
        for k in range(0, last, LANES):
            gamma = multiply(multiply(load(own, k), load(sheets, k)), scale)
            store(own, sheet + k, gamma)
            store(held, k, multiply_add(count, gamma, load(held, k)))
            left = subtract(left, gamma)
        left = beyond(left, spread(_ROUNDING))
        store(own, sheet + last, left)
        store(held, last, multiply_add(count, left, load(held, last)))
        store(own, last, divide(left, larger(multiply(scale, pooled_alpha), spread(_TINY))))


@subroutine
def _revise(sheets: Any, sheet: int, by_step: Any, n_steps: int) -> None:
    """Make one pass over the words."""
    held, new = shifted(sheets, sheet), shifted(sheets, 2 * (n_steps + 1) * sheet)
    for step in range(n_steps):
        own, count = shifted(sheets, 2 * (step + 1) * sheet), load(by_step, 2 * step * LANES)
        even, odd = spread(_TINY), spread(0)  # two sums in turn, so that neither is waited for
        for k in range(0, sheet, LANES):
            others = larger(subtract(load(held, k), load(own, sheet + k)), spread(0))
            weight = multiply(load(own, k), add(load(sheets, k), others))
            store(new, k, weight)
            even, odd = odd, add(even, weight)
        scale = divide(spread(1), add(even, odd))
        for k in range(0, sheet, LANES):
            gamma, old = multiply(load(new, k), scale), load(own, sheet + k)
            store(held, k, multiply_add(count, subtract(gamma, old), load(held, k)))
            store(own, sheet + k, gamma)


@subroutine
def _close(sheets: Any, sheet: int, by_step: Any, n_steps: int, by_word: bool) -> None:
    """Make each factor the pooled c γ / α φ. Turn n back, and if `by_word`, γ too, as c γ."""
    last = sheet - LANES
    _turn(shifted(sheets, sheet), sheet)
    for step in range(n_steps):
        own, count = shifted(sheets, 2 * (step + 1) * sheet), load(by_step, 2 * step * LANES)
        whole = larger(multiply(load(own, last), load(sheets, last)), spread(_TINY))
        factor = divide(multiply(count, load(own, sheet + last)), whole)
        store(by_step, (2 * step + 1) * LANES, factor)
        if by_word:
            for k in range(sheet, 2 * sheet, LANES):
                store(own, k, multiply(count, load(own, k)))
            _turn(shifted(own, sheet), sheet)


@subroutine
def _spread(rows: Any, listed: Any, size: int, rest: Any, weights: Any, by_word: Any) -> None:
    """Add each word's c γ to its row of `by_word`. For the rest, that is weight × α φ."""
    (table, words, n_words, width), (shortlist, own) = rows, listed
    for word in range(n_words):
        row, out = shifted(table, words[word] * width), shifted(by_word, words[word] * width)
        coming = shifted(by_word, words[min(word + _AHEAD, n_words - 1)] * width)
        weight, counted = spread(weights[word]), shifted(own, (2 * word + 3) * size * LANES)
        for k in range(0, width, LANES):
            prefetch(coming, k)
            store(out, k, multiply_add(weight, multiply(load(row, k), load(rest, k)), load(out, k)))
        for place in range(size - 1):
            out[shortlist[place]] += counted[_tiled(place)]
