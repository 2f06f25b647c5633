"""The temporary directory that holds the parts of a model which has no folder."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path


class Scratch:
    """A temporary directory, `path`, that lives as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="topicdrift-")).absolute()
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's files alone.
        shutil.rmtree(path, ignore_errors=True)
