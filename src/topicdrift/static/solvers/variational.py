"""Fit LDA by variational EM, with the E-step over shards.

With c the counts, and Dirichlet posteriors γ_d for a document's mixture and λ_k for a topic,

    r_dwk ∝ exp(E[log θ_dk] + E[log φ_kw])
    γ_dk = α_k + Σ_w c_dw r_dwk,  λ_kw = β + Σ_d c_dw r_dwk

Each document starts from its last γ, so every step is coordinate ascent on the ELBO.

References
----------
- Blei, Ng and Jordan (2003). Latent Dirichlet allocation. JMLR 3.
- Minka (2000). Estimating a Dirichlet distribution. Technical report.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import digamma, gammaln, polygamma

from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import generator
from topicdrift.runtime.tasks import Workers
from topicdrift.static.counts import margins
from topicdrift.static.kernels.inner import inner
from topicdrift.static.kernels.priors import PRIOR_RANGE
from topicdrift.static.solvers.problem import Fit, Plan, first_topics

_FIT_STEPS = 8
_INFER_STEPS = 100
_CONVERGED = 1e-3  # A document has converged when a step moves less than this share of its tokens.
_PRIOR_STEPS = 20


class _Expectation(NamedTuple):
    doc_topic: np.ndarray  # [document, topic] gamma - alpha
    word_topic: np.ndarray  # [word, topic] expected counts
    log_theta: np.ndarray  # [topic] the sum over documents of E[log theta]
    bound: float  # the documents' terms


def fit_variational(counts: sparse.csr_matrix, plan: Plan, workers: Workers) -> Fit:
    """Alternate E-steps and M-steps `plan.n_iter` times."""
    lengths, frequencies = margins(counts)
    alpha, beta, (n_documents, n_words) = plan.alpha, plan.beta, counts.shape
    if plan.from_cosac:
        word_topic = first_topics(counts, len(alpha), plan.seed).T.astype(np.float64, order="C")
    else:
        word_topic = generator(plan.seed, "start").gamma(20, size=(n_words, len(alpha)))
    word_topic *= (frequencies / np.maximum(word_topic.sum(axis=1), 1e-300))[:, None]
    word_topic += 1  # The digamma function would all but rule out a first guess below 1.
    shards = [counts[begin:end].astype(np.float64) for begin, end in plan.bounds]
    gammas = [_even_gamma(lengths[begin:end], alpha) for begin, end in plan.bounds]
    concentration, trace = word_topic + beta, []  # lambda

    with progress("Variational EM", plan.n_iter) as advance:
        log_phi = _expected_log(concentration)
        for _ in range(plan.n_iter):
            # Each word is scaled by its best topic, which keeps small priors from underflowing.
            peaks = log_phi.max(axis=1)
            phi = np.exp(log_phi - peaks[:, None])
            bound = frequencies @ peaks + _topics_bound(concentration, log_phi, beta)
            word_topic, log_theta = np.zeros_like(phi), np.zeros_like(alpha)
            jobs = [(*shard, phi, alpha, _FIT_STEPS) for shard in zip(shards, gammas, strict=True)]
            for number, found in enumerate(workers.map(_e_step, jobs)):
                gammas[number] = found.doc_topic + alpha
                word_topic += found.word_topic
                log_theta += found.log_theta
                bound += found.bound
            trace.append(float(bound))

            concentration = word_topic + beta
            log_phi = _expected_log(concentration)
            if plan.learns_alpha and len(alpha) > 1:
                alpha = _likelier_prior(alpha, log_theta / n_documents, 1)
            if plan.learns_beta and n_words > 1:
                beta = float(_likelier_prior(np.array([beta]), log_phi.mean(), n_words)[0])
            advance()
    return Fit(word_topic, alpha, beta, trace)


def variational_counts(counts: sparse.csr_matrix, phi: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Return documents x topics: expected counts under fixed phi[word, topic]."""
    gamma = _even_gamma(margins(counts)[0], alpha)
    return _e_step(counts.astype(np.float64), gamma, phi, alpha, _INFER_STEPS).doc_topic


