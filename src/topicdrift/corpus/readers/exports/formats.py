"""Recognise an export by its content, and read it as a table."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from topicdrift.corpus.readers.decoding import suffix
from topicdrift.corpus.readers.exports import apps, bibtex, chats, nexis, parlamint, tagged
from topicdrift.corpus.readers.exports.records import Record, frame_of
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.runtime.errors import TopicdriftError


class Export(NamedTuple):
    name: str
    recognises: Callable[[str], bool]  # a file's opening
    read: Callable[[Path, TableOptions], Iterable[Record]]
    text: str = "title and abstract"  # what its `text` holds
    lasting_ids: bool = True  # no other document has the same id in another export
    suffixes: tuple[str, ...] = ()
    tabular: bool = False  # read by its own columns, it is a table like any other


NEXIS = Export("Nexis", nexis.recognises, nexis.read, "headline and body")
SLACK = Export("Slack", apps.is_slack, apps.read_slack, "message")
_EXPORTS = (
    Export("Web of Science", tagged.is_wos_table, tagged.read_wos_table, tabular=True),
    Export("Web of Science", tagged.WOS.recognises, tagged.WOS.read, suffixes=(".ciw",)),
    Export("MEDLINE", tagged.MEDLINE.recognises, tagged.MEDLINE.read, suffixes=(".nbib",)),
    Export("RIS", tagged.RIS.recognises, tagged.RIS.read, lasting_ids=False, suffixes=(".ris",)),
    Export("RIS", tagged.NARROW_RIS.recognises, tagged.NARROW_RIS.read, lasting_ids=False),
    Export(
        "BibTeX", bibtex.recognises, bibtex.read, lasting_ids=False, suffixes=(".bib", ".bibtex")
    ),
    Export("WhatsApp", chats.recognises, chats.read, "message"),
    NEXIS,
    SLACK,
    Export("Twitter", apps.is_twitter, apps.read_twitter, "post"),
    Export("ParlaMint", parlamint.recognises, parlamint.read, "speech"),
)
EXPORT_SUFFIXES = {ending: export for export in _EXPORTS for ending in export.suffixes}


def export_of(path: Path, opening: str) -> Export | None:
    found = (export for export in _EXPORTS if export.recognises(opening))
    return next(found, EXPORT_SUFFIXES.get(suffix(path)))


def export_beside(path: Path) -> bool:
    """Say whether a file only describes an export's records, whose reader looks it up."""
    return apps.is_slack_list(path) or parlamint.is_table(path)


def read_export(path: Path, export: Export, options: TableOptions) -> Iterator[pl.DataFrame]:
    records = list(export.read(path, options))
    if not records and path.stat().st_size and suffix(path) in export.suffixes:
        raise TopicdriftError(
            f"{path} holds no {export.name} records. If it is of another kind, give it the ending "
            "of that kind."
        )
    yield frame_of(records)
