"""From a step's documents to its topics' profiles: sample, runs, consensus, admission, fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.consensus import agreed, consensus, new_topics, stability
from topicdrift.evolution.discover.keywords import seeded, with_scarce_matches
from topicdrift.evolution.discover.profile_fit import KnownTopics, fit_profiles
from topicdrift.evolution.discover.replicates import replicate_topics
from topicdrift.evolution.discover.runs import ComparisonSample, fit_runs, loadings_of
from topicdrift.evolution.discover.second_search import second_search
from topicdrift.evolution.discover.starts import Start
from topicdrift.evolution.infer.inferencer import damped
from topicdrift.evolution.plan.sampling import draw_sample
from topicdrift.evolution.stored.keyword_topics import KeywordTopic
from topicdrift.evolution.tasks import Tasks
from topicdrift.matching.step import Prior
from topicdrift.runtime.seeds import generator
from topicdrift.runtime.tasks import release_freed
from topicdrift.static.cones.chance import has_topics


@dataclass(frozen=True)
class SearchSettings:
    """How topics are sought."""

    n_runs: int  # 0 only fits the known topics again
    n_topics: int | None  # as the user set it
    most_topics: int  # that the model may hold
    local_model: Any
    prior: Prior
    asked: Sequence[KeywordTopic] = ()


@dataclass(frozen=True)
class Discovered:
    """A file of `Profiles`, and the stability of the topics in it that were not known."""

    profiles: Path
    stability: np.ndarray
    asked: dict[int, KeywordTopic]  # the keyword topics, by id
    replicates: list[sparse.csr_matrix]  # each run's version of all topics


def discover_topics(
    shards: Sequence[Shard],
    n_words: int,
    known: KnownTopics | None,
    search: SearchSettings,
    tasks: Tasks,
) -> Discovered:
    """Find the topics of `shards`, beside the `known` ones, which keep their ids."""
    sample = draw_sample(shards, n_words, tasks)
    # An update's runs learn their number of topics, or a newborn one would find no place in them.
    n_topics = None if known else search.n_topics
    compared = ComparisonSample.of(sample, tasks.seed())
    # Vectors may show topics that the words do not, so with them there is nothing to test.
    hidden = shards[0].vectors_path is not None
    if search.n_runs and not hidden:
        hidden = has_topics(compared.passages, generator(tasks.seed("chance")))
    how = Start(n_topics, search.local_model, hidden)
    deciding = runs = fit_runs(sample, search.n_runs, how, tasks)
    release_freed()
    if known and not runs:
        start, n_on_trial = known.counts.astype(np.float32), 0
    else:
        found = consensus(runs, compared, n_topics, search.prior, hidden and not known)
        if second := second_search(sample, compared, found, runs, how, tasks):
            deciding, runs = [second.whole], second.runs
            found = consensus(deciding, compared, n_topics, search.prior)
        start, n_on_trial = _extended(known, found, compared, search) if known else (found, 0)
    drawn = sample.read(sample.n_passages, generator(tasks.seed("profiles")))
    passages, vectors = damped(drawn.counts), drawn.vectors
    del drawn

    n_known, asked = (known.n_topics, dict(known.asked)) if known else (0, {})
    names, by_wording = {topic.name for topic in asked.values()}, np.zeros(0)
    if sought := [topic for topic in search.asked if topic.name not in names]:
        passages, vectors = with_scarce_matches(passages, vectors, sought, shards, tasks)
        seeds = seeded(start, n_known, sought, passages, vectors, compared, n_topics)
        asked |= dict(enumerate(seeds.present, n_known))
        n_on_trial -= int((seeds.taken >= start.shape[1] - 1 - n_on_trial).sum())
        start, by_wording = seeds.start, seeds.agreement

    # A part of a known topic may lose its passages to it, and be left with the words that no topic
    # has seen. Those are only in recent documents, so it would pass for newborn.
    first_on_trial = start.shape[1] - 1 - n_on_trial
    while True:
        release_freed()
        profiles = fit_profiles(passages, vectors, start, known, asked, tasks)
        loadings = loadings_of(shares := compared.shares(profiles.table()))
        if (
            len(loadings) == first_on_trial
            or (stays := agreed(loadings[first_on_trial:], deciding)).all()
        ):
            break
        start = np.delete(start, first_on_trial + np.flatnonzero(~stays), axis=1)
    stable = stability(loadings[n_known:], runs) if runs else np.full(len(by_wording), np.nan)
    # The runs know no keywords, so a topic that they lack is as stable as its passages agree.
    stable[: len(by_wording)] = np.maximum(stable[: len(by_wording)], by_wording.round(3))
    replicates = replicate_topics(shares, loadings, runs, asked)
    return Discovered(profiles.write(tasks.directory / "profiles.npz"), stable, asked, replicates)


def _extended(
    known: KnownTopics, found: np.ndarray, compared: ComparisonSample, search: SearchSettings
) -> tuple[np.ndarray, int]:
    """Return the known topics and the runs' new ones, and how many at the end are not newborn."""
    start = known.counts.astype(np.float32)
    # Dormant topics count too, as they would in one fit of everything.
    room = 0 if search.n_topics else found.shape[1] - start.shape[1]
    newborn, others = new_topics(found, start, compared, room)
    new = np.append(newborn, others)[: search.most_topics - known.n_topics]
    return np.hstack([start[:, :-1], found[:, new], start[:, -1:]]), len(new[len(newborn) :])
