"""Read a PDF file's text, without its running heads and page numbers."""

import re
from itertools import pairwise
from pathlib import Path
from statistics import median
from threading import Lock
from typing import Any, NamedTuple

from topicdrift.corpus.readers.decoding import open_bytes
from topicdrift.corpus.readers.documents.unreadable import DAMAGED, LOCKED, Unreadable
from topicdrift.runtime.extras import importing

_PDFIUM = Lock()  # It may not be called from two threads at once, even for different files.
_EDGE_LINES = 3  # that a head or a foot may have
_NEAR_PAGES = 4  # Left and right pages may have different heads, and so may chapters.
_NUMBER = re.compile(r"\d+|^\W*[ivx]+\W*$")
_PAGE_NUMBER = re.compile(r"(?i)\W*page \d+(?: of \d+)?\W*")
_SENTENCE = re.compile(r"(?:\S+\s+){9,}\S*[.!?]")
_PARAGRAPH_GAP = 1.4  # times the usual distance between lines


class _Line(NamedTuple):
    text: str
    height: float  # of its baseline above the foot of the page, in points

    @property
    def form(self) -> str:
        """What stays the same from page to page, if it is a running head."""
        return " ".join(_NUMBER.sub("0", self.text).split())


def read_pdf(path: Path) -> str:
    with importing("pypdfium2", "documents", "Reading PDF files"):
        import pypdfium2 as pdfium

    with open_bytes(path) as file, _PDFIUM:
        try:
            with pdfium.PdfDocument(file.read()) as document:
                pages = list(map(_lines, document))
        except pdfium.PdfiumError as error:
            locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            raise Unreadable(LOCKED if locked else DAMAGED) from error
    if not any(pages):
        raise Unreadable("scans without text, and need OCR")
    return "\n".join(map(_prose, _without_running_lines(list(filter(None, pages)))))


def _lines(page: Any) -> list[_Line]:
    """Return a page's lines, in the order in which they are read."""
    from ctypes import c_double

    from pypdfium2 import raw

    characters, lines = page.get_textpage(), []
    x, y, units = c_double(), c_double(), 0
    # PDFium writes U+FFFE or U+0002 for a hyphen that ends a line, and no line break after it.
    for text in re.split(r"(?<=[\n\ufffe\x02])", characters.get_text_range()):
        if text.strip():
            index = raw.FPDFText_GetCharIndexFromTextIndex(characters, units)
            raw.FPDFText_GetCharOrigin(characters, index, x, y)
            lines.append(_Line(re.sub("[\ufffe\x02]", "-", text).strip(), y.value))
        units += len(text.encode("utf-16-le", "replace")) // 2
    page.close()
    return lines


def _without_running_lines(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Peel off the lines at a page's top or foot that nearby pages have there, but for numbers."""
    least = 2 if len(pages) < 6 else 3
    for side in (1, -1):
        edges = [sorted(page, key=lambda line: side * line.height)[:_EDGE_LINES] for page in pages]
        forms = [{line.form for line in edge} for edge in edges]
        gone: list[set[_Line]] = [set() for _ in pages]
        for number, (edge, running) in enumerate(zip(edges, gone, strict=True)):
            nearby = forms[max(0, number - _NEAR_PAGES) : number + _NEAR_PAGES + 1]
            for line in edge:
                repeats = sum(line.form in others for others in nearby) >= least
                numbers = _PAGE_NUMBER.fullmatch(line.text) or line.form == "0"
                if not (numbers or (repeats and not _SENTENCE.fullmatch(line.text))):
                    break
                running.add(line)
        peeled = [[x for x in page if x not in out] for page, out in zip(pages, gone, strict=True)]
        pages = peeled if any(peeled) else pages
    return pages


def _prose(lines: list[_Line]) -> str:
    """Join a page's lines, with a blank one where the spacing shows a new paragraph."""
    gaps = [above.height - below.height for above, below in pairwise(lines)]
    usual = median([gap for gap in gaps if gap > 0] or [0])
    breaks = ["", *("\n\n" if gap > _PARAGRAPH_GAP * usual else "\n" for gap in gaps)]
    return "".join(before + line.text for before, line in zip(breaks, lines, strict=False))
