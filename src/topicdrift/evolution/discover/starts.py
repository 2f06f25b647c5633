"""A run's rough topics: from cones, sparse factors, the passages' vectors or a local model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.local_topics import local_counts
from topicdrift.evolution.discover.neighbourhoods import neighbourhoods
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.infer.signatures import strata
from topicdrift.evolution.matrices import cluster_sums, column_sums, with_values
from topicdrift.evolution.plan.sampling import Sample, StoredSample
from topicdrift.evolution.stored.centroids import vector_sums
from topicdrift.evolution.tuning import DISCOVER, VECTORS
from topicdrift.static.cones.sparse_factors import Factors, sparse_factors
from topicdrift.static.cones.spectrum import hidden_rank, spectrum
from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.cones.whitened import cone_members, sharpened
from topicdrift.static.kernels.dense import padded


@dataclass(frozen=True)
class Start:
    """How runs start. Each has `n_topics` topics, or as many as stand out from noise."""

    n_topics: int | None
    local_model: Any
    hidden: bool  # whether words keep company, so that runs seek topics under the noise too
    n_factors: int = 0  # sparse factors to seek, in place of cones


def first_table(
    read: Callable[[], tuple[Sample, np.random.Generator]], sample: StoredSample, start: Start
) -> np.ndarray:
    """Return the rough topics of the passages that `read` draws, as a table for `settled`."""
    drawn, rng = read()  # Here, so that no caller keeps the counts in memory.
    passages, vectors, cluster = damped(drawn.counts), drawn.vectors, np.zeros(0, np.int64)
    n_topics = start.n_topics
    if start.local_model not in (None, "cosac"):
        found = local_counts(drawn.counts, start.local_model, n_topics, int(rng.integers(2**31)))
        rough = found.T.toarray()
    elif vectors.shape[1]:
        cluster = _communities(passages, drawn, n_topics, sample, rng)
        width = n_topics or cluster.max() + 1
        rough = sharpened(cluster_sums(passages[: len(cluster)], cluster, width))
    elif start.n_factors and (factors := _factors(drawn, start.n_factors, rng)):
        rough = factors.topics
    else:
        del drawn
        rough = _cones(passages, n_topics, start.hidden, sample, rng)
    return _table(rough, passages, vectors[: len(cluster)], cluster)


def factor_table(
    drawn: Sample, rng: np.random.Generator, n_topics: int | None, least: int
) -> np.ndarray | None:
    """Return such a table from sparse factors, if they give at `least` so many topics."""
    factors = _factors(drawn, n_topics, rng)
    if not factors or factors.rest >= TUNING.most_rest:
        return None
    if factors.n_tested + bool(factors.rest) < least:
        return None
    return _table(factors.topics, damped(drawn.counts), drawn.vectors[:0], np.zeros(0, np.int64))


def _factors(drawn: Sample, n_topics: int | None, rng: np.random.Generator) -> Factors | None:
    """Compare passages within periods, or the drift of all topics would be one more."""
    return sparse_factors(drawn.counts, strata(drawn.period), n_topics, rng)


def _table(
    rough: np.ndarray, passages: sparse.csr_matrix, vectors: np.ndarray, cluster: np.ndarray
) -> np.ndarray:
    background = column_sums(passages)
    counts = np.column_stack([background.sum() / rough.sum() * rough, background])
    return np.vstack([counts, vector_sums(vectors, cluster, counts.shape[1])], dtype=np.float32)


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
    if hidden and not n_topics and likely < min(resolved, TUNING.noise_directions):
        # Without one clear direction, the spectrum is too rough to say where the topics end.
        likely = max(likely, hidden_rank(capped, rng) if clear else TUNING.noise_directions)
    wanted = n_topics or 1 + max(clear, min(likely, resolved))
    scanned = slice(max(most, wanted))
    members = cone_members(replace(found, coordinates=found.coordinates[scanned]), wanted, rng)
    passages, members = passages[scanned], members.tocsc()
    weighed = with_values(passages, passages.data * members.data.repeat(np.diff(passages.indptr)))
    return sharpened(cluster_sums(weighed, members.indices, members.shape[0]))
