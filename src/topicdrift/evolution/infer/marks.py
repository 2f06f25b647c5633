"""Find the topics' top words in passages, and count the documents that have them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.evolution.infer.inferencer import Inferencer
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tuning import INFER
from topicdrift.runtime.compile import kernel


class Marks(NamedTuple):
    """What a shard's passages show of the topics' own words."""

    named: np.ndarray  # passages x topics: it has the word that names the topic
    worded: np.ndarray  # how many pairs of its wording, as one word may have another sense
    likeness: np.ndarray | None = None  # periods x topics, from `wording_likeness`


def evidence_marks(
    passages: sparse.csr_matrix,
    found: np.ndarray,
    period: np.ndarray,
    profiles: Profiles,
    inferencer: Inferencer,
) -> Marks:
    """Mark damped `passages`, whose counts by topic are in `found`."""
    likeness = wording_likeness(
        passages, found.argmax(axis=1), found.max(axis=1), period, profiles, inferencer
    )
    return word_marks(passages, profiles)._replace(likeness=likeness)


def word_marks(passages: sparse.csr_matrix, profiles: Profiles) -> Marks:
    """Mark the topics' top words."""
    named, held = (words_held(passages, of) for of in (profiles.names[:, None], profiles.wording))
    return Marks(named > 0, held * (held - (held > 0)) // 2)


def word_evidence(marks: Marks, document: np.ndarray, cell: np.ndarray) -> dict[str, np.ndarray]:
    """Return `mentions` and `echoes` by cell, given each passage's document and each one's cell."""
    part = (1 / np.bincount(document))[document]
    by_cell = sparse.csr_matrix((part, (cell[document], np.arange(len(part)))), dtype="f4")
    mentions = count_documents(marks.named, document, cell)
    return {"mentions": mentions, "echoes": by_cell @ marks.worded.astype(np.float32)}


def wording_likeness(
    passages: sparse.csr_matrix,
    leading: np.ndarray,
    tokens: np.ndarray,
    period: np.ndarray,
    profiles: Profiles,
    inferencer: Inferencer,
) -> np.ndarray:
    """Return 1 by period and topic, or less if the passages that it leads lack most of its wording.

    They are then on another subject that has some words in common with it. Each passage has its
    `leading` topic, that topic's `tokens` in it, and the number of its `period`.
    """
    likeness = np.ones((period.max(initial=0) + 1, profiles.n_topics))
    # Vectors keep a subject together across wordings and languages.
    if len(profiles.vectors) or not len(leading):
        return likeness
    pairs, into = np.unique(period * profiles.n_topics + leading, return_inverse=True)
    topics = pairs[:, None] % profiles.n_topics
    wording, rows = profiles.wording[topics[:, 0]], np.arange(len(pairs))[:, None]
    seen = sum_rows(passages, into, len(pairs))[rows, wording].toarray()
    least = INFER.least_wording * np.bincount(into, tokens)[:, None]
    least = least * inferencer.probabilities[wording, topics]
    likeness.flat[pairs] = np.median((seen + 0.5) / (least + 0.5), axis=1).clip(max=1)
    return likeness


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
    document, into = document.astype(np.int64), into.astype(np.int64)
    _count(np.ascontiguousarray(marks), document, into, np.full(marks.shape[1], -1), counts)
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
def _count(
    marks: np.ndarray,
    document: np.ndarray,
    into: np.ndarray,
    counted: np.ndarray,  # scratch, all -1: by topic, the last document that was counted for it
    counts: np.ndarray,
) -> None:
    """A document's passages are consecutive."""
    for passage, owner in enumerate(document):
        row, marked = counts[into[owner]], marks[passage]
        for topic in range(len(row)):
            row[topic] += marked[topic] & (counted[topic] != owner)
            counted[topic] = owner if marked[topic] else counted[topic]
