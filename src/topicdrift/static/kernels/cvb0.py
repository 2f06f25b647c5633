"""Fold documents into fixed topics without sampling, by zero-order collapsed variational Bayes.

Word w of a document has responsibilities γ_wk ∝ φ_wk (α_k + n_k − γ_wk), where n_k = Σ_w c_w γ_wk.
"""

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.lanes import (
    LANES,
    add,
    aligned_zeros,
    divide,
    lane_sum,
    larger,
    load,
    multiply,
    pointer,
    prefetch,
    shifted,
    spread,
    store,
    subtract,
)


def expected_counts(
    counts: sparse.csr_matrix, probabilities: np.ndarray, alpha: np.ndarray, n_passes: int
) -> np.ndarray:
    """Return n, documents x topics, for `probabilities` φ, words x topics in whole vectors.

    Every word needs a positive probability under some topic whose `alpha` is positive.
    """
    width = len(alpha)
    if counts.shape[1] > len(probabilities) or probabilities.shape[1:] != (width,) or width % LANES:
        raise ValueError("the counts, the topics and alpha do not fit together")
    out = aligned_zeros((counts.shape[0], width), np.float32)
    _passes(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int32, copy=False),
        counts.data.astype(np.float32),
        np.ascontiguousarray(probabilities, np.float32),
        alpha.astype(np.float32),
        n_passes,
        aligned_zeros((1 + np.diff(counts.indptr).max(initial=0), width), np.float32),
        out,
    )
    return np.maximum(out, 0, out=out)


@kernel
def _passes(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    probabilities: np.ndarray,
    alpha: np.ndarray,
    n_passes: int,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    """`scratch` holds one word's weights, and then the γ of each word of a document."""
    width, zero = len(alpha), spread(0)
    table, prior, weights = pointer(probabilities), pointer(alpha), pointer(scratch)
    for document in range(len(out)):
        first, held = starts[document], shifted(pointer(out), document * width)
        length = starts[document + 1] - first
        # The opening pass reads each word alone, so that the order of words hardly matters.
        for at in range(length):
            row, own = shifted(table, words[first + at] * width), shifted(weights, (1 + at) * width)
            coming = shifted(table, words[min(first + at + 4, len(words) - 1)] * width)
            total = zero
            for k in range(0, width, LANES):
                prefetch(coming, k)
                total = add(total, multiply(load(row, k), load(prior, k)))
            scale, count = divide(spread(1), lane_sum(total)), spread(counts[first + at])
            for k in range(0, width, LANES):
                new = multiply(multiply(load(row, k), load(prior, k)), scale)
                store(held, k, add(load(held, k), multiply(count, new)))
                store(own, k, new)
        for _ in range(n_passes):
            for at in range(length):
                row = shifted(table, words[first + at] * width)
                own, total = shifted(weights, (1 + at) * width), zero
                for k in range(0, width, LANES):
                    others = larger(subtract(load(held, k), load(own, k)), zero)
                    weight = multiply(load(row, k), add(load(prior, k), others))
                    store(weights, k, weight)
                    total = add(total, weight)
                scale, count = divide(spread(1), lane_sum(total)), spread(counts[first + at])
                for k in range(0, width, LANES):
                    new = multiply(load(weights, k), scale)
                    change = multiply(count, subtract(new, load(own, k)))
                    store(held, k, add(load(held, k), change))
                    store(own, k, new)
