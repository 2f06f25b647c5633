"""Dating by wording, from counts that are written out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.evolution.counted import evidence_of
from topicdrift.evolution.activity.dating import dated_by_wording
from topicdrift.evolution.activity.hidden_chain import Posterior

ROWS = np.arange(20)
VAGUE = ((ROWS >= 6) & (ROWS <= 13)) / 8


def dated(active, chance, echoes, n_closed=0):
    active, chance, echoes = (np.asarray(own)[:, None] for own in (active, chance, echoes))
    evidence = evidence_of(active, 500, echoes=echoes)
    found = Posterior(1.0 * active, chance, chance)
    return dated_by_wording(active, found, evidence, n_closed > ROWS)[:, 0]


@pytest.mark.parametrize("guess", [7, 9, 12])
def test_a_slow_rise_or_fall_is_dated_where_its_wording_changes(guess):
    risen, echoes = guess <= ROWS, np.where(ROWS >= 9, 40, 4)
    assert (dated(risen, VAGUE, echoes) == (ROWS >= 9)).all()
    assert (dated(~risen, VAGUE, 44 - echoes) == (ROWS < 9)).all()


def test_a_sure_date_stays():
    assert (dated(ROWS >= 12, 1.0 * (ROWS == 12), 40 * (ROWS >= 9)) == (ROWS >= 12)).all()


@given(st.integers(0, 2**32 - 1), st.integers(0, 19))
def test_no_event_is_made_or_lost_and_closed_periods_stay(seed, n_closed):
    rng = np.random.default_rng(seed)
    active = np.cumsum(rng.random(20) < 0.2) % 2 == 1
    moved = dated(active, rng.random(20) / 10, rng.integers(50, size=20), n_closed)
    assert (moved[: max(n_closed, 1)] == active[: max(n_closed, 1)]).all()
    assert np.diff(moved).sum() == np.diff(active).sum()
