"""Independent runs: each finds topics in its own draw from the sample, without seeing dates.

A run starts from whitened CoSAC, from the passages' vectors or from the user's local model, and is
then settled. Topics are compared by their loadings: their shares in one common sample of passages.
Without dates, a topic whose words drift is found as several eras, which are joined again.
"""

from dataclasses import dataclass, replace
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from topicdrift.evolution.discover.gibbs import total_alpha
from topicdrift.evolution.discover.local_topics import local_counts
from topicdrift.evolution.discover.neighbourhoods import neighbourhoods
from topicdrift.evolution.discover.settling import settled
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.matrices import (
    cluster_sums,
    column_sums,
    matrix_of,
    sum_rows,
    with_values,
    write_matrix,
)
from topicdrift.evolution.plan.sampling import Sample, StoredSample
from topicdrift.evolution.stored.centroids import Vectors, vector_sums
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import DISCOVER, VECTORS
from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import generator
from topicdrift.runtime.tasks import release_freed
from topicdrift.static.cones.spectrum import hidden_rank, spectrum
from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.cones.whitened import cone_members, sharpened
from topicdrift.static.kernels.dense import padded
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class Run:
    """One run's topics, and their loadings in the sample on which all runs are compared."""

    counts: sparse.csr_matrix  # a table, as in `settled`
    loadings: np.ndarray  # topics x compared passages, see `loadings_of`
    purest: np.ndarray  # per compared passage, see `purest`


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


def fit_runs(
    sample: StoredSample,
    n_runs: int,
    n_topics: int | None,
    local_model: Any,
    hidden: bool,
    tasks: Tasks,
) -> list[Run]:
    """Fit the runs side by side. Each has `n_topics` topics, or as many as stand out from noise.

    Where topics are `hidden` in the noise, runs seek those too.
    """
    share = DISCOVER.run_share if n_runs > 1 else 1
    size = min(share * sample.n_passages, TUNING.most_documents * sample.shortness * sample.growth)
    size = max(size, n_topics or 1)
    draws = [
        _Draw(sample, size, tasks.seed(), run, tasks.directory / f"run-{run}.npz")
        for run in range(n_runs)
    ]
    # In two tasks each, an odd number of runs leaves no worker idle for long.
    started = tasks.workers.map(_start_run, [(d, n_topics, local_model, hidden) for d in draws])
    with progress("Discovering topics", n_runs) as advance:
        runs = []
        for path in tasks.workers.map(_settle_run, ((draw, n_topics) for draw in started)):
            arrays = read_arrays(path)
            runs.append(Run(matrix_of(arrays), arrays["loadings"], arrays["purest"]))
            advance()
    return runs


@dataclass(frozen=True)
class _Draw:
    """One run's passages, and its files."""

    sample: StoredSample
    size: float
    seed: int
    run: int
    out: Path

    @property
    def start(self) -> Path:
        return self.out.with_stem(f"start-{self.run}")

    def read(self) -> tuple[Sample, np.random.Generator]:
        rng = generator(self.seed, "run", self.run)
        return self.sample.read(self.size, rng), rng


def _start_run(draw: _Draw, n_topics: int | None, local_model: Any, hidden: bool) -> _Draw:
    if draw.out.exists():
        return draw
    release_freed()
    (drawn, rng), sample = draw.read(), draw.sample
    passages, vectors, cluster = damped(drawn.counts), drawn.vectors, np.zeros(0, np.int64)
    if local_model not in (None, "cosac"):
        rough = local_counts(drawn.counts, local_model, n_topics, int(rng.integers(2**31)))
        start = rough.T.toarray()
    elif vectors.shape[1]:
        cluster = _communities(passages, drawn, n_topics, sample, rng)
        width = n_topics or cluster.max() + 1
        start = sharpened(cluster_sums(passages[: len(cluster)], cluster, width))
    else:
        del drawn
        start = _cones(passages, n_topics, hidden, sample, rng)
    background = column_sums(passages)
    start = np.column_stack([background.sum() / start.sum() * start, background])
    sums = vector_sums(vectors[: len(cluster)], cluster, start.shape[1])
    write_arrays(draw.start, table=np.vstack([start, sums], dtype=np.float32))
    return draw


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


def _communities(
    passages: sparse.csr_matrix,
    drawn: Sample,
    n_topics: int | None,
    sample: StoredSample,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return rough topics for the first passages, by their vectors and their words."""
    first = slice(max(VECTORS.most_passages, n_topics or 0))
    wording = Inferencer(column_sums(passages)[:, None], passages.shape[0], 0).tfidf(
        passages[first]
    )
    size = sample.n_passages * (passages.sum() / passages.shape[0]) ** VECTORS.length_power
    return neighbourhoods(drawn.vectors[first], wording, drawn.document[first], n_topics, size, rng)


def _cones(
    passages: sparse.csr_matrix,
    n_topics: int | None,
    hidden: bool,
    sample: StoredSample,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return rough topics, words x topics, by whitened CoSAC."""
    # Without the cap, one word repeated in a short passage would set the noise edge.
    capped = with_values(passages, passages.data.clip(max=DISCOVER.most_repeats).astype(np.int8))
    most = int(TUNING.most_documents * sample.growth)
    # Real text has directions above the noise without end, so cap K near √n.
    resolved = isqrt(int(DISCOVER.resolution * min(sample.n_passages, most)))
    n_directions = padded((n_topics or resolved) + TUNING.extra_directions)
    found = spectrum(capped, n_directions, rng, tested=not n_topics)
    if not n_topics and not found.faint and found.rank >= resolved:
        del found
        found = spectrum(capped, TUNING.most_directions, rng)
    # Directions just above the noise suggest as many topics just below it. In short passages they
    # are mostly phrases, and seeking more topics would only break up the weak subjects.
    clear, likely = found.rank - found.faint, found.rank + int(found.faint / sample.shortness)
    if hidden and likely < min(resolved, TUNING.noise_directions):
        # Without one clear direction, the spectrum is too rough to say where the topics end.
        likely = max(likely, hidden_rank(capped, rng) if clear else TUNING.noise_directions)
    wanted = n_topics or 1 + max(clear, min(likely, resolved))
    scanned = slice(max(most, wanted))
    members = cone_members(replace(found, coordinates=found.coordinates[scanned]), wanted, rng)
    passages, members = passages[scanned], members.tocsc()
    weighed = with_values(passages, passages.data * members.data.repeat(np.diff(passages.indptr)))
    return sharpened(cluster_sums(weighed, members.indices, members.shape[0]))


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
