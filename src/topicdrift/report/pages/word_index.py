"""What the report knows of words: for the search and its curves, and to mark quotations."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from topicdrift.analysis.findings.frequency import documents_by_period
from topicdrift.analysis.words.describe import top_columns
from topicdrift.corpus.stored.catalog import VOCABULARY
from topicdrift.evolution.quote.cues import cues_from

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_MOST_WORDS = 60_000
_MOST_TOPICS = 8
_LEAST_PERCENT = 4
_MARKED, _LEAST_CUE = 40, 0.1
_MOST_PHRASES, _MOST_COUNTS = 10_000, 1_200_000  # A count takes about a byte of the page.


def indexed_words(fitted: Fitted) -> np.ndarray:
    """The words of the listed topics, commonest first."""
    counts = fitted.total_counts()
    words = np.argsort(-np.asarray(counts.sum(0)).ravel(), kind="stable")
    return np.asarray(words[(counts[fitted.listed].getnnz(axis=0) > 0)[words]][:_MOST_WORDS])


def word_index(fitted: Fitted, words: np.ndarray) -> dict[str, list[Any]]:
    """`words`, commonest first, and for each its `homes`: [topic, percent of uses, topic, ...].

    Also their `stems`, if the model has any, and the words that it `dropped` for being common.
    """
    counts = fitted.total_counts().tocsc()
    uses, counts = np.asarray(counts.sum(0)).ravel(), counts[fitted.listed]
    homes = []
    for word in words:
        entries = slice(counts.indptr[word], counts.indptr[word + 1])
        percents = counts.data[entries] * (100 / uses[word])
        best = np.argsort(-percents, kind="stable")[:_MOST_TOPICS]
        best = best[percents[best] >= min(_LEAST_PERCENT, percents[best[0]])]
        topics = fitted.listed[counts.indices[entries][best]]
        pairs = zip(topics.tolist(), percents[best].tolist(), strict=True)
        homes.append([number for topic, part in pairs for number in (topic, round(part))])
    vocabulary, stems, corpus = fitted.catalog.vocabulary, _stems(fitted), fitted.catalog.record
    return {
        "words": [vocabulary[word] for word in words],
        "homes": homes,
        "stems": [stems[word] for word in words if stems],
        "dropped": [*corpus.stop_words, *corpus.pruning.too_common],
    }


def word_frequencies(fitted: Fitted, words: np.ndarray) -> dict[str, list[Any]]:
    """How many documents hold each of the first `words` and of some `pairs`, which come first.

    A pair has the places of its words. For each, `counts` has [periods skipped, documents, ...].
    """
    place = np.full(fitted.catalog.n_words, -1)
    place[words] = np.arange(len(words))
    pairs = fitted.catalog.phrases().select("first", "second").head(_MOST_PHRASES).to_numpy()
    pairs = pairs[(place[pairs] >= 0).all(axis=1)]
    table = documents_by_period(fitted, pairs).tocsc()
    table.eliminate_zeros()
    sizes = np.diff(table.indptr)[len(place) :]
    kept = np.flatnonzero((sizes > 0) & (sizes.cumsum() <= _MOST_COUNTS / 4))
    table = table[:, np.append(len(place) + kept, words)]
    counts = []
    for start, end in pairwise(table.indptr[table.indptr <= _MOST_COUNTS]):
        skipped = np.diff(table.indices[start:end], prepend=-1) - 1
        counts.append(np.column_stack([skipped, table.data[start:end]]).ravel().tolist())
    return {"pairs": place[pairs[kept]].tolist(), "counts": counts}


def marked_words(fitted: Fitted) -> list[dict[str, list[str]]]:
    """By topic, the `words` that point to it most plainly, and their `stems` if there are any."""
    cues = cues_from(fitted.total_counts().T.tocsr(), fitted.n_topics).T.tocsr()
    vocabulary, stems = fitted.catalog.vocabulary, _stems(fitted)
    plainest = [words[cue >= _LEAST_CUE].tolist() for words, cue in top_columns(cues, _MARKED)]
    return [
        {"words": [vocabulary[at] for at in ids], "stems": [stems[at] for at in ids if stems]}
        for ids in plainest
    ]


def _stems(fitted: Fitted) -> list[str]:
    if not fitted.catalog.record.reading.stem:
        return []
    return fitted.snapshot.table(VOCABULARY, columns=["key"])["key"].to_list()
