"""The two-state chain against a search of all paths, and the evidence that it weighs."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from topicdrift.evolution.activity.hit_rates import chance_rates, presence_odds, usual_rates
from topicdrift.evolution.activity.signatures import Signatures

from topicdrift.evolution.activity.present_or_absent import viterbi
from topicdrift.evolution.activity.tuning import ACTIVITY

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(1, 7))
def test_viterbi_finds_the_best_of_all_paths(seed, n_periods):
    rng = np.random.default_rng(seed)
    position, series = np.nonzero(rng.random((n_periods, 2)) < [2, 0.6])
    odds, before = rng.normal(0, 4, (len(position), 1)), rng.normal(0, 5, (2, 1))
    active, _ = viterbi(odds, position, series, before)
    for own in np.unique(series):
        evidence = np.concatenate([before[own], odds[series == own, 0]])
        paths = np.array(list(product([0, 1], repeat=len(evidence))))
        scores = paths @ evidence - ACTIVITY.switch * np.abs(np.diff(paths)).sum(axis=1)
        assert (active[series == own, 0] == paths[scores.argmax(), 1:]).all()


def odds_of(hits, exposure, fidelity=1.0):
    usual = usual_rates(hits, exposure)
    return presence_odds(hits, exposure, usual, chance_rates(usual, fidelity))


def test_silence_counts_by_the_size_of_the_period():
    hits, exposure = np.array([[50.0], [0], [0], [0]]), np.array([1000.0, 1000, 10, 0])
    odds = odds_of(hits, exposure)[:, 0]
    assert odds[0] > 2 * ACTIVITY.switch
    assert odds[1] < -ACTIVITY.switch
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
