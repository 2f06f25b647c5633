"""Uses of one model in a row that once went wrong."""

import shutil

import numpy as np
import polars as pl
from sklearn.decomposition import NMF

import topicdrift as td
from tests.speeches import COLUMNS, speeches


def years(*chosen):
    return speeches(chosen, np.random.default_rng(chosen[0]))


def test_a_local_model_of_fixed_size_can_be_updated():
    model = td.TopicEvolution(5, period="year", local_model=NMF(5, max_iter=2000))
    assert model.fit(years(2003, 2004), **COLUMNS).partial_fit(years(2005)).periods_[-1] == "2005"


def test_a_group_known_only_from_late_documents_has_its_periods_topics():
    model = td.TopicEvolution(period="year").fit(years(2003, 2004), **COLUMNS)
    model.partial_fit(years(2003).with_columns(party=pl.lit("Whig"), id="late" + pl.col("id")))
    assert model.prevalence(by_group=True).filter(pl.col("group") == "Whig")["active"].all()


def test_a_model_outlives_its_backup(tmp_path):
    td.TopicEvolution(period="year").fit(years(2003, 2004), folder=tmp_path / "own", **COLUMNS)
    model = td.load(tmp_path / "own")
    model.save(tmp_path / "backup")
    model.partial_fit(years(2005), folder=tmp_path / "own")
    shutil.rmtree(tmp_path / "backup")
    assert model.documents().height == 180
