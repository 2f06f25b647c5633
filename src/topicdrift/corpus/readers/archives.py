"""Unpack zip archives, so that each is read as the folder that it holds."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from topicdrift.corpus import limits
from topicdrift.corpus.readers.decoding import suffix
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import renaming
from topicdrift.store.scratch import Scratch


@contextmanager
def unpacked(paths: list[Path]) -> Iterator[list[Path]]:
    """Yield `paths` with a temporary folder for each archive. Messages go on naming the archive."""
    archives = [path for path in paths if suffix(path) == ".zip" and path.is_file()]
    if not archives:
        yield paths
        return
    scratch, folders = Scratch(), {}
    with ExitStack() as stack:
        stack.callback(scratch.remove)
        stack.enter_context(renaming(str(scratch.path), "of the archives"))
        for number, archive in enumerate(dict.fromkeys(archives)):
            home = scratch.path / archive.stem
            home = scratch.path / str(number) / archive.stem if home.exists() else home
            stack.enter_context(renaming(str(home), str(archive)))
            folders[archive] = _unpack(archive, home)
        yield [folders.get(path, path) for path in paths]


def _unpack(archive: Path, home: Path) -> Path:
    try:
        with _opened(archive) as packed:
            _check(packed, archive)
            home.mkdir(parents=True)
            packed.extractall(home)  # It keeps names inside `home`, and sizes as declared.
    except (BadZipFile, zlib.error, NotImplementedError, EOFError, OSError) as error:
        raise TopicdriftError(f"{archive} cannot be unpacked: {error}.") from error
    # The archive of a folder gives the same ids and groups as that folder.
    top = [path for path in home.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return top[0] if len(top) == 1 and top[0].is_dir() else home


def _opened(archive: Path) -> ZipFile:
    try:
        return ZipFile(archive, metadata_encoding="utf-8")  # macOS writes it without saying so.
    except UnicodeDecodeError:
        return ZipFile(archive)


def _check(packed: ZipFile, archive: Path) -> None:
    members = [member for member in packed.filelist if not member.is_dir()]
    size = sum(member.file_size for member in members)
    most = min(limits.ARCHIVE_BYTES, limits.ARCHIVE_RATIO * max(archive.stat().st_size, 10**6))
    if size > most or len(members) > limits.ARCHIVE_FILES:
        raise TopicdriftError(
            f"{archive} holds {len(members):,} files of {size:,} bytes. For one of its size, "
            f"the limits are {limits.ARCHIVE_FILES:,} and {most:,}. Unpack it, and give the folder."
        )
    if any(member.flag_bits & 1 for member in members):
        raise TopicdriftError(
            f"{archive} is locked with a password. Unpack it, and give the folder."
        )
    if len({member.filename for member in members}) < len(members):
        raise TopicdriftError(f"{archive} holds two files of one name. Unpack it, and rename one.")
