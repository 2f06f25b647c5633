"""The counts behind presence: their arithmetic, a topic's usual rate, and what is too thin."""

from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.evolution.counted import evidence_of
from topicdrift.evolution.stored.evidence import Evidence, usual_rates

seeds, sizes = st.integers(0, 2**32 - 1), st.integers(1, 6)


def drawn(rng, n_rows, n_topics):
    return Evidence(*rng.integers(0, 50, (len(fields(Evidence)), n_rows, n_topics)))


@given(seeds, sizes, sizes)
def test_summing_equals_a_loop_over_the_rows(seed, n_rows, n_sums):
    rng = np.random.default_rng(seed)
    evidence, into = drawn(rng, n_rows, 3), rng.integers(n_sums, size=n_rows)
    for name, sums in vars(evidence.summed(into, n_sums)).items():
        expected = [getattr(evidence, name)[into == row].sum(axis=0) for row in range(n_sums)]
        assert np.array_equal(sums, expected)


@given(seeds, sizes, sizes, st.integers(0, 2))
def test_a_later_topic_has_read_nothing_of_earlier_rows(seed, n_earlier, n_later, n_new):
    rng = np.random.default_rng(seed)
    earlier, later = drawn(rng, n_earlier, 3), drawn(rng, n_later, 3 + n_new)
    joined = earlier.followed_by(later)
    for name, values in vars(joined.rows(slice(n_earlier))).items():
        assert np.array_equal(values[:, :3], getattr(earlier, name))
        assert not values[:, 3:].any()
    for name, values in vars(joined.rows(slice(n_earlier, None))).items():
        assert np.array_equal(values, getattr(later, name))


def test_the_usual_rate_is_that_of_the_rows_which_have_the_topic():
    evidence = evidence_of([[100, 0]] * 8 + [[100, 100]] * 2, 1000)
    assert usual_rates(evidence.hits, evidence.exposure) == pytest.approx([0.1, 0.1], rel=0.1)


def test_a_lucky_thin_row_hardly_moves_the_usual_rate():
    evidence = evidence_of([[20], [20], [2]], [1000, 1000, 2])
    assert usual_rates(evidence.hits, evidence.exposure) == pytest.approx([0.02], rel=0.1)


@pytest.mark.parametrize("exposure", [0, 500])
def test_a_topic_without_hits_has_a_rate_that_can_be_divided_by(exposure):
    evidence = evidence_of([[0], [0]], exposure)
    assert 0 < usual_rates(evidence.hits, evidence.exposure)[0] < 1


def test_a_row_is_too_thin_if_few_hits_are_expected_and_few_are_found():
    evidence = evidence_of([[0, 0], [0, 0], [0, 0], [9, 9], [0, 0]], [1000, 100, 10, 10, 0])
    common, rare = evidence.too_thin(np.array([0.1, 0.01])).T.tolist()
    assert common == [False, False, True, False, True]
    assert rare == [False, True, True, False, True]


def test_thin_periods_tell_together_inside_a_spell_of_absence():
    exposure = np.array([[10, 10, 10, 1, 10, 10, 10, 10, 10, 10]], float).T.repeat(2, axis=1)
    active = np.zeros((10, 2), bool)
    active[7] = True
    evidence, usual = Evidence(*np.zeros((6, 10, 2)), exposure), np.array([0.1, 0.01])
    assert evidence.too_thin(usual).all()
    marks = evidence.long_absent(usual, active)
    assert np.flatnonzero(marks[:, 0]).tolist() == [0, 1, 2, 4, 5]
    assert not marks[:, 1].any()
