"""The smoothing, the two-state chain and the choice of topics, against plain twins."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicdrift.evolution.activity.presence import (
    SWITCH,
    chance_rates,
    follow,
    presence_odds,
    usual_rates,
)
from topicdrift.evolution.activity.signatures import Signatures
from topicdrift.evolution.matrices import column_sums, write_matrix
from topicdrift.evolution.refine.drift import learn_smoothing, probe
from topicdrift.evolution.refine.selection import select_topics
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import Neighbours, Tally
from topicdrift.static.kernels.chain import Chain, flat_table

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(1, 7))
def test_weights_are_those_of_a_filter_run_each_way(seed, n_periods):
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.integers(0, 4, n_periods)).astype(float)
    masses = rng.integers(0, 3, (n_periods, 1)) * 1000.0
    smoothing = Smoothing(stiffness=1500, lasting=0.1)

    def filtered(order):
        """Each period's weight on arriving at the last of `order`."""
        weights = np.zeros(n_periods)
        for last, now in zip([order[0], *order], order, strict=False):
            if masses[now, 0]:
                held = weights @ masses[:, 0]
                weights /= 1 + abs(times[now] - times[last]) * held / 1500
            weights[now] = 1
        return weights

    for at in range(n_periods):
        fading = np.maximum(filtered(range(at + 1)), filtered(range(n_periods - 1, at - 1, -1)))
        weights = smoothing.weights(*smoothing.retention(times, masses), at)
        assert np.allclose(weights[:, 0], 0.1 + 0.9 * fading)


def test_a_sleeping_topic_forgets_nothing():
    masses = np.array([[5000.0], [0], [0], [0]])
    smoothing = Smoothing(stiffness=1000)
    assert smoothing.weights(*smoothing.retention(np.arange(4.0), masses), 3)[0] == 1


@given(seeds, st.integers(1, 7))
def test_follow_finds_the_best_of_all_paths(seed, n_periods):
    rng = np.random.default_rng(seed)
    period, series = np.nonzero(rng.random((n_periods, 2)) < [2, 0.6])
    odds, before = rng.normal(0, 4, (len(period), 1)), rng.normal(0, 5, (2, 1))
    active, _ = follow(odds, period, series, before)
    for own in np.unique(series):
        evidence = np.concatenate([before[own], odds[series == own, 0]])
        paths = np.array(list(product([0, 1], repeat=len(evidence))))
        scores = paths @ evidence - SWITCH * np.abs(np.diff(paths)).sum(axis=1)
        assert (active[series == own, 0] == paths[scores.argmax(), 1:]).all()


def odds_of(hits, exposure, fidelity=1.0):
    usual = usual_rates(hits, exposure)
    return presence_odds(hits, exposure, usual, chance_rates(usual, fidelity))


def test_silence_counts_by_the_size_of_the_period():
    hits, exposure = np.array([[50.0], [0], [0], [0]]), np.array([1000.0, 1000, 10, 0])
    odds = odds_of(hits, exposure)[:, 0]
    assert odds[0] > 2 * SWITCH
    assert odds[1] < -SWITCH
    assert -1 < odds[2] < 0
    assert odds[3] == pytest.approx(0, abs=1e-9)


def test_a_topic_that_merely_grows_is_present_unless_its_signature_is_missing():
    hits = np.column_stack([[15, 15, 15, 300], np.full((4, 9), 40)]).astype(float)
    exposure = np.full(4, 1000.0)
    assert (odds_of(hits, exposure) > 0).all()
    fidelity = np.ones(hits.shape)
    fidelity[:3, 0] = 0.3
    assert (odds_of(hits, exposure, fidelity)[:, 0] > 0).tolist() == [False, False, False, True]


def test_a_signature_is_judged_by_its_own_words():
    # Topic 0 shares word 1 with topic 1, and has word 0 to itself.
    signatures = Signatures.of(sparse.csr_matrix([[500.0, 500, 0], [0, 4500, 500]]))
    masses = np.array([1000, 5000])
    assert signatures.fidelity(np.array([500, 5000, 500]), masses) == pytest.approx([1, 1])
    assert signatures.fidelity(np.array([0, 5500, 500]), masses)[0] < 0.02
    assert signatures.novelty(np.array([500, 500, 0]))[0] == pytest.approx(1)
    assert signatures.novelty(np.zeros(3)) == pytest.approx([0, 0])


def learned(tmp_path, drifting):
    rng = np.random.default_rng(0)
    tallies, probes = [], []
    logits = rng.normal(0, 1, 300)
    for at in range(6):
        logits = logits + drifting * rng.normal(0, 0.5, 300)
        words = rng.choice(300, 6000, p=np.exp(logits) / np.exp(logits).sum()).astype(np.int32)
        chain = Chain.over(words, np.arange(0, 6001, 20), np.ones((1, 1)), None, 0)
        counts = chain.counts(flat_table(300, 1), 1)
        write_matrix(tmp_path / f"{at}.npz", counts)
        tallies.append(Tally(tmp_path / f"{at}.npz", column_sums(counts), at))
        probes.append(probe(chain, np.arange(300), 3000, rng))
    return learn_smoothing(Neighbours(tallies, None, Smoothing(), 300), probes)


def test_the_learned_smoothing_tells_drift_from_stillness(tmp_path):
    assert learned(tmp_path, drifting=True).stiffness < 3000
    assert learned(tmp_path, drifting=False).stiffness > 30_000


@pytest.fixture
def five_topics():
    """Three sound topics, a twin of topic 0, and a diffuse one."""
    rows = np.zeros((5, 40), np.float32)
    for topic, (first, count) in enumerate([(0, 90), (10, 80), (20, 70), (0, 30), (30, 40)]):
        rows[topic, first : first + 10] = count
    return sparse.csr_matrix(rows.T), rows.sum(axis=1) * [0.3, 0.3, 0.3, 0.3, 0.05]


@pytest.mark.parametrize(
    ("replicated", "n_known", "least", "most", "names"),
    [
        (False, 0, 1, 99, [0, 1, 2, 0, -1]),
        (True, 0, 1, 99, [0, 1, 2, 0, 3]),
        (False, 0, 5, 5, [0, 1, 2, 3, 4]),
        (True, 0, 2, 2, [0, 1, -1, 0, -1]),
        (False, 4, 1, 99, [0, 1, 2, 3, -1]),
    ],
)
def test_twins_merge_and_junk_goes(five_topics, replicated, n_known, least, most, names):
    chosen = select_topics(*five_topics, np.full(5, replicated), 20, n_known, least, most)
    assert chosen.tolist() == names
