"""Learn how fast words drift, by predicting tokens from everything but their own document."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from topicdrift.evolution.matrices import grown
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import Neighbours
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.chain import Chain

# The sampler's own choices make words look more local than they are. The lower bounds allow for
# that, and keep a topic from turning into another over the years.
_BOUNDS = np.log([(1_000, 1e9), (0.03, 0.9), (1e-3, 0.5)])
# From update to update that bias would compound, until a topic could take up no new word.
_UPDATE_BOUNDS = np.vstack([_BOUNDS[:2], np.log([0.03, 0.5])])
# A weak pull to the present values, which decides where the data cannot.
_INERTIA = 1.0
_MOST_PER_DOCUMENT = 50
_SEARCH = {"maxfun": 60, "eps": 1e-4, "ftol": 1e-7, "gtol": 1e-4}


def probe(
    chain: Chain, document: np.ndarray, n_probes: int, rng: np.random.Generator
) -> np.ndarray:
    """Return some tokens' word and topic, and the document's count of both and of the topic."""
    edges = chain.starts[np.flatnonzero(np.diff(document, prepend=-1, append=-1))]
    picked = np.sort(rng.choice(len(chain.words), min(n_probes, len(chain.words)), replace=False))
    # Each probe reads its whole document, so a huge one may not have too many.
    owner = np.searchsorted(edges, picked, side="right")
    fair = rng.random(len(picked)) * np.bincount(owner)[owner] < _MOST_PER_DOCUMENT
    return _tally_probes(chain.words, chain.topics, edges, picked[fair])


def learn_smoothing(neighbours: Neighbours, probes: Sequence[np.ndarray]) -> Smoothing:
    """Return the smoothing under which each block's `probes` are most likely."""
    block = np.repeat(np.arange(len(probes)), [len(own) for own in probes])
    word, topic, own_count, own_mass = np.concatenate(probes).T
    shape = (neighbours.n_words, neighbours.n_topics)
    counts = np.column_stack(
        [grown(tally.counts(), shape)[word, topic].A1 for tally in neighbours.tallies]
    )
    now = neighbours.smoothing
    bounds = _UPDATE_BOUNDS if neighbours.past else _BOUNDS
    start = np.clip(np.log([now.stiffness, now.lasting, now.beta]), *bounds.T)

    def surprise(logs: np.ndarray) -> float:
        trial = replace(neighbours, smoothing=Smoothing(*np.exp(logs)))
        weights = np.array([trial.weights(at).T for at in range(len(probes))])
        count = np.einsum("ps,ps->p", weights[block, topic], counts) - own_count
        mass = (weights * neighbours.masses.T).sum(axis=2)[block, topic] - own_mass
        beta = trial.smoothing.beta
        likelihood = (np.maximum(count, 0) + beta) / (np.maximum(mass, 0) + beta * shape[0])
        pull = _INERTIA * np.square(logs - start).sum()
        return float(pull - np.log(likelihood).sum()) / len(word)

    best = minimize(surprise, start, method="L-BFGS-B", bounds=bounds, options=_SEARCH)
    # Rounding keeps the last bits of a sum, which vary between machines, out of the result.
    return Smoothing(*(float(f"{value:.2g}") for value in np.exp(best.x)))


@kernel
def _tally_probes(
    words: np.ndarray, topics: np.ndarray, edges: np.ndarray, picked: np.ndarray
) -> np.ndarray:
    probes = np.zeros((len(picked), 4), np.int64)
    document = 0
    for row, at in enumerate(picked):
        while edges[document + 1] <= at:
            document += 1
        probes[row, 0], probes[row, 1] = words[at], topics[at]
        for other in range(edges[document], edges[document + 1]):
            if topics[other] == topics[at]:
                probes[row, 2] += words[other] == words[at]
                probes[row, 3] += 1
    return probes
