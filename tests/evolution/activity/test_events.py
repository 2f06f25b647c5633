"""Events are true of the documents, and carry their evidence and any caveat."""

import numpy as np
import polars as pl
import pytest
from polars import col

from tests.evolution.news import SUBJECTS, articles, fit, story, topic_of

EVIDENCE = ["confidence", "firm", "earliest", "latest", "documents", "caveat"]
LIVES = {"climate": [0, 0, 0, 0, 40, 40, 40, 40], "health": [40, 40, 0, 0, 0, 40, 40, 40]}


@pytest.fixture(scope="module")
def table():
    """The north has the whole story. The south takes up climate later, and the west never."""
    return pl.concat(
        [
            articles(source="north", **LIVES),
            articles(source="south", climate=[0] * 6 + [40] * 2),
            articles(source="west", steady=[25] * 8),
        ]
    )


@pytest.fixture(scope="module")
def model(table):
    return fit(table)


@pytest.fixture(scope="module")
def ragged():
    """Few articles of uneven number, in which the dates of events are in doubt."""
    rng = np.random.default_rng(0)
    tables = []
    for source in ("north", "south", "west"):
        sizes = rng.choice([1, 2, 12], 14)
        lives = {"climate": np.arange(14) > 5, "health": np.abs(np.arange(14) - 7) > 2}
        own = {name: rng.poisson(sizes * life) for name, life in lives.items()}
        tables.append(articles(steady=sizes, source=source, **own))
    return fit(pl.concat(tables))


def test_plain_events_are_firm_and_dated_to_the_year(model):
    assert story(model) == {
        (2002, "health", "dormant"),
        (2004, "climate", "born"),
        (2005, "health", "returned"),
    }
    events = model.events()
    assert events.columns == ["period", "topic", "event", "provisional", *EVIDENCE, "label"]
    assert events["firm"].all()
    assert events["earliest"].to_list() == events["period"].to_list() == events["latest"].to_list()


def test_an_event_rests_on_no_more_documents_than_its_subject_has(model):
    documents = dict(model.events().select("event", "documents").rows())
    for event, most in {"dormant": 80, "born": 240, "returned": 120}.items():
        assert most / 5 <= documents[event] <= most


@pytest.mark.parametrize("by_group", [False, True])
@pytest.mark.parametrize("name", ["model", "ragged"])
def test_the_evidence_of_every_event_is_consistent(request, name, by_group):
    events = request.getfixturevalue(name).events(by_group=by_group)
    assert events.height
    assert not events.drop("caveat").null_count().sum_horizontal().item()
    for holds in (
        col("period").is_between("earliest", "latest"),
        col("confidence").is_between(0, 1),
        ~col("firm") | (col("caveat").is_null() & (col("confidence") > 0.5)),
        (col("event") == "dormant") | (col("documents") > 0),
    ):
        assert events.filter(~holds).is_empty(), holds


@pytest.mark.parametrize("name", ["model", "ragged"])
def test_the_events_are_the_changes_of_activity(request, name):
    model = request.getfixturevalue(name)
    changes = np.argwhere(np.diff(model.active_, axis=0))
    expected = [(model.periods_[before + 1], topic) for before, topic in changes]
    assert model.events().select("period", "topic").rows() == expected


def test_a_groups_births_come_from_its_own_documents(model):
    births = model.events(by_group=True).filter(event="born")
    climate = topic_of(model, "climate")
    assert births.select("period", "group", "topic").rows() == [
        ("2004", "north", climate),
        ("2006", "south", climate),
    ]


@pytest.mark.parametrize("name", ["model", "ragged"])
def test_a_group_has_a_share_of_what_appears_in_it(request, name):
    model = request.getfixturevalue(name)
    appearing = model.events(by_group=True).filter(col("event") != "dormant")
    rows = model.prevalence(by_group=True).join(appearing, ["period", "group", "topic"], "semi")
    assert rows.height == appearing.height > 0
    assert (rows["share"] > 0).all()
    assert (rows["leading"] > 0).all()


def test_the_share_of_an_absent_topic_is_measured(model):
    climate = topic_of(model, "climate")
    absent = model.prevalence().filter(topic=climate, active=False)
    assert absent.height == 4
    assert (absent["high"] > 0).all()
    assert (absent["share"] < 0.02).all()
    assert model.transform(["climate carbon solar wind coal"], time=[2000]).argmax() == climate


@pytest.mark.parametrize("seed", range(2))
def test_a_fourfold_swell_is_no_birth(seed):
    model = fit(articles(seed, climate=[12] * 4 + [48] * 4))
    shares = model.prevalence().filter(topic=topic_of(model, "climate"))["share"]
    assert shares[4:].mean() > 2 * shares[:4].mean()
    assert model.events().is_empty()


def test_a_topic_is_not_born_before_the_word_that_names_it():
    table = articles(climate=[0] * 3 + [40] * 7)
    # From 2005, the subject's articles have one new word in place of their three commonest.
    later = col("text").str.replace_all("|".join(SUBJECTS["climate"][:3]), "greenhouse")
    renamed = table.with_columns(text=pl.when(col("year") > 2004).then(later).otherwise("text"))
    model = fit(renamed)
    names, births = model._fitted.names(), model.events().filter(event="born")
    assert births.height
    for period, topic in births.select("period", "topic").rows():
        name = model.vocabulary_[names[topic]]
        assert renamed.filter(year=int(period))["text"].str.contains(name).any(), name


