"""The last pass over all documents: count each period's and each group's words by topic."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.shard import ShardData
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.refine.refinement import Leanings, Span
from topicdrift.evolution.smooth.word_prior import SpanCounts, WordPrior
from topicdrift.evolution.stored.period_counts import Stack
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.evolution.tuning import INFER, REFINE
from topicdrift.static.kernels.chain import flat_table
from topicdrift.static.kernels.cvb0 import UNWANTED, Folding, fold
from topicdrift.static.kernels.draining import drained_entries, rounded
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
                    {key: alpha[key] for shard in shards for key in shard.keys},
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
    """Write the shards' expected counts under `topics`, which stay fixed, each as a `Stack`.

    `alpha` is each period's prior on a passage's topics, by key.
    """
    if all(output.counts.exists() for output in outputs):
        return
    probabilities, state = topics.probabilities(), random_state(seed)
    expected, scratch = (flat_table(topics.n_words, topics.n_topics) for _ in range(2))
    for output in outputs:
        data = output.shard.load(topics.n_words)
        keys, period = data.periods()
        prior = REFINE.counting_alpha * np.array([alpha[key] for key in keys.tolist()])
        priors, row = leanings.priors(data.counts, output.shard.vectors(), prior, period)
        folding = Folding.of(data.counts, probabilities, widened(priors, expected.shape[1]), row)
        found, by_group = [], list[tuple[int, int, np.ndarray]]()
        for first, end in pairwise(np.searchsorted(period, np.arange(len(keys) + 1)).tolist()):
            if has_groups:
                by_group += _by_group(folding, first, end, n_passes, data, scratch, expected, state)
            else:
                fold(folding, folding.by_length(first, end), n_passes, UNWANTED, expected)
            words = folding.words[folding.starts[first] : folding.starts[end]]
            found.append(drained_entries(expected, words))
        if has_groups:
            write_table(output.group_counts, _group_table(by_group))
        word, topic, count = map(np.concatenate, zip(*found, strict=True))
        topic += np.repeat(np.arange(len(keys)) * topics.n_topics, [len(of[0]) for of in found])
        shape = len(keys) * topics.n_topics, topics.n_words
        Stack(keys, sparse.csr_matrix((count, (topic, word)), shape)).write(output.counts)


def _by_group(
    folding: Folding,
    first: int,
    end: int,
    n_passes: int,
    data: ShardData,
    scratch: np.ndarray,
    expected: np.ndarray,
    state: np.ndarray,
) -> Iterator[tuple[int, int, np.ndarray]]:
    """Add one period's passages to `expected`. Yield each cell's key, group and counts."""
    group = data.groups[data.document[first:end]]
    edges = first + np.flatnonzero(np.diff(group, prepend=-1, append=-1))
    for start, stop in pairwise(edges.tolist()):
        fold(folding, folding.by_length(start, stop), n_passes, UNWANTED, scratch)
        entries, document = slice(folding.starts[start], folding.starts[stop]), data.document[start]
        n_tokens = int(data.counts.data[entries].sum(dtype=np.int64))
        counted = rounded(scratch, folding.words[entries], n_tokens, expected, state)
        yield data.keys[document], data.groups[document], counted


def _group_table(cells: Sequence[tuple[int, int, np.ndarray]]) -> pl.DataFrame:
    keys, groups, found = zip(*cells, strict=True)
    sizes, (word, topic, count) = [counted.shape[1] for counted in found], np.hstack(found)
    columns = {"group": np.repeat(groups, sizes), "topic": topic, "word": word, "count": count}
    return pl.DataFrame(columns | {"key": np.repeat(keys, sizes)})
