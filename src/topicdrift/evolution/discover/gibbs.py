"""Collapsed Gibbs sampling of topics beside a background, on damped counts.

    p(k) ∝ (n_dk + α_k) · (n_wk + m_wk + β) / (n_k + m_k + Vβ)

m is a topic's prior counts: those of a known topic, or for the background the corpus's own.

References
----------
Griffiths and Steyvers (2004). Finding scientific topics. PNAS 101.
"""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from topicdrift.evolution.infer.inferencer import Inferencer
from topicdrift.evolution.matrices import column_sums
from topicdrift.evolution.stored.keyword_topics import KeywordPriors, KeywordTopic
from topicdrift.evolution.tuning import INFER, VECTORS
from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens
from topicdrift.static.kernels.draining import drained


def total_alpha(passages: sparse.csr_matrix) -> float:
    """Return the total of the prior on the topics of such passages."""
    return float(INFER.alpha_per_token * passages.sum() / passages.shape[0])


def sampled_counts(
    passages: sparse.csr_matrix,
    vectors: np.ndarray,
    inferencer: Inferencer,
    prior: np.ndarray,
    n_sweeps: int,
    rng: np.random.Generator,
    asked: Mapping[int, KeywordTopic],
    by_passage: np.ndarray,
) -> sparse.csr_matrix:
    """Return the expected counts after `n_sweeps`, and add them to `by_passage`.

    The chain starts from the topics of `inferencer`. `prior` and the counts are words x topics,
    with the background last. `by_passage` is passages x padded topics.
    """
    start, width = inferencer.counts, inferencer.n_topics + 1
    matched, nearness = KeywordPriors.of(passages, asked), inferencer.nearness(passages, vectors)

    def priors(sizes: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        alpha = matched.for_fitting(inferencer.prior(sizes))
        return inferencer.centroids.tilted(alpha, matched.row, nearness)

    chain = Chain.over(*tokens(passages), *priors(None), int(rng.integers(2**63)))
    chain.start(inferencer.probabilities, 1)
    table = flat_table(len(start), width, TUNING.beta)
    table[:, :width] += prior
    # With all counts lent to it, the background cannot become a subject.
    table[:, width - 1] += column_sums(passages)
    totals = table.sum(axis=0, dtype=np.float64)
    borrowed = totals.copy()
    chain.join(table, totals)
    for _ in range(n_sweeps):
        # Alpha follows the topics' sizes, or every topic would be pushed to the same size.
        sizes = (totals - borrowed)[: width - 1] + 1
        chain.alpha[:, :width] = priors(sizes)[0]
        chain.sweep(table, totals, 1)
    expected = flat_table(*start.shape)
    chain.sweep(table, totals, 1, expected, by_passage)
    if nearness is not None:
        by_passage += VECTORS.own * chain.alpha
    return drained(expected, chain.words, width)
