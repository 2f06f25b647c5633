"""States and events, decided from counts that are written out by hand."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars import col
from scipy import sparse

from tests.evolution.counted import evidence_of
from topicdrift.evolution.activity.judging import judge
from topicdrift.evolution.stored.ledger import Ledger

seeds = st.integers(0, 2**32 - 1)


def judged(evidence, closed=None, replicates=None):
    n_periods, n_topics = evidence.hits.shape
    closed, keys = np.zeros((0, n_topics), bool) if closed is None else closed, np.arange(n_periods)
    cells = {"key": keys, "active": evidence.hits < 0, "judged": keys < len(closed)}
    replicates = [sparse.csr_matrix(replicate) for replicate in replicates or [np.eye(n_topics)]]
    return judge(
        Ledger(keys, len(closed), evidence, cells, False), closed, np.zeros(n_topics), replicates
    )


def beside_a_steady_topic(
    hits, exposure=1000, mentions=None, echoes=None, closed="", replicates=None
):
    steady = np.broadcast_to(exposure, len(hits)) // 5
    words = (np.column_stack([hits if own is None else own, steady]) for own in (mentions, echoes))
    evidence = evidence_of(np.column_stack([hits, steady]), exposure, *words)
    published = np.array([[mark == "#", True] for mark in closed], bool).reshape(-1, 2)
    return judged(evidence, published, replicates)


def states(*counts, **more):
    """One topic's states, as "#" and "."."""
    return "".join(".#"[int(on)] for on in beside_a_steady_topic(*counts, **more).active[:, 0])


def events(*counts, **more):
    return beside_a_steady_topic(*counts, **more).events


@pytest.mark.parametrize(
    "life", ["....####", "####....", "###...###", "...###...", "######", "...#..", "###.##"]
)
@pytest.mark.parametrize("strays", [0, 2])
def test_plain_lives_are_read_through_a_few_strays(life, strays):
    assert states([100 if mark == "#" else strays for mark in life]) == life


@pytest.mark.parametrize("n_documents", range(2, 12))
def test_a_topic_of_one_period_is_active_there(n_documents):
    assert states([0] * 9 + [n_documents] + [0] * 9) in {"#" * 19, "." * 9 + "#" + "." * 9}
    assert states([0] * 9 + [10 + n_documents] + [0] * 9) == "." * 9 + "#" + "." * 9


def test_silence_counts_by_the_size_of_the_period():
    hits = [50, 50, 0, 0, 50, 50]
    assert states(hits) == "##..##"
    assert states(hits, [1000, 1000, 10, 0, 1000, 1000]) == "######"


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize(
    "hits", [[25] * 4 + [100] * 4, [100] * 4 + [25] * 4, [160, 125, 100, 80, 60, 50, 40, 30]]
)
def test_a_fourfold_change_or_a_slow_decline_is_no_event(hits, scale):
    assert states(scale * np.array(hits), scale * 1000) == "########"


def test_a_slow_decline_to_nothing_is_a_firm_dormancy_with_a_range():
    hits = (40 * 0.8 ** np.arange(-10, 30).clip(0)).round()
    (event,) = events(hits).to_dicts()
    assert event["confidence"] > 0.99
    assert event["earliest"] < event["latest"]
    assert event["firm"]


def test_a_flood_of_other_documents_leaves_topics_present():
    hits = np.full((8, 10), 50)
    hits[4:, 0] = 0
    active = judged(evidence_of(hits, [500] * 4 + [10_000] * 4)).active
    assert np.array_equal(active, hits > 0)


