"""What a fitted `LDA` does with its topics: read and score documents, and word them by shard."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.tasks import workers
from topicdrift.static.estimator import CountEstimator
from topicdrift.static.solvers.inference import completion_log_likelihood, mixtures
from topicdrift.static.solvers.tied.labels import known_shards, place_of
from topicdrift.static.solvers.tied.wordings import Wordings


class ReadsDocuments(CountEstimator):
    """The methods of `LDA` that hold its topics fixed."""

    n_jobs: int | None
    executor: Executor | None
    alpha_: np.ndarray
    strengths_: np.ndarray
    shards_: np.ndarray
    _shard_counts_: sparse.csr_matrix | None

    def transform(self, X: Any, *, shards: Any = None) -> np.ndarray:
        """Infer each document's mixture of the topics.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (documents, words)
            Counts of the words that `fit` saw.
        shards : array-like of shape (documents,), optional
            Each document's shard, whose wording it is read with.

        Returns
        -------
        ndarray of shape (documents, topics)
            Rows sum to 1.

        Examples
        --------
        >>> model.transform([[5, 4, 0, 1]]).shape
        (1, 2)
        """
        counts = self._counts_to_score(X)
        with workers(self.n_jobs, self.executor) as pool:
            if shards is not None:
                places = known_shards(shards, counts.shape[0], self._names())
                return self._wordings().mixtures(counts, places, self.alpha_, pool)
            return mixtures(counts, self.components_, self.alpha_, self._samples(), pool)

    def score(self, X: Any, y: Any = None, *, shards: Any = None) -> float:
        """Score documents by completion: higher is better.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (documents, words)
            Counts of the words that `fit` saw.
        y : None
            Ignored.
        shards : array-like of shape (documents,), optional
            Each document's shard, whose wording it is read with.

        Returns
        -------
        float
            The mean log probability of half of each document's tokens, given the rest.

        Examples
        --------
        >>> model.score([[9, 8, 0, 0]]) > model.score([[9, 0, 0, 8]])
        True
        """
        counts = self._counts_to_score(X)
        with workers(self.n_jobs, self.executor) as pool:
            if shards is not None:
                places = known_shards(shards, counts.shape[0], self._names())
                return self._wordings().completion_log_likelihood(counts, places, self.alpha_, pool)
            model = self.components_, self.alpha_
            return completion_log_likelihood(counts, *model, self._samples(), pool)

    def perplexity(self, X: Any, *, shards: Any = None) -> float:
        """Give the perplexity of documents that `fit` has not seen: lower is better.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (documents, words)
            Counts of the words that `fit` saw.
        shards : array-like of shape (documents,), optional
            Each document's shard, whose wording it is read with.

        Returns
        -------
        float
            The exponential of minus `score`.

        Examples
        --------
        >>> round(model.perplexity([[9, 8, 0, 0], [0, 0, 7, 9]]))
        2
        """
        return float(np.exp(-self.score(X, shards=shards)))

    def topic_word(self, shard: Any) -> np.ndarray:
        """Give the topics as one named shard words them.

        Parameters
        ----------
        shard : str or number
            One of `shards_`.

        Returns
        -------
        ndarray of shape (topics, words)
            Rows sum to 1, and are in the order of `components_`.

        Examples
        --------
        >>> model = td.LDA(2, method="dcm", n_iter=20).fit(counts, shards=["UK", "US"] * 40)
        >>> model.topic_word("UK").shape
        (2, 4)
        """
        place = place_of(shard, self._names())
        return self._wordings().topics(place)

    def _names(self) -> np.ndarray:
        self._require_fit()
        if not hasattr(self, "shards_"):
            raise TopicdriftError(
                'This LDA has no named shards. Use method="hierarchical" or "dcm", '
                "and pass shards to fit."
            )
        return self.shards_

    def _wordings(self) -> Wordings:
        return Wordings(self.components_, self.strengths_, self._shard_counts_)
