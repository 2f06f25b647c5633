"""The last pass: give every document its mixture, and every period and group its counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard, ShardData
from topicdrift.evolution.activity.evidence import count_hits
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.matrices import sum_rows, write_matrix
from topicdrift.evolution.smooth.word_prior import WordPrior
from topicdrift.runtime.seeds import derive
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens
from topicdrift.store.files import read_arrays, write_arrays, write_table


@dataclass(frozen=True)
class AssignedShard:
    """The files of one shard. `cells` is written last, and marks the shard as done."""

    shard: Shard
    directory: Path

    @property
    def stem(self) -> str:
        return self.shard.name.removeprefix("corpus/").removesuffix(".npz").replace("/", "-")

    @property
    def mixtures(self) -> Path:
        return self.directory / f"mixtures-{self.stem}.npz"

    @property
    def counts(self) -> Path:
        return self.directory / f"counts-{self.stem}.npz"

    @property
    def group_counts(self) -> Path:
        return self.directory / f"groups-{self.stem}.parquet"

    @property
    def cells(self) -> Path:
        return self.directory / f"cells-{self.stem}.npz"


def assign_documents(
    outputs: Sequence[AssignedShard],
    guess: WordPrior,
    prior: WordPrior,
    alpha: Mapping[int, np.ndarray],
    sorting: float,
    seed: int,
    n_averaged: int = INFER.few_averaged_sweeps,
) -> None:
    """Count the shards' words by topic, and give their documents mixtures.

    Counts are averaged over collapsed sweeps that start from `guess`, under the word prior `prior`
    and the total alpha `sorting`. Mixtures are of `guess`, under each period's `alpha`, by key.
    """
    if all(output.cells.exists() for output in outputs):
        return
    n_topics = prior.n_topics
    loaded = [output.shard.load(prior.n_words) for output in outputs]
    sizes = [len(data.document) for data in loaded]
    priors = np.array([alpha[output.shard.period] for output in outputs])
    even = (priors > 0) / (priors > 0).sum(axis=1, keepdims=True)
    mean = (1 - INFER.even_alpha) * priors / priors.sum(axis=1, keepdims=True)
    mean += INFER.even_alpha * even
    chain = Chain.over(
        *tokens(sparse.vstack([data.counts for data in loaded], format="csr")),
        sorting * mean,
        np.repeat(np.arange(len(outputs)), sizes),
        seed,
    )
    probabilities = guess.probabilities()
    chain.start(probabilities, INFER.start_sweeps)
    table, totals = prior.table()
    chain.join(table, totals)
    expected = flat_table(prior.n_words, n_topics)
    for output, data, end, size in zip(outputs, loaded, np.cumsum(sizes), sizes, strict=True):
        part, key = chain.part(end - size, end), output.shard.period
        part.sweep(table, totals, n_averaged, expected)
        write_matrix(output.counts, part.drain(expected, n_topics, n_averaged))
        write_table(output.group_counts, _group_counts(part, data, n_topics, key))
        mixing = Chain.over(part.words, part.starts, alpha[key][None], None, seed)
        doc_topic = mixing.fold_in(probabilities, *INFER.mixture_sweeps)
        _write_documents(output, data, doc_topic[:, :n_topics])


def fold_in_shard(output: AssignedShard, topic_word: Path, alpha: np.ndarray, seed: int) -> None:
    """Give a shard's documents mixtures of topics that stay as they are."""
    if output.cells.exists():
        return
    given = read_arrays(topic_word)["probabilities"]
    table = flat_table(given.shape[1], len(alpha))
    table[:, : len(alpha)] = given.T
    data = output.shard.load(len(table))
    chain = Chain.over(*tokens(data.counts), alpha[None], None, derive(seed, "place"))
    _write_documents(output, data, chain.fold_in(table, *INFER.fold_in_sweeps)[:, : len(alpha)])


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


def _write_documents(output: AssignedShard, data: ShardData, doc_topic: np.ndarray) -> None:
    """Join passages into documents; write their mixtures, and each cell's sums."""
    shares = sum_rows(doc_topic, data.document, len(data.rows))
    least = np.minimum(INFER.negligible_share * shares.sum(axis=1), shares.max(axis=1))
    shares[shares < least[:, None]] = 0
    shares /= shares.sum(axis=1, keepdims=True)
    write_matrix(
        output.mixtures,
        sparse.csr_matrix(shares),
        key=output.shard.period,
        rows=data.rows,
        groups=data.groups,
    )
    groups, cell = np.unique(data.groups, return_inverse=True)
    leading = np.zeros((len(groups), shares.shape[1]), np.int64)
    np.add.at(leading, (cell, shares.argmax(axis=1)), 1)
    hits, exposure = count_hits(doc_topic, data.document, cell[data.document], len(groups))
    shares = shares.astype(np.float64)
    write_arrays(
        output.cells,
        key=np.full(len(groups), output.shard.period),
        group=groups,
        documents=np.bincount(cell),
        sums=sum_rows(shares, cell, len(groups)),
        squares=sum_rows(np.square(shares), cell, len(groups)),
        leading=leading,
        hits=hits,
        exposure=exposure,
        active=np.zeros(hits.shape, bool),  # decided later, across periods
    )
