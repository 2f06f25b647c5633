"""Tell which of the files and folders that were given are documents, tables and exports."""

import os
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from topicdrift.corpus.readers.decoding import suffix
from topicdrift.corpus.readers.documents.formats import DOCUMENT_SUFFIXES, ENDING
from topicdrift.corpus.readers.exports.formats import Export, export_beside
from topicdrift.corpus.readers.exports.refused import Refused, refused_by_name
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.tables import EXPORTED, TABLE_SUFFIXES, kind_of, table_format
from topicdrift.corpus.readers.tabular.delimited import find_delimiter
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_Kind = Callable[[Path], Export | Refused | None]
_PAPERS_A_TABLE = 3  # such as its codebook and its questionnaire
_SAMPLE_FILES = 5


class Files(NamedTuple):
    texts: list[Path]  # one document each
    tables: list[Path]  # and exports
    exports: dict[Path, Export]
    root: Path  # what the texts' names are relative to
    metadata: Path | None  # found beside the texts


def sort_files(paths: list[Path], metadata: object, options: TableOptions) -> Files:
    """Metadata describes whole files, so with it each text is one document, whatever it holds."""
    texts: list[Path] = []
    tables: list[Path] = []
    homes, found_metadata = [], None
    kind = cache(partial(kind_of, options=options))
    for path in paths:
        if not path.is_dir():
            is_text = _is_document(path, kind, options, described=metadata is not None)
            (texts if is_text else tables).append(path)
            homes += [path.parent] * is_text
            continue
        inside = _walk(path)
        listed = [file for file in inside if file.parent == path and file.stem == "metadata"]
        listed = [file for file in listed if suffix(file) in TABLE_SUFFIXES]
        documents = _once_each([file for file in inside if suffix(file) in DOCUMENT_SUFFIXES])
        described = bool(documents) and (metadata is not None or bool(listed))
        if chosen := [] if described else _tables_among(inside, documents, kind, options):
            tables += chosen
        else:
            texts += (chosen := documents)
            homes.append(path)
            if metadata is None and listed:
                found_metadata = listed[0]
                notice(f"Metadata: {found_metadata}.")
        if not chosen:
            refusals = (found.refusal(f) for f in inside if (found := refused_by_name(f)))
            why = next((f" {refusal}" for refusal in refusals), "")
            raise TopicdriftError(f"The folder {path} holds no documents and no tables.{why}")
        named = Path(metadata).name if isinstance(metadata, str | Path) else None
        read = {*chosen, found_metadata}
        others = [file for file in inside if file not in read and file.name != named]
        if others := [file for file in others if not export_beside(file)]:
            notice(f"Skipping other files in {path} ({len(others):,}), such as {others[0]}.")
    if texts and tables:
        raise TopicdriftError(
            f"{tables[0]} is a table and {texts[0]} is a text. Give tables or texts, not both; a "
            "table that describes the texts goes with --metadata."
        )
    root = Path(os.path.commonpath([os.path.abspath(home) for home in homes] or ["."]))  # noqa: PTH100
    plain = [file for file in texts if suffix(file) == ".txt"]
    _check_texts({file: kind(file) for file in plain}, alone=texts == paths[:1])
    known = {file: export for file in tables if isinstance(export := kind(file), Export)}
    return Files(texts, tables, known, root, found_metadata)


def _is_document(path: Path, kind: _Kind, options: TableOptions, *, described: bool) -> bool:
    if suffix(path) not in DOCUMENT_SUFFIXES or (isinstance(kind(path), Export) and not described):
        return False
    return suffix(path) != ".txt" or kind(path) is not None or not _is_table(path, options)


def _tables_among(
    inside: list[Path], documents: list[Path], kind: _Kind, options: TableOptions
) -> list[Path]:
    """Return the exports or tables that a folder stands for; none if it stands for documents."""
    exports = [f for f in inside if suffix(f) in EXPORTED and isinstance(kind(f), Export)]
    found = set(exports)
    tables = [f for f in inside if suffix(f) in TABLE_SUFFIXES and not export_beside(f)]
    plain = [file for file in documents if suffix(file) == ".txt" and file not in found]
    # A note may lie beside exports, as may a bibliography beside texts or tables. PDF and Word
    # files beside exports are their attachments.
    if len(exports) > max(len(plain) - 1, len({*tables} - found)):
        return exports
    if plain:
        sample = plain[:: -(-len(plain) // _SAMPLE_FILES)]
        return plain * all(not kind(file) and _is_table(file, options, rows=3) for file in sample)
    return tables * (len({*documents} - found) <= _PAPERS_A_TABLE * len(tables))


def _once_each(documents: list[Path]) -> list[Path]:
    """Keep one form of a document that is there in several, such as a scan and its transcript."""
    forms: dict[tuple[Path, str], Path] = {}
    for file in sorted(documents, key=lambda file: DOCUMENT_SUFFIXES.index(suffix(file))):
        forms.setdefault((file.parent, re.sub(ENDING, "", file.name)), file)
    return sorted(forms.values())


def _check_texts(kinds: dict[Path, Export | Refused | None], *, alone: bool) -> None:
    """Refuse .txt files that are of another kind, unless they are a few among many."""
    odd = {file: kind for file, kind in kinds.items() if kind}
    for file, kind in odd.items():
        if isinstance(kind, Refused) and (alone or (2 * len(odd) > len(kinds) and not kind.markup)):
            raise kind.refusal(file)
    if odd:
        file, kind = next(iter(odd.items()))
        name = kind.name if isinstance(kind, Refused) else f"a {kind.name} export"
        notice(
            f"Files that are not plain prose are each read as one document ({len(odd):,}): "
            f"{file} is {name}."
        )


def _walk(folder: Path) -> list[Path]:
    """List the files at any depth, but no hidden or lock files, and no saved page's parts."""
    files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
    depth = len(folder.parts)
    hidden = (".", "~$", "__MACOSX", "_SUCCESS")
    parts = {file.with_name(f"{file.stem}_files") for file in files if "htm" in suffix(file)}
    return [
        file
        for file in files
        if not any(name.startswith(hidden) for name in file.parts[depth:])
        and (not parts or parts.isdisjoint(file.parents))
    ]


def _is_table(path: Path, options: TableOptions, rows: int = 1) -> bool:
    """Excel saves tables as .txt, and scripts save JSON so. `rows` are the fewest that show it."""
    if options.delimiter is not None or table_format(path) == "JSON":
        return True
    _, n_rows = find_delimiter(path, options)
    return n_rows >= rows
