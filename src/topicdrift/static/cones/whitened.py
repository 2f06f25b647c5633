"""Whitened CoSAC: scan cones among the leading singular directions, then polish by sampling.

A document is a unit vector x in the directions of `spectrum`. A cone {x : x·v > 1 − ω} starts at
the outermost document not yet covered, and mean shift moves its axis v. Spherical k-means refines
the axes, and each cluster's word counts start a few Gibbs sweeps.

References
----------
- Yurochkin, Guha and Nguyen (2017). Conic scan-and-cover algorithms for nonparametric topic
  modeling. NeurIPS.
"""

import numpy as np
from scipy import sparse

from topicdrift.runtime.seeds import derive, generator
from topicdrift.static.cones.spectrum import Spectrum, spectrum
from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import padded, tokens
from topicdrift.static.kernels.draining import drained

_CONES_AT_ONCE = 32  # Reading the points takes as long for one cone as for these.
_ROWS_AT_ONCE = 4096
_UNSHARED = 0.9  # of a cone's documents, which cones settled beside it must leave to it


def whitened_topics(
    counts: sparse.csr_matrix, seed: int, n_topics: int | None = None
) -> np.ndarray:
    """Return topics x words, rows summing to 1."""
    found = whitened_counts(counts, seed, n_topics).toarray()
    found += np.float32(TUNING.beta)
    return found / found.sum(axis=1, keepdims=True)


def whitened_counts(
    counts: sparse.csr_matrix, seed: int, n_topics: int | None = None
) -> sparse.csr_matrix:
    """Return each topic's expected word counts, from a sample if the documents are many."""
    rng = generator(seed, "whitened")
    rows = np.flatnonzero(np.asarray(counts.sum(axis=1)).ravel() > 0)
    if len(rows) > TUNING.most_documents:
        rows = np.sort(rng.choice(rows, TUNING.most_documents, replace=False))
    sample = sparse.csr_matrix(counts[rows])
    used = np.flatnonzero(np.asarray(sample.sum(axis=0)).ravel() > 0)
    sample = sample[:, used]
    if len(rows) == 0:
        return sparse.csr_matrix((n_topics or 1, counts.shape[1]), dtype=np.float32)

    n_directions = min((n_topics or len(rows)) + TUNING.extra_directions, TUNING.most_directions)
    # Whole SIMD vectors cost no more.
    projected = spectrum(sample, padded(n_directions), rng, tested=not n_topics)
    members = cone_members(projected, n_topics, rng)
    found = _polish(sample, members, derive(seed, "polish"))
    shape = (found.shape[0], counts.shape[1])
    return sparse.csr_matrix((found.data, used[found.indices], found.indptr), shape=shape)


