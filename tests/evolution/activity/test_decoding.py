"""States against a search of all paths, and events from probabilities written out by hand."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.evolution.activity.decoding import Presence, decode, switches
from topicdrift.evolution.activity.tuning import ACTIVITY


def events_of(present):
    present, starts = np.array(present, float)[:, None], np.array([0, len(present)])
    active = decode(present, present >= 0, np.full(present.shape, -1), starts)
    return switches(active, Presence(*[present] * 3), starts, np.zeros(len(present), bool))


@given(st.integers(0, 2**32 - 1), st.integers(1, 7))
def test_the_states_are_the_best_that_keep_what_is_given_and_appear_only_where_they_may(seed, n):
    rng = np.random.default_rng(seed)
    present, may = rng.random(n), rng.random(n) < 0.7
    fixed = np.where(np.arange(n) < rng.integers(n), rng.integers(2, size=n), -1)

    def gain(path):
        steps = np.diff(np.array(path, int), prepend=path[0])
        barred = ((fixed >= 0) & (path != fixed)) | ((steps > 0) & ~may & (fixed < 0))
        return (
            -np.inf if barred.any() else (present - 0.5) @ path - ACTIVITY.charge * abs(steps).sum()
        )

    found = decode(present[:, None], may[:, None], fixed[:, None], np.array([0, n]))[:, 0]
    assert gain(found) == pytest.approx(max(gain(np.array(p)) for p in product([0, 1], repeat=n)))


def test_a_slow_change_is_as_sure_as_a_sudden_one_and_has_a_wider_range():
    (sudden,) = events_of([0] * 6 + [1] * 6)
    (slow,) = events_of([0, 0, 0.02, 0.25, 0.3, 0.45, 0.6, 0.7, 0.75, 0.98, 1, 1])
    assert (sudden.earliest, sudden.row, sudden.latest, sudden.confidence) == (6, 6, 6, 1)
    assert (slow.earliest, slow.row, slow.latest, slow.confidence) == (3, 6, 9, 1)


def test_a_doubtful_change_may_have_an_exact_date():
    (event,) = events_of([1, 1, 1, 0.3, 0.3, 0.3])
    assert (event.appears, event.earliest, event.latest) == (False, 3, 3)
    assert event.confidence == pytest.approx(0.7)


def test_a_waver_about_even_odds_is_no_event():
    assert not events_of([0.9, 0.55, 0.45, 0.55, 0.45, 0.9])


def test_no_event_spans_two_series_or_lies_in_a_closed_row():
    active = np.array([[0, 1, 1, 0, 0, 1, 0]], bool).T
    closed = np.isin(np.arange(7), [0, 1])
    found = switches(active, Presence(*[1.0 * active] * 3), np.array([0, 3, 7]), closed)
    assert [(e.before, e.row, e.end) for e in found] == [(3, 5, 6), (5, 6, 7)]
