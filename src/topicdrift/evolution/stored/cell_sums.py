"""Sums over the documents of each cell (one group in one period), from which prevalence is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import widened
from topicdrift.evolution.stored.evidence import COUNTS, Evidence

# The weight of a document that belongs to no topic. It is not 0, so that a cell with no others
# still has shares, whose intervals are then 0 to 1.
UNCOUNTED = 1e-9
# The arrays of a cell that follow from its documents' mixtures and shares.
MEASURES = ("documents", "weights", "unassigned", "sums", "squares", "leading")


@dataclass(frozen=True)
class Cells:
    """One row per cell with documents; columns are topics."""

    period: np.ndarray  # its position
    group: np.ndarray
    documents: np.ndarray
    weights: np.ndarray  # how many of them count: a share is `sums` over this
    unassigned: np.ndarray  # the sum of the parts of their texts that belong to no topic
    sums: np.ndarray  # of the shares that the documents count for
    squares: np.ndarray  # of their squares
    leading: np.ndarray  # documents whose largest share is the topic's
    active: np.ndarray
    judged: np.ndarray  # per cell; False if all its documents came too late to decide `active`
    evidence: Evidence

    def rows_of(self, period: np.ndarray | int, group: np.ndarray) -> np.ndarray:
        """Return the rows of these cells, which must have documents."""
        return np.searchsorted(self._keys, period + 1j * group)

    @cached_property
    def _keys(self) -> np.ndarray:
        # Complex numbers sort by their real part first, as the cells do by their period.
        return np.asarray(self.period + 1j * self.group)


def joined_cells(
    pieces: Iterable[Mapping[str, np.ndarray]], n_topics: int
) -> dict[str, np.ndarray]:
    """Add up the rows that share a key and a group, and sort them by both."""
    listed = list(pieces)
    stacked = {
        name: np.concatenate(
            [
                widened(piece[name], n_topics) if piece[name].ndim == 2 else piece[name]
                for piece in listed
            ]
        )
        for name in listed[0]
    }
    key, group = stacked.pop("key"), stacked.pop("group")
    order = np.lexsort((group, key))
    changes = (np.diff(key[order]) != 0) | (np.diff(group[order]) != 0)
    firsts = np.flatnonzero(np.concatenate([[True], changes]))
    added = {name: values[order] for name, values in stacked.items()}
    if len(firsts) < len(order):
        added = {
            name: np.add.reduceat(values, firsts, dtype=values.dtype)
            for name, values in added.items()
        }
    return {"key": key[order][firsts], "group": group[order][firsts], **added}


def cell_evidence(cells: Mapping[str, np.ndarray]) -> Evidence:
    """Return the evidence among what `joined_cells` gives."""
    sizes = cells["weights"] * (cells["exposure"] > 0), cells["exposure"]
    by_topic = (np.broadcast_to(own[:, None], cells["hits"].shape) for own in sizes)
    return Evidence(*(cells[name] for name in COUNTS), *by_topic)


def period_evidence(cells: Mapping[str, np.ndarray], keys: np.ndarray) -> Evidence:
    """Add that up for the periods with these `keys`."""
    return cell_evidence(cells).summed(np.searchsorted(keys, cells["key"]), len(keys))


def leading_topics(shares: sparse.csr_matrix, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's largest topic `among` these ids, and its share, which may be 0."""
    dense = shares[:, among].toarray()
    return among[dense.argmax(axis=1)], dense.max(axis=1)
