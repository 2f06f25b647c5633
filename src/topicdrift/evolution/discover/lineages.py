"""Chain the pools' local topics into lineages with the published matchers, calibrated.

Each lineage is represented by its decayed sum of counts, so that a noisy fit weighs little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log, sqrt

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.embedding import Embedding
from topicdrift.evolution.discover.matcher import SEVERAL_GROUPS, Matcher, Matching
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.matrices import grown, sum_rows
from topicdrift.evolution.plan.pools import Stretch
from topicdrift.matching.step import Prior


@dataclass(frozen=True)
class Lineages:
    """Candidate topics. The model's earlier topics, if any, come first."""

    counts: list[sparse.csr_matrix]  # per stretch, topics x words
    n_pools: np.ndarray  # per topic, the number of pools that found it
    cosine: float  # at which a new topic ties with a match
    prior: Prior


def trace_lineages(
    stretches: Sequence[Stretch],
    found: Sequence[Sequence[sparse.csr_matrix]],
    known: sparse.csr_matrix,
    matching: Matching,
) -> Lineages:
    """Match `found` (per stretch and pool, topics x words) to each other and to `known`."""
    pools = [local for stretch in found for local in stretch]
    embedding = Embedding.of([*pools, known])
    cosine = tie_cosine([known, *pools] if known.shape[0] else pools, embedding)
    prior = _prior(cosine, matching)
    # Known topics count as used once before, since popularity only breaks ties here.
    used = {SEVERAL_GROUPS: np.ones(known.shape[0], np.int64)}
    matcher = Matcher(matching.name, prior, int(known.shape[0] > 0), known.shape[0], used)
    memory, counts = known, []
    n_pools = np.zeros(0, np.int64)
    for stretch, locals_ in zip(stretches, found, strict=True):
        embedded = [embedding.directions(local) for local in locals_]
        ids = np.concatenate(
            matcher.match(stretch, embedded, embedding.directions(memory)).assignments
        )
        counts.append(sum_rows(sparse.vstack(locals_, format="csr"), ids, matcher.n_topics))
        found_now = np.bincount(ids, minlength=matcher.n_topics)
        n_pools = np.pad(n_pools, (0, len(found_now) - len(n_pools))) + found_now
        decay = sparse.diags(np.where(found_now > 0, DISCOVER.lineage_decay, 1).astype(np.float32))
        memory = decay @ grown(memory, counts[-1].shape) + counts[-1]
    return Lineages([grown(own, memory.shape) for own in counts], n_pools, cosine, prior)


def tie_cosine(pools: Sequence[sparse.csr_matrix], embedding: Embedding) -> float:
    """Find the cosine that parts two fits of one topic from two different topics.

    Topics of neighbouring pools that are each other's nearest are taken for the same, and the
    runners-up for different.
    """
    same, different = [], []
    step = max(1, len(pools) // DISCOVER.tie_pairs)
    for first, second in list(pairwise(pools))[::step]:
        cosines = embedding.directions(first) @ embedding.directions(second).T
        if min(cosines.shape) > 1:
            nearest = cosines.argmax(axis=1)
            mutual = cosines.argmax(axis=0)[nearest] == np.arange(len(nearest))
            same.append(cosines.max(axis=1)[mutual])
            different.append(np.sort(cosines, axis=1)[:, -2])
    if not same:
        return DISCOVER.usual_tie_cosine
    typical = np.median(np.concatenate(same)), np.median(np.concatenate(different))
    return float(np.clip(np.mean(typical), *DISCOVER.tie_cosine_range))


def _prior(cosine: float, matching: Matching) -> Prior:
    """Set log γ₀ to the gain of a match at `cosine`: ‖τ₀θ + τ₁v‖ − τ₀ − τ₁."""
    tau0, tau1 = matching.tau0 or DISCOVER.tau, matching.tau1 or DISCOVER.tau
    tie = sqrt(tau0**2 + tau1**2 + 2 * tau0 * tau1 * cosine) - tau0 - tau1
    return Prior(tau0, tau1, tie if matching.gamma0 is None else log(matching.gamma0))
