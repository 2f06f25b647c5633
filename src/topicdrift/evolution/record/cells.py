"""Store each cell's sums and active topics."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from topicdrift.evolution.stored import part_names
from topicdrift.store.files import write_arrays


def write_cells(cells: Mapping[str, np.ndarray], directory: Path) -> dict[str, Path]:
    """Write a step's `cells`. The latest period gets its own part, which reopening replaces."""
    keys, paths = cells["key"], {}
    latest = keys == keys[-1]
    for key, rows in {keys[0]: ~latest, keys[-1]: latest}.items():
        path = paths[f"{part_names.CELLS}{key}.npz"] = directory / f"sums-{key}.npz"
        write_arrays(path, **{name: values[rows] for name, values in cells.items()})
    return paths
