"""Score a model on its documents and on any new ones, and flag the topics that need a look."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.analysis.quality import scores
from topicdrift.analysis.quality.period_words import period_tops, period_words
from topicdrift.analysis.tables.presence import observed
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.related import similarities
from topicdrift.evolution.matrices import sum_rows
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.tasks import Workers, workers

if TYPE_CHECKING:
    from topicdrift.corpus.readers.source import Source
    from topicdrift.corpus.stored.shard import Shard, ShardData
    from topicdrift.evolution.stored.fitted import Fitted

_COHERENCE_WORDS, _DIVERSITY_WORDS = 10, 25
_UNIGRAM_PRIOR = 0.1
_SCORED_PERIODS = 128  # evenly spaced, where there are more
_DOCUMENTS_PER_TASK = 20_000

# Each flag, the test that raises it, and what it means.
FLAGS = {
    "incoherent": (pl.col("coherence") < 0.03, "its top words meet hardly more than by chance"),
    "background": (pl.col("distance") < 0.5, "its words are much like the whole corpus's"),
    "narrow": (pl.col("spread") < 5, "it rests on a handful of documents"),
    "duplicate": (pl.col("similarity") > 0.55, "its words are much like its nearest topic's"),
}


@dataclass(frozen=True)
class _CorpusScores:
    """What one pass over the model's documents finds."""

    npmi: float
    diversity: float
    coherence: np.ndarray  # per topic, over all periods' passages
    unigram: np.ndarray  # per word


def evaluate(
    fitted: Fitted,
    source: Source | None = None,
    *,
    tokenizer: Callable[..., Any] | None = None,
    n_jobs: int | None = -1,
) -> dict[str, Any]:
    """Return npmi, diversity and diagnostics; with `source` also the perplexities."""
    new = None
    if source is not None:
        from topicdrift.evolution.infer.new_documents import assign  # It loads all the readers.

        new = assign(fitted, source, tokenizer=tokenizer, by_words=True, n_jobs=n_jobs)
    with ExitStack() as stack:
        if new is not None:
            stack.callback(new.scratch.remove)
        available = stack.enter_context(workers(n_jobs))
        in_sample = _score_corpus(fitted, available)
        held_out = {}
        if new is not None:
            shards = _by_period(fitted, new.catalog.shards())
            # Hidden topics still predict words.
            held_out = _perplexities(fitted.uncurated, shards, in_sample.unigram, available)
    return {
        **held_out,
        "npmi": in_sample.npmi,
        "diversity": in_sample.diversity,
        "diagnostics": diagnostics(fitted, in_sample.coherence),
    }


def _score_corpus(fitted: Fitted, available: Workers) -> _CorpusScores:
    n_words = len(fitted.catalog.vocabulary)
    overall = scores.top_words(fitted.total_counts().toarray(), _COHERENCE_WORDS)
    shards, present = fitted.catalog.shards(), observed(fitted)
    periods = list(_by_period(fitted, shards).items())
    places = np.unique(np.linspace(0, len(periods) - 1, _SCORED_PERIODS).round().astype(int))
    scored = dict(periods[at] for at in places)
    tops = available.submit(period_tops, (fitted, scored, _DIVERSITY_WORDS))
    joint, frequency = np.zeros((), np.int64), np.full(n_words, _UNIGRAM_PRIOR)
    for pairs, counts in available.map(_in_passages, [(s, n_words, overall) for s in shards]):
        joint, frequency = joint + pairs, frequency + counts
    jobs = (
        (of_period, n_words, words[present[position]])
        for (position, of_period), words in zip(scored.items(), tops.result(), strict=True)
        if present[position].any()  # Or all of the period's topics are hidden.
    )
    npmi, diversity = np.mean(list(available.map(_in_period, jobs, "Scoring topics")), axis=0)
    coherence = scores.coherence(joint, sum(shard.n_passages for shard in shards))
    return _CorpusScores(float(npmi), float(diversity), coherence, frequency / frequency.sum())


