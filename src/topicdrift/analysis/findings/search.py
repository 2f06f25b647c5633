"""Find the topics that use some words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.words.describe import top_columns
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.model_names import topic_names
from topicdrift.corpus.stored.lookup import look_up
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from topicdrift.corpus.stored.reading import Tokenizer
    from topicdrift.evolution.stored.fitted import Fitted

_LEAST_SHARE = 0.05  # of a word's uses; sampling leaves a few in most topics
_LEADING = 10  # words, for any of which a topic is listed even if it has few of their uses
_HAN = re.compile("[\u3400-\u9fff]")
_SCHEMA = pl.Schema(
    {"topic": pl.Int64, "label": pl.String, "score": pl.Float64, "matched": pl.String}
)


def search(fitted: Fitted, text: str, tokenizer: Tokenizer | None = None) -> pl.DataFrame:
    """Return topic, label, score and matched. Topics that were named so come first.

    `score` is the topic's share of a word's uses, averaged over the known words of `text`.
    """
    if not isinstance(text, str) or not text.strip():
        raise TopicdriftError(f"Give some words to search for, as one text, not {text!r}.")
    [term] = look_up(fitted.catalog, [text], tokenizer)
    if term.unknown:
        notice(f"Not in the vocabulary, being missing or too rare: {', '.join(term.unknown)}.")
    elif not term.words:
        notice("The model counts none of these words: it drops stop words and numbers.")
    counts, labels = fitted.total_counts(), topic_labels(fitted)
    uses = counts[:, term.words].toarray().astype(np.float64)
    shares = uses / np.maximum(uses.sum(axis=0), 1e-12)
    leads = [np.isin(term.words, columns) for columns, _ in top_columns(counts, _LEADING)]
    # A word that is spread over many topics still has a first one.
    least = np.clip(shares.max(axis=0), 1e-12, _LEAST_SHARE)
    matches = (shares >= least) | np.array(leads)
    words = np.array([fitted.catalog.vocabulary[word] for word in term.words], object)
    # One character out of a longer word or name shows nothing without the rest.
    fragment = np.array([bool(_HAN.fullmatch(word)) and word not in text.split() for word in words])
    if fragment.any():
        matches[:, fragment] &= matches.all(axis=1, keepdims=True) & (not term.unknown)
    typed = set(text.casefold().split())
    given = fitted.labels.keys() | topic_names(fitted).keys()
    named = {topic for topic in given if typed <= set(labels[topic].casefold().split())}
    scores = shares.sum(axis=1) / max(len(words), 1)
    found = [topic for topic in fitted.listed.tolist() if topic in named or matches[topic].any()]
    found.sort(key=lambda topic: (topic not in named, -scores[topic]))
    rows = [(k, labels[k], scores[k], ", ".join(words[matches[k]])) for k in found]
    return pl.DataFrame(rows, _SCHEMA, orient="row")
