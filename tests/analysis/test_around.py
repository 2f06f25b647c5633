"""What stands around a topic: its groups, typical documents and relatives."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.sparse import csr_matrix

from tests.analysis.corpora import THEMES, table
from topicdrift.analysis.findings.groups import group_shares, group_words
from topicdrift.analysis.findings.typical import typical_documents
from topicdrift.analysis.words import group_words as ranking
from topicdrift.analysis.words.related import predecessors, related_topics, similarities


def test_typical_documents_are_about_their_topic(model, ids):
    typical = typical_documents(model._fitted, 2)
    assert typical.height == 2 * model.active_.sum()
    source = table()[typical["row"]]
    assert typical["topic"].to_list() == [ids[theme] for theme in source["theme"]]
    assert typical["id"].to_list() == source["id"].to_list()
    assert typical["period"].to_list() == source["year"].cast(pl.String).to_list()
    assert all(
        text[:20] == e[:20] for text, e in zip(source["text"], typical["excerpt"], strict=True)
    )
    assert typical_documents(model._fitted, 2, 3).equals(typical.filter(topic=3))


def test_a_topic_of_one_group_has_twice_its_usual_share_there(model, ids):
    coast, inland = group_shares(model._fitted).filter(topic=ids["sea"]).sort("group").to_dicts()
    assert coast["lift"] == pytest.approx(2, abs=0.1)
    assert (coast["active"], inland["active"]) == (True, False)


def test_group_words_are_the_topics_own(model, ids):
    words = group_words(model._fitted, top=3).filter(topic=ids["farm"])
    assert words.height == 6
    assert set(words["word"]) <= set(THEMES["farm"].split())
    assert words["lift"].to_list() == pytest.approx([1] * 6, abs=0.2)
    assert group_words(model._fitted, 3, ids["farm"]).equals(words)


@pytest.mark.parametrize("rows_at_once", [700, 10**6])
def test_group_words_are_the_largest_sums_of_the_stored_counts(model, monkeypatch, rows_at_once):
    monkeypatch.setattr(ranking, "_ROWS_AT_ONCE", rows_at_once)
    keys, count = ["topic", "period", "group"], pl.col("count")
    expected = (
        model._fitted.group_counts()
        .group_by(*keys, "word")
        .agg(count.sum())
        .with_columns(probability=count / count.sum().over(keys))
        .sort(*keys, -count, "word")
        .filter(pl.int_range(pl.len()).over(keys) < 4)
        .collect()
    )
    found = ranking.top_group_words(model._fitted, 4, by_period=True)
    assert_frame_equal(found.select(expected.columns), expected, check_dtypes=False)


def test_similarity_ignores_what_all_topics_share():
    counts = csr_matrix([[50, 9, 1, 0, 0], [100, 18, 2, 0, 0], [50, 0, 0, 9, 1], [0, 0, 0, 0, 0]])
    alike = similarities(counts, counts)
    assert alike[0, 1] == pytest.approx(1)
    assert alike[0, 2] < 0
    assert np.isfinite(alike).all()


def test_topics_of_disjoint_words_are_unrelated(model, ids):
    assert related_topics(model._fitted).is_empty()
    ((topic, period, elder, similarity),) = predecessors(model._fitted).rows()
    assert (topic, period) == (ids["weather"], "2006")
    assert model.active_[5, elder]
    assert similarity < 0.1
