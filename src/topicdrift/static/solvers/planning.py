"""Check LDA's settings, and fill in those that follow from the data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.runtime.errors import TopicdriftError, check_between, check_choice, check_whole
from topicdrift.runtime.seeds import root_seed
from topicdrift.static.counts import default_shards, margins, shard_bounds
from topicdrift.static.kernels.dense import MOST_TOPICS
from topicdrift.static.kernels.priors import PRIOR_RANGE
from topicdrift.static.solvers.problem import Plan, fastest_sampler, first_priors

TIED_METHODS = ("hierarchical", "dcm")
_METHODS = ("auto", "dense", "sparse", "alias", "variational", "asynchronous", *TIED_METHODS)
_SWEEPS, _EM_STEPS = 200, 30


def planned(settings: Mapping[str, Any], counts: sparse.csr_matrix) -> Plan:
    """Turn the estimator's arguments into the plan of a fit to `counts`."""
    n_topics = check_whole("n_topics", settings["n_topics"], most=MOST_TOPICS)
    lengths, frequencies = margins(counts)
    method = check_choice("method", settings["method"], _METHODS)
    usual = _EM_STEPS if method == "variational" else _SWEEPS
    n_iter = _whole_or("n_iter", settings["n_iter"], usual)
    affordable = default_shards(lengths.sum(), counts.shape[1])
    bounds = shard_bounds(lengths, _whole_or("n_shards", settings["n_shards"], affordable))
    from_cosac = check_choice("init", settings["init"], ("cosac", "random")) == "cosac"
    if method == "auto":
        random_sweeps = None if from_cosac else n_iter
        method = fastest_sampler(n_topics, lengths, frequencies, len(bounds), random_sweeps)
    alpha, beta = settings["alpha"], settings["beta"]
    first_alpha, first_beta = first_priors(lengths, n_topics, counts.shape[1])
    return Plan(
        method=method,
        alpha=_alphas(first_alpha if alpha is None else alpha, n_topics),
        beta=first_beta if beta is None else _prior("beta", beta),
        learns_alpha=alpha is None,
        learns_beta=beta is None,
        from_cosac=from_cosac,
        n_iter=n_iter,
        n_averaged=_whole_or("n_averaged", settings["n_averaged"], (n_iter + 3) // 4, n_iter),
        bounds=bounds,
        seed=root_seed(settings["random_state"]),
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
    return check_between(name, value, *PRIOR_RANGE)
