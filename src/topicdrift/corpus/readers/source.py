"""What one call of fit, update or assign reads."""

import os
import re
from dataclasses import KW_ONLY, dataclass, fields
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

# Reading a larger file once more would keep every worker waiting. Any write changes its ctime.
_HASHED_BYTES = 500_000_000


@dataclass(frozen=True, eq=False)
class Source:
    """Documents, and where their text, time, group and id are found.

    `data` is one or more paths, a data frame, texts, token lists or a count matrix. `time`, `group`
    and `id` each name a column or hold one value per document.
    """

    data: Any
    keep: Any = None  # further columns to store; only a fit or an update takes them
    dedupe: bool = False  # likewise
    accept_far_dates: bool = False  # likewise
    _: KW_ONLY
    text: Any = None  # a column, or several to be joined
    time: Any = None
    group: Any = None
    id: Any = None
    vocabulary: Any = None  # the words of a count matrix's columns, or a file with one a line
    metadata: Any = None  # a table that describes a folder's files or a matrix's rows
    encoding: str | None = None
    date_format: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    vectors: Any = None  # an array or a .npy file, with a row for each of the input's

    def paths(self) -> list[Path]:
        """Return the files and folders that `data` names; none if it holds the documents itself."""
        if isinstance(self.data, str | os.PathLike):
            return [Path(self.data).expanduser()]
        if isinstance(self.data, list | tuple) and self.data and all(map(_is_path, self.data)):
            return [Path(item).expanduser() for item in self.data]
        return []

    def fingerprint(self) -> str:
        """Return a hash that changes with the input. Files count by content, huge ones by date."""
        from topicdrift.corpus.readers.bags import side_files

        digest = sha256()
        for field in fields(self):
            value = (field.name == "data" and self.paths()) or getattr(self, field.name)
            if field.name in ("vocabulary", "metadata", "vectors") and isinstance(value, str):
                value = Path(value)
            digest.update(field.name.encode())
            _feed(digest, value)
        _feed(digest, [file for path in self.paths() for file in side_files(path)])
        return digest.hexdigest()


_FILE_NAME = re.compile(
    r"(?i)\s*+\S*\.(csv|tsv|parquet|jsonl?|ndjson|xlsx|txt|gz"
    r"|ris|bib|bibtex|nbib|ciw|xml|pdf|docx|rtf|zip|dta|sav|sas7bdat)"
)


def _is_path(item: object) -> bool:
    """Tell a file's name from a text. A mistyped name must give an error, not a document."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    named_like_a_file = bool(_FILE_NAME.fullmatch(item))
    return named_like_a_file or os.path.exists(item)  # noqa: PTH110  Path raises on long texts.


def _content_hash(path: Path) -> bytes | None:
    try:
        if (held := path.stat()).st_size > _HASHED_BYTES:
            return repr((held.st_size, held.st_mtime_ns, held.st_ctime_ns)).encode()
        with path.open("rb") as file:
            return file_digest(file, "sha256").digest()
    except OSError:  # If the file is needed, its reader says what is wrong.
        return None


def _feed(digest: Any, value: Any) -> None:
    import narwhals as nw
    import numpy as np

    if isinstance(value, os.PathLike):
        path = Path(value).resolve()
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                digest.update(repr((file, _content_hash(file))).encode())
    elif hasattr(value, "tocsr"):
        matrix = value.tocsr()
        _feed(digest, [matrix.shape, matrix.indptr, matrix.indices, matrix.data])
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        digest.update(repr((value.shape, value.dtype)).encode())
        digest.update(np.ascontiguousarray(value).data)
    elif isinstance(value, list | tuple | np.ndarray):
        for item in value:
            if isinstance(item, str | int | float | list):
                digest.update(ascii(item).encode() + b",")
            else:
                _feed(digest, item)
    elif isinstance(value, dict):
        _feed(digest, list(value.items()))
    elif nw.dependencies.is_into_series(value):
        _feed(digest, nw.from_native(value, series_only=True).to_list())
    elif nw.dependencies.is_into_dataframe(value):
        _feed(digest, [(name, value[name]) for name in nw.from_native(value).columns])
    elif hasattr(value, "__next__") or hasattr(value, "collect"):
        digest.update(os.urandom(16))  # It cannot be hashed in advance, so it never resumes.
    else:
        digest.update(ascii(value).encode() + b",")
