"""Count, period by period, the documents that are plainly about each topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.signatures import Signatures
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.matrices import column_sums, sum_rows
from topicdrift.evolution.plan.sampling import Slice, by_period, draw, mean_length, thinned
from topicdrift.evolution.plan.spans import Span
from topicdrift.evolution.smooth.word_prior import SpanCounts, WordPrior
from topicdrift.evolution.tasks import Tasks
from topicdrift.static.cones.polish import mixing_concentration
from topicdrift.static.kernels.chain import Chain
from topicdrift.static.kernels.dense import tokens


@dataclass(frozen=True)
class Evidence:
    """Per period: of `exposure` documents, `hits` were about each topic."""

    hits: np.ndarray  # periods x topics
    exposure: np.ndarray
    shares: np.ndarray  # periods x topics, of the tokens
    fidelity: np.ndarray  # periods x topics, see Signatures

    def of_topics(self, kept: np.ndarray) -> "Evidence":
        """Return the evidence on some of the topics."""
        shares, fidelity = self.shares[:, kept], self.fidelity[:, kept]
        return Evidence(self.hits[:, kept], self.exposure, shares, fidelity)


def gather_evidence(spans: Sequence[Span], counts: SpanCounts, tasks: Tasks) -> Evidence:
    """Fold in a sample of each period, under its span's leave-one-out topics and a flat alpha."""
    signatures = Signatures.of(counts.total().T.tocsr())
    periods = by_period(shard for span in spans for shard in span.shards)
    jobs = []
    for at, span in enumerate(spans):
        samples = [_sample(periods.pop(key)) for key in by_period(span.shards) if key in periods]
        if samples:
            jobs.append((samples, counts.leave_one_out(at), signatures, tasks.seed("evidence", at)))
    found = [row for rows in tasks.workers.map(_weigh, jobs, "Weighing evidence") for row in rows]
    return Evidence(*(np.array(column) for column in zip(*found, strict=True)))


def count_hits(
    doc_topic: np.ndarray, document: np.ndarray, into: np.ndarray, n_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return hits (rows x topics) and exposure, adding passage i to row into[i].

    A passage is a hit for a topic that holds more of its tokens than chance would give. The
    passages of one document are not independent, so m of them weigh √m.
    """
    lengths = doc_topic.sum(axis=1, keepdims=True)
    above_chance = np.maximum(ACTIVITY.least_hit, ACTIVITY.hit_factor * np.sqrt(lengths))
    needed = np.minimum(above_chance, ACTIVITY.most_hit_share * lengths)
    weights = (np.bincount(document)[document] ** -0.5).astype(np.float32)
    hits = sum_rows((doc_topic >= needed) * weights[:, None], into, n_rows)
    return hits.astype(np.float64), np.bincount(into, weights, n_rows)


def _sample(shards: Sequence[Shard]) -> list[Slice]:
    passages = sum(shard.n_passages for shard in shards)
    size = sum(shard.n_tokens for shard in shards)
    fraction = max(ACTIVITY.enough_passages / passages, ACTIVITY.enough_tokens / size)
    return thinned(shards, fraction)


def _weigh(
    samples: Sequence[Sequence[Slice]], prior: WordPrior, signatures: Signatures, seed: int
) -> list[tuple[np.ndarray, float, np.ndarray, np.ndarray]]:
    probabilities = prior.probabilities()
    rows = []
    for slices in samples:
        drawn = draw(slices, prior.n_words, seed)
        total = mixing_concentration(mean_length([piece.shard for piece in slices]))
        alpha = np.full((1, prior.n_topics), total / prior.n_topics)
        chain = Chain.over(*tokens(drawn.counts), alpha, None, seed)
        doc_topic = chain.fold_in(probabilities, *ACTIVITY.evidence_sweeps)[:, : prior.n_topics]
        hits, exposure = count_hits(doc_topic, drawn.document, np.zeros_like(drawn.document), 1)
        masses = doc_topic.sum(axis=0, dtype=np.float64)
        fidelity = signatures.fidelity(column_sums(drawn.counts), masses)
        rows.append((hits[0], float(exposure[0]), masses / masses.sum(), fidelity))
    return rows
