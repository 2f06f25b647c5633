"""Seed the topics that the user asks for by keywords, beside those that the runs found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.lookup import look_up
from topicdrift.corpus.stored.reading import Tokenizer
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.runs import ComparisonSample
from topicdrift.evolution.infer.inferencer import damped
from topicdrift.evolution.matrices import column_sums
from topicdrift.evolution.stored.centroids import vector_sums
from topicdrift.evolution.stored.keyword_topics import KeywordTopic
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.evolution.tuning import DISCOVER, INFER


def look_up_keywords(
    keywords: Mapping[str, Sequence[str]], catalog: Catalog, tokenizer: Tokenizer | None
) -> list[KeywordTopic]:
    """Look the keywords up. One with a word that the vocabulary lacks is left out."""
    texts = [text for listed in keywords.values() for text in listed]
    terms = dict(zip(texts, look_up(catalog, texts, tokenizer), strict=True))
    return [
        KeywordTopic(
            name, tuple(tuple(terms[text].words) for text in listed if terms[text].is_known)
        )
        for name, listed in keywords.items()
    ]


def with_scarce_matches(
    passages: sparse.csr_matrix,
    vectors: np.ndarray,
    asked: Sequence[KeywordTopic],
    shards: Sequence[Shard],
    tasks: Tasks,
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Where a sample has few of a topic's matches, take them from all `shards` instead."""
    scarce = [topic for topic in asked if topic.matches(passages).sum() < DISCOVER.keyword_passages]
    scarce = [topic for topic in scarce if topic.terms]
    if not scarce or passages.shape[0] == sum(shard.n_passages for shard in shards):
        return passages, vectors
    sizes = {shard: shard.n_tokens for shard in shards}
    jobs = [(bundle, scarce, passages.shape[1]) for bundle in bundles(sizes, INFER.task_tokens)]
    parts = [part for done in tasks.workers.map(_matching, jobs) for part in done]
    found = sparse.vstack([counts for counts, _ in parts], format="csr")
    taken = np.zeros(found.shape[0], bool)
    for topic in scarce:
        rows = np.flatnonzero(topic.matches(found))
        taken[rows[:: 1 + len(rows) // (2 * DISCOVER.keyword_passages)]] = True
    kept, added = ~_any(scarce, passages), np.vstack([vectors for _, vectors in parts])[taken]
    passages = sparse.vstack([passages[kept], damped(found[taken])], format="csr")
    return passages, np.vstack([vectors[kept], added])


def _matching(
    shards: Sequence[Shard], asked: Sequence[KeywordTopic], n_words: int
) -> list[tuple[sparse.csr_matrix, np.ndarray]]:
    parts = []
    for shard in shards:
        rows = _any(asked, counts := shard.load(n_words).counts)
        parts.append((counts[rows], shard.vectors(rows)))
    return parts


def _any(asked: Sequence[KeywordTopic], passages: sparse.csr_matrix) -> np.ndarray:
    return np.asarray(np.any([topic.matches(passages) for topic in asked], axis=0))


@dataclass(frozen=True)
class SeededTopics:
    """`start` has the known topics, the `present` ones, the other found ones and the background."""

    start: np.ndarray
    present: list[KeywordTopic]
    agreement: np.ndarray  # per present topic: see `_agreement`
    taken: np.ndarray  # the columns of the earlier start that are gone


def seeded(
    start: np.ndarray,
    n_known: int,
    asked: Sequence[KeywordTopic],
    passages: sparse.csr_matrix,
    embedded: np.ndarray,
    compared: ComparisonSample,
    n_topics: int | None,
) -> SeededTopics:
    """Add the `asked` topics that `passages` have to `start`, a table as in `settled`.

    A found topic is taken over if it is about the keywords. Any other subject is there only if its
    passages agree on more than the keywords. With `n_topics`, the found topics that are most like
    the asked ones make room.
    """
    marks = np.array([topic.matches(passages) for topic in asked])
    inferencer = compared.inferencer(start)
    leading = inferencer.topic_counts(passages, embedded).argmax(axis=1)
    wording = inferencer.tfidf(passages)
    vectors = _Centred(wording, column_sums(wording) / passages.shape[0])
    chance = vectors.chance_similarity()
    usual = np.median([vectors.of(leading == topic).cohesion for topic in np.unique(leading)])

    claims = _prominence(inferencer.counts, asked)
    claims[claims < DISCOVER.keyword_prominence] = 0
    claims[:, :n_known] = 0
    agreement, is_subject = np.zeros(len(asked)), np.zeros(len(asked), bool)
    for at, (topic, rows) in enumerate(zip(asked, marks, strict=True)):
        matching = vectors.of(rows, topic.words)
        agreement[at] = _agreement(matching, chance)
        # A few passages cannot reach that agreement, so they may be as alike as a topic's instead.
        bar = max(DISCOVER.keyword_cohesion * usual, 3 * matching.error(chance))
        is_subject[at] = agreement[at] >= DISCOVER.same or matching.cohesion > bar
        for found in np.flatnonzero(claims[at]):
            led = leading == found
            rest = vectors.of(led & ~rows, topic.words)
            mostly_matches = 2 * np.count_nonzero(led & rows) > np.count_nonzero(led)
            claims[at, found] *= mostly_matches or matching.correlation(rest) >= DISCOVER.same
    strongest = claims.max(axis=0, initial=0)
    claimed = (claims.argmax(axis=0) == np.arange(len(asked))[:, None]) & (strongest > 0)
    present = np.flatnonzero(claimed.any(axis=1) | is_subject)
    totals = np.maximum(column_sums(passages), 1)
    # Each word counts by the share of its uses that is in the matching passages.
    seeds = np.array([np.square(column_sums(passages[rows])) / totals for rows in marks])
    gone = np.flatnonzero(strongest)
    if n_topics and len(present):
        similarity = (
            seeds[present] / seeds[present].sum(axis=1, keepdims=True)
        ) @ inferencer.signatures
        gone = np.lexsort((-similarity.max(axis=0), -strongest))[: len(present)]
    sums = [vector_sums(embedded[rows], np.zeros(rows.sum(), np.int64), 1) for rows in marks]
    seeded_counts = np.vstack([seeds.T, np.hstack(sums)])[:, present]
    seeded_counts += start[:, gone] @ claimed[np.ix_(present, gone)].T
    others = np.delete(start, gone, axis=1)[:, n_known:]
    joined = np.hstack([start[:, :n_known], seeded_counts, others], dtype=np.float32)
    there = [replace(asked[at], confined=not claimed[at].any()) for at in present.tolist()]
    return SeededTopics(joined, there, agreement[present], gone)


def _prominence(start: np.ndarray, asked: Sequence[KeywordTopic]) -> np.ndarray:
    """Return asked x found topics: the keywords' weights, against the first word's.

    A word weighs its count times the topic's share of it. A keyword counts where it weighs most.
    """
    weights = np.square(start[:, :-1]) / np.maximum(start.sum(axis=1, keepdims=True), 1e-9)
    claims = np.zeros((len(asked), weights.shape[1]))
    for at, topic in enumerate(asked):
        for term in topic.terms:
            prominence = weights[list(term)].min(axis=0)
            claims[at, prominence.argmax()] += prominence.max()
    return np.asarray(claims / np.maximum(weights.max(axis=0), 1e-9))


@dataclass(frozen=True)
class _Wording:
    """Some passages' centred TF-IDF vectors."""

    n_passages: int
    mean: np.ndarray
    cohesion: float  # the mean product of two of them: the squared length of the true mean

    def error(self, chance: float) -> float:
        """Return the standard error of `cohesion`, if one product varies by `chance`."""
        return float(chance / np.sqrt(max(self.n_passages * (self.n_passages - 1) / 2, 1)))

    def correlation(self, other: "_Wording") -> float:
        """Return the correlation of the two true means, corrected for attenuation."""
        if min(self.cohesion, other.cohesion) <= 0:
            return 0.0
        return float(self.mean @ other.mean / np.sqrt(self.cohesion * other.cohesion))


@dataclass(frozen=True)
class _Centred:
    """All passages' TF-IDF vectors, from which their `mean` is taken to be subtracted."""

    vectors: sparse.csr_matrix
    mean: np.ndarray

    def of(self, rows: np.ndarray, without: Sequence[int] = ()) -> _Wording:
        """Sum up the marked `rows`, leaving some words out."""
        further = np.delete(np.arange(len(self.mean)), list(without))
        vectors, mean, n = self.vectors[rows][:, further], self.mean[further], int(rows.sum())
        total = column_sums(vectors)
        squares = vectors.power(2).sum() - 2 * total @ mean + n * mean @ mean
        centred = total - n * mean
        cohesion = (centred @ centred - squares) / (n * (n - 1)) if n > 1 else 0
        return _Wording(n, centred / max(n, 1), float(cohesion))

    def chance_similarity(self) -> float:
        """Return the standard deviation of the product of two passages' centred vectors."""
        n, mean = self.vectors.shape[0], self.mean
        one, other = self.vectors[: n // 2], self.vectors[(n + 1) // 2 :]
        products = np.asarray(one.multiply(other).sum(axis=1)).ravel() - (one + other) @ mean
        return float(np.sqrt(np.square(products + mean @ mean).sum() / max(len(products), 1)))


def _agreement(matching: _Wording, chance: float) -> float:
    """Return how well some passages show what others with their keywords would say.

    It is the correlation of their mean with that of endlessly many: the root of their reliability.
    What pairs of passages share is first lessened by two standard errors of `chance`.
    """
    shared = matching.cohesion - 2 * matching.error(chance)
    return float(np.sqrt(np.clip(shared / max(matching.mean @ matching.mean, 1e-12), 0, 1)))
