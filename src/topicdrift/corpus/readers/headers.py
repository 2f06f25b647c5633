"""Find the header among the first rows of a sheet or a delimited file."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from topicdrift.corpus.readers.columns import is_usual_name, plain_name
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

Likeness = tuple[int, bool]  # how many expected names a row has, and whether it has a usual one
TOP_LINES = 60
BATCH_LETTERS = 16_000_000
_SHORT_WORDS = 5
_DATUM = re.compile(r"\s*\d[\d\s.,:/TZ+-]*")
_IMPORT_ID = re.compile(r"""\s*"?\{["']+ImportId["']""")
_QUALTRICS_NAMES = {"startdate", "enddate", "recordeddate", "responseid"}


class TableOptions(NamedTuple):
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    hints: tuple[str, ...] = ()  # names that the header is expected to hold
    texts: tuple[str, ...] = ()  # the text's columns, which show where in JSON the records are
    wanted: tuple[str, ...] = ()  # every column that is named; a dotted path is made on demand
    date_format: str | None = None
    # Lists the columns in use, after which a row may have extra fields. Without it, none may.
    in_use: Callable[[], Iterable[str]] | None = None


def header_likeness(fields: list[str], hints: tuple[str, ...]) -> Likeness:
    names = {plain_name(field) for field in fields if len(field) < 500}
    usual = any(map(is_usual_name, names)) and not any(map(_DATUM.fullmatch, fields))
    return len(names & set(map(plain_name, hints))), usual


def locate_header(rows: list[list[str]], hints: tuple[str, ...]) -> tuple[int, int]:
    """Return the index of the header, and that of the first row of data."""
    index = _find_header(rows, hints)
    if not (block := _survey_header(rows, index)):
        return index, index + 1
    # The user may name a column by its question, in the row of labels.
    return max(block, key=lambda i: (header_likeness(rows[i], hints)[0], -i)), block.stop


def lacks_header(rows: list[list[str]], number: int, where: str, hints: tuple[str, ...]) -> bool:
    """Say whether the first of `rows` is data. A survey's header has prose too: its questions."""
    first, *below = rows
    lengths = [len(field.split()) for field in first]
    if any(header_likeness(first, hints)) or max(lengths) <= _SHORT_WORDS:
        return False
    short = [at for at, length in enumerate(lengths) if 0 < length <= _SHORT_WORDS]
    columns = {at: {row[at] for row in below if at < len(row)} for at in short}
    alike = [first[at] for at in short if shape_of(first[at]) in map(shape_of, columns[at])]
    is_data = any(_DATUM.fullmatch(first[at]) or first[at] in columns[at] for at in short) or (
        len(alike) == len(short) and any(re.search(r"\d\D*\d|\d$", field) for field in alike)
    )
    if is_data and all(re.fullmatch(r"column\d+", plain_name(name)) for name in hints):
        notice(f"{where} has no header, so its columns are called column_1, column_2 and so on.")
        return True
    asks = any("?" in field or field.endswith(":") for field in first)
    if is_data or len(first) == 1 or (max(lengths) > 2 * _SHORT_WORDS and not asks):
        raise TopicdriftError(
            f"{where} seems to have no header: line {number} holds data, not the columns' names. "
            "Add a first line that names them. If it is the header, name its text with --text."
        )
    return False


def shape_of(cell: str) -> str:
    """Reduce "WOS:0012" to "a:9", and prose to its rough length."""
    n_words = len(cell.split(maxsplit=40))
    if n_words > 2 or len(cell) > 80:
        return "long prose" if n_words > 40 else "prose"
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell.strip()))


def filled_width(header: list[str]) -> int:
    """Some programs end the header, or each row, with one more delimiter."""
    return max(i + 1 for i, field in enumerate(header) if field.strip())


def _find_header(rows: list[list[str]], hints: tuple[str, ...]) -> int:
    """Return the header's line. Titles fill fewer fields, and expected names break ties."""
    counts = [sum(map(bool, map(str.strip, fields))) for fields in rows]
    typical = sorted(counts)[len(counts) // 2]
    likeness = [
        header_likeness(fields, hints) if 2 * count >= typical else (0, False)
        for fields, count in zip(rows, counts, strict=True)
    ]
    if any(max(likeness)):
        return max(range(len(rows)), key=lambda i: (likeness[i], counts[i] >= typical, -i))
    # An index column, as pandas and R write it, has no name.
    return next(i for i, count in enumerate(counts) if count + (not rows[i][0].strip()) >= typical)


def _survey_header(rows: list[list[str]], likeliest: int) -> range | None:
    """Find a Qualtrics or SurveyMonkey header of several rows, at or above `likeliest`."""
    for index in range(min(likeliest + 1, len(rows) - 1)):
        header, below = rows[index], rows[index + 1 : index + 3]
        for depth, row in enumerate(below, 2):
            # A title above a header whose labels are left out is no part of it.
            fits = len(header) >= len(row) and sum(map(bool, header)) * 2 > sum(map(bool, row))
            if fits and any(map(_IMPORT_ID.match, row)):
                return range(index, index + depth)
        if _are_labels(header, below[0]):
            return range(index, index + 2)
    return None


def _are_labels(header: list[str], row: list[str]) -> bool:
    pairs = [(plain_name(a[:80]), plain_name(b[:80])) for a, b in zip(header, row, strict=False)]
    if len(pairs) < 2 or header == row:
        return False
    under = dict(pairs)
    labels = set(under.values())
    if under.get("v1") == "responseid":  # Qualtrics' older layout
        return True
    # Qualtrics labels its dates and ids in the account's language. Real ones have digits.
    standard = {name: under[name] for name in _QUALTRICS_NAMES & under.keys() if under[name]}
    if standard and not any(re.search(r"\d", label) for label in standard.values()):
        repeated = any(name == label for name, label in standard.items())
        if repeated or (len(standard) > 1 and standard.keys() & {"recordeddate", "responseid"}):
            return True
    if under.get("respondentid") == "" and ("collectorid" in under or "response" in labels):
        return True
    if "openendedresponse" in labels and (not pairs[0][1] or "response" in labels):
        return True
    # Where a header has two rows, a name that spans both is in each.
    spanning = [name for name, label in pairs if name and name == label]
    return pairs[0][0] in spanning and ("" in under or len(spanning) > 1)
