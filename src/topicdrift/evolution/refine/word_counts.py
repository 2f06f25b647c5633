"""The last pass over all documents: count each period's and each group's words by topic."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.shard import ShardData
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.matrices import write_matrix
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.plan.spans import Span
from topicdrift.evolution.refine.tuning import REFINE
from topicdrift.evolution.smooth.word_prior import SpanCounts, WordPrior
from topicdrift.evolution.stored.asked import Asked, confining
from topicdrift.evolution.tasks import Tasks
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens
from topicdrift.store.files import write_table


def count_spans(
    spans: Sequence[Span],
    counts: SpanCounts,
    alpha: Mapping[int, np.ndarray],
    asked: Mapping[int, Asked],
    quick: bool,
    tasks: Tasks,
) -> None:
    """Share the spans' shards among tasks of `count_words`, which explains the arguments."""
    sampled = any(piece.fraction != 1 for span in spans for piece in span.slices)
    n_averaged = REFINE.few_averaged_sweeps if sampled or quick else REFINE.averaged_sweeps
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
                    asked,
                    tasks.seed("settle", at, span.shards.index(shards[0])),
                    n_averaged,
                )
            )
    tasks.workers.balanced(count_words, jobs, costs, "Counting words")


def count_words(
    outputs: Sequence[AssignedShard],
    guess: WordPrior,
    prior: WordPrior,
    alpha: Mapping[int, np.ndarray],
    asked: Mapping[int, Asked],
    seed: int,
    n_averaged: int = REFINE.few_averaged_sweeps,
) -> None:
    """Average counts over collapsed sweeps that start from `guess`, under the word prior `prior`.

    `alpha` is each period's prior on a passage's topics, by key.
    """
    if all(output.group_counts.exists() for output in outputs):
        return
    n_topics = prior.n_topics
    loaded = [output.shard.load(prior.n_words) for output in outputs]
    sizes = [len(data.document) for data in loaded]
    passages = sparse.vstack([data.counts for data in loaded], format="csr")
    priors = np.array([alpha[output.shard.period] for output in outputs])
    shard = np.repeat(np.arange(len(outputs)), sizes)
    chain = Chain.over(*tokens(passages), *confining(priors, shard, passages, asked), seed)
    chain.start(guess.probabilities(), REFINE.start_sweeps)
    table, totals = prior.table()
    chain.join(table, totals)
    expected = flat_table(prior.n_words, n_topics)
    for output, data, end, size in zip(outputs, loaded, np.cumsum(sizes), sizes, strict=True):
        part, key = chain.part(end - size, end), output.shard.period
        part.sweep(table, totals, n_averaged, expected)
        write_matrix(output.counts, part.drain(expected, n_topics, n_averaged))
        write_table(output.group_counts, _group_counts(part, data, n_topics, key))


def _group_counts(chain: Chain, data: ShardData, n_topics: int, key: int) -> pl.DataFrame:
    n_words = data.counts.shape[1]
    group = np.repeat(data.groups[data.document].astype(np.int64), np.diff(chain.starts))
    entries, count = np.unique(
        (group * n_topics + chain.topics) * n_words + chain.words, return_counts=True
    )
    columns = {
        "group": entries // (n_topics * n_words),
        "topic": entries // n_words % n_topics,
        "word": entries % n_words,
        "count": count,
    }
    return pl.DataFrame(columns).cast(pl.Int32).with_columns(key=pl.lit(key, pl.Int64))
