"""Assign all of a step's documents, each under the refined topics of its span."""

from collections.abc import Mapping, Sequence

import numpy as np

from topicdrift.evolution.infer.mixtures import AssignedShard, assign_documents
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.plan.spans import Span
from topicdrift.evolution.smooth.word_prior import SpanCounts
from topicdrift.evolution.tasks import Tasks


def assign_spans(
    spans: Sequence[Span],
    counts: SpanCounts,
    alpha: Mapping[int, np.ndarray],
    sorting: float,
    tasks: Tasks,
) -> list[AssignedShard]:
    """Share the spans' shards among tasks of `assign_documents`, which explains the arguments."""
    sampled = any(piece.fraction != 1 for span in spans for piece in span.slices)
    n_averaged = INFER.few_averaged_sweeps if sampled else INFER.averaged_sweeps
    jobs, costs = [], []
    for at, span in enumerate(spans):
        sizes = {shard: shard.n_tokens for shard in span.shards}
        for shards in bundles(sizes, INFER.task_tokens):
            # The task counts its own tokens, so their share of the span is left out of its prior.
            costs.append(sum(sizes[shard] for shard in shards))
            others = 1 - costs[-1] / sum(sizes.values())
            jobs.append(
                (
                    [AssignedShard(shard, tasks.directory) for shard in shards],
                    counts.leave_one_out(at),
                    counts.prior(at, own=others),
                    {shard.period: alpha[shard.period] for shard in shards},
                    sorting,
                    tasks.seed("settle", at, span.shards.index(shards[0])),
                    n_averaged,
                )
            )
    tasks.workers.balanced(assign_documents, jobs, costs, "Assigning documents")
    return [done for job in jobs for done in job[0]]
