"""The kinds of file that are one document each."""

import re
from pathlib import Path

from topicdrift.corpus.readers.decoding import suffix
from topicdrift.corpus.readers.documents.pdf import read_pdf
from topicdrift.corpus.readers.documents.web_pages import read_page
from topicdrift.corpus.readers.documents.word import read_word

_PAGES = (".html", ".htm", ".xhtml")
FORMATTED_SUFFIXES = (".docx", *_PAGES, ".pdf")  # those that give the cleanest text first
DOCUMENT_SUFFIXES = (".txt", *FORMATTED_SUFFIXES)
ENDING = rf"(?i)({'|'.join(map(re.escape, DOCUMENT_SUFFIXES))})(\.gz)?$"


def read_formatted(path: Path, encoding: str | None) -> str:
    if suffix(path) in _PAGES:
        return read_page(path, encoding)
    return read_pdf(path) if suffix(path) == ".pdf" else read_word(path)
