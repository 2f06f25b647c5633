"""The documents behind a number, and their whole texts."""

from copy import copy

import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import COLUMNS, fitted_model, speeches, table
from tests.evolution.stories.corpora import fitted_model as with_stories


def test_a_selection_is_as_large_as_the_tables_say_and_has_the_best_first():
    model = copy(fitted_model())
    model.merge([0, 3])
    for row in model.prevalence(by_group=True).sample(25, seed=0).to_dicts():
        cell = {"period": int(row["period"]), "group": row["group"].upper()}
        found = model.documents(topic=row["topic"], **cell)
        assert found.height == row["leading"]
        assert found["share"].is_sorted(descending=True)
        assert model.documents(**cell).height == row["documents"]


def test_texts_that_are_counted_once_are_listed_once():
    rows = speeches([2000])
    model = td.TopicEvolution().fit(pl.concat([rows, rows])["text"], dedupe=True)
    sizes = [model.documents(topic=topic).height for topic in model.topics()["topic"]]
    assert sizes == model.topics()["leading"].to_list()
    assert model.documents(texts=rows["text"])["text"].to_list() == 2 * rows["text"].to_list()


def test_a_story_has_its_documents():
    model = with_stories()
    for story, size in model.stories().select("story", "documents").head(3).rows():
        assert model.documents(story=story)["story"].to_list() == [story] * size


@pytest.mark.parametrize("form", ["frame", "csv", "xlsx", "two files", "list"])
def test_texts_are_found_in_any_order_and_form(form, tmp_path):
    rows = table().reverse()
    given = {"frame": rows, "list": rows["text"].to_list()}.get(form)
    if form in ("csv", "xlsx"):
        (rows.write_csv if form == "csv" else rows.write_excel)(given := tmp_path / f"rows.{form}")
    elif form == "two files":
        given = [tmp_path / "a.parquet", tmp_path / "b.parquet"]
        rows[:500].write_parquet(given[0])
        rows[500:].write_parquet(given[1])
    found = fitted_model().documents(topic=1, texts=given)
    assert found.columns[-2:] == ["story", "text"]
    assert found["text"].equals(
        found.select("id").join(rows, on="id", maintain_order="left")["text"]
    )


def test_a_changed_text_is_refused_and_a_missing_one_is_null(caplog):
    model = fitted_model()
    first = model.documents(topic=1)["id"][0]
    edited = table().with_columns(pl.when(id=first).then(pl.col("text") + "!").otherwise("text"))
    with pytest.raises(td.TopicdriftError, match=f"id '{first}' is not the one"):
        model.documents(topic=1, texts=edited)
    found = model.documents(topic=1, texts=table().filter(pl.col("id") != first))
    assert found["text"].is_null().arg_true().to_list() == [0]
    assert "1 of" in caplog.text
    with pytest.raises(td.TopicdriftError, match="None of the 120 texts"):
        model.documents(topic=1, texts=speeches([2000], seed=9))


def test_a_kept_column_called_text_is_not_lost():
    rows = speeches([2000]).rename({"text": "speech", "theme": "text"})
    model = td.TopicEvolution().fit(rows, **COLUMNS | {"text": "speech"}, keep="text")
    assert (
        model.documents(texts=rows).select("text", "kept_text").rows()
        == rows["speech", "text"].rows()
    )


@pytest.mark.parametrize("wrong", [{"topic": 99}, {"story": -1}, {"period": 1900}, {"group": "x"}])
def test_what_the_model_lacks_is_named(wrong):
    with pytest.raises(td.TopicdriftError, match=f"no {next(iter(wrong))}"):
        fitted_model().documents(**wrong)
