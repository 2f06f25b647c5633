"""Each step of a tied fit, against an exact result or a plain twin."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import betaln, digamma, gammaln, poch, roots_jacobi, softmax
from scipy.stats import dirichlet_multinomial

from topicdrift.static.kernels import dense, tying
from topicdrift.static.solvers.shards import Shard
from topicdrift.static.solvers.tied.fitting import _votes
from topicdrift.static.solvers.tied.members import enrol, fill_table, survey_members, sweep_members
from topicdrift.static.solvers.tied.shared import SharedTopics
from topicdrift.static.solvers.tied.strengths import TIED, HeldOut

N_WORDS, N_TOPICS, BETA = 4, 2, 0.3
STRENGTHS, ALPHA = np.array([1.5, 20.0]), np.array([0.6, 1.1])
# Shards of documents of (word, topic).
tokens = st.tuples(st.integers(0, N_WORDS - 1), st.integers(0, N_TOPICS - 1))
corpora = st.lists(
    st.lists(st.lists(tokens, max_size=8), min_size=1, max_size=4), min_size=1, max_size=3
)
few = settings(max_examples=20)


def enrolled(corpus, n_words=N_WORDS):
    members = []
    for number, documents in enumerate(corpus):
        words, topics = np.array([token for own in documents for token in own]).reshape(-1, 2).T
        starts = np.cumsum([0, *map(len, documents)])
        shard = Shard(words.astype(np.int32), starts, topics.astype(np.uint16))
        members.append(enrol(number, shard, n_words, N_TOPICS))
    return members


def shared_by(members, strengths=STRENGTHS, n_words=N_WORDS):
    return SharedTopics(_votes([members], n_words, N_TOPICS), strengths, BETA)


def swept(members, prior, seed):
    states, _ = sweep_members(members, prior, ALPHA, seed, False)
    return [member._replace(state=state) for member, state in zip(members, states, strict=True)]


def table_of(words, topics, values=1, n_words=N_WORDS):
    table = np.zeros((n_words, N_TOPICS))
    np.add.at(table, (words, topics), values)
    return table


def counts_of(member, part=slice(None)):
    return table_of(member.vocabulary[member.rows[part]], member.state.topics[part])


def votes_of(member):
    return table_of(member.words, member.state.tally.topics, member.state.votes)


def posterior(words, strengths):
    """Enumerate two shards of one document over two words, with the shared topics integrated out.

    The likelihood is a polynomial in a shared topic's first probability, so quadrature is exact.
    """
    nodes, weights = roots_jacobi(8, BETA - 1, BETA - 1)
    shared = np.array([1 + nodes, 1 - nodes]) / 2
    logs = []
    for topics in product(range(N_TOPICS), repeat=words.size):
        pairs = zip(words, np.reshape(topics, words.shape), strict=True)
        counts = np.array([table_of(*pair, n_words=2) for pair in pairs])  # [shard, word, topic]
        logs.append(gammaln(counts.sum(axis=1) + ALPHA).sum())
        for own, strength in zip(counts.transpose(2, 0, 1), strengths, strict=True):
            likelihood = poch(strength * shared, own[:, :, None]).prod(axis=(0, 1))
            logs[-1] += np.log(weights @ likelihood / poch(strength, own.sum(axis=1)).prod())
    return softmax(logs)


@pytest.mark.slow
def test_the_hierarchical_chain_visits_the_exact_posterior():
    words, strengths, n_sweeps = np.array([[0, 0], [0, 1]]), np.array([0.5, 2.0]), 5000
    members = enrolled([[[(word, 0) for word in own]] for own in words], 2)
    rng, visits = np.random.default_rng(0), np.zeros((N_TOPICS,) * words.size)
    for sweep in range(n_sweeps):
        members = swept(members, shared_by(members, strengths, 2).drawn(rng), 2 * sweep)
        visits[tuple(np.concatenate([member.state.topics for member in members]))] += 1

    def distance(strengths):
        return np.abs(visits.ravel() / n_sweeps - posterior(words, strengths)).sum() / 2

    assert distance(strengths) < 0.035
    # It can tell the truth from plain LDA, and from shards with unrelated topics.
    assert min(distance([1e6, 1e6]), distance([1e-6, 1e-6])) > 0.07


def test_drawn_votes_follow_the_unsigned_stirling_numbers():
    n_draws, prior = 40_000, 1.7
    zeros = np.zeros(n_draws, np.int32)
    entries = zeros[:1], zeros, zeros.astype(np.uint16), zeros + 4
    shared = np.ones((1, 1), np.float32), 0.0, np.array([prior])
    votes = tying.cast_votes(*entries, *shared, True, dense.random_state(0))
    wanted = np.array([0, 6, 11, 6, 1]) * prior ** np.arange(5) / poch(prior, 4)
    np.testing.assert_allclose(np.bincount(votes.astype(int)) / n_draws, wanted, atol=0.008)


@few
@given(corpora, st.booleans())
def test_a_sweep_keeps_every_token_and_leaves_its_arguments_alone(corpus, drawn):
    members = enrolled(corpus)
    before, shared = [counts_of(member) for member in members], shared_by(members)
    prior = shared.drawn(np.random.default_rng(0)) if drawn else shared.fitted()
    for old, new, counts in zip(members, swept(members, prior, 0), before, strict=True):
        np.testing.assert_array_equal(counts_of(old), counts)
        _, topics, tallied = new.state.tally
        np.testing.assert_array_equal(table_of(new.words, topics, tallied), counts_of(new))
        np.testing.assert_array_equal(new.state.sizes[:N_TOPICS], counts_of(new).sum(axis=0))
        assert ((new.state.votes >= 1) & (new.state.votes <= tallied)).all()


@few
@given(corpora)
def test_dcm_votes_are_the_numerator_of_minkas_fixed_point(corpus):
    members = enrolled(corpus)
    votes = sum(map(votes_of, members))
    prior = STRENGTHS * (np.maximum(votes, 1) + BETA) / (votes + BETA).sum(axis=0)
    for member in swept(members, shared_by(members).fitted(), 0):
        wanted = prior * (digamma(prior + counts_of(member)) - digamma(prior))
        np.testing.assert_allclose(votes_of(member), wanted, rtol=1e-5)


def test_dcm_votes_settle_at_the_likeliest_shared_topic():
    counts = np.array([[9, 1, 0, 0], [2, 2, 3, 0], [1, 0, 12, 0]])
    members = enrolled([[[(word, 0) for word in np.repeat(range(4), own)]] for own in counts])
    for _ in range(40):  # Only the first topic can be drawn, so the counts stay.
        states, _ = sweep_members(members, shared_by(members).fitted(), np.array([1, 0]), 0, False)
        members = [own._replace(state=state) for own, state in zip(members, states, strict=True)]

    def loss(logits):
        mean = softmax(logits)
        each = dirichlet_multinomial.logpmf(counts, STRENGTHS[0] * mean, counts.sum(axis=1))
        return -each.sum() - BETA * np.log(mean).sum()

    prior = shared_by(members).fitted()
    wanted = softmax(minimize(loss, np.zeros(N_WORDS)).x)
    np.testing.assert_allclose(prior.weights[:, 0] / prior.masses[0], wanted, rtol=1e-4)


@few
@given(corpora)
def test_a_dcm_shard_is_swept_under_the_others_votes(corpus):
    members = enrolled(corpus)
    members = swept(members, shared_by(members).fitted(), 0)
    member, others = members[0], BETA + sum(map(votes_of, members[1:]), np.zeros((N_WORDS, 1)))
    # A word's probability varies with the shared topic, and with the shard's own around it.
    mass = others.sum(axis=0)
    variance = 1 / (mass + 1) + mass / (mass + 1) / (STRENGTHS + 1)
    for strengths, prior in ((STRENGTHS, (1 / variance - 1) * others / mass), ([TIED] * 2, others)):
        table = dense.aligned_zeros((len(member.vocabulary), dense.padded(N_TOPICS)), np.float32)
        totals = fill_table(member, shared_by(members, np.array(strengths)).fitted(), table)
        wanted = counts_of(member) + prior
        np.testing.assert_allclose(table[:, :N_TOPICS], wanted[member.vocabulary], rtol=1e-4)
        np.testing.assert_allclose(totals[:N_TOPICS], wanted.sum(axis=0), rtol=1e-5)


def held_out_gain(members, strength):
    """Take each document out, and score its tokens under its shard's and the shared topics."""
    weights, gain = BETA + sum(map(votes_of, members)), np.zeros(N_TOPICS)
    for member in members:
        counts, votes = counts_of(member), votes_of(member)
        for begin, end in zip(member.starts[:-1], member.starts[1:], strict=True):
            held = counts_of(member, slice(begin, end))
            left = counts - held
            kept = (left > 0) * (1 + (votes - 1) * (left - 1) / np.maximum(counts - 1, 1))
            lost = held.sum(axis=0) * votes.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
            shared = np.minimum((weights - votes + kept) / (weights.sum(axis=0) - lost), 1)
            own = (left + strength * shared) / (left.sum(axis=0) + strength)
            gain += (held * np.log(own / shared)).sum(axis=0)
    return gain


