"""Latent Dirichlet allocation, as a scikit-learn estimator."""

from concurrent.futures import Executor
from typing import Any, Self

import numpy as np
from scipy import sparse

from topicdrift.runtime.errors import TopicdriftError, check_choice, check_positive, check_whole
from topicdrift.runtime.seeds import root_seed
from topicdrift.runtime.tasks import workers
from topicdrift.static.counts import default_shards, margins, shard_bounds
from topicdrift.static.estimator import CountEstimator
from topicdrift.static.kernels.dense import MOST_TOPICS
from topicdrift.static.kernels.priors import PRIOR_RANGE
from topicdrift.static.solvers.gibbs import fit_gibbs
from topicdrift.static.solvers.inference import completion_log_likelihood, mixtures
from topicdrift.static.solvers.problem import Plan, fastest_sampler, first_priors
from topicdrift.static.solvers.variational import fit_variational

_METHODS = ("auto", "dense", "sparse", "alias", "variational")
_SWEEPS, _EM_STEPS = 200, 30


class LDA(CountEstimator):
    """Latent Dirichlet allocation of a documents x words matrix of counts.

    Parameters
    ----------
    n_topics : the number of topics.
    method : "dense", "sparse" or "alias" (collapsed Gibbs samplers), "auto" (the faster of
        the first two for the data), or "variational" (EM, which also takes fractional counts).
    n_iter : exactly how many sweeps or EM steps to run. None means 200 sweeps or 30 steps.
    n_averaged : how many of the last sweeps the topics are averaged over. None: a quarter.
    alpha : the prior on a document's topics: one number, or one for each topic. None learns it.
    beta : the prior on a topic's words. None learns it.
    init : "cosac" starts from whitened CoSAC's topics, "random" from none.
    n_shards : how many parts are swept side by side; 1 is the exact serial sampler. None
        chooses from the size of the data.
    random_state : the seed. It gives one result, whatever `n_jobs` and `executor` are.
    n_jobs : the number of threads; -1 is every core.
    executor : a `concurrent.futures.Executor` to use instead of threads.

    Attributes
    ----------
    components_ : topics x words, rows summing to 1.
    topic_sizes_ : each topic's expected number of tokens.
    alpha_, beta_ : the priors, as learned or given.
    log_likelihood_ : log p(words, topics) after every tenth sweep and the last, or the
        variational bound at each EM step.
    method_, n_iter_, n_shards_ : what was run.
    """

    _kind = "LDA"

    def __init__(
        self,
        n_topics: int = 10,
        *,
        method: str = "auto",
        n_iter: int | None = None,
        n_averaged: int | None = None,
        alpha: Any = None,
        beta: float | None = None,
        init: str = "cosac",
        n_shards: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        executor: Executor | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.n_iter = n_iter
        self.n_averaged = n_averaged
        self.alpha = alpha
        self.beta = beta
        self.init = init
        self.n_shards = n_shards
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.executor = executor

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the topics of the counts `X`. `y` is ignored."""
        counts = self._counts_to_fit(X)
        plan = self._plan(counts)
        with workers(self.n_jobs, self.executor) as pool:
            found = (fit_gibbs if self._samples() else fit_variational)(counts, plan, pool)
        self.method_, self.n_iter_, self.n_shards_ = plan.method, plan.n_iter, len(plan.bounds)
        self.alpha_, self.beta_ = found.alpha, found.beta
        self.log_likelihood_ = np.array(found.trace)
        self.topic_sizes_ = found.word_topic.sum(axis=0)
        topics = found.word_topic.T
        topics += found.beta
        topics /= topics.sum(axis=1, keepdims=True)
        self.components_ = topics
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return each document's mixture: documents x topics, rows summing to 1."""
        counts = self._counts_to_score(X)
        with workers(self.n_jobs, self.executor) as pool:
            return mixtures(counts, self.components_, self.alpha_, self._samples(), pool)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean log probability of half of each document's tokens, given the rest."""
        counts = self._counts_to_score(X)
        with workers(self.n_jobs, self.executor) as pool:
            model = self.components_, self.alpha_
            return completion_log_likelihood(counts, *model, self._samples(), pool)

    def perplexity(self, X: Any) -> float:
        """Return exp(-score): lower is better. Pass documents that `fit` has not seen."""
        return float(np.exp(-self.score(X)))

    def _samples(self) -> bool:
        return str(getattr(self, "method_", self.method)) != "variational"

    def _plan(self, counts: sparse.csr_matrix) -> Plan:
        n_topics = check_whole("n_topics", self.n_topics, most=MOST_TOPICS)
        lengths, frequencies = margins(counts)
        method = check_choice("method", self.method, _METHODS)
        n_iter = _whole_or("n_iter", self.n_iter, _SWEEPS if self._samples() else _EM_STEPS)
        n_shards = _whole_or(
            "n_shards", self.n_shards, default_shards(lengths.sum(), counts.shape[1])
        )
        alpha, beta = first_priors(lengths, n_topics, counts.shape[1])
        bounds = shard_bounds(lengths, n_shards)
        from_cosac = check_choice("init", self.init, ("cosac", "random")) == "cosac"
        if method == "auto":
            random_sweeps = None if from_cosac else n_iter
            method = fastest_sampler(n_topics, lengths, frequencies, len(bounds), random_sweeps)
        return Plan(
            method=method,
            alpha=_alphas(alpha if self.alpha is None else self.alpha, n_topics),
            beta=beta if self.beta is None else _prior("beta", self.beta),
            learns_alpha=self.alpha is None,
            learns_beta=self.beta is None,
            from_cosac=from_cosac,
            n_iter=n_iter,
            n_averaged=_whole_or("n_averaged", self.n_averaged, (n_iter + 3) // 4, n_iter),
            bounds=bounds,
            seed=root_seed(self.random_state),
        )


def _whole_or(name: str, value: object, default: int, most: int | None = None) -> int:
    return default if value is None else check_whole(name, value, most=most)


def _alphas(alpha: Any, n_topics: int) -> np.ndarray:
    if np.ndim(alpha) == 0:
        return np.full(n_topics, _prior("alpha", alpha))
    if np.shape(alpha) != (n_topics,):
        raise TopicdriftError(f"alpha must be one number, or one for each of {n_topics} topics.")
    return np.array([_prior("alpha", value) for value in alpha])


def _prior(name: str, value: object) -> float:
    prior, (least, most) = check_positive(name, value), PRIOR_RANGE
    if not least <= prior <= most:
        raise TopicdriftError(f"{name} must lie between {least:g} and {most:g}, not {value!r}.")
    return prior
