"""Learn how fast words drift, by the leave-one-document-out likelihood of sampled tokens."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from topicdrift.evolution.matrices import grown
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import SpanCounts
from topicdrift.evolution.tuning import REFINE
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.chain import Chain

_SEARCH = {"maxfun": 60, "eps": 1e-4, "ftol": 1e-7, "gtol": 1e-4}


def held_out_tokens(
    chain: Chain, document: np.ndarray, n_held_out: int, rng: np.random.Generator
) -> np.ndarray:
    """Return some tokens' word and topic, and the document's count of both and of the topic."""
    edges = chain.starts[np.flatnonzero(np.diff(document, prepend=-1, append=-1))]
    picked = np.sort(rng.choice(len(chain.words), min(n_held_out, len(chain.words)), replace=False))
    # Each token reads its whole document, so a huge one may not have too many.
    owner = np.searchsorted(edges, picked, side="right")
    kept = rng.random(len(picked)) * np.bincount(owner)[owner] < REFINE.held_out_per_document
    held_out = np.zeros((kept.sum(), 4), np.int64)
    _count_held_out(chain.words, chain.topics, edges, picked[kept], held_out)
    return held_out


def learn_smoothing(spans: SpanCounts, held_out: Sequence[np.ndarray]) -> Smoothing:
    """Return the smoothing under which each span's `held_out` tokens are most likely.

    A token's likelihood is (n + β) / (N + Vβ), where n and N are the weighted counts of its word in
    its topic and of the whole topic, both without its own document.
    """
    span = np.repeat(np.arange(len(held_out)), [len(tokens) for tokens in held_out])
    word, topic, own_count, own_mass = np.concatenate(held_out).T
    shape = (spans.n_words, spans.n_topics)
    counts = np.column_stack([grown(file.counts(), shape)[word, topic].A1 for file in spans.files])
    now = spans.smoothing
    least_beta, most_beta = REFINE.beta_range
    betas = (REFINE.least_update_beta if spans.past else least_beta, most_beta)
    bounds = np.log([REFINE.stiffness_range, REFINE.lasting_range, betas])
    start = np.clip(np.log([now.stiffness, now.lasting, now.beta]), *bounds.T)

    def loss(logs: np.ndarray) -> float:
        trial = replace(spans, smoothing=Smoothing(*np.exp(logs)))
        weights = np.array([trial.weights(at).T for at in range(len(held_out))])
        count = np.einsum("ps,ps->p", weights[span, topic], counts) - own_count
        mass = (weights * spans.masses.T).sum(axis=2)[span, topic] - own_mass
        beta = trial.smoothing.beta
        likelihood = (np.maximum(count, 0) + beta) / (np.maximum(mass, 0) + beta * shape[0])
        penalty = REFINE.inertia * np.square(logs - start).sum()
        return float(penalty - np.log(likelihood).sum()) / len(word)

    best = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options=_SEARCH)
    # Rounding keeps the last bits of a sum, which vary between machines, out of the result.
    return Smoothing(*(float(f"{value:.2g}") for value in np.exp(best.x)))


@kernel
def _count_held_out(
    words: np.ndarray,
    topics: np.ndarray,
    edges: np.ndarray,
    picked: np.ndarray,
    held_out: np.ndarray,
) -> None:
    document = 0
    for row, at in enumerate(picked):
        while edges[document + 1] <= at:
            document += 1
        held_out[row, 0], held_out[row, 1] = words[at], topics[at]
        for other in range(edges[document], edges[document + 1]):
            if topics[other] == topics[at]:
                held_out[row, 2] += words[other] == words[at]
                held_out[row, 3] += 1
