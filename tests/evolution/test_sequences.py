"""Unusual but legitimate sequences of updates."""

import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.decomposition import NMF

import topicdrift as td
from tests.speeches import COLUMNS, exports, speeches
from topicdrift.evolution.presets import auto, paper
from topicdrift.evolution.stored.settings import Settings


def batch(name, years, size=60, party=None, news=None):
    """Speeches with ids of their own. With `news`, every third consists of those words."""
    rng = np.random.default_rng(list(name.encode()))
    table = pl.concat(speeches([year], rng)[:size] for year in years)
    table = table.with_columns(pl.col("id") + name)
    if party:
        table = table.with_columns(party=pl.lit(party))
    if news:
        third = pl.int_range(pl.len()) % 3 == 0
        table = table.with_columns(
            text=pl.when(third).then(pl.lit(f"{news} " * 8)).otherwise("text")
        )
    return table


def published(model, periods):
    tables = [own(by_group=by) for own in (model.words, model.events) for by in (False, True)]
    return [
        own.filter(pl.col("period").is_in(periods)).drop("provisional").rows() for own in tables
    ]


@pytest.mark.parametrize("lookahead", [True, False])
@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_closed_rows_stay_and_every_topic_lives_somewhere(preset, lookahead):
    model = td.TopicEvolution(period="year", preset=preset, lookahead=lookahead)
    model.fit(batch("first", [2003, 2004, 2007]), **COLUMNS)
    for rows in (
        batch("before the first", [2001], 5),
        batch("late group", [2004], 20, "Green"),
        batch("unusable", [2007], 3).with_columns(text=pl.lit("")),
        batch("gap", [2006], 30, news="zebra lion tiger"),
        batch("several", [2007, 2008, 2009], news="virus mask vaccine lockdown"),
        batch("reopened", [2009], 40, "Green", news="rocket moon orbit"),
    ):
        periods, n_rows = model.periods_[:-1], model.documents().height
        before = published(model, periods)
        model.partial_fit(rows)
        assert published(model, periods) == before
        assert model.documents().height == n_rows + rows.height
        assert model.words()["topic"].n_unique() == model.active_.shape[1]


def test_a_top_up_may_come_with_later_periods_that_bring_new_words(monkeypatch):
    monkeypatch.setattr(auto, "PRESETS", replace(auto.PRESETS, large_period_tokens=100))
    model = td.TopicEvolution(period="year", lookahead=False)
    model.fit(batch("first", [2004]), **COLUMNS)
    model.partial_fit(pl.concat([batch("few", [2004], 4), batch("new", [2005], news="moon orbit")]))
    assert model.prevalence().filter(topic=0)["documents"].to_list() == [64, 60]
    assert model.words().filter(word="moon")["period"].unique().to_list() == ["2005"]


def test_numpy_settings_become_plain_numbers():
    settings = Settings(n_topics=np.int8(127), tau0=np.float32(2))
    assert settings.n_topics + 1 == 128
    assert type(settings.tau0) is float


def test_a_stale_model_is_refused_before_any_work(tmp_path, monkeypatch):
    stale = td.TopicEvolution(period="year").fit(batch("a", [2004]), folder=tmp_path, **COLUMNS)
    newer = td.load(tmp_path).partial_fit(batch("b", [2005]), folder=tmp_path)
    monkeypatch.delattr("topicdrift.fitting.ingest")
    with pytest.raises(td.TopicdriftError, match="has changed since"):
        stale.partial_fit(batch("c", [2006]), folder=tmp_path)
    assert exports(td.load(tmp_path)) == exports(newer)


def test_an_update_cannot_change_the_local_model(tmp_path):
    td.TopicEvolution(period="year").fit(batch("a", [2004]), folder=tmp_path, **COLUMNS)
    for name, cause in (("lda", "cannot use 'lda'"), ("bert", "must be one of")):
        with pytest.raises(td.TopicdriftError, match=cause):
            td.load(tmp_path, local_model=name).partial_fit(batch("b", [2005]))


def test_the_paper_preset_says_when_periods_are_too_thin_to_search(monkeypatch):
    monkeypatch.setattr(paper, "notice", (said := []).append)
    model = td.TopicEvolution(period="year", preset="paper", lookahead=False)
    model.fit(batch("a", [2003, 2004]), **COLUMNS).partial_fit(batch("b", [2004], 3))
    assert not [text for text in said if "needs more than" in text]
    said.clear()
    model.partial_fit(batch("c", [2005, 2006], 20))
    assert len(said) == 1
    assert "as they were in 2 of the periods" in said[0]


@pytest.mark.parametrize(("n_subjects", "warned"), [(1, True), (3, False)])
def test_the_paper_preset_says_when_it_finds_no_cones(monkeypatch, n_subjects, warned):
    monkeypatch.setattr(paper, "notice", (said := []).append)
    rng, subject = np.random.default_rng(0), np.arange(300) % n_subjects
    counts = rng.poisson(np.eye(n_subjects)[subject].repeat(100, axis=1))
    model = td.TopicEvolution(period=1, preset="paper").fit(counts, time=np.arange(300) // 150)
    assert model.active_.sum(axis=1).tolist() == [n_subjects] * 2
    assert ["no cones" in text and "default preset" in text for text in said] == [True] * warned


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_without_time_no_topic_is_lost_to_an_update(preset):
    model = td.TopicEvolution(preset=preset).fit(batch("a", [2003])["text"].to_list())
    model.partial_fit(batch("b", [2009], news="moon orbit rocket")["text"].to_list())
    assert model.active_.shape[0] == 1
    assert model.active_.all()


def test_a_local_model_of_fixed_size_can_be_updated():
    model = td.TopicEvolution(5, period="year", local_model=NMF(5, max_iter=2000))
    assert (
        model.fit(batch("a", [2003, 2004]), **COLUMNS).partial_fit(batch("b", [2005])).periods_[-1]
        == "2005"
    )


def test_a_group_known_only_from_late_documents_has_its_periods_topics():
    model = td.TopicEvolution(period="year").fit(batch("a", [2003, 2004]), **COLUMNS)
    model.partial_fit(batch("late", [2003], party="Whig"))
    assert model.prevalence(by_group=True).filter(pl.col("group") == "Whig")["active"].all()


def test_a_model_outlives_its_backup(tmp_path):
    td.TopicEvolution(period="year").fit(
        batch("a", [2003, 2004]), folder=tmp_path / "own", **COLUMNS
    )
    model = td.load(tmp_path / "own")
    model.save(tmp_path / "backup")
    model.partial_fit(batch("b", [2005]), folder=tmp_path / "own")
    shutil.rmtree(tmp_path / "backup")
    assert model.documents().height == 180
