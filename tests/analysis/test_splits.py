"""Splitting topics: the parts add up, last through updates, and leave no trace once restored."""

import shutil
from copy import copy
from functools import cache

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import topicdrift as td
from tests.analysis.corpora import (
    COLUMNS,
    EVENTS,
    RELEASED,
    SPACE,
    THEMES,
    speeches,
    table,
    with_space,
)
from tests.analysis.test_curation import assert_consistent, tables
from tests.speeches import speeches as released_speeches


@cache
def coarse(**settings):
    """Six themes in two topics."""
    return td.TopicEvolution(2, period="year", n_jobs=1, **settings).fit(table(), **COLUMNS)


@cache
def fine():
    """One topic, split into its themes."""
    model = td.TopicEvolution(1, period="year", n_jobs=1).fit(table(), **COLUMNS)
    model.split(0)
    return model


def theme_ids(model):
    firsts = model.topics().select("topic", pl.col("words").str.extract(r"\w+", 0)).rows()
    return {
        name: topic
        for topic, word in firsts
        for name, words in (THEMES | SPACE).items()
        if word in words
    }


def parts_of(model, topic):
    return next(split.parts for split in model._fitted.record.splits if topic in split.topics)


def assert_adds_up(model, whole, topic, parts):
    for by_group in (False, True):
        keys, shares = ["period", "group"][: 1 + by_group], model.prevalence(by_group=by_group)
        summed = shares.filter(pl.col("topic").is_in(parts)).group_by(keys, maintain_order=True)
        expected = whole.prevalence(by_group=by_group).filter(topic=topic)["share"]
        assert summed.agg(pl.sum("share"))["share"].to_numpy() == pytest.approx(expected, abs=1e-6)
    for option in ("mixtures", "counted"):
        shares = model.documents(**{option: True}).select(f"topic_{part}" for part in parts)
        expected = whole.documents(**{option: True})[f"topic_{topic}"].fill_null(0)
        assert np.allclose(shares.sum_horizontal(), expected, atol=1e-6)


def test_the_parts_are_the_themes_with_their_events_quotations_and_stories():
    model, ids = fine(), theme_ids(fine())
    assert ids.keys() == THEMES.keys()
    assert model.topics()["topic"].to_list() == sorted(ids.values()) == list(range(1, 7))
    names = {topic: name for name, topic in ids.items()}
    told = model.events().select("period", "topic", "event").rows()
    assert {(period, names[topic], event) for period, topic, event in told} == EVENTS
    assert model.events()["firm"].all()
    assert (
        model.prevalence(by_group=True).filter(topic=ids["sea"], group="Inland")["active"].sum()
        == 0
    )
    for name, topic in ids.items():
        quoted = model.quotes(topic).join(table(), on="id")
        assert quoted["theme"].to_list() == [name] * 5
        assert set(model.words(by_group=True).filter(topic=topic, rank=1)["word"]) <= set(
            THEMES[name].replace("_", " ").split()
        )
    assert model.stories()["topic"].count() == model.stories().height
    assert_consistent(model)


def test_a_part_has_the_words_of_its_documents_and_a_side_theme_is_no_part():
    """Both topics lead some speeches on farms and the sea, and each touches on the other's."""
    model = copy(coarse())
    model.split(0)
    model.split(1)
    documents = model.documents().join(table(), on="id")
    for topic, words in model.topics().select("topic", "words").rows():
        (theme,) = documents.filter(topic=topic)["theme"].mode()
        assert words.split(", ")[0] in THEMES[theme]


def test_the_parts_add_up_and_other_topics_keep_their_numbers():
    whole, model = coarse(), copy(coarse())
    model.split(0, 2)
    assert_adds_up(model, whole, 0, [2, 3])
    masses = model._fitted.total_counts().sum(axis=1).A1[2:]
    by_group = model._fitted.group_counts().group_by("topic").agg(pl.sum("count")).sort("topic")
    assert by_group.collect()["count"].to_numpy()[1:] == pytest.approx(masses, rel=0.02)
    tokens = model.documents(mixtures=True).select(pl.col("topic_2", "topic_3").dot("length"))
    assert masses == pytest.approx(tokens.row(0), rel=0.1)
    for method in ("prevalence", "events", "words"):
        kept, had = (getattr(one, method)().filter(topic=1) for one in (model, whole))
        assert_frame_equal(*(rows.drop("leading", strict=False) for rows in (kept, had)))


def test_transform_reads_new_documents_with_the_parts():
    model, ids = fine(), theme_ids(fine())
    mixtures = model.transform([words.replace("_", " ") for words in THEMES.values()])
    assert mixtures.argmax(axis=1).tolist() == [ids[name] for name in THEMES]
    assert not mixtures[:, 0].any()
    assert (
        model.evaluate(speeches([2011], seed=5), **COLUMNS)["perplexity"]
        < coarse().evaluate(speeches([2011], seed=5), **COLUMNS)["perplexity"]
    )