def test_a_topic_that_grows_with_the_corpus_is_present_throughout():
    exposure = np.array([200] * 4 + [20_000] * 4)
    assert states(exposure // 10, exposure) == "########"


def test_a_topic_neither_is_born_nor_returns_before_its_name_occurs():
    assert states([0] * 4 + [60] * 4, mentions=[0] * 5 + [90] * 3) == ".....###"
    assert states([60] * 3 + [0] * 3 + [30] * 2, mentions=[90] * 3 + [0] * 5) == "###....."


def test_as_the_earlier_periods_grow_a_birth_is_first_untold_then_doubted_then_firm():
    told = [events([0, 0, 50, 50, 50], [size, size, 500, 500, 500]) for size in range(5, 200, 5)]
    verdicts = [table["firm"].to_list() for table in told]
    assert [verdict for verdict, _ in groupby(verdicts)] == [[], [False], [True]]


def test_an_event_is_less_sure_for_each_run_that_joins_its_topic_to_a_steady_one():
    hits, joined = [0, 0, 0, 80, 80, 80], np.ones((2, 2))
    told = [events(hits, replicates=[joined] * n + [np.eye(2)] * (5 - n)) for n in range(3)]
    assert [table["confidence"].item() for table in told] == pytest.approx(
        [1, 34 / 35, 33 / 35], abs=0.002
    )
    assert [table["firm"].item() for table in told] == [True, True, False]


@pytest.mark.parametrize(
    ("begins", "earliest", "firm"), [(8, 8, True), (5, 5, False), (2, 9, False)]
)
def test_runs_widen_a_range_by_a_near_date_and_lessen_confidence_by_a_far_one(
    begins, earliest, firm
):
    hits = np.array([[0] * 9 + [80] * 4, [0] * begins + [80] * (13 - begins), [200] * 13]).T
    earlier = np.eye(3)
    earlier[1, 0] = 1
    told = judged(evidence_of(hits, 1000), replicates=[earlier] * 2 + [np.eye(3)] * 3).events
    assert told.filter(topic=0).select("earliest", "latest", "firm").rows() == [(earliest, 9, firm)]


@pytest.mark.parametrize(("before", "firm"), [(10, True), (45, False)])
def test_a_birth_is_firm_only_if_its_wording_grows_there(before, firm):
    told = events([0] * 5 + [50] * 4 + [100] * 6, 500, echoes=[before] * 5 + [60] * 4 + [200] * 6)
    caveat = None if firm else "its wording changes little here"
    assert told.select("firm", "caveat").rows() == [(firm, caveat)]


def test_a_range_reaches_to_where_the_words_that_outlast_a_topic_go_too():
    hits = [80] * 6 + [0] * 8
    for more in range(4):
        told = events(hits, echoes=[300] * 6 + [100] * more + [0] * (8 - more))
        assert told.select("key", "earliest", "latest", "firm").rows() == [(6, 6, 6 + more, True)]


def test_a_closed_period_keeps_its_state_whatever_the_counts_now_say():
    assert states([100] * 6, closed="#..#").startswith("#..#")
    assert states([0, 0, 0, 100, 100], closed="###") == "#####"


def test_a_change_that_lies_in_a_closed_period_says_so():
    (event,) = events([90, 90, 0, 0, 0], closed="####").to_dicts()
    assert (event["key"], event["earliest"], event["firm"]) == (4, 2, False)
    assert "closed period" in event["caveat"]


def test_a_new_topic_is_born_only_if_the_closed_periods_lack_it():
    assert states([0, 0, 0, 100], closed="...") == "...#"
    assert states([100, 100, 100, 100], closed="...") == "####"


def test_a_topic_found_late_brings_no_event_to_closed_periods():
    assert states([0, 0, 100, 100, 100], closed="....") == "#####"


@given(seeds, st.integers(1, 8), st.integers(1, 4), st.data())
def test_whatever_the_counts_closed_states_stay_nothing_is_empty_and_events_are_sound(
    seed, n_periods, n_topics, data
):
    rng, shape = np.random.default_rng(seed), (n_periods, n_topics)
    exposure = rng.choice([0, 3, 50, 5000], n_periods)
    hits, mentions = rng.binomial(exposure[:, None], rng.choice([0, 0.01, 0.2], (2, *shape)))
    n_closed = data.draw(st.integers(0, n_periods - 1))
    closed = rng.random((n_closed, n_topics)) < 0.5
    found = judged(evidence_of(hits, exposure, mentions), closed)
    active, seen = found.active, closed.any(axis=0)
    assert (active[:n_closed, seen] == closed[:, seen]).all()
    assert (active[:n_closed, ~seen] == active[:1, ~seen]).all()
    assert active.any(axis=0).all()
    assert active[n_closed:].any(axis=1).all()
    assert found.events.height == np.diff(active[max(n_closed - 1, 0) :], axis=0).sum()
    sound = (
        col("key").is_between("earliest", "latest")
        & (col("earliest") > 0)
        & col("confidence").is_between(0, 1)
        & (~col("firm") | col("caveat").is_null())
    )
    assert found.events.filter(~sound).is_empty()
