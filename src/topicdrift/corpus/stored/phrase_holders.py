"""Read which documents hold which of the common phrases."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.catalog import Catalog


def phrase_holders(catalog: Catalog, pairs: np.ndarray) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Return rows x `pairs` of words, true where the row has the two side by side.

    Also, by batch and pair, whether it was looked for. It was not where it was too rare.
    """
    sought = np.zeros((catalog.record.n_batches, len(pairs)), bool)
    rows, columns = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for batch, stored in _stored(catalog):
        _, places, wanted = np.intersect1d(
            _codes(stored["pairs"]), _codes(pairs), return_indices=True
        )
        column = np.full(len(stored["pairs"]), -1, np.int32)
        column[places], sought[batch, wanted] = wanted, True
        entries = np.flatnonzero((found := column[stored["held"]]) >= 0)
        rows.append(stored["rows"][np.searchsorted(stored["starts"], entries, side="right") - 1])
        columns.append(found[entries])
    at = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_matrix((np.ones(len(at[0]), bool), at), (catalog.n_rows, len(pairs))), sought


def batch_of(name: str) -> int:
    """Return the batch that wrote the corpus's part with this name."""
    return int(name.split("/")[1])


def _stored(catalog: Catalog) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
    return ((batch_of(name), catalog.snapshot.arrays(name)) for name in catalog.parts("holders"))


def _codes(pairs: np.ndarray) -> np.ndarray:
    return np.asarray(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1])
