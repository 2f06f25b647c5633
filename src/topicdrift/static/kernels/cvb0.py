"""Fold documents into fixed topics without sampling, by zero-order collapsed variational Bayes.

Word w of a document has responsibilities γ_wk ∝ φ_wk (α_k + n_k − γ_wk), where n_k = Σ_w c_w γ_wk.
"""

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel


def expected_counts(
    counts: sparse.csr_matrix, probabilities: np.ndarray, alpha: np.ndarray, n_passes: int
) -> np.ndarray:
    """Return n, documents x topics, for `probabilities` φ, words x topics.

    Every word needs a positive probability under some topic whose `alpha` is positive.
    """
    if counts.shape[1] > len(probabilities) or probabilities.shape[1:] != alpha.shape:
        raise ValueError("the counts, the topics and alpha do not fit together")
    out = np.zeros((counts.shape[0], len(alpha)), np.float32)
    _passes(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int32, copy=False),
        counts.data.astype(np.float32),
        np.ascontiguousarray(probabilities, np.float32),
        alpha.astype(np.float32),
        n_passes,
        np.empty((np.diff(counts.indptr).max(initial=0), len(alpha)), np.float32),
        out,
    )
    return out


@kernel
def _passes(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    probabilities: np.ndarray,
    alpha: np.ndarray,
    n_passes: int,
    gamma: np.ndarray,
    out: np.ndarray,
) -> None:
    zero, one, width = np.float32(0), np.float32(1), len(alpha)
    weights = np.empty(width, np.float32)
    for document in range(len(out)):
        first, held = starts[document], out[document]
        length = starts[document + 1] - first
        gamma[:length] = 0
        for done in range(n_passes + 1):
            # The opening pass reads each word alone, so that the order of words hardly matters.
            context = one if done else zero
            for at in range(length):
                row, own = probabilities[words[first + at]], gamma[at]
                total = zero
                for topic in range(width):
                    others = context * max(held[topic] - own[topic], zero)
                    weights[topic] = row[topic] * (alpha[topic] + others)
                    total += weights[topic]
                scale, count = one / total, counts[first + at]
                for topic in range(width):
                    new = weights[topic] * scale
                    held[topic] += count * (new - own[topic])
                    own[topic] = new
        for topic in range(width):
            held[topic] = max(held[topic], zero)
