"""Every release opens the models that earlier releases saved.

The folders beside this file are never rewritten. Each holds a small model of `tests.speeches`
that was fitted, updated with new and late documents and labelled, and what it then said. Those of
format 2 also have kept columns, a merge and a hidden topic, and keywords under the default preset.
Two more were saved in format 1, and then updated or merged in format 2.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import topicdrift as td
from tests.analysis.corpora import SPACE
from tests.speeches import exports, speeches
from topicdrift.analysis.tables.events import unlabelled_events
from topicdrift.cli import main
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.formats import open_snapshot

HERE = Path(__file__).parent
EVIDENCE = ["confidence", "firm", "earliest", "latest", "documents", "caveat"]
FORMAT_1 = ["format-1/auto", "format-1/paper"]
FORMAT_2 = [f"format-2/{name}" for name in ("auto", "paper", "format-1-updated", "format-1-merged")]
models = pytest.mark.parametrize("name", FORMAT_1 + FORMAT_2)


def table_of(model, name):
    if name == "quotes":
        topics = model.topics()["topic"]
        return pl.concat(model.quotes(topic, n=2).with_columns(topic=topic) for topic in topics)
    if name == "documents":
        return model.documents(mixtures=True)
    table, by_group, _ = name.partition("-by-group")
    return getattr(model, table)(by_group=True) if by_group else getattr(model, table)()


def assert_says_what_it_said(model, name):
    paths = list((HERE / name).glob("*.parquet"))
    assert len(paths) >= 5
    for path in paths:
        said = pl.read_parquet(path)
        assert_frame_equal(table_of(model, path.stem).select(said.columns), said)
    tables = [model.topic_word(period) for period in model.periods_]
    assert np.allclose(tables, np.load(HERE / name / "topic_word.npy"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_bytes())


@models
def test_a_released_model_says_what_it_said_and_is_not_written_to(name):
    before = contents(HERE / name)
    assert_says_what_it_said(td.load(HERE / name / "model"), name)
    assert contents(HERE / name) == before


@models
def test_it_says_the_same_once_it_is_saved_in_the_current_format(name, tmp_path):
    folder = shutil.copytree(HERE / name / "model", tmp_path / "model")
    td.load(folder).save(folder)
    assert manifest(folder)["format"] == 3
    assert_says_what_it_said(td.load(folder), name)


@models
def test_a_released_model_can_be_extended(name, tmp_path):
    folder = shutil.copytree(HERE / name / "model", tmp_path / "model")
    model = td.load(folder)
    assert model.words(by_group=True).height
    assert np.allclose(model.transform(["tax budget"]).sum(), 1)
    model.partial_fit(speeches([2011], np.random.default_rng(0)), folder=folder, keep=[])
    assert td.load(folder).periods_[-1] == "2011"
    model.report(tmp_path / "report.html")
    assert "Our own label" in (tmp_path / "report.html").read_text(encoding="utf-8")


@models
def test_the_commands_open_and_change_a_released_model(name, tmp_path, capsys):
    folder = str(shutil.copytree(HERE / name / "model", tmp_path / "model"))
    for command in (["show"], ["label", "0", "Renamed"], ["hide", "5"], ["show"]):
        assert main([command[0], folder, *command[1:]]) == 0
    assert capsys.readouterr().out.count("Renamed") >= 2


def test_keywords_and_curation_outlive_an_update():
    model = td.load(HERE / "format-2" / "auto" / "model")
    assert model.get_params()["keywords"]["Rockets"] == ["rocket"]
    labels = model.topics().select("topic", "label")
    model.partial_fit(speeches([2011], np.random.default_rng(0)), keep=[])
    assert model.topics().select("topic", "label").equals(labels)
    assert model.restore([2, 4])["topic"].to_list() == list(range(6))


def test_a_topic_that_format_1_found_late_has_no_birth():
    snapshot = open_snapshot(HERE / "format-1" / "auto" / "model")
    (born,) = unlabelled_events(Fitted(snapshot))["topic"]
    assert unlabelled_events(Fitted(snapshot.changed(meta={"found_late": [born]}))).is_empty()


@pytest.mark.parametrize("name", FORMAT_1)
def test_what_format_1_did_not_store_is_null(name):
    model = td.load(HERE / name / "model")
    for by_group in (False, True):
        events = model.events(by_group=by_group)
        assert events.select(EVIDENCE).null_count().row(0) == (events.height,) * len(EVIDENCE)
        assert model.prevalence(by_group=by_group)["unknown"].is_null().all()
    topics = model.topics()
    assert topics["stability"].is_null().all()
    assert topics.select("kind", "theme").null_count().row(0) == (0, 0)
    assert model.themes()["theme"].equals(topics["theme"])


@pytest.mark.parametrize("name", FORMAT_1)
def test_an_updated_model_reopens_in_the_new_format_with_its_closed_periods(name, tmp_path):
    model = td.load(HERE / name / "model")
    closed = pl.col("period") < model.periods_[-1]
    model.partial_fit(speeches([2011], np.random.default_rng(0)))
    model.save(tmp_path / "model")
    assert manifest(tmp_path / "model")["format"] == 3
    reopened = td.load(tmp_path / "model")
    assert exports(reopened) == exports(model)
    # The default preset reads the past again, so that all periods are measured alike.
    tolerance = 0.05 if name.endswith("auto") else 1e-8
    for table in ("words", "events", "prevalence"):
        said = pl.read_parquet(HERE / name / f"{table}.parquet").filter(closed)
        says = getattr(reopened, table)().filter(closed, pl.col("topic") <= said["topic"].max())
        if table == "prevalence":
            assert says["share"].to_list() == pytest.approx(said["share"].to_list(), abs=tolerance)
        kept = said.drop("share", strict=False)
        assert_frame_equal(says.select(kept.columns), kept)
    assert reopened.events().filter(closed)["confidence"].is_null().all()


def test_the_events_that_an_update_adds_to_a_released_model_have_evidence():
    model = td.load(HERE / "format-1" / "auto" / "model")
    n_topics, rng = model.topics().height, np.random.default_rng(0)
    words = SPACE["space"].split()
    new = speeches([2011], rng)
    texts = [*(" ".join(rng.choice(words, 40)) for _ in range(25)), *new["text"][25:]]
    model.partial_fit(new.with_columns(text=pl.Series(texts)))
    added = model.events().filter(period="2011")
    assert added.select("topic", "event", "firm").rows() == [(n_topics, "born", True)]
    assert model.topics()["stability"].is_not_null().arg_true().to_list() == [n_topics]


@pytest.mark.parametrize("kind", ["LDA", "CoSAC", "MultinomialMixture"])
@pytest.mark.parametrize("released", ["format-1", "format-2"])
def test_a_released_estimator_keeps_its_topics(released, kind):
    estimator = td.load(HERE / released / kind / "model")
    assert type(estimator).__name__ == kind
    assert np.array_equal(estimator.components_, np.load(HERE / released / kind / "components.npy"))
    assert np.allclose(estimator.transform(np.ones((1, 30), int)).sum(), 1)
