"""Read references whose lines begin with tags: RIS, Web of Science and MEDLINE.

One parser serves all three. rispy would drop, without a word, a record that lacks its end tag and
every abstract's paragraph after the first.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from topicdrift.corpus.readers.decoding import open_text
from topicdrift.corpus.readers.exports.records import Record, reference
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.tabular.delimited import read_delimited
from topicdrift.runtime.progress import notice

_WOS_HEADER = re.compile(r"PT(\t[A-Z][A-Z0-9]){3,}\t*$", re.MULTILINE)
_PROSE_TAGS = {"TI", "T1", "AB", "N2", "OAB"}
_LINES_ARE_ITEMS = {"AU", "AF", "BE", "BA", "BF", "CA", "CR", "C1", "KW"}
_MOST_TITLE_LINES = 8  # A database may put its name and the search above the first record.


class Dialect(NamedTuple):
    line: re.Pattern[str]  # a tag and its value
    first: str  # the tag that begins a record
    last: str | None
    names: dict[str, str]  # the tags that each common column is taken from, best first

    def recognises(self, opening: str) -> bool:
        """Say whether a file is records from its top on, unlike prose that quotes one."""
        if self.first not in opening:
            return False
        lines = [line for line in opening.split("\n") if line.strip()]
        tags = [found and found[1] for found in map(self.line.match, lines)]
        start = next((i for i, tag in enumerate(tags) if tag == self.first), len(tags))
        if start > _MOST_TITLE_LINES or len(set(tags[start:]) - {None, self.last}) < 2:
            return False
        if self.last is None:
            held = [tag or line[0].isspace() for tag, line in zip(tags, lines, strict=True)]
            return start < 2 and sum(map(bool, held)) > 0.7 * len(held)
        outside = sum(len(line) for line, inside in self._placed(lines) if not inside)
        typed = len(lines[start].replace("-", " ").split()) == 2  # "PT J", "TY  - JOUR"
        return (
            typed
            and (start == 0 or tags[0] == "FN" or self.last in tags)
            and outside < sum(map(len, lines)) / 2
        )

    def read(self, path: Path, options: TableOptions) -> Iterator[Record]:
        for fields in self._records(path, options):
            values = {
                tag: ("\n\n" if tag in _PROSE_TAGS else "; ").join(filter(None, items)).strip()
                for tag, items in fields.items()
            }
            if self is MEDLINE:  # It lists a DOI among other ids, as "10.1/x [doi]".
                ids = [*fields.get("AID", ()), *fields.get("LID", ())]
                values["DOI"] = next((i[:-6] for i in ids if i.endswith(" [doi]")), "")
            yield reference(values, self.names)

    def _placed(self, lines: list[str]) -> Iterator[tuple[str, bool]]:
        """Say of each line whether it is tagged or lies in a record."""
        inside = False
        for line in lines:
            found = self.line.match(line)
            inside = found[1] != self.last if found else inside
            yield line, inside or bool(found)

    def _records(self, path: Path, options: TableOptions) -> Iterator[dict[str, list[str]]]:
        fields: dict[str, list[str]] = {}
        tag, unended = "", 0
        with open_text(path, options.encoding, announce=True) as file:
            for line in file:
                line = line.strip("\ufeff\x1a\n")  # Files that were joined keep their marks.
                found = self.line.match(line)
                if not found:
                    if fields and line.strip():
                        _continue(fields[tag], line.strip(), tag in _LINES_ARE_ITEMS)
                    continue
                if fields and found[1] in (self.first, self.last):
                    unended += found[1] == self.first
                    yield fields
                    fields = {}
                of_the_file = self is WOS and found[1] in ("FN", "VR", "EF")
                if found[1] != self.last and not of_the_file:
                    tag = found[1]
                    fields.setdefault(tag, []).append((found[2] or "").strip())
        if fields:
            unended += 1
            yield fields
        if unended and self.last:
            notice(
                f"{path}: records lack their end, {self.last} ({unended:,}). They are read, but "
                "the file may be cut short."
            )


def _continue(items: list[str], line: str, is_item: bool) -> None:
    if is_item:
        items.append(line)
    else:
        items[-1] += " " + line


RIS = Dialect(
    re.compile(r"([A-Z][A-Z0-9]|DOI|PMID)(?:[^\S\n]{2,3}|(?<=ER) (?=-\s*$))-(.*)"),
    "TY",
    "ER",
    {
        "title": "TI T1 CT BT",
        "abstract": "AB N2",
        "authors": "AU A1",
        "journal": "JF T2 JO JA J2",
        "keywords": "KW",
        "doi": "DO DOI",
        "type": "TY",
        "date": "PY Y1 DA",
        "early": "C6",
        "id": "DO DOI AN ID",
    },
)
# Some programs write one space before the dash. Elsewhere, "US - China" is a line of an abstract.
NARROW_RIS = RIS._replace(line=re.compile(r"([A-Z][A-Z0-9]) +-(?: (.*)|$)"))
WOS = Dialect(
    re.compile(r"([A-Z][A-Z0-9])(?:\s(?! ?- )(.*)|$)"),
    "PT",
    "ER",
    {
        "title": "TI",
        "abstract": "AB",
        "authors": "AU",
        "journal": "SO",
        "keywords": "DE",
        "doi": "DI",
        "type": "DT",
        "date": "PY PD EA",
        "early": "EA",
        "id": "UT",
    },
)
MEDLINE = Dialect(
    re.compile(r"(?=[A-Z0-9\s]{4}-)([A-Z][A-Z0-9]{1,3})\s*-(?:\s(.*)|$)"),
    "PMID",
    None,
    {
        "title": "TI BTI TT",
        "abstract": "AB OAB",
        "authors": "AU CN",
        "journal": "JT TA",
        "keywords": "OT MH",
        "doi": "DOI",
        "type": "PT",
        "date": "DP",
        "early": "DEP",
        "id": "PMID",
    },
)


def is_wos_table(opening: str) -> bool:
    header = _WOS_HEADER.match(opening)
    return header is not None and "\tTI" in header[0]


def read_wos_table(path: Path, options: TableOptions) -> Iterator[Record]:
    used = [*options.wanted, *(["TI", "AB", "PY"] if "text" in (options.texts or ["text"]) else [])]
    options = options._replace(delimiter="\t", in_use=(lambda: used) if options.in_use else None)
    for frame in read_delimited(path, options):
        yield from (reference(row, WOS.names) for row in frame.iter_rows(named=True))
