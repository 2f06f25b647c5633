"""Name each event in the words that its topic had at the time.

A label is made of one period's stored words and counts and of the topic's pinned phrases. No update
changes those once the period is closed, so a closed event keeps its label.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.words.by_language import word_weights
from topicdrift.analysis.words.describe import Description, Phrase
from topicdrift.analysis.words.labels import TERMS, fixed_phrases, topic_labels

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_LEAST_USE = 0.5  # expected uses of a word by the topic; with fewer, it is other topics' word
_CANDIDATES = 10  # words that may form a phrase


def event_labels(fitted: Fitted, topics: np.ndarray, positions: np.ndarray) -> list[str]:
    """Label each of `topics` by its words in the period at its one of `positions`."""
    pairs = list(zip(topics.tolist(), positions.tolist(), strict=True))
    if not pairs:
        return []
    wanted = pl.DataFrame(
        list(set(pairs)), dict.fromkeys(("topic", "period"), pl.Int32), orient="row"
    )
    ranked = fitted.top_words().join(wanted, on=wanted.columns, how="semi", maintain_order="left")
    vocabulary, phrases = fitted.catalog.vocabulary, fixed_phrases(fitted)
    weights, labels = word_weights(fitted.catalog), {}
    for (position,), rows in ranked.partition_by("period", as_dict=True).items():
        counts, words = fitted.counts(position), rows["word"].to_numpy()
        own = np.asarray(counts[rows["topic"].to_numpy(), words]).ravel()
        part = own / np.maximum(np.bincount(counts.indices, counts.data, len(vocabulary))[words], 1)
        # The smoothed probability steadies the counts of a thin period.
        score = np.sqrt(own * rows["probability"].to_numpy()) * part
        score *= 1 if weights is None else weights[words]
        used = rows.with_columns(own=own, score=score).filter(pl.col("own") >= _LEAST_USE)
        best = used.sort("score", descending=True, maintain_order=True).group_by("topic")
        for topic, ids, uses in best.agg(pl.col("word", "own").head(_CANDIDATES)).iter_rows():
            by_word = {vocabulary[word]: count for word, count in zip(ids, uses, strict=True)}
            labels[topic, position] = _label(by_word, phrases[topic])
    lifelong = topic_labels(fitted)
    return [labels.get(pair) or lifelong[pair[0]] for pair in pairs]


def _label(uses: dict[str, float], phrases: list[list[str]]) -> str:
    possible = [
        Phrase(tuple(words), text, min(uses[word] for word in words))
        for text, *words in phrases
        if uses.keys() >= set(words)
    ]
    return ", ".join(Description(uses, list(uses), possible, 0).terms(list(uses))[:TERMS])
