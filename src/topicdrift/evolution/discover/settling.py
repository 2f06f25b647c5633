"""Settle rough topics on some passages, token by token and passage by passage.

A topic's counts are (1 − w) times those from Gibbs sampling plus w times those from spherical
k-means. A token can be assigned by itself only if its passage has several others, and its word
several other uses. So with L the mean length of a passage and U the mean uses of a word,

    1 − w = L / (L + `whole_tokens`) · U⁴ / (U⁴ + `whole_uses`⁴)

References
----------
Dhillon and Modha (2001). Concept decompositions for large sparse text data using clustering.
Machine Learning 42.
"""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.gibbs import sampled_counts, total_alpha
from topicdrift.evolution.discover.k_means import k_means
from topicdrift.evolution.infer.inferencer import Inferencer
from topicdrift.evolution.matrices import cluster_sums, with_values
from topicdrift.evolution.stored.centroids import vector_sums
from topicdrift.evolution.stored.keyword_topics import KeywordTopic
from topicdrift.evolution.tuning import DISCOVER
from topicdrift.static.kernels.chain import flat_table


def settled(
    passages: sparse.csr_matrix,
    vectors: np.ndarray,
    start: np.ndarray,
    held: np.ndarray,
    asked: Mapping[int, KeywordTopic],
    n_sweeps: int,
    whole_tokens: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the table of damped `passages`, laid out as `start` and the known topics' `held` are.

    A table has a column for each topic and then the background's, and a row for each word and then
    those of `vector_sums`.
    """
    (n_passages, n_words), width = passages.shape, start.shape[1]
    inferencer = Inferencer(start, n_passages, total_alpha(passages), n_words=n_words)
    found, held = flat_table(n_passages, width), held[:n_words]
    counts = sampled_counts(passages, vectors, inferencer, held, n_sweeps, rng, asked, found)
    counts, cluster = counts.toarray(), found[:, : width - 1].argmax(axis=1)
    length = passages.sum() / n_passages
    uses = (passages.sum() + held.sum()) / np.count_nonzero(counts.any(axis=1) | held.any(axis=1))
    whole = 1 - length / (length + whole_tokens) / (1 + (DISCOVER.whole_uses / uses) ** 4)
    if whole > DISCOVER.least_whole:
        values = with_values(passages, passages.data.astype(np.float32))
        # By words alone, k-means would undo what the vectors have joined.
        if not vectors.shape[1]:
            cluster = _clustered(values, cluster, counts, held, asked)
        counts[:, :-1] *= 1 - whole
        counts[:, :-1] += whole * cluster_sums(values, cluster, width - 1)
    return np.vstack([counts, vector_sums(vectors, cluster, width)])


def _clustered(
    passages: sparse.csr_matrix,
    cluster: np.ndarray,
    counts: np.ndarray,
    held: np.ndarray,
    asked: Mapping[int, KeywordTopic],
) -> np.ndarray:
    """Run spherical k-means on TF-IDF.

    A confined topic gains no passage: being small, it would draw all that merely mention it.
    """
    n_passages = passages.shape[0] * (1 + held.sum() / passages.sum())
    inferencer = Inferencer(counts + held, n_passages, 0)
    points = inferencer.tfidf(passages)
    barred = np.zeros((len(cluster), inferencer.n_topics), bool)
    for topic, keywords in asked.items():
        if keywords.confined:
            barred[:, topic] = (cluster != topic) | ~keywords.matches(passages)
    # The held counts weigh what these passages' do, token for token.
    weights = inferencer.idf * (points.sum() / (passages @ inferencer.idf).sum())
    return k_means(
        points, cluster, weights[:, None] * held[:, :-1], DISCOVER.k_means_passes, barred
    )
