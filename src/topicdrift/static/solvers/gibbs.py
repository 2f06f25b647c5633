"""Fit LDA by collapsed Gibbs sampling, over shards (AD-LDA: Newman, Asuncion, Smyth, Welling 2009).

Each shard sweeps against its own copy of the word counts, and the changes are then added up.
Integer sums and seeds that follow the shards make the result the same on any workers.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel
from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers
from topicdrift.static.counts import margins
from topicdrift.static.kernels import dense, priors
from topicdrift.static.kernels.alias import alias_sweep
from topicdrift.static.kernels.sparse_lda import sparse_sweep
from topicdrift.static.solvers.problem import Fit, Plan, first_topics

TRACE_INTERVAL = 10  # Sweeps between updates of the priors and of the trace.
_PRIOR_STEPS = 10
_LARGE_TABLE = 2**24  # bytes
# Words with more samples than this are averaged from their counts. A float32 sum of conditionals
# loses precision as it grows, and so many samples need no Rao-Blackwellisation.
_MANY_SAMPLES = 2**20


class _Shard(NamedTuple):
    words: np.ndarray
    starts: np.ndarray
    topics: np.ndarray


@dataclass(frozen=True)
class _Shared:
    """What all shards of a sweep start from."""

    method: str
    word_topic: np.ndarray  # [word, padded topics], int32
    sizes: np.ndarray  # [padded topics] tokens in each
    alpha: np.ndarray
    beta: float


class _Swept(NamedTuple):
    topics: np.ndarray
    word_topic: np.ndarray
    change: np.ndarray  # of the topics' sizes
    expected: np.ndarray | None
    histogram: np.ndarray  # of the documents' counts; empty unless the sweep is traced


def fit_gibbs(counts: sparse.csr_matrix, plan: Plan, workers: Workers) -> Fit:
    """Sweep `plan.n_iter` times, and average the word counts over the last sweeps."""
    lengths, frequencies = margins(counts)
    n_topics, n_words = len(plan.alpha), counts.shape[1]
    shards = _first_shards(counts, plan, workers)
    shared = _counted(shards, n_words, plan)
    frequent = np.flatnonzero(frequencies * plan.n_averaged > _MANY_SAMPLES)
    frequent_sum = np.zeros((len(frequent), len(shared.sizes)))
    summed = dense.aligned_zeros(shared.word_topic.shape, np.float32)
    trace = []

    with progress("Sampling", plan.n_iter) as advance:
        for sweep in range(1, plan.n_iter + 1):
            averaged = sweep > plan.n_iter - plan.n_averaged
            traced = sweep % TRACE_INTERVAL == 0 or sweep == plan.n_iter
            conditionals = summed if averaged and plan.method == "dense" else None
            seed = derive(plan.seed, "sweep", sweep)
            shared, by_document = _sweep_all(shards, shared, seed, conditionals, traced, workers)
            if averaged:
                frequent_sum += shared.word_topic[frequent]
                if conditionals is None:
                    np.add(summed, shared.word_topic, out=summed, casting="unsafe")
            if traced:
                # Learned priors are small and slow the mixing, so they wait for the burn-in.
                settled = 2 * sweep > plan.n_iter
                shared, log_joint = _assess(shared, by_document, lengths, plan, settled)
                trace.append(log_joint)
            advance()

    alpha, beta = shared.alpha, shared.beta
    del shards, shared  # Make room for the result.
    word_topic = summed[:, :n_topics].astype(np.float64)
    word_topic[frequent] = frequent_sum[:, :n_topics]
    word_topic /= np.maximum(word_topic.sum(axis=1, keepdims=True), 1e-300)
    word_topic *= frequencies[:, None]
    return Fit(word_topic, alpha, beta, trace)


def _first_shards(counts: sparse.csr_matrix, plan: Plan, workers: Workers) -> list[_Shard]:
    n_topics, probabilities = len(plan.alpha), None
    if plan.from_cosac:
        probabilities = padded_probabilities(first_topics(counts, n_topics, plan.seed))
    spelled = [
        dense.spell_out(counts.data, counts.indices, counts.indptr[begin : end + 1])
        for begin, end in plan.bounds
    ]
    jobs = [
        (words, starts, probabilities, plan.alpha, derive(plan.seed, "start", number))
        for number, (words, starts) in enumerate(spelled)
    ]
    drawn = workers.map(_start_shard, jobs)
    return [_Shard(*tokens, topics) for tokens, topics in zip(spelled, drawn, strict=True)]


def _start_shard(
    words: np.ndarray,
    starts: np.ndarray,
    probabilities: np.ndarray | None,
    alpha: np.ndarray,
    seed: int,
) -> np.ndarray:
    if probabilities is None:
        return np.random.default_rng(seed).integers(len(alpha), size=len(words), dtype=np.uint16)
    topics = np.empty(len(words), np.uint16)
    prior = _one_prior(alpha, starts)
    dense.start(words, starts, topics, probabilities, *prior, 1, dense.random_state(seed))
    return topics


def _counted(shards: list[_Shard], n_words: int, plan: Plan) -> _Shared:
    word_topic = dense.aligned_zeros((n_words, dense.padded(len(plan.alpha))), np.int32)
    for shard in shards:
        _count(shard.words, shard.topics, word_topic)
    sizes = word_topic.sum(axis=0, dtype=np.int64)
    return _Shared(plan.method, word_topic, sizes, plan.alpha, plan.beta)


def _sweep_all(
    shards: list[_Shard],
    shared: _Shared,
    seed: int,
    conditionals: np.ndarray | None,
    traced: bool,
    workers: Workers,
) -> tuple[_Shared, np.ndarray]:
    """Sweep every shard, whose topics are replaced; add the conditionals to the table given."""
    if len(shards) == 1:  # Nobody else reads the tables, so they need no copies.
        swept = _sweep_in_place(shards[0], shared, seed, conditionals, traced)
        return replace(shared, sizes=shared.sizes + swept.change), swept.histogram
    wishes = conditionals is not None, traced
    jobs = [(shard, shared, seed + number, *wishes) for number, shard in enumerate(shards)]
    if shared.word_topic.nbytes > _LARGE_TABLE:  # Each task copies the table, so queue none.
        workers = replace(workers, window=max(1, workers.window // 2))
    results = workers.map(_sweep_copy, jobs)
    merged, sizes, histograms = shared.word_topic, shared.sizes.copy(), []
    for number, shard in enumerate(shards):
        swept = next(results)
        shards[number] = shard._replace(topics=swept.topics)
        sizes += swept.change
        if number == 0:
            merged = np.require(swept.word_topic, requirements="W")
        else:
            _add_change(merged.reshape(-1), swept.word_topic.ravel(), shared.word_topic.ravel())
        if conditionals is not None:
            conditionals += swept.expected
        histograms.append(swept.histogram)
        del swept  # Its tables would otherwise live on while the next shard's are made.
    return replace(shared, word_topic=merged, sizes=sizes), np.concatenate(histograms)


def _sweep_copy(shard: _Shard, shared: _Shared, seed: int, averaged: bool, traced: bool) -> _Swept:
    word_topic = dense.aligned_copy(shared.word_topic)
    own = shard._replace(topics=shard.topics.copy())
    expected = dense.aligned_zeros(word_topic.shape, np.float32) if averaged else None
    return _sweep_in_place(own, replace(shared, word_topic=word_topic), seed, expected, traced)


def _sweep_in_place(
    shard: _Shard, shared: _Shared, seed: int, expected: np.ndarray | None, traced: bool
) -> _Swept:
    word_topic, alpha, state = shared.word_topic, shared.alpha, dense.random_state(seed)
    before = shared.sizes + shared.beta * len(word_topic)
    totals = before.copy()
    chain = (*shard, word_topic, totals, shared.beta)
    if shared.method == "dense":
        dense.sweep_expected(*chain, *_one_prior(alpha, shard.starts), state, expected, None)
    else:
        (sparse_sweep if shared.method == "sparse" else alias_sweep)(*chain, alpha, state)
    histogram = np.empty((0, 3), np.int64)
    if traced:
        histogram = priors.document_histogram(shard.topics, shard.starts, len(alpha))
    change = np.rint(totals - before).astype(np.int64)
    return _Swept(shard.topics, word_topic, change, expected, histogram)


def _assess(
    shared: _Shared, by_document: np.ndarray, lengths: np.ndarray, plan: Plan, settled: bool
) -> tuple[_Shared, float]:
    """Update the priors that are learned, and return log p(words, topics) under them."""
    alpha, beta, n_words = shared.alpha, shared.beta, len(shared.word_topic)
    by_word, sizes = priors.word_histogram(shared.word_topic), shared.sizes[: len(alpha)]
    if settled and plan.learns_alpha:
        alpha = priors.fit_alpha(by_document, lengths, alpha, _PRIOR_STEPS)
    if settled and plan.learns_beta:
        beta = priors.fit_beta(by_word, sizes, n_words, beta, _PRIOR_STEPS)
    log_joint = priors.log_evidence(by_document, lengths, alpha, alpha.sum())
    log_joint += priors.log_evidence(by_word, sizes, np.array([beta]), beta * n_words)
    return replace(shared, alpha=alpha, beta=beta), log_joint


def padded_probabilities(topics: np.ndarray) -> np.ndarray:
    """Lay topics x words out as the dense kernels read them."""
    table = dense.aligned_zeros((topics.shape[1], dense.padded(len(topics))), np.float32)
    table[:, : len(topics)] = topics.T
    return table


def sampled_counts(
    counts: sparse.csr_matrix, probabilities: np.ndarray, alpha: np.ndarray, seed: int
) -> np.ndarray:
    """Return documents x topics: expected counts under fixed, padded `probabilities`."""
    words, starts = dense.tokens(counts)
    doc_topic = dense.aligned_zeros((counts.shape[0], probabilities.shape[1]), np.float32)
    prior, state = _one_prior(alpha, starts), dense.random_state(seed)
    dense.fold_in(words, starts, probabilities, *prior, 8, 16, state, doc_topic)
    return doc_topic[:, : len(alpha)]


def _one_prior(alpha: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    table = dense.aligned_zeros((1, dense.padded(len(alpha))), np.float32)
    table[0, : len(alpha)] = alpha
    return table, np.zeros(len(starts) - 1, np.int32)


@kernel
def _count(words: np.ndarray, topics: np.ndarray, word_topic: np.ndarray) -> None:
    for token in range(len(words)):
        word_topic[words[token], topics[token]] += 1


@kernel
def _add_change(merged: np.ndarray, after: np.ndarray, before: np.ndarray) -> None:
    for entry in range(len(merged)):
        merged[entry] += after[entry] - before[entry]
