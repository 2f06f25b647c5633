"""Kept columns in the documents table."""

import polars as pl

import topicdrift as td
from tests.analysis.corpora import COLUMNS, table


def test_kept_columns_stand_beside_their_documents_under_free_names():
    rows = table().head(200).with_columns(label="theme", topic_0=pl.int_range(200))
    model = td.TopicEvolution(period="year", runs=1)
    model.fit(rows, keep=["theme", "label", "topic_0"], **COLUMNS)
    documents = model.documents(mixtures=True)
    kept = documents.select("theme", label="kept_label", topic_0="kept_topic_0")
    assert kept.equals(rows.select("theme", "label", "topic_0"))
    assert documents["topic_0"].max() <= 1
