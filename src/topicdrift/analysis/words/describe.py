"""The words and phrases that describe each topic over all periods."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.words.by_language import in_language
from topicdrift.corpus.text.languages import same_stem
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.profiles import Profiles

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from topicdrift.evolution.stored.fitted import Fitted

# Ranked over the whole vocabulary, FREX favours words too rare to name a topic.
_CANDIDATES = 30
_FREQUENCY_WEIGHT = 0.5
# Exclusivities within this factor tie, or noise would rank words that no other topic uses.
_TIED = 1.15
# A phrase stands in for a word if it accounts for this much of the word's use in the topic;
# half will do for three words, since their count is an estimate that runs low.
_PHRASE_COVER = 0.3
_FRAGMENT = 0.7
_PREFIX = 0.75  # of a word's uses; one that begins phrases so often, as "saint" does, is a stump
# What is left of "per cent", "inter alia" and the like without their stop words.
_BOUND = frozenset({"cent", "capita", "annum", "alia", "al", "se", "vis", "behalf", "spite"})


@dataclass(frozen=True)
class Phrase:
    """Adjacent words, as written, and about how often one topic uses them so."""

    words: tuple[str, ...]
    text: str
    count: float


@dataclass(frozen=True)
class Description:
    """One topic's commonest words with their counts, the same in FREX order, and its phrases."""

    counts: dict[str, float]
    distinctive: list[str]
    phrases: list[Phrase]
    exclusivity: float
    prefixes: frozenset[str] = frozenset()  # those of its words that seldom stand alone

    @property
    def frequent(self) -> list[str]:
        return list(self.counts)

    def frequent_terms(self) -> list[str]:
        return self.terms(self.frequent)

    def terms(self, words: list[str]) -> list[str]:
        """Write each word as the phrase that it mostly stands in, and no word twice.

        Further forms of a word, such as "tools" after "tool", say little and go last. So do stumps,
        such as "bed" once "sea" has gone into another phrase.
        """
        used: set[str] = set()
        terms: list[str] = []
        forms = []
        for word in words:
            if word in used or word in _BOUND:
                continue
            fitting = [
                phrase
                for phrase in self.phrases
                if word in phrase.words
                and phrase.count * (len(phrase.words) - 1)
                >= _PHRASE_COVER * self.counts.get(word, np.inf)
            ]
            free = (phrase for phrase in fitting if used.isdisjoint(phrase.words))
            chosen = max(free, key=lambda phrase: len(phrase.words), default=None)
            is_stump = any(2 * phrase.count >= self.counts[word] for phrase in fitting)
            is_stump |= bool(terms) and word in self.prefixes
            if chosen is None and (is_stump or any(same_stem(word, other) for other in used)):
                forms.append(word)
                continue
            used.update(chosen.words if chosen else [word])
            terms.append(chosen.text if chosen else word)
        return terms + [word for word in forms if word not in used]


def describe_topics(fitted: Fitted, language: str | None = None) -> list[Description]:
    """Describe every topic, in the order of their ids. `language` is as in `word_weights`."""
    counts = in_language(fitted.total_counts(), fitted.catalog, language)
    return describe(counts, fitted.catalog.vocabulary, fitted.catalog.phrases())


def describe(counts: csr_matrix, vocabulary: list[str], phrases: pl.DataFrame) -> list[Description]:
    """Describe each row of topics x words `counts`, given the corpus's phrases."""
    counts = counts.astype(np.float64)
    sizes = np.maximum(np.asarray(counts.sum(1)).ravel(), 1e-12)
    summed_probability = counts.T @ (1 / sizes)
    tops = top_columns(counts, _CANDIDATES)
    phrases_of = _phrases_by_topic(counts, sizes, tops, vocabulary, phrases)
    begun = np.bincount(phrases["first"], phrases["count"], counts.shape[1])
    is_prefix = begun > _PREFIX * np.asarray(counts.sum(0)).ravel()
    descriptions = []
    for topic, (columns, values) in enumerate(tops):
        exclusivity = values / sizes[topic] / summed_probability[columns]
        words = [vocabulary[column] for column in columns]
        descriptions.append(
            Description(
                counts=dict(zip(words, values.tolist(), strict=True)),
                distinctive=[words[i] for i in _frex_order(exclusivity)],
                phrases=phrases_of[topic],
                exclusivity=float(exclusivity[:10].mean()) if words else 0.0,
                prefixes=frozenset(compress(words, is_prefix[columns])),
            )
        )
    return descriptions


