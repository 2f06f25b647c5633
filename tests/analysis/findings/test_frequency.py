"""Plain word counts, against counts of the texts themselves."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import topicdrift as td
from tests.analysis.corpora import COLUMNS, RELEASED, fitted_model, speeches, table
from topicdrift.analysis.findings.frequency import documents_by_period


def plain(rows, pattern, *keys):
    rows = rows.filter(pl.col("text") != "").drop_nulls("year")
    held = pl.col("text").str.contains(rf"\b{pattern}\b").sum()
    return rows.group_by("year", *keys).agg(held=held, n=pl.len()).sort("year", *keys)


@pytest.mark.parametrize("word", ["wheat", "Glacier", "climate change"])
@pytest.mark.parametrize("by_group", [False, True])
def test_the_counts_are_those_of_the_texts_with_wilsons_interval(word, by_group):
    found = fitted_model().frequency(word, by_group=by_group)
    found = found.sort("period", *["group"] * by_group)
    expected = plain(table(), word.lower(), *["party"] * by_group)
    assert found.columns == [
        "word",
        "period",
        *["group"] * by_group,
        "documents",
        "share",
        "low",
        "high",
    ]
    assert set(found["word"]) == {word}
    assert found["documents"].to_list() == expected["held"].to_list()
    ends = [binomtest(*row).proportion_ci(method="wilson") for row in expected["held", "n"].rows()]
    assert np.allclose(found["low", "high"], ends, atol=1e-4)


def with_sudan(year, n_phrases):
    """Both words are in a third of the speeches, but side by side only in some."""
    rows = speeches([year], seed=year)
    endings = ["South Sudan; south sudan."] * n_phrases + ["Sudan south, south. Sudan"] * (
        40 - n_phrases
    )
    return rows.with_columns(pl.col("text") + " " + pl.Series(endings + [""] * 80))


def test_a_phrase_is_counted_only_where_its_words_stand_together_also_in_updates():
    model = td.TopicEvolution(period="year").fit(
        pl.concat([with_sudan(2000, 0), with_sudan(2001, 30)]), **COLUMNS
    )
    model.partial_fit(with_sudan(2002, 1))
    assert model.frequency("south sudan")["documents"].to_list() == [0, 30, 1]
    pair = np.array([[model.vocabulary_.index(word) for word in ("south", "sudan")]])
    counts = documents_by_period(model._fitted, pair).toarray()
    assert counts[:, [pair[0, 0], -1]].T.tolist() == [[40] * 3, [0, 30, 1]]


def test_a_phrase_that_was_not_kept_says_what_is_counted_in_its_place(caplog):
    model = td.TopicEvolution(period="year").fit(with_sudan(2000, 0), **COLUMNS)
    model.partial_fit(with_sudan(2001, 30))
    found = model.frequency(["south sudan", "south of sudan"])
    assert found.select("word", "documents").rows() == [("south + sudan", 40)] * 2
    assert "in any order" in caplog.text


@pytest.mark.slow
@settings(max_examples=10)
@given(st.integers(0, 2**32 - 1))
def test_every_kept_phrase_has_the_documents_that_a_search_finds(seed):
    rng, terms = (
        np.random.default_rng(seed),
        ["aa bb", "bb cc dd", "aa", "ee,", "ff gg", "the", "gg ff"],
    )
    terms += [f"rare{letter}" for letter in "abcdefghijklmnopqrst"]
    texts = [" ".join(rng.choice(terms, rng.integers(1, 9))) for _ in range(200)]
    model = td.TopicEvolution(1, runs=1, stories=False).fit(texts)
    phrases = model._fitted.catalog.phrases()["text"].to_list()
    assert "aa bb" in phrases
    expected = [
        sum(f" {phrase} " in f" {text} ".replace(",", " ,") for text in texts) for phrase in phrases
    ]
    assert model.frequency(phrases)["documents"].to_list() == expected


def test_a_word_without_a_count_is_not_said_to_be_absent(caplog):
    assert set(fitted_model().frequency(["wheat", "the", "zebra"])["word"]) == {"wheat"}
    assert "'the', 'zebra'" in caplog.text
    for words in ("zebra", [], " ", 3):
        with pytest.raises(td.TopicdriftError, match=r"no count|Give a word"):
            fitted_model().frequency(words)


def test_a_released_model_has_counts():
    model = td.load(RELEASED / "auto" / "model")
    assert model.frequency("tax")["documents"].sum() > 0


@pytest.mark.slow
@pytest.mark.parametrize("by_group", [False, True])
def test_the_figure_names_the_words(by_group, tmp_path):
    fitted_model().frequency(["wheat", "tide"], by_group=by_group, figure=tmp_path / "words.svg")
    assert ("tide: Coast" if by_group else ">tide<") in (tmp_path / "words.svg").read_text("utf-8")
