"""Store each cell's sums and active topics, and each group's log odds for the next update."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from topicdrift.evolution.activity.present_or_absent import decide_cells
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.store.files import write_arrays


def write_cells(
    cells: Mapping[str, np.ndarray], line: Timeline, group_odds: np.ndarray | None, directory: Path
) -> dict[str, Path]:
    """Write a step's `cells`. The latest period gets a part of its own, which reopening replaces.

    `line` has all periods so far, and `group_odds` (groups x topics) is from before the step.
    """
    keys, group = cells["key"], cells["group"]
    before = np.zeros((0, 0)) if group_odds is None else group_odds
    missing = max(0, group.max() + 1 - len(before))
    before = np.pad(widened(before, line.n_topics), ((0, missing), (0, 0)))
    active, known = decide_cells(cells, line, before)
    cells = {**cells, "active": active}

    paths = {part_names.GROUP_ODDS: directory / "group-odds.npz"}
    latest = keys == keys[-1]
    after = before.copy()
    for key, rows in ((keys[0], ~latest), (keys[-1], latest)):
        before = after.copy()
        if rows.any():
            newest_first = np.flatnonzero(rows)[::-1]
            seen, at = np.unique(group[newest_first], return_index=True)
            after[seen] = known[newest_first[at]]
            path = paths[f"{part_names.CELLS}{key}.npz"] = directory / f"sums-{key}.npz"
            write_arrays(path, **{name: values[rows] for name, values in cells.items()})
    write_arrays(paths[part_names.GROUP_ODDS], before=before, after=after)
    return paths