def cone_members(
    found: Spectrum, n_topics: int | None, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Return topics x documents: how much each document shapes each topic's first guess.

    The coordinates are scaled to unit length in place.
    """
    # Directions just above the noise suggest as many topics just below it.
    wanted = n_topics or found.rank + 1 + found.faint
    points = found.coordinates[:, : max(wanted, 2)]
    norms = np.concatenate([np.linalg.norm(block, axis=1) for block in _blocks(points)])
    points /= np.maximum(norms, 1e-12)[:, None]
    least = n_topics or found.rank + 1
    axes = _filled(_scan(points, norms, least)[:wanted], points, norms, least, rng)
    for _ in range(TUNING.k_means_passes):
        members = _nearest(points, axes)
        moved = members @ points
        lengths = np.linalg.norm(moved, axis=1, keepdims=True)
        axes = np.where(lengths > 0, moved / np.maximum(lengths, 1e-12), axes)
    return members


def _scan(points: np.ndarray, norms: np.ndarray, least: int) -> np.ndarray:
    """Cover the documents with cones, from the farthest out; return the axes, fullest first."""
    order = np.argsort(-norms, kind="stable")
    left, left_norms = points[order], norms[order]
    median = np.median(norms)
    axes: list[np.ndarray] = []
    sizes = []

    def is_wanted(start: int) -> bool:
        # A common topic lies near the mean, so the scan goes further in while some are missing.
        return bool(left_norms[start] > median or len(axes) < least)

    for _ in range(0, max(TUNING.most_cones, 2 * least), _CONES_AT_ONCE):
        if not (len(left) and is_wanted(0)):
            break
        free = np.ones(len(left), bool)
        for start, (axis, inside) in enumerate(zip(*_mean_shift(left), strict=True)):
            members = np.flatnonzero(inside)
            uncovered = members[free[members]]
            # A cone that was drawn to documents which another has since taken settles again.
            if free[start] and is_wanted(start) and len(uncovered) >= _UNSHARED * len(members):
                if len(uncovered) >= TUNING.smallest_cone:
                    axes.append(axis)
                    sizes.append(left_norms[uncovered].sum())
                free[uncovered] = free[start] = False
        kept = np.flatnonzero(free)
        for target, rows in zip(_blocks(left[: len(kept)]), _blocks(kept), strict=True):
            target[:] = left[rows]
        left, left_norms = left[: len(kept)], left_norms[kept]
    fullest = np.argsort(-np.array(sizes), kind="stable")
    return np.array(axes, np.float32).reshape(len(axes), points.shape[1])[fullest]


def _mean_shift(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean-shift cones from the first few points; return their axes and the points inside each."""
    axes = points[:_CONES_AT_ONCE]
    inside = axes @ points.T > TUNING.cone_cosine
    for _ in range(TUNING.mean_shift_steps):
        members = np.divmod(np.flatnonzero(inside), len(points))
        ones = np.ones(len(members[0]), np.float32)
        sums = sparse.coo_matrix((ones, members), inside.shape) @ points
        axes = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
        inside = axes @ points.T > TUNING.cone_cosine
    return axes, inside


def _filled(
    axes: np.ndarray, points: np.ndarray, norms: np.ndarray, least: int, rng: np.random.Generator
) -> np.ndarray:
    """Add axes through poorly covered documents, as k-means++ does, until there are `least`."""
    covered = (points @ axes.T).max(axis=1, initial=0)
    added = []
    for _ in range(least - len(axes)):
        odds = np.square(norms * np.maximum(1 - covered, 0), dtype=np.float64) + 1e-30
        added.append(points[rng.choice(len(points), p=odds / odds.sum())])
        covered = np.maximum(covered, points @ added[-1])
    return np.vstack([axes, *added])


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    """Cut an array into views, so that no temporary one is as large as it."""
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))


def _nearest(points: np.ndarray, axes: np.ndarray) -> sparse.csr_matrix:
    cosines = points @ axes.T
    documents = np.arange(len(points))
    nearest = cosines.argmax(axis=1)
    weights = np.square(np.maximum(cosines[documents, nearest], TUNING.least_member_cosine))
    return sparse.csr_matrix((weights, (nearest, documents)), shape=(len(axes), len(points)))


def _polish(counts: sparse.csr_matrix, members: sparse.csr_matrix, seed: int) -> sparse.csr_matrix:
    """Return expected counts (topics x words), starting from `members` (topics x documents)."""
    n_topics, (n_documents, n_words) = members.shape[0], counts.shape
    words, starts = tokens(counts)
    alpha = np.full((1, n_topics), mixing_concentration(len(words) / n_documents) / n_topics)
    chain = Chain.over(words, starts, alpha, None, seed)
    table = flat_table(n_words, n_topics)
    table[:, :n_topics] = sharpened((members @ counts).T.toarray().astype(np.float32))
    chain.start(table, 1)

    table.fill(TUNING.beta)
    totals = np.full(table.shape[1], TUNING.beta * n_words)
    chain.join(table, totals)
    chain.sweep(table, totals, TUNING.burn_in_sweeps)
    expected = flat_table(n_words, n_topics)
    chain.sweep(table, totals, TUNING.averaged_sweeps, expected)
    expected[expected < TUNING.least_count * TUNING.averaged_sweeps] = 0
    return drained(expected, words, n_topics, TUNING.averaged_sweeps).T.tocsr()


def mixing_concentration(mean_length: float) -> float:
    """Return a total alpha large enough for the sampler to mix quickly from rough topics."""
    total = mean_length / TUNING.tokens_per_alpha
    return float(np.clip(total, TUNING.least_alpha, TUNING.most_alpha))


def sharpened(word_topic: np.ndarray) -> np.ndarray:
    """Subtract the mean document from each cone's mean, which is a mixture of many topics."""
    masses = word_topic.sum(axis=0)
    background = np.outer(word_topic.sum(axis=1), masses / masses.sum())
    excess = np.maximum(word_topic - background, 0)
    sharp = excess + TUNING.start_background * background + TUNING.smoothing
    return sharp / sharp.sum(axis=0)
