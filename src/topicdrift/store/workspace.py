"""The directory where a long fit keeps its finished work, so that it can resume."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice
from topicdrift.store.files import UNFINISHED
from topicdrift.store.folder import PRIVATE, Folder, writing


@contextmanager
def workspace(folder: Folder, key: str) -> Iterator[Path]:
    """Yield a work directory inside the model folder, under its lock. Commit before leaving.

    It survives a kill or a failure, is reused when `key` is the same, and is removed on success.
    """
    with writing(folder):
        root = Path(folder).expanduser().resolve() / PRIVATE / "work"
        # The key is the directory's name, so no kill can pair a key with another's files.
        path = root / sha256(key.encode()).hexdigest()[:16]
        resumed = path.is_dir() and _keep_whole_files(path) > 0
        aside = root.with_name("earlier")
        _discard(aside)
        if resumed:
            notice(f"Resuming from the finished work in {folder}.")
        elif root.exists():  # A mistyped command must not cost a stopped fit its work.
            root.rename(aside)
        try:
            path.mkdir(parents=True, exist_ok=True)
            yield path
        except BaseException as error:
            if not resumed and not _is_worth_resuming(path, error):
                _discard(root)
                if aside.exists():
                    aside.rename(root)
            raise
        else:
            _discard(root)
        finally:
            _discard(aside)


@contextmanager
def outside(folder: Folder, *, shared: bool) -> Iterator[Path]:
    """Yield a directory for files that even a kill must not leave in the model's folder.

    It lies among the temporary files, or beside the folder if other machines must reach it. Hold
    the folder's lock, as what killed processes have left for this model is removed.
    """
    model = Path(folder).expanduser().resolve()
    homes = [Path(tempfile.gettempdir()), model.parent]
    prefix = f".topicdrift-texts-{sha256(bytes(model)).hexdigest()[:16]}-"
    for left in [path for home in homes for path in home.glob(f"{prefix}*")]:
        shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(
        prefix=prefix, dir=homes[shared], ignore_cleanup_errors=True
    ) as path:
        yield Path(path)


def _is_worth_resuming(path: Path, error: BaseException) -> bool:
    """Input that was refused would be refused again, but a disk or a network may recover."""
    refused = isinstance(error, TopicdriftError) and not isinstance(error, OSError)
    return not refused and any(file.is_file() for file in path.rglob("*"))


def _discard(root: Path) -> None:
    """Rename first: a kill in mid-removal must not leave half of the work looking resumable."""
    rubbish = root.with_name("discarded")
    shutil.rmtree(rubbish, ignore_errors=True)
    if root.exists():
        root.rename(rubbish)
        shutil.rmtree(rubbish, ignore_errors=True)


def _keep_whole_files(path: Path) -> int:
    """Count the files that can be reused. Work is not synced, so a power cut may tear some."""
    files = [file for file in path.rglob("*") if file.is_file()]
    torn = [file for file in files if UNFINISHED.fullmatch(file.name) or not _is_whole(file)]
    for file in torn:
        file.unlink()
    return len(files) - len(torn)


def _is_whole(file: Path) -> bool:
    if file.suffix == ".npz":
        try:
            with ZipFile(file) as archive:
                return archive.testzip() is None
        except BadZipFile:
            return False
    if file.suffix == ".parquet":
        with file.open("rb") as stream:
            stream.seek(max(0, file.stat().st_size - 4))
            return stream.read() == b"PAR1"
    return True
