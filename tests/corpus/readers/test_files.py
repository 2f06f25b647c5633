"""A file as people save it gives the same rows as a clean one, or a message that says why not."""

import gzip
import json
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from tests.corpus.helpers import rows_of, saved
from topicdrift import TopicdriftError
from topicdrift.corpus import limits

CLEAN = (
    "date,party,text\n"
    '2020-03-04,Libéral,"Wages rise; unions strike, and ""the café"" shuts"\n'
    '2021-04-15,Green,"Forests burn\nacross the south"\n'
    "2022-09-30,Green,Rivers flood the old town\n"
)
ROWS = [
    ("2020-03-04", "Libéral", 'Wages rise; unions strike, and "the café" shuts'),
    ("2021-04-15", "Green", "Forests burn\nacross the south"),
    ("2022-09-30", "Green", "Rivers flood the old town"),
]
TABLE = pl.DataFrame(ROWS, schema=["date", "party", "text"], orient="row")
COLUMNS = {"text": "text", "time": "date", "group": "party"}
RECORDS = TABLE.to_dicts()
LINES = "\n".join(map(json.dumps, RECORDS))

SAVED = {
    "semicolons.csv": TABLE.write_csv(separator=";"),
    "tabs.tsv": TABLE.write_csv(separator="\t"),
    "declared.csv": "sep=;\n" + TABLE.write_csv(separator=";"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "utf16-without-bom.csv": CLEAN.encode("utf-16-le"),
    "excel-unicode.txt": TABLE.write_csv(separator="\t").encode("utf-16"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "Speeches\nExported: 2024-01-05, by hand\n\n" + CLEAN,
    "padded-title.csv": "Speeches,,\nExported,2024-01-05,\n,,\n" + CLEAN,
    "blank-rows.csv": CLEAN.replace("\n2021", "\n\n,,\n2021") + "\n\n",
    "header-case.csv": CLEAN.replace("date,party,text", " Date ,PARTY, Text"),
    "repeated-header.csv": CLEAN.replace("\n2022", "\ndate,party,text\n2022"),
    "trailing-comma.csv": CLEAN.replace("town\n", "town,\n"),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": LINES + "\n\n",
    "lines.json": LINES,
    "key-case.jsonl": LINES.replace('"text"', '"Text"', 1),
    "title-is-a-name.csv": "Text\n" + TABLE.write_csv(separator=";"),
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "page.json": json.dumps({"total": 3, "response": {"docs": RECORDS}}),
    "columns.json": json.dumps(TABLE.to_dict(as_series=False)),
    "pandas.json": TABLE.to_pandas().to_json(),
    "split.json": TABLE.to_pandas().to_json(orient="split"),
    "by-index.json": TABLE.to_pandas().to_json(orient="index"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_form_gives_the_same_rows(tmp_path, name):
    path = saved(tmp_path, name, SAVED[name])
    assert rows_of(path, **COLUMNS).rows() == ROWS
    assert rows_of(path, group="party").rows() == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("short.csv", CLEAN + "2023-01-01,Green\n", "line 6 has 2"),
        ("long.csv", CLEAN + "2023-01-01,Green,one, two\n", "line 6 has 4"),
        ("open-quote.csv", CLEAN + '2023,Green,"one\n2024,Green,two\n', "line 6: a quote"),
        ("twice.csv", "date,party,text,text\n2020,a,b c,d e\n", "several columns like 'text'"),
        ("absent.csv", "date,party,body\n2020,a,b\n", "'date', 'party', 'body'"),
        ("headless.csv", CLEAN.partition("\n")[2], "no header"),
        ("mixed.csv", (CLEAN * 2).encode() + b"2020,a,caf\xe9\n", "not utf-8 throughout"),
        ("empty.csv", "", "no documents"),
        ("header-only.csv", "date,party,text\n", "no documents"),
        ("cut.jsonl", LINES.replace('south"}', "south"), "line 2"),
        ("numbers.json", "[1, 2]", "record 1"),
        ("cut.csv.gz", gzip.compress(CLEAN.encode())[:-20], "cannot be read"),
        ("false.parquet", CLEAN, "as Parquet"),
        ("false.xlsx", CLEAN, "as a workbook"),
        ("false.dta", CLEAN, "as a Stata file"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(TopicdriftError, match=message):
        rows_of(saved(tmp_path, name, content), **COLUMNS)


@pytest.mark.parametrize("key", ["sitting.u{}", "2020-01-0{}", "sport"])
def test_a_first_row_of_prose_is_no_header(tmp_path, key):
    texts = [f"Speaker {n} says that the river will rise again" for n in range(1, 5)]
    content = "".join(f"{key.format(n)}\t{text}\n" for n, text in enumerate(texts, 1))
    for data in (saved(tmp_path, "in/a.txt", content), tmp_path / "in"):
        assert rows_of(data)["text"].to_list() == texts
    assert rows_of(data, text="column_2", group="column_1")["group"][0] == key.format(1)


def test_a_question_is_a_header(tmp_path):
    path = saved(tmp_path, "a.csv", "Nr,What worries you most in your town?\n1,the river rises\n")
    assert rows_of(path)["text"].to_list() == ["the river rises"]


def test_a_missing_file_is_not_taken_for_a_text():
    for data in ("absent.csv", ["absent.csv"]):
        with pytest.raises(TopicdriftError, match=r"no file or folder absent\.csv"):
            rows_of(data)


def test_other_encodings_are_named(tmp_path, caplog):
    path = saved(tmp_path, "a.csv", "text\nПривет мир и все люди\n".encode("cp1251"))
    assert rows_of(path, encoding="cp1251")["text"].to_list() == ["Привет мир и все люди"]
    with pytest.raises(TopicdriftError, match="--encoding"):
        rows_of(path, encoding="utf-8")
    rows_of(saved(tmp_path, "b.csv", SAVED["windows.csv"]))
    assert "read as Windows-1252" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "é",
        "The taraXÜ corpus of translations",
        "✅ 👩‍🎨 ⚠ €€ §§ ©®",
        "Ã la ¿½? ‰‰‰",
        "中 ж ع ह ก ß",
    ],
)
def test_valid_utf8_is_read_as_utf8_however_odd(tmp_path, text):
    assert rows_of(saved(tmp_path, "a.csv", f"text\n{text}\n"))["text"].to_list() == [text]


def test_the_first_accent_may_come_late(tmp_path):
    content = "text\n" + "plain words only\n" * 70_000 + "the café is open\n"
    assert rows_of(saved(tmp_path, "a.csv", content.encode("cp1252")))["text"][-1][4:8] == "café"


def test_tabs_without_quoting_keep_their_quotes(tmp_path):
    texts = ['"We shall fight', "on the beaches", 'and never give up"', '"No," he said']
    content = "year\ttext\n" + "".join(f"2020\t{text}\n" for text in texts)
    assert rows_of(saved(tmp_path, "a.tsv", content))["text"].to_list() == texts


def test_one_column_is_not_split(tmp_path):
    texts = ["rivers rise; towns flood", "wages fall; unions strike", "one, two; three"]
    assert rows_of(saved(tmp_path, "a.csv", "\n".join(["text", *texts])))["text"].to_list() == texts


def test_a_lone_line_is_one_record(tmp_path):
    path = saved(tmp_path, "a.jsonl", '{"text": "rivers flood", "tags": [{"name": "rain"}]}')
    assert rows_of(path, text="text").rows() == [("rivers flood",)]


def test_prose_under_a_heading_is_no_table(tmp_path):
    paths = [
        saved(tmp_path, name, "Abstract\nRivers rise, towns flood.\n")
        for name in ("a.txt", "b.txt")
    ]
    assert rows_of(paths)["id"].to_list() == ["a.txt", "b.txt"]


def test_long_fields_are_read_up_to_the_limit(tmp_path, read, monkeypatch):
    path = saved(tmp_path, "a.csv", "text\n" + "word " * 100_000 + "\n")
    assert read(path).column("length") == [100_000]
    monkeypatch.setattr(limits, "FIELD_BYTES", 1_000)
    with pytest.raises(TopicdriftError, match="the limit is 1,000"):
        read(path)


def test_a_workbook_with_notes_titles_and_real_dates(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Collected in 2024")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Speeches")
        sheet.write_row(2, 1, TABLE.columns)
        for number, (day, *rest) in enumerate(ROWS, 3):
            sheet.write_row(number, 1, [date.fromisoformat(day), *rest])
    rows = rows_of(tmp_path / "a.xlsx", **COLUMNS)
    assert rows.with_columns(pl.col("time").str.head(10)).rows() == ROWS


def test_two_likely_sheets_need_a_choice(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        TABLE.write_excel(book, "First")
        TABLE[:1].write_excel(book, "Second")
    with pytest.raises(TopicdriftError, match="--sheet"):
        rows_of(tmp_path / "a.xlsx")
    assert rows_of(tmp_path / "a.xlsx", sheet="second").height == 1


def test_several_files_may_differ_in_format_and_column_order(tmp_path):
    TABLE[:1].select("text", "party", "date").write_parquet(tmp_path / "a.parquet")
    TABLE[1:].rename(str.upper).write_csv(tmp_path / "b.csv")
    assert rows_of([tmp_path / "a.parquet", tmp_path / "b.csv"], **COLUMNS).rows() == ROWS
    assert rows_of(tmp_path, **COLUMNS).rows() == ROWS


def test_nested_fields_have_dotted_names(tmp_path):
    path = saved(tmp_path, "a.jsonl", '{"text": "a \\ud83d", "user": {"name": "Ann"}}\n' * 2)
    assert rows_of(path, group="user.name").rows() == [("Ann", "a ?")] * 2


def test_a_folder_takes_time_and_group_from_its_paths(tmp_path, read):
    for name in ("Green/2020-03-04_a.txt", "Left/2021-04-15.txt", "Left/.hidden.txt"):
        saved(tmp_path / "texts", name, "rivers flood")
    result = read(tmp_path / "texts", group="folder", period="month")
    assert result.column("id") == ["Green/2020-03-04_a.txt", "Left/2021-04-15.txt"]
    assert (result.labels(), result.groups) == (["2020-03", "2021-04"], ["Green", "Left"])


def test_numbered_files_are_not_months(tmp_path):
    for name in ("2020/01.txt", "2020/02.txt", "2021/01.txt"):
        saved(tmp_path, name, "rivers flood")
    assert rows_of(tmp_path)["time"].to_list() == ["2020", "2020", "2021"]


def test_a_folder_is_matched_to_its_metadata_by_name(tmp_path, caplog):
    for name in "abc":
        saved(tmp_path / "texts", f"{name}.txt", f"text {name}")
    table = saved(tmp_path, "about.csv", "year,speech,party\n2021,b,Left\n2020,a.txt,Green\n")
    rows = rows_of(tmp_path / "texts", metadata=table, group="party")
    assert rows.select("time", "group", "text").rows() == [
        ("2020", "Green", "text a"),
        ("2021", "Left", "text b"),
        (None, None, "text c"),
    ]
    assert "'c.txt'" in caplog.text


BAGS = {
    "docword.x.txt": "3\n3\n3\n1 1 2\n1 3 1\n3 2 4\n",
    "x.ldac": "2 0:2 2:1\n0\n1 1:4.0\n",
    "x.mm": "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 2\n1 3 1\n3 2 4\n",
}


@pytest.mark.parametrize("name", BAGS)
def test_bags_of_words(tmp_path, read, name):
    saved(tmp_path, "vocab.x.txt" if "docword" in name else f"{name}.vocab", "ant\nBee\ncat\n")
    result = read(saved(tmp_path, name, BAGS[name]))
    assert result.bags() == {0: {"ant": 2, "cat": 1}, 2: {"Bee": 4}}
    assert result.column("status") == ["ok", "no text", "ok"]


def test_time_slices_come_from_the_file_beside(tmp_path, read):
    path = saved(tmp_path, "x-mult.dat", "1 0:2\n1 1:1\n1 1:4\n")
    saved(tmp_path, "x-seq.dat", "2\n1\n2")
    assert read(path).labels() == ["0", "1", "1"]
    saved(tmp_path, "x-seq.dat", "2\n1\n5")
    with pytest.raises(TopicdriftError, match="add up to 6"):
        read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3\n3\n3\n1 1 2\n1 3 1\n", "announces 3 counts"),
        ("3\n3\n1\n1 9 2\n", "as UCI"),
        ("3\n3\n1\n1 1 2.5\n", "fractional"),
        ("99999999999\n3\n1\n1 1 2\n", "limits"),
        ("1 0:2\n2 1:1\n", "line 2"),
        ("1 99999999999:2\n", "words run from"),
    ],
)
def test_faulty_bags(tmp_path, read, content, message):
    with pytest.raises(TopicdriftError, match=message):
        read(saved(tmp_path, "bag", content))


def test_texts_that_are_taken_for_windows_1252_are_mentioned(tmp_path, caplog):
    saved(tmp_path, "a.txt", "the café is open")
    path = saved(tmp_path, "b.txt", "the café is shut".encode("cp1252"))
    assert rows_of(tmp_path)["text"].to_list() == ["the café is open", "the café is shut"]
    assert f"Windows-1252 (1), such as {path}" in caplog.text
    assert rows_of(path)["text"].to_list() == ["the café is shut"]
    assert f"{path} is read as Windows-1252" in caplog.text
