import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import topicdrift as td
from tests.analysis.corpora import EVENTS, THEMES, speeches, table
from topicdrift.evolution.activity.events import events_from
from topicdrift.report.pages.methods import methods


def test_each_planted_subject_is_one_topic_even_the_commonest(model):
    subjects = [set(words.replace("_", " ").split()) for words in THEMES.values()]
    found = [set(words.split(", ")) for words in model.topics()["words"]]
    assert [sum(words <= subject for words in found) for subject in subjects] == [1] * 6


def test_topics_has_a_row_per_id(model, ids):
    topics = model.topics()
    assert topics["topic"].to_list() == list(range(model.active_.shape[1]))
    assert topics["share"].sum() == pytest.approx(1)
    assert topics["leading"].sum() == table().height - 2
    assert topics.select("first", "last").row(ids["weather"]) == ("2006", "2011")


def test_events_are_the_planted_ones(model, ids):
    found = set(model.events().select("period", "topic", "event").iter_rows())
    assert found == {(period, ids[theme], event) for period, theme, event in EVENTS}


def test_a_group_has_no_events_of_a_topic_it_never_took_up(model, ids):
    events = model.events(by_group=True)
    assert events.filter(topic=ids["sea"], group="Inland").is_empty()
    born = events.filter(topic=ids["weather"]).select("period", "group", "event")
    assert born.rows() == [("2006", "Coast", "born"), ("2006", "Inland", "born")]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 4))))
def test_events_match_a_plain_reading_of_activity(active):
    expected = [
        (f"p{t}", k, "dormant" if not on else "returned" if active[:t, k].any() else "born")
        for t in range(1, len(active))
        for k, on in enumerate(active[t])
        if on != active[t - 1, k]
    ]
    assert events_from([f"p{t}" for t in range(len(active))], active).rows() == expected


@pytest.mark.parametrize("by_group", [False, True])
def test_prevalence_is_the_mean_of_what_the_documents_count_for(model, by_group):
    keys = ["period", "group"] if by_group else ["period"]
    prevalence = model.prevalence(by_group=by_group)
    documents = model.documents(counted=True).filter(status="ok")
    for key, members in documents.group_by(keys):
        rows = prevalence.filter(**dict(zip(keys, key, strict=True)))
        means = members.select("^topic_.*$").mean().row(0)
        assert rows["share"].to_list() == pytest.approx(means, abs=1e-5)
        assert rows["share"].sum() == pytest.approx(1, abs=1e-5)
        assert set(rows["documents"]) == {members.height}
    assert prevalence.select(pl.col("share").is_between("low", "high").all()).item()
    assert set(prevalence.filter("provisional")["period"]) == {"2011"}


@pytest.mark.parametrize("by_group", [False, True])
def test_an_absent_topic_has_a_small_share_and_an_interval_too(model, by_group):
    prevalence = model.prevalence(by_group=by_group)
    assert (prevalence["high"] > prevalence["low"]).all()
    assert 0 <= prevalence.filter(active=False)["share"].max() < 0.02
    assert prevalence["unknown"].null_count() == 0


def test_prevalence_and_events_agree_with_active(model):
    prevalence = model.prevalence()
    assert (prevalence["active"].to_numpy() == model.active_.T.ravel()).all()
    assert not prevalence["unknown"].any()
    told = model.events().select("period", "topic", "event")
    assert told.equals(events_from(model.periods_, model.active_))


def test_a_plain_event_is_firm_and_dated_exactly(model):
    for event in model.events().to_dicts():
        assert (event["firm"], event["caveat"]) == (True, None)
        assert event["earliest"] == event["period"] == event["latest"]
        assert 0.9 <= event["confidence"] <= 1
        assert 10 < event["documents"] < table().height


@pytest.mark.parametrize("by_group", [False, True])
def test_words_are_ranked_and_occur_where_they_are_listed(model, by_group):
    keys = ["period", "group"] if by_group else ["period"]
    words = model.words(by_group=by_group)
    spoken = table().select(
        period=pl.col("year").cast(pl.String), group="party", word=pl.col("text").str.split(" ")
    )
    assert words.join(spoken.explode("word"), on=[*keys, "word"], how="anti").is_empty()
    active = model.prevalence(by_group=by_group).filter("active").select("topic", *keys)
    assert set(words.select("topic", *keys).iter_rows()) == set(active.iter_rows())
    for _, ranked in words.group_by("topic", *keys):
        assert ranked["rank"].to_list() == list(range(1, ranked.height + 1))
        assert ranked["probability"].is_sorted(descending=True)
        assert 0 < ranked["probability"].sum() <= 1 + 1e-6


def test_documents_keep_the_inputs_rows_and_order(model, ids):
    documents, given = model.documents(mixtures=True), table()
    assert documents["id"].to_list() == given["id"].to_list()
    assert documents["group"].to_list() == given["party"].to_list()
    assert documents["period"].to_list() == given["year"].cast(pl.String).to_list()
    assert documents["topic"].to_list() == [ids.get(theme) for theme in given["theme"]]
    left_out = documents.filter(pl.col("status") != "ok")
    assert set(left_out["id"]) == {"blank", "undated"}
    assert left_out.select("topic", "label", "share", "topic_0").null_count().row(0) == (2,) * 4
    fitted = documents.filter(status="ok")
    assert np.array_equal(fitted.select("^topic_.*$").to_numpy().max(1), fitted["share"])


def test_a_lone_topic_with_no_time_or_groups_fills_every_table():
    texts = speeches(years=[2000])["text"].to_list()
    model = td.TopicEvolution(n_topics=1, n_jobs=1).fit(texts)
    assert model.prevalence().select("share", "low", "high").rows() == [(1, 1, 1)]
    assert model.events().columns == [
        *("period", "topic", "event", "provisional"),
        *("confidence", "firm", "earliest", "latest", "documents", "caveat", "label"),
    ]
    assert model.events().is_empty()
    assert model.documents()["group"].null_count() == len(texts)
    assert set(model.documents()["period"]) == set(model.words()["period"]) == set(model.periods_)
    for by_group in (model.words, model.prevalence, model.events):
        with pytest.raises(td.TopicdriftError, match="no groups"):
            by_group(by_group=True)
    diagnostics = model.evaluate()["diagnostics"]
    assert np.isfinite(diagnostics.drop("label", "flags").to_numpy()).all()
    assert (
        diagnostics["flags"].to_list() == ["background"] or "incoherent" in diagnostics["flags"][0]
    )


@pytest.mark.parametrize(
    "name", ["topics", "words", "prevalence", "events", "documents", "evaluate"]
)
def test_an_unfitted_model_says_so(name):
    with pytest.raises(td.TopicdriftError, match="fit"):
        getattr(td.TopicEvolution(), name)()


def test_a_repeated_text_has_its_originals_topics_and_counts_once():
    rows = speeches([2001, 2002], 30).select("text", "year")
    model = td.TopicEvolution(4, n_jobs=1).fit(pl.concat([rows, rows[:3]]), dedupe=True)
    model.partial_fit(rows[3:5].with_columns(year=2003))
    found = model.documents(mixtures=True).drop("id", "period")
    assert found["status"].to_list() == ["ok"] * rows.height + ["duplicate"] * 5
    assert found.drop("status").tail(5).equals(found.drop("status").head(5))
    assert model.prevalence().filter(topic=0)["documents"].sum() == rows.height
    assert "counted once, which left out 5 rows" in methods(model._fitted)["paragraph"]
