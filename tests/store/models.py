"""Small snapshots to store, and a way to read them back whole."""

import numpy as np

from topicdrift.store.files import write_arrays
from topicdrift.store.scratch import Scratch
from topicdrift.store.snapshot import Snapshot


def extended(base=None, directory=None, **values):
    """Add one part per keyword, holding its value."""
    scratch = None if directory else Scratch()
    paths = {f"data/{name}.npz": (directory or scratch.path) / f"{name}.npz" for name in values}
    for path, value in zip(paths.values(), values.values(), strict=True):
        write_arrays(path, value=np.full(100, value))
    return (base or Snapshot()).changed(meta={"latest": values}, add=paths, keep=scratch)


def contents(snapshot):
    """Read every part, which also checks it."""
    names = snapshot.names()
    return {name[5:-4]: int(snapshot.arrays(name)["value"].mean()) for name in names}


def listing(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
