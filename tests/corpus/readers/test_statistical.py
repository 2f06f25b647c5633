"""Stata, SPSS and SAS files show their labels and dates, and tables are written as such."""

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from tests.corpus.helpers import rows_of
from topicdrift import TopicdriftError
from topicdrift.analysis.export import write_table

WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}
TEXTS = ["Die Flüsse steigen", "ovens cool " * 300 + "slowly", None]


@pytest.mark.parametrize("ending", ["dta", "sav"])
def test_codes_show_their_labels_and_scales_stay_numbers(tmp_path, read, ending):
    table = pl.DataFrame(
        {"q7": TEXTS, "party": [1.0, 2.0, None], "scale": [0, 4, 5], "code": ["1.10", "1.20", ""]}
    )
    labels = {"party": {1: "Libéral", 2: "Green"}, "scale": {0: "Left", 10: "Right"}}
    WRITERS[ending](
        table.fill_null(""), path := tmp_path / f"a.{ending}", variable_value_labels=labels
    )
    assert rows_of(path, group="party").rows() == list(
        zip(["Libéral", "Green", None], TEXTS, strict=True)
    )
    kept = read(path, keep=["scale", "code"]).kept().drop("row")
    assert kept.rows() == [(0, "1.10"), (4, "1.20"), (5, None)]


def test_declared_missing_values_are_missing(tmp_path):
    table = pl.DataFrame({"text": ["rivers rise", "refused"], "age": [30, 99]})
    pyreadstat.write_sav(
        table, tmp_path / "a.sav", missing_ranges={"age": [99], "text": ["refused"]}
    )
    assert rows_of(tmp_path / "a.sav", group="age").rows() == [("30", "rivers rise"), (None, None)]


@pytest.mark.parametrize(
    ("ending", "display", "number", "written"),
    [
        ("dta", "%tdDD/NN/CCYY", 21_978, "2020-03-04"),
        ("dta", "%td", -1, "1959-12-31"),
        ("dta", "%tc", 21_978 * 86_400_000 + 3_600_000, "2020-03-04T01:00:00"),
        ("dta", "%tw", 60 * 52 + 1, "2020-01-08"),
        ("dta", "%tm", 722, "2020-03"),
        ("dta", "%tq", 241, "2020Q2"),
        ("dta", "%th", 121, "2020-07"),
        ("dta", "%ty", 2020, "2020"),
        ("sav", "EDATE10", 13_802_659_200, "2020-03-04"),
        ("sav", "DATETIME20", 13_802_659_260, "2020-03-04T00:01:00"),
        ("xpt", "MMDDYY10.", 21_978, "2020-03-04"),
        ("xpt", "DATETIME20.", 21_978 * 86_400 + 60, "2020-03-04T00:01:00"),
    ],
)
def test_dates_are_known_by_their_display_format(tmp_path, ending, display, number, written):
    table = pl.DataFrame({"q7": ["rivers rise"] * 2, "w": [float(number), None]})
    WRITERS[ending](table, path := tmp_path / f"a.{ending}", variable_format={"w": display})
    assert rows_of(path, time="w")["time"].to_list() == [written, None]


@pytest.mark.parametrize("ending", ["dta", "sav"])
@pytest.mark.parametrize("n_rows", [0, 3])
def test_a_table_comes_back_as_it_was_written(tmp_path, ending, n_rows):
    table = pl.DataFrame(
        {
            "text": TEXTS,
            "to": [1, None, 2**40],
            "Größe (m)": pl.Series([0.1, None, 2], dtype=pl.Float32),
            "2nd": [True, False, None],
            "Text": pl.Series([None] * 3, dtype=pl.String),
        }
    )[:n_rows]
    write_table(table, path := tmp_path / f"a.{ending}")
    back, about = getattr(pyreadstat, f"read_{ending}")(path, output_format="polars")
    assert back.columns == ["text", "vto", "Groe_m", "v2nd", "Text_2"]
    assert about.column_labels == table.columns
    rows = [(TEXTS[0], 1, 0.1, 1, ""), (TEXTS[1], None, None, 0, ""), ("", 2**40, 2, None, "")]
    assert back.rows() == rows[:n_rows]
    if ending == "dta" and n_rows:
        assert pd.read_stata(path)["text"].to_list() == [*TEXTS[:2], ""]


def test_a_text_too_long_for_spss_is_refused(tmp_path):
    with pytest.raises(TopicdriftError, match="SPSS cannot hold"):
        write_table(pl.DataFrame({"text": ["a" * 40_000]}), tmp_path / "a.sav")
