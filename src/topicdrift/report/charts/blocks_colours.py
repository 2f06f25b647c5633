"""Colours for the blocks of a graph, the most unlike for those that are drawn side by side."""

from itertools import product

import numpy as np

# Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's.
_FIRST = "0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 332288 999933 882255 44aa99"
_CHANNELS = np.array([2, 4, 3])  # how plainly a step in red, in green and in blue shows
_LUMA = np.array([0.3, 0.59, 0.11])


def block_colours(centres: np.ndarray) -> list[str]:
    """One colour for each block, from its `centres` [drawings, blocks, 2]: NaN where it is not.

    No two blocks have the same colour until the palette, of over 400, is used up.
    """
    first = [tuple(bytes.fromhex(code)) for code in _FIRST.split()]
    grid = np.array(list(product(range(0, 256, 32), repeat=3)))
    # Grey is for nodes that have no block, and pale colours are lost on white.
    palette = np.vstack([first, grid[(np.ptp(grid, axis=1) > 60) & (grid @ _LUMA < 185)]])
    unlike = np.sqrt(np.square(palette[:, None] - palette) @ _CHANNELS)
    chosen = list(range(min(len(first), centres.shape[1])))
    for block in range(len(chosen), centres.shape[1]):
        gaps = np.linalg.norm(centres[:, :block] - centres[:, [block]], axis=2)
        nearest = np.nan_to_num(gaps, nan=2).min(axis=0)
        clash = (1 / ((unlike[:, chosen] + 1) * (nearest + 1e-3))).max(axis=1)
        unused = np.bincount(chosen, minlength=len(palette)) == 0
        chosen.append(int(np.lexsort((clash, ~unused))[0]))
    return [f"#{bytes(palette[at].tolist()).hex()}" for at in chosen]
