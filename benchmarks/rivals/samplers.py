"""Other Gibbs samplers of LDA, for a fixed number of sweeps on one thread.

Each takes counts, the number of topics and the sweeps. It returns topics x words, and the CPU
seconds without the conversion of its input.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.harness import cpu_timed

TOTAL_ALPHA = 10.0  # tomotopy's default at 100 topics, and the better setting for topica


def tomotopy(counts: sparse.csr_matrix, n_topics: int, sweeps: int) -> tuple[np.ndarray, float]:
    from tomotopy import LDAModel

    model = LDAModel(k=n_topics, alpha=TOTAL_ALPHA / n_topics, seed=0)
    for document in as_tokens(counts):
        model.add_doc(document)
    _, seconds = cpu_timed(model.train, sweeps, workers=1)
    topics = [model.get_topic_word_dist(k) for k in range(n_topics)]
    return in_columns(topics, model.used_vocabs, counts), seconds


def topica(
    counts: sparse.csr_matrix, n_topics: int, sweeps: int, sampler: str = "sparse"
) -> tuple[np.ndarray, float]:
    from topica import LDA, Corpus

    corpus = Corpus.from_documents(list(as_tokens(counts)))
    model = LDA(n_topics, alpha_sum=TOTAL_ALPHA, seed=0, num_threads=1, sampler=sampler)
    _, seconds = cpu_timed(model.fit, corpus, **topica_plan(sweeps))
    return in_columns(model.topic_word, model.vocabulary, counts), seconds


SAMPLERS = {"tomotopy": tomotopy, "topica": topica, "topica-warp": partial(topica, sampler="warp")}


def topica_plan(sweeps: int) -> dict[str, Any]:
    """topica sweeps on to collect samples. Count those sweeps too, and let it average five."""
    samples, interval = (5, sweeps // 15) if sweeps >= 15 else (1, 1)
    sampling = {"num_samples": samples, "sample_interval": interval, "keep_theta_draws": False}
    return sampling | {"iters": sweeps - samples * interval, "progress": False}


def as_tokens(counts: sparse.csr_matrix) -> Iterator[list[str]]:
    """Each row as a list of words, a word being its column's number."""
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        yield names[counts.indices[start:end].repeat(counts.data[start:end])].tolist()


def in_columns(rows: Any, vocabulary: Iterable[str], counts: sparse.csr_matrix) -> np.ndarray:
    """Put a tool's topics back in the order of the columns of `counts`."""
    topics = np.zeros((len(rows), counts.shape[1]))
    topics[:, [int(word) for word in vocabulary]] = rows
    return topics / topics.sum(axis=1, keepdims=True)
