"""Planted stories are found whole, dated and tested; what only looks like one is no burst."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

import topicdrift as td
from tests.evolution.stories.corpora import (
    COLUMNS,
    STORIES,
    WORDS,
    background,
    chatter,
    fit,
    fitted_model,
    news,
    posts,
    story,
    story_of,
)
from topicdrift.evolution.stories import tracking


@pytest.mark.parametrize("name", STORIES)
def test_a_planted_story_is_found_whole_named_and_dated(name):
    found, own = story_of(fitted_model(), news(), name), news().filter(kind=name)
    assert (found["recall"], found["documents"], found["burst"]) == (1, own.height, True)
    assert name.lower() in found["label"].split(", ")[0]
    assert (found["first"], found["last"]) == (str(own["time"].min()), str(own["time"].max()))
    assert found["first"] <= found["peak"] <= found["last"]
    assert found["headline"] in own["text"]


def test_the_planted_stories_are_the_strongest_and_the_only_bursts():
    table = fitted_model().stories()
    assert " ".join(table.columns) == (
        "story label topic documents first peak last burst strength headline"
    )
    by_size = sorted(STORIES, key=lambda name: -STORIES[name][1])
    assert table["story"][:4].to_list() == [
        story_of(fitted_model(), news(), name)["story"] for name in by_size
    ]
    assert table["burst"].sum() == 4
    assert table["strength"].is_sorted(descending=True)


def test_the_tables_agree():
    table, documents = fitted_model().stories(), fitted_model().documents()
    sizes = documents.drop_nulls("story").group_by("story").len("documents").sort("story")
    assert sizes.rows() == table.sort("story").select("story", "documents").rows()
    assert sizes["story"].to_list() == list(range(table.height))
    assert table["documents"].min() >= 5


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_dates_give_no_burst(seed):
    table = news().with_columns(pl.col("time").shuffle(seed))
    model = fit(table)
    assert story_of(model, table, "Zorvik")["recall"] > 0.9
    assert not model.stories()["burst"].any()


def test_posts_that_share_words_by_chance_are_in_no_story():
    chatting = fitted_model().documents().filter(news()["kind"] == "")
    assert chatting["story"].count() < 0.1 * chatting.height


def test_copies_forms_a_series_and_a_new_source_are_no_bursts():
    rng = np.random.default_rng(1)
    form = "Weather bulletin of Glimmer station reports mild breezy conditions {} and {}"
    tips = [f"Wellness Wednesday tipsheet: {' '.join(chatter(rng, 6))}" for _ in range(40)]
    retweets = news().filter(kind="Marlow").head(1).select(pl.all().repeat_by(30).explode())
    table = pl.concat(
        [
            news(),
            retweets,
            posts(
                rng, ["Win a splendid holiday by sharing this message today"] * 50, 90, 1, "copy"
            ),
            posts(rng, [form.format(*rng.choice(WORDS, 2)) for _ in range(60)], 110, 4, "form"),
            posts(rng, tips, 200, 20, "series", "outlet 1"),
            story(rng, "Gourmet", "recipe oven butter pastry dough", 120, 300, 60, outlet="new"),
        ]
    )
    model = fit(table)
    bursts = model.stories().filter("burst")["story"].implode()
    in_bursts = table.filter(model.documents()["story"].is_in(bursts))["kind"]
    assert set(in_bursts) - {""} == set(STORIES)
    assert story_of(model, table, "Marlow")["documents"] == 7 + 30


def test_a_big_story_with_many_sides_comes_out_whole():
    rng = np.random.default_rng(2)
    sides = [" ".join(f"{word}x" for word in side) for side in WORDS[:150].reshape(30, 5)]
    parts = [story(rng, "Ebrola", side, 20, 200 + at, 20) for at, side in enumerate(sides)]
    table = pl.concat([background(rng, 6000), *parts])
    found = story_of(fit(table), table, "Ebrola")
    assert found["recall"] >= 0.9
    assert found["burst"]
    assert found["label"].startswith("ebrola")


def test_blocks_cut_no_story_and_workers_change_nothing(monkeypatch):
    monkeypatch.setattr(tracking, "STORIES", replace(tracking.STORIES, block=400))
    model = fit(news(), n_jobs=1)
    assert min(story_of(model, news(), name)["recall"] for name in STORIES) > 0.85
    assert fit(news(), n_jobs=3).stories().equals(model.stories())


def test_hours_of_posts_are_dated_to_the_minute():
    start = datetime(2020, 5, 17, 6)
    days = (news()["time"] - news()["time"].min()).dt.total_days()
    table = news().with_columns(
        time=pl.Series([start + timedelta(minutes=2 * day) for day in days])
    )
    found = story_of(fit(table, period="day"), table, "Quenby")
    assert found["burst"]
    assert found["first"] == f"{table.filter(kind='Quenby')['time'].min():%Y-%m-%d %H:%M}"


def test_years_are_dated_by_year():
    table = news().with_columns(time=1990 + pl.col("time").dt.ordinal_day() // 15)
    found = story_of(fit(table, period="decade"), table, "Marlow")
    assert (found["first"], found["peak"], found["last"], found["burst"]) == (*["2006"] * 3, True)


def test_without_time_stories_are_fine_subjects():
    model = fit(news(), {"text": "text", "time": "none"}, period="auto")
    found = story_of(model, news(), "Zorvik")
    assert (found["recall"], found["first"], found["peak"], found["burst"]) == (
        1,
        None,
        None,
        False,
    )


def test_a_long_document_has_a_story_in_each_of_two_passages():
    rng = np.random.default_rng(3)

    def passage(name=None):
        own = [name, *STORIES[name][0].split()] * 4 if name else []
        words = rng.permutation([*own, *chatter(rng, 200 - len(own))]).reshape(-1, 10)
        return " ".join(f"The {' '.join(sentence)}." for sentence in words)

    years = np.repeat(range(1980, 2000), 8)
    inner = [("Zorvik", "Quenby") if year == 1986 else (None, None) for year in years]
    texts = [" ".join(map(passage, (None, *names, None))) for names in inner]
    model = td.TopicEvolution(period="year", runs=1).fit(texts, time=years)
    table = model.stories().head(2)
    assert sorted(label[:6] for label in table["label"]) == ["quenby", "zorvik"]
    assert table.select("documents", "peak", "burst").rows() == [(8, "1986", True)] * 2
    for label, headline in table.select("label", "headline").rows():
        assert len(headline.split()) == 11
        assert set(STORIES[label[:6].title()][0].split()) & set(headline.split())
    assert model.documents().filter(period="1986")["story"].count() == 8


def test_names_lead_in_another_script():
    letters = str.maketrans("abdefgiklmnoprstuvzZ", "абдефгиклмнопрстувзЗ")
    table = news().with_columns(
        text=pl.Series([text[4:].translate(letters) for text in news()["text"]])
    )
    found = story_of(fit(table, language="ru"), table, "Zorvik")
    assert found["label"].startswith("зорвик")


def test_no_text_is_needed_or_stored(tmp_path):
    expected = fitted_model().stories().with_columns(headline=pl.lit(None, pl.String))
    model = fit(news(), excerpts=False)
    assert model.stories().equals(expected)
    model.save(tmp_path)
    assert td.load(tmp_path)._fitted.snapshot.table("stories/quotations.parquet").is_empty()

    counter = CountVectorizer(stop_words="english")
    counts = counter.fit_transform(news()["text"])
    given = {"time": news()["time"], "vocabulary": counter.get_feature_names_out()}
    found = story_of(fit(counts, given), news(), "Quenby")
    assert (found["recall"], found["burst"], found["headline"]) == (1, True, None)


def test_stories_can_be_left_out_and_change_no_topic(caplog, tmp_path):
    model = clone(td.TopicEvolution(period="month", runs=1).set_params(stories=False))
    model.fit(news(), **COLUMNS).save(tmp_path)
    assert model.prevalence().equals(fitted_model().prevalence())
    loaded = td.load(tmp_path)
    assert loaded.get_params()["stories"] is False
    assert loaded.stories().schema == fitted_model().stories().schema
    assert loaded.stories().is_empty()
    assert "without stories=False" in caplog.text
    assert not loaded.documents()["story"].count()


def test_a_story_follows_its_topic_through_curation(tmp_path):
    fitted_model().save(tmp_path)
    model = td.load(tmp_path)
    before = model.stories()
    topic = before["topic"].max()
    model.merge([0, topic])
    assert model.stories()["topic"].equals(before["topic"].replace(topic, 0))
    model.hide([0])
    assert model.stories()["topic"].equals(before["topic"].replace([topic, 0], None))


def test_a_kept_column_named_story_gives_way():
    table = news().rename({"kind": "story"})
    documents = fit(table, COLUMNS | {"keep": "story"}).documents()
    assert documents.columns[-2:] == ["kept_story", "story"]
