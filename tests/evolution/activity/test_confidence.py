"""Confidence and caveats, from counts that are written out by hand."""

from itertools import groupby

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars import col

from tests.evolution.counted import evidence_of
from topicdrift.evolution.activity.confidence import weigh_events, with_firmness
from topicdrift.evolution.activity.present_or_absent import decide_periods


def events_of(hits, documents, stability=1.0):
    """The events of one topic. A steady topic keeps it company."""
    documents = np.array(documents)
    evidence = evidence_of(np.column_stack([hits, documents // 5]), documents)
    decided = decide_periods(evidence, np.zeros((0, 2), bool))
    keys, agreed = np.arange(len(documents)), np.array([stability, 1])
    return with_firmness(weigh_events(decided, keys, documents, agreed), agreed)


def test_as_the_earlier_periods_grow_a_birth_is_first_untold_then_doubted_then_firm():
    verdicts = []
    for size in range(5, 200, 5):
        events = events_of([0, 0, 50, 50, 50], [size, size, 500, 500, 500])
        if events.is_empty():
            verdicts.append("untold")
        elif events["caveat"].item() == f"earlier periods hold {2 * size} documents":
            verdicts.append("doubted")
        elif events["firm"].item():
            verdicts.append("firm")
    assert [verdict for verdict, _ in groupby(verdicts)] == ["untold", "doubted", "firm"]


def test_an_event_of_a_few_documents_says_how_few():
    events = events_of([0] * 8 + [6], [5000] * 8 + [20])
    assert events.select("firm", "caveat").rows() == [(False, "it rests on 6 documents")]


def test_no_event_of_a_topic_that_the_runs_dispute_is_firm():
    counts = [0, 0, 0, 80, 80, 80], [500] * 6
    assert events_of(*counts)["firm"].item()
    disputed = events_of(*counts, stability=0.6)
    assert not disputed["firm"].item()
    assert "runs disagree" in disputed["caveat"].item()


@pytest.mark.parametrize(("before", "firm"), [(10, True), (35, False)])
def test_a_birth_is_firm_only_if_its_wording_grows_there(before, firm):
    hits = np.column_stack([[0] * 5 + [50] * 4 + [100] * 6, [100] * 15])
    echoes = np.column_stack([[before] * 5 + [60] * 4 + [200] * 6, [100] * 15])
    decided = decide_periods(evidence_of(hits, 500, echoes=echoes), np.zeros((0, 2), bool))
    events = weigh_events(decided, np.arange(15), np.full(15, 500), np.ones(2))
    caveat = None if firm else "its wording changes little here"
    assert with_firmness(events, np.ones(2)).select("firm", "caveat").rows() == [(firm, caveat)]


def test_the_less_stable_a_topic_the_surer_the_date_must_be():
    events = pl.DataFrame({"topic": [0, 1] * 2, "confidence": [0.75] * 2 + [0.97] * 2})
    events = events.with_columns(row=1, appears=True, sharp=True, caveat=None)
    firm = with_firmness(events, np.array([0.95, 0.7]))["firm"]
    assert firm.to_list() == [True, False, True, True]


def test_a_birth_that_waits_for_its_name_takes_its_confidence_along():
    hits = np.column_stack([[0, 0, 0, 60, 60, 60, 60], [100] * 7])
    mentions = hits * (np.arange(7) != 3)[:, None]
    decided = decide_periods(evidence_of(hits, 500, mentions), np.zeros((0, 2), bool))
    events = weigh_events(decided, np.arange(7), np.full(7, 500), np.ones(2))
    assert events.select("key", "earliest", "latest").rows() == [(4, 4, 4)]
    assert events["confidence"].item() > 0.9


@given(st.integers(0, 2**32 - 1), st.integers(2, 12))
def test_whatever_the_counts_a_date_lies_in_its_range(seed, n_periods):
    rng = np.random.default_rng(seed)
    documents = rng.choice([5, 60, 500, 5000], n_periods)
    hits = rng.binomial(documents, np.repeat(rng.choice([0, 0.02, 0.2], 4), 3)[:n_periods])
    events = events_of(hits, documents)
    sound = (
        col("key").is_between("earliest", "latest")
        & (col("earliest") > 0)
        & col("confidence").is_between(0, 1)
        & (col("documents") <= hits.sum())
        & (~col("firm") | col("caveat").is_null())
    )
    assert events.filter(~sound).is_empty()
