import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.corpus.helpers import ingested, rows_of, sample_table, word
from topicdrift import TopicdriftError
from topicdrift.corpus.build import chunks, shard_files, sharding, vocabulary
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.shard import Shard

COLUMNS = {"text": "text", "time": "year", "group": "party", "id": "id"}


@contextmanager
def in_small_pieces():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_BYTES", 1_500)
        patch.setattr(shard_files, "SHARD_TOKENS", 300)
        yield


@pytest.fixture
def small_pieces():
    with in_small_pieces():
        yield


class Pickling(ThreadPoolExecutor):
    """Hands tasks and results over as a cluster does."""

    def submit(self, *task):
        function, *arguments = pickle.loads(pickle.dumps(task))
        return super().submit(lambda: pickle.loads(pickle.dumps(function(*arguments))))


row = st.tuples(
    st.lists(st.sampled_from(["ant", "bee", "cat", "the"]), max_size=6),
    st.sampled_from([1, 1, 90]),
    st.sampled_from([None, 2000, 2001, 2005]),
    st.sampled_from(["x", "y"]),
)


@settings(max_examples=25)
@given(rows=st.lists(row, max_size=12))
@in_small_pieces()
def test_every_row_keeps_its_place_words_period_and_group(tmp_path_factory, rows):
    rows = [(["ant", "bee", "cat"], 90, 2000, "x"), (["ant", "bee", "cat"], 1, 2001, "y"), *rows]
    tokens = [words * times for words, times, _, _ in rows]
    result = ingested(
        list(map(" ".join, tokens)),
        tmp_path_factory.mktemp("work"),
        time=[row[2] for row in rows],
        group=[row[3] for row in rows],
        id=[f"n{number}" for number in range(len(rows))],
        period=1,
    )
    bags = [Counter(token for token in own if token != "the") for own in tokens]
    statuses = [
        "no text" if not own else "no date" if not row[2] else "ok" if bag else "no words"
        for own, bag, row in zip(tokens, bags, rows, strict=True)
    ]
    assert result.column("status") == statuses
    assert result.column("id") == [f"n{number}" for number in range(len(rows))]
    assert result.bags() == {n: bag for n, bag in enumerate(bags) if statuses[n] == "ok"}
    for shard in result.shards():
        data = shard.load(result.n_words)
        assert data.counts.has_canonical_format and data.counts.sum(axis=1).max() <= 200
        assert (shard.n_tokens, shard.n_documents) == (data.counts.sum(), len(data.rows))
        found = [(shard.period, result.groups[group]) for group in data.groups]
        assert found == [rows[number][2:] for number in data.rows] == sorted(found)


def test_results_depend_on_neither_format_nor_workers(tmp_path, read, small_pieces):
    table = sample_table()
    table.write_csv(tmp_path / "a.csv", separator=";", line_terminator="\r\n")
    table.write_ndjson(tmp_path / "a.jsonl")
    table.write_parquet(tmp_path / "a.parquet")
    table.write_excel(tmp_path / "a.xlsx")
    expected = read(table, **COLUMNS).everything()
    for data in [*tmp_path.glob("a.*"), table.to_pandas(), table.to_arrow(), table.to_dicts()]:
        assert read(data, n_jobs=3, **COLUMNS).everything() == expected
    with Pickling(2) as executor:
        assert read(table, executor=executor, **COLUMNS).everything() == expected


def test_counts_do_not_depend_on_the_chunks(read, monkeypatch):
    one = read(sample_table(), **COLUMNS)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1_000)
    assert read(sample_table(), **COLUMNS).everything()[:3] == one.everything()[:3]


def test_shards_are_even_and_fair(read, small_pieces):
    result = read(np.full((60, 2), 10), group=np.arange(60) % 4)
    groups = [np.bincount(shard.load(2).groups).tolist() for shard in result.shards()]
    assert len(groups) == 4 and all(set(own) == {3, 4} for own in groups)


def test_an_interrupted_run_resumes(tmp_path, small_pieces, monkeypatch):
    expected = ingested(sample_table(), tmp_path / "whole", **COLUMNS).everything()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(sharding, "shard_from_tokens", lambda *job: 1 / 0)
        ingested(sample_table(), tmp_path / "cut", **COLUMNS)
    monkeypatch.setattr("topicdrift.corpus.build.counting.tokenize", None)
    for _ in range(2):
        assert ingested(sample_table(), tmp_path / "cut", **COLUMNS).everything() == expected


def test_a_fingerprint_follows_the_content():
    def mark(table, **options):
        return Source(table, **options).fingerprint()

    assert mark(sample_table()) == mark(sample_table()) != mark(sample_table(seed=1))
    assert mark(sample_table().to_pandas()) != mark(sample_table(seed=1).to_pandas())
    assert mark(np.eye(3), time=[1, 2, 3]) != mark(np.eye(3), time=[1, 2, 4])
    assert mark(sparse.eye(3)) != mark(2 * sparse.eye(3))


def test_token_lists_are_not_cut_again(read):
    lists = [["New York", "the", "covid-19", ","], [], None]
    for data in (lists, pd.DataFrame({"tokens": lists}), pl.DataFrame({"tokens": lists})):
        assert read(data).bags() == {0: {"new york": 1, "covid-19": 1}}


