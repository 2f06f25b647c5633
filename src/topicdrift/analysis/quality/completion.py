"""Score topics by document completion.

It fits a mixture θ to half of a document's tokens, and scores each other token w by
log Σₖ θₖ p(w | k).

References
----------
Wallach, H., Murray, I., Salakhutdinov, R. and Mimno, D. (2009). Evaluation methods for topic
models. ICML.
"""

import numpy as np
from scipy.sparse import csr_matrix

from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.inner import inner

# Topics are blended with this much of the corpus's word frequencies, so no word is impossible.
_BACKGROUND = 0.01
# A mixture is fitted by this many EM steps, under a flat prior worth this many tokens. These are
# fixed, not the model's, so that any tool's topics can be scored alike.
_STEPS, _PRIOR_TOKENS = 30, 15.0


def complete(
    counts: csr_matrix, seen: np.ndarray, topic_word: np.ndarray, unigram: np.ndarray
) -> float:
    """Fit each document's mixture on the `seen` part of its counts (one number for each entry
    of `counts.data`), and return the log likelihood of the rest."""
    n_words = counts.shape[1]
    if not (len(topic_word) and topic_word.shape[1] == len(unigram) == n_words):
        raise ValueError("There must be a topic, and topics and counts must have the same words.")
    blended = (1 - _BACKGROUND) * topic_word + _BACKGROUND * unigram
    return _complete(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int64),
        seen.astype(np.float64),
        (counts.data - seen).astype(np.float64),
        np.ascontiguousarray(blended.T, np.float64),
    )


@kernel
def _complete(
    starts: np.ndarray,
    words: np.ndarray,
    seen: np.ndarray,
    held: np.ndarray,
    word_topic: np.ndarray,
) -> float:
    """`words`, `seen` and `held` are per entry of a CSR matrix; `word_topic` is [V, K]."""
    n_topics = word_topic.shape[1]
    mixture, gradient = np.empty(n_topics), np.empty(n_topics)
    log_likelihood = 0.0
    for document in range(len(starts) - 1):
        mixture[:] = 1 / n_topics
        for _ in range(_STEPS):
            gradient[:] = 0
            for entry in range(starts[document], starts[document + 1]):
                if seen[entry] > 0:
                    row = word_topic[words[entry]]
                    weight = seen[entry] / inner(row, mixture)
                    for k in range(n_topics):
                        gradient[k] += weight * row[k]
            total = inner(mixture, gradient) + _PRIOR_TOKENS
            for k in range(n_topics):
                mixture[k] = (mixture[k] * gradient[k] + _PRIOR_TOKENS / n_topics) / total
        for entry in range(starts[document], starts[document + 1]):
            log_likelihood += held[entry] * np.log(inner(word_topic[words[entry]], mixture))
    return log_likelihood
