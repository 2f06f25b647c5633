"""Read articles from Nexis: its classic text export, and Nexis Uni's, as Word files or as text."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from topicdrift.corpus.readers.decoding import read_text, suffix
from topicdrift.corpus.readers.documents.unreadable import Unreadable
from topicdrift.corpus.readers.documents.word import may_hold, read_word
from topicdrift.corpus.readers.exports.records import Record, joined
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.time.dates import PRECISIONS, parse_date
from topicdrift.runtime.progress import notice

_START = re.compile(
    r"(?m)^[^\S\n]*(?:\d+ \w{1,4} \d+ DO[CK]UMENT\w*|Do[ck]ument\w* \d+ \w{1,4} \d+)[^\S\n]*$"
)
_END = re.compile(r"(?m)^[^\S\n]*End of Document[^\S\n]*$")
_BODY = re.compile(r"(?m)^[^\S\n]*Body[^\S\n]*$")
_UNI_FIELD = re.compile(r"(?m)^\s*(?:Length:\s\d+ words|Load-Date:|Job Number:)")
# "Classification" may head a part of the prose too, but no fields follow it there.
_UNI_TAIL = re.compile(
    r"(?m)^[^\S\n]*(?:Classification\s*\n\s*(?:Language|Publication-Type|Subject):|Load-Date:)"
)
_FIELD = re.compile(r"([^\W\d_][\w-]{1,24}):(?:\s|$)(.*)", re.DOTALL)
# A transcript's speakers look like labels too, so a label must be known, or be in most articles.
_LABELS = set(
    re.findall(
        r"\S+",
        "BYLINE SECTION LENGTH DATELINE HIGHLIGHT SOURCE EDITION SHOW ANCHORS GUESTS LOAD-DATE URL "
        "LANGUAGE PUBLICATION-TYPE DOCUMENT-TYPE PUB-TYPE JOURNAL-CODE GRAPHIC SUBJECT GEOGRAPHIC "
        "PERSON ORGANIZATION COMPANY CORRECTION CORRECTION-DATE AUTOR RUBRIK LÄNGE UPDATE SPRACHE "
        "GRAFIK AUTEUR RUBRIQUE LONGUEUR DATE-CHARGEMENT LANGUE LENGTE",
    )
)
_HEADLINES = ("headline", "kop", "überschrift", "titre", "titular", "titolo")
_BODIES = ("BODY", "TEXT", "TEKST", "TEXTE", "TEXTO", "TESTO")
_MANY_ARTICLES = 5
_COPYRIGHT = re.compile(r"(?i)copyright\s+(?:©|\(c\)|\d{4})|all rights reserved\W*$")
_COLUMNS = ("text", "date", "title", "body", "source", "byline", "section")


def recognises(opening: str) -> bool:
    cover, *articles = _START.split(opening)
    if articles and any(_label(block) in _LABELS for text in articles for block in _blocks(text)):
        return len(articles) > 1 or len(cover.split()) < 200
    if opening.lstrip().startswith("Date and Time:") and "Job Number:" in opening[:500]:
        return True
    body = _BODY.search(opening)
    if not (body and _UNI_FIELD.search(opening)) or len(opening[: body.start()].split()) > 400:
        return False
    return bool(_END.search(opening) or _COPYRIGHT.search(opening[: body.start()]))


def is_word_export(path: Path) -> bool:
    with suppress(Unreadable):
        if suffix(path) == ".docx" and may_hold(path, b"End of Document"):
            return recognises(read_word(path))
    return False


def read(path: Path, options: TableOptions) -> Iterator[Record]:
    content = read_word(path) if suffix(path) == ".docx" else read_text(path, options.encoding)
    content = content.replace("\ufeff", "").replace("\x1a", "")
    if _START.search(content):
        split = list(map(_blocks, _START.split(content)[1:]))  # A cover page may come first.
        labels = _LABELS | {name.upper() for name in _HEADLINES} | _usual_labels(split)
        articles = [_classic(blocks, labels) for blocks in split]
    else:
        articles = list(map(_uni, filter(str.strip, _END.split(content))))
    n_loaded = 0
    for article in articles:
        if not article["date"] and (loaded := _date(article.get("load-date") or "")):
            article["date"] = loaded
            n_loaded += 1
        article["text"] = joined(article["title"], article["body"])
        yield dict.fromkeys(_COLUMNS) | article | {"year": (article["date"] or "")[:4]}
    if n_loaded:
        notice(f"{path}: articles without a date take the day they were loaded ({n_loaded:,}).")


def _blocks(article: str) -> list[str]:
    return [block.strip() for block in re.split(r"\n\s*\n", article) if block.strip()]


def _usual_labels(articles: list[list[str]]) -> set[str]:
    """Find the labels of any language: most articles have each once, before a few words."""
    once, speakers = Counter[str](), set[str | None]()
    for blocks in articles:
        uses = Counter(filter(None, map(_label, blocks)))
        once.update(uses.keys())
        speakers |= {label for label, n in uses.items() if n > 1}
        speakers |= {_label(block) for block in blocks if re.search(r"[a-z][.?!]$", block)}
    least = max(_MANY_ARTICLES, len(articles) / 2)
    return {label for label, n in once.items() if n >= least} - speakers - set(_BODIES)


def _classic(blocks: list[str], labels: set[str]) -> Record:
    """Read a source, a date, a headline, fields, the body and more fields, each a paragraph."""
    dated = next((i for i, block in enumerate(blocks[:4]) if _date(block)), None)
    start = min(1, len(blocks)) if dated is None else dated + 1
    above = (
        line.strip()
        for block in blocks[: 1 if dated is None else dated]
        for line in block.split("\n")
    )
    record: Record = {
        "source": next((line for line in above if not _COPYRIGHT.match(line)), None),
        "date": None if dated is None else _date(blocks[dated]),
    }
    blocks = [" ".join(block.split()) for block in blocks[start:]]
    known = [_label(block) in labels for block in blocks]
    first = next((i for i in range(len(blocks[:4])) if known[i]), min(1, len(blocks)))
    last, end = first, len(blocks)  # of the body
    while last < end and known[last]:
        last += 1
    marked = next((i for i in range(last, end) if _label(blocks[i]) in (None, *_BODIES)), end)
    if marked < end and _label(blocks[marked]):  # Older exports label the body too.
        last, blocks[marked] = marked, blocks[marked].partition(":")[2].strip()
    while end > last and (_label(blocks[end - 1]) or _COPYRIGHT.match(blocks[end - 1])):
        end -= 1
    while end < len(blocks) and _label(blocks[end]) and not known[end]:
        end += 1
    fields = _fields([*blocks[first:last], *blocks[end:]])
    title = joined(*blocks[:first], *(fields.pop(name, None) for name in _HEADLINES))
    return fields | record | {"title": title, "body": joined(*blocks[last:end])}


def _uni(article: str) -> Record:
    """Read a headline, a source, a date and fields, each a line; then "Body", and more fields."""
    head, body = [*_BODY.split(article, maxsplit=1), ""][:2]
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    # The date is the last above the fields: a list of all articles may come first, and prose after.
    marks = [i for i, x in enumerate(lines) if _COPYRIGHT.match(x) or x.startswith("Length:")]
    stop = next((i for i in marks if any(map(_date, lines[max(0, i - 4) : i]))), len(lines))
    dated = next((i for i in reversed(range(stop)) if _date(lines[i])), None)
    above = lines[:2] if dated is None else lines[max(0, dated - 2) : dated]
    below = lines[2 if dated is None else dated + 1 :]
    if not body:  # Without its heading, the body is all that is no field.
        body = "\n".join(x for x in below if not (_FIELD.match(x) or _COPYRIGHT.match(x)))
    end = tail.start() if (tail := _UNI_TAIL.search(body)) else len(body)
    return _fields([*below, *map(str.strip, body[end:].split("\n"))]) | {
        "title": above[0] if above else None,
        "source": above[1] if len(above) > 1 else None,
        "date": None if dated is None else _date(lines[dated]),
        "body": re.sub(r"(?m)^Graphic\s*$", "", body[:end]).strip(),
    }


def _label(block: str) -> str | None:
    found = _FIELD.match(block)
    return found[1] if found and found[1].isupper() else None


def _fields(blocks: list[str]) -> Record:
    return {found[1].lower(): found[2].strip() for found in map(_FIELD.match, blocks) if found}


def _date(block: str) -> str | None:
    """Read the date that begins "March 1, 2019 Friday 9:15 AM GMT, Late Edition"."""
    line = block.partition("\n")[0].strip()
    dated = re.match(r"\D{0,30}(?:\d\d?\D{1,20})?\d{4}(?!\d)", line)
    day = parse_date(dated[0]) if dated else None
    whole = day and (
        PRECISIONS[day.precision] == "day" or (dated and dated[0] == line != day.iso())
    )
    return day.iso() if day and whole else None
