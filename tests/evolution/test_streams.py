"""Updates tell the story that one fit tells, and take back what later documents contradict."""

import pytest
from polars import col

from tests.evolution.news import STEADY, articles, fit, story, topic_of

LIVES = {"climate": [0, 0, 0, 0, 40, 40, 40, 40], "health": [40, 40, 0, 0, 0, 40, 40, 40]}


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"lookahead": False}, {"n_topics": 5}, {"runs": 1}])
def test_year_by_year_keeps_the_ids_and_ends_with_the_true_story(settings):
    first, *later = articles(**LIVES).partition_by("year")
    model = fit(first, **settings)
    ids = {subject: topic_of(model, subject) for subject in (*STEADY, "health")}
    described = model.topics().select("topic", "label", "stability")
    for year in later:
        model.partial_fit(year)
        assert {subject: topic_of(model, subject) for subject in ids} == ids
        assert model.topics().select(described.columns)[: len(described)].equals(described)
    assert topic_of(model, "climate") == len(described) == model.topics().height - 1
    assert story(model) == {
        (2002, "health", "dormant"),
        (2004, "climate", "born"),
        (2005, "health", "returned"),
    }
    assert not model.events()["confidence"].has_nulls()


@pytest.mark.slow
@pytest.mark.parametrize("per_year", [1, 10])
def test_thirty_tiny_updates_of_an_unchanging_stream_invent_nothing(per_year):
    model = fit(articles(steady=[25] * 3))
    n_topics = model.topics().height
    stream = articles(steady=[40], start=2003)[:150]
    for number, rows in enumerate(stream.iter_slices(5)):
        model.partial_fit(rows.with_columns(year=2003 + number // per_year))
        assert model.events().is_empty(), f"after update {number}"
    assert model.topics().height == n_topics


def test_a_provisional_birth_is_withdrawn_when_later_documents_contradict_it():
    model = fit(articles(steady=[40, 40, 40, 5], climate=[0, 0, 0, 12]))
    assert story(model) == {(2003, "climate", "born")}
    assert model.events()["provisional"].all()
    topic = topic_of(model, "climate")
    # Late documents show that the subject was there all along.
    model.partial_fit(articles(1, steady=[0, 0, 0, 35], climate=[30, 30, 30, 20]))
    assert model.events().is_empty()
    assert topic_of(model, "climate") == topic
    assert model.active_[:, topic].all()


def test_a_provisional_dormancy_is_withdrawn_when_the_rest_of_its_period_arrives():
    model = fit(articles(steady=40, climate=[40, 40, 40, 0]))
    assert story(model) == {(2003, "climate", "dormant")}
    model.partial_fit(articles(steady=0, start=2003, climate=[40]))
    assert model.events().is_empty()


def test_the_evidence_of_a_closed_periods_event_stays():
    model = fit(articles(climate=[0, 0, 0, 40, 40]))
    before = model.events()
    assert before["firm"].to_list() == [True]
    model.partial_fit(articles(start=2005, climate=[40, 0, 0]))
    assert model.events().filter(col("period") < "2005").equals(before)


def test_a_topic_that_is_active_only_in_closed_periods_has_words():
    model = fit(articles(steady=[25] * 3))
    model.partial_fit(articles(1, steady=0, climate=[40, 40]))
    for year in (2003, 2004):
        model.partial_fit(articles(start=year, steady=[60]))
        words = model.words().filter(topic=topic_of(model, "climate"), rank=1)
        assert words["word"].to_list() in (["climate"], ["energy"])
        assert model.events().filter(col("event") == "born").is_empty()


def test_a_topic_found_late_is_not_said_to_be_known_in_closed_periods_that_lack_it():
    model = fit(articles(steady=[60] * 6))
    model.partial_fit(articles(1, steady=0, start=2003, climate=[40, 40, 40]))
    model.partial_fit(articles(start=2006, steady=[60], climate=[40]))
    topic = topic_of(model, "climate")
    rows = model.prevalence().filter(topic=topic)
    assert rows.filter("active", col("share") < 0.01)["unknown"].to_list() == [True] * 3
    assert model.topics().filter(topic=topic)["first"].item() == "2003"
