"""One step of the default preset: discover, match, refine, decide activity, settle."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.admission import admit
from topicdrift.evolution.activity.evidence import Evidence, gather_evidence
from topicdrift.evolution.activity.presence import (
    SWITCH,
    chance_rates,
    follow,
    presence_odds,
    usual_rates,
)
from topicdrift.evolution.activity.signatures import Signatures
from topicdrift.evolution.discover.candidates import find_candidates
from topicdrift.evolution.infer.concentration import learn_concentration
from topicdrift.evolution.infer.mixtures import Settled, settle
from topicdrift.evolution.job import Job, stage
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.plan.pools import pools, thin_cell
from topicdrift.evolution.plan.sampling import mean_length
from topicdrift.evolution.plan.spans import Block, plan_blocks
from topicdrift.evolution.record.model_parts import Outcome
from topicdrift.evolution.refine.refinement import Refined, Refinement, sorting_concentration
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import Neighbours, WordPrior
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.stored.settings import MOST_TOPICS

_TASK_TOKENS = 700_000
# A model may hold this many times the topics of one cell before updates stop cutting it finer.
_GROWTH = 1.25
_EVEN_SHARE = 0.04
_PROBE_TOKENS = 40_000


def auto_step(shards: Sequence[Shard], history: History | None, job: Job, grow: bool) -> Outcome:
    """Fit the periods of `shards` together. With `grow`, topics may join those of `history`."""
    keys = np.unique([shard.period for shard in shards])
    blocks = plan_blocks(shards)
    refinement, context = _plan(shards, blocks, history, job, grow)
    learned = history.earlier.settings if history else {}
    with stage(job.timings, "refine"):
        chain = refinement.run(Smoothing(**learned.get("smoothing", {})))
    with stage(job.timings, "activity"):
        priors = [chain.neighbours.reading(at) for at in range(len(blocks))]
        runs = [(block.shards, prior) for block, prior in zip(blocks, priors, strict=True)]
        concentration = _concentration(blocks, priors, job)
        evidence = gather_evidence(runs, Signatures.of(chain.neighbours.pooled().T.tocsr()), job)
        found_late: list[int] = []
        if history:
            chain, evidence, found_late = _admit(refinement, chain, evidence, context, history)
        active, odds = _activity(evidence, history, found_late)
        found_late = [topic for topic in found_late if active[0, topic]]
    alpha = _period_alpha(evidence, active, concentration)
    with stage(job.timings, "assign"):
        settled = _settle(
            blocks,
            chain.neighbours,
            dict(zip(keys, alpha, strict=True)),
            sorting_concentration(shards),
            job,
        )
    smoothing = chain.neighbours.smoothing
    meta = {
        "learned": (history.earlier.snapshot.meta["learned"] if history else {})
        | refinement.candidates.learned
        | {"matcher": job.matcher, "alpha": concentration, "smoothing": asdict(smoothing)},
        "found_late": [*(history.earlier.found_late if history else []), *found_late],
    }
    return Outcome(keys, active, alpha, odds, settled, smoothing.for_averages(), meta)


def _plan(
    shards: Sequence[Shard], blocks: Sequence[Block], history: History | None, job: Job, grow: bool
) -> tuple[Refinement, list[Shard]]:
    """Find the candidates. Also returns recent shards, against which a new topic is checked."""
    n_topics = job.settings.n_topics
    if history is None:
        nothing = sparse.csr_matrix((0, job.n_words), dtype=np.float32)
        candidates = find_candidates(shards, nothing, n_topics, job)
        return Refinement(blocks, candidates, None, n_topics or 1, n_topics or MOST_TOPICS, job), []
    size = sum(shard.n_passages for shard in shards)
    thin = thin_cell(mean_length(shards))
    finer = n_topics and n_topics + max(2, n_topics // 8)  # Or a newborn topic would find no place.
    searched = [*history.context(thin - size), *shards] if grow else []
    candidates = find_candidates(searched, history.recent, finer, job)
    most = MOST_TOPICS if grow else candidates.n_known
    return Refinement(blocks, candidates, history.past, 1, most, job), history.context(2 * thin)


def _concentration(blocks: Sequence[Block], priors: Sequence[WordPrior], job: Job) -> float:
    picked = range(len(blocks) - 1, -1, -max(1, len(blocks) // 2))
    tasks = []
    for at in picked:
        part = min(1, _PROBE_TOKENS / len(picked) / blocks[at].n_tokens)
        slices = [replace(piece, fraction=piece.fraction * part) for piece in blocks[at].slices]
        tasks.append((slices, priors[at], job.seed("concentration", at)))
    return float(f"{np.mean(list(job.workers.map(learn_concentration, tasks))):.2g}")


def _admit(
    refinement: Refinement,
    chain: Refined,
    evidence: Evidence,
    context: Sequence[Shard],
    history: History,
) -> tuple[Refined, Evidence, list[int]]:
    """Keep the new topics that the documents bear out, and list those that are not newborn."""
    size = refinement.job.settings.n_topics or int(_GROWTH * refinement.candidates.per_cell)
    room = size - int(history.earlier.active[-1].sum())
    kept, older = admit(chain.neighbours, evidence, context, refinement.candidates.n_known, room)
    if not kept.all():
        chain = refinement.renamed(chain, np.where(kept, np.cumsum(kept) - 1, -1), "admitted")
        evidence = evidence.of_topics(kept)
    return chain, evidence, np.flatnonzero(older[kept]).tolist()


def _activity(
    evidence: Evidence, history: History | None, found_late: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    hits, exposure = evidence.hits, evidence.exposure
    n_periods, n_topics = hits.shape
    before = np.zeros(n_topics)
    wanting = np.ones(n_topics, bool)
    if history and len(history.closed.keys):
        closed = history.closed
        hits = np.vstack([widened(closed.hits, n_topics), hits])
        exposure = np.concatenate([closed.exposure, exposure])
        # A period's state is final once closed, so doubt about it must not flip the next one.
        leaning = np.where(closed.active[-1], 1, -1) * np.maximum(np.abs(closed.odds[-1]), 2)
        before = widened(leaning, n_topics, -SWITCH)
        before[found_late] = 0
        wanting = ~widened(closed.active.sum(axis=0) > 0, n_topics)
    usual = usual_rates(hits, exposure)
    chance = chance_rates(usual, evidence.fidelity)
    odds = presence_odds(evidence.hits, evidence.exposure, usual, chance)
    active, known = follow(odds, np.arange(n_periods), np.zeros(n_periods, int), before[None])
    # Every topic lives somewhere, and every period's documents need some topic.
    for topic in np.flatnonzero(wanting & ~active.any(axis=0)):
        active[odds[:, topic].argmax() if history else slice(None), topic] = True
    empty = np.flatnonzero(~active.any(axis=1))
    active[empty, evidence.shares[empty].argmax(axis=1)] = True
    return active, known


def _period_alpha(evidence: Evidence, active: np.ndarray, concentration: float) -> np.ndarray:
    """Centre each period's prior on its own shares, or prevalence would shrink to the mean."""
    size = evidence.exposure[:, None]
    trust = (1 - _EVEN_SHARE) * size / (size + active.shape[1])
    mean = active * (trust * evidence.shares + (1 - trust) / active.sum(axis=1, keepdims=True))
    return concentration * mean / mean.sum(axis=1, keepdims=True)


def _settle(
    blocks: Sequence[Block],
    neighbours: Neighbours,
    alpha: dict[int, np.ndarray],
    sorting: float,
    job: Job,
) -> list[Settled]:
    # Where refinement could take only a sample, the counts are too many to need much averaging.
    n_averaged = 6 if all(piece.fraction == 1 for b in blocks for piece in b.slices) else 2
    tasks, costs = [], []
    for at, block in enumerate(blocks):
        sizes = {shard: shard.n_tokens for shard in block.shards}
        for run in pools(sizes, _TASK_TOKENS):
            # The run brings its own tokens, so its part of the block leaves the prior.
            costs.append(sum(sizes[shard] for shard in run))
            others = 1 - costs[-1] / sum(sizes.values())
            tasks.append(
                (
                    [Settled(shard, job.directory) for shard in run],
                    neighbours.reading(at),
                    neighbours.prior(at, own=others),
                    {shard.period: alpha[shard.period] for shard in run},
                    sorting,
                    job.seed("settle", at, block.shards.index(run[0])),
                    n_averaged,
                )
            )
    job.workers.balanced(settle, tasks, costs, "Assigning documents")
    return [done for task in tasks for done in task[0]]
