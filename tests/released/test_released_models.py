"""Every release opens the models that earlier releases saved.

The folders beside this file are never rewritten. Each holds a small model of `tests.speeches`
that was fitted, updated with new and late documents and labelled, and what it then said.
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

HERE = Path(__file__).parent
EVIDENCE = ["confidence", "firm", "earliest", "latest", "documents", "caveat"]
models = pytest.mark.parametrize("name", ["format-1/auto", "format-1/paper"])


@models
@pytest.mark.parametrize("table", ["topics", "words", "prevalence", "events", "documents"])
def test_a_released_model_says_what_it_said(name, table):
    said = pl.read_parquet(HERE / name / f"{table}.parquet")
    says = getattr(td.load(HERE / name / "model"), table)()
    assert said.height
    assert_frame_equal(says.select(said.columns), said)


@models
def test_a_released_model_keeps_its_topics_and_can_be_extended(name, tmp_path):
    folder = shutil.copytree(HERE / name / "model", tmp_path / "model")
    model = td.load(folder)
    tables = [model.topic_word(period) for period in model.periods_]
    assert np.allclose(tables, np.load(HERE / name / "topic_word.npy"))
    assert model.words(by_group=True).height
    assert np.allclose(model.transform(["tax budget"]).sum(), 1)
    model.partial_fit(speeches([2011], np.random.default_rng(0)), folder=folder)
    assert td.load(folder).periods_[-1] == "2011"
    model.report(tmp_path / "report.html")
    assert "Our own label" in (tmp_path / "report.html").read_text(encoding="utf-8")


@models
def test_what_a_released_model_did_not_store_is_null(name):
    model = td.load(HERE / name / "model")
    for by_group in (False, True):
        events = model.events(by_group=by_group)
        assert events.select(EVIDENCE).null_count().row(0) == (events.height,) * len(EVIDENCE)
        assert model.prevalence(by_group=by_group)["unknown"].is_null().all()
    topics = model.topics()
    assert topics["stability"].is_null().all()
    assert topics.select("kind", "theme").null_count().row(0) == (0, 0)
    assert model.themes()["theme"].equals(topics["theme"])


@models
def test_an_updated_model_reopens_in_the_new_format_with_its_closed_periods(name, tmp_path):
    model = td.load(HERE / name / "model")
    closed = pl.col("period") < model.periods_[-1]
    model.partial_fit(speeches([2011], np.random.default_rng(0)))
    model.save(tmp_path / "model")
    assert json.loads((tmp_path / "model" / "manifest.json").read_bytes())["format"] == 2
    reopened = td.load(tmp_path / "model")
    assert exports(reopened) == exports(model)
    for table in ("words", "events", "prevalence"):
        said = pl.read_parquet(HERE / name / f"{table}.parquet").filter(closed)
        says = getattr(reopened, table)().filter(closed, pl.col("topic") <= said["topic"].max())
        assert_frame_equal(says.select(said.columns), said)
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
def test_a_released_estimator_keeps_its_topics(kind):
    estimator = td.load(HERE / "format-1" / kind / "model")
    assert type(estimator).__name__ == kind
    assert np.array_equal(
        estimator.components_, np.load(HERE / "format-1" / kind / "components.npy")
    )
    assert np.allclose(estimator.transform(np.ones((1, 30), int)).sum(), 1)
