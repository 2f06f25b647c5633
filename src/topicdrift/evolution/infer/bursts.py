"""Compare the repeats of words in a passage with those that independent draws would give.

A word that is expected λ < 1 times, and occurs, occurs again with a probability of about λ / 2.

References
----------
Church and Gale (1995). Poisson mixtures. Natural Language Engineering 1.
"""

import numpy as np
from scipy import sparse

from topicdrift.evolution.infer.inferencer import Inferencer
from topicdrift.evolution.matrices import kernel_arrays, widened
from topicdrift.evolution.tuning import SHARES
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.dense import padded
from topicdrift.static.kernels.lanes import LANES, pointer, shifted
from topicdrift.static.kernels.table_rows import row_products


def burstiness(
    counts: sparse.csr_matrix,
    found: np.ndarray,
    inferencer: Inferencer,
    *bands: tuple[float, float],
) -> list[float]:
    """Return how many times more often words are repeated than is expected, for each band of λ.

    `found` has the passages' counts by topic, with the background.
    """
    lengths = np.asarray(counts.sum(axis=1), np.float32)
    tokens = found * (lengths / found.sum(axis=1, keepdims=True))
    expected = expected_by_entry(counts, tokens, inferencer.probabilities)
    ratios = []
    for low, high in bands:
        inside = (low <= expected) & (expected < high)
        seen = np.count_nonzero(counts.data[inside] > 1)
        usual = expected[inside].sum(dtype=np.float64) / 2
        # A small sample shows little, and is taken to have no bursts.
        ratios.append(float((seen + SHARES.prior_repeats) / (usual + SHARES.prior_repeats)))
    return ratios


def expected_by_entry(
    counts: sparse.csr_matrix, tokens: np.ndarray, table: np.ndarray
) -> np.ndarray:
    """Return each entry's expected count. `tokens` is passages x topics, `table` words x topics."""
    width = padded(table.shape[1])
    tokens, table = (
        np.ascontiguousarray(values if values.shape[1] == width else widened(values, width), "f4")
        for values in (tokens, table)
    )
    expected = np.empty(counts.nnz + LANES, np.float32)
    _expected(*kernel_arrays(counts)[:2], tokens, table, expected)
    return expected[: counts.nnz]


@kernel
def _expected(
    starts: np.ndarray, words: np.ndarray, tokens: np.ndarray, table: np.ndarray, out: np.ndarray
) -> None:
    width = table.shape[1]
    for passage in range(len(tokens)):
        begin = starts[passage]
        rows = pointer(table), shifted(pointer(words), begin), starts[passage + 1] - begin, width
        row_products(rows, shifted(pointer(tokens), passage * width), shifted(pointer(out), begin))
