"""Measures of each topic, and flags on those that deserve a second look."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.related import similarities

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

# Each flag, the test that raises it, and what it means.
FLAGS = {
    "incoherent": (pl.col("coherence") < 0.03, "its top words meet hardly more than by chance"),
    "background": (pl.col("distance") < 0.5, "its words are much like the whole corpus's"),
    "narrow": (pl.col("spread") < 5, "it rests on a handful of documents"),
    "duplicate": (pl.col("similarity") > 0.55, "its words are much like its nearest topic's"),
}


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
            "share": sums / cells.documents.sum(),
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
