"""Name each event in the words that its topic had at the time.

A label is made of two periods' stored words and counts and of the topic's pinned phrases. No update
changes those once the event's period is closed, so a closed event keeps its label.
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
_LEAST_CHANGE = 0.05  # so that words that stay are still ranked
_CANDIDATES = 10  # words that may form a phrase


def event_labels(fitted: Fitted, events: pl.DataFrame) -> list[str]:
    """Label events, given each one's `topic` and the positions of a `period` with it and one
    `without`. The words are those that the topic has more than others, and that come or go.
    """
    if events.is_empty():
        return []
    vocabulary, phrases = fitted.catalog.vocabulary, fixed_phrases(fitted)
    top = fitted.top_words(events["topic"].unique().to_list(), np.unique(events["period"]))
    top = top.cast({"topic": pl.Int64, "period": pl.Int64})
    ranked = events.unique().join(top, on=["topic", "period"], maintain_order="right")
    topic, period, without, word = ranked.select(*events.columns, "word").to_numpy().T
    own, uses, rate, other_rate = np.zeros((4, ranked.height))
    for position in np.union1d(period, without).tolist():
        counts, here, there = fitted.counts(position), period == position, without == position
        totals = np.bincount(counts.indices, counts.data, len(vocabulary))
        own[here] = np.asarray(counts[topic[here], word[here]]).ravel() if here.any() else 0
        uses[here], rates = totals[word[here]], totals / max(totals.sum(), 1)
        rate[here], other_rate[there] = rates[word[here]], rates[word[there]]
    change = np.maximum(1 - other_rate / np.maximum(rate, 1e-12), _LEAST_CHANGE)
    # The smoothed probability steadies the counts of a thin period.
    score = np.sqrt(own * ranked["probability"].to_numpy()) * own / np.maximum(uses, 1) * change
    if (weights := word_weights(fitted.catalog)) is not None:
        score *= weights[word]
    used = ranked.with_columns(own=own, score=score).filter(pl.col("own") >= _LEAST_USE)
    best = used.sort("score", descending=True, maintain_order=True).group_by(events.columns)
    labels, lifelong = {}, topic_labels(fitted)
    for *event, ids, counted in best.agg(pl.col("word", "own").head(_CANDIDATES)).iter_rows():
        by_word = {vocabulary[at]: count for at, count in zip(ids, counted, strict=True)}
        labels[tuple(event)] = _label(by_word, phrases[event[0]])
    return [labels.get(event) or lifelong[event[0]] for event in events.iter_rows()]


def _label(uses: dict[str, float], phrases: list[list[str]]) -> str:
    possible = [
        Phrase(tuple(words), text, min(uses[word] for word in words))
        for text, *words in phrases
        if uses.keys() >= set(words)
    ]
    return ", ".join(Description(uses, list(uses), possible, 0).terms(list(uses))[:TERMS])
