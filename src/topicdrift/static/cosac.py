"""Conic scan-and-cover (Yurochkin, Guha and Nguyen 2017), as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from topicdrift.runtime.errors import TopicdriftError, check_positive, check_whole
from topicdrift.runtime.seeds import root_seed
from topicdrift.runtime.tasks import workers
from topicdrift.static.cones.published import cosac_topics
from topicdrift.static.cones.whitened import whitened_topics
from topicdrift.static.estimator import CountEstimator
from topicdrift.static.kernels.dense import MOST_TOPICS
from topicdrift.static.solvers.inference import mixtures

_TOTAL_ALPHA = 2.0  # CoSAC has no prior of its own; `transform` uses this weak one.


class CoSAC(CountEstimator):
    """Find topics, and their number, from the geometry of a documents x words matrix of counts.

    Parameters
    ----------
    n_topics : the number of topics. None finds it.
    whiten : scan among the leading singular directions and polish by sampling, which needs whole
        counts. False is the published method.
    omega : the cosine distance from its axis at which a cone ends, without whitening.
    min_share : the least share of the documents that a cone must hold, without whitening.
    random_state : the seed. The published method draws nothing.

    Attributes
    ----------
    components_ : topics x words, rows summing to 1.
    n_topics_ : how many there are.
    """

    _kind = "CoSAC"

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        whiten: bool = True,
        omega: float = 0.6,
        min_share: float = 0.001,
        random_state: Any = 0,
    ) -> None:
        self.n_topics = n_topics
        self.whiten = whiten
        self.omega = omega
        self.min_share = min_share
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the topics of the counts `X`. `y` is ignored."""
        counts, wanted = self._counts_to_fit(X), self.n_topics
        if wanted is not None:
            wanted = check_whole("n_topics", wanted, most=MOST_TOPICS)
        omega, min_share = _below("omega", self.omega, 2), _below("min_share", self.min_share, 1)
        with workers(1):
            if self.whiten:
                topics, _ = whitened_topics(counts, root_seed(self.random_state), wanted)
            else:
                topics = cosac_topics(counts, omega=omega, min_share=min_share, n_topics=wanted)
        topics = topics.astype(np.float64)
        self.components_ = topics / topics.sum(axis=1, keepdims=True)
        self.n_topics_ = len(topics)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return each document's mixture: documents x topics, rows summing to 1."""
        counts = self._counts_to_score(X)
        alpha = np.full(self.n_topics_, _TOTAL_ALPHA / self.n_topics_)
        with workers(1) as pool:
            return mixtures(counts, self.components_, alpha, self._samples(), pool)

    def _samples(self) -> bool:
        return bool(self.whiten)


def _below(name: str, value: object, limit: float) -> float:
    number = check_positive(name, value)
    if number >= limit:
        raise TopicdriftError(f"{name} must be below {limit}, not {value!r}.")
    return number
