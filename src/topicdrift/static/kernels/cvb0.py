"""Fold documents into fixed topics without sampling, by zero-order collapsed variational Bayes.

Word w of a document has responsibilities γ_wk ∝ φ_wk (α_k + n_k − γ_wk), where n_k = Σ_w c_w γ_wk.

Each word waits for the one before it, so four documents of like length are interleaved, one in each
*slot*, and their waits overlap. A *slab* holds a row of topics for each: the slots' first vectors,
then their second ones, and so on. A document's result does not depend on those beside it.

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
    add,
    aligned_zeros,
    first_lane,
    lane_sum,
    larger,
    load,
    multiply,
    multiply_add,
    pointer,
    prefetch,
    shifted,
    spread,
    store,
    subtract,
)

_SLOTS = 4
_AHEAD = 2  # steps by which a word's row is fetched early
UNWANTED = np.zeros((0, 0), np.float32)


class Folding(NamedTuple):
    """Documents with their topics and priors, checked and laid out for `fold`."""

    starts: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    probabilities: np.ndarray
    alpha: np.ndarray
    alpha_row: np.ndarray
    slabs: np.ndarray  # scratch: α and n, then for each step γ before it is scaled to 1
    factors: np.ndarray  # scratch: for each step and slot, c and what scales γ
    offsets: np.ndarray  # scratch: for each step and slot, where the word's row of φ starts

    @classmethod
    def of(
        cls,
        counts: sparse.csr_matrix,
        probabilities: np.ndarray,
        alpha: np.ndarray,
        alpha_row: np.ndarray | None = None,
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
        longest = np.diff(counts.indptr).max(initial=0)
        return cls(
            counts.indptr.astype(np.int64),
            counts.indices.astype(np.int32, copy=False),
            counts.data.astype(np.float32),
            np.ascontiguousarray(probabilities, np.float32),
            np.ascontiguousarray(alpha, np.float32),
            rows.astype(np.int32),
            aligned_zeros((2 + longest, _SLOTS * width), np.float32),
            np.zeros((longest, 2, _SLOTS), np.float32),
            np.zeros((longest, _SLOTS), np.int64),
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
) -> np.ndarray:
    """Return n, documents x padded topics, under one prior or as in `Folding.of`."""
    folding = Folding.of(counts, probabilities, np.atleast_2d(alpha), alpha_row)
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
    table, alpha, rows = (
        pointer(given.probabilities),
        pointer(given.alpha),
        pointer(given.alpha_row),
    )
    width, order, factors = given.alpha.shape[1], pointer(documents), pointer(given.factors)
    size, prior, offsets = _SLOTS * width, pointer(given.slabs), pointer(given.offsets)
    held, steps = shifted(prior, size), shifted(prior, 2 * size)
    for leader in range(0, len(documents), _SLOTS):
        n_slots = min(_SLOTS, len(documents) - leader)
        longest = order[leader + n_slots - 1]
        n_steps = starts[longest + 1] - starts[longest]
        for slot in range(_SLOTS):
            # A spare slot repeats a document, and a spare step a word, with a count of 0.
            document = order[leader + min(slot, n_slots - 1)]
            begin, final = starts[document], starts[document + 1] - 1
            for k in range(0, width, LANES):
                store(prior, _SLOTS * k + slot * LANES, load(alpha, rows[document] * width + k))
                store(held, _SLOTS * k + slot * LANES, spread(0))
            for step in range(n_steps):
                slot_factors = shifted(factors, 2 * _SLOTS * step + slot)
                slot_factors[0] = counts[begin + step] if begin + step <= final else np.float32(0)
                offsets[_SLOTS * step + slot] = words[min(begin + step, final)] * width
        # The opening reads each word alone, so that the order of words hardly matters.
        # From here on, n lacks the word that was read last, which the next step puts back.
        for step in range(n_steps):
            rows_now = _rows(table, offsets, step)
            coming_rows = _rows(table, offsets, min(step + _AHEAD, n_steps - 1))
            _open(prior, steps, factors, rows_now, coming_rows, step, size)
            if step:
                _put_back(held, steps, factors, step - 1, size)
        for _ in range(n_passes):
            for step in range(n_steps):
                last = step - 1 if step else n_steps - 1
                _revise(prior, held, steps, factors, _rows(table, offsets, step), step, last, size)
        _put_back(held, steps, factors, n_steps - 1, size)

        for slot in range(n_slots):
            document = order[leader + slot]
            begin, final = starts[document], starts[document + 1] - 1
            if len(by_document):
                out = shifted(pointer(by_document), document * width)
                for k in range(0, width, LANES):
                    store(out, k, larger(load(held, _SLOTS * k + slot * LANES), spread(0)))
            for step in range(final + 1 - begin if len(by_word) else 0):
                slot_factors = shifted(factors, 2 * _SLOTS * step + slot)
                out = shifted(pointer(by_word), words[begin + step] * width)
                coming = shifted(pointer(by_word), words[min(begin + step + 4, final)] * width)
                weights = shifted(steps, size * step + slot * LANES)
                times = spread(slot_factors[0] * slot_factors[_SLOTS])
                for k in range(0, width, LANES):
                    prefetch(coming, k)
                    store(out, k, multiply_add(times, load(weights, _SLOTS * k), load(out, k)))


@subroutine
def _rows(table: Any, offsets: Any, step: int) -> Any:
    """Point at the row of φ for each slot's word."""
    step_offsets = shifted(offsets, _SLOTS * step)
    first, second = shifted(table, step_offsets[0]), shifted(table, step_offsets[1])
    return first, second, shifted(table, step_offsets[2]), shifted(table, step_offsets[3])


