"""Tables with extra cells, several header rows, merged cells or unusual types lose nothing."""

from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tests.corpus.helpers import rows_of, saved
from topicdrift import TopicdriftError
from topicdrift.corpus.readers.source import Source


@pytest.mark.parametrize("end", ["", "\t"])
def test_an_open_quote_among_tabs_swallows_no_row(tmp_path, end):
    titles = ['"Slow water', "Fast water", 'A pipe of 12"', '"Why" and how']
    content = "title\tyear\tcode\n" + "".join(f"{title}\t2020\tx{end}\n" for title in titles)
    assert rows_of(saved(tmp_path, "a.txt", content), text="title")["text"].to_list() == titles


def test_an_extra_cell_matters_only_before_a_column_in_use(tmp_path, caplog):
    rows = [f'2020,"rivers flood the town","Grant one","Index",2-s{n}' for n in range(6)]
    rows[2] = rows[2].replace('one",', 'one","Grant two",')
    path = saved(tmp_path, "a.csv", "\n".join(["Year,Abstract,Funding,Source,EID", *rows]))
    assert rows_of(path).rows() == [("2020", "rivers flood the town")] * 6
    assert "more cells than the header (1, such as line 4)" in caplog.text
    for options in ({"id": "eid"}, {"keep": ["Source"]}):
        with pytest.raises(TopicdriftError, match="line 4 has 6"):
            rows_of(path, **options)


def test_a_text_cut_at_its_comma_is_no_extra_cell(tmp_path):
    rows = ["2020,rivers flood the town,a"] * 5 + ["2020,rivers flood the town, and the farms,a"]
    with pytest.raises(TopicdriftError, match="line 7 has 4"):
        rows_of(saved(tmp_path, "a.csv", "\n".join(["year,text,code", *rows])))


SURVEYS = {
    "qualtrics": "StartDate,ResponseId,Q1\nStart Date,Response ID,What worries you?\n"
    '"{""ImportId"":""startDate""}","{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n',
    "qualtrics-sheet": "StartDate,ResponseId,Q1\nStart Date,Response ID,What worries you?\n",
    "surveymonkey": "StartDate,Respondent ID,Q1\n,,Open-Ended Response\n",
}


@pytest.mark.parametrize("name", SURVEYS)
def test_a_surveys_rows_of_labels_are_no_documents(tmp_path, caplog, name):
    path = saved(tmp_path, "a.csv", SURVEYS[name] + "2020-01-02,R_1,rents\n2020-01-03,R_2,floods\n")
    rows = rows_of(path, text="Q1", time="StartDate")
    assert rows.rows() == [("2020-01-02", "rents"), ("2020-01-03", "floods")]
    assert "of labels below the header" in caplog.text


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["year", "text"])
        sheet.merge_range("B3:B4", "2020")
        sheet.write_column("C3", ["rivers rise", "towns flood", "no year here"])
    assert rows_of(tmp_path / "a.xlsx", time="year")["time"].to_list() == ["2020", "2020", None]


def test_a_hash_inside_a_table_is_data(tmp_path):
    path = saved(tmp_path, "a.csv", "text,year\n#floods are back,2020\n# of farms lost,2021\n")
    assert rows_of(path)["text"].to_list() == ["#floods are back", "# of farms lost"]


KEY = UUID("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")
EVENING = datetime(2020, 12, 31, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (pa.array([Decimal(10**22 + 1)], pa.decimal128(30, 2)), str(10**22 + 1)),
        (pa.array([KEY.bytes], pa.uuid()), str(KEY)),
        (pa.array([EVENING], pa.timestamp("us", "+05:30")), "2021-01-01T01:30:00"),
        (pa.array([EVENING], pa.timestamp("ns", "-03:30")), "2020-12-31T16:30:00"),
    ],
)
def test_parquet_types_keep_their_values(tmp_path, values, text):
    table = pa.table({"text": ["rivers rise"], "key": values})
    pq.write_table(table, tmp_path / "a.parquet")
    for data in (tmp_path / "a.parquet", table):
        assert rows_of(data, id="key", keep="key")["id"][0].startswith(text)


@pytest.mark.parametrize(
    "values",
    [
        pa.array([Decimal(1)], pa.decimal256(50, 2)),
        pa.array([[Decimal(1)]], pa.list_(pa.decimal256(50, 2))),
        pa.array([[1]], pa.list_view(pa.int32())),
        pa.array([{"a": ["b"]}], pa.struct({"a": pa.large_list_view(pa.string())})),
    ],
)
def test_an_unused_column_of_any_type_does_no_harm(tmp_path, capfd, values):
    date = pa.array([EVENING], pa.timestamp("us", "Asia/Tokyo"))
    pq.write_table(
        pa.table({"text": ["rivers rise"], "x": values, "date": date}), tmp_path / "a.parquet"
    )
    assert rows_of(tmp_path / "a.parquet").rows() == [("2021-01-01T05:00:00", "rivers rise")]
    assert "panicked" not in capfd.readouterr().err


def test_old_int96_dates_and_pandas_periods(tmp_path):
    table = pa.table({"text": ["rivers rise"], "date": [datetime(1605, 11, 5)]})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert rows_of(tmp_path / "a.parquet")["time"].to_list() == ["1605-11-05T00:00:00"]
    frame = pd.DataFrame({"text": ["rivers rise"], "date": pd.PeriodIndex(["2020Q3"], freq="Q")})
    frame.to_parquet(tmp_path / "b.parquet")
    for data in (tmp_path / "b.parquet", frame, pa.table(frame)):
        assert rows_of(data)["time"].to_list() == ["2020Q3"]


@pytest.mark.parametrize("side", ["x.vocab", "x-seq.dat"])
def test_the_fingerprint_covers_the_files_beside_a_bag(tmp_path, side):
    source = Source(saved(tmp_path, "x-mult.dat", "1 0:2\n1 1:1\n"))
    saved(tmp_path, side, "1\n2\n")
    before = source.fingerprint()
    saved(tmp_path, "unrelated.txt", "words")
    assert source.fingerprint() == before
    saved(tmp_path, side, "2\n1\n1\n")
    assert source.fingerprint() != before


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "W", "D"])
def test_stored_periods_read_as_pandas_own_do(tmp_path, frequency):
    periods = pd.PeriodIndex(["1965-03-04", "2020-12-31"], freq=frequency)
    frame = pd.DataFrame({"text": ["rivers rise", "ovens cool"], "date": periods})
    frame.to_parquet(tmp_path / "a.parquet")
    stored, held = (rows_of(data)["time"].str.head(10) for data in (tmp_path / "a.parquet", frame))
    assert stored.to_list() == held.to_list()