def top_columns(counts: csr_matrix, top: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each row's largest positive entries as (columns, values); ties go to the lower column."""
    tops = []
    for start, stop in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        columns, values = counts.indices[start:stop], counts.data[start:stop]
        least = np.partition(values, -top)[-top] if len(values) > top else 0
        near = np.flatnonzero((values >= least) & (values > 0))
        best = near[np.lexsort((columns[near], -values[near]))[:top]]
        tops.append((columns[best], values[best]))
    return tops


def _frex_order(exclusivity: np.ndarray) -> np.ndarray:
    """Order words, given by falling frequency, by FREX: the harmonic mean of their two ranks.

        FREX = 1 / (w / frequency rank + (1 − w) / exclusivity rank)

    Word v's exclusivity to topic k is p(v | k) / Σⱼ p(v | j), and a higher rank is better.

    References
    ----------
    Bischof, J. and Airoldi, E. (2012). Summarizing topical content with word frequency and
    exclusivity. ICML.
    """
    by_frequency = np.arange(len(exclusivity), 0, -1)
    by_exclusivity = np.searchsorted(np.sort(exclusivity), exclusivity * _TIED, side="right")
    inverse = _FREQUENCY_WEIGHT / by_frequency + (1 - _FREQUENCY_WEIGHT) / by_exclusivity
    return np.argsort(inverse, kind="stable")


def _phrases_by_topic(
    counts: csr_matrix,
    sizes: np.ndarray,
    tops: list[tuple[np.ndarray, np.ndarray]],
    vocabulary: list[str],
    phrases: pl.DataFrame,
) -> list[list[Phrase]]:
    """Share each phrase's count among topics as p(topic | both words), commonest first."""
    if phrases.is_empty():
        return [[] for _ in tops]
    leading = np.unique(np.concatenate([columns for columns, _ in tops]))
    is_top = np.zeros((counts.shape[1], len(tops)), bool)
    for topic, (columns, _) in enumerate(tops):
        is_top[columns, topic] = True
    first, second = phrases["first"].to_numpy(), phrases["second"].to_numpy()
    both_top = is_top[first] & is_top[second]
    kept = np.flatnonzero(both_top.any(1) & (first != second))
    first, second, texts = first[kept], second[kept], phrases["text"].gather(kept).to_list()
    dense = counts[:, leading].toarray()
    left, right = (dense[:, np.searchsorted(leading, side)] for side in (first, second))
    rarer = np.minimum(left, right)
    shared = _shared_out(phrases["count"].to_numpy()[kept], left * right / sizes[:, None], rarer)
    usual = both_top[kept].T & (shared >= _PHRASE_COVER * rarer)
    found = []
    for topic, (columns, values) in enumerate(tops):
        pairs = [
            Phrase((vocabulary[first[i]], vocabulary[second[i]]), texts[i], float(shared[topic, i]))
            for i in np.flatnonzero(usual[topic])
        ]
        uses = {vocabulary[column]: value for column, value in zip(columns, values, strict=True)}
        found.append(sorted(_chained(pairs, uses), key=lambda p: (-p.count, p.text)))
    return found


def _shared_out(totals: np.ndarray, weights: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Share each column's total by weight. What exceeds an entry's `room` goes to the others."""
    shared = np.zeros_like(weights)
    for _ in range(4):
        weights = np.where(shared < room, weights, 0)
        each = (totals - shared.sum(0)) / np.maximum(weights.sum(0), 1e-12)
        shared = np.minimum(shared + weights * each, room)
    return shared


def _chained(pairs: list[Phrase], uses: dict[str, float]) -> list[Phrase]:
    """Join "a b" and "b c" where b's uses are too few for the two to occur apart.

    A pair that seldom occurs outside such a chain, like "neural machine", is dropped.
    """
    triples, fragments = [], set()
    # "General" is seldom the same one in "secretary-general" and in "general assembly".
    bound = {pair.words[1]: pair.count for pair in pairs if "-" in pair.text}
    for head in pairs:
        if (
            head.words[0] in bound
            or bound.get(head.words[1], np.inf) < _FRAGMENT * uses[head.words[1]]
        ):
            continue
        for tail in pairs:
            middle, last = tail.words
            if head.words[1] != middle or head.words[0] == last:
                continue
            overlap = head.count + tail.count - uses[middle]
            _, space, ending = tail.text.partition(" ")
            if space and overlap > _PHRASE_COVER * min(head.count, tail.count):
                count = head.count * tail.count / uses[middle]
                triples.append(Phrase((*head.words, last), f"{head.text} {ending}", count))
                fragments |= {pair for pair in (head, tail) if count > _FRAGMENT * pair.count}
    return [pair for pair in pairs if pair not in fragments] + triples


def specific_counts(fitted: Fitted) -> csr_matrix:
    """Topics x words: the profiles less their background, or the counts of a model without any.

    The counts give every token to some topic, so general words can bury a small topic.
    """
    if not fitted.record.has_profiles:
        return fitted.total_counts()
    profiles = Profiles.read(fitted.snapshot.path(part_names.PROFILES))
    return fitted.pooled(profiles.with_words(fitted.catalog.n_words).counts.T.tocsr()[:-1])
