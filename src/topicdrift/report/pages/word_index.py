"""The index behind the page's search: for each word, the topics that hold its uses."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_MOST_WORDS = 60_000
_MOST_TOPICS = 8
_LEAST_PERCENT = 4


def word_index(fitted: Fitted) -> dict[str, list[Any]]:
    """`words`, commonest first, and for each its `homes`: [topic, percent of uses, topic, ...]."""
    counts = fitted.total_counts().tocsc()
    uses, counts = np.asarray(counts.sum(0)).ravel(), counts[fitted.listed]
    words = np.argsort(-uses, kind="stable")
    words = words[(np.diff(counts.indptr) > 0)[words]][:_MOST_WORDS]
    homes = []
    for word in words:
        own = slice(counts.indptr[word], counts.indptr[word + 1])
        percents = counts.data[own] * (100 / uses[word])
        best = np.argsort(-percents, kind="stable")[:_MOST_TOPICS]
        best = best[percents[best] >= min(_LEAST_PERCENT, percents[best[0]])]
        topics = fitted.listed[counts.indices[own][best]]
        pairs = zip(topics.tolist(), percents[best].tolist(), strict=True)
        homes.append([number for topic, part in pairs for number in (topic, round(part))])
    vocabulary = fitted.catalog.vocabulary
    return {"words": [vocabulary[word] for word in words], "homes": homes}
