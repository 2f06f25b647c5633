"""Store the two sums of closed periods' counts that an update starts from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import read_matrix, write_matrix
from topicdrift.evolution.smooth.smoothing import fading
from topicdrift.evolution.smooth.word_prior import Past
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.static.kernels.chain import add_counts


def write_past(
    closed: Sequence[Path], line: Timeline, past: Past | None, directory: Path
) -> dict[str, Path]:
    """Add to `past` the counts in `closed`, which are of all periods of `line` but the latest."""
    faded, total = np.zeros((2, line.n_words[0], line.n_topics), np.float32)
    whole, kept = np.ones(line.n_topics), fading(line.forward[:-1])
    for position in reversed(range(len(closed))):
        own = read_matrix(closed[position]).T.tocsr()
        add_counts(faded, own, kept[1 + position])
        add_counts(total, own, whole)
    if past:
        add_counts(faded, past.faded.counts(), kept[0])
        add_counts(total, past.total.counts(), whole)
    paths = {}
    for name, table in {part_names.PAST_FADED: faded, part_names.PAST_TOTAL: total}.items():
        paths[name] = directory / Path(name).name
        write_matrix(paths[name], sparse.csr_matrix(table))
    return paths
