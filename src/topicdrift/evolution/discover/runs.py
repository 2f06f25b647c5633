"""Independent runs: each finds topics in its own draw from the sample, without seeing dates."""

from dataclasses import dataclass, replace
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.eras import joined
from topicdrift.evolution.discover.gibbs import sampled_counts, total_alpha
from topicdrift.evolution.discover.local_topics import local_counts
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.infer.reader import Reader, damped
from topicdrift.evolution.matrices import column_sums, matrix_of, with_values, write_matrix
from topicdrift.evolution.plan.discovery_sample import StoredSample
from topicdrift.evolution.tasks import Tasks
from topicdrift.runtime.memory import release_freed
from topicdrift.runtime.seeds import generator
from topicdrift.static.cones.polish import sharpened
from topicdrift.static.cones.spectrum import spectrum
from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.cones.whitened import cone_members
from topicdrift.static.kernels.dense import padded
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays


@dataclass(frozen=True)
class Run:
    """One run's topics, and their use in the probe that all runs read."""

    counts: sparse.csr_matrix  # words x topics, with the background last
    use: np.ndarray  # topics x probe passages, see `Probe.use`


@dataclass(frozen=True)
class Probe:
    """The passages on which topics are compared."""

    passages: sparse.csr_matrix
    period: np.ndarray

    @classmethod
    def of(cls, sample: StoredSample, seed: int) -> "Probe":
        """Draw the probe; one seed gives one probe."""
        size = DISCOVER.probe_passages * sample.shortness * sample.growth
        drawn = sample.read(size, generator(seed, "probe"))
        return cls(damped(drawn.counts), drawn.period)

    def reader(self, counts: np.ndarray) -> Reader:
        """Return a reader for `counts` that come from passages like these."""
        n_passages = counts.sum() * self.passages.shape[0] / self.passages.sum()
        return Reader(counts, n_passages, total_alpha(self.passages))

    def use(self, counts: np.ndarray) -> np.ndarray:
        """Return each topic's shares, centred and of unit length: dot products are correlations."""
        shares = np.ascontiguousarray(self.reader(counts).shares(self.passages).T)
        shares -= shares.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(shares, axis=1, keepdims=True)
        # A share that never varies, as a lone topic's, is like only another such.
        flat = np.float32(shares.shape[1] ** -0.5)
        return np.where(lengths > 1e-4, shares / np.maximum(lengths, 1e-4), flat)

    def joined(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Add up the topics that are the same or eras of one. Returns their counts and use."""
        use = self.use(counts)
        fewer = joined(counts, use, self.period)
        return (counts, use) if fewer.shape == counts.shape else (fewer, self.use(fewer))


def fit_runs(
    sample: StoredSample, n_runs: int, n_topics: int | None, local_model: Any, tasks: Tasks
) -> list[Run]:
    """Fit the runs side by side. Each has `n_topics` topics, or as many as stand out from noise."""
    share = DISCOVER.run_share if n_runs > 1 else 1
    size = min(share * sample.n_passages, TUNING.most_documents * sample.shortness * sample.growth)
    size = max(size, n_topics or 1)
    jobs = [
        (sample, size, n_topics, local_model, tasks.seed(), run, tasks.directory / f"run-{run}.npz")
        for run in range(n_runs)
    ]
    held = map(read_arrays, tasks.workers.map(_fit_run, jobs, "Discovering topics"))
    return [Run(matrix_of(own), own["use"]) for own in held]


def _fit_run(
    sample: StoredSample,
    size: float,
    n_topics: int | None,
    local_model: Any,
    seed: int,
    run: int,
    out: Path,
) -> Path:
    if out.exists():
        return out
    release_freed()
    rng = generator(seed, "run", run)
    counts = sample.read(size, rng).counts
    passages = damped(counts)
    if local_model in (None, "cosac"):
        del counts
        start = _cones(passages, n_topics, sample, rng)
    else:
        start = local_counts(counts, local_model, n_topics, int(rng.integers(2**31))).T.toarray()
    release_freed()
    background = column_sums(passages)
    scale = background.sum() / start.sum()
    start = np.column_stack([scale * start, background]).astype(np.float32)
    n_sweeps = int(np.clip(DISCOVER.run_tokens / background.sum(), *DISCOVER.run_sweeps))
    found = sampled_counts(passages, start, None, n_sweeps, rng, {}).toarray()
    probe = Probe.of(sample, seed)
    # Runs cut a drifting topic at different dates, so they would agree on none of its eras.
    found, use = (found, probe.use(found)) if n_topics else probe.joined(found)
    write_matrix(out, sparse_of(found), use=use)
    return out


def _cones(
    passages: sparse.csr_matrix,
    n_topics: int | None,
    sample: StoredSample,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return rough topics, words x topics, by whitened CoSAC."""
    # Without the cap, one word repeated in a short passage would set the noise edge.
    capped = with_values(passages, passages.data.clip(max=DISCOVER.most_repeats).astype(np.int8))
    most = int(TUNING.most_documents * sample.growth)
    # Real text has directions above the noise without end; n passages settle about √n topics.
    resolved = isqrt(int(DISCOVER.resolution * min(sample.n_passages, most)))
    n_directions = padded((n_topics or resolved) + TUNING.extra_directions)
    found = spectrum(capped, n_directions, rng, tested=not n_topics)
    if not n_topics and not found.faint and found.rank >= resolved:
        del found
        found = spectrum(capped, TUNING.most_directions, rng)
    # Directions just above the noise suggest as many topics just below it. In short passages they
    # are mostly phrases, and seeking more topics would only break up the weak subjects.
    clear, likely = found.rank - found.faint, found.rank + int(found.faint / sample.shortness)
    wanted = n_topics or 1 + max(clear, min(likely, resolved))
    scanned = slice(max(most, wanted))
    members = cone_members(replace(found, coordinates=found.coordinates[scanned]), wanted, rng)
    return sharpened((members @ passages[scanned]).T.toarray().astype(np.float32))
