"""The last pass over all documents: count each period's and each group's words by topic."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from topicdrift.corpus.stored.shard import ShardData
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.matrices import widened, write_matrix
from topicdrift.evolution.refine.refinement import Leanings, Span
from topicdrift.evolution.smooth.word_prior import SpanCounts, WordPrior
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.evolution.tuning import INFER, REFINE
from topicdrift.static.kernels.chain import flat_table
from topicdrift.static.kernels.cvb0 import UNWANTED, Folding, fold
from topicdrift.static.kernels.draining import drained, rounded
from topicdrift.static.kernels.random import random_state
from topicdrift.store.files import write_table


def count_spans(
    spans: Sequence[Span],
    counts: SpanCounts,
    alpha: Mapping[int, np.ndarray],
    leanings: Leanings,
    has_groups: bool,
    tasks: Tasks,
) -> None:
    """Share the spans' shards among tasks of `count_words`, which explains the arguments."""
    n_tokens = sum(shard.n_tokens for span in spans for shard in span.shards)
    n_passes = max(1, min(REFINE.counting_passes, round(REFINE.counted_tokens / n_tokens)))
    jobs, costs = [], []
    for at, span in enumerate(spans):
        sizes = {shard: shard.n_tokens for shard in span.shards}
        for shards in bundles(sizes, INFER.task_tokens):
            costs.append(sum(sizes[shard] for shard in shards))
            jobs.append(
                (
                    [AssignedShard(shard, tasks.directory) for shard in shards],
                    counts.leave_one_out(at),
                    {shard.period: alpha[shard.period] for shard in shards},
                    leanings,
                    has_groups,
                    tasks.seed("settle", at, span.shards.index(shards[0])),
                    n_passes,
                )
            )
    tasks.workers.balanced(count_words, jobs, costs, "Counting words")


def count_words(
    outputs: Sequence[AssignedShard],
    topics: WordPrior,
    alpha: Mapping[int, np.ndarray],
    leanings: Leanings,
    has_groups: bool,
    seed: int,
    n_passes: int = REFINE.counting_passes,
) -> None:
    """Write the shards' expected counts under `topics`, which stay fixed.

    `alpha` is each period's prior on a passage's topics, by key.
    """
    if all(output.counts.exists() for output in outputs):
        return
    probabilities, state = topics.probabilities(), random_state(seed)
    expected, scratch = (flat_table(topics.n_words, topics.n_topics) for _ in range(2))
    for output in outputs:
        data, key = output.shard.load(topics.n_words), output.shard.period
        prior = REFINE.counting_alpha * alpha[key]
        priors, row = leanings.priors(data.counts, output.shard.vectors(), prior)
        folding = Folding.of(data.counts, probabilities, widened(priors, expected.shape[1]), row)
        if has_groups:
            table = _by_group(folding, n_passes, data, scratch, expected, state)
            write_table(output.group_counts, table.with_columns(key=pl.lit(key, pl.Int64)))
        else:
            passages = folding.by_length(0, len(row))
            fold(folding, passages, n_passes, UNWANTED, expected)
        write_matrix(output.counts, drained(expected, folding.words, topics.n_topics))


def _by_group(
    folding: Folding,
    n_passes: int,
    data: ShardData,
    scratch: np.ndarray,
    expected: np.ndarray,
    state: np.ndarray,
) -> pl.DataFrame:
    """Add all counts to `expected`, and return each group's as whole numbers."""
    group = data.groups[data.document]
    edges = np.flatnonzero(np.diff(group, prepend=-1, append=-1))
    found = []
    for first, end in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        fold(folding, folding.by_length(first, end), n_passes, UNWANTED, scratch)
        entries = slice(folding.starts[first], folding.starts[end])
        n_tokens = int(data.counts.data[entries].sum(dtype=np.int64))
        found.append(rounded(scratch, folding.words[entries], n_tokens, expected, state))
    word, topic, count = np.hstack(found)
    groups = np.repeat(group[edges[:-1]], [counted.shape[1] for counted in found])
    return pl.DataFrame({"group": groups, "topic": topic, "word": word, "count": count})
