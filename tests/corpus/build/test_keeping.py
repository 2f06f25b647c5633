import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import topicdrift as td
from tests.corpus.helpers import ingested, sample_table
from topicdrift.corpus.stored.kept_types import typed
from topicdrift.runtime.errors import TopicdriftError

COLUMNS = {"text": "text", "time": "year", "id": "id"}


def table(seed=0, **columns):
    n_rows = len(next(iter(columns.values()), range(4)))
    return sample_table(n_rows, seed).hstack(pl.DataFrame(columns))


@pytest.mark.parametrize(
    ("written", "kind", "values"),
    [
        (["1", " -2 ", "", None, "NA"], pl.Int64, [1, -2, None, None, None]),
        (["1", "+.5", "1E-3", "2.", "."], pl.Float64, [1, 0.5, 0.001, 2, None]),
        (["TRUE", "false", "NA"], pl.Boolean, [True, False, None]),
        (["007", "12", ""], pl.String, ["007", "12", None]),
        (["1.1", "1.10", "2"], pl.String, ["1.1", "1.10", "2"]),
        (["1.20", "1.3"], pl.String, ["1.20", "1.3"]),
        (["12e3", "1204"], pl.String, ["12e3", "1204"]),
        (["1.50", "2.25", "3"], pl.Float64, [1.5, 2.25, 3]),
        (["1.0", "2.25"], pl.Float64, [1, 2.25]),
        (["1", "many"], pl.String, ["1", "many"]),
        (["NA", "ZA"], pl.String, ["NA", "ZA"]),
        (["1" * 20, "1"], pl.String, ["1" * 20, "1"]),
        (["\u0663", "1"], pl.String, ["\u0663", "1"]),
    ],
)
def test_a_column_is_typed_by_all_its_values(written, kind, values):
    column = typed(pl.Series(written, dtype=pl.String))
    assert (column.dtype, column.to_list()) == (kind, values)


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_numbers_come_back_exactly(numbers):
    assert typed(pl.Series(numbers).cast(pl.String)).to_list() == numbers


@pytest.mark.parametrize("form", ["csv", "ndjson", "parquet", "polars", "pandas"])
def test_every_format_keeps_the_same_values(form, tmp_path):
    kept = {"age": [30, None, 41], "vote": [0.25, 1.0, None], "code": ["007", None, "12"]}
    data = table(**kept, won=[True, None, False])
    expected = data.select(pl.int_range(3).alias("row"), *kept, "won")
    if form == "pandas":
        data = pd.DataFrame(data.to_dict(as_series=False))
    elif form != "polars":
        getattr(data, f"write_{form}")(data := tmp_path / f"rows.{form}")
    found = ingested(data, tmp_path, keep=[*kept, "won"], **COLUMNS).kept()
    assert found.equals(expected)
    assert found.schema == expected.schema


def test_digits_that_the_input_types_as_text_stay_text(tmp_path):
    data = table(district=["1", "2", "3"])
    data.write_parquet(tmp_path / "rows.parquet")
    categories = pd.DataFrame(data.to_dict(as_series=False))
    categories["district"] = pd.Categorical([1, 2, 3])
    for number, form in enumerate([data, data.lazy(), tmp_path / "rows.parquet", categories]):
        kept = ingested(form, tmp_path / str(number), keep="district", **COLUMNS).kept()
        assert kept["district"].to_list() == ["1", "2", "3"]


def test_metadata_is_kept_for_files_and_counts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for name in "abc":
        (folder / f"{name}.txt").write_text(f"wheat farm {name * 3}")
    about = pl.DataFrame({"file": ["c", "a"], "age": [3, 1]})
    files = ingested(folder, tmp_path / "1", metadata=about, keep=["age", "name"])
    assert files.kept().rows() == [(0, 1, "a"), (1, None, "b"), (2, 3, "c")]
    counts = ingested(np.eye(2), tmp_path / "2", metadata=about, keep="age")
    assert counts.kept().rows() == [(0, 3), (1, 1)]


def test_updates_follow_the_rows_that_are_added(tmp_path, caplog):
    first = table(age=[1, 2, 3])
    model = ingested(first, tmp_path / "0", **COLUMNS)
    assert model.kept().to_dict(as_series=False) == {"row": [0, 1, 2]}
    model = ingested(
        pl.concat([first[1:], table(1, age=[4, 5])]), tmp_path / "1", update=model, keep="age"
    )
    with pytest.raises(TopicdriftError, match="keeps the column 'age'"):
        ingested(table(2), tmp_path / "refused", update=model)
    model = ingested(table(2)[:1], tmp_path / "2", update=model, keep="none")
    model = ingested(table(3, Age=[6.5]), tmp_path / "3", update=model)
    assert model.kept()["age"].to_list() == [None, None, None, 4, 5, None, 6.5]
    assert ingested(table(5), tmp_path / "other", assign=model).kept().columns == ["row"]
    model = ingested(table(4, age=["old"]), tmp_path / "4", update=model, keep="party")
    assert model.kept()["age"].to_list()[3:] == ["4", "5", None, "6.5", "old"]
    assert model.kept()["row"].to_list() == list(range(8))
    assert model.kept()["party"].count() == 1
    assert "text from now on" in caplog.text


def test_a_stray_word_among_numbers_is_named(tmp_path, caplog):
    table(age=["1", "2", "n.d."]).write_csv(tmp_path / "rows.csv")
    ingested(tmp_path / "rows.csv", tmp_path, keep="age", **COLUMNS)
    assert "text, not numbers, as it holds 'n.d.'" in caplog.text


def test_any_other_name_can_be_kept(tmp_path):
    odd = {name: [1, 2] for name in ("hash", "position", "status", "GDP ($)", "Group")}
    data = sample_table(2).hstack([pl.Series(name, values) for name, values in odd.items()])
    model = ingested(data, tmp_path, keep=list(odd), **COLUMNS)
    assert model.kept().to_dict(as_series=False) == {"row": [0, 1], **odd}


@pytest.mark.parametrize(
    ("data", "keep", "message"),
    [
        (table(), "age", "no column 'age' for keep"),
        (table(), ["party", "id"], "'id' cannot be kept"),
        (table(), "*", "not a pattern"),
        (table(), [1, 2, 3, 4], "must name a column"),
        (table(), {"age": [1, 2, 3, 4]}, "must name a column"),
        (["wheat farm"], "text", "has none"),
        (np.eye(2), "age", "has none"),
    ],
)
def test_what_cannot_be_kept_is_refused(data, keep, message, tmp_path):
    with pytest.raises(TopicdriftError, match=message):
        ingested(data, tmp_path, keep=keep)


@pytest.mark.slow
def test_a_saved_model_keeps_its_columns_through_an_update(tmp_path):
    first, second = sample_table(60), sample_table(30, seed=1)
    model = td.TopicEvolution(3, runs=1, n_jobs=1)
    model.partial_fit(first, keep="party", folder=tmp_path / "model", **COLUMNS)
    kept = td.load(tmp_path / "model").partial_fit(second)._fitted.catalog.kept()
    assert kept["party"].to_list() == [*first["party"], *second["party"]]
