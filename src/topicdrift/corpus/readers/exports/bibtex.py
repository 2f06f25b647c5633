"""Read BibTeX and BibLaTeX, by the grammar of BibTeX itself.

There every brace counts, escaped or not. bibtexparser skips escaped ones, and so loses Web of
Science's entries. It also leaves `#` and `crossref` as they are.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from topicdrift.corpus.readers.decoding import open_text
from topicdrift.corpus.readers.documents.unreadable import UNREADABLE
from topicdrift.corpus.readers.exports.latex import plain
from topicdrift.corpus.readers.exports.records import Record, reference
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.runtime.progress import notice

_NAMES = {
    "title": "title",
    "abstract": "abstract abstractnote",
    "authors": "author editor",
    "journal": "journal journaltitle booktitle",
    "keywords": "keywords author_keywords",
    "doi": "doi",
    "type": "entrytype",
    "date": "year date month published",
    "early": "earlyaccessdate",
    "id": "citekey",
}
_ENTRY = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*[{(][^,\n]*,\s*[\w-]+\s*=", re.MULTILINE)
_SYNTAX_LINE = re.compile(r"""\s|[@%})]|[\w-]+\s*=|.*[}"],?\s*$""")
_MOST_TITLE_LETTERS = 200  # Scopus puts its name and the date above the first entry.
_VERBATIM = ("url", "doi", "file", "eprint")
# A parent's title and abstract are its own, and would be text in each of its chapters.
_NOT_INHERITED = ("title", "subtitle", "abstract", "doi", "entrytype")

_BLOCK = re.compile(r"(?m)(?:^|(?<=[})]))[ \t]*@([A-Za-z]+)\s*([{(])")
_SPACE = r"(?:\s|%.*\n)*+"
_KEY = re.compile(r"([^,=\n}]*)(?:\s*,|(?=\s*[})]))|")
_FIELD = re.compile(rf"{_SPACE}([^\s=,{{}}\"][^=,{{}}\"\n]*?)\s*=\s*")
_BARE = re.compile(r"[^\s,#{}()\"]*")
_JOINT = re.compile(r"\s*#\s*")
_COMMA, _END = re.compile(rf"{_SPACE}(?:,{_SPACE})+"), re.compile(rf"{_SPACE}[}})]")
# By BibTeX's rule, and then with escaped braces as text, as other programs write them.
_MARKS = (re.compile(r'\\"|[{}"]'), re.compile(r'\\.|[{}"]'))


def recognises(opening: str) -> bool:
    """Say whether a file is entries from its top on, unlike prose that quotes one."""
    if "@" not in opening or not (first := _ENTRY.search(opening)):
        return False
    above = opening[: first.start()].split("\n")
    if sum(len(line) for line in above if not _SYNTAX_LINE.match(line)) > _MOST_TITLE_LETTERS:
        return False
    outside = depth = 0
    for line in opening.split("\n"):
        outside += len(line) * (depth <= 0 and not _SYNTAX_LINE.match(line))
        depth = max(0, depth + line.count("{") - line.count("}"))
    return outside < len(opening) / 3


def read(path: Path, options: TableOptions) -> Iterator[Record]:
    with open_text(path, options.encoding, announce=True) as file:
        content = file.read().replace("\ufeff", "")
    entries, broken = [], []
    for start, fields in _entries(content):
        entries.append(fields)
        broken += [start] * (UNREADABLE in fields)
    by_key = {fields["citekey"].lower(): fields for fields in reversed(entries)}
    for fields in entries:
        yield _record(_with_inherited(fields, by_key))
    if broken:
        line = content.count("\n", 0, broken[0]) + 1
        notice(
            f"{path}: entries cannot be read ({len(broken):,}), such as that on line {line:,}. "
            "Look for a brace or a comma that is missing or too many."
        )


def _entries(content: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield where each entry starts, and its fields. A fault costs only its own entry."""
    strings = dict[str, str]()  # An unknown name, such as a month's, stands for itself.
    position = 0
    while block := _BLOCK.search(content, position):
        kind, position = block[1].lower(), block.end()
        if kind in ("comment", "preamble"):
            position = _closed(content, position, "}", _MARKS[0], len(content)) or position
            continue
        key = _KEY.match(content, position)
        assert key is not None
        following = _ENTRY.search(content, position)
        stop = following.start() if following else len(content)
        tries = (_fields(content, key.end(), stop, strings, marks) for marks in _MARKS)
        fields, position = next(filter(None, tries), ({UNREADABLE: "yes"}, key.end()))
        if kind == "string":
            strings |= fields
        else:
            yield block.end(), {"citekey": (key[1] or "").strip(), "entrytype": kind} | fields


def _fields(
    content: str, position: int, stop: int, strings: dict[str, str], marks: re.Pattern[str]
) -> tuple[dict[str, str], int] | None:
    """Return an entry's fields and where it ends, or None if it is broken."""
    fields: dict[str, str] = {}
    while not (end := _END.match(content, position, stop)):
        if not (field := _FIELD.match(content, position, stop)):
            return None
        value, position = "", field.end()
        while True:
            if closer := {"{": "}", '"': '"'}.get(content[position : position + 1]):
                if not (after := _closed(content, position + 1, closer, marks, stop)):
                    return None
                value, position = value + content[position + 1 : after - 1], after
            elif word := _BARE.match(content, position, stop):
                value, position = value + strings.get(word[0].lower(), word[0]), word.end()
            if not (joint := _JOINT.match(content, position, stop)):
                break
            position = joint.end()
        name = field[1].lower()
        fields[name] = f"{fields[name]}; {value}" if name in fields else value
        if comma := _COMMA.match(content, position, stop):
            position = comma.end()
        elif not _END.match(content, position, stop):
            return None
    # After a brace too many, the rest of the entry would pass for a comment.
    following = _BLOCK.search(content, end.end(), stop)
    rest = re.sub(r"%.*", "", content[end.end() : following.start() if following else stop])
    lost = rest.count("}") > rest.count("{") and re.search(r"\w", rest)
    return None if lost else (fields, end.end())


def _closed(content: str, start: int, closer: str, marks: re.Pattern[str], stop: int) -> int | None:
    """Return the position after the mark that closes a value."""
    depth = 0
    for mark in marks.finditer(content, start, stop):
        if mark[0] == closer and not depth:
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return None


def _with_inherited(fields: dict[str, str], by_key: dict[str, dict[str, str]]) -> dict[str, str]:
    seen, parent = set(), fields
    while (key := parent.get("crossref", "").strip().lower()) and key in by_key and key not in seen:
        seen.add(key)
        parent = by_key[key]
        own = {*_NOT_INHERITED, UNREADABLE, *["year", "date"] * bool({"year", "date"} & {*fields})}
        given = {"booktitle": parent.get("title", "")} | parent
        fields = fields | {n: v for n, v in given.items() if n not in own and not fields.get(n)}
    return fields


def _record(fields: dict[str, str]) -> Record:
    values = {
        name: value
        if name == "citekey"
        else value.strip("{}")
        if name in _VERBATIM
        else plain(value)
        for name, value in fields.items()
    }
    values["title"] = ": ".join(filter(None, map(values.get, ("title", "subtitle"))))
    if values.get("month") and values.get("day"):
        values["published"] = " ".join(values.get(name, "") for name in ("year", "month", "day"))
    return reference(values, _NAMES)