@subroutine
def _open(
    prior: Any, steps: Any, factors: Any, rows: Any, coming: Any, step: int, size: int
) -> None:
    """Weigh the topics of a step's words by the prior alone, and fetch the `coming` rows."""
    step_factors, slab = shifted(factors, 2 * _SLOTS * step), shifted(steps, size * step)
    for slot in range(_SLOTS):
        total = spread(0)
        for column in range(0, size // _SLOTS, LANES):
            prefetch(coming[slot], column)
            k = _SLOTS * column + slot * LANES
            weights = multiply(load(rows[slot], column), load(prior, k))
            store(slab, k, weights)
            total = add(total, weights)
        step_factors[_SLOTS + slot] = _inverse_sum(total)


@subroutine
def _put_back(held: Any, steps: Any, factors: Any, step: int, size: int) -> None:
    """Add a step's c γ to n."""
    step_factors, weights = shifted(factors, 2 * _SLOTS * step), shifted(steps, size * step)
    for slot in range(_SLOTS):
        times = spread(step_factors[slot] * step_factors[_SLOTS + slot])
        for k in range(slot * LANES, size, _SLOTS * LANES):
            store(held, k, multiply_add(times, load(weights, k), load(held, k)))


@subroutine
def _revise(
    prior: Any, held: Any, steps: Any, factors: Any, rows: Any, step: int, last: int, size: int
) -> None:
    """Put the `last` step's words back into n, take this one's out, and weigh their topics anew."""
    step_factors, before = shifted(factors, 2 * _SLOTS * step), shifted(factors, 2 * _SLOTS * last)
    slabs = prior, held, shifted(steps, size * step), shifted(steps, size * last)
    a, b = _multipliers(step_factors, before, 0), _multipliers(step_factors, before, 1)
    c, d = _multipliers(step_factors, before, 2), _multipliers(step_factors, before, 3)
    first = second = third = fourth = spread(0)
    for column in range(0, size // _SLOTS, LANES):
        k = _SLOTS * column
        first = add(first, _weigh(slabs, k, load(rows[0], column), a))
        second = add(second, _weigh(slabs, k + LANES, load(rows[1], column), b))
        third = add(third, _weigh(slabs, k + 2 * LANES, load(rows[2], column), c))
        fourth = add(fourth, _weigh(slabs, k + 3 * LANES, load(rows[3], column), d))
    step_factors[_SLOTS], step_factors[_SLOTS + 1] = _inverse_sum(first), _inverse_sum(second)
    step_factors[_SLOTS + 2], step_factors[_SLOTS + 3] = _inverse_sum(third), _inverse_sum(fourth)


@subroutine
def _multipliers(step_factors: Any, before: Any, slot: int) -> Any:
    return (
        spread(before[slot] * before[_SLOTS + slot]),
        spread(step_factors[_SLOTS + slot]),
        spread(-step_factors[slot]),
    )


@subroutine
def _weigh(slabs: Any, k: int, probabilities: Any, multipliers: Any) -> Any:
    prior, held, weights, last = slabs
    back, to_one, less = multipliers
    n, old = multiply_add(back, load(last, k), load(held, k)), multiply(to_one, load(weights, k))
    new = multiply(probabilities, add(load(prior, k), larger(subtract(n, old), spread(0))))
    store(held, k, multiply_add(less, old, n))
    store(weights, k, new)
    return new


@subroutine
def _inverse_sum(values: Any) -> np.float32:
    return np.float32(1) / first_lane(lane_sum(values))
