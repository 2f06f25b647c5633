"""PDF, Word and HTML files give their prose, alone, in folders and in zip archives."""

import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas

from tests.corpus.helpers import rows_of, saved
from topicdrift import TopicdriftError
from topicdrift.corpus import limits

PAGES = [
    [f"The {noun} rose in {month}", f"and the {noun} fell after {month}."]
    for noun, month in zip(
        ["river", "lake", "sea"] * 3,
        ["May", "June", "July", "March", "April", "August", "autumn", "winter", "spring"],
        strict=True,
    )
]


def pdf(path, pages, margins=lambda number: (), **options):
    path.parent.mkdir(exist_ok=True)
    canvas = Canvas(str(path), **options)
    for number, lines in enumerate(pages, 1):
        for height, line in margins(number):
            canvas.drawString(72, height, line)
        for row, line in enumerate(lines):
            canvas.drawString(72, 740 - 14 * row, line)
        canvas.rect(10, 10, 20, 20)
        canvas.showPage()
    canvas.save()
    return path


def word(path, *paragraphs):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Ministry of Water"
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(path)
    return document


@pytest.mark.parametrize(
    "margins",
    [
        lambda n: [(800, "Annual Report 1921"), (40, f"- {n} -")],
        lambda n: [(800, f"{n} Water Board" if n % 2 else f"Floods {n}"), (788, "Draft.")],
        lambda n: [(40, f"Page {n} of 9"), (28, "Seite zwei"), (800, "i" * (n % 3 + 1))],
    ],
)
@pytest.mark.parametrize("n_pages", [4, 9])
def test_running_heads_and_page_numbers_are_no_prose(tmp_path, margins, n_pages):
    text = rows_of(pdf(tmp_path / "a.pdf", PAGES[:n_pages], margins))["text"][0]
    assert text.splitlines() == [line for page in PAGES[:n_pages] for line in page]


def test_a_word_is_joined_across_lines_and_pages(tmp_path, read):
    path = pdf(tmp_path / "a.pdf", [["a micro-", "scope and a baro-"], ["meter"]])
    assert sorted(read(path).vocabulary) == ["barometer", "microscope"]


def test_files_that_cannot_be_read_stop_nothing_else(tmp_path, read, caplog):
    pdf(tmp_path / "in/1920_good.pdf", PAGES[:1])
    pdf(tmp_path / "in/1921_locked.pdf", PAGES[:1], encrypt="secret")
    pdf(tmp_path / "in/1922_scan.pdf", [[]])
    for name in ("1923_cut.pdf", "1924_cut.docx"):
        saved(tmp_path / "in", name, "%PDF-1.4")
    saved(tmp_path / "in", "1925_empty.html", "<!-- nothing -->")
    assert read(tmp_path / "in").column("status") == ["ok", *["unreadable"] * 4, "no text"]
    for cause in ("locked with a password (1)", "need OCR (1)", "their ending says (2)"):
        assert cause in caplog.text


def test_word_gives_tables_and_accepted_changes(tmp_path):
    document = word(path := tmp_path / "a.docx", "Rivers\trise")
    changed = (
        f"<w:p {nsdecls('w')}><w:del><w:r><w:delText>Wells</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>Da</w:t></w:r></w:ins>"
        "<w:sdt><w:sdtContent><w:r><w:t>ms</w:t></w:r></w:sdtContent></w:sdt></w:p>"
    )
    document.paragraphs[0]._p.addnext(parse_xml(changed))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Ovens", "cool"
    document.save(path)
    assert rows_of(path)["text"].to_list() == ["Rivers rise\n\nDams\n\nOvens\n\ncool"]


BODY = "<h1>Наводнение</h1><p>Ri<b>v</b>ers<!-- x -->\n rise<br>fast<ul><li>a &amp; b</ul>"


@pytest.mark.parametrize(
    "page",
    [
        "<title>Site</title><header>Banner</header><nav>Home</nav>{}<footer>Imprint</footer>",
        "<div>Cookies</div><main>{}<script>var x</script></main><div>Related</div>",
        '<div class="top-menu"><a href="/">Home</a> | <a>About</a></div><div class="menu">{}</div>',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251"])
def test_a_page_gives_its_content(tmp_path, page, encoding):
    content = f'<!DOCTYPE html><meta charset="windows-1251">{page.format(BODY)}'
    path = saved(tmp_path, "a.HTM", content.encode(encoding))
    assert rows_of(path)["text"].to_list() == ["Наводнение\n\nRivers rise\nfast\n\na & b"]


@pytest.fixture
def letters(tmp_path):
    folder = tmp_path / "letters"
    pdf(folder / "to Ann 4 March 1921.pdf", [["Rivers rise"]])
    word(folder / "to Zoë 9 May 1922.docx", "Ovens cool")
    pdf(folder / "to Zoë 9 May 1922.pdf", [["Ovens cool"]])
    saved(folder, "web/June_1923.html", "<p>Dams hold")
    saved(folder, "web/June_1923_files/advert.html", "<p>Buy now")
    return folder


def test_a_folder_and_its_archive_read_alike(tmp_path, letters, caplog):
    rows = rows_of(letters, group="folder")
    assert rows.drop("id").rows() == [
        ("1921-03-04", "letters", "Rivers rise"),
        ("1922-05-09", "letters", "Ovens cool"),
        ("1923-06", "web", "Dams hold"),
    ]
    for root in (tmp_path, letters):
        with zipfile.ZipFile(tmp_path / "letters.zip", "w") as archive:
            for file in letters.rglob("*"):
                archive.write(file, file.relative_to(root))
            archive.writestr("__MACOSX/._x.pdf", "junk")
        assert rows_of(tmp_path / "letters.zip", group="folder").equals(rows)
    assert f"Skipping other files in {tmp_path / 'letters.zip'}" in caplog.text
    with pytest.raises(TopicdriftError, match=r"letters\.zip has no column"):
        rows_of(tmp_path / "letters.zip", group="party")


def test_metadata_dates_documents_of_any_kind(letters):
    saved(letters, "metadata.csv", "name,year\nto Ann 4 March 1921.pdf,1\nto Zoë 9 May 1922,2\n")
    assert rows_of(letters)["time"].to_list() == ["1", "2", None]


def test_a_codebook_does_not_displace_its_table(tmp_path):
    pdf(tmp_path / "codebook.pdf", PAGES)
    saved(tmp_path, "answers.csv", "text\nrivers rise\n")
    assert rows_of(tmp_path)["text"].to_list() == ["rivers rise"]


def test_an_archive_past_its_limit_is_not_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "rivers rise " * 100)
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1_000)
    with pytest.raises(TopicdriftError, match=r"1,200 bytes.*1,000"):
        rows_of(tmp_path / "a.zip")
    with pytest.raises(TopicdriftError, match="cannot be unpacked"):
        rows_of(saved(tmp_path, "b.zip", "PK"))
