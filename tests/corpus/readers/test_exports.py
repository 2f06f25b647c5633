"""Exports load with no flags and lose no record; other structured files are refused by name."""

import gzip
import json
import textwrap
from datetime import date, timedelta

import docx
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.corpus.helpers import rows_of, saved
from topicdrift import TopicdriftError

RIS = """Provider: A Library

TY  - JOUR
AU  - Ash, A.
AU  - Birch, B.
T1  - Rivers rise
AB  - Towns flood
in spring.
JO  - Water
PY  - 2019///
DA  - 2019/03/04/
DO  - 10.1/a
ER  -

TY  - BOOK
TI  - Bread
N2  - Ovens cool.
Y1  - 2020
ID  - 7
ER  -
"""
WOS = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Ash, A.
   Birch, B.
TI Rivers rise
SO Water
AB Towns flood
   in spring.
PD MAR 4
PY 2019
UT WOS:1
ER

PT J
TI Bread
AB Ovens cool.
PD SPR
PY 2020
UT WOS:2
ER

EF
"""
WOS_TABS = (
    "PT\tAU\tTI\tSO\tAB\tPD\tPY\tUT\n"
    "J\tAsh, A.; Birch, B.\tRivers rise\tWater\tTowns flood in spring.\tMAR 4\t2019\tWOS:1\t\n"
    "J\t\tBread\t\tOvens cool.\t\t2020\tWOS:2\t\n"
)
MEDLINE = """
PMID- 11
OWN - NLM
DP  - 2019 Mar 4
TI  - Rivers rise
AB  - Towns flood
      in spring.
AU  - Ash, A.
AU  - Birch, B.
JT  - Water

