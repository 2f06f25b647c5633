"""From the pools' local topics to the candidate topics that refinement starts with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.lineages import trace_lineages
from topicdrift.evolution.discover.matcher import Matching
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.matrices import grown
from topicdrift.evolution.plan.pools import Stretch
from topicdrift.evolution.smooth.word_prior import CountFile, WordPrior
from topicdrift.evolution.stored.settings import MOST_TOPICS
from topicdrift.runtime.errors import TopicdriftError


@dataclass(frozen=True)
class Candidates:
    """Rough topics through time. The `n_known` topics that the model already has come first."""

    files: list[CountFile]  # their counts in each stretch
    replicated: np.ndarray  # per topic: found in several pools
    n_known: int
    n_words: int
    per_pool: int  # the most topics that one pool showed
    learned: dict[str, float]

    def guess(self, time: float) -> WordPrior:
        """Return the topics' words at `time`, from the stretches nearest to it that have them."""
        distances = np.abs([file.time - time for file in self.files])
        rank = np.argsort(np.argsort(distances, kind="stable"))[:, None]
        seen = np.array([file.masses > 0 for file in self.files])
        later = rank - np.where(seen, rank, len(rank)).min(axis=0)
        weights = np.where(seen, DISCOVER.guess_decay ** np.maximum(later, 0), 0)
        return WordPrior(self.files, weights, DISCOVER.guess_beta, self.n_words)


def known_candidates(known: sparse.csr_matrix, key: int, directory: Path) -> Candidates:
    """Propose only the `known` topics (topics x words, their counts as of period `key`)."""
    n_known, n_words = known.shape
    file = CountFile.write(directory / "guess-0.npz", known.T.tocsr(), key)
    return Candidates([file], np.ones(n_known, bool), n_known, n_words, 0, {})


def match_candidates(
    stretches: Sequence[Stretch],
    found: Sequence[Sequence[sparse.csr_matrix]],
    known: sparse.csr_matrix,
    key: int,
    n_topics: int | None,
    matching: Matching,
    directory: Path,
) -> Candidates:
    """Propose the `known` topics, and the best supported lineages of those `found` in the pools."""
    n_known, n_words = known.shape
    lineages = trace_lineages(stretches, found, known, matching)
    if not n_known and len(lineages.n_pools) < (n_topics or 0):
        raise TopicdriftError(
            f"The local model found {len(lineages.n_pools)} topics in all, "
            f"fewer than n_topics={n_topics}."
        )
    n_pools = sum(len(stretch.pools) for stretch in stretches)
    enough = max(DISCOVER.replicated_pools, DISCOVER.replicated_share * n_pools)
    replicated = lineages.n_pools >= enough
    wanted = None if n_known else n_topics  # An update may add topics beyond it.
    kept = _best_supported(lineages.counts, n_known, wanted)
    times = [float(np.mean(stretch.keys)) for stretch in stretches]
    sightings = list(zip(lineages.counts, times, strict=True))
    if n_known:
        sightings.append((grown(known, lineages.counts[0].shape), key))
    files = [
        CountFile.write(directory / f"guess-{at}.npz", counts[kept].T.tocsr(), time)
        for at, (counts, time) in enumerate(sightings)
    ]
    per_pool = max(local.shape[0] for own in found for local in own)
    # "cells" is the stored name for the number of pools.
    learned = {"tie_cosine": lineages.cosine, "cells": n_pools, **vars(lineages.prior)}
    return Candidates(files, replicated[kept], n_known, n_words, per_pool, learned)


def _best_supported(
    counts: Sequence[sparse.csr_matrix], n_known: int, n_topics: int | None
) -> np.ndarray:
    """Keep the known topics, then those that were large somewhere or found often, and spares."""
    masses = np.array([np.asarray(own.sum(axis=1)).ravel() for own in counts])
    sizes = (masses > 0).sum(axis=1, keepdims=True)
    # A topic scores 1 for each stretch in which it was of average size.
    support = (masses / masses.sum(axis=1, keepdims=True) * sizes).sum(axis=0)
    support[:n_known] = np.inf
    needed = max(1, np.sqrt(len(counts)) / DISCOVER.support_divisor)
    room = DISCOVER.spare_factor * (n_topics or max(np.median(sizes), (support >= needed).sum()))
    kept = max(min(int(room) + DISCOVER.spare_topics, MOST_TOPICS), n_known)
    return np.sort(np.argsort(-support, kind="stable")[:kept])
