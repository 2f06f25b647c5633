"""Read a topic that spans languages in one of them. Only a model with embeddings has such topics.

A word belongs to a language by the part of its uses that is in that language's texts.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.corpus.text.languages import language_codes
from topicdrift.evolution.stored.topic_words import best_words
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from topicdrift.corpus.stored.catalog import Catalog
    from topicdrift.evolution.stored.fitted import Fitted

_LEAST_PART = 0.02  # of a corpus's words or of one word's uses; less may be misidentified texts
_FOREIGN = 0.1  # of the first language's usual part of a topic


def languages_of(catalog: Catalog) -> list[str]:
    """List the languages that topics span, the named ones first; none if there is only one."""
    if len(catalog.language_counts) < 2:
        return []
    uses = {code: counts.sum() for code, counts in catalog.language_counts.items()}
    named = [code for code in language_codes(catalog.record.reading.language) if code in uses]
    others = [code for code in uses if uses[code] >= _LEAST_PART * sum(uses.values())]
    found = list(dict.fromkeys([*named, *sorted(others, key=lambda code: -uses[code])]))
    return found if len(found) > 1 else []


def word_weights(catalog: Catalog, language: str | None = None) -> np.ndarray | None:
    """Return each word's part in `language`, or by default in the first, if topics span several."""
    spanned = languages_of(catalog)
    codes = language_codes(language) if language is not None else spanned[:1]
    if language is not None and (len(codes) != 1 or codes[0] not in spanned):
        have = f"are in {', '.join(spanned)}" if spanned else "do not span languages"
        raise TopicdriftError(
            f"There are no words for language (--language) {language!r}: this model's topics "
            f"{have}. A model with embeddings has them for each language of its texts."
        )
    if not spanned:
        return None
    counts = catalog.language_counts
    part = counts[codes[0]] / np.maximum(sum(counts.values()), 1)
    return np.asarray(part * (part >= _LEAST_PART))


def in_language(counts: csr_matrix, catalog: Catalog, language: str | None = None) -> csr_matrix:
    """Weigh rows x words by `word_weights`.

    By default, a row that has next to nothing in the first language keeps all its words.
    """
    if (weights := word_weights(catalog, language)) is None:
        return counts
    own, totals = counts @ weights, np.asarray(counts.sum(axis=1)).ravel()
    foreign = (own * totals.sum() < _FOREIGN * own.sum() * totals)[:, None] & (language is None)
    return (counts.multiply(weights).multiply(~foreign) + counts.multiply(foreign)).tocsr()


def top_words_in(fitted: Fitted, language: str) -> pl.DataFrame:
    """Like `Fitted.top_words`, with probabilities among the words of one language."""
    weights, rows = word_weights(fitted.catalog, language), []
    for position, active in enumerate(fitted.active):
        table = fitted.topic_word(position) * weights
        counts = fitted.counts(position)
        for topic in fitted.listed[active[fitted.listed]].tolist():
            words = counts[topic].indices
            best = zip(*best_words(words, table[topic, words] / table[topic].sum()), strict=True)
            rows += [(topic, position, rank, *pair) for rank, pair in enumerate(best, 1)]
    schema = dict.fromkeys(("topic", "period", "rank", "word"), pl.Int64)
    table = pl.DataFrame(rows, schema | {"probability": pl.Float64}, orient="row")
    return table.sort("topic", "period", "rank")
