"""Give every document its mixture, and count those that are plainly about each topic."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.reader import Reader, damped
from topicdrift.evolution.infer.shard_files import (
    AssignedShard,
    count_documents,
    exposure,
    leading_marks,
    trace_marks,
    write_documents,
)
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.plan.sampling import Slice, by_period, draw, thinned
from topicdrift.evolution.stored.evidence import COUNTS, Evidence
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tasks import Tasks
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers


def period_priors(
    shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks
) -> dict[int, np.ndarray]:
    """Return each period's alpha by key, from a sample of it.

    Alpha is centred on the period's own shares, or prevalence would shrink to the overall mean.
    """
    return {key: row[0] for key, row in _surveyed(shards, profiles, n_words, False, tasks).items()}


def survey(shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks) -> Evidence:
    """Return the evidence in a sample of each period."""
    rows = _surveyed(shards, profiles, n_words, True, tasks).values()
    alpha, *counts, exposures = map(np.array, zip(*rows, strict=True))
    return Evidence(
        **dict(zip(COUNTS, counts, strict=True)), exposure=exposures * np.ones(alpha.shape)
    )


def _surveyed(
    shards: Sequence[Shard], profiles: Path, n_words: int, counting: bool, tasks: Tasks
) -> dict[int, list[np.ndarray]]:
    """Return by key a period's alpha and, if `counting`, the arrays of its `Evidence`."""
    samples = {
        key: thinned(own, INFER.period_passages / sum(shard.n_passages for shard in own))
        for key, own in by_period(shards).items()
    }
    sizes = {key: sum(piece.n_tokens for piece in own) for key, own in samples.items()}
    jobs = [
        ([samples[key] for key in keys], profiles, n_words, counting, tasks.seed("survey"))
        for keys in bundles(sizes, INFER.task_tokens / INFER.period_steps)
    ]
    rows = [row for own in tasks.workers.map(_survey, jobs, "Measuring shares") for row in own]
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
        for own in (bundles(sizes, INFER.task_tokens) if sizes else [])
    ]
    list(workers.map(_assign, jobs, "Assigning documents" if jobs else None))


def _opened(path: Path, n_words: int) -> tuple[Profiles, Reader]:
    profiles = Profiles.read(path).with_words(n_words)
    return profiles, Reader(profiles.counts.toarray(), profiles.n_passages, profiles.alpha)


def _marks(
    passages: sparse.csr_matrix, found: np.ndarray, profiles: Profiles, reader: Reader
) -> dict[str, sparse.csr_matrix]:
    """Mark, as passages x topics, what each of `Evidence`'s counts is made of."""
    typical = reader.typicality(passages, found) >= profiles.core[found.argmax(axis=1)]
    topics = np.repeat(np.arange(profiles.n_topics), profiles.wording.shape[1])
    entries = np.ones(len(topics), np.int32), (profiles.wording.ravel(), topics)
    wording = sparse.csr_matrix(entries, (passages.shape[1], profiles.n_topics)).sign()
    return {
        "hits": leading_marks(found, typical),
        "traces": trace_marks(found),
        "mentions": passages[:, profiles.names],
        # One word may have another sense; two together seldom do.
        "echoes": passages.sign() @ wording > 1,
    }


def _survey(
    samples: Sequence[Sequence[Slice]], path: Path, n_words: int, counting: bool, seed: int
) -> list[list[np.ndarray]]:
    profiles, reader = _opened(path, n_words)
    rows = []
    for slices in samples:
        drawn = draw(slices, n_words, derive(seed, slices[0].shard.period))
        passages, mean = damped(drawn.counts), reader.overall_shares
        for _ in range(INFER.period_steps):
            found = reader.topic_counts(passages, mean)
            # A thin period leans on the overall shares, with the weight of a passage per topic.
            own = (found / found.sum(axis=1, keepdims=True)).sum(axis=0, dtype=np.float64)
            mean = own + reader.n_topics * reader.overall_shares
        rows.append([reader.alpha * mean / mean.sum()])
        if counting:
            one = np.zeros(drawn.document[-1] + 1, np.int64)
            marks = _marks(passages, found, profiles, reader)
            counted = [count_documents(marks[name], drawn.document, one)[0] for name in COUNTS]
            rows[-1] += [*counted, exposure(drawn.document, one)]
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
        write_documents(output, data, found, _marks(passages, found, profiles, reader))
