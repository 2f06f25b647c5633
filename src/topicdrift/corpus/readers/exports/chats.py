"""Read a WhatsApp chat, as Android and iOS export it."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path

from topicdrift.corpus.readers.decoding import read_text
from topicdrift.corpus.readers.exports.records import Record
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.text.boilerplate import PLACEHOLDER
from topicdrift.corpus.time.dates import ORDERS, DateReader
from topicdrift.corpus.time.orders import open_era
from topicdrift.runtime.progress import notice

_Message = tuple[re.Match[str], list[str]]  # its first line's parts, and its lines of text
_FIRST_YEAR = 2009  # of the app
_MANY = 3  # messages
_DIRECTIONS = re.compile(r"[\u200f\u061c\u202a-\u202e]")
_MARK = "\u200e"  # iOS puts it before whatever the app wrote, in every language.
_HALF_DAY = r"[^\W\d][^\d\]\n:–-]{0,14}?"  # "PM", "p. m." or "da tarde"; some put it first
_STAMP = re.compile(
    r" *(?P<marked>[\u200e\ufeff]*)(?P<ios>\[)?"
    r"(?P<day>\d{1,4}(?P<dot>[-/.])\s?\d\d?(?P=dot)\s?\d{1,4})\.?\s?[,،]?\s+"
    rf"(?P<clock>(?:{_HALF_DAY}\s?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?{_HALF_DAY})?)"
    r"(?(ios)\]|(?:\s[-–]|(?<=:\d\d:\d\d):|(?<=[Mm]):))\s"
    # The app's own lines have no sender, but may quote a group's name that holds a colon.
    r"""(?:(?P<sender>(?:[^:"“„«\n]|["“„«][^:"“”»\n]*["“”»]){1,60}):(?:\s|$))?(?P<text>.*)"""
)
_NO_PROSE = re.compile(
    r"<(?:This message was edited|Diese Nachricht wurde bearbeitet|Ce message a été modifié"
    r"|Se editó este mensaje|Mensagem editada)\.?>$"
    r"|^[^\n]*\.\w{2,4} \((?:file attached|Datei angehängt|fichier joint|archivo adjunto"
    r"|arquivo anexado|file allegato|bestand bijgevoegd)\)$|^\W?[A-Z]{3}-\d{8}-WA\d+\.\w+ .*"
    r"|\u200e<[^<>\n]*>|\u200e\w+ omitted$|@\u2068[^\u2069]*\u2069"
    r"|\A(?:null|Missed (?:voice|video) call|Waiting for this message|live location shared"
    r"|location: http\S+)\.?\Z|\APOLL:$|^OPTION:",
    re.MULTILINE,
)
_TAG = re.compile(r"<[^<>\n]{4,60}>\Z")


def recognises(opening: str) -> bool:
    """Say whether a file begins with a time and names senders, as a diary or a log does not."""
    lines = list(filter(str.strip, _DIRECTIONS.sub("", opening).split("\n")))
    if not any(map(_STAMP.match, lines[:3])):
        return False
    stamps = list(filter(None, map(_STAMP.match, lines)))
    n_sent = sum(bool(stamp["sender"]) for stamp in stamps)
    if not _STAMP.match(lines[0]):  # Someone has added a title, or cut the chat.
        return n_sent > 2 and 3 * n_sent > len(lines)
    opens_like_the_app = "end-to-end" in lines[0] or "WhatsApp" in lines[0]
    return opens_like_the_app or (2 * n_sent >= len(stamps) and (n_sent > 1 or len(lines) < 4))


def read(path: Path, options: TableOptions) -> Iterator[Record]:
    messages = _messages(path, _DIRECTIONS.sub("", read_text(path, options.encoding)))
    dates = {} if options.date_format else _dates([stamp["day"] for stamp, _ in messages])
    # The app's tags, such as "<Media omitted>", are in the phone's language, but they repeat.
    tags = Counter(
        tag[0] for _, lines in messages if (tag := _TAG.search("\n".join(lines).strip()))
    )
    placeholders = {tag for tag, n in tags.items() if n >= _MANY}
    n_system = n_empty = 0
    for stamp, lines in messages:
        text, sender = "\n".join(lines).strip(), stamp["sender"]
        by_app = bool(stamp["ios"]) and text.startswith(_MARK)
        if not sender or (by_app and _MARK not in stamp["marked"]):
            n_system += 1
            continue
        if stamp["ios"] and _MARK in stamp["marked"]:  # An attachment follows its caption.
            text = text.partition(_MARK)[0]
        text = _TAG.sub(lambda tag: tag[0] * (tag[0] not in placeholders), text)
        text = re.sub(PLACEHOLDER, "", _NO_PROSE.sub("", text)).replace(_MARK, "").strip()
        n_empty += not text
        yield {
            "text": text,
            "date": dates.get(stamp["day"], stamp["day"]),
            "sender": re.sub(r"\u200e|^\W?~\s", "", sender).strip(),
            "sent": " ".join([stamp["day"], *stamp["clock"].split()]),
            "chat": re.sub(r"(?i)(\.txt)?(\.gz)?$", "", path.name, count=1),
        }
    if n_system:
        notice(f"{path}: skipping the app's own lines, such as who joined ({n_system:,}).")
    if n_empty:
        notice(f"{path}: attachments, calls and deleted messages have no text ({n_empty:,}).")


def _messages(path: Path, content: str) -> list[_Message]:
    """Part the lines into messages. A line of a message may itself begin with a date and time."""
    lines = content.replace("\x1a", "").rstrip("\n").split("\n")
    stamps = list(map(_STAMP.match, lines))
    sent = [stamp for stamp in stamps if stamp and stamp["sender"]]
    forms = set(map(_form, sent))
    following, n_sent = iter(sent), 0
    upcoming = next(following, None)
    messages: list[_Message] = []
    for line, stamp, below in zip(lines, stamps, [*lines[1:], ""], strict=True):
        if stamp and stamp["sender"]:
            upcoming, n_sent = next(following, None), n_sent + 1
            begins = stamp["ios"] == sent[0]["ios"]  # or it was pasted from the other phone
        elif stamp and n_sent:
            # The app's own line has the usual stamp, stands in its turn, and is one line long.
            last = messages[-1][0]
            in_turn = not (upcoming and upcoming["day"] == last["day"] != stamp["day"])
            alone = not below.strip() or bool(_STAMP.match(below))
            begins = _form(stamp) in forms and in_turn and alone
        else:
            begins = bool(stamp)
        if stamp and begins:
            messages.append((stamp, [stamp["text"]]))
        elif messages:
            messages[-1][1].append(line)
        elif line.strip():
            notice(f"{path}: skipping {line.strip()[:40]!r}, which is above the first message.")
    return messages


def _form(stamp: re.Match[str]) -> str:
    """Return a stamp's punctuation."""
    return re.sub(r"[\w\s]", "", stamp.string[stamp.start("day") : stamp.start("clock")])


def _dates(days: list[str]) -> dict[str, str]:
    """Read a chat's dates in the one order that fits, since each phone has its own.

    If several fit, they stay as written, and the column of times is judged as any other.
    """
    distinct = list(dict.fromkeys(days))
    reader, this_year = DateReader(distinct), date.today().year
    orders = [o for o in ORDERS if o != "month-first" or "." not in "".join(distinct)]
    readings = ([reader.read(day, order) for day in distinct] for order in orders)
    whole = {tuple(day.date for day in dates if day) for dates in readings if all(dates)}
    fitting = {d for d in whole if all(_FIRST_YEAR <= day.year <= this_year for day in d)}
    if whole and not fitting and not (2000 <= (year := min(whole)[0].year) <= this_year + 1):
        raise open_era(distinct[0], year)
    if len(fitting) > 1:  # Messages are in the order in which they came.
        fitting = {dates for dates in fitting if all(a <= b for a, b in pairwise(dates))}
    if len(fitting) != 1:
        return {}
    return {written: day.isoformat() for written, day in zip(distinct, fitting.pop(), strict=True)}
