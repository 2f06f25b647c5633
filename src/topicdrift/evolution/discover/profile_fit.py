"""Fit the agreed topics to the whole sample, which gives their profiles."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.gibbs import total_alpha
from topicdrift.evolution.discover.settling import settled
from topicdrift.evolution.matrices import matrix_of, summed, with_values, write_matrix
from topicdrift.evolution.stored.keyword_topics import KeywordTopic
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import DISCOVER
from topicdrift.runtime.seeds import generator
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class KnownTopics:
    """The topics that an update starts from. Without `profiles`, theirs are fitted afresh."""

    counts: np.ndarray  # a table, as in `settled`
    profiles: Profiles | None
    awake: np.ndarray | bool = True  # a dormant topic would only collect other subjects' passages
    fresh_share: float = 1  # of the sample; the profiles already hold the rest
    asked: Mapping[int, KeywordTopic] = field(default_factory=dict)  # keyword topics, by id

    @property
    def n_topics(self) -> int:
        return int(self.counts.shape[1]) - 1


def fit_profiles(
    passages: sparse.csr_matrix,
    vectors: np.ndarray,
    start: np.ndarray,
    known: KnownTopics | None,
    asked: Mapping[int, KeywordTopic],
    tasks: Tasks,
    n_sweeps: int = DISCOVER.profile_sweeps,
) -> Profiles:
    """Fit damped `passages` from `start`, a table as in `settled` that has the known topics first.

    `asked` has the topics that keep their keywords, by id.
    """
    n_known, before = (known.n_topics, known.profiles) if known else (0, None)
    held, gain = np.zeros_like(start), np.ones(start.shape[1])
    (n_passages, n_words), alpha = passages.shape, total_alpha(passages)
    if known and before:
        old = np.append(np.arange(n_known), -1)
        held[:, old] = known.counts
        gain[old] = known.fresh_share * np.append(known.awake, True)
        n_passages, alpha = before.n_passages + known.fresh_share * n_passages, before.alpha
    parts = _write_parts(passages, vectors, tasks.directory)
    write_arrays(given := tasks.directory / "given.npz", start=start, held=held)
    jobs = [
        (part, given, asked, n_sweeps, tasks.seed("profiles", at)) for at, part in enumerate(parts)
    ]
    table = summed(tasks.workers.map(_fit_part, jobs, "Fitting profiles"), start.shape).toarray()
    _give_keywords(table[:n_words], asked)
    table = held + gain.astype(np.float32) * table
    counts = table[:n_words]
    for path in (*parts, given):
        path.unlink()
    names, wording = leading_words(counts)
    for topic, keywords in asked.items():
        if keywords.words:
            names[topic] = keywords.words[counts[keywords.words, topic].argmax()]
    if before:
        names[:n_known], wording[:n_known] = before.names, before.wording
    confined = {topic: keywords for topic, keywords in asked.items() if keywords.confined}
    by_topic = names, wording, confined, table[n_words:].copy()
    return Profiles(sparse_of(counts), n_passages, alpha, *by_topic)


def leading_words(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the `names` and the `wording` of profiles with these `counts`."""
    return _frex_words(counts, 1, 1)[:, 0], _frex_words(counts, 2, DISCOVER.n_top_words)


def _write_parts(passages: sparse.csr_matrix, vectors: np.ndarray, directory: Path) -> list[Path]:
    """Deal a large sample into parts. Fitted apart from one start, their topics stay the same."""
    n_parts = int(np.clip(passages.data.sum() // DISCOVER.part_tokens, 1, passages.shape[0]))
    paths = [directory / f"part-{at}.npz" for at in range(n_parts)]
    for at, path in enumerate(paths):
        write_matrix(path, passages[at::n_parts], vectors=vectors[at::n_parts])
    return paths


def _read_part(part: Path) -> tuple[sparse.csr_matrix, np.ndarray]:
    passages = matrix_of(stored := read_arrays(part))
    return with_values(passages, passages.data.astype(np.int32)), stored["vectors"]


def _fit_part(
    part: Path, given: Path, asked: Mapping[int, KeywordTopic], n_sweeps: int, seed: int
) -> sparse.csr_matrix:
    start, held = read_arrays(given, "start", "held").values()
    whole, rng = DISCOVER.whole_tokens, generator(seed)
    return sparse_of(settled(*_read_part(part), start, held, asked, n_sweeps, whole, rng))


def _give_keywords(counts: np.ndarray, asked: Mapping[int, KeywordTopic]) -> None:
    """Move all uses of a one-word keyword to its topic, or evenly to those that share it."""
    owners = defaultdict(set)
    for topic, keywords in asked.items():
        for word, *further in keywords.terms:
            if not further:
                owners[word].add(topic)
    for word, topics in owners.items():
        uses, counts[word] = counts[word].sum(), 0
        counts[word, list(topics)] = uses / len(topics)


def _frex_words(counts: np.ndarray, power: int, n_words: int) -> np.ndarray:
    """Return topics x words, the best by count times the topic's share of that word to `power`."""
    by_topic = counts[:, :-1].T
    scores = by_topic * (by_topic / np.maximum(counts.sum(axis=1), 1e-9)) ** power
    last = min(n_words, len(counts)) - 1
    # A tiny vocabulary repeats its last word, so that the width is the same after any update.
    best = np.argpartition(-scores, last, axis=1)[:, np.arange(n_words).clip(max=last)]
    # A topic with few words repeats one, rather than take those that are commoner elsewhere.
    even = np.outer(by_topic.sum(axis=1) / counts.sum(), counts.sum(axis=1))
    is_distinctive = np.take_along_axis(by_topic > even, best, axis=1)
    return np.where(is_distinctive, best, scores.argmax(axis=1, keepdims=True))
