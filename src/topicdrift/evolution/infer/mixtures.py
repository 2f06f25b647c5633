"""Give every document its mixture, and count those that are plainly about each topic.

A model with profiles infers mixtures with `Inferencer`, under a prior that is estimated for each
period. One without, such as the published method's, draws them by Gibbs sampling.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.infer.shard_files import (
    AssignedShard,
    count_documents,
    evidence_marks,
    exposure,
    leading_marks,
    write_documents,
)
from topicdrift.evolution.infer.shares import counted
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.plan.sampling import Sample, Slice, by_period, draw, thinned
from topicdrift.evolution.stored.calibration import Calibration
from topicdrift.evolution.stored.evidence import COUNTS, Evidence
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


def period_priors(
    shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks
) -> dict[int, np.ndarray]:
    """Return each period's alpha by key, from a sample of it.

    Alpha is centred on the period's own shares, which sharpens the evidence for its topics.
    """
    return _by_sample(_priors, shards, profiles, n_words, tasks)


def sample_evidence(
    shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks
) -> Evidence:
    """Return the evidence in a sample of each period."""
    rows = _by_sample(_counts, shards, profiles, n_words, tasks).values()
    return Evidence(*np.swapaxes(list(rows), 0, 1))


def _by_sample(
    task: Callable[..., list[np.ndarray]],
    shards: Sequence[Shard],
    profiles: Path,
    n_words: int,
    tasks: Tasks,
) -> dict[int, np.ndarray]:
    """Return by key what `task` makes of a sample of each period."""
    samples = {
        key: thinned(period, INFER.period_passages / sum(shard.n_passages for shard in period))
        for key, period in by_period(shards).items()
    }
    sizes = {key: sum(piece.n_tokens for piece in slices) for key, slices in samples.items()}
    jobs = [
        ([samples[key] for key in keys], profiles, n_words, tasks.seed("survey"))
        for keys in bundles(sizes, _task_tokens(profiles) / INFER.period_steps)
    ]
    rows = [row for results in tasks.workers.map(task, jobs, "Measuring shares") for row in results]
    return dict(zip(samples, rows, strict=True))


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
            {output.shard.period: alpha[output.shard.period] for output in bundle},
            calibration,
        )
        for bundle in (bundles(sizes, _task_tokens(profiles)) if sizes else [])
    ]
    list(workers.map(_assign, jobs, "Assigning documents" if jobs else None))


def _task_tokens(profiles: Path) -> float:
    """Return how many tokens repay a task's building of its word tables."""
    entries = read_arrays(profiles, "shape")["shape"].prod(dtype=np.float64)
    return max(INFER.task_tokens, float(entries) / INFER.entries_per_token)


def _opened(path: Path, n_words: int) -> tuple[Profiles, Inferencer]:
    profiles = Profiles.read(path).with_words(n_words)
    return profiles, Inferencer.of(profiles)


def _read_samples(
    samples: Sequence[Sequence[Slice]], inferencer: Inferencer, seed: int
) -> Iterator[tuple[Sample, np.ndarray, np.ndarray]]:
    """Yield each period's damped sample, its counts by topic, and the period's mean shares."""
    for slices in samples:
        drawn = draw(slices, len(inferencer.counts), derive(seed, slices[0].shard.period))
        drawn, mean = replace(drawn, counts=damped(drawn.counts)), inferencer.overall_shares
        for _ in range(INFER.period_steps):
            found = inferencer.topic_counts(drawn.counts, drawn.vectors, mean)
            # A thin period leans on the overall shares, with the weight of a passage per topic.
            totals = (found / found.sum(axis=1, keepdims=True)).sum(axis=0, dtype=np.float64)
            mean = totals + inferencer.n_topics * inferencer.overall_shares
        yield drawn, found, mean / mean.sum()


def _priors(
    samples: Sequence[Sequence[Slice]], path: Path, n_words: int, seed: int
) -> list[np.ndarray]:
    _, inferencer = _opened(path, n_words)
    return [inferencer.alpha * mean for _, _, mean in _read_samples(samples, inferencer, seed)]


def _counts(
    samples: Sequence[Sequence[Slice]], path: Path, n_words: int, seed: int
) -> list[np.ndarray]:
    """Return each period's fields of `Evidence`, as fields x topics."""
    profiles, inferencer = _opened(path, n_words)
    rows = []
    for drawn, found, _ in _read_samples(samples, inferencer, seed):
        one = np.zeros(drawn.document[-1] + 1, np.int64)
        marks = evidence_marks(drawn.counts, drawn.vectors, found, profiles, inferencer)
        counted = [count_documents(marks[name], drawn.document, one)[0] for name in COUNTS]
        rows.append(np.array([*counted, exposure(drawn.document, one).repeat(inferencer.n_topics)]))
    return rows


def _assign(
    outputs: Sequence[AssignedShard],
    path: Path,
    alpha: Mapping[int, np.ndarray],
    calibration: Path | None,
) -> None:
    if all(output.cells.exists() for output in outputs):
        return
    n_words = max(output.shard.n_words for output in outputs)
    profiles, inferencer = _opened(path, n_words)
    rule = Calibration.read(calibration, len(inferencer.counts)) if calibration else None
    for output in outputs:
        data = output.shard.load(len(inferencer.counts))
        passages, vectors = damped(data.counts), output.shard.vectors()
        found = inferencer.topic_counts(
            passages, vectors, widened(alpha[output.shard.period], inferencer.n_topics)
        )
        marks = evidence_marks(passages, vectors, found, profiles, inferencer)
        measured = counted(passages, vectors, inferencer, rule) if rule else None
        write_documents(output, data, found, marks, measured)


def sample_mixtures(
    output: AssignedShard, table: np.ndarray, alpha: np.ndarray, sweeps: tuple[int, int], seed: int
) -> None:
    """Write a shard's mixtures under `table`, words x padded topics. Any led passage is a hit."""
    if output.cells.exists():
        return
    data = output.shard.load(len(table))
    chain = Chain.over(*tokens(data.counts), alpha[None], None, seed)
    found = chain.fold_in(table, *sweeps)[:, : len(alpha)]
    write_documents(output, data, found, dict.fromkeys(COUNTS, leading_marks(found)))


def fold_in_shard(output: AssignedShard, topic_word: Path, alpha: np.ndarray, seed: int) -> None:
    """Give new documents mixtures of the topics in a file."""
    given = read_arrays(topic_word)["probabilities"]
    table = flat_table(given.shape[1], len(alpha))
    table[:, : len(alpha)] = given.T
    sample_mixtures(output, table, alpha, NEW_SWEEPS, seed)
