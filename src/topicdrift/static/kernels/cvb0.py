"""Fold documents into fixed topics without sampling, by zero-order collapsed variational Bayes.

Word w of a document has responsibilities γ_wk ∝ φ_wk (α_k + n_k − γ_wk), where n_k = Σ_w c_w γ_wk.

Each word waits for the one before it, so four documents of like length go in step, and their waits
overlap. They are the *seats*. A *slab* holds a row of topics for each: the seats' first vectors,
then their second ones, and so on. A document's result does not depend on those beside it.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel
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

_SEATS = 4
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
    factors: np.ndarray  # scratch: for each step and seat, c and what scales γ
    offsets: np.ndarray  # scratch: for each step and seat, where the word's row of φ starts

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
            aligned_zeros((2 + longest, _SEATS * width), np.float32),
            np.zeros((longest, 2, _SEATS), np.float32),
            np.zeros((longest, _SEATS), np.int64),
        )

    def by_length(self, first: int, end: int) -> np.ndarray:
        """Return those of the documents `first:end` that have words, the shortest first."""
        lengths = np.diff(self.starts[first : end + 1])
        return first + np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]


def expected_counts(
    counts: sparse.csr_matrix, probabilities: np.ndarray, alpha: np.ndarray, n_passes: int
) -> np.ndarray:
    """Return n, documents x padded topics, under one prior."""
    folding = Folding.of(counts, probabilities, alpha[None])
    out = aligned_zeros((counts.shape[0], len(alpha)), np.float32)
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
    size, prior, offsets = _SEATS * width, pointer(given.slabs), pointer(given.offsets)
    held, steps = shifted(prior, size), shifted(prior, 2 * size)
    for leader in range(0, len(documents), _SEATS):
        n_seats = min(_SEATS, len(documents) - leader)
        longest = order[leader + n_seats - 1]
        n_steps = starts[longest + 1] - starts[longest]
        for seat in range(_SEATS):
            # A spare seat repeats a document, and a spare step a word, with a count of 0.
            document = order[leader + min(seat, n_seats - 1)]
            begin, final = starts[document], starts[document + 1] - 1
            for k in range(0, width, LANES):
                store(prior, _SEATS * k + seat * LANES, load(alpha, rows[document] * width + k))
                store(held, _SEATS * k + seat * LANES, spread(0))
            for step in range(n_steps):
                own = shifted(factors, 2 * _SEATS * step + seat)
                own[0] = counts[begin + step] if begin + step <= final else np.float32(0)
                offsets[_SEATS * step + seat] = words[min(begin + step, final)] * width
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

        for seat in range(n_seats):
            document = order[leader + seat]
            begin, final = starts[document], starts[document + 1] - 1
            if len(by_document):
                out = shifted(pointer(by_document), document * width)
                for k in range(0, width, LANES):
                    store(out, k, larger(load(held, _SEATS * k + seat * LANES), spread(0)))
            for step in range(final + 1 - begin if len(by_word) else 0):
                own = shifted(factors, 2 * _SEATS * step + seat)
                out = shifted(pointer(by_word), words[begin + step] * width)
                coming = shifted(pointer(by_word), words[min(begin + step + 4, final)] * width)
                weights = shifted(steps, size * step + seat * LANES)
                times = spread(own[0] * own[_SEATS])
                for k in range(0, width, LANES):
                    prefetch(coming, k)
                    store(out, k, multiply_add(times, load(weights, _SEATS * k), load(out, k)))


@kernel
def _rows(table: Any, offsets: Any, step: int) -> Any:
    """Point at the row of φ for each seat's word."""
    own = shifted(offsets, _SEATS * step)
    first, second = shifted(table, own[0]), shifted(table, own[1])
    return first, second, shifted(table, own[2]), shifted(table, own[3])


@kernel
def _open(
    prior: Any, steps: Any, factors: Any, rows: Any, coming: Any, step: int, size: int
) -> None:
    """Weigh the topics of a step's words by the prior alone, and fetch the `coming` rows."""
    own, slab = shifted(factors, 2 * _SEATS * step), shifted(steps, size * step)
    for seat in range(_SEATS):
        total = spread(0)
        for column in range(0, size // _SEATS, LANES):
            prefetch(coming[seat], column)
            k = _SEATS * column + seat * LANES
            weights = multiply(load(rows[seat], column), load(prior, k))
            store(slab, k, weights)
            total = add(total, weights)
        own[_SEATS + seat] = _inverse_sum(total)


@kernel
def _put_back(held: Any, steps: Any, factors: Any, step: int, size: int) -> None:
    """Add a step's c γ to n."""
    own, weights = shifted(factors, 2 * _SEATS * step), shifted(steps, size * step)
    for seat in range(_SEATS):
        times = spread(own[seat] * own[_SEATS + seat])
        for k in range(seat * LANES, size, _SEATS * LANES):
            store(held, k, multiply_add(times, load(weights, k), load(held, k)))


@kernel
def _revise(
    prior: Any, held: Any, steps: Any, factors: Any, rows: Any, step: int, last: int, size: int
) -> None:
    """Put the `last` step's words back into n, take this one's out, and weigh their topics anew."""
    own, before = shifted(factors, 2 * _SEATS * step), shifted(factors, 2 * _SEATS * last)
    slabs = prior, held, shifted(steps, size * step), shifted(steps, size * last)
    a, b = _multipliers(own, before, 0), _multipliers(own, before, 1)
    c, d = _multipliers(own, before, 2), _multipliers(own, before, 3)
    first = second = third = fourth = spread(0)
    for column in range(0, size // _SEATS, LANES):
        k = _SEATS * column
        first = add(first, _weigh(slabs, k, load(rows[0], column), a))
        second = add(second, _weigh(slabs, k + LANES, load(rows[1], column), b))
        third = add(third, _weigh(slabs, k + 2 * LANES, load(rows[2], column), c))
        fourth = add(fourth, _weigh(slabs, k + 3 * LANES, load(rows[3], column), d))
    own[_SEATS], own[_SEATS + 1] = _inverse_sum(first), _inverse_sum(second)
    own[_SEATS + 2], own[_SEATS + 3] = _inverse_sum(third), _inverse_sum(fourth)


@kernel
def _multipliers(own: Any, before: Any, seat: int) -> Any:
    return (
        spread(before[seat] * before[_SEATS + seat]),
        spread(own[_SEATS + seat]),
        spread(-own[seat]),
    )


@kernel
def _weigh(slabs: Any, k: int, probabilities: Any, multipliers: Any) -> Any:
    prior, held, weights, last = slabs
    back, to_one, less = multipliers
    n, old = multiply_add(back, load(last, k), load(held, k)), multiply(to_one, load(weights, k))
    new = multiply(probabilities, add(load(prior, k), larger(subtract(n, old), spread(0))))
    store(held, k, multiply_add(less, old, n))
    store(weights, k, new)
    return new


@kernel
def _inverse_sum(values: Any) -> np.float32:
    return np.float32(1) / first_lane(lane_sum(values))
