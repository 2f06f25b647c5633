"""Presence and absence, decided from counts that are written out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.evolution.counted import evidence_of
from topicdrift.evolution.activity.present_or_absent import decide_periods

seeds = st.integers(0, 2**32 - 1)


def states(hits, exposure=1000, mentions=None, echoes=None, closed=""):
    """One topic's states, as "#" and ".". A steady topic keeps it company."""
    steady = np.broadcast_to(exposure, len(hits)) // 5
    words = (np.column_stack([hits if own is None else own, steady]) for own in (mentions, echoes))
    evidence = evidence_of(np.column_stack([hits, steady]), exposure, *words)
    published = np.array([[mark == "#", True] for mark in closed], bool).reshape(-1, 2)
    return "".join(".#"[int(on)] for on in decide_periods(evidence, published).active[:, 0])


@pytest.mark.parametrize("life", ["....####", "####....", "###...###", "...###...", "######"])
@pytest.mark.parametrize("strays", [0, 2])
def test_plain_lives_are_read_through_a_few_strays(life, strays):
    assert states([100 if mark == "#" else strays for mark in life]) == life


def test_silence_counts_by_the_size_of_the_period():
    hits = [50, 50, 0, 0, 50, 50]
    assert states(hits) == "##..##"
    assert states(hits, [1000, 1000, 10, 0, 1000, 1000]) == "######"


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize(
    "hits", [[25] * 4 + [100] * 4, [100] * 4 + [25] * 4, [160, 110, 80, 55, 40, 28, 20, 14]]
)
def test_a_fourfold_change_or_a_slow_decline_is_no_event(hits, scale):
    assert states(scale * np.array(hits), scale * 1000) == "########"


def test_a_topic_with_few_documents_is_absent_only_if_its_wording_is_missing_too():
    hits = [3] * 4 + [100] * 4
    assert states(hits, echoes=[3] * 4 + [150] * 4) == "....####"
    assert states(hits, echoes=[150] * 8) == "########"


def test_a_topic_is_not_born_before_its_name_occurs():
    hits = [0] * 4 + [60] * 4
    assert states(hits, mentions=[0] * 6 + [90] * 2) == "......##"


def test_a_closed_period_keeps_its_state_whatever_the_counts_now_say():
    assert states([100] * 6, closed="#..#").startswith("#..#")
    assert states([0, 0, 0, 100, 100], closed="###") == "#####"


def test_a_new_topic_is_born_only_if_the_closed_periods_lack_it():
    assert states([0, 0, 0, 100], closed="...") == "...#"
    assert states([100, 100, 100, 100], closed="...") == "####"


def test_a_topic_found_late_brings_no_event_to_closed_periods():
    assert states([0, 0, 100, 100, 100], closed="....") == "#####"


@given(seeds, st.integers(1, 8), st.integers(1, 4), st.data())
def test_whatever_the_counts_closed_states_stay_and_nothing_is_empty(
    seed, n_periods, n_topics, data
):
    rng, shape = np.random.default_rng(seed), (n_periods, n_topics)
    exposure = rng.choice([0, 3, 50, 5000], n_periods)
    hits, mentions = rng.binomial(exposure[:, None], rng.choice([0, 0.01, 0.2], (2, *shape)))
    n_closed = data.draw(st.integers(0, n_periods - 1))
    closed = rng.random((n_closed, n_topics)) < 0.5
    active = decide_periods(evidence_of(hits, exposure, mentions), closed).active
    seen = closed.any(axis=0)
    assert (active[:n_closed, seen] == closed[:, seen]).all()
    assert (active[:n_closed, ~seen] == active[:1, ~seen]).all()
    assert active.any(axis=0).all()
    assert active[n_closed:].any(axis=1).all()
