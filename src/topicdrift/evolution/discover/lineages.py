"""Chain the cells' local topics into lineages with the published matchers, calibrated.

Each lineage is represented by its decayed sum of counts, so that a noisy fit weighs little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log, sqrt

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.embedding import Embedding
from topicdrift.evolution.discover.matcher import POOLED, Matcher
from topicdrift.evolution.matrices import grown, sum_rows
from topicdrift.evolution.plan.pools import Stretch
from topicdrift.evolution.stored.settings import Settings
from topicdrift.matching.step import Prior

# So concentrated that popularity only breaks near-ties.
_TAU = 128.0
_DECAY = 0.6
_COSINE_RANGE = (0.15, 0.5)
_USUAL_COSINE = 0.3


@dataclass(frozen=True)
class Lineages:
    """Candidate topics. The model's earlier topics, if any, come first."""

    counts: list[sparse.csr_matrix]  # per stretch, topics x words
    cells: np.ndarray  # per topic, the number of cells that found it
    cosine: float  # at which a new topic ties with a match
    prior: Prior


def trace_lineages(
    stretches: Sequence[Stretch],
    found: Sequence[Sequence[sparse.csr_matrix]],
    known: sparse.csr_matrix,
    name: str,
    settings: Settings,
) -> Lineages:
    """Match `found` (per stretch and cell, topics x words) to each other and to `known`."""
    cells = [local for stretch in found for local in stretch]
    embedding = Embedding.of([*cells, known])
    cosine = tie_cosine([known, *cells] if known.shape[0] else cells, embedding)
    prior = _prior(cosine, settings)
    # Known topics count as used once before, since popularity only breaks ties here.
    used = {POOLED: np.ones(known.shape[0], np.int64)}
    matcher = Matcher(name, prior, int(known.shape[0] > 0), known.shape[0], used)
    memory, counts = known, []
    n_cells = np.zeros(0, np.int64)
    for stretch, locals_ in zip(stretches, found, strict=True):
        embedded = [embedding.directions(local) for local in locals_]
        ids = np.concatenate(
            matcher.step(stretch, embedded, embedding.directions(memory)).assignments
        )
        counts.append(sum_rows(sparse.vstack(locals_, format="csr"), ids, matcher.n_topics))
        found_now = np.bincount(ids, minlength=matcher.n_topics)
        n_cells = np.pad(n_cells, (0, len(found_now) - len(n_cells))) + found_now
        decay = sparse.diags(np.where(found_now > 0, _DECAY, 1).astype(np.float32))
        memory = decay @ grown(memory, counts[-1].shape) + counts[-1]
    return Lineages([grown(own, memory.shape) for own in counts], n_cells, cosine, prior)


def tie_cosine(cells: Sequence[sparse.csr_matrix], embedding: Embedding) -> float:
    """Find the cosine that parts two fits of one topic from two different topics.

    Topics of neighbouring cells that are each other's nearest are taken for the same, and the
    runners-up for different.
    """
    same, different = [], []
    step = max(1, len(cells) // 8)
    for first, second in list(pairwise(cells))[::step]:
        cosines = embedding.directions(first) @ embedding.directions(second).T
        if min(cosines.shape) > 1:
            nearest = cosines.argmax(axis=1)
            mutual = cosines.argmax(axis=0)[nearest] == np.arange(len(nearest))
            same.append(cosines.max(axis=1)[mutual])
            different.append(np.sort(cosines, axis=1)[:, -2])
    if not same:
        return _USUAL_COSINE
    typical = np.median(np.concatenate(same)), np.median(np.concatenate(different))
    return float(np.clip(np.mean(typical), *_COSINE_RANGE))


def _prior(cosine: float, settings: Settings) -> Prior:
    tau0, tau1 = settings.tau0 or _TAU, settings.tau1 or _TAU
    tie = sqrt(tau0**2 + tau1**2 + 2 * tau0 * tau1 * cosine) - tau0 - tau1
    return Prior(tau0, tau1, tie if settings.gamma0 is None else log(settings.gamma0))
