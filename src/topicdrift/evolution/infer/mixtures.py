"""Give every document its mixture, and count those that are plainly about each topic."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.marks import count_documents, evidence_marks, exposure
from topicdrift.evolution.infer.reader import Reader, damped
from topicdrift.evolution.infer.shard_files import AssignedShard, write_documents
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.plan.sampling import Sample, Slice, by_period, draw, thinned
from topicdrift.evolution.stored.evidence import COUNTS, Evidence
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tasks import Tasks
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers
from topicdrift.store.files import read_arrays


def period_priors(
    shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks
) -> dict[int, np.ndarray]:
    """Return each period's alpha by key, from a sample of it.

    Alpha is centred on the period's own shares, or prevalence would shrink to the overall mean.
    """
    return _by_sample(_priors, shards, profiles, n_words, tasks)


def survey(shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks) -> Evidence:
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
        key: thinned(own, INFER.period_passages / sum(shard.n_passages for shard in own))
        for key, own in by_period(shards).items()
    }
    sizes = {key: sum(piece.n_tokens for piece in own) for key, own in samples.items()}
    jobs = [
        ([samples[key] for key in keys], profiles, n_words, tasks.seed("survey"))
        for keys in bundles(sizes, _task_tokens(profiles) / INFER.period_steps)
    ]
    rows = [row for own in tasks.workers.map(task, jobs, "Measuring shares") for row in own]
    return dict(zip(samples, rows, strict=True))


def assign_documents(
    outputs: Sequence[AssignedShard],
    profiles: Path,
    alpha: Mapping[int, np.ndarray],
    workers: Workers,
) -> None:
    """Write the mixtures and cell sums of `outputs`, each under the `alpha` of its period's key."""
    sizes = {output: output.shard.n_tokens for output in outputs}
    jobs = [
        (own, profiles, {output.shard.period: alpha[output.shard.period] for output in own})
        for own in (bundles(sizes, _task_tokens(profiles)) if sizes else [])
    ]
    list(workers.map(_assign, jobs, "Assigning documents" if jobs else None))


def _task_tokens(profiles: Path) -> float:
    """Return how many tokens repay a task's building of its word tables."""
    entries = read_arrays(profiles, "shape")["shape"].prod(dtype=np.float64)
    return max(INFER.task_tokens, float(entries) / INFER.entries_per_token)


def _opened(path: Path, n_words: int) -> tuple[Profiles, Reader]:
    profiles = Profiles.read(path).with_words(n_words)
    return profiles, Reader(profiles.counts.toarray(), profiles.n_passages, profiles.alpha)


def _read_samples(
    samples: Sequence[Sequence[Slice]], reader: Reader, seed: int
) -> Iterator[tuple[Sample, np.ndarray, np.ndarray]]:
    """Yield each period's damped sample, its counts by topic, and the period's mean shares."""
    for slices in samples:
        drawn = draw(slices, len(reader.counts), derive(seed, slices[0].shard.period))
        drawn, mean = replace(drawn, counts=damped(drawn.counts)), reader.overall_shares
        for _ in range(INFER.period_steps):
            found = reader.topic_counts(drawn.counts, mean)
            # A thin period leans on the overall shares, with the weight of a passage per topic.
            own = (found / found.sum(axis=1, keepdims=True)).sum(axis=0, dtype=np.float64)
            mean = own + reader.n_topics * reader.overall_shares
        yield drawn, found, mean / mean.sum()


def _priors(
    samples: Sequence[Sequence[Slice]], path: Path, n_words: int, seed: int
) -> list[np.ndarray]:
    _, reader = _opened(path, n_words)
    return [reader.alpha * mean for _, _, mean in _read_samples(samples, reader, seed)]


def _counts(
    samples: Sequence[Sequence[Slice]], path: Path, n_words: int, seed: int
) -> list[np.ndarray]:
    """Return each period's fields of `Evidence`, as fields x topics."""
    profiles, reader = _opened(path, n_words)
    rows = []
    for drawn, found, _ in _read_samples(samples, reader, seed):
        one = np.zeros(drawn.document[-1] + 1, np.int64)
        marks = evidence_marks(drawn.counts, found, profiles, reader)
        counted = [count_documents(marks[name], drawn.document, one)[0] for name in COUNTS]
        rows.append(np.array([*counted, exposure(drawn.document, one).repeat(reader.n_topics)]))
    return rows


def _assign(outputs: Sequence[AssignedShard], path: Path, alpha: Mapping[int, np.ndarray]) -> None:
    if all(output.cells.exists() for output in outputs):
        return
    n_words = max(output.shard.n_words for output in outputs)
    profiles, reader = _opened(path, n_words)
    for output in outputs:
        data = output.shard.load(len(reader.counts))
        passages = damped(data.counts)
        found = reader.topic_counts(passages, widened(alpha[output.shard.period], reader.n_topics))
        write_documents(output, data, found, evidence_marks(passages, found, profiles, reader))
