"""A shard's tokens, and the steps that every way of sampling over shards has in common."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers
from topicdrift.static.kernels import dense, priors
from topicdrift.static.kernels.alias import alias_sweep
from topicdrift.static.kernels.sparse_lda import sparse_sweep
from topicdrift.static.solvers.problem import Plan, first_topics

PRIOR_STEPS = 10
# Words with more samples than this are averaged from their counts. A float32 sum of conditionals
# loses precision as it grows, and so many samples need no Rao-Blackwellisation.
MANY_SAMPLES = 2**20


class Shard(NamedTuple):
    """Some documents, as the kernels take them."""

    words: np.ndarray
    starts: np.ndarray
    topics: np.ndarray


@dataclass(frozen=True)
class Shared:
    """The word counts and priors that a sweep starts from."""

    method: str
    word_topic: np.ndarray  # [word, padded topics], int32
    sizes: np.ndarray  # [padded topics] tokens in each
    alpha: np.ndarray
    beta: float


class Swept(NamedTuple):
    """What one sweep of one shard leaves."""

    topics: np.ndarray
    word_topic: np.ndarray
    change: np.ndarray  # of the topics' sizes
    expected: np.ndarray | None
    histogram: np.ndarray  # of the documents' counts; empty unless the sweep is traced


def first_shards(counts: sparse.csr_matrix, plan: Plan, workers: Workers) -> list[Shard]:
    """Spell out each shard's tokens, and draw their first topics."""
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
    return [Shard(*tokens, topics) for tokens, topics in zip(spelled, drawn, strict=True)]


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
    prior = one_prior(alpha, starts)
    dense.start(words, starts, topics, probabilities, *prior, 1, dense.random_state(seed))
    return topics


def counted(shards: list[Shard], n_words: int, plan: Plan) -> Shared:
    """Count the shards' tokens into one table, beside the plan's first priors."""
    word_topic = dense.aligned_zeros((n_words, dense.padded(len(plan.alpha))), np.int32)
    for shard in shards:
        _count(shard.words, shard.topics, word_topic)
    sizes = word_topic.sum(axis=0, dtype=np.int64)
    return Shared(plan.method, word_topic, sizes, plan.alpha, plan.beta)


def sweep_in_place(
    shard: Shard, shared: Shared, seed: int, expected: np.ndarray | None, traced: bool
) -> Swept:
    """Draw the shard's topics once, changing them and the table of `shared`."""
    word_topic, alpha, state = shared.word_topic, shared.alpha, dense.random_state(seed)
    before = shared.sizes + shared.beta * len(word_topic)
    totals = before.copy()
    chain = (*shard, word_topic, totals, shared.beta)
    if shared.method == "dense":
        dense.sweep_expected(*chain, *one_prior(alpha, shard.starts), state, expected, None)
    else:
        (sparse_sweep if shared.method == "sparse" else alias_sweep)(*chain, alpha, state)
    histogram = np.empty((0, 3), np.int64)
    if traced:
        histogram = priors.document_histogram(shard.topics, shard.starts, len(alpha))
    change = np.rint(totals - before).astype(np.int64)
    return Swept(shard.topics, word_topic, change, expected, histogram)


def assess(
    shared: Shared, by_document: np.ndarray, lengths: np.ndarray, plan: Plan, sweep: int
) -> tuple[Shared, float]:
    """Update the priors that are learned, and return log p(words, topics) under them."""
    alpha, beta, n_words = shared.alpha, shared.beta, len(shared.word_topic)
    by_word, sizes = priors.word_histogram(shared.word_topic), shared.sizes[: len(alpha)]
    if plan.learns_at(sweep) and plan.learns_alpha:
        alpha = priors.fit_alpha(by_document, lengths, alpha, PRIOR_STEPS)
    if plan.learns_at(sweep) and plan.learns_beta:
        beta = priors.fit_beta(by_word, sizes, n_words, beta, PRIOR_STEPS)
    log_joint = priors.log_evidence(by_document, lengths, alpha, alpha.sum())
    log_joint += priors.log_evidence(by_word, sizes, np.array([beta]), beta * n_words)
    return replace(shared, alpha=alpha, beta=beta), log_joint


def scale_rows(word_topic: np.ndarray, frequencies: np.ndarray) -> None:
    """Turn sums over sweeps into expected counts, which add up to each word's frequency."""
    word_topic /= np.maximum(word_topic.sum(axis=1, keepdims=True), 1e-300)
    word_topic *= frequencies[:, None]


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
    prior, state = one_prior(alpha, starts), dense.random_state(seed)
    dense.fold_in(words, starts, probabilities, *prior, 8, 16, state, doc_topic)
    return doc_topic[:, : len(alpha)]


def one_prior(alpha: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give every document the same `alpha`, in the form that the dense kernels take."""
    table = dense.aligned_zeros((1, dense.padded(len(alpha))), np.float32)
    table[0, : len(alpha)] = alpha
    return table, np.zeros(len(starts) - 1, np.int32)


@kernel
def _count(words: np.ndarray, topics: np.ndarray, word_topic: np.ndarray) -> None:
    for token in range(len(words)):
        word_topic[words[token], topics[token]] += 1
