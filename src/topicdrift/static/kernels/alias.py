"""AliasLDA: stale proposals, corrected by Metropolis-Hastings.

With phi_k = (n_wk + beta) / totals_k, a proposal comes from n_dk phi_k, exactly, or from
alpha_k phi_k as it was when the tables were built. The stale part is one small Walker table for
each word's nonzero counts, and one for the smoothing that all words share.
A proposal of k, from q, replaces topic j with probability min(1, p(k) q(j) / (p(j) q(k))).

References
----------
- Li, Ahmed, Ravi and Smola (2014). Reducing the sampling complexity of topic models. KDD.
"""

from typing import Any, NamedTuple

import numpy as np

from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.static.kernels.alias_table import alias_table, fill_alias_table
from topicdrift.static.kernels.lanes import as_index, pointer, prefetch, shifted
from topicdrift.static.kernels.random import uniform

_STEPS = 2  # Metropolis-Hastings steps for each token


class Proposals(NamedTuple):
    """The stale part of every word's proposal."""

    counts: np.ndarray  # [word, topic] n_wk
    factor: np.ndarray  # [topic] alpha_k / totals_k
    masses: np.ndarray  # [word] the sum of counts * factor
    first: np.ndarray  # [word + 1] where a word's entries start in the next three
    topic: np.ndarray
    keep: np.ndarray
    alias: np.ndarray
    shared_keep: np.ndarray  # [topic] the table of `factor`
    shared_alias: np.ndarray


def alias_sweep(
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    word_topic: np.ndarray,
    totals: np.ndarray,
    beta: float,
    alpha: np.ndarray,
    state: np.ndarray,
) -> None:
    """Move every token's topic, in place. As `dense.sweep`, with one float64 alpha[K]."""
    stale = proposals(word_topic, totals, alpha)
    sweep_with(stale, 1, words, starts, topics, word_topic, totals, beta, alpha, state)


def proposals(word_topic: np.ndarray, totals: np.ndarray, alpha: np.ndarray) -> Proposals:
    """Build the tables from the present counts."""
    factor = alpha / totals[: len(alpha)]
    first = np.concatenate([[0], np.cumsum(np.count_nonzero(word_topic, axis=1))])
    entries = (np.empty(first[-1], dtype) for dtype in (np.int32, np.float64, np.int32))
    masses = np.zeros(len(word_topic))
    stale = Proposals(word_topic.copy(), factor, masses, first, *entries, *alias_table(factor))  # type: ignore[call-arg]
    _fill(stale)
    return stale


def sweep_with(
    stale: Proposals,
    self_count: int,
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    word_topic: np.ndarray,
    totals: np.ndarray,
    beta: float,
    alpha: np.ndarray,
    state: np.ndarray,
) -> None:
    """Sweep with the given tables; `self_count` is 1 if they count these very tokens, else 0.

    The proposal is leave-one-out: with the token's own count in it, every rare word would be
    biased towards its present topic, however large the corpus.
    """
    whole, real = np.zeros((3, len(alpha)), np.int64), np.zeros((2, len(alpha)))
    chain = words, starts, topics, word_topic, totals, beta, alpha, state
    _sweep(stale, self_count, *chain, whole, real)


@kernel
def _fill(stale: Proposals) -> None:
    n_topics = len(stale.factor)
    weights, stack = np.empty(n_topics), np.empty(n_topics, np.int32)
    for word in range(len(stale.masses)):
        begin, end, row = stale.first[word], stale.first[word + 1], stale.counts[word]
        size = 0
        for k in range(n_topics if end > begin else 0):
            if row[k]:
                stale.topic[begin + size], weights[size] = k, row[k] * stale.factor[k]
                stale.masses[word] += weights[size]
                size += 1
        if size:
            fill_alias_table(weights[:size], stale.keep[begin:end], stale.alias[begin:end], stack)


@subroutine
def _draw(keep: Any, alias: Any, size: int, fraction: float) -> int:
    point = fraction * size
    entry = int(point)
    return entry if point - entry < keep[entry] else int(alias[entry])