@few
@given(corpora)
def test_the_survey_agrees_with_leaving_each_document_out(corpus):
    members = enrolled(corpus)
    members = swept(members, shared_by(members).fitted(), 0)
    prior, candidates = shared_by(members).fitted(), np.array([0.3, 5.0, 1000.0])
    survey = survey_members(members, prior, N_TOPICS)
    wanted = np.transpose([held_out_gain(members, strength) for strength in candidates])
    # A logarithm bends between the nodes, by at most this much for a token.
    bending = 0.25**2 / 8 * sum(len(member.rows) for member in members)
    np.testing.assert_allclose(survey.held_out.gains(candidates), wanted, atol=bending + 1e-9)
    np.testing.assert_allclose(survey.held_out.gains(candidates)[:, 2], wanted[:, 2], atol=1e-5)

    own = STRENGTHS * (prior.weights / prior.masses)[:, :N_TOPICS]
    evidence = sum(
        np.log(poch(own, counts)).sum() - np.log(poch(STRENGTHS, counts.sum(axis=0))).sum()
        for counts in map(counts_of, members)
    )
    assert survey.log_likelihood == pytest.approx(evidence, abs=1e-6)


def test_a_topic_without_evidence_stays_tied():
    assert (HeldOut.empty(3).best_strengths() == TIED).all()


def test_beta_rises_to_the_likeliest_for_the_votes():
    votes = np.zeros((2, dense.padded(4)))
    votes[:, :4] = [[9, 0, 5, 1], [1, 7, 4, 12]]
    shared = SharedTopics(votes, np.ones(4), BETA)
    for _ in range(20):
        shared = replace(shared, beta=shared.likelier_beta())
    grid = np.linspace(0.1, 3, 2901)[:, None]
    evidence = (betaln(votes[0, :4] + grid, votes[1, :4] + grid) - betaln(grid, grid)).sum(axis=1)
    assert shared.beta == pytest.approx(grid[evidence.argmax(), 0], abs=2e-3)
