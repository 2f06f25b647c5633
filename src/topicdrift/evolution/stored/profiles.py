"""What each topic is, whatever the date. Documents are read with this, so that a topic's rise or
fall can come only from the documents and never from the fit.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import grown, matrix_of, write_matrix
from topicdrift.evolution.stored.keyword_topics import KeywordTopic
from topicdrift.store.files import read_arrays


@dataclass(frozen=True)
class Profiles:
    """Arrays have one entry per topic."""

    counts: sparse.csr_matrix  # damped; words x topics, and a last column for the background
    n_passages: float  # behind those counts
    alpha: float  # the total of the prior on a passage's topics
    names: np.ndarray  # the word that names the topic
    wording: np.ndarray  # topics x a few words that are most its own
    confined: Mapping[int, KeywordTopic] = field(default_factory=dict)  # by id
    # Each topic's column of `vector_sums`, and one of zeros for the background.
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @property
    def n_topics(self) -> int:
        return int(self.counts.shape[1]) - 1

    def table(self) -> np.ndarray:
        """Return `counts`, dense, with any rows of `vectors` beneath."""
        counts = self.counts.toarray()
        return np.vstack([counts, self.vectors]) if len(self.vectors) else np.asarray(counts)

    def write(self, path: Path) -> Path:
        """Write them to one file."""
        arrays = {k: v for k, v in vars(self).items() if k not in ("counts", "confined")}
        if self.confined:
            arrays["keywords"] = json.dumps({k: one.terms for k, one in self.confined.items()})
        write_matrix(path, self.counts, **arrays)
        return path

    @classmethod
    def read(cls, path: Path) -> "Profiles":
        """Read what `write` wrote."""
        held = read_arrays(path)
        sizes = float(held["n_passages"]), float(held["alpha"])
        confined = {
            int(topic): KeywordTopic("", tuple(map(tuple, terms)), confined=True)
            for topic, terms in json.loads(str(held.get("keywords", {}))).items()
        }
        by_topic = held["names"], held["wording"]
        profiles = cls(matrix_of(held), *sizes, *by_topic, confined)
        return replace(profiles, vectors=held.get("vectors", profiles.vectors))

    def only(self, topics: Iterable[int]) -> "Profiles":
        """Keep these topics and the background. None stays confined."""
        kept = list(topics)
        vectors = self.vectors[:, [*kept, -1]] if len(self.vectors) else self.vectors
        by_topic = self.names[kept], self.wording[kept], dict[int, KeywordTopic](), vectors
        return Profiles(self.counts[:, [*kept, -1]], self.n_passages, self.alpha, *by_topic)

    def with_words(self, n_words: int) -> "Profiles":
        """Make room for a vocabulary that has grown."""
        shape = (max(n_words, self.counts.shape[0]), self.counts.shape[1])
        return replace(self, counts=grown(self.counts, shape))
