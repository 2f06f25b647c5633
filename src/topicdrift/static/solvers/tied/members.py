"""The tasks of a tied fit. Each takes some whole shards, and changes none of its arguments.

A shard's table has rows for its own words alone, and lasts for one sweep. Between sweeps its counts
are sparse, so many small shards take no more room than their tokens.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from topicdrift.static.kernels import dense, tying
from topicdrift.static.kernels.priors import document_histogram
from topicdrift.static.kernels.tallies import Tally, tally
from topicdrift.static.solvers.shards import Shard, one_prior
from topicdrift.static.solvers.tied.shared import Prior
from topicdrift.static.solvers.tied.strengths import HeldOut


class State(NamedTuple):
    """What a sweep changes in a shard."""

    topics: np.ndarray  # [token]
    tally: Tally
    votes: np.ndarray  # [entry of the tally] what the shared topics count of it, float32
    sizes: np.ndarray  # [padded topics] tokens
    turnouts: np.ndarray  # [padded topics] votes


class Member(NamedTuple):
    """One shard."""

    number: int
    vocabulary: np.ndarray  # [row] the words that it uses
    rows: np.ndarray  # [token]
    starts: np.ndarray
    state: State

    @property
    def words(self) -> np.ndarray:
        """The word of each entry of its tally."""
        return self.vocabulary.take(self.state.tally.rows)


class Survey(NamedTuple):
    """What the priors are learned from."""

    by_document: np.ndarray  # the histogram of the documents' counts
    held_out: HeldOut
    log_likelihood: float  # of the words, given their topics and the prior


def enrol(number: int, shard: Shard, n_words: int, n_topics: int) -> Member:
    """Take a shard from plain LDA, in which every token has a vote."""
    vocabulary = np.unique(shard.words)
    row_of = np.empty(n_words, np.int32)
    row_of[vocabulary] = np.arange(len(vocabulary))
    rows, width = row_of[shard.words], dense.padded(n_topics)
    counts = tally(rows, shard.topics, np.empty((len(vocabulary), width), np.int32))
    state = _state(shard.topics, counts, counts.counts.astype(np.float32), width)
    return Member(number, vocabulary, rows, shard.starts, state)


def sweep_members(
    members: list[Member], prior: Prior, alpha: np.ndarray, seed: int, averaged: bool
) -> tuple[list[State], np.ndarray | None]:
    """Sweep each shard once. Also return the sum of their conditionals, if it is `averaged`."""
    expected = np.zeros(prior.weights.shape, np.float32) if averaged else None
    most_rows = max(len(member.vocabulary) for member in members)
    scratch = dense.aligned_zeros((most_rows, len(prior.masses)), np.float32)
    states = [_swept(member, prior, alpha, seed, scratch, expected) for member in members]
    return states, expected


def fill_table(member: Member, prior: Prior, table: np.ndarray) -> np.ndarray:
    """Fill the shard's table with its counts plus its prior, and return the topics' totals."""
    state = member.state
    if prior.drawn:
        withheld, least, masses = np.zeros_like(state.votes), 0.0, prior.masses
        scale = prior.strengths / masses
    else:
        # Its own votes would come back to it, and hold each rare word in the topic where it is.
        withheld, least = state.votes, prior.beta
        masses = np.maximum(prior.masses - state.turnouts, prior.beta * len(prior.weights))
        # The others' votes leave the shared topic in doubt. This Dirichlet has the variance of both
        # that doubt and the strength, and at a great strength it is the others' counts, as in LDA.
        scale = prior.strengths / (prior.strengths + masses + 1)
    shared = prior.weights, least, scale.astype(np.float32)
    tying.lay_out(table, member.vocabulary, *state.tally, withheld, *shared)
    return np.asarray(scale * masses + state.sizes)


def _swept(
    member: Member,
    prior: Prior,
    alpha: np.ndarray,
    seed: int,
    scratch: np.ndarray,
    expected: np.ndarray | None,
) -> State:
    if len(member.rows) == 0:
        return member.state
    table, topics = scratch[: len(member.vocabulary)], member.state.topics.copy()
    totals, random = fill_table(member, prior, table), dense.random_state(seed + member.number)
    own = None if expected is None else dense.aligned_zeros(table.shape, np.float32)
    chain = member.rows, member.starts, topics, table, totals, 0.0
    dense.sweep_expected(*chain, *one_prior(alpha, member.starts), random, own, None)
    if expected is not None and own is not None:
        tying.add_rows(expected, member.vocabulary, own)
    counts = tally(member.rows, topics, table.view(np.int32))
    # A word that has just entered a topic will have a vote there, which a fitted prior lacks.
    least = 0.0 if prior.drawn else prior.beta + 1
    shared = prior.weights, least, prior.strengths / prior.masses
    votes = tying.cast_votes(member.vocabulary, *counts, *shared, prior.drawn, random)
    return _state(topics, counts, votes, table.shape[1])


def _state(topics: np.ndarray, counts: Tally, votes: np.ndarray, width: int) -> State:
    sizes, turnouts = (
        np.bincount(counts.topics, weights, width).astype(np.float64)
        for weights in (counts.counts, votes)
    )
    return State(topics, counts, votes, sizes, turnouts)


def survey_members(members: list[Member], prior: Prior, n_topics: int) -> Survey:
    """Summarise the shards, given the prior that is fitted to their present votes."""
    held_out, by_document, log_likelihood = HeldOut.empty(n_topics), [], 0.0
    for member in members:
        state = member.state
        rows, topics, counts = state.tally
        weights = prior.weights[member.words, topics].astype(np.float64)
        entry_of = np.empty((len(member.vocabulary), n_topics), np.int32)
        entry_of[rows, topics] = np.arange(len(rows))
        tokens = entry_of[member.rows, state.topics], member.starts
        entries = topics, counts, state.votes, np.maximum(weights - state.votes, prior.beta)
        totals = state.sizes, state.turnouts / np.maximum(state.sizes, 1), prior.masses
        tying.hold_out(*tokens, *entries, *totals, *held_out)
        by_document.append(document_histogram(state.topics, member.starts, n_topics))
        own = weights * (prior.strengths / prior.masses)[topics]
        log_likelihood += _log_rising(own, counts) - _log_rising(prior.strengths, state.sizes)
    return Survey(np.concatenate(by_document), held_out, log_likelihood)


def _log_rising(priors: np.ndarray, counts: np.ndarray) -> float:
    return float((gammaln(priors + counts) - gammaln(priors)).sum())