PMID- 12
DP  - 2020 Winter
TI  - Bread
AB  - Ovens cool.
"""
BIBTEX = """% Encoding: UTF-8
@string{w = "Water"}
@Article{ash,
  Author = {Ash, A.; Birch, B.},
  Title = {{Rivers} \\emph{rise}},
  abstract = "Towns flood
     in spring.",
  journal = w, % checked
  date = {2019-03-04},
}
@book{ash, title = "Bread", abstract = {Ovens cool.}, year = 2020}
"""
REFERENCES = {
    "a.ris": (RIS, ["10.1/a", "7"]),
    "ris.txt": (RIS, ["10.1/a", "7"]),
    "narrow.ris": (RIS.replace("  -", " -"), ["10.1/a", "7"]),
    "savedrecs.txt": (WOS, ["WOS:1", "WOS:2"]),
    "pasted.txt": (WOS.replace("AB ", "AB\xa0"), ["WOS:1", "WOS:2"]),
    "tabs.txt": (WOS_TABS, ["WOS:1", "WOS:2"]),
    "a.nbib": (MEDLINE, ["11", "12"]),
    "pubmed.txt": (MEDLINE, ["11", "12"]),
    "a.bib": (BIBTEX, ["ash", "ash"]),
    "bibtex.txt": (BIBTEX, ["ash", "ash"]),
}
TEXTS = ["Rivers rise\n\nTowns flood in spring.", "Bread\n\nOvens cool."]


@pytest.mark.parametrize("name", REFERENCES)
def test_references_have_the_same_columns_in_every_format(tmp_path, name):
    content, ids = REFERENCES[name]
    windows = gzip.compress(content.replace("\n", "\r\n").encode("utf-16"))
    for path in (saved(tmp_path, name, content), saved(tmp_path, name + ".gz", windows)):
        assert rows_of(path).rows() == list(zip(["2019-03-04", "2020"], ids, TEXTS, strict=True))
    rows = rows_of(path, text="title", time="year", group="journal", keep="authors").drop("id")
    assert rows.row(0) == ("2019", "Water", "Rivers rise", "Ash, A.; Birch, B.")


def test_exports_mix_in_a_folder_beside_a_note(tmp_path, caplog):
    paths = [saved(tmp_path, name, content) for name, (content, _) in REFERENCES.items()]
    saved(tmp_path, "README.txt", "What we searched for.")
    for data in (paths, tmp_path):
        assert rows_of(data)["text"].to_list() == TEXTS * len(REFERENCES)
    assert "README.txt" in caplog.text


def test_a_bibliography_does_not_displace_a_folders_texts(tmp_path):
    for name, content in {"a.txt": "Rivers rise.", "b.txt": "Ovens cool.", "c.bib": BIBTEX}.items():
        saved(tmp_path, name, content)
    assert rows_of(tmp_path)["id"].to_list() == ["a.txt", "b.txt"]


def test_records_without_an_end_are_kept(tmp_path, caplog):
    assert rows_of(saved(tmp_path, "a.ris", RIS.replace("ER  -\n", "")))["text"].to_list() == TEXTS
    assert "lack their end, ER (2)" in caplog.text


def test_joined_files_keep_every_record(tmp_path):
    for name in ("a.ris", "savedrecs.txt", "a.nbib", "a.bib"):
        content = "\ufeff" + REFERENCES[name][0].lstrip()
        assert rows_of(saved(tmp_path, name, content * 2))["text"].to_list() == TEXTS * 2


WORDS = st.lists(st.sampled_from(["EF", "TY", "PT", "AB", "-", "é", "5%", "a:"]), min_size=1)


@seed(0)
@settings(max_examples=25, deadline=None, database=None)
@given(st.lists(WORDS.map(" ".join), min_size=1, max_size=4), st.integers(2, 20))
def test_wrapped_abstracts_come_back_whole(tmp_path_factory, abstracts, width):
    forms = [
        ("TY  - JOUR\nPY  - 2020\nAB  - {}\nER  - \n", "\n"),
        ("PT J\nPY 2020\nAB {}\nER\n", "\n   "),
        ("PMID- 1\nDP  - 2020\nAB  - {}\n\n", "\n      "),
        ("@misc{{a,\nabstract = {{{}}}}}\n", "\n "),
    ]
    for form, wrap in forms:
        content = "".join(form.format(wrap.join(textwrap.wrap(a, width))) for a in abstracts)
        path = saved(tmp_path_factory.getbasetemp(), "wrapped.txt", content)
        assert rows_of(path)["text"].to_list() == abstracts


def test_latex_becomes_letters_and_no_prose_is_lost(tmp_path):
    title = r"M{\"u}ller's Stra\ss e, \c{c}a, na\"{\i}ve: 5% of US$3 \& \texttt{code} $\alpha$ rays"
    rows = rows_of(saved(tmp_path, "a.bib", f"@misc{{a, title = {{{title}}}, month = mar}}"))
    assert rows["text"][0] == "Müller's Straße, ça, naïve: 5% of US3 & code α rays"


@pytest.mark.parametrize(
    "fault", ["Ovens {cool.", "Ovens} cool.", "Ovens}} cool.,\nnote = {a", "Ovens}\nnote = {a"]
)
def test_a_broken_bibtex_entry_costs_only_itself(tmp_path, read, caplog, fault):
    content = BIBTEX.replace("Ovens cool.", fault) + "@misc{z, title = {Dams hold}, year = 2021}"
    assert read(saved(tmp_path, "a.bib", content)).column("status") == ["ok", "unreadable", "ok"]
    assert "entries cannot be read (1), such as that on line 11" in caplog.text


@pytest.mark.parametrize(
    ("fields", "text", "day"),
    [
        ('title = r # " rise" # {}, year = 2019', "Rivers rise", "2019"),
        ("title = {Rivers}, subtitle = {Why}, date = {2019-03/2019-05}", "Rivers: Why", "2019-03"),
        ('title = {A}, year = 2019, month = "4~" # jul', "A", "2019-07-04"),
        ("title = {A}, year = 2019, month = 7, day = 4,", "A", "2019-07-04"),
        ("title = {A}, year = 2019, month = {Jan-Feb}", "A", "2019-01"),
        ("title = {A}, crossref = {BOOK}", "A", "2011-05"),
        ("title = {A}, crossref = {absent}, year = {2019}", "A", "2019"),
        ("Title = {A}, EarlyAccessDate = {FEB 2022}", "A", "2022-02"),
        ("title = {Odds {[}1.1;\n   OR = 2) rose}, year = 2019", "Odds [1.1; OR = 2) rose", "2019"),
        ("title = {Sets \\{one\\\n  } two}, year = 2019", "Sets one two", "2019"),
        ("title = {A lone \\{ brace}, year = 2019", "A lone brace", "2019"),
        ('title = "M{\\"u}ller, {"}a{"} (b)", year = 2019', 'Müller, "a" (b)', "2019"),
    ],
)
@pytest.mark.parametrize("brackets", ["{}", "()"])
def test_bibtex_follows_its_own_grammar(tmp_path, fields, text, day, brackets):
    content = (
        f'@String{{R = "Riv" # "ers"}}\n@comment{{x}}\n@misc{brackets[0]}a, {fields}{brackets[1]}\n'
        "@book{book, title = {B}, abstract = {Of the book}, year = 2011, month = may}"
    )
    assert rows_of(saved(tmp_path, "a.bib", content)).row(0) == (day, "a", text)


@pytest.mark.parametrize(
    ("fields", "day"),
    [
        ("C6  - FEB 2022", "2022-02"),
        ("C6  - grant 2022-17", None),
        ("PY  - 2021\nC6  - DEC 2020", "2021"),
        ("PY  - 2021\nDA  - 4 MAR", "2021-03-04"),
        ("PY  - 2021\nDA  - 03/04/2021", "2021"),
        ("PY  - 2021/03/04/Spring", "2021-03-04"),
        ("PY  - NA\nDA  - 4. marts 2021", "2021-03-04"),
    ],
)
def test_a_references_date_is_as_exact_as_is_sure(tmp_path, fields, day):
    content = f"{RIS}TY  - JOUR\nTI  - In 1999\nAB  - NA\nDO  - NA\n{fields}\nER  -\n"
    time, key, text = rows_of(saved(tmp_path, "a.ris", content)).row(-1)
    assert (time, text) == (day, "In 1999") and key != "NA"


CLASSIC = """Download Request: All Documents: 1-2
Terms: (rivers)

          1 of 2 DOCUMENTS

          The Daily Wave

     March 4, 2019 Monday 9:15 AM GMT
          Late Edition

