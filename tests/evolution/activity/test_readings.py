"""The ways of reading a topic's periods, from counts that are written out by hand."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.evolution.counted import evidence_of
from topicdrift.evolution.activity.readings import is_small, weigh_periods
from topicdrift.evolution.activity.tuning import ACTIVITY


def column(values):
    return np.array(values, np.float64)[:, None]


def presence(hits, exposure=1000, traces=None, first=0):
    """The chance that one topic is present. Its name goes with its traces."""
    traces = column(hits if traces is None else traces)
    evidence = replace(evidence_of(column(hits), exposure, traces), traces=traces)
    return weigh_periods(evidence, first, ACTIVITY.move_cost).present[:, 0]


def test_a_flood_of_other_documents_leaves_a_topic_present():
    exposure = [500] * 4 + [10_000] * 4
    assert (presence([50] * 8, exposure) > 0.5).all()
    assert (presence([50] * 4 + [0] * 4, exposure)[4:] < 0.05).all()


def test_a_topic_that_grows_with_the_corpus_is_present_throughout():
    exposure = np.array([200] * 4 + [20_000] * 4)
    assert (presence(exposure // 10, exposure) > 0.95).all()


def test_a_topic_is_small_by_its_hits_where_it_is_present():
    hits = np.column_stack([[2] * 10, [0] * 9 + [40], [40] * 10])
    assert is_small(evidence_of(hits, 1000)).tolist() == [True, False, False]


def test_traces_tell_of_an_absence_that_a_few_hits_cannot():
    hits = [0, 0, 0, 0, 1, 2, 1, 1]
    assert (presence(hits, traces=[40] * 8) > 0.5).all()
    told = presence(hits, traces=[1] * 4 + [40] * 4)
    assert (told[:4] < 0.05).all()
    assert (told[4:] > 0.95).all()


def test_periods_before_the_first_are_not_weighed():
    told = presence([50, 50, 0, 0, 50, 50], first=2)
    assert told.round().tolist() == [0, 0, 0, 0, 1, 1]


@given(st.integers(0, 2**32 - 1), st.integers(1, 12))
def test_whatever_the_counts_the_readings_add_up_to_probabilities(seed, n_periods):
    rng, shape = np.random.default_rng(seed), (n_periods, 4)
    exposure = rng.choice([0, 3, 50, 500, 5000], n_periods)
    hits, more, mentions = rng.binomial(
        exposure[:, None], rng.choice([0, 0.002, 0.02, 0.3], (3, *shape))
    )
    evidence = replace(evidence_of(hits, exposure, mentions), traces=1.0 * hits + more)
    found = weigh_periods(evidence, 0, ACTIVITY.move_cost)
    for chances in (found.present, found.appears, found.vanishes):
        np.testing.assert_allclose(chances, chances.clip(0, 1), atol=1e-6)
    change = (found.appears - found.vanishes)[1:]
    np.testing.assert_allclose(np.diff(found.present, axis=0), change, atol=1e-6)
