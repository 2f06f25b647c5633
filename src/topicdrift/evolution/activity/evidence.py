"""Count, period by period, the documents that are plainly about each topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.signatures import Signatures
from topicdrift.evolution.job import Job
from topicdrift.evolution.matrices import column_sums, sum_rows
from topicdrift.evolution.plan.sampling import Slice, by_period, draw, mean_length, thinned
from topicdrift.evolution.smooth.word_prior import WordPrior
from topicdrift.static.cones.polish import mixing_concentration
from topicdrift.static.kernels.chain import Chain
from topicdrift.static.kernels.dense import tokens

_ENOUGH_PASSAGES = 4_000
_ENOUGH_TOKENS = 320_000
_HIT = 1.2  # times the square root of the passage's length
_LEAST_HIT = 2.5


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


def gather_evidence(
    runs: Sequence[tuple[Sequence[Shard], WordPrior]], signatures: Signatures, job: Job
) -> Evidence:
    """Read a sample of each period with its run's topics, all equally likely beforehand."""
    periods = by_period(shard for shards, _ in runs for shard in shards)
    tasks = []
    for at, (shards, prior) in enumerate(runs):
        samples = [_sample(periods.pop(key)) for key in by_period(shards) if key in periods]
        if samples:
            tasks.append((samples, prior, signatures, job.seed("evidence", at)))
    found = [row for rows in job.workers.map(_weigh, tasks, "Weighing evidence") for row in rows]
    return Evidence(*(np.array(column) for column in zip(*found, strict=True)))


def count_hits(
    doc_topic: np.ndarray, document: np.ndarray, into: np.ndarray, n_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return hits (rows x topics) and exposure, adding passage i to row into[i].

    A passage is a hit for a topic that holds more of its tokens than chance would give. The
    passages of one document are not independent, so m of them weigh √m.
    """
    lengths = doc_topic.sum(axis=1, keepdims=True)
    # In a passage of a word or two, a majority is the most that can be asked.
    needed = np.minimum(np.maximum(_LEAST_HIT, _HIT * np.sqrt(lengths)), 0.7 * lengths)
    weights = (np.bincount(document)[document] ** -0.5).astype(np.float32)
    hits = sum_rows((doc_topic >= needed) * weights[:, None], into, n_rows)
    return hits.astype(np.float64), np.bincount(into, weights, n_rows)


def _sample(shards: Sequence[Shard]) -> list[Slice]:
    passages = sum(shard.n_passages for shard in shards)
    size = sum(shard.n_tokens for shard in shards)
    return thinned(shards, max(_ENOUGH_PASSAGES / passages, _ENOUGH_TOKENS / size))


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
        doc_topic = chain.fold_in(probabilities, 3, 3)[:, : prior.n_topics]
        hits, exposure = count_hits(doc_topic, drawn.document, np.zeros_like(drawn.document), 1)
        masses = doc_topic.sum(axis=0, dtype=np.float64)
        fidelity = signatures.fidelity(column_sums(drawn.counts), masses)
        rows.append((hits[0], float(exposure[0]), masses / masses.sum(), fidelity))
    return rows
