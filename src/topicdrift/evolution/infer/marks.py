"""Mark, as passages x topics, what each of `Evidence`'s counts is made of, and count the marks."""

import numpy as np
from scipy import sparse

from topicdrift.evolution.infer.reader import Reader
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.runtime.compile import kernel


def evidence_marks(
    passages: sparse.csr_matrix, found: np.ndarray, profiles: Profiles, reader: Reader
) -> dict[str, np.ndarray]:
    """Return the marks by name. `found` has the damped passages' counts by topic."""
    typical = reader.typicality(passages, found) >= profiles.core[found.argmax(axis=1)]
    return {
        "hits": leading_marks(found, typical),
        "traces": found >= INFER.trace_share * found.sum(axis=1, keepdims=True),
        "mentions": words_held(passages, profiles.names[:, None]) > 0,
        # One word may have another sense; two together seldom do.
        "echoes": words_held(passages, profiles.wording) > 1,
    }


def leading_marks(passage_topic: np.ndarray, marked: np.ndarray | bool = True) -> np.ndarray:
    """Mark each passage's leading topic, if the passage is `marked`."""
    marks = np.zeros(passage_topic.shape, bool)
    marks[np.arange(len(marks)), passage_topic.argmax(axis=1)] = marked
    return marks


def words_held(passages: sparse.csr_matrix, wording: np.ndarray) -> np.ndarray:
    """Count the distinct words of each row of `wording` that each passage has."""
    topics = np.repeat(np.arange(len(wording)), wording.shape[1])
    entries = np.ones(len(topics), bool), (wording.ravel(), topics)
    owners = sparse.csr_matrix(entries, (passages.shape[1], len(wording)))
    held = np.zeros((passages.shape[0], len(wording)), np.uint8)
    _tally(*_places(passages), *_places(owners), held)
    return held


def count_documents(marks: np.ndarray, document: np.ndarray, into: np.ndarray) -> np.ndarray:
    """Count by topic the documents with a marked passage, adding document i to row into[i]."""
    counts = np.zeros((into.max() + 1, marks.shape[1]), np.int32)
    _count(np.ascontiguousarray(marks), document.astype(np.int64), into.astype(np.int64), counts)
    return counts


def exposure(document: np.ndarray, into: np.ndarray) -> np.ndarray:
    """Add up the documents' chances of a hit. Passages are not independent, so m weigh √m."""
    return np.bincount(into, np.sqrt(np.bincount(document)))


def _places(matrix: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)


@kernel
def _tally(
    starts: np.ndarray,
    words: np.ndarray,
    owner_starts: np.ndarray,
    owners: np.ndarray,
    held: np.ndarray,
) -> None:
    for passage in range(len(held)):
        for word in words[starts[passage] : starts[passage + 1]]:
            for at in range(owner_starts[word], owner_starts[word + 1]):
                held[passage, owners[at]] += 1


@kernel
def _count(marks: np.ndarray, document: np.ndarray, into: np.ndarray, counts: np.ndarray) -> None:
    """A document's passages are consecutive."""
    counted = np.full(marks.shape[1], -1)  # by topic: the last document that was counted for it
    for passage, own in enumerate(document):
        row, marked = counts[into[own]], marks[passage]
        for topic in range(len(row)):
            row[topic] += marked[topic] & (counted[topic] != own)
            counted[topic] = own if marked[topic] else counted[topic]