def _even_gamma(lengths: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return alpha + 1 + lengths[:, None] / len(alpha)


def _expected_log(concentration: np.ndarray) -> np.ndarray:
    return digamma(concentration) - digamma(concentration.sum(axis=0))


def _topics_bound(concentration: np.ndarray, log_phi: np.ndarray, beta: float) -> float:
    """Return minus the KL divergence of the topics' Dirichlets from their prior."""
    n_words, n_topics = concentration.shape
    prior = n_topics * (gammaln(n_words * beta) - n_words * gammaln(beta))
    posterior = gammaln(concentration).sum() - gammaln(concentration.sum(axis=0)).sum()
    return float(prior + posterior + np.vdot(beta - concentration, log_phi))


def _likelier_prior(prior: np.ndarray, mean_log: np.ndarray, copies: int) -> np.ndarray:
    """Minka's fixed point for a Dirichlet, each of whose entries stands for `copies` equal ones."""
    for _ in range(_PRIOR_STEPS):
        prior = np.clip(_inverse_digamma(digamma(copies * prior.sum()) + mean_log), *PRIOR_RANGE)
    return prior


def _inverse_digamma(y: np.ndarray) -> np.ndarray:
    """Newton's method, from the starting point in Minka (2000, appendix C)."""
    x = np.where(y >= -2.22, np.exp(y) + 0.5, -1 / (np.minimum(y, -2.22) + np.euler_gamma))
    for _ in range(5):
        x -= (digamma(x) - y) / polygamma(1, x)
    return np.atleast_1d(x)


def _e_step(
    counts: sparse.csr_matrix, gamma: np.ndarray, phi: np.ndarray, alpha: np.ndarray, n_steps: int
) -> _Expectation:
    gamma, word_topic, log_theta = gamma.copy(), np.zeros_like(phi), np.zeros_like(alpha)
    entries = counts.data, counts.indices, counts.indptr
    bound = _update_documents(*entries, gamma, phi, alpha, n_steps, word_topic, log_theta)
    bound += len(gamma) * (gammaln(alpha.sum()) - gammaln(alpha).sum())
    gamma -= alpha
    return _Expectation(gamma, word_topic, log_theta, bound)


@subroutine
def _digamma(x: float) -> float:
    """Apply ψ(x) = ψ(x + 1) - 1/x eight times, with no branch, then the asymptotic series."""
    steps = 0.0
    for i in range(4):  # Two reciprocals share a division.
        steps += (2 * x + 7) / ((x + i) * (x + (7 - i)))
    x += 8
    r = 1 / (x * x)
    series = r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r / 132))))
    return math.log(x) - 0.5 / x - series - steps


@kernel
def _update_documents(
    values: np.ndarray,
    columns: np.ndarray,
    indptr: np.ndarray,
    gammas: np.ndarray,
    phi: np.ndarray,
    alpha: np.ndarray,
    n_steps: int,
    word_topic: np.ndarray,
    log_theta: np.ndarray,
) -> float:
    """Improve each row of `gammas`, add up the statistics, and return the documents' bound."""
    n_topics = len(alpha)
    logs, theta, ratios = np.empty(n_topics), np.empty(n_topics), np.empty(n_topics)
    bound = 0.0
    for document in range(len(gammas)):
        gamma, last = gammas[document], False
        for step in range(1, n_steps + 2):
            peak, total = -math.inf, 0.0
            for k in range(n_topics):
                logs[k] = _digamma(gamma[k])
                peak, total = max(peak, logs[k]), total + gamma[k]
            for k in range(n_topics):
                theta[k], ratios[k] = math.exp(max(logs[k] - peak, -200.0)), 0.0
            shift = _digamma(total)
            for entry in range(indptr[document], indptr[document + 1]):
                row = phi[columns[entry]]
                norm = inner(theta, row)
                weight = values[entry] / norm
                if last:
                    bound += values[entry] * (math.log(norm) + peak - shift)
                    target = word_topic[columns[entry]]
                    for k in range(n_topics):
                        target[k] += weight * theta[k] * row[k]
                else:
                    for k in range(n_topics):
                        ratios[k] += weight * row[k]
            if last:
                bound -= math.lgamma(total)
                for k in range(n_topics):
                    log_theta[k] += logs[k] - shift
                    bound += math.lgamma(gamma[k]) + (alpha[k] - gamma[k]) * (logs[k] - shift)
                break
            moved = 0.0
            for k in range(n_topics):
                updated = alpha[k] + theta[k] * ratios[k]
                moved += abs(updated - gamma[k])
                gamma[k] = updated
            last = step == n_steps or moved < _CONVERGED * total
    return bound