def test_restoring_gives_back_the_very_model(tmp_path):
    model = copy(coarse())
    model.split(0, 3)
    model.split(1, 3)
    model.save(tmp_path / "model")
    model = td.load(tmp_path / "model")
    model.label(2, "Of a part")
    model.hide([3])
    model.merge([4, 7])
    model.restore([0, parts_of(model, 1)[0]])
    for found, expected in zip(tables(model), tables(coarse()), strict=True):
        assert_frame_equal(found, expected)
    assert model._fitted.snapshot.parts.keys() == coarse()._fitted.snapshot.parts.keys()
    assert "Of a part" not in model.split(0, 2)["label"]


def test_a_part_and_a_merge_can_be_split_in_turn():
    model = copy(coarse())
    model.merge([0, 1], "All")
    whole = copy(model)
    assert model.split(0, 2)["topic"].to_list() == [2, 3]
    halves = copy(model)
    assert model.split(3, 2)["topic"].to_list() == [2, 4, 5]
    assert_adds_up(model, whole, 0, [2, 4, 5])
    assert_adds_up(model, halves, 3, [4, 5])
    assert_consistent(model)
    assert_frame_equal(copy(model).restore([3]), halves.topics())
    assert_frame_equal(model.restore([0]), whole.topics())


@pytest.mark.slow
@pytest.mark.parametrize("lookahead", [True, False])
def test_a_split_lasts_through_updates_which_do_not_see_it(lookahead, tmp_path):
    whole = td.TopicEvolution(period="year", lookahead=lookahead).fit(
        speeches(range(2008, 2012)), **COLUMNS
    )
    model, n_fitted = copy(whole), whole.topics().height
    model.split(0, 2)
    model.save(tmp_path)
    before = model.events(by_group=True), model.words()
    late = speeches([2009, 2007], 20, seed=3)
    for rows in (with_space(2012, 200, 60), late, with_space(2013, 200, 60)):
        whole.partial_fit(rows)
        model = td.load(tmp_path).partial_fit(rows, folder=tmp_path)
        assert_adds_up(model, whole, 0, [n_fitted, n_fitted + 1])
    for now, then in zip((model.events(by_group=True), model.words()), before, strict=True):
        closed = pl.col("period") < "2011", pl.col("topic") < n_fitted + 2
        assert_frame_equal(now.filter(closed), then.filter(closed))
    space = theme_ids(model)["space"]
    assert space == theme_ids(whole)["space"] + 2
    assert model.events().filter(topic=space).select("period", "event").rows() == [("2012", "born")]
    assert model.transform([SPACE["space"]]).argmax() == space
    assert_consistent(model)

    # The topic that was found since keeps its id.
    model.restore([0])
    renumbered = pl.col("topic") - 2 * (pl.col("topic") >= n_fitted)
    assert_frame_equal(model.prevalence().with_columns(renumbered), whole.prevalence())
    with pytest.raises(td.TopicdriftError, match="has been undone"):
        model.quotes(n_fitted)
    assert theme_ids(model.partial_fit(with_space(2014, 200, 60)))["space"] == space


@pytest.mark.slow
@pytest.mark.parametrize("given", ["long", "vectors", "counts", "no text"])
def test_every_kind_of_model_can_be_split(given):
    rows, options = speeches([2000, 2001]), {}
    data, themes = rows["text"].to_list(), rows["theme"]
    if given == "long":
        data = [" ".join([text] * 8) for text in data]
    elif given == "vectors":
        options["vectors"] = themes.to_frame().to_dummies().to_numpy() + 0.1
    elif given == "counts":
        from sklearn.feature_extraction.text import CountVectorizer

        data = CountVectorizer().fit_transform(data)
    model = td.TopicEvolution(1, excerpts=given != "no text").fit(data, **options)
    model.split(0, 5)
    found = pl.DataFrame([model.documents()["topic"], themes]).group_by(pl.all()).len()
    assert found["len"].top_k(5).sum() > 0.95 * rows.height
    assert model.prevalence()["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["auto", "format-1-updated"])
def test_a_released_model_can_be_split_updated_and_restored(name, tmp_path):
    folder = shutil.copytree(RELEASED.with_name("format-2") / name / "model", tmp_path / "model")
    model, whole = td.load(folder), td.load(folder)
    model.split(1, 2)
    parts = parts_of(model, 1)
    assert_adds_up(model, whole, 1, parts)
    assert_frame_equal(copy(model).restore([1]), whole.topics())
    for one in (model, whole):
        one.partial_fit(released_speeches([2011], np.random.default_rng(0)), keep=[])
    assert_adds_up(model, whole, 1, parts)
    model.report(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("topic", "n", "message"),
    [
        (0, 2, "split into topics 1 to 6"),
        (9, 2, "no topic 9"),
        (2, 1, "from 2 to"),
        (2, 1_900, "too few"),
    ],
)
def test_what_cannot_be_split_is_refused(topic, n, message):
    with pytest.raises(td.TopicdriftError, match=message):
        copy(fine()).split(topic, n)


def test_the_paper_preset_is_refused():
    with pytest.raises(td.TopicdriftError, match="paper preset"):
        copy(coarse(preset="paper")).split(0, 2)