Rivers rise

BYLINE: Ann Ash

LENGTH: 6 words

MAYOR: Towns flood
in spring.

CLERK: They do.

LOAD-DATE: March 9, 2019

SUBJECT: FLOODS (90%)

          Copyright 2019 Wave Ltd
          All Rights Reserved

          Dokument 2 von 2

          Das Blatt

     Freitag 1. Mai 2020

Bread

LÄNGE: 2 Wörter

Ovens cool.

UPDATE: 2. Mai 2020
"""
UNI = """Rivers rise
The Daily Wave
March 4, 2019 Monday

Copyright 2019 Wave Ltd All Rights Reserved
Length:\xa06 words
Byline:\xa0Ann Ash
Body

MAYOR: Towns flood in spring.

CLERK: They do.

Classification
Language: ENGLISH
Load-Date: March 9, 2019

End of Document
Bread
Das Blatt
1 May 2020
Length: 2 words
Body
Ovens cool.
Load-Date: May 2, 2020
End of Document
"""


@pytest.mark.parametrize("content", [CLASSIC, UNI], ids=["classic", "uni"])
def test_nexis_articles_are_headline_and_body(tmp_path, content):
    rows = rows_of(saved(tmp_path, "a.TXT", content), group="source", keep="byline")
    first = "Rivers rise\n\nMAYOR: Towns flood in spring.\n\nCLERK: They do."
    assert rows.drop("id").rows() == [
        ("2019-03-04", "The Daily Wave", first, "Ann Ash"),
        ("2020-05-01", "Das Blatt", TEXTS[1], None),
    ]


def test_an_articles_prose_gives_no_date_and_no_end(tmp_path):
    content = UNI.replace("Byline", "Highlight: Years on from\nMay 2, 2011 it rains\nByline")
    content = content.replace("CLERK", "Classification\n\nCLERK")
    day, _, text = rows_of(saved(tmp_path, "a.txt", content)).row(0)
    assert day == "2019-03-04" and text.endswith("Classification\n\nCLERK: They do.")


def test_labels_and_a_cover_in_another_language_are_no_text(tmp_path):
    article = (
        "   {n} van 6 DOCUMENTEN\n\n   Copyright 2003 Blad\n   Het Blad\n\n   "
        "{n} mei 2003 zondag\n\nKOP: Hoog water\n\nPAGINA: {n}\n\nTEKST:\n\n"
        "DIJKGRAAF: Het stijgt.\n\nLOAD-DATE: May 9, 2003\n\n"
    )
    content = "Opdracht van de bibliotheek\n" * 20 + "".join(
        article.format(n=n + 1) for n in range(6)
    )
    rows = rows_of(saved(tmp_path, "a.txt", content), group="source").drop("id")
    assert rows.row(5) == ("2003-05-06", "Het Blad", "Hoog water\n\nDIJKGRAAF: Het stijgt.")


def test_nexis_uni_is_read_from_its_word_files(tmp_path):
    document = docx.Document()
    for line in UNI.splitlines():
        document.add_paragraph(line)
    document.save(tmp_path / "Files(2).DOCX")
    assert rows_of(tmp_path).equals(rows_of(saved(tmp_path, "a.txt", UNI)))


STAMPS = [
    "%d/%m/%Y, 21:05 - ",
    "%m/%d/%y, 9:05\u202fPM - ",
    "%d.%m.%y, 21:05 - ",
    "%d/%m/%y 9:05 p.\xa0m. - ",
    "%d-%m-%Y 21:05 - ",
    "%Y/%m/%d 下午9:05 - ",
    "[%d/%m/%Y, 21:05:09] ",
    "[%m/%d/%y, 9:05:09 PM] ",
    "[%d.%m.%y, 21:05:09] ",
    "[%Y-%m-%d, 21.05.09] ",
    "%y. %m. %d. 오후 9:05 - ",
    "%y/%m/%d 21:05 - ",
    "%d\u200f/%m\u200f/%Y، 9:05 م - ",
]


def chat(stamp, messages, first=date(2021, 1, 30)):
    days = (first + timedelta(n) for n in range(len(messages)))
    return "".join(
        f"{day.strftime(stamp)}{text}\n" for day, text in zip(days, messages, strict=True)
    )


@pytest.mark.parametrize("stamp", STAMPS)
def test_chats_of_every_phone(tmp_path, caplog, stamp):
    messages = ['Bo changed the subject to "Plan: B"', "Ann: Note: rivers\n\nrise"]
    messages += ["+1 555: <Media omitted>", "Bo: ovens cool <This message was edited>"]
    rows = rows_of(saved(tmp_path, "a.txt", chat(stamp, messages)), group="sender")
    assert rows.drop("id").rows() == [
        ("2021-01-31", "Ann", "Note: rivers\n\nrise"),
        ("2021-02-01", "+1 555", None),
        ("2021-02-02", "Bo", "ovens cool"),
    ]
    assert "who joined (1)" in caplog.text


def test_a_message_keeps_lines_that_look_like_the_apps(tmp_path):
    messages = [
        "Ann: plan\n02/03/2021 10:00 - meet",
        "Ann: so\n05/03/2021, 10:00 - march\nand sing",
    ]
    messages += ["Bo: <the best one yet>", *["Bo: <Pominięto multimedia>"] * 3]
    texts = rows_of(saved(tmp_path, "a.txt", chat(STAMPS[0], messages)))["text"].to_list()
    assert texts == [message.partition(": ")[2] for message in messages[:3]] + [None] * 3


@pytest.mark.parametrize("year", ["67", "69", "2567"])
def test_a_thai_chat_needs_its_era_named(tmp_path, read, year):
    path = saved(tmp_path, "a.txt", chat(f"%d/%m/{year} 18:00 น. - ", ["Ann: rivers", "Bo: ovens"]))
    with pytest.raises(TopicdriftError, match="--date-format buddhist"):
        read(path)
    model = read(path, period="month", date_format="buddhist")
    assert model.labels() == [f"{1957 + int(year[-2:])}-01"] * 2


def test_slack_gives_what_people_wrote(tmp_path, caplog):
    saved(tmp_path, "users.json", '[{"id": "U1", "name": "ann"}]')
    saved(tmp_path, "channels.json", '[{"name": "town"}]')
    message = {"type": "message", "user": "U1", "ts": "1609857000.000100"}
    said = "<@U2> see <https://example.org|the dam> &amp; weep :sob:"
    day = [message | {"subtype": "channel_join", "text": "joined"}, message | {"text": said}]
    saved(tmp_path, "town/2021-01-05.json", json.dumps(day, indent=1))
    row = rows_of(tmp_path, group="sender", keep="channel").drop("id").row(0)
    assert row == (message["ts"], "ann", "see the dam & weep", "town")
    assert "Skipping" not in caplog.text


def test_a_twitter_archive(tmp_path, read):
    post = {"id_str": "7", "created_at": "Tue Jan 05 14:30:00 +0000 2021", "full_text": "dams hold"}
    content = "window.YTD.tweets.part0 = " + json.dumps([{"tweet": post}])
    model = read(saved(tmp_path, "tweets.js", content), period="day")
    assert (model.column("id"), model.labels()) == (["7"], ["2021-01-05"])


def test_bytes_that_were_escaped_as_letters_are_mended(tmp_path):
    for text in ["Gärtner 🌱", "Привет", "CAFÉ\xa0OPEN", "«groß» über"]:
        for written in {text, text.encode().decode("latin-1")}:
            path = saved(tmp_path, "a.json", json.dumps({"messages": [{"content": written}]}))
            assert rows_of(path)["text"].to_list() == [text]


def test_parlamint_speeches_take_their_table(tmp_path):
    key = "ParlaMint-YY_2020-01-02"
    saved(tmp_path, f"{key}.txt", f'{key}.u1\t"Dams hold. [[applause]]\n{key}.u2\tThey do.\n')
    saved(
        tmp_path,
        f"{key}-meta.tsv",
        f"ID\tDate\tParty\n{key}.u2\t2020-01-03\tGreen\n{key}.u1\t\tLeft\n",
    )
    rows = rows_of(tmp_path, group="party").drop("id").rows()
    assert rows == [("2020-01-02", "Left", '"Dams hold.'), ("2020-01-03", "Green", "They do.")]


@pytest.mark.parametrize(
    "record",
    [
        "1{n}/01/2021, 09:10 - walked to the river\n",
        "Ann Ash, [1{n}.01.21 09:10]\nrivers rise\n\n",
        "09:1{n}\tAnn rivers rise\nand fall\n",
        "[Ann] [오후 6:0{n}] rivers rise\n",
        "Ann — 01/1{n}/2021 9:00 AM\nrivers rise\n",
        "March {n}, 1921\nThe river rose.\nNobody slept.\n\n",
        "Title: Flood {n}\nDate: 1921\nThe river rose.\n",
        "Rubrik: Flod {n}\nKilde: Avisen\nSide: 4\nFloden steg.\n",
    ],
)
def test_lines_with_stamps_or_fields_are_no_documents(tmp_path, record):
    content = "".join(record.format(n=n) for n in range(1, 5))
    with pytest.raises(TopicdriftError, match=r"looks like (a chat|records)"):
        rows_of(saved(tmp_path, "a.txt", content))
    kept = rows_of(saved(tmp_path, "a.txt", f"text\n{content}"))["text"].to_list()
    assert kept == list(filter(None, content.splitlines()))


def test_what_ios_wrote_itself_is_no_prose(tmp_path):
    content = (
        "[30/01/2021, 09:00:00] Club: \u200eAnn created this group\n"
        "\u200e[30/01/2021, 09:01:00] Ann: \u200eBild weggelassen\n"
        "\u200e[30/01/2021, 09:02:00] Ann: our river \u200e<attached: 1.jpg>\n"
        "[30/01/2021, 09:03:00] ~\u202fBo: @\u2068Ann\u2069 lovely\n"
    )
    rows = rows_of(saved(tmp_path, "_chat.txt", content), group="sender")
    assert rows.select("group", "text").rows() == [
        ("Ann", None),
        ("Ann", "our river"),
        ("Bo", "lovely"),
    ]


def test_each_chat_has_its_own_order_of_dates_and_none_is_guessed(tmp_path, read):
    messages = ["Ann: rivers rise", "Bo: ovens cool"]
    paths = [saved(tmp_path, f"{n}.txt", chat(STAMPS[n], messages)) for n in (0, 1)]
    assert rows_of(paths)["time"].to_list() == ["2021-01-30", "2021-01-31"] * 2
    path = saved(tmp_path, "a.txt", chat(STAMPS[0], messages, date(2021, 2, 3)))
    with pytest.raises(TopicdriftError, match="--date-format day-first"):
        read(path, period="month")
    assert read(path, period="month", date_format="day-first").labels() == ["2021-02"] * 2


def test_an_update_takes_only_what_a_longer_export_adds(tmp_path, read):
    messages = ["Ann: rivers rise", "Bo: ovens cool", "Ann: rivers rise"]
    model = read(saved(tmp_path, "a.txt", chat(STAMPS[0], messages[:2])), group="sender")
    longer = saved(tmp_path, "b.txt", chat(STAMPS[0], messages))
    assert read(longer, update=model).batch.n_rows == 1
    assert read(longer, assign=model).batch.n_rows == 3


def test_a_model_of_a_table_takes_exports_whose_keys_recur(tmp_path, read):
    model = read({"body": ["rivers rise", "ovens cool"], "when": [2019, 2020]}, time="when")
    model = read(saved(tmp_path, "a.bib", BIBTEX), update=model)
    other = saved(tmp_path, "b.bib", "@misc{ash, title = {Rivers cool}, year = 2021}")
    assert read(other, update=model).labels() == ["2019", "2020", "2019", "2020", "2021"]


FOREIGN = {
    "EndNote XML": '<?xml version="1.0"?><xml><records><record/></records></xml>',
    "PubMed XML": '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet>\n<PubmedArticleSet/>',
    "is XML": "<letters>\n<letter>Rivers rise.</letter>\n</letters>",
    "HTML": "<!DOCTYPE html>\n<p>Rivers rise.</p>",
    "EndNote tagged": "%0 Journal Article\n%T Rivers rise\n%D 2019\n",
    "mailbox": "From ann@example.org Mon Mar  4 09:15:00 2019\nSubject: Rivers\n\nThey rise.",
    "subtitles": "1\n00:00:01,000 --> 00:00:02,000\nRivers rise.\n",
    "RTF": "{\\rtf1\\ansi Rivers rise.}",
    "PDF": b"%PDF-1.7\n\x81\x8d\xff\x00\x90",
    "abstract text": "1. Water. 2019 Mar;1(2):3-4.\n\nRivers rise.\n\nPMID: 11\n",
}


@pytest.mark.parametrize("kind", FOREIGN)
@pytest.mark.parametrize("name", ["a.txt", "a.dat"])
def test_other_structured_files_are_refused_by_name(tmp_path, kind, name):
    with pytest.raises(TopicdriftError, match=f"{kind}.*cannot be read"):
        rows_of(saved(tmp_path, name, FOREIGN[kind]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.doc", b"\xd0\xcf", "old Word document"),
        ("a.txt", FOREIGN["mailbox"], "mailbox"),
        ("a.ris", "Rivers rise.", "no RIS records"),
    ],
)
def test_a_folder_of_unreadable_files_says_what_they_are(tmp_path, name, content, message):
    saved(tmp_path, name, content)
    with pytest.raises(TopicdriftError, match=message):
        rows_of(tmp_path)


PROSE = "The river rose all through the night and nobody in the town could sleep at all\n" * 9


@pytest.mark.parametrize(
    "content",
    [
        "From here to 10:30 it rained\nNote: rivers rise\n",
        "Ann: rivers rise\nBo: ovens cool\n" * 3,
        "On 03/04/2020 the river rose\nOn 05/04/2020 it fell again\n",
        "PT Barnum ran a circus\nHE SAID SO\nUS towns loved it\n" + PROSE,
        "TY - a word of thanks\n" + PROSE,
        "Cite it so\n@misc{a, title = {Rivers}}\n" + PROSE,
        "@ann {hello} there\n<3 rivers\n",
        "<b>Rivers</b> rise\n<i>Ovens</i> cool\n",
        "1 of 2 DOCUMENTS\n" + PROSE,
        "Mind\nBody\nEnd of Document\n",
    ],
)
def test_prose_is_not_taken_for_a_format(tmp_path, content):
    assert rows_of(saved(tmp_path, "a.txt", content))["text"].to_list() == content.splitlines()


def test_a_table_may_hold_references_in_its_cells(tmp_path):
    assert rows_of(saved(tmp_path, "a.csv", f'text\n"{RIS}"\n'))["text"].to_list() == [RIS]


def test_json_saved_as_text_is_records(tmp_path):
    path = saved(tmp_path, "a.txt", '[\n {"date": "2020", "text": "rivers rise"}\n]')
    assert rows_of(path).rows() == [("2020", "rivers rise")]
