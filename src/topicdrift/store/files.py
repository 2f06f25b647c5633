"""Files that appear whole or not at all, so that a file's existence means its task is done."""

import errno
import os
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal, cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

if TYPE_CHECKING:
    import polars as pl

UNFINISHED = re.compile(r"\.[0-9a-f]{16}\.unfinished")
_PACKED_FROM = 1_000_000  # bytes

# NumPy reads a header with `ast`. That is slow, and on Python 3.11 two threads that do so at once
# may raise SystemError (CPython gh-106905).
_HEADER = re.compile(
    rb"\{'descr': '([^']+)', 'fortran_order': (True|False), 'shape': \(([\d, ]*)\)"
)

# How a network file system says that it lacks a feature.
UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}
_FOLDER_CLOSED = {errno.EACCES, errno.EBADF, errno.EISDIR, errno.EPERM}


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a draft path, which becomes `path` on success. Each writer has its own draft."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{token_hex(8)}.unfinished")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_arrays(path: Path, /, **arrays: Any) -> None:
    """Write an .npz file. Arrays of objects are refused, as they would need pickle."""
    with whole(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def write_packed(path: Path, /, **arrays: Any) -> None:
    """Like `write_arrays`, but a large file is compressed, and can then not be mapped."""
    if sum(np.asarray(array).nbytes for array in arrays.values()) < _PACKED_FROM:
        write_arrays(path, **arrays)
        return
    # NumPy's own level of compression takes five times as long.
    with whole(path) as draft, ZipFile(draft, "w") as archive:
        for name, array in arrays.items():
            np.save(content := BytesIO(), array, allow_pickle=False)
            archive.writestr(ZipInfo(f"{name}.npy"), content.getbuffer(), ZIP_DEFLATED, 1)


def read_arrays(path: Path, *names: str) -> dict[str, np.ndarray]:
    """Read the named arrays of an .npz file that `write_arrays` wrote, or else all of them.

    They go straight into memory, without the archive's CRC: a model's parts have checksums of their
    own, and a workspace tests its files before it resumes.
    """
    return _each_array(path, names, read_array)


def map_arrays(path: Path, *names: str) -> dict[str, np.ndarray]:
    """Like `read_arrays`, but only what is then indexed is read."""

    def mapped(file: BufferedReader) -> np.ndarray:
        shape, dtype, order = array_header(file)
        return np.asarray(np.memmap(file, dtype, "r", file.tell(), shape, order))

    return _each_array(path, names, mapped)


def _each_array(
    path: Path, names: tuple[str, ...], read: Callable[[BufferedReader], np.ndarray]
) -> dict[str, np.ndarray]:
    with path.open("rb") as file, ZipFile(file) as archive:
        arrays = {}
        for name in names or [member.removesuffix(".npy") for member in archive.namelist()]:
            if (member := archive.getinfo(f"{name}.npy")).compress_type:
                with archive.open(member) as unpacked:
                    arrays[name] = read_array(cast(BufferedReader, unpacked))
                continue
            # A member's bytes follow its name and its extra field, whose lengths stand here.
            file.seek(member.header_offset + 26)
            file.seek(sum(struct.unpack("<HH", file.read(4))), os.SEEK_CUR)
            arrays[name] = read(file)
        return arrays


def read_array(file: BufferedReader) -> np.ndarray:
    """Read the .npy array that begins at the file's position."""
    array = np.empty(*array_header(file))
    if file.readinto(array.reshape(-1, order="A").view(np.uint8).data) < array.nbytes:
        raise ValueError(f"{file.name} ends in the middle of an array.")
    return array


def array_header(file: BufferedReader) -> tuple[tuple[int, ...], np.dtype, Literal["C", "F"]]:
    """Return an .npy array's shape, type and order, and move on to its values."""
    opening = file.read(10)
    header = opening[:8] == b"\x93NUMPY\x01\x00" and _HEADER.match(
        file.read(int.from_bytes(opening[8:], "little"))
    )
    if not header or (dtype := np.dtype(header[1].decode())).hasobject:
        raise ValueError(f"{file.name} holds something other than a plain array.")
    shape = tuple(map(int, header[3].replace(b",", b" ").split()))
    return shape, dtype, "F" if header[2] == b"True" else "C"


def write_table(path: Path, frame: "pl.DataFrame") -> None:
    """Write a Parquet file."""
    # Python does the writing, so that a full disk is an OSError with its errno.
    encoded = BytesIO()
    frame.write_parquet(encoded)
    with whole(path) as draft:
        draft.write_bytes(encoded.getbuffer())


def sync(path: Path) -> None:
    """Wait until a file's bytes, or a folder's entries, would survive a power cut.

    A file system that cannot be asked for that is left to its own schedule.
    """
    try:
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Windows, and some shares of it, cannot open or sync a folder at all.
        if error.errno not in UNSUPPORTED | (_FOLDER_CLOSED if path.is_dir() else set()):
            raise