@kernel
def _sweep(
    stale: Proposals,
    self_count: int,
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    word_topic: np.ndarray,
    topic_totals: np.ndarray,
    beta: float,
    alphas: np.ndarray,
    state: np.ndarray,
    whole: np.ndarray,
    real: np.ndarray,
) -> None:
    n_topics, width, final = len(alphas), word_topic.shape[1], len(words) - 1
    rows, totals, alpha = pointer(word_topic), pointer(topic_totals), pointer(alphas)
    old_rows, factor, first = pointer(stale.counts), pointer(stale.factor), pointer(stale.first)
    entry_topic, keep, alias = pointer(stale.topic), pointer(stale.keep), pointer(stale.alias)
    shared_keep, shared_alias = pointer(stale.shared_keep), pointer(stale.shared_alias)
    counts = pointer(whole)  # n_dk
    held = shifted(counts, n_topics)  # the topics with n_dk > 0, in any order
    places = shifted(held, n_topics)  # where each is in `held`
    scale = pointer(real)  # 1 / totals_k
    running = shifted(scale, n_topics)
    shared = 0.0
    for k in range(n_topics):
        scale[k] = 1 / totals[k]
        shared += beta * factor[k]

    for document in range(len(starts) - 1):
        n_held = 0
        for token in range(starts[document], starts[document + 1]):
            n_held = _recount(as_index(topics[token]), 1, counts, held, places, n_held)
        for token in range(starts[document], starts[document + 1]):
            word, old = as_index(words[token]), as_index(topics[token])
            row, old_row = shifted(rows, word * width), shifted(old_rows, word * width)
            row[old] = np.int32(row[old] - 1)
            totals[old] -= 1.0
            scale[old] = 1 / totals[old]
            n_held = _recount(old, -1, counts, held, places, n_held)
            next_row = shifted(rows, words[min(token + 1, final)] * width)
            exact = 0.0
            for place in range(n_held):
                k = held[place]
                prefetch(next_row, k)
                exact += counts[k] * (row[k] + beta) * scale[k]
                running[place] = exact

            begin, size, mass = first[word], first[word + 1] - first[word], stale.masses[word]
            now, steps = old, 0
            while steps < _STEPS:
                point = uniform(state) * (exact + mass + shared)
                if point < exact:
                    place = 0
                    while place + 1 < n_held and running[place] <= point:
                        place += 1
                    k = held[place]
                elif point < exact + mass:
                    entry = _draw(shifted(keep, begin), shifted(alias, begin), size, uniform(state))
                    k = as_index(entry_topic[begin + entry])
                    if k == old and uniform(state) * old_row[k] < self_count:
                        continue
                else:
                    k = _draw(shared_keep, shared_alias, n_topics, uniform(state))
                steps += 1
                if k != now:
                    phi, phi_now = (row[k] + beta) * scale[k], (row[now] + beta) * scale[now]
                    then = (old_row[k] - self_count * (k == old) + beta) * factor[k]
                    then_now = (old_row[now] - self_count * (now == old) + beta) * factor[now]
                    forth = (counts[k] + alpha[k]) * phi * (counts[now] * phi_now + then_now)
                    back = (counts[now] + alpha[now]) * phi_now * (counts[k] * phi + then)
                    if uniform(state) * back < forth:
                        now = k

            topics[token] = now
            row[now] = np.int32(row[now] + 1)
            totals[now] += 1.0
            scale[now] = 1 / totals[now]
            n_held = _recount(now, 1, counts, held, places, n_held)
        for place in range(n_held):
            counts[held[place]] = 0


@subroutine
def _recount(k: int, change: int, counts: Any, held: Any, places: Any, n_held: int) -> int:
    """Add a token of topic k to the document, or take one out; return how many topics it holds."""
    if counts[k] == 0:
        held[n_held], places[k] = k, n_held
        n_held += 1
    counts[k] += change
    if counts[k] == 0:
        n_held -= 1
        moved = held[n_held]
        held[places[k]], places[moved] = moved, places[k]
    return n_held
