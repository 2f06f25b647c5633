"""The range of a switch's date, against a search of all ranges."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.evolution.activity.hidden_chain import Posterior
from topicdrift.evolution.activity.switches import find_switches


def range_of(chance, row):
    """The range of one birth in `row`, whose chance in each row is given."""
    appears = np.array(chance, float)[:, None]
    active = np.arange(len(chance))[:, None] >= row
    found = Posterior(1.0 * active, appears, 0 * appears)
    switches = find_switches(active, found, np.array([0, len(chance)]), np.zeros(len(chance), bool))
    return switches.earliest.item(), switches.latest.item()


def test_a_doubtful_later_return_does_not_widen_a_sure_birth():
    assert range_of([0, 0, 0.98, 0.01, 0, 0, 0, 0.3, 0], 2) == (2, 2)


@given(st.integers(0, 2**32 - 1), st.integers(2, 15))
def test_the_range_is_the_shortest_about_the_date_that_holds_the_mass(seed, n_rows):
    rng = np.random.default_rng(seed)
    chance = np.append(0, rng.dirichlet(np.full(n_rows - 1, 0.3)))
    row = rng.integers(1, n_rows)
    widths = [
        last - first
        for first in range(1, row + 1)
        for last in range(row, n_rows)
        if chance[first : last + 1].sum() >= 0.95
    ]
    first, last = range_of(chance, row)
    assert first <= row <= last
    assert chance[first : last + 1].sum() >= 0.95
    assert last - first == min(widths)
