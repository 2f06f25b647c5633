"""Scores of topics' top words against counts: NPMI and topic diversity.

For two top words, with p the share of documents that hold them,

    NPMI(u, v) = log(p(u, v) / (p(u) p(v))) / −log p(u, v)

and a topic's score is the mean over its pairs.

References
----------
Bouma, G. (2009). Normalized (pointwise) mutual information in collocation extraction. GSCL.
Lau, J. H., Newman, D. and Baldwin, T. (2014). Machine reading tea leaves: automatically evaluating
topic coherence and topic model quality. EACL.
Dieng, A., Ruiz, F. and Blei, D. (2020). Topic modeling in embedding spaces. Transactions of the
ACL 8. It defines topic diversity.
"""

import numpy as np
from scipy.sparse import csr_matrix


def top_words(topic_word: np.ndarray, top: int) -> np.ndarray:
    """Each row's `top` most probable columns, best first; all of them if there are fewer."""
    top = min(top, topic_word.shape[1])
    best = np.sort(np.argpartition(-topic_word, top - 1, axis=1)[:, :top], axis=1)
    order = np.argsort(-np.take_along_axis(topic_word, best, 1), axis=1, kind="stable")
    return np.take_along_axis(best, order, 1)


def cooccurrences(counts: csr_matrix, words: np.ndarray) -> np.ndarray:
    """For topics x n `words`, how many rows hold both of each pair: topics x n x n."""
    columns, place = np.unique(words, return_inverse=True)
    place = place.reshape(words.shape)
    present, n_blocks = counts[:, columns].tocoo(), counts.shape[0] // 32 + 1
    # Each word gets a bit for each row. Thirty-two of them add up exactly in a float.
    bits = np.ldexp(present.data > 0, present.row & 31, dtype=np.float64)
    sums = np.bincount(
        present.col * np.int64(n_blocks) + (present.row >> 5), bits, len(columns) * n_blocks
    )
    sets = sums.astype(np.uint32).reshape(len(columns), n_blocks)[place]
    by_first = [np.bitwise_count(sets[:, [at]] & sets).sum(axis=2) for at in range(words.shape[1])]
    return np.stack(by_first, axis=1).astype(np.int64)


def npmi(joint: np.ndarray, n_rows: int) -> np.ndarray:
    """Each topic's mean normalised pointwise mutual information, from `cooccurrences`.

    A pair that never meets scores -1, and one that is in every row 1. One word has no pairs: 0.
    """
    first, second = np.triu_indices(joint.shape[1], 1)
    if len(first) == 0:
        return np.zeros(len(joint))
    both = joint[:, first, second]
    values = np.where(both == 0, -1.0, 1.0)
    between = (both > 0) & (both < n_rows)
    chance = (joint[:, first, first] / n_rows * (joint[:, second, second] / n_rows))[between]
    values[between] = np.log(chance) / np.log(both[between] / n_rows) - 1
    return values.mean(1)


def coherence(joint: np.ndarray, n_rows: int) -> np.ndarray:
    """As `npmi`, but a pair that never meets is blamed only as far as chance would have it meet.

    Most pairs of words in short texts are expected to meet less than once. With e meetings
    expected, none counts as e / (1 + e): the mean of a Poisson rate whose prior is exponential.
    """
    alone = np.einsum("kii->ki", joint).astype(np.float64)
    expected = alone[:, :, None] * alone[:, None, :] / n_rows
    return npmi(np.where(joint > 0, joint, expected / (1 + expected)), n_rows)


def diversity(words: np.ndarray) -> float:
    """The share of distinct words in topics x n `words`."""
    return len(np.unique(words)) / words.size
