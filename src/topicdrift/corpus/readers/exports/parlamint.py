"""Read ParlaMint's debates as plain text: an id and a speech on each line, and a table beside."""

import re
from collections.abc import Iterator
from pathlib import Path

from topicdrift.corpus.readers.decoding import open_text
from topicdrift.corpus.readers.exports.records import Record
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.tabular.delimited import read_delimited

_TABLES = ("-meta.tsv", "-meta-en.tsv")
_NOTE = re.compile(r"\[\[.*?\]\]")  # by the transcriber, such as [[applause]]


def recognises(opening: str) -> bool:
    return bool(re.match(r"ParlaMint-\S+\t[^\t\n]*(\n|$)", opening))


def is_table(path: Path) -> bool:
    return path.name.startswith("ParlaMint-") and path.name.endswith(_TABLES)


def read(path: Path, options: TableOptions) -> Iterator[Record]:
    beside = (path.with_name(path.name.rpartition(".txt")[0] + ending) for ending in _TABLES)
    table = next((file for file in beside if file.exists()), None)
    frames = (
        read_delimited(table, TableOptions(options.encoding, "\t", hints=("ID",))) if table else ()
    )
    about = {row.get("ID"): row for frame in frames for row in frame.iter_rows(named=True)}
    with open_text(path, options.encoding, announce=True) as file:
        for line in filter(str.strip, file):
            key, _, speech = line.rstrip("\n").partition("\t") if "\t" in line else ("", "", line)
            fields = about.get(key, {})
            sitting = re.search(r"\d{4}-\d\d-\d\d", f"{key} {path.name}")
            date = fields.get("Date") or (sitting and sitting[0])
            others = {name: fields[name] for name in fields if name not in ("ID", "Date")}
            yield {"text": _NOTE.sub("", speech).strip(), "date": date, "id": key} | others
