"""Pool the runs' topics, and keep those that the runs agree on. This sets the number of topics.

One test serves a fit and its updates: two topics are the same if their shares in the probe's
passages correlate at `DISCOVER.same`.
"""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.matcher import Matching
from topicdrift.evolution.discover.runs import Probe, Run
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.matrices import sum_rows
from topicdrift.matching.step import Prior, match_dm
from topicdrift.runtime.errors import TopicdriftError

_PASSAGES_AT_ONCE = 2048


def run_prior(matching: Matching) -> Prior:
    """Return the matcher's prior, under which a match at `DISCOVER.tie` ties with a new topic."""
    tau0, tau1 = matching.tau0 or DISCOVER.tau, matching.tau1 or DISCOVER.tau
    tie = sqrt(tau0**2 + tau1**2 + 2 * tau0 * tau1 * DISCOVER.tie) - tau0 - tau1
    return Prior(tau0, tau1, tie if matching.gamma0 is None else log(matching.gamma0))


def consensus(runs: Sequence[Run], probe: Probe, n_topics: int | None, prior: Prior) -> np.ndarray:
    """Return the agreed topics' counts: words x topics, largest first, and then the background."""
    ids = np.concatenate(match_dm(_directions(runs), prior).assignments)
    support = np.bincount(ids)
    if len(support) < (n_topics or 0):
        raise TopicdriftError(
            f"The local model found {len(support)} topics in all, fewer than n_topics={n_topics}."
        )
    found = sparse.vstack([run.counts.T[:-1] for run in runs], format="csr")
    pooled = sum_rows(found, ids, len(support)) / len(runs)
    background = sum(run.counts[:, -1] for run in runs) / len(runs)
    best = np.lexsort((-np.asarray(pooled.sum(axis=1)).ravel(), -support))
    kept = best[: n_topics or max(1, (2 * support > len(runs)).sum())]
    counts = sparse.hstack([pooled[kept].T, background]).toarray().astype(np.float32)
    if n_topics is None:
        counts, use = probe.joined(counts)
        stays = agreed(use, runs)
        stays[agreements(use, runs).mean(axis=0).argmax()] = True  # A model needs one topic.
        counts = counts[:, np.append(stays, True)]
    order = np.argsort(-counts[:, :-1].sum(axis=0), kind="stable")
    return counts[:, np.append(order, -1)]


def _directions(runs: Sequence[Run]) -> list[np.ndarray]:
    """Return vectors with the inner products of the runs' uses, in one dimension per topic."""
    blocks = (
        np.vstack([run.use[:, first : first + _PASSAGES_AT_ONCE] for run in runs], dtype=np.float64)
        for first in range(0, runs[0].use.shape[1], _PASSAGES_AT_ONCE)
    )
    squares, axes = np.linalg.eigh(sum(block @ block.T for block in blocks))
    ends = np.cumsum([len(run.use) for run in runs])
    return np.split(axes * np.sqrt(squares.clip(min=0)), ends[:-1])


def agreed(use: np.ndarray, runs: Sequence[Run]) -> np.ndarray:
    """Mark the topics that are, on average, the same as each run's nearest."""
    return np.asarray(agreements(use, runs).mean(axis=0) >= DISCOVER.same)


def agreements(use: np.ndarray, runs: Sequence[Run]) -> np.ndarray:
    """Return, as runs x topics, each topic's correlation with the run's topic most like it."""
    return np.array([(use @ run.use.T).max(axis=1) for run in runs])


def stability(use: np.ndarray, runs: Sequence[Run]) -> np.ndarray:
    """Return the lowest decile of each topic's `agreements`, or NaN for a lone run."""
    if len(runs) == 1:
        return np.full(len(use), np.nan)
    least = np.quantile(agreements(use, runs).astype(np.float64), 0.1, axis=0)
    return np.asarray(least.clip(0, 1).round(3))
