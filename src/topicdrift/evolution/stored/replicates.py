"""Keep each run's version of the topics, as `replicate_topics` gives them, for later updates."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import grown, read_matrix, write_matrix
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted


def write_replicates(replicates: Sequence[sparse.csr_matrix], directory: Path) -> Path:
    """Write them one beneath the other."""
    write_matrix(path := directory / "replicates.npz", sparse.vstack(replicates, format="csr"))
    return path


def read_replicates(path: Path) -> list[sparse.csr_matrix]:
    """Read what `write_replicates` wrote."""
    table = read_matrix(path)
    n_rows, n_topics = table.shape
    return [table[first : first + n_topics] for first in range(0, n_rows, n_topics)]


def with_known_replicates(
    found: Sequence[sparse.csr_matrix], n_topics: int, earlier: Fitted | None
) -> list[sparse.csr_matrix]:
    """Give known topics their stored versions, as an update's runs see only recent documents.

    Where a run has no version of a topic, the topic stands for itself.
    """
    n_known, stored = earlier.n_topics if earlier else 0, []
    if earlier and part_names.REPLICATES in earlier.snapshot:
        runs = read_replicates(earlier.snapshot.path(part_names.REPLICATES))
        stored = [grown(run, (n_topics, n_topics)) for run in runs]
    is_known = sparse.diags(1.0 * (np.arange(n_topics) < n_known))
    same = sparse.identity(n_topics, format="csr")
    pairs = zip_longest(stored, found, fillvalue=same)
    return [(old @ is_known + new @ (same - is_known)).tocsr() for old, new in pairs] or [same]
