"""What LDA's fitting methods take and give."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicdrift.runtime.seeds import derive, generator
from topicdrift.static.cones.whitened import whitened_topics
from topicdrift.static.counts import margins
from topicdrift.static.kernels.priors import PRIOR_RANGE

_TRACE_INTERVAL = 10  # Sweeps between updates of the priors and of the trace.
_SAMPLE_DOCUMENTS = 6000
_SAMPLE_TOKENS = 1_000_000


@dataclass(frozen=True)
class Plan:
    """The checked settings of one fit."""

    method: str
    alpha: np.ndarray  # [topic], at the start
    beta: float
    learns_alpha: bool
    learns_beta: bool
    from_cosac: bool
    n_iter: int
    n_averaged: int
    bounds: list[tuple[int, int]]  # each shard's documents
    seed: int

    def averages(self, sweep: int) -> bool:
        """Say whether the topics are averaged over this sweep. The first is 1."""
        return sweep > self.n_iter - self.n_averaged

    def traces(self, sweep: int) -> bool:
        """Say whether the likelihood is worked out after this sweep."""
        return sweep % _TRACE_INTERVAL == 0 or sweep == self.n_iter

    def learns_at(self, sweep: int) -> bool:
        """Learned priors are small and slow the mixing, so they wait for the burn-in."""
        return 2 * sweep > self.n_iter


@dataclass(frozen=True)
class Fit:
    """The outcome of one fit."""

    word_topic: np.ndarray  # [word, topic] expected counts, float64
    alpha: np.ndarray
    beta: float
    trace: list[float]


def fastest_sampler(
    n_topics: int,
    lengths: np.ndarray,
    frequencies: np.ndarray,
    n_shards: int,
    random_sweeps: int | None = None,
) -> str:
    """Choose between the exact samplers, by nanoseconds a token as fitted to measurements.

    The dense sampler reads a whole row. The sparse one scans the table once for each shard, and
    then reads the topics that a word occupies, which are more when documents are long, and in a
    run of few `random_sweeps` from a random start.
    """
    n_tokens = lengths.sum()
    scan = 2 * n_topics * len(frequencies) * n_shards / n_tokens
    occupied = 0.06 * np.sqrt(n_topics * np.square(frequencies).sum() / n_tokens)
    if random_sweeps is not None:
        occupied *= 1 + 60 / (20 + random_sweeps)
    sparse_cost = 60 + scan + occupied * (lengths[lengths > 0].mean() / 80) ** 0.2
    # A near tie goes to the dense sampler, whose averaged conditionals give better topics.
    return "sparse" if sparse_cost < 0.8 * 0.22 * n_topics else "dense"


def first_priors(lengths: np.ndarray, n_topics: int, n_words: int) -> tuple[float, float]:
    """Return a large alpha and beta to start from, under which the sampler mixes quickly."""
    total_alpha = np.clip(lengths[lengths > 0].mean() / 6, 0.5, 15)
    mean_count = lengths.sum() / (n_topics * n_words)
    return max(total_alpha / n_topics, PRIOR_RANGE[0]), float(np.clip(mean_count / 25, 0.01, 0.2))


def first_topics(counts: sparse.csr_matrix, n_topics: int, seed: int) -> np.ndarray:
    """Return topics x words to start from, found by whitened CoSAC in a small sample."""
    rng = generator(seed, "sample")
    lengths, frequencies = margins(counts)
    rows = np.flatnonzero(lengths)
    affordable = max(_SAMPLE_TOKENS / lengths[rows].mean(), 10 * n_topics)
    size = int(min(len(rows), _SAMPLE_DOCUMENTS, affordable))
    rows = np.sort(rng.choice(rows, size, replace=False))
    sample = counts[rows].astype(np.float64)
    # Stochastic rounding turns weights into counts, and thins a sample of very long documents.
    scale = min(max(1, 20 * size / lengths[rows].sum()), _SAMPLE_TOKENS / lengths[rows].sum())
    sample.data = np.floor(sample.data * scale + rng.random(sample.nnz))
    sample = sample.astype(np.int32)
    sample.eliminate_zeros()
    topics, _ = whitened_topics(sample, derive(seed, "cosac"), n_topics)
    topics *= np.float32(0.9)
    topics += (0.1 * frequencies / frequencies.sum()).astype(np.float32)
    return topics
