"""A failure at any write step leaves the old model or the new one, and the next try works."""

import shutil
from itertools import count

import pytest

from tests.store.faults import KINDS, struck
from tests.store.models import contents, extended
from topicdrift.store.folder import commit, open_folder
from topicdrift.store.workspace import workspace

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
OLD = {"a": 1, "b": 2}


def first_fit(folder, source):
    with workspace(folder, "key") as work:
        commit(extended(None, work, a=3, c=4), folder, overwrite=True)


def update(folder, source):
    with workspace(folder, "key") as work:
        commit(extended(open_folder(folder), work, a=3, c=4), folder)


def copy_over(folder, source):
    commit(open_folder(source), folder, overwrite=True, keep_previous=False)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("write", "old", "new"),
    [
        (first_fit, None, {"a": 3, "c": 4}),
        (first_fit, OLD, {"a": 3, "c": 4}),
        (update, OLD, {"a": 3, "b": 2, "c": 4}),
        (copy_over, OLD, {"a": 1, "d": 5}),
    ],
)
def test_a_failure_at_each_step_leaves_one_whole_model(tmp_path, kind, write, old, new):
    source, original = tmp_path / "source", tmp_path / "original"
    commit(extended(a=1, d=5), source)
    commit(extended(commit(extended(a=0), original), **OLD), original)
    outcomes = []
    for step in count():
        folder = tmp_path / str(step)
        if old:
            shutil.copytree(original, folder)
        happened = struck(kind, step, lambda folder=folder: write(folder, source))
        exists = (folder / "manifest.json").exists()
        outcomes.append(contents(open_folder(folder)) if exists else None)

        write(folder, source)
        assert contents(open_folder(folder)) == new
        assert not list(folder.rglob("*.unfinished"))
        assert not (folder / ".topicdrift" / "work").exists()
        if not happened:
            break
    switch = outcomes.index(new)
    assert switch >= 8
    assert outcomes == [old] * switch + [new] * (len(outcomes) - switch)


def test_parts_are_synced_before_the_manifest_names_them(tmp_path, monkeypatch):
    synced = []

    def record(path):
        synced.append((path.parent.name if path.is_file() else path.name + "/", manifest.exists()))

    manifest = tmp_path / "model" / "manifest.json"
    monkeypatch.setattr("topicdrift.store.folder.sync", record)
    commit(extended(a=1, b=2), manifest.parent)
    before = [(name, False) for name in ("parts", "parts", "parts/", "model")]
    assert synced == [*before, ("model/", True)]
