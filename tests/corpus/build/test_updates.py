import os

import numpy as np
import polars as pl
import pytest

from tests.corpus.helpers import sample_table
from topicdrift import TopicdriftError
from topicdrift.corpus.readers.source import Source


@pytest.fixture
def model(read):
    return read(sample_table(), time="year", group="party", id="id")


def batch(*texts, first=0, party="Left", year=2004):
    ids = [f"new{first + n}" for n in range(len(texts))]
    return pl.DataFrame({"id": ids, "text": texts}).with_columns(
        year=pl.lit(year), party=pl.lit(party)
    )


def test_words_groups_and_rows_are_added_at_the_end(read, model):
    new = pl.concat(
        [batch("covid", "covid masks", party="Animals"), batch("covid", first=2, party="LEFT")]
    )
    updated = read(new, update=model)
    assert updated.vocabulary == [*model.vocabulary, "covid"]
    assert updated.groups == [*model.groups, "Animals"]
    assert updated.bags() == model.bags() | {row: {"covid": 1} for row in (120, 121, 122)}
    assert [shard.period for shard in updated.batch.shards] == [2004]


def test_a_pruned_word_enters_once_it_has_been_seen_enough(read, model):
    once = read(batch("masks"), update=model)
    assert (once.batch.shards, once.column("status")[-1]) == ([], "no words")
    assert read(batch("masks again", first=1), update=once).vocabulary[-1] == "masks"


def test_rows_with_a_known_id_and_text_are_left_out(read, model, caplog):
    spaced = sample_table()[:50].with_columns(pl.col("text").str.replace(" ", "\r\n"))
    updated = read(
        pl.concat([spaced, batch("wc"), batch("wc")], how="vertical_relaxed"), update=model
    )
    assert updated.column("id")[120:] == ["new0"] and "Leaving out 51" in caplog.text
    assert updated.column("excerpt")[120:] == ["wc"] and updated.bags()[120] == {"wc": 1}


def test_a_known_id_with_other_text_is_refused(read, model):
    with pytest.raises(TopicdriftError, match="'s0-3'"):
        read(sample_table()[3].with_columns(text=pl.lit("changed")), update=model)


def test_a_row_may_return_with_the_date_it_lacked(read, model):
    undated = read(batch("wc", year=None), update=model)
    assert read(batch("wc", year=None), update=undated).batch.n_rows == 0
    assert read(batch("wc"), update=undated).column("status")[120:] == ["no date", "ok"]


def test_a_file_is_known_by_its_content_without_ids(read, tmp_path):
    sample_table().write_csv(tmp_path / "old.csv")
    sample_table().reverse().write_parquet(tmp_path / "again.parquet")
    sample_table(30, seed=1).write_csv(tmp_path / "new.csv")
    model = read([tmp_path / "old.csv"] * 2)
    assert model.n_rows == 120
    assert read(tmp_path / "again.parquet", update=model).batch.snapshot is model.snapshot
    updated = read([tmp_path / "again.parquet", tmp_path / "new.csv"], update=model)
    assert updated.column("id") == list(map(str, range(150)))


def test_without_ids_the_same_text_at_another_time_is_new(read):
    model = read(["rivers flood"], time=[2020])
    assert read(["rivers flood"], time=[2021], update=model).n_rows == 2


def test_a_grown_folder_adds_only_its_new_files(read, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "2020.txt").write_text("rivers flood")
    model = read(folder)
    (folder / "2021.txt").write_text("forests burn")
    assert read(folder, update=model).column("id") == ["2020.txt", "2021.txt"]
    assert read(folder / "2021.txt", update=model).labels() == ["2020", "2021"]


def test_the_order_of_day_and_month_is_remembered(read):
    model = read(["word"], time=["25/03/2020"], period="month")
    later = read(["word"], time=["2020-03-30"], update=model)
    assert read(["word"], time=["03/04/2020"], update=later).labels()[-1] == "2020-04"


def test_a_pattern_is_remembered_but_not_forced(read):
    model = read(["word"], time=["Mar-20"], date_format="%b-%y", period="month")
    assert read(["word"], time=["Apr-21"], update=model).labels()[-1] == "2021-04"
    assert read(["word"], time=["2022-05-01"], update=model).labels()[-1] == "2022-05"


def test_count_columns_are_matched_by_word(read):
    model = read(np.array([[1, 2]]), vocabulary=["ant", "bee"])
    assert read(np.array([[2, 1]]), vocabulary=["bee", "ant"], update=model).batch.n_rows == 0
    new = {"data": np.array([[3, 4]]), "vocabulary": ["cat", "ant"]}
    assert read(**new, update=model).bags()[1] == {"cat": 3, "ant": 4}
    assert read(**new, assign=model).bags() == {0: {"ant": 4}}
    with pytest.raises(TopicdriftError, match="3 columns"):
        read(np.ones((1, 3)), update=model)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"group": ["Left"]}, "need a time"), ({"time": [2004]}, "need a group")],
)
def test_an_update_needs_what_the_model_has(read, model, options, message):
    with pytest.raises(TopicdriftError, match=message):
        read(["wc"], update=model, **options)


def test_assigning_changes_nothing_and_drops_nothing(read, model):
    assigned = read(sample_table(), assign=model)
    assert (assigned.vocabulary, assigned.bags()) == (model.vocabulary, model.bags())
    bare = read(pl.DataFrame({"text": ["wc covid covid", "covid"]}), assign=model)
    assert bare.labels() == ["2003", "2003"] and bare.column("status") == ["ok", "no words"]


def test_a_file_changed_with_its_size_and_time_kept_is_other_input(tmp_path):
    path = tmp_path / "texts.csv"
    path.write_text("text\ntax\n")
    before, stamp = [Source(data).fingerprint() for data in (path, tmp_path)], path.stat()
    os.utime(path, (0, 0))
    assert [Source(data).fingerprint() for data in (path, tmp_path)] == before
    path.write_text("text\nwar\n")
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert not {Source(data).fingerprint() for data in (path, tmp_path)} & set(before)


def test_a_group_for_each_row_gets_a_notice(read, caplog):
    read(["tax"] * 20, group=list("ab") * 10)
    assert "names the right column" not in caplog.text
    read(["tax"] * 20, group=range(20))
    assert "20 rows bring 20 groups" in caplog.text


def test_a_huge_file_that_is_rewritten_under_its_old_date_is_other_input(tmp_path, monkeypatch):
    monkeypatch.setattr("topicdrift.corpus.readers.source._HASHED_BYTES", 3)
    (path := tmp_path / "huge.csv").write_text("text\nab")
    before, stamp = Source(path).fingerprint(), path.stat()
    assert Source(path).fingerprint() == before
    while path.stat().st_ctime_ns == stamp.st_ctime_ns:  # The file system's clock is coarse.
        path.write_text("text\ncd")
        os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert Source(path).fingerprint() != before
