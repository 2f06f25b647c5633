"""Word intrusion: five of a topic's top words, and one of another topic's, in random order.

References
----------
Chang, Boyd-Graber, Gerrish, Wang and Blei (2009). Reading tea leaves: how humans interpret topic
models. NeurIPS 22.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topicdrift.analysis.validation.item_codes import N_CHOICES, N_INTRUSIONS, WORDS, Item
from topicdrift.analysis.words.by_language import in_language
from topicdrift.analysis.words.describe import specific_counts, top_columns
from topicdrift.corpus.text.languages import same_stem

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_SHOWN, _CANDIDATES = N_CHOICES - 1, 30
_RARER = 0.1  # an intruder's probability in the topic, over that in its own


def intrusion_items(
    fitted: Fitted, topics: list[int], rng: np.random.Generator
) -> list[tuple[Item, list[str]]]:
    """Return each item with its words. Those of a topic share none, which would tell."""
    counts = in_language(specific_counts(fitted), fitted.catalog)
    vocabulary, sizes = fitted.catalog.vocabulary, np.asarray(counts.sum(axis=1)).ravel().clip(1e-9)
    tops = [words.tolist() for words, _ in top_columns(counts, _CANDIDATES)]
    pairs = [(k, word) for k in fitted.listed.tolist() for word in tops[k][: 2 * _SHOWN]]
    owners, candidates = np.array(pairs).T
    at_home, items = np.asarray(counts[owners, candidates]).ravel() / sizes[owners], []
    for topic in topics:
        words = _one_form_each([vocabulary[word] for word in tops[topic]])
        here = counts[topic, candidates].toarray().ravel() / sizes[topic]
        foreign = np.setdiff1d(candidates[here < _RARER * at_home], tops[topic])
        drawn = [vocabulary[word] for word in rng.permutation(foreign)[:_CANDIDATES]]
        intruders = _one_form_each([*words, *drawn])[len(words) :]
        n_items = min(N_INTRUSIONS, len(words) // _SHOWN, len(intruders))
        for number in range(n_items):
            shown = rng.permutation(words[number : n_items * _SHOWN : n_items]).tolist()
            shown.insert(place := int(rng.integers(N_CHOICES)), intruders[number])
            items.append((Item(topic, WORDS, number, place), shown))
    return [items[at] for at in rng.permutation(len(items))]


def _one_form_each(words: list[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if not any(same_stem(word, other) for other in kept):
            kept.append(word)
    return kept