def test_a_count_matrix_is_kept_whole(read):
    counts = np.array([[500, 0, 0], [0, 0, 0], [1, 0, 2]])
    for data in (counts, counts.tolist(), sparse.coo_array(counts * 1.0)):
        result = read(data, vocabulary=["The", "b", "c"])
        assert result.vocabulary == ["The", "b", "c"]
        assert result.shards()[0].load(3).counts.toarray().tolist() == [[500, 0, 0], [1, 0, 2]]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.array([[1, -1]]), {}, "negative"),
        (np.array([[1, 0.5]]), {}, "fractional"),
        (np.array([[1, np.nan]]), {}, "missing"),
        (np.array([[10**12]]), {}, "limit"),
        (np.ones((2, 0)), {}, "vocabulary"),
        (np.ones((0, 2)), {}, "no documents"),
        (np.ones(3), {}, "row of whole numbers"),
        (np.ones((1, 2)), {"vocabulary": ["a"]}, "1 words"),
        (np.ones((1, 2)), {"vocabulary": ["a", "a"]}, "more than once"),
        (np.ones((1, 2)), {"time": "year"}, "names a column"),
        (["one text", "other text"], {"time": [2020]}, "lengths must be equal"),
        (["one text"], {"group": ["a", "b"]}, "lengths must be equal"),
        (["one text"], {"period": "month"}, "--time"),
        (["the of and"], {}, "vocabulary is empty"),
        (["", None], {}, "no text"),
        (["text"], {"time": [None]}, "no usable date"),
        (["text"], {"language": "xx"}, "--language none"),
        ([[(0, 1), (2, 3)]], {}, "gensim"),
        ([], {}, "no documents"),
        (None, {}, "must be files"),
    ],
)
def test_bad_input_gets_a_plain_error(read, data, options, message):
    with pytest.raises(TopicdriftError, match=message):
        read(data, **options)


def test_obvious_columns_are_taken_and_named(read, caplog):
    result = read(sample_table().rename({"text": "speech", "party": "group"}))
    assert "'speech'" in caplog.text and "'year'" in caplog.text
    assert result.has_time and result.groups == [] and result.column("id")[:2] == ["0", "1"]
    assert not read(sample_table(), time="none").has_time
    assert read(sample_table().drop("year")).labels()[0] == "all" and "one period" in caplog.text


def test_doubtful_columns_are_listed():
    with pytest.raises(TopicdriftError, match="'year', 'date'"):
        rows_of(sample_table().with_columns(date=pl.lit("2020-01-01")))
    with pytest.raises(TopicdriftError, match="'question', 'answer'"):
        rows_of(pl.DataFrame({"question": ["why is it so"], "answer": ["it just is"]}))


def test_text_columns_are_joined():
    table = pl.DataFrame({"title": ["One", None], "abstract": ["two", "three"]})
    assert rows_of(table, text=["title", "abstract"])["text"].to_list() == ["One\n\ntwo", "three"]


def test_groups_and_ids_are_read_alike_however_written(read, caplog):
    groups = ["Café", "café ", "Cafe\u0301", "Café", None, "10", "9"]
    result = read(["word"] * 7, group=groups, id=[f"{n}.0" for n in range(7)])
    assert result.groups == ["(none)", "9", "10", "Café"]
    assert result.column("group") == [3, 3, 3, 3, 0, 2, 1] and "count as one" in caplog.text
    assert result.column("id") == list("0123456") and "duplicates" in caplog.text


def test_outer_periods_may_be_partly_covered(read):
    result = read(["word"] * 3, time=["2020-01-02", "2021-06-01", "2022-03-01"], period="year")
    assert result.partly_covered() == {2022}
    assert read(["word"] * 2, time=[1990, 2004], period="decade").partly_covered() == {200}


def test_pruning_keeps_a_word_that_is_frequent_in_one_period(read, monkeypatch):
    monkeypatch.setattr(vocabulary, "_MOST_BY_COUNT", 1_000)
    texts = [" ".join(word((7 * n + k) % 1_200) for k in range(30)) + " all1" for n in range(2_000)]
    texts += ["comet all1"] * 4 + ["typo all1"]
    result = read(texts, time=[2000] * 2_000 + [2001] * 5)
    assert "comet" in result.vocabulary and not {"typo", "all1"} & set(result.vocabulary)


def test_long_documents_are_judged_by_their_passages(read):
    texts = [" ".join(word((n + k) % 1_500) for k in range(1_999)) + " peace" for n in range(30)]
    result = read(texts)
    assert "peace" in result.vocabulary and sum(s.n_passages for s in result.shards()) == 300


def test_a_causal_corpus_does_not_see_later_periods(read, small_pieces):
    table = sample_table().sort("year")
    whole = read(table, causal=True, **COLUMNS)
    early = read(table.filter(pl.col("year") < 2002), causal=True, **COLUMNS)
    assert whole.vocabulary[: early.n_words] == early.vocabulary != whole.vocabulary
    assert early.bags().items() <= whole.bags().items()
    assert [s.n_words for s in early.shards()] == [
        s.n_words for s in whole.shards() if s.period < 2002
    ]


@pytest.mark.parametrize("n_words", [70, 2**16, 70_000])
def test_a_shard_counts_words_like_a_plain_twin(tmp_path, n_words):
    lengths, kind = np.array([150, 1, 90]), np.min_scalar_type(n_words - 1)
    tokens = np.random.default_rng(0).integers(0, n_words, 40).repeat(6)
    tokens = np.random.default_rng(1).permutation(np.append(tokens, n_words - 1)).astype(kind)
    tokens.tofile(tmp_path / "tokens")
    slices, path = (
        [(tmp_path / "tokens", 0, 151), (tmp_path / "tokens", 151, 90)],
        tmp_path / "a.npz",
    )
    groups, keys = np.zeros((2, 3), int)
    shard_files.shard_from_tokens(
        path, slices, kind, np.arange(3), groups, keys, lengths, np.zeros(3, bool)
    )
    counts = Shard("a", path, 0, 3, 3, 241).load(n_words).counts
    for row, own in zip(counts, np.split(tokens, [150, 151]), strict=True):
        assert list(zip(row.indices, row.data, strict=True)) == sorted(Counter(own).items())
