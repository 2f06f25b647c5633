"""Discover and match: from shards to the candidate topics that refinement starts with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.lineages import trace_lineages
from topicdrift.evolution.discover.local_topics import discover
from topicdrift.evolution.job import Job, stage
from topicdrift.evolution.matrices import column_sums, grown, write_matrix
from topicdrift.evolution.plan.pools import pooled_stretches
from topicdrift.evolution.smooth.word_prior import Tally, WordPrior
from topicdrift.evolution.stored.settings import MOST_TOPICS
from topicdrift.runtime.errors import TopicdriftError

_SPARE = 1.1
_FEW = 2
_GUESS_DECAY = 0.6
_GUESS_BETA = 0.02


@dataclass(frozen=True)
class Candidates:
    """Rough topics through time. The `n_known` topics that the model already has come first."""

    tallies: list[Tally]
    replicated: np.ndarray  # per topic: found in several cells
    n_known: int
    per_cell: int  # the most topics that one cell showed
    learned: dict[str, float]

    def guess(self, time: float, n_words: int) -> WordPrior:
        """Return the topics' words at `time`, from the sightings nearest to it."""
        distances = np.abs([tally.time - time for tally in self.tallies])
        rank = np.argsort(np.argsort(distances, kind="stable"))[:, None]
        seen = np.array([tally.masses > 0 for tally in self.tallies])
        later = rank - np.where(seen, rank, len(rank)).min(axis=0)
        weights = np.where(seen, _GUESS_DECAY ** np.maximum(later, 0), 0)
        return WordPrior(self.tallies, weights, _GUESS_BETA, n_words)


def find_candidates(
    shards: Sequence[Shard], known: sparse.csr_matrix, n_topics: int | None, job: Job
) -> Candidates:
    """Propose topics for `shards`, beside the `known` ones (topics x words, recent counts)."""
    if not shards:
        only_known = _tally(known, job.first_key, job.directory / "guess-0.npz")
        return Candidates([only_known], np.ones(known.shape[0], bool), known.shape[0], 0, {})
    with stage(job.timings, "discover"):
        stretches = pooled_stretches(shards, job.n_words, job.workers)
        found = list(discover(stretches, n_topics, job))
    with stage(job.timings, "match"):
        lineages = trace_lineages(stretches, found, known, job.matcher, job.settings)
        if not known.shape[0] and len(lineages.cells) < (n_topics or 0):
            raise TopicdriftError(
                f"The local model found {len(lineages.cells)} topics in all, "
                f"fewer than n_topics={n_topics}."
            )
        n_cells = sum(len(stretch.cells) for stretch in stretches)
        replicated = lineages.cells >= max(2, n_cells / 8)
        wanted = None if known.shape[0] else n_topics  # An update may add topics beyond it.
        kept = _best_supported(lineages.counts, known.shape[0], wanted)
        times = [float(np.mean(stretch.keys)) for stretch in stretches]
        sightings = list(zip(lineages.counts, times, strict=True))
        if known.shape[0]:
            sightings.append((grown(known, lineages.counts[0].shape), job.first_key))
        tallies = [
            _tally(counts[kept], time, job.directory / f"guess-{at}.npz")
            for at, (counts, time) in enumerate(sightings)
        ]
    prior, per_cell = lineages.prior, max(local.shape[0] for own in found for local in own)
    learned = {"tie_cosine": lineages.cosine, "cells": n_cells, **vars(prior)}
    return Candidates(tallies, replicated[kept], known.shape[0], per_cell, learned)


def _tally(counts: sparse.csr_matrix, time: float, path: Path) -> Tally:
    by_word = counts.T.tocsr()
    write_matrix(path, by_word)
    return Tally(path, column_sums(by_word), time)


def _best_supported(
    counts: Sequence[sparse.csr_matrix], n_known: int, n_topics: int | None
) -> np.ndarray:
    """Keep the known topics, then those that were large somewhere or found often, and spares."""
    masses = np.array([np.asarray(own.sum(axis=1)).ravel() for own in counts])
    sizes = (masses > 0).sum(axis=1, keepdims=True)
    # A topic scores 1 for each stretch in which it was of average size.
    support = (masses / masses.sum(axis=1, keepdims=True) * sizes).sum(axis=0)
    support[:n_known] = np.inf
    needed = max(1, np.sqrt(len(counts)) / 3)
    room = _SPARE * (n_topics or max(np.median(sizes), (support >= needed).sum()))
    kept = max(min(int(room) + _FEW, MOST_TOPICS), n_known)
    return np.sort(np.argsort(-support, kind="stable")[:kept])
