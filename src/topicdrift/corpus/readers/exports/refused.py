"""Name the kinds of file that cannot be read, and say what to do with each."""

import re
from pathlib import Path
from typing import NamedTuple

from topicdrift.corpus.readers.decoding import suffix
from topicdrift.runtime.errors import TopicdriftError

_AS_TABLE = "Convert it to CSV or JSON Lines, with a row for each document."
_AS_TEXT = "Save each document as .txt, .docx or .pdf, and give their folder."
_AS_RIS = "Export the references as RIS or BibTeX."


class Refused(NamedTuple):
    name: str
    advice: str
    endings: str = ""
    opening: str = ""  # a pattern for the file's first characters
    markup: bool = False  # it is mostly its words, so a folder's .txt files may be like this

    def refusal(self, path: Path) -> TopicdriftError:
        return TopicdriftError(f"{path} is {self.name}, which cannot be read. {self.advice}")


_PROLOGUE = r"(?:<\?xml[^>]*>\s*)?(?:<!--(?s:.*?)-->\s*)?"
_CLOCK = r"\d\d?:\d\d:\d\d[,.]\d+"
_KINDS = (
    Refused("a PDF file under another ending", "End its name with .pdf.", "", r"%PDF-\d"),
    Refused("an RTF file", _AS_TEXT, "rtf", r"\{\\rtf"),
    Refused("an old Word document", _AS_TEXT, "doc"),
    Refused("an office document or an e-book", _AS_TEXT, "odt pages ppt pptx epub"),
    Refused("EndNote XML", _AS_RIS, "", _PROLOGUE + r"<xml>\s*<records>"),
    Refused(
        "PubMed XML",
        "Save the search in the PubMed format.",
        opening=_PROLOGUE + r"<(?:!DOCTYPE )?PubmedArticleSet",
    ),
    Refused(
        "HTML under another ending",
        "Save it as an .html file.",
        "mht",
        _PROLOGUE + r"(?i:<!doctype html|<html)",
        True,
    ),
    Refused("a Stata file under another ending", "End its name with .dta.", "", "<stata_dta>"),
    Refused(
        "XML",
        _AS_TABLE,
        "xml rdf rss atom tei",
        # Any root element, but not the markup that a line of prose may begin with.
        r"<\?xml\b|<!DOCTYPE\s|<(?!(?:p|a|b|i|em|strong|span|div|br|h\d|user|url)\b)"
        r"([A-Za-z][\w:.-]*)(?:\s[^<>]*)?>\s*<[A-Za-z][^<>]*>(?s:.*?)(?:</[\w:.-]+>|/>)",
        True,
    ),
    Refused("an EndNote tagged export", _AS_RIS, "enw", r"%0 \w.*\n+%[A-Z0-9] "),
    Refused("an EndNote library", _AS_RIS, "enl enlx"),
    Refused("a RefWorks tagged export", _AS_RIS, "", r"RT [A-Z].*\n+(?:[A-Z][A-Z0-9] .*\n+){3}"),
    Refused(
        "PubMed's summary or abstract text",
        "Save the search in the PubMed format.",
        opening=r"1[.:] (?s:.{0,300}?)\b(?:19|20)\d\d\b[^\n]*[;:](?s:.*?)\bPMID: \d+",
    ),
    Refused("a Scopus text export", _AS_RIS, "", r"Scopus\s*\nEXPORT DATE:"),
    Refused(
        "a ProQuest text export",
        "Export as RIS or as a spreadsheet.",
        opening=r"_{30,}\n(?s:.*?)\nProQuest document ID:",
    ),
    Refused(
        "a Factiva export",
        _AS_TABLE,
        opening=r"(?:.*\n){1,20}?\s*(?:WC\s+)?[\d,]+ words\n\s*(?:PD\s+)?\d\d? [A-Z][a-z]+ \d{4}\n"
        r"(?s:.*?)\n\s*(?:AN\s+)?Document [A-Za-z0-9]{20,}\s",
    ),
    Refused(
        "a mailbox", _AS_TABLE, "mbox mbx pst", r"From \S+ +\w{3} \w{3} +\d\d? \d\d:.*\n[\w-]+: "
    ),
    Refused("an e-mail message", _AS_TABLE, "eml msg"),
    Refused(
        "a file of subtitles",
        _AS_TEXT,
        "srt vtt sbv ass",
        rf"WEBVTT\b|\d+ *\n{_CLOCK} --> |{_CLOCK},{_CLOCK}\n|\[Script Info\]",
    ),
    Refused("a calendar or an address book", _AS_TABLE, "ics vcf", r"BEGIN:V(?:CALENDAR|CARD)\n"),
    Refused("CoNLL-U", _AS_TABLE, "conllu"),
    Refused("a LaTeX document", _AS_TEXT, "tex", r"\\documentclass\b", True),
    Refused("an archive", "Unpack it, and give its files.", "tar tgz bz2 xz zst 7z rar"),
    Refused("an archive inside a folder", "Give it by its own name.", "zip"),
    Refused("a database", _AS_TABLE, "sqlite sqlite3", "SQLite format 3\0"),
    Refused("another program's data file", _AS_TABLE, "rds rdata rda por pkl npz"),
)
_BY_ENDING = {"." + ending: kind for kind in _KINDS for ending in kind.endings.split()}


def refused_by_name(path: Path) -> Refused | None:
    return _BY_ENDING.get(suffix(path))


def refused_by_content(opening: str) -> Refused | None:
    opening = opening.lstrip()
    return next((kind for kind in _KINDS if kind.opening and re.match(kind.opening, opening)), None)
