import copy
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.store.models import contents, extended
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.store.files import read_arrays, write_arrays, write_table
from topicdrift.store.folder import commit, open_folder
from topicdrift.store.scratch import Scratch
from topicdrift.store.snapshot import Snapshot

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text(), JSON, max_size=3), st.sets(st.text(max_size=20), max_size=3))
def test_any_metadata_and_part_names_come_back(meta, names):
    scratch = Scratch()
    files = {name: scratch.path / str(number) for number, name in enumerate(names)}
    for name, file in files.items():
        file.write_bytes(ascii(name).encode())
    commit(Snapshot().changed(meta=meta, add=files), scratch.path / "model")
    opened = open_folder(scratch.path / "model")
    assert opened.meta == meta
    assert opened.names() == sorted(names)
    assert all(opened.path(name).read_text() == ascii(name) for name in names)


def test_a_change_leaves_the_original_alone():
    first = extended(a=1, b=2)
    second = extended(first.changed(meta={"n": np.int32(3)}, drop=["data/b.npz"]), a=4)
    assert (contents(first), contents(second)) == ({"a": 1, "b": 2}, {"a": 4})
    assert "n" not in first.meta and type(second.meta["n"]) is int
    assert "data/b.npz" in first and "data/b.npz" not in second
    with pytest.raises(TopicdriftError, match=r"no part data/b\.npz"):
        second.path("data/b.npz")


def test_temporary_files_live_as_long_as_any_snapshot_of_them():
    snapshot = extended(a=1)
    path, pickled = snapshot.path("data/a.npz"), pickle.dumps(snapshot)
    later = copy.deepcopy(snapshot).changed(meta={"x": 1})
    del snapshot
    gc.collect()
    assert contents(later) == {"a": 1}
    del later
    gc.collect()
    assert not path.parent.exists()
    assert contents(pickle.loads(pickled)) == {"a": 1}


def test_a_table_is_read_from_a_path_that_looks_like_a_pattern(tmp_path):
    path = tmp_path / "year=2020 [draft]*" / "table.parquet"
    write_table(path, pl.DataFrame({"a": [1], "b": ["x"]}))
    snapshot = Snapshot().changed(add={"table.parquet": path})
    assert snapshot.table("table.parquet").rows() == [(1, "x")]
    assert snapshot.table("table.parquet", ["b"]).rows() == [("x",)]


def test_racing_writers_leave_one_whole_file(tmp_path):
    def write_and_read(value):
        write_arrays(tmp_path / "x.npz", path=np.full(50_000, value))
        return np.ptp(read_arrays(tmp_path / "x.npz")["path"])

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(write_and_read, range(40)))
    assert [path.name for path in tmp_path.iterdir()] == ["x.npz"]


def test_objects_are_not_pickled_into_a_part(tmp_path):
    with pytest.raises(ValueError, match="pickle"):
        write_arrays(tmp_path / "x.npz", x=np.array([{}]))
    assert not list(tmp_path.iterdir())
