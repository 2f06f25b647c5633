"""One period of a model in the form that pyLDAvis draws."""

import json
from typing import Any

import numpy as np

from topicdrift.analysis.tables.frames import period_position
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.runtime.errors import TopicdriftError


def ldavis_inputs(fitted: Fitted, period: str | int | None) -> dict[str, Any]:
    """Keyword arguments for `pyLDAvis.prepare`, over the words that occur in the period.

    pyLDAvis keeps 0 for "no topic chosen", so it shows topic k as k + 1. Inactive topics stay, so
    that this holds in every period; hidden ones get no share.
    """
    position = period_position(fitted, period)
    frequency = _word_frequencies(fitted, position)
    words = np.flatnonzero(frequency > 0)
    topic_term = fitted.topic_word(position)[:, words]
    parts = [
        (part.rows[inside], part.shares[inside].toarray())
        for part in fitted.mixtures()
        if (inside := part.positions == position).any()
    ]
    rows = np.concatenate([rows for rows, _ in parts])
    doc_topic = np.vstack([shares for _, shares in parts]).astype(np.float64)
    doc_topic[:, list(fitted.curation.hidden)] = 0
    order = np.argsort(rows)
    order = order[doc_topic[order].any(axis=1)]
    if not len(order):
        raise TopicdriftError(
            f"Every document of {fitted.periods[position]} is of hidden topics only, so there is "
            "nothing to draw. Restore them, or choose another period."
        )
    doc_topic = doc_topic[order]
    lengths = fitted.catalog.documents().select("length").collect().to_series()
    vocabulary = fitted.catalog.vocabulary
    return {
        "topic_term_dists": topic_term / topic_term.sum(1, keepdims=True),
        "doc_topic_dists": doc_topic / doc_topic.sum(1, keepdims=True),
        "doc_lengths": lengths.gather(rows[order]).to_numpy().astype(np.int64),
        "vocab": [vocabulary[word] for word in words],
        "term_frequency": frequency[words],
        "sort_topics": False,
        "start_index": 1,
    }


def ldavis_json(fitted: Fitted, period: str | int | None) -> str:
    """The same inputs as one line of JSON."""
    inputs = ldavis_inputs(fitted, period)
    return json.dumps(inputs, default=np.ndarray.tolist, separators=(",", ":")) + "\n"


def _word_frequencies(fitted: Fitted, position: int) -> np.ndarray:
    shards = fitted.catalog.shards(int(fitted.period_keys[position]))
    counts = (shard.load(fitted.catalog.n_words).counts for shard in shards)
    return np.sum([np.asarray(matrix.sum(0), np.float64).ravel() for matrix in counts], axis=0)
