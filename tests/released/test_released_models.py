"""Every release opens the models that earlier releases saved.

The folders beside this file are never rewritten. Each holds a small model of `tests.speeches`
that was fitted, updated with new and late documents and labelled, and what it then said.
"""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import topicdrift as td
from tests.speeches import speeches

HERE = Path(__file__).parent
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


@pytest.mark.parametrize("kind", ["LDA", "CoSAC", "MultinomialMixture"])
def test_a_released_estimator_keeps_its_topics(kind):
    estimator = td.load(HERE / "format-1" / kind / "model")
    assert type(estimator).__name__ == kind
    assert np.array_equal(
        estimator.components_, np.load(HERE / "format-1" / kind / "components.npy")
    )
    assert np.allclose(estimator.transform(np.ones((1, 30), int)).sum(), 1)
