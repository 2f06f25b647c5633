"""Keep the topics that the runs agree on, and in an update those that are new to the model.

This sets the number of topics. Two topics are the same if their loadings correlate at
`DISCOVER.same`. With r(k, j) the correlation of topic k with the nearest topic of run j, a topic
stays if most runs found it and the mean of r(k, ·) reaches that bar. Its stability is their lowest
decile. The runs' topics are pooled by Distributed Matching, with runs as its groups.

References
----------
Yurochkin, Fan, Guha, Koutris and Nguyen (2019). Scalable inference of topic evolution via models
for latent geometric structures. NeurIPS 32.
"""

from collections.abc import Sequence
from math import log, sqrt
from statistics import median_low

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from topicdrift.evolution.discover.runs import ComparisonSample, Run, loadings_of, word_similarity
from topicdrift.evolution.matrices import column_sums, sum_rows
from topicdrift.evolution.stored.settings import Matching
from topicdrift.evolution.tuning import DISCOVER
from topicdrift.matching.step import Prior, match_dm
from topicdrift.runtime.errors import TopicdriftError

_PASSAGES_AT_ONCE = 2048


def run_prior(matching: Matching) -> Prior:
    """Return the matcher's prior, under which a match at `DISCOVER.tie` ties with a new topic."""
    tau0, tau1 = matching.tau0 or DISCOVER.tau, matching.tau1 or DISCOVER.tau
    tie = sqrt(tau0**2 + tau1**2 + 2 * tau0 * tau1 * DISCOVER.tie) - tau0 - tau1
    return Prior(tau0, tau1, tie if matching.gamma0 is None else log(matching.gamma0))


def consensus(
    runs: Sequence[Run],
    compared: ComparisonSample,
    n_topics: int | None,
    prior: Prior,
    lenient: bool = False,
) -> np.ndarray:
    """Return the agreed topics' table, as in `settled`, with the largest topic first.

    If those leave out much of the text, a `lenient` consensus keeps as many as a run has instead.
    """
    ids = np.concatenate(match_dm(_directions(runs), prior).assignments)
    support = np.bincount(ids)
    if len(support) < (n_topics or 0):
        raise TopicdriftError(
            f"The local model found {len(support)} topics in all, fewer than n_topics={n_topics}."
        )
    found = sparse.vstack([run.counts.T[:-1] for run in runs], format="csr")
    pooled = sum_rows(found, ids, len(support)) / len(runs)
    background = sum(run.counts[:, -1] for run in runs) / len(runs)
    masses = np.asarray(pooled[:, : compared.n_words].sum(axis=1)).ravel()
    best, words = np.lexsort((-masses, -support)), slice(compared.n_words)

    def first(n_best: int) -> np.ndarray:
        return np.asarray(sparse.hstack([pooled[best[:n_best]].T, background]).toarray(), "f4")

    if n_topics:
        counts = first(n_topics)
    else:
        counts, shares = compared.joined(first(max(1, (2 * support > len(runs)).sum())))
        stays = agreed(loadings := loadings_of(shares), runs)
        if lenient and counts[words, :-1][:, stays].sum() < DISCOVER.least_agreed * masses.sum():
            counts, _ = compared.joined(first(median_low(len(run.loadings) for run in runs)))
        else:
            stays[agreements(loadings, runs).mean(axis=0).argmax()] = True  # A model needs one.
            counts = counts[:, np.append(stays, True)]
    order = np.argsort(-counts[words, :-1].sum(axis=0), kind="stable")
    return counts[:, np.append(order, -1)]


def _directions(runs: Sequence[Run]) -> list[np.ndarray]:
    """Return vectors with the inner products of the runs' loadings, in one dimension per topic."""
    blocks = (
        np.vstack(
            [run.loadings[:, first : first + _PASSAGES_AT_ONCE] for run in runs], dtype=np.float64
        )
        for first in range(0, runs[0].loadings.shape[1], _PASSAGES_AT_ONCE)
    )
    squares, axes = np.linalg.eigh(sum(block @ block.T for block in blocks))
    ends = np.cumsum([len(run.loadings) for run in runs])
    return np.split(axes * np.sqrt(squares.clip(min=0)), ends[:-1])


def agreed(loadings: np.ndarray, runs: Sequence[Run]) -> np.ndarray:
    """Mark the topics that are, on average, the same as each run's nearest."""
    return np.asarray(agreements(loadings, runs).mean(axis=0) >= DISCOVER.same)


def agreements(loadings: np.ndarray, runs: Sequence[Run]) -> np.ndarray:
    """Return, as runs x topics, each topic's correlation with the run's topic most like it."""
    return np.array([(loadings @ run.loadings.T).max(axis=1) for run in runs])


def stability(loadings: np.ndarray, runs: Sequence[Run]) -> np.ndarray:
    """Return the lowest decile of each topic's `agreements`, or NaN for a lone run."""
    if len(runs) == 1:
        return np.full(len(loadings), np.nan)
    least = np.quantile(agreements(loadings, runs).astype(np.float64), 0.1, axis=0)
    return np.asarray(least.clip(0, 1).round(3))


def new_topics(
    found: np.ndarray, known: np.ndarray, compared: ComparisonSample, room: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns of `found` to add to `known`: the newborn ones, and the others.

    Both are tables, as in `settled`. A topic is newborn if the known ones fail to predict its
    words. Others join if they have just risen, or else while there is `room`, those least like a
    known topic first; with more of them, every update would cut the topics finer.
    """
    similarity = compared.loadings(found) @ compared.loadings(known).T
    rows, columns = linear_sum_assignment(similarity, maximize=True)
    matched = rows[similarity[rows, columns] >= DISCOVER.same]
    words = slice(compared.n_words)
    # New words beside an old topic's own are its next era.
    drifted = (word_similarity(found[words], known[words]) * similarity).max(axis=1) >= DISCOVER.era
    newborn = np.flatnonzero((_surprise(found, known, compared) > DISCOVER.surprise) & ~drifted)
    least_alike_first = np.argsort(similarity.max(axis=1), kind="stable")
    others = least_alike_first[~np.isin(least_alike_first, [*matched, *newborn])]
    # A new subject that borrows a dormant topic's words is no surprise, and finds no room.
    risen = (_risen(found, compared) & ~drifted)[others]
    room = max(0, room - len(newborn) - int(risen.sum()))
    return newborn, np.append(others[risen], others[~risen][:room])


def _risen(found: np.ndarray, compared: ComparisonSample) -> np.ndarray:
    """Mark the found topics that are far more common in the last period than before it."""
    last = compared.period == compared.period.max()
    if last.all():
        return np.zeros(found.shape[1] - 1, bool)
    shares = compared.shares(found)
    return np.asarray(shares[last].mean(axis=0) > DISCOVER.surprise * shares[~last].mean(axis=0))


def _surprise(found: np.ndarray, known: np.ndarray, compared: ComparisonSample) -> np.ndarray:
    """Return how many times more often each found topic's words occur than `known` predicts.

    This also sees a subject that has taken over an old topic's passages.
    """
    seen = column_sums(compared.passages)
    inferencer = compared.inferencer(known)
    counts = inferencer.topic_counts(compared.passages, None)
    known, masses = inferencer.counts, counts.sum(axis=0, dtype=np.float64)
    masses = np.append(masses, max(seen.sum() - masses.sum(), 0))
    predicted = known @ (masses / np.maximum(known.sum(axis=0), 1)).astype(np.float32)
    weights = np.square(compared.inferencer(found).signatures)
    return np.asarray(np.exp(np.log((seen + 1) / (predicted + 1)) @ weights))
