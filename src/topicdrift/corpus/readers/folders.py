"""Read files as one document each, described by their paths or by a table of metadata."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from topicdrift.corpus.readers.columns import plain_name
from topicdrift.corpus.readers.decoding import open_text, suffix
from topicdrift.corpus.readers.documents.formats import ENDING, read_formatted
from topicdrift.corpus.readers.documents.unreadable import UNREADABLE, Unreadable
from topicdrift.corpus.readers.headers import BATCH_LETTERS
from topicdrift.corpus.readers.sorting import Files
from topicdrift.corpus.time.date_words import bare
from topicdrift.corpus.time.dates import parse_date
from topicdrift.corpus.values import as_text, text_series
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

FILE = "file"
_YEAR, _MONTH, _DAY = r"(1[5-9]\d\d|20\d\d)", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
# The most exact comes first. In 2020/03.txt the 03 may number the file, so it is no month.
_DATES_IN_PATHS = (
    rf"{_YEAR}[-_.]?{_MONTH}[-_.]?{_DAY}",
    rf"{_YEAR}/{_MONTH}/{_DAY}(?=/)",
    r"(\d\d[-.]\d\d[-.]\d{4})",
    rf"{_YEAR}(?:-|/(?=\d\d/)){_MONTH}",
    rf"{_YEAR}[-_]?([Qq][1-4])",
    _YEAR,
)
_WORD = r"[^\W\d_]{3,}"
# In a lookahead, so that "report 4 March 1921" also gives the shorter "4 March 1921".
_WORDED_DATE = re.compile(
    rf"(?=((?:(?<!\d)\d\d?[-_. ]*{_WORD}|(?<![^\W\d_]){_WORD}(?:[-_. ]+\d\d?)?)"
    r"[-_., ]*\d{4}(?!\d)))"
)


def read_folder(
    files: Files, metadata: pl.DataFrame | None, encoding: str | None
) -> Iterator[pl.DataFrame]:
    table = _describe(files, metadata)
    texts: list[str | None] = []
    done = size = 0
    guessed, faults = [], defaultdict[str, list[Path]](list)
    for path in files.texts:
        text = None
        if suffix(path) == ".txt":
            with open_text(path, encoding) as file:
                text = file.read()
                guessed += [path] * (encoding is None and file.encoding == "cp1252")
        else:
            try:
                text = read_formatted(path, encoding)
            except Unreadable as fault:
                faults[str(fault)].append(path)
        texts.append(text)
        size += len(text or "")
        if size > BATCH_LETTERS or done + len(texts) == len(files.texts):
            read = text_series("text", texts)
            yield table.slice(done, len(texts)).with_columns(read, read.is_null().alias(UNREADABLE))
            texts, done, size = [], done + len(texts), 0
    for cause, paths in faults.items():
        notice(f"Skipping files that are {cause} ({len(paths):,}), such as {paths[0]}.")
    if guessed:
        notice(
            f"Files are read as Windows-1252 ({len(guessed):,}), such as {guessed[0]}. If letters "
            "look wrong, use --encoding."
        )


def _describe(files: Files, metadata: pl.DataFrame | None) -> pl.DataFrame:
    """Return a row for each file, with what its path and the metadata say about it."""
    paths = [Path(os.path.relpath(path, files.root)) for path in files.texts]
    names = [re.sub(ENDING, "", path.name) for path in paths]
    folders = [[*path.parts[:-1], None, None] for path in paths]
    columns: dict[str, list] = {
        FILE: [path.as_posix() for path in paths],
        "name": names,
        "folder": [parts[0] or files.root.name for parts in folders],
        "subfolder": [parts[1] for parts in folders],
        "prefix": [re.split(r"[-_ .]", name)[0] for name in names],
    }
    if metadata is None and (dates := _dates(columns[FILE], files.root)):
        columns["date"] = dates
    table = pl.DataFrame([text_series(name, values) for name, values in columns.items()])
    if metadata is None:
        return table
    matched = _matched(table, metadata)
    matched = matched.drop(name for name in matched.columns if plain_name(name) in (FILE, "text"))
    taken = set(map(plain_name, matched.columns))
    return table.drop(name for name in table.columns if name in taken).hstack(matched)


def _dates(paths: list[str], root: Path) -> list[str | None] | None:
    """Find the form of date that nearly all paths hold, looking last at the folder's own name."""
    for prefix in ("", f"{root.name}/"):
        for form in _DATES_IN_PATHS:
            pattern = re.compile(rf"(?<!\d){form}(?!\d)")
            found = [pattern.search(prefix + path) for path in paths]
            if sum(map(bool, found)) >= 0.8 * len(paths):
                dates = ["-".join(match.groups()) if match else None for match in found]
                return (form == _YEAR and _worded_dates(paths)) or dates
    return None


def _worded_dates(paths: list[str]) -> list[str | None] | None:
    """Read names such as "letter 4 March 1921". A word that all files share is no month."""
    written = [_WORDED_DATE.findall(path) for path in paths]
    if len({bare(found[0]) for found in written if found}) < 2:
        return None
    days = [next(filter(None, map(parse_date, found)), None) for found in written]
    return [day.iso() for day in days if day] if all(days) else None


def _matched(files: pl.DataFrame, metadata: pl.DataFrame) -> pl.DataFrame:
    """Order the metadata's rows like the files, by the column that names the most of them."""

    def key(names: pl.Series) -> pl.Series:
        tidy = names.str.strip_chars().str.normalize("NFC").str.replace_all("\\", "/", literal=True)
        return tidy.str.replace(ENDING, "").str.strip_prefix("./").alias("key")

    listed = [key(as_text(column)) for column in metadata]
    pairs = [(key(files[FILE]), theirs) for theirs in listed]
    if files["name"].is_unique().all():
        pairs += [(key(files["name"]), theirs.str.replace("^.*/", "")) for theirs in listed]
    hits = [int(ours.is_in(theirs.implode()).sum()) for ours, theirs in pairs]
    if not any(hits):
        raise TopicdriftError(
            f"No column of the metadata names the files, such as {files[FILE][0]!r}. Its columns "
            f"are {', '.join(map(repr, metadata.columns))}."
        )
    ours, theirs = pairs[hits.index(max(hits))]
    used = theirs.is_in(ours.implode()).fill_null(False)
    if len(repeated := theirs.filter(theirs.is_duplicated() & used)):
        raise TopicdriftError(f"The metadata lists the file {repeated[0]!r} more than once.")
    if len(absent := theirs.filter(~used)):
        notice(f"Rows of the metadata name no file ({len(absent):,}), such as {absent[0]!r}.")
    rows = ours.replace_strict(theirs.filter(used), used.arg_true(), default=None)
    if len(unlisted := files[FILE].filter(rows.is_null())):
        notice(f"Files are not in the metadata ({len(unlisted):,}), such as {unlisted[0]!r}.")
    return metadata.select(pl.all().gather(rows))
