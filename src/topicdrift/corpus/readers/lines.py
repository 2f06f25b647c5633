"""Read a file of plain prose with a document on each line."""

import re
from collections import Counter
from pathlib import Path

import polars as pl

from topicdrift.corpus.readers.columns import is_usual_name, plain_name
from topicdrift.corpus.readers.decoding import read_text
from topicdrift.corpus.time.clocks import without_clock
from topicdrift.corpus.time.dates import PRECISIONS, parse_date
from topicdrift.corpus.values import text_series
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_SAMPLE_LINES = 2_000
_FEW = 3  # lines, which may have such a form by chance
_LABEL = re.compile(r"\s*([^\W\d][\w -]{0,24}?)\s?[:：=]|(%\w|[A-Z][A-Z0-9]{1,3})\s")
_DAY = r"\d{1,4}(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{2,4}\b|\d{4}[-/.]\d\d?[-/.]\d\b"
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::\d\d)?(?:\s?[AaPp][Mm])?\b"
# A stamp starts a line, stands in brackets near its start, or ends a short line or a last field.
_STAMP = re.compile(
    rf"\W{{0,3}}(?:{_DAY}|{_CLOCK})|.{{0,40}}[\[(][^\])]{{0,24}}(?:{_DAY}|{_CLOCK})"
    rf"|(?:.{{0,50}}|.*[,;|\t])(?:{_DAY}|{_CLOCK})[\s\])]*$"
)
_HEAD = re.compile(r"\W{0,3}(.{6,50}?)(?:\s[-–—|]\s|:\s|\t|\]|\s*$)")


def read_lines(path: Path, encoding: str | None) -> pl.Series:
    lines = read_text(path, encoding).rstrip("\n").split("\n")
    sample = [re.sub("[\u200e\u200f]", "", x) for x in lines[:_SAMPLE_LINES] if x.strip()]
    if looks := _timestamps(sample) or _fields(sample):
        raise TopicdriftError(
            f"{path} looks like {looks}, so its lines are not read as documents. Convert it to CSV "
            "or JSON Lines, with a row for each document. If each line is one after all, add a "
            "first line that says only: text"
        )
    notice(f"{path} has no header, so each of its lines is read as one document.")
    return text_series("text", lines)


def _timestamps(lines: list[str]) -> str | None:
    stamped = [line for line in lines if _STAMP.match(line)]
    if len(stamped) < max(2, len(lines) / 10):  # Dates with words are slower to find.
        heads = {line: found[1] for line in lines if (found := _HEAD.match(line))}
        days = map(parse_date, without_clock(text_series("", list(heads.values()))))
        dated = {
            x
            for x, day in zip(heads, days, strict=True)
            if day and PRECISIONS[day.precision] == "day"
        }
        stamped = [line for line in lines if line in dated]
    if len(stamped) < max(2, len(lines) / 10):
        return None
    return f"a chat, a log or a diary, with timestamps such as in {stamped[0][:50]!r}"


def _fields(lines: list[str]) -> str | None:
    """Records have the same labels equally often, as speakers and headlines do not."""
    labels = [(found[1] or found[2]) if (found := _LABEL.match(line)) else None for line in lines]
    top = list(filter(None, dict.fromkeys(labels[:_FEW])))
    alike = [top] if len(top) == _FEW and any(is_usual_name(plain_name(x)) for x in top) else []
    uses = Counter(filter(None, labels))
    for count in {n for n in uses.values() if n >= max(2, len(lines) / 200)}:
        names = [name for name, n in uses.items() if n == count]
        usual = any(is_usual_name(plain_name(name)) for name in names)
        if len(names) >= _FEW - usual and (usual or len(names) * count > len(lines) / 4):
            alike.append(names)
    return f"records with the fields {', '.join(alike[0][:5])}" if alike else None
