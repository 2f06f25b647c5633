import csv
import errno
import io
import re
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicdrift import load
from topicdrift.analysis import export
from topicdrift.analysis.export import csv_chunks, write_table
from topicdrift.runtime.errors import TopicdriftError

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-5\n=1"]
HARMLESS = ["plain", "-5", "-0.5", "a=b", "{=1+1}", "<r>x</r>", "https://a.invalid", 'a,"b"\nc']
HOSTILE = pl.DataFrame({"text": FORMULAS + HARMLESS, "number": -0.25})


def read_csv(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize(("name", "delimiter"), [("t.csv", ","), ("t.TSV", "\t")])
def test_only_formulas_get_an_apostrophe(tmp_path, name, delimiter):
    write_table(HOSTILE, tmp_path / name)
    expected = [f"'{text}" for text in FORMULAS] + HARMLESS
    rows = read_csv((tmp_path / name).read_bytes().decode(), delimiter)
    assert rows == [["text", "number"], *([text, "-0.25"] for text in expected)]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("=+-@\t\r\n ,;\"'a"))
def test_any_text_comes_back_from_csv_and_starts_no_formula(text):
    cell = read_csv("".join(csv_chunks(pl.DataFrame({"n": [1], "text": [text]}))))[1][1]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


def test_a_columns_name_starts_no_formula():
    table = pl.DataFrame({"=A1": [1], "'=A1": [2], "a,b": [3]})
    assert read_csv("".join(csv_chunks(table))) == [["'=A1", "'=A1", "a,b"], ["1", "2", "3"]]


def test_parquet_and_xlsx_are_verbatim_and_hold_no_formula(tmp_path):
    write_table(HOSTILE, tmp_path / "t.parquet")
    write_table(HOSTILE, tmp_path / "t.xlsx")
    assert pl.read_parquet(tmp_path / "t.parquet").equals(HOSTILE)
    assert pl.read_excel(tmp_path / "t.xlsx").equals(HOSTILE)
    sheet = zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")
    assert not re.search(rb"<f[ >]", sheet)
    assert b"hyperlink" not in sheet


def test_a_long_table_has_one_header_and_an_empty_one_has_it_too(monkeypatch):
    monkeypatch.setattr(export, "_ENTRIES_AT_ONCE", 2)
    table = pl.DataFrame({"n": range(5)})
    assert "".join(csv_chunks(table)) == "n\n0\n1\n2\n3\n4\n"
    assert "".join(csv_chunks(table.clear())) == "n\n"


@pytest.mark.parametrize("table", [{"n": np.zeros(1_048_576)}, {"text": ["x" * 32_768]}])
def test_what_a_sheet_would_cut_is_refused(tmp_path, table):
    with pytest.raises(TopicdriftError, match="a sheet takes"):
        write_table(pl.DataFrame(table), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_older_file(tmp_path, monkeypatch):
    def failing(*_):
        yield "text\n"
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "t.csv").write_text("older")
    monkeypatch.setattr(export, "csv_chunks", failing)
    with pytest.raises(TopicdriftError, match=r"t\.csv: No space left"):
        write_table(HOSTILE, tmp_path / "t.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize("name", ["topics", "words", "prevalence", "events", "documents"])
def test_every_table_exports_in_every_format(model, tmp_path, name):
    table = getattr(model, name)()
    for suffix, read in {
        "parquet": pl.read_parquet,
        "csv": pl.read_csv,
        "xlsx": pl.read_excel,
    }.items():
        model.export(name, tmp_path / f"t.{suffix}")
        found = read(tmp_path / f"t.{suffix}")
        assert (found.columns, found.height) == (table.columns, table.height)
        assert found["topic"].to_list() == table["topic"].to_list()


@pytest.mark.parametrize(
    ("name", "file", "options", "message"),
    [
        ("terms", "t.csv", {}, "one of topics"),
        ("topics", "t.pdf", {}, r"End it with \.csv"),
        ("topics", "t.csv", {"by_group": True}, "not for topics"),
        ("words", "t.csv", {"mixtures": True}, "not for words"),
        ("words", ".", {}, "is a folder"),
    ],
)
def test_a_bad_export_is_refused(model, tmp_path, name, file, options, message):
    with pytest.raises(TopicdriftError, match=message):
        model.export(name, tmp_path / file, **options)


def test_pyldavis_inputs_describe_one_period(model, ids):
    inputs = model.pyldavis(2004)
    of_period = model.documents(mixtures=True).filter(period="2004", status="ok")
    assert inputs["doc_topic_dists"] == pytest.approx(
        of_period.select("^topic_.*$").to_numpy(), abs=1e-6
    )
    assert inputs["doc_lengths"].tolist() == of_period["length"].to_list()
    assert inputs["topic_term_dists"].shape == (model.active_.shape[1], len(inputs["vocab"]))
    assert inputs["topic_term_dists"].sum(1) == pytest.approx(1)
    assert inputs["vocab"][inputs["topic_term_dists"][ids["farm"]].argmax()] == "harvest"
    assert inputs["term_frequency"].sum() == pytest.approx(of_period["length"].sum(), rel=0.01)
    assert "carbon" not in inputs["vocab"]
    with pytest.raises(TopicdriftError, match="no period '1999'; there are 2000"):
        model.pyldavis("1999")


def test_pyldavis_numbers_topics_from_1_as_it_keeps_0_for_none(model):
    inputs = model.pyldavis()
    assert (inputs["start_index"], inputs["sort_topics"]) == (1, False)


def test_pyldavis_has_the_words_of_a_period_of_late_documents(model, tmp_path):
    model.save(tmp_path / "model")
    updated = load(tmp_path / "model")
    updated.partial_fit(["harvest harvest carbon"] * 3, time=["1990-01-01"] * 3, group=["Whig"] * 3)
    inputs = updated.pyldavis(1990)
    assert dict(zip(inputs["vocab"], inputs["term_frequency"], strict=True)) == {
        "harvest": 6,
        "carbon": 3,
    }
    assert inputs["topic_term_dists"].sum(1) == pytest.approx(1)
    assert inputs["doc_lengths"].tolist() == [3, 3, 3]
