"""Infer passages' mixtures under fixed topics.

Inference is collapsed variational Bayes of order zero (CVB0). A token of word w has

    γ_k ∝ φ_wk · (n_k + α_k)

where n_k sums γ over the passage's other tokens. A count c enters as ⌈√c⌉.

References
----------
Asuncion, Welling, Smyth and Teh (2009). On smoothing and inference for topic models. UAI 25.
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import widened, with_values
from topicdrift.evolution.stored.centroids import Centroids, Vectors
from topicdrift.evolution.stored.keyword_topics import KeywordPriors, KeywordTopic
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tuning import INFER, SMOOTH, VECTORS
from topicdrift.static.kernels.chain import flat_table
from topicdrift.static.kernels.cvb0 import expected_counts

_TRACE = 1e-9
_IN_USE: WeakValueDictionary[tuple[Path, int, int], "Inferencer"] = WeakValueDictionary()


class Inferencer:
    """`counts` is words x topics with the background last, from `n_passages` passages.

    The background takes the words that fit any subject. It is left out of the shares. Any rows
    beyond `n_words` hold the topics' `vector_sums`, with which the passages' vectors are read.
    """

    def __init__(
        self,
        counts: np.ndarray,
        n_passages: float,
        alpha: float,
        asked: Mapping[int, KeywordTopic] | None = None,
        n_words: int | None = None,
    ) -> None:
        self.counts, self.n_passages, self.alpha = counts[:n_words], n_passages, alpha
        self.centroids = Centroids(counts[len(self.counts) :, :-1])
        self.n_topics, self.asked = counts.shape[1] - 1, asked or {}

    @classmethod
    def of(cls, profiles: Profiles) -> "Inferencer":
        n_words = profiles.counts.shape[0]
        return cls(
            profiles.table(), profiles.n_passages, profiles.alpha, profiles.confined, n_words
        )

    @classmethod
    def read(cls, profiles: Path, n_words: int) -> "Inferencer":
        """Tasks that overlap in one process share the result, which they must not change."""
        key = profiles, profiles.stat().st_mtime_ns, n_words
        if (found := _IN_USE.get(key)) is None:
            found = _IN_USE[key] = cls.of(Profiles.read(profiles).with_words(n_words))
        return found

    @cached_property
    def overall_shares(self) -> np.ndarray:
        masses = self.counts[:, :-1].sum(axis=0, dtype=np.float64) + _TRACE
        return np.asarray(masses / masses.sum())

    def prior(self, mean: np.ndarray | None = None) -> np.ndarray:
        """Return alpha, the background's last. It is centred on `mean`, and bars no topic.

        If `mean` has rows, so has the result.
        """
        mean = self.overall_shares if mean is None else mean
        shares = (1 - INFER.even_share) * mean / mean.sum(axis=-1, keepdims=True)
        shares += INFER.even_share / self.n_topics
        return self.alpha * widened(shares, self.n_topics + 1, INFER.background_alpha)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Words x padded topics."""
        table = flat_table(*self.counts.shape)
        topics = table[:, : self.n_topics + 1]
        np.add(self.counts, SMOOTH.beta, out=topics)
        topics /= topics.sum(axis=0, dtype=np.float64).astype(np.float32)
        # Smoothing alone would hand a word that no profile has to the smallest topic.
        topics[self._frequencies == 0, :-1] = _TRACE
        return table

    def topic_counts(
        self,
        passages: sparse.csr_matrix,
        vectors: Vectors,
        mean: np.ndarray | None = None,
        row: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return the expected counts of damped `passages` by topic, under `prior(mean)[row]`."""
        return self.expected_counts(passages, vectors, self.prior(mean), row)[:, :-1]

    def expected_counts(
        self,
        passages: sparse.csr_matrix,
        vectors: Vectors,
        prior: np.ndarray,
        row: np.ndarray | None = None,
        wide: bool = False,
    ) -> np.ndarray:
        """Return the expected counts by topic, all positive, with the background's last."""
        alpha = widened(prior, self.probabilities.shape[1])
        matched = KeywordPriors.of(passages, self.asked, row)
        nearness = self.nearness(passages, vectors)
        priors, rows = self.centroids.tilted(matched.for_reading(alpha), matched.row, nearness)
        found = expected_counts(passages, self.probabilities, priors, INFER.passes, rows, wide)
        if nearness is not None:
            found[:, : self.n_topics] += VECTORS.own * priors[:, : self.n_topics]
        trace = (_TRACE * np.atleast_2d(prior)).astype(np.float32)
        return np.asarray(found[:, : self.n_topics + 1] + (trace[row] if len(trace) > 1 else trace))

    def nearness(self, passages: sparse.csr_matrix, vectors: Vectors) -> np.ndarray | None:
        """Return passages x topics, from their vectors and their words; None without vectors."""
        if (cosines := self.centroids.read(vectors)) is None:
            return None
        return np.asarray(cosines + VECTORS.read_wording * (self.tfidf(passages) @ self.signatures))

    def shares(self, passages: sparse.csr_matrix, vectors: Vectors) -> np.ndarray:
        """Return `topic_counts` with rows that sum to 1."""
        found = self.topic_counts(passages, vectors)
        return found / found.sum(axis=1, keepdims=True)

    @cached_property
    def signatures(self) -> np.ndarray:
        """Unit TF-IDF vectors, words x topics.

        Each count is read as one less (leave-one-out), or a passage would resemble its own trace.
        """
        weights = np.maximum(self.counts[:, :-1] - 1, 0) * self.idf[:, None]
        return weights / np.maximum(np.linalg.norm(weights, axis=0), _TRACE)

    def tfidf(self, passages: sparse.csr_matrix) -> sparse.csr_matrix:
        """Return damped `passages`, none of them empty, as unit TF-IDF vectors."""
        values = passages.data.astype(np.float32) * self.idf[passages.indices]
        lengths = np.sqrt(np.add.reduceat(np.square(values), passages.indptr[:-1]))
        values /= np.repeat(lengths, np.diff(passages.indptr))
        return with_values(passages, values)

    @cached_property
    def _frequencies(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def idf(self) -> np.ndarray:
        return 1 + np.log1p(np.float32(self.n_passages) / (1 + self._frequencies))


def damped(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Replace each count n by ⌈√n⌉: words come in bursts, so a repeat says less than a new word."""
    roots = np.sqrt(counts.data, dtype=np.float32)
    return with_values(counts, np.ceil(roots, out=roots).astype(np.int32))
