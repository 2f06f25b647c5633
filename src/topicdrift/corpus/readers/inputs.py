"""Bring every kind of input to one form: frames with a text, time, group and id for each row."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from topicdrift.corpus.metadata import CorpusRecord
from topicdrift.corpus.readers.archives import unpacked
from topicdrift.corpus.readers.bags import bag_format, read_bags
from topicdrift.corpus.readers.columns import (
    find_column,
    has_column,
    obvious_text,
    obvious_time,
    text_of,
)
from topicdrift.corpus.readers.decoding import suffix
from topicdrift.corpus.readers.documents.unreadable import UNREADABLE
from topicdrift.corpus.readers.exports.formats import Export
from topicdrift.corpus.readers.folders import FILE, read_folder
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.kept_columns import KeptColumns
from topicdrift.corpus.readers.lines import read_lines
from topicdrift.corpus.readers.matrices import Counts, checked_counts, is_matrix
from topicdrift.corpus.readers.nested.fields import as_frame, with_nested_columns
from topicdrift.corpus.readers.sorting import sort_files
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.readers.tables import read_batches, read_whole
from topicdrift.corpus.values import as_series, as_text
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice, renamed

_ROLES = ("time", "group", "id")
_BARE = "\0bare"  # marks input that has no columns to choose from


class Input:
    """A source being read. `earlier` is the model's record of its corpus, if there is a model."""

    def __init__(self, source: Source, earlier: CorpusRecord | None, *, assigning: bool) -> None:
        self.source, self.earlier, self.assigning = source, earlier, assigning
        self.counts: Counts | None = None
        self.names: list[str] = []  # of the origins (files or tables), as messages call them
        self.ids_are_paths = self.has_tokens = False
        # Each role has a column, or else the values that were given for it.
        self.columns: dict[str, Any] = {}
        self._values: dict[str, pl.Series] = {}
        for role in _ROLES:
            given = getattr(source, role)
            self.columns[role] = given if isinstance(given, str) else None
            if given is not None and not isinstance(given, str):
                self._values[role] = as_text(as_series(given, role))
        self.columns["text"] = _text_names(source.text)
        held = earlier.kept if earlier and not assigning else []
        self.kept = KeptColumns(source.keep, held)
        self._options = self._table_options()
        self._export: Export | None = None  # of the file being read
        self._exports: list[Export] = []
        self._table: Any = None  # the frame or file that the columns being read come from

    @property
    def strict_ids(self) -> bool:
        """Say whether a known id with other text is a mistake. Paths and citation keys recur."""
        default_ids = not self.columns["id"] and "id" not in self._values
        recurring = default_ids and not all(export.lasting_ids for export in self._exports)
        return not (self.ids_are_paths or recurring)

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield `origin` (an index into `names`), `text` if any, the roles and kept columns.

        A frame may also have the column `UNREADABLE`, if any of its rows is.
        """
        with unpacked(self.source.paths()) as paths:
            yield from self._batches(paths)

    def _batches(self, paths: list[Path]) -> Iterator[pl.DataFrame]:
        n_rows = 0
        empty: list[str] = []
        for number, (name, batches) in enumerate(self._origins(paths)):
            self.names.append(renamed(name))
            rows_before = n_rows
            for frame in batches:
                if frame.height == 0:
                    continue
                unreadable = frame.get_column(UNREADABLE, default=pl.Series([], dtype=pl.Boolean))
                frame = frame.drop(UNREADABLE, strict=False)
                if n_rows == 0:
                    self._settle_roles(frame, name)
                if n_rows == rows_before:
                    self.kept.begin(self._table)
                columns = self._select(frame, name)
                if unreadable.any():
                    columns[UNREADABLE] = unreadable
                for role, values in self._values.items():
                    columns[role] = values.slice(n_rows, frame.height)
                n_rows += frame.height
                if all(len(column) == frame.height for column in columns.values()):
                    self.has_tokens |= "text" in columns and columns["text"].dtype != pl.String
                    origin = pl.repeat(number, frame.height, dtype=pl.Int32, eager=True)
                    yield pl.DataFrame({"origin": origin, **columns})
            empty += [name] * (n_rows == rows_before)
        if n_rows == 0:
            raise TopicdriftError(f"There are no documents in {', '.join(empty)}.")
        if empty:
            others = f" and {len(empty) - 3:,} more" * (len(empty) > 3)
            notice(f"There are no documents in {', '.join(empty[:3])}{others}.")
        for role, values in self._values.items():
            if len(values) != n_rows:
                raise TopicdriftError(
                    f"{role} has {len(values):,} values, but there are {n_rows:,} documents; "
                    "the lengths must be equal."
                )

    def _table_options(self) -> TableOptions:
        source, stored = self.source, self.earlier.columns if self.earlier else {}
        texts = self.columns["text"] or stored.get("text") or []
        hints = [*texts, *(self.columns[role] for role in _ROLES), *(stored.get("text") or [])]
        wanted = [*texts, *(self.columns[r] or stored.get(r) for r in _ROLES), *self.kept.names]
        return TableOptions(
            source.encoding,
            source.delimiter,
            source.sheet,
            hints=tuple(filter(None, hints)),
            texts=tuple(texts),
            wanted=tuple(dict.fromkeys(filter(None, wanted))),
            date_format=source.date_format,
        )

    def _origins(self, paths: list[Path]) -> Iterator[tuple[str, Iterable[pl.DataFrame]]]:
        source = self.source
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110  Path raises on long texts.
                hint = " A single text goes in a list." if str(path).count(" ") > 3 else ""
                raise TopicdriftError(f"There is no file or folder {str(path)[:200]}.{hint}")
        metadata, self._table = self._metadata(), source.metadata
        if is_matrix(source.data):
            self.counts = checked_counts(source.data, source.vocabulary)
            yield "the count matrix", [self._described(metadata)]
        elif any(map(bag_format, paths)):
            self.counts, slices = read_bags(paths, source.vocabulary)
            if slices is not None and source.time is None and metadata is None:
                self._values["time"] = as_text(pl.Series(slices))
            yield str(paths[0]), [self._described(metadata)]
        elif source.vocabulary is not None:
            raise TopicdriftError("vocabulary names the columns of counts, but the input is text.")
        elif paths:
            yield from self._files(paths, metadata)
        elif metadata is not None:
            raise TopicdriftError("metadata describes a folder's files or the rows of counts.")
        elif (frame := as_frame(source.data)) is not None:
            self._table = source.data
            yield "the table", [with_nested_columns(frame, self._options.wanted)]
        elif isinstance(source.data, Iterable):
            yield "the list of texts", [_bare(as_series(source.data, "data"))]
        else:
            raise TopicdriftError(
                "The data must be files, a data frame, texts, token lists or a count matrix, "
                f"not {type(source.data).__name__}."
            )

    def _files(
        self, paths: list[Path], metadata: pl.DataFrame | None
    ) -> Iterator[tuple[str, Iterable[pl.DataFrame]]]:
        files = sort_files(paths, self.source.metadata, self._options)
        if files.metadata is not None:
            metadata, self._table = read_whole(files.metadata, self._options), files.metadata
        alone = len(paths) == 1 and files.texts == paths and suffix(paths[0]) == ".txt"
        if (
            alone
            and metadata is None
            and (not self.earlier or self.earlier.columns["text"] is None)
        ):
            yield str(paths[0]), [_bare(read_lines(paths[0], self.source.encoding))]
        elif files.texts:
            self.ids_are_paths = self.source.id is None
            self.columns["text"] = self.columns["text"] or ["text"]
            yield f"the folder {files.root}", read_folder(files, metadata, self.source.encoding)
        elif metadata is not None:
            raise TopicdriftError("metadata describes a folder's files or the rows of counts.")
        self._exports = list(files.exports.values())
        for path in files.tables:
            self._table, self._export = path, files.exports.get(path)
            yield str(path), read_batches(path, self._options._replace(in_use=self._columns_in_use))

    def _columns_in_use(self) -> Iterable[str]:
        texts = self.columns["text"] or []
        return filter(None, [*texts, *map(self.columns.get, _ROLES), *self.kept.names])

    def _metadata(self) -> pl.DataFrame | None:
        given = self.source.metadata
        if isinstance(given, str | Path):
            return read_whole(Path(given), self._options)
        if given is not None and (given := as_frame(given)) is None:
            raise TopicdriftError("metadata must be a data frame or the path of a table.")
        return given

    def _described(self, metadata: pl.DataFrame | None) -> pl.DataFrame:
        assert self.counts is not None
        n_rows = self.counts.matrix.shape[0]
        if metadata is not None and metadata.height != n_rows:
            raise TopicdriftError(
                f"The metadata has {metadata.height:,} rows, but there are {n_rows:,} documents."
            )
        return pl.int_range(n_rows, eager=True).to_frame(_BARE) if metadata is None else metadata

    def _select(self, frame: pl.DataFrame, where: str) -> dict[str, pl.Series]:
        selected = {
            role: as_text(frame[find_column(self.columns[role], frame.columns, role, where)])
            for role in _ROLES
            if self.columns[role]
        }
        if self._exports and "id" not in selected:
            # It is not recorded as the model's column, so a later table need not have one.
            missing = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
            export = self._export
            has_ids = export and (self.columns["text"] == ["text"] or not export.tabular)
            selected["id"] = frame["id"] if has_ids else missing
        if self.counts is None:
            names = self.columns["text"] or ["text"]
            found = [find_column(name, frame.columns, "text", where) for name in names]
            selected["text"] = text_of(frame, found)
        offered = [] if _BARE in frame.columns else frame.columns
        return selected | self.kept.select(frame, offered, where)

    def _settle_roles(self, frame: pl.DataFrame, where: str) -> None:
        """Fill in the columns that were not named: the model's, or else the obvious ones."""
        columns = self.columns
        self._take_listed_names(frame, where)
        open_roles = [r for r in _ROLES if columns[r] is None and r not in self._values]
        if columns["time"] == "none" and "none" not in frame.columns:
            columns["time"] = None
        if _BARE in frame.columns:
            if role := next((role for role in (*_ROLES, "text") if columns[role]), None):
                raise TopicdriftError(
                    f"{role}={columns[role]!r} names a column, but {where} has none. Give one "
                    "value per document, or a table."
                )
            return
        if self.ids_are_paths and "id" in open_roles:
            open_roles.remove("id")
            columns["id"] = FILE
        if self._export:
            open_roles = self._take_export_columns(frame, where, self._export, open_roles)
        if self.earlier:
            stored = self.earlier.columns
            for role in open_roles:
                optional = self.assigning or (role == "id" and self.earlier.ids_are_paths)
                if stored[role] and (not optional or has_column(stored[role], frame.columns)):
                    columns[role] = stored[role]
            columns["text"] = columns["text"] or stored["text"]
            if self.earlier.calendar.unit == "none" or stored["time"] or self.assigning:
                open_roles = []
        taken = [find_column(columns[r], frame.columns, r, where) for r in _ROLES if columns[r]]
        if self.counts is None:
            columns["text"] = columns["text"] or [obvious_text(frame, taken, where)]
            taken += [find_column(name, frame.columns, "text", where) for name in columns["text"]]
        if "time" in open_roles:
            columns["time"] = obvious_time(frame, list(set(taken)), where)

    def _take_export_columns(
        self, frame: pl.DataFrame, where: str, export: Export, roles: list[str]
    ) -> list[str]:
        """Use an export's own text, date and id unless others are named. Return the open roles."""
        columns, stored = self.columns, self.earlier.columns if self.earlier else {}

        def held(*names: str | None) -> bool:
            return bool(names) and all(name and has_column(name, frame.columns) for name in names)

        settled, said = set(), ""
        if not columns["text"] and not held(*stored.get("text") or ()):
            columns["text"] = ["text"]
            said += f" The text is each {export.text}; choose other columns with --text."
        timeless = self.earlier and self.earlier.calendar.unit == "none"
        if "time" in roles and not timeless and not held(stored.get("time")):
            settled.add("time")
            if self.earlier or len(self._exports) > 1 or frame["date"].count():
                columns["time"] = "date"
            else:
                said += " It has no dates, so the model has one period."
        if not held(stored.get("id")):
            settled.add("id")
        notice(f"{where} is a {export.name} export.{said}")
        return [role for role in roles if role not in settled]

    def _take_listed_names(self, frame: pl.DataFrame, where: str) -> None:
        """Read group=["party"] as a column's name, as text and keep take such lists."""
        for role, values in list(self._values.items()):
            if len(values) == frame.height or not 0 < len(values) <= frame.width:
                continue
            if values.null_count() or not all(has_column(name, frame.columns) for name in values):
                continue
            if len(values) > 1:
                raise TopicdriftError(
                    f"{role} takes one column of {where}, not {values.to_list()}. Join them into "
                    "one column, or give one value per document."
                )
            self.columns[role] = self._values.pop(role)[0]


def _text_names(text: Any) -> list[str] | None:
    names = [text] if isinstance(text, str) else text
    if names is None or (isinstance(names, list | tuple) and all(type(n) is str for n in names)):
        return list(dict.fromkeys(names or [])) or None
    raise TopicdriftError(f"text must name a column, or a list of columns, not {text!r:.60}.")


def _bare(texts: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"text": texts, _BARE: texts.is_null()})
