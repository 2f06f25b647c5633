"""Open a model of any released format as one of the current format.

No other module knows about formats. A migration returns a snapshot and leaves the model's folder as
it is; the parts that it rewrites live in a temporary directory until the model is next saved.
Quick to import, as `show` opens every model through it.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.metadata import KIND
from topicdrift.store.files import write_arrays
from topicdrift.store.folder import open_folder
from topicdrift.store.manifest import FORMAT
from topicdrift.store.scratch import Scratch
from topicdrift.store.snapshot import Snapshot

_EVIDENCE_COUNTS = ("hits", "traces", "mentions", "echoes")


def open_snapshot(folder: str | Path) -> Snapshot:
    """Open the model or the estimator in `folder`."""
    snapshot = open_folder(folder)
    if snapshot.format == FORMAT:
        return snapshot
    if snapshot.meta.get("kind") != KIND:
        return replace(snapshot, meta={"matrices": []} | snapshot.meta, format=FORMAT)
    # Format 2 carried along whatever it inherited, so its number does not show that a model was
    # begun in format 1. The lack of an edition of the word rules does.
    if "word_rules" not in snapshot.meta["corpus"]:
        snapshot = _from_format_1(snapshot)
    return replace(_from_format_2(snapshot), format=FORMAT)


def _from_format_1(snapshot: Snapshot) -> Snapshot:
    """Record how format 1 read text, and blank its evidence, which it counted in another way."""
    corpus = snapshot.meta["corpus"]
    reading = corpus["reading"] | {"keep_boilerplate": True}
    corpus = corpus | {"reading": reading, "word_rules": 1, "libraries": {}}

    rewritten = {}
    for name in (part_names.TIMELINE, *snapshot.names(part_names.CELLS)):
        arrays = snapshot.arrays(name)
        if "mentions" in arrays:  # An update in format 2 wrote this part.
            continue
        active = arrays["active"]
        if name == part_names.TIMELINE:
            del arrays["odds"]
            arrays |= dict.fromkeys((*_EVIDENCE_COUNTS, "exposure"), np.zeros(active.shape))
        else:
            arrays |= dict.fromkeys(_EVIDENCE_COUNTS, np.zeros(active.shape, np.int32))
            arrays |= {"exposure": np.zeros(len(active)), "judged": np.asarray(active.any(axis=1))}
        rewritten[name] = arrays
    meta = {"corpus": corpus, "retired_method": True}
    return _with_arrays(snapshot, rewritten).changed(meta=meta, drop=["topics/group-odds.npz"])


def _from_format_2(snapshot: Snapshot) -> Snapshot:
    """Record that every document counts for its mixture, and whether there are profiles."""
    from topicdrift.evolution.stored.cell_sums import joined_cells, period_evidence

    cells = {name: snapshot.arrays(name) for name in snapshot.names(part_names.CELLS)}
    line = snapshot.arrays(part_names.TIMELINE)
    for arrays in cells.values():
        arrays |= {"weights": 1.0 * arrays["documents"], "unassigned": 0.0 * arrays["documents"]}
        arrays |= {"adjusted": arrays["sums"], "echoes": arrays["echoes"].astype(np.float32)}
        del arrays["traces"]
    summed = period_evidence(joined_cells(cells.values(), line["active"].shape[1]), line["keys"])
    for name in ("adjusted", "squares", "weights"):
        line[name] = getattr(summed, name) * (line["exposure"] > 0)
    del line["traces"]
    meta = {"has_profiles": part_names.PROFILES in snapshot}
    return _with_arrays(snapshot, cells | {part_names.TIMELINE: line}).changed(meta=meta)


def _with_arrays(snapshot: Snapshot, parts: dict[str, dict[str, np.ndarray]]) -> Snapshot:
    scratch = Scratch()
    for name, arrays in parts.items():
        write_arrays(scratch.path / name, **arrays)
    return snapshot.changed(add={name: scratch.path / name for name in parts}, keep=scratch)