def _in_passages(shard: Shard, n_words: int, top: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = shard.load(n_words).counts
    return scores.cooccurrences(counts, top), np.asarray(counts.sum(0)).ravel()


def _in_period(shards: list[Shard], n_words: int, top: np.ndarray) -> tuple[float, float]:
    """Return the NPMI and the diversity of one period's topics' `top` words."""
    size = sum(shard.n_documents for shard in shards)
    documents = (_whole_documents(shard.load(n_words)) for shard in shards)
    joint = sum(scores.cooccurrences(counts, top[:, :_COHERENCE_WORDS]) for counts in documents)
    return float(scores.npmi(np.asarray(joint), size).mean()), scores.diversity(top)


def _perplexities(
    fitted: Fitted, shards: dict[int, list[Shard]], unigram: np.ndarray, available: Workers
) -> dict[str, Any]:
    """Document completion: a coin holds out each token, in input order within each period."""
    from topicdrift.analysis.quality.completion import complete  # It loads the compiler.

    coin = np.random.default_rng(0)
    held, present = np.zeros(len(unigram)), observed(fitted)

    def jobs() -> Iterator[tuple[Any, ...]]:
        for (position, of_period), words in zip(
            shards.items(), period_words(fitted, shards), strict=True
        ):
            topics = words[present[position]]
            loaded = [shard.load(len(unigram)) for shard in of_period]
            order = np.argsort(np.concatenate([data.rows for data in loaded]))
            documents = sparse.vstack([_whole_documents(data) for data in loaded], format="csr")
            for start in range(0, len(order), _DOCUMENTS_PER_TASK):
                counts = documents[order[start : start + _DOCUMENTS_PER_TASK]].sorted_indices()
                seen = coin.binomial(counts.data, 0.5)
                held[:] += np.bincount(counts.indices, counts.data - seen, len(unigram))
                yield counts, seen, topics, unigram

    log_likelihood = sum(available.map(complete, jobs(), "Scoring new documents"))
    if held.sum() == 0:
        raise TopicdriftError(
            "The new documents hold too few of the model's words to measure perplexity."
        )
    return {
        "perplexity": float(np.exp(-log_likelihood / held.sum())),
        "baseline_perplexity": float(np.exp(-(held @ np.log(unigram)) / held.sum())),
        "documents": sum(shard.n_documents for of_period in shards.values() for shard in of_period),
    }


def _by_period(fitted: Fitted, shards: list[Shard]) -> dict[int, list[Shard]]:
    grouped = defaultdict(list)
    for section in (section for shard in shards for section in shard.by_period()):
        grouped[fitted.position(section.period)].append(section)
    return dict(sorted(grouped.items()))


def _whole_documents(data: ShardData) -> sparse.csr_matrix:
    """Add each document's passages together."""
    if len(data.document) == len(data.rows):
        return data.counts
    return sum_rows(data.counts.astype(np.int64), data.document, len(data.rows))


def diagnostics(fitted: Fitted, coherence: np.ndarray) -> pl.DataFrame:
    """One row per topic: topic, label, share, coherence, exclusivity, distance, spread, nearest,
    similarity, flags. A lone topic is its own nearest, with similarity 0."""
    cells, counts, listed = fitted.cells(), fitted.total_counts(), fitted.listed
    alike = similarities(counts, counts)
    np.fill_diagonal(alike, -np.inf if len(listed) > 1 else 0)
    alike = alike[:, listed]
    sums = cells.sums.sum(0)
    table = pl.DataFrame(
        {
            "topic": np.arange(fitted.n_topics, dtype=np.int64),
            "label": topic_labels(fitted),
            "share": sums / cells.weights.sum(),
            "coherence": coherence,
            "exclusivity": [topic.exclusivity for topic in describe_topics(fitted)],
            "distance": _distances(counts.toarray().astype(np.float64)),
            # Kish's effective number: n if n documents hold equal shares.
            "spread": sums**2 / np.maximum(cells.squares.sum(0), 1e-300),
            "nearest": listed[alike.argmax(1)],
            "similarity": alike.max(1),
        }
    )[listed]
    raised = [pl.when(test).then(pl.lit(flag)) for flag, (test, _) in FLAGS.items()]
    return table.with_columns(flags=pl.concat_str(raised, separator=", ", ignore_nulls=True))


def _distances(counts: np.ndarray) -> np.ndarray:
    """Each topic's Kullback-Leibler divergence from the corpus's word frequencies, in nats."""
    topics = counts / np.maximum(counts.sum(1, keepdims=True), 1e-300)
    corpus = counts.sum(0) / counts.sum()
    ratio = np.divide(topics, corpus, out=np.ones_like(topics), where=topics > 0)
    return np.maximum(0, (topics * np.log(ratio)).sum(1))
