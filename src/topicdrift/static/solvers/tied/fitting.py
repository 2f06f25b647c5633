"""Fit hierarchical LDA (Newman, Asuncion, Smyth, Welling 2009) or DCM-LDA (Mimno, McCallum 2007).

The first half of the sweeps are plain LDA's, so that a topic is one subject in every shard. Then
the shards are swept apart under the shared topics, and vote on the next ones.
"""

from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import derive, generator
from topicdrift.runtime.tasks import Workers
from topicdrift.static.counts import margins, shard_bounds
from topicdrift.static.kernels import dense, priors
from topicdrift.static.kernels.tallies import add_entries
from topicdrift.static.solvers.gibbs import burn_in
from topicdrift.static.solvers.problem import Fit, Plan
from topicdrift.static.solvers.shards import PRIOR_STEPS, Shard
from topicdrift.static.solvers.tied.averages import Averages
from topicdrift.static.solvers.tied.members import (
    Member,
    Survey,
    enrol,
    survey_members,
    sweep_members,
)
from topicdrift.static.solvers.tied.shared import SharedTopics
from topicdrift.static.solvers.tied.strengths import TIED, HeldOut

# The strengths are also learned before this many first sweeps apart: they have far to fall.
_LOOSENING = 3

_Parts = list[list[Member]]  # each task's shards


@dataclass(frozen=True)
class TiedFit(Fit):
    """Its `word_topic` holds the shared topics' votes."""

    strengths: np.ndarray  # [topic]
    shard_sizes: np.ndarray  # [shard, topic] tokens
    shard_counts: sparse.csr_matrix | None  # [shard * topics + topic, word], for named shards


def fit_tied(
    counts: sparse.csr_matrix, places: np.ndarray | None, plan: Plan, workers: Workers
) -> TiedFit:
    """Fit with each document in the shard that `places` numbers, or else dealt at random."""
    lengths, frequencies = margins(counts)
    n_words, n_topics, alpha = counts.shape[1], len(plan.alpha), plan.alpha
    named = places is not None
    places = _dealt(lengths, plan) if places is None else places
    averages = Averages(plan, int(places.max()) + 1, n_words, named)
    n_together = min(plan.n_iter // 2, plan.n_iter - plan.n_averaged)

    with progress("Sampling", plan.n_iter) as advance:
        order = np.argsort(places, kind="stable")
        bounds = shard_bounds(lengths[order], len(plan.bounds))
        plain = replace(plan, method="dense", bounds=bounds)
        runs, trace = burn_in(counts[order], plain, n_together, workers, advance)
        parts = _parts(runs, np.bincount(places), n_words, plan)
        del runs
        shared = SharedTopics(_votes(parts, n_words, n_topics), np.full(n_topics, TIED), plan.beta)

        for sweep in range(n_together + 1, plan.n_iter + 1):
            if sweep <= n_together + _LOOSENING:
                strengths = _survey(parts, shared, workers).held_out.best_strengths()
                shared = replace(shared, strengths=strengths)
            shared = _sweep_apart(parts, shared, alpha, plan, sweep, averages, workers)
            if plan.traces(sweep):
                survey = _survey(parts, shared, workers)
                mixing = priors.log_evidence(survey.by_document, lengths, alpha, alpha.sum())
                trace.append(survey.log_likelihood + mixing)
                shared = replace(shared, strengths=survey.held_out.best_strengths())
                if plan.learns_at(sweep) and plan.learns_alpha:
                    alpha = priors.fit_alpha(survey.by_document, lengths, alpha, PRIOR_STEPS)
                if plan.learns_at(sweep) and plan.learns_beta:
                    shared = replace(shared, beta=shared.likelier_beta())
            advance()

    by_shard = shared.strengths, averages.sizes(), averages.counts()
    return TiedFit(averages.votes(frequencies), alpha, shared.beta, trace, *by_shard)


def _dealt(lengths: np.ndarray, plan: Plan) -> np.ndarray:
    """Runs of a sorted corpus would differ in wording, and leave little to the shared topics."""
    order = generator(plan.seed, "deal").permutation(len(lengths))
    places = np.empty(len(lengths), np.int64)
    for number, (begin, end) in enumerate(shard_bounds(lengths[order], len(plan.bounds))):
        places[order[begin:end]] = number
    return places


def _parts(runs: list[Shard], n_documents: np.ndarray, n_words: int, plan: Plan) -> _Parts:
    """Cut the burn-in's tokens into the shards, and pack those into tasks of about equal size."""
    words = np.concatenate([run.words for run in runs])
    topics = np.concatenate([run.topics for run in runs])
    starts = np.concatenate([[0], *(np.diff(run.starts) for run in runs)]).cumsum()
    members = []
    for number, (first, last) in enumerate(pairwise([0, *n_documents.cumsum()])):
        own = slice(starts[first], starts[last])
        shard = Shard(words[own], starts[first : last + 1] - starts[first], topics[own].copy())
        members.append(enrol(number, shard, n_words, len(plan.alpha)))
    sizes = np.array([len(member.rows) for member in members])
    return [members[begin:end] for begin, end in shard_bounds(sizes, len(plan.bounds))]


def _sweep_apart(
    parts: _Parts,
    shared: SharedTopics,
    alpha: np.ndarray,
    plan: Plan,
    sweep: int,
    averages: Averages,
    workers: Workers,
) -> SharedTopics:
    """Sweep every shard, whose state is replaced, and return the topics that they vote for."""
    if plan.method == "hierarchical":
        prior = shared.drawn(generator(plan.seed, "shared", sweep))
    else:
        prior = shared.fitted()
    wishes = prior, alpha, derive(plan.seed, "sweep", sweep), plan.averages(sweep)
    results = workers.map(sweep_members, [(part, *wishes) for part in parts])
    for at, (states, expected) in enumerate(results):
        parts[at] = [
            member._replace(state=state) for member, state in zip(parts[at], states, strict=True)
        ]
        if expected is not None:
            averages.add_conditionals(expected)
    votes = _votes(parts, len(shared.votes), len(alpha))
    if sweep in averages.kept:
        averages.keep(list(chain(*parts)), votes)
    return replace(shared, votes=votes)


def _votes(parts: _Parts, n_words: int, n_topics: int) -> np.ndarray:
    votes = np.zeros((n_words, dense.padded(n_topics)))
    for member in chain(*parts):
        add_entries(votes, member.words, member.state.tally.topics, member.state.votes)
    return votes


def _survey(parts: _Parts, shared: SharedTopics, workers: Workers) -> Survey:
    prior, n_topics = shared.fitted(), len(shared.strengths)
    by_document, held_out, log_likelihood = [], HeldOut.empty(n_topics), 0.0
    # A lone shard has none to differ from, and a low strength would only blur the shared topics.
    several = sum(len(member.rows) > 0 for member in chain(*parts)) > 1
    for found in workers.map(survey_members, [(part, prior, n_topics) for part in parts]):
        by_document.append(found.by_document)
        log_likelihood += found.log_likelihood
        if several:
            held_out = held_out.plus(found.held_out)
    return Survey(np.concatenate(by_document), held_out, log_likelihood)
