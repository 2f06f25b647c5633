"""Weigh the words by which a passage shows that it is about a topic.

A word's TF-IDF weight in the topic's profile is multiplied by e² w².

- e is the topic's part of the word's uses, so that words of many subjects say little.
- w allows for confounding by date. A topic that is strong in some years also collects whatever else
  those years' documents have, such as a transcriber's habit, and would seem to come back with it.
  Let s be how much of the topic's other leading words a passage has, O the sum of s over the
  passages with the word, and E what as many random passages give. Then

      f = (O − E within the same periods) / (O − E over all periods)

  is the part of the association that dates do not explain, and w is f over its mean for the topic's
  words, or 1 if that is less.

References
----------
Mantel and Haenszel (1959). Statistical aspects of the analysis of data from retrospective studies
of disease. Journal of the National Cancer Institute 22.
"""

import numpy as np
from scipy import sparse

from topicdrift.evolution.infer.inferencer import Inferencer
from topicdrift.evolution.matrices import sum_rows, with_values
from topicdrift.evolution.tuning import SHARES
from topicdrift.static.kernels.products import times, transposed_times

_TRACE = 1e-12


def signatures(
    passages: sparse.csr_matrix, period: np.ndarray, inferencer: Inferencer
) -> np.ndarray:
    """Return unit vectors, words x topics, from damped `passages` and their periods' keys."""
    counts, plain = inferencer.counts, inferencer.signatures
    weights = plain * np.square(counts[:, :-1] / np.maximum(counts.sum(1, keepdims=True), _TRACE))
    if (stratum := strata(period)).any():
        last = min(SHARES.tested_words, len(plain)) - 1
        words = np.unique(np.argpartition(-weights, last, axis=0)[: last + 1])
        # The fourth power leaves the leading words, so a stray phrase cannot vouch for itself.
        vectors, leading = inferencer.tfidf(passages)[:, words], plain[words] ** 4
        weights[words] *= np.square(_unconfounded(vectors, stratum, leading))
    return np.asarray(weights / np.maximum(np.linalg.norm(weights, axis=0), _TRACE))


def strata(period: np.ndarray) -> np.ndarray:
    """Number the passages' periods, joining thin ones to their neighbours."""
    _, position, sizes = np.unique(period, return_inverse=True, return_counts=True)
    least = max(SHARES.stratum_passages, len(period) // SHARES.most_strata)
    return np.unique((np.cumsum(sizes) - sizes) // least, return_inverse=True)[1][position]


def _unconfounded(
    vectors: sparse.csr_matrix, stratum: np.ndarray, leading: np.ndarray
) -> np.ndarray:
    """Return w, words x topics. A passage's s is its vector times `leading`, without the word."""
    scores, held = times(vectors, leading), with_values(vectors, np.ones_like(vectors.data))

    def expected(into: np.ndarray) -> np.ndarray:
        sizes = np.bincount(into)[:, None]
        holders, totals = (sum_rows(of, into, len(sizes)).toarray() for of in (held, vectors))
        means = sum_rows(scores, into, len(sizes)) / sizes
        return np.asarray(holders.T @ means - (holders * totals / sizes).sum(0)[:, None] * leading)

    observed = transposed_times(held, scores) - np.asarray(vectors.sum(axis=0)).T * leading
    within, overall = (observed - expected(into) for into in (stratum, 0 * stratum))
    part = np.divide(within, overall, out=np.ones_like(within), where=overall > 0).clip(0, 1)
    usual = (part * leading).sum(axis=0) / np.maximum(leading.sum(axis=0), _TRACE)
    return np.asarray(np.minimum((part + SHARES.least_within) / (usual + SHARES.least_within), 1))