def test_thin_periods_are_unknown_and_bring_no_events():
    sizes = np.array([25, 25, 1, 1, 25, 25])
    model = fit(articles(steady=sizes, climate=25 * (sizes > 1)))
    prevalence = model.prevalence()
    assert prevalence.schema["active"] == prevalence.schema["unknown"] == pl.Boolean
    assert prevalence["unknown"].equals(prevalence["period"].is_in(["2002", "2003"]))
    assert model.events().is_empty()


def test_absence_from_a_large_period_is_known(model):
    assert not model.prevalence()["unknown"].any()


def test_a_dozen_earlier_documents_cannot_make_a_birth_firm():
    model = fit(articles(steady=[1, 2, 25, 25, 25], climate=[0, 0, 30, 30, 30]))
    assert model.events().filter(col("caveat").is_null()).is_empty()
    unknown = model.prevalence().filter(topic=topic_of(model, "climate"))["unknown"]
    assert unknown.to_list() == [True, True, False, False, False]


def test_the_range_of_a_date_spans_the_periods_too_thin_to_place_it():
    table = articles(steady=[25] * 3 + [0, 0] + [25] * 3, climate=[0] * 5 + [30] * 3)
    lone = articles(steady=0, start=2003, war=[1, 1])
    (event,) = fit(pl.concat([table, lone])).events().to_dicts()
    assert (event["earliest"], event["period"], event["latest"]) == ("2003", "2005", "2005")
    assert event["firm"]


def test_a_birth_after_a_gap_says_so():
    model = fit(articles(steady=[25] * 4 + [0] * 5 + [25] * 3, climate=[0] * 9 + [30] * 3))
    assert story(model) == {(2009, "climate", "born")}
    assert not model.events()["firm"].item()
    assert "gap" in model.events()["caveat"].item()


@pytest.mark.parametrize(
    ("sizes", "verb"), [([0, 0, 0, 1, 1, 1], "join"), ([1, 1, 1, 0, 0, 0], "leave")]
)
def test_an_event_that_only_a_source_brings_or_takes_says_so(sizes, verb):
    journal = articles(source="journal", steady=5 * np.array(sizes), climate=40 * np.array(sizes))
    model = fit(pl.concat([articles(source="daily", steady=[25] * 6), journal]))
    (event,) = model.events().to_dicts()
    assert (event["period"], event["topic"]) == ("2003", topic_of(model, "climate"))
    assert not event["firm"]
    assert f"sources that {verb}" in event["caveat"]
    assert model.events(by_group=True).is_empty()


def test_a_source_that_joins_casts_no_doubt_on_a_birth_in_all_sources():
    born = [0, 0, 0, 40, 40, 40]
    journal = articles(source="journal", steady=[0, 0, 0, 10, 10, 10], climate=born)
    model = fit(pl.concat([articles(source="daily", climate=born), journal]))
    assert model.events().select("period", "firm").rows() == [("2003", True)]


def renamed(table, when, old, new):
    """In the articles `when`, put each of the words `new` for its one of `old`."""
    text = col("text").str.replace_many(old, new)
    return table.with_columns(text=pl.when(when).then(text).otherwise("text"))


def test_an_event_is_named_in_the_words_of_its_time_and_its_topic_in_those_of_its_life():
    word = SUBJECTS["climate"][1]
    table = articles(climate=[0] * 3 + [30] * 6 + [90] * 3 + [0] * 2)
    model = fit(renamed(table, col("year") > 2008, [word], ["greenhouse"]))
    events = model.events().filter(topic=topic_of(model, "climate"))
    born, dormant = (label.split(", ") for label in events["label"])
    assert word in born
    assert "greenhouse" in dormant
    assert "greenhouse" not in born
    assert word not in dormant
    assert "greenhouse" not in model.topics()["label"][topic_of(model, "climate")]


def test_an_update_renames_no_closed_event(table):
    model = fit(table)
    before = [model.events(by_group=by_group) for by_group in (False, True)]
    model.partial_fit(articles(source="north", start=2008, climate=[200], health=[5]))
    for by_group, said in zip((False, True), before, strict=True):
        says = model.events(by_group=by_group).filter(col("period") < "2007")
        assert says.equals(said.filter(col("period") < "2007"))


def test_another_subject_with_some_of_a_topics_words_is_no_return():
    words = SUBJECTS["climate"]
    table = articles(climate=[60] * 4 + [0] * 3 + [20])
    others = [f"quarrel{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[: len(words) - 3]]
    model = fit(renamed(table, col("year") == 2007, words[3:], others), n_topics=5)
    climate = topic_of(model, "climate")
    assert model.prevalence().filter(topic=climate)["leading"][-1] >= 15
    assert model.events().filter(topic=climate)["event"].to_list() == ["dormant"]


@pytest.mark.parametrize("name", ["model", "ragged"])
def test_a_topic_is_active_where_its_share_is_highest(request, name):
    table = request.getfixturevalue(name).prevalence().filter(~col("unknown"))
    assert table.filter(col("share") == col("share").max().over("topic"))["active"].all()
