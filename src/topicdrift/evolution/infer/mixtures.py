"""Give every document its mixture.

A model with profiles infers mixtures with `Inferencer`, under a prior that is estimated for each
period. One without, such as the published method's, draws them by Gibbs sampling.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.infer.marks import evidence_marks
from topicdrift.evolution.infer.shard_files import AssignedShard, write_documents
from topicdrift.evolution.infer.shares import counted
from topicdrift.evolution.matrices import sum_rows, widened
from topicdrift.evolution.plan.sampling import Slice, by_period, draw, thinned
from topicdrift.evolution.stored.calibration import Calibration
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.evolution.tuning import INFER
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens
from topicdrift.store.files import read_arrays

# Sweeps dropped and averaged: few when the whole corpus is read, more for new documents.
FITTED_SWEEPS = (3, 4)
NEW_SWEEPS = (10, 20)


@dataclass(frozen=True)
class Reading:
    """Shards that have their mixtures, and the alpha of their periods by key."""

    assigned: Sequence[AssignedShard]
    alpha: Mapping[int, np.ndarray]


def period_priors(
    shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks
) -> dict[int, np.ndarray]:
    """Return each period's alpha by key: it is centred on the shares in a sample of the period."""
    samples = {
        key: thinned(period, INFER.period_passages / sum(shard.n_passages for shard in period))
        for key, period in by_period(shard for shard in shards if not shard.periods).items()
    }
    # Thin periods are read whole. A late document among them has no say.
    samples |= {shard.period: [Slice(shard)] for shard in shards if shard.periods}
    sizes = {key: sum(piece.n_tokens for piece in slices) for key, slices in samples.items()}
    jobs = [
        ([samples[key] for key in keys], profiles, n_words, tasks.seed("survey"))
        for keys in bundles(sizes, _task_tokens(profiles) / INFER.period_steps)
    ]
    found = tasks.workers.map(_priors, jobs, "Measuring shares")
    return dict(sorted({key: row for done in found for key, row in done.items()}.items()))


def assign_documents(
    outputs: Sequence[AssignedShard],
    profiles: Path,
    alpha: Mapping[int, np.ndarray],
    calibration: Path | None,
    workers: Workers,
) -> None:
    """Write the mixtures and cell sums of `outputs`, each under the `alpha` of its period's key."""
    sizes = {output: output.shard.n_tokens for output in outputs}
    jobs = [
        (
            bundle,
            profiles,
            {key: alpha[key] for output in bundle for key in output.shard.keys},
            calibration,
        )
        for bundle in (bundles(sizes, _task_tokens(profiles)) if sizes else [])
    ]
    list(workers.map(_assign, jobs, "Assigning documents" if jobs else None))


def _task_tokens(profiles: Path) -> float:
    """Return how many tokens repay a task's building of its word tables."""
    entries = read_arrays(profiles, "shape")["shape"].prod(dtype=np.float64)
    return max(INFER.task_tokens, float(entries) / INFER.entries_per_token)


def _priors(
    samples: Sequence[Sequence[Slice]], path: Path, n_words: int, seed: int
) -> dict[int, np.ndarray]:
    inferencer, priors = Inferencer.read(path, n_words), dict[int, np.ndarray]()
    for slices in samples:
        drawn = draw(slices, len(inferencer.counts), derive(seed, slices[0].shard.period))
        keys, row = np.unique(drawn.period, return_inverse=True)
        passages, mean = damped(drawn.counts), np.tile(inferencer.overall_shares, (len(keys), 1))
        for _ in range(INFER.period_steps):
            found = inferencer.topic_counts(passages, drawn.vectors, mean, row)
            # A thin period leans on the overall shares, with the weight of a passage per topic.
            totals = sum_rows(found / found.sum(axis=1, keepdims=True), row, len(keys))
            mean = totals + inferencer.n_topics * inferencer.overall_shares
        means = inferencer.alpha * (mean / mean.sum(axis=1, keepdims=True))
        priors |= zip(keys.tolist(), means, strict=True)
    return priors


def _assign(
    outputs: Sequence[AssignedShard],
    path: Path,
    alpha: Mapping[int, np.ndarray],
    calibration: Path | None,
) -> None:
    if all(output.cells.exists() for output in outputs):
        return
    n_words = max(output.shard.n_words for output in outputs)
    profiles, inferencer = Profiles.read(path), Inferencer.read(path, n_words)
    rule = Calibration.read(calibration, len(inferencer.counts)) if calibration else None
    for output in outputs:
        data = output.shard.load(len(inferencer.counts))
        passages, vectors = damped(data.counts), output.shard.vectors()
        keys, period = data.periods()
        means = widened(np.array([alpha[key] for key in keys.tolist()]), inferencer.n_topics)
        found = inferencer.topic_counts(passages, vectors, means, period)
        marks = evidence_marks(passages, found, period, profiles, inferencer)
        measured = counted(passages, vectors, inferencer, rule) if rule else None
        write_documents(output, data, found, marks, measured)


def sample_mixtures(
    output: AssignedShard, table: np.ndarray, alpha: np.ndarray, sweeps: tuple[int, int], seed: int
) -> None:
    """Write a shard's mixtures under `table`, words x padded topics."""
    if output.cells.exists():
        return
    data = output.shard.load(len(table))
    chain = Chain.over(*tokens(data.counts), alpha[None], None, seed)
    found = chain.fold_in(table, *sweeps)[:, : len(alpha)]
    write_documents(output, data, found)


def fold_in_shard(output: AssignedShard, topic_word: Path, alpha: np.ndarray, seed: int) -> None:
    """Give new documents mixtures of the topics in a file."""
    given = read_arrays(topic_word)["probabilities"]
    table = flat_table(given.shape[1], len(alpha))
    table[:, : len(alpha)] = given.T
    sample_mixtures(output, table, alpha, NEW_SWEEPS, seed)
