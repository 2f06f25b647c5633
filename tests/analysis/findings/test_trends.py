"""The findings that the page states."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import topicdrift as td
from tests.analysis.corpora import COLUMNS, THEMES, fitted_model, speeches, topic_ids
from topicdrift.analysis.findings import trends
from topicdrift.analysis.findings.contrasts import group_contrasts


@given(st.lists(st.integers(1, 5000), min_size=2, max_size=40))
def test_the_windows_are_adjacent_and_end_with_the_corpus(sizes):
    earlier, later = trends.recent_windows(np.array(sizes))
    assert 0 <= earlier.start < earlier.stop == later.start < later.stop == len(sizes)


def test_a_thin_last_period_is_not_a_window_by_itself():
    assert trends.recent_windows(np.array([3, 500, 500, 500, 4])) == (range(2, 3), range(3, 5))


def test_only_clear_changes_are_trends():
    model = fitted_model()
    ids = topic_ids(model)
    changes = trends.share_changes(model._fitted, range(0, 3), range(8, 12))
    moved = dict(changes.drop_nulls()["topic", "trend"].rows())
    assert moved == {ids["weather"]: "rising", ids["rail"]: "fading"}
    shares = model.prevalence().filter(topic=ids["weather"])["share"]
    assert changes["after"][ids["weather"]] == pytest.approx(shares[8:].mean())


def test_a_replaced_word_leaves_and_its_successor_enters():
    renamed = {**THEMES, "farm": THEMES["farm"].replace("tractor", "drone")}
    table = pl.concat([speeches(range(2000, 2004)), speeches(range(2004, 2010), themes=renamed)])
    model = td.TopicEvolution(period="year", n_jobs=1).fit(table, **COLUMNS)
    words, farm = model.vocabulary_, topic_ids(model)["farm"]
    changes = [
        (topic, model.periods_[era.first], kind, words[word])
        for topic, eras in enumerate(trends.topic_eras(model._fitted))
        for era in eras
        for kind in ("entering", "leaving")
        for word in getattr(era, kind)
    ]
    assert changes == [(farm, "2004", "entering", "drone"), (farm, "2004", "leaving", "tractor")]


def test_a_topic_of_one_group_in_two_diverges_by_log_two():
    model = fitted_model()
    sea, coast = topic_ids(model)["sea"], model._fitted.catalog.groups.index("Coast")
    contrasts = group_contrasts(model._fitted.cells())
    own = contrasts.filter(topic=sea)
    assert own["excess"].sum() == pytest.approx(np.log(2), abs=0.1)
    assert own.filter("marked")["group"].to_list() == [coast]
    assert contrasts.filter(topic=topic_ids(model)["farm"])["excess"].sum() < 0.05
