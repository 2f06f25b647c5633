"""Independent runs: each finds topics in its own draw from the sample, of all dates together.

A run's rough topics, from `starts.py`, are settled. Topics are compared by their loadings: their
shares in one common sample of passages. A topic whose words drift is found as several eras, which
are joined again.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from topicdrift.evolution.discover.gibbs import total_alpha
from topicdrift.evolution.discover.settling import settled
from topicdrift.evolution.discover.starts import Start, factor_table, first_table
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.matrices import matrix_of, sum_rows, write_matrix
from topicdrift.evolution.plan.sampling import Sample, StoredSample
from topicdrift.evolution.stored.centroids import Vectors
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import DISCOVER, PLAN
from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import generator
from topicdrift.runtime.tasks import release_freed
from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class Run:
    """One run's topics, and their loadings in the sample on which all runs are compared."""

    counts: sparse.csr_matrix  # a table, as in `settled`
    loadings: np.ndarray  # topics x compared passages, see `loadings_of`
    purest: np.ndarray  # per compared passage, see `purest`

    @classmethod
    def read(cls, path: Path) -> "Run":
        arrays = read_arrays(path)
        return cls(matrix_of(arrays), arrays["loadings"], arrays["purest"])


@dataclass(frozen=True)
class ComparisonSample:
    """The passages on which topics are compared."""

    passages: sparse.csr_matrix
    period: np.ndarray
    vectors: Vectors = None

    @property
    def n_words(self) -> int:
        """The rows of a table that are words."""
        return int(self.passages.shape[1])

    @classmethod
    def of(cls, sample: StoredSample, seed: int) -> "ComparisonSample":
        """One seed gives one sample, so that every run draws the same."""
        size = DISCOVER.compared_passages * sample.shortness * sample.growth
        drawn = sample.read(size, generator(seed, "probe"))
        return cls(damped(drawn.counts), drawn.period, drawn.vectors)

    def inferencer(self, counts: np.ndarray) -> Inferencer:
        """Return an inferencer for `counts` that come from passages like these."""
        n_passages = counts[: self.n_words].sum() * self.passages.shape[0] / self.passages.sum()
        return Inferencer(counts, n_passages, total_alpha(self.passages), n_words=self.n_words)

    def shares(self, counts: np.ndarray) -> np.ndarray:
        """Return passages x topics."""
        return self.inferencer(counts).shares(self.passages, self.vectors)

    def loadings(self, counts: np.ndarray) -> np.ndarray:
        return loadings_of(self.shares(counts))

    def joined(self, counts: np.ndarray, eras: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Add up topics that are the same, or `eras` of one. Returns their counts and shares."""
        loadings = loadings_of(shares := self.shares(counts))
        one = loadings @ loadings.T >= DISCOVER.same
        if eras:
            one |= are_eras(counts[: self.n_words], loadings, self.period)
        n_left, ids = connected_components(one, directed=False)
        if n_left == len(ids):
            return counts, shares
        fewer = np.asarray(sum_rows(counts.T, np.append(ids, n_left), n_left + 1).T)
        return fewer, self.shares(fewer)


def loadings_of(shares: np.ndarray) -> np.ndarray:
    """Return each topic's shares, centred and of unit length: dot products are correlations."""
    centred = np.array(shares.T, order="C")
    centred -= centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    # A share that never varies, as a lone topic's, is like only another such.
    flat = np.float32(len(shares) ** -0.5)
    return np.where(lengths > 1e-4, centred / np.maximum(lengths, 1e-4), flat)


def purest(shares: np.ndarray) -> np.ndarray:
    """Return each passage's leading topic if it is in the purer half of that topic's, else −1."""
    leading = shares.argmax(axis=1)
    order, sizes = np.lexsort((shares.max(axis=1), leading)), np.bincount(leading)
    middles = np.cumsum(sizes) - (sizes + 1) // 2
    return np.where(np.argsort(order) >= middles[leading], leading, -1)


def fit_runs(sample: StoredSample, n_runs: int, start: Start, tasks: Tasks) -> list[Run]:
    """Fit the runs side by side."""
    n_topics, share = start.n_topics, DISCOVER.run_share if n_runs > 1 else 1
    size = min(share * sample.n_passages, TUNING.most_documents * sample.shortness * sample.growth)
    size = max(size, n_topics or 1)
    names = [f"factors-{run}" if start.n_factors else run for run in range(n_runs)]
    draws = [_Draw.of(sample, size, name, tasks) for name in names]
    # In two tasks each, an odd number of runs leaves no worker idle for long.
    started = tasks.workers.map(_start_run, [(draw, start) for draw in draws])
    with progress("Discovering topics", n_runs) as advance:
        runs = []
        for path in tasks.workers.map(_settle_run, ((draw, n_topics) for draw in started)):
            runs.append(Run.read(path))
            advance()
    return runs


def factor_run(sample: StoredSample, n_topics: int | None, least: int, tasks: Tasks) -> Run | None:
    """Fit a run to the whole sample from sparse factors, if they give at `least` so many topics."""
    size = max(PLAN.sample_passages * sample.shortness, n_topics or 1)
    draw = _Draw.of(sample, size, "whole", tasks)
    (path,) = tasks.workers.map(_fit_factors, [(draw, n_topics, least)])
    return Run.read(path) if path else None


@dataclass(frozen=True)
class _Draw:
    """One run's passages, and its files."""

    sample: StoredSample
    size: float
    seed: int
    run: int | str
    out: Path

    @classmethod
    def of(cls, sample: StoredSample, size: float, run: int | str, tasks: Tasks) -> "_Draw":
        return cls(sample, size, tasks.seed(), run, tasks.directory / f"run-{run}.npz")

    @property
    def start(self) -> Path:
        return self.out.with_stem(f"start-{self.run}")

    def read(self) -> tuple[Sample, np.random.Generator]:
        rng = generator(self.seed, "run", self.run)
        return self.sample.read(self.size, rng), rng


def _start_run(draw: _Draw, start: Start) -> _Draw:
    if draw.out.exists():
        return draw
    release_freed()
    write_arrays(draw.start, table=first_table(draw.read, draw.sample, start))
    return draw


def _fit_factors(draw: _Draw, n_topics: int | None, least: int) -> Path | None:
    if not draw.out.exists():
        if (table := factor_table(*draw.read(), n_topics, least)) is None:
            return None
        write_arrays(draw.start, table=table)
    return _settle_run(draw, n_topics)


def _settle_run(draw: _Draw, n_topics: int | None) -> Path:
    if draw.out.exists():
        return draw.out
    release_freed()
    start, drawn = read_arrays(draw.start)["table"], draw.read()[0]
    passages, rng = damped(drawn.counts), generator(draw.seed, "settle run", draw.run)
    n_sweeps = int(np.clip(DISCOVER.run_tokens / passages.data.sum(), *DISCOVER.run_sweeps))
    found = settled(passages, drawn.vectors, start, np.zeros_like(start), {}, n_sweeps, 0, rng)
    compared = ComparisonSample.of(draw.sample, draw.seed)
    # Runs cut a drifting topic at different dates, so they would agree on none of its eras.
    found, shares = (found, compared.shares(found)) if n_topics else compared.joined(found, True)
    write_matrix(draw.out, sparse_of(found), loadings=loadings_of(shares), purest=purest(shares))
    return draw.out


def are_eras(counts: np.ndarray, loadings: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Mark the pairs of topics that share many words, and of which one follows the other.

    Related subjects, such as two sports, share as much, but at the same time. Two wars do so one
    after the other, but no passages between them use both. Mostly the same words need
    no such passages.
    """
    follows = word_similarity(counts, counts) * _succession(loadings, period)
    handed_over = loadings @ loadings.T >= DISCOVER.handover
    return np.asarray(follows >= np.where(handed_over, DISCOVER.era, DISCOVER.tie))


def word_similarity(counts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the cosines of √counts less the corpus's direction; both have a background last."""
    centre = np.sqrt(counts.sum(axis=1) / counts.sum())
    directions = _directions(counts, centre)
    return np.asarray(
        directions.T @ (directions if others is counts else _directions(others, centre))
    )


def _directions(counts: np.ndarray, centre: np.ndarray) -> np.ndarray:
    roots = np.sqrt(np.maximum(counts[:, :-1] - 1, 0))  # A lone token is noise.
    roots -= np.outer(centre, centre @ roots)
    return np.asarray(roots / np.maximum(np.linalg.norm(roots, axis=0), 1e-9))


def _succession(loadings: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Return |P(earlier) − P(later)| for a passage of each topic (Cliff's delta)."""
    keys, position = np.unique(period, return_inverse=True)
    # The fourth power leaves the passages that are mostly of the topic.
    squares = np.square(np.maximum(loadings, 0).T, dtype=np.float64)
    weights = sum_rows(squares * squares, position, len(keys))
    weights /= weights.sum(axis=0)
    earlier = (np.cumsum(weights, axis=0) - weights).T @ weights
    return np.asarray(np.abs(earlier - earlier.T))
