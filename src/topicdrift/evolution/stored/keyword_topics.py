"""Topics that the user asks for by keywords."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topicdrift.evolution.stored.metadata import ModelRecord
from topicdrift.evolution.tuning import DISCOVER

# Of a barred topic's prior. It is not 0, as a passage may have no other topic open to it.
_BARRED = 1e-6


@dataclass(frozen=True)
class KeywordTopic:
    """Each of `terms` is a keyword: one word of the vocabulary, or the words of a phrase.

    A `confined` topic is one that the runs do not find. It learns only from the passages that
    match, or it would fill up with those that suit no other topic.
    """

    name: str
    terms: tuple[tuple[int, ...], ...]
    confined: bool = False

    @property
    def words(self) -> list[int]:
        return sorted({word for term in self.terms for word in term})

    def within(self, n_words: int) -> "KeywordTopic":
        """Leave out the terms that only a later period adds to the vocabulary."""
        return replace(self, terms=tuple(term for term in self.terms if max(term) < n_words))

    def matches(self, passages: sparse.csr_matrix) -> np.ndarray:
        """Mark the passages that have all the words of some term."""
        held = [passages[:, list(term)].getnnz(axis=1) == len(term) for term in self.terms]
        return np.asarray(np.any([np.zeros(passages.shape[0], bool), *held], axis=0))


def found_before(asked: Sequence[KeywordTopic], record: ModelRecord) -> dict[int, KeywordTopic]:
    """Return by id those of `asked` that the model has."""
    found = {record.asked[topic.name]: topic for topic in asked if topic.name in record.asked}
    return {
        topic: replace(keywords, confined=topic in record.confined)
        for topic, keywords in found.items()
    }


@dataclass(frozen=True)
class KeywordPriors:
    """A prior for each pattern of matches with the confined topics, and each passage's `row`.

    Where passages have different priors to begin with, each of those has patterns of its own.
    """

    topics: list[int]
    patterns: np.ndarray  # rows x those topics
    row: np.ndarray
    given: np.ndarray  # by row: the prior that it begins with

    @classmethod
    def of(
        cls,
        passages: sparse.csr_matrix,
        asked: Mapping[int, KeywordTopic],
        given: np.ndarray | None = None,
    ) -> "KeywordPriors":
        """`given` has each passage's row of the `alpha` that the methods below will get."""
        given = np.zeros(passages.shape[0], np.int64) if given is None else given
        topics = [topic for topic, keywords in asked.items() if keywords.confined]
        if not topics:
            rows = np.arange(given.max(initial=0) + 1)
            return cls([], np.zeros((len(rows), 0), bool), given, rows)
        marks = np.column_stack([given, *(asked[topic].matches(passages) for topic in topics)])
        patterns, row = np.unique(marks, axis=0, return_inverse=True)
        return cls(topics, patterns[:, 1:] > 0, row.ravel(), patterns[:, 0])

    def for_reading(self, alpha: np.ndarray) -> np.ndarray:
        """Raise a topic's `alpha` where it matches, or a rare one would lose to a larger one."""
        priors = np.atleast_2d(alpha)[self.given]
        priors[:, self.topics] += DISCOVER.keyword_tokens * self.patterns
        return priors

    def for_fitting(self, alpha: np.ndarray) -> np.ndarray:
        """Also bar it where it does not match."""
        priors = self.for_reading(alpha)
        priors[:, self.topics] *= np.where(self.patterns, 1, _BARRED)
        return priors
