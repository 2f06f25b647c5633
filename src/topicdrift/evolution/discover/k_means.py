"""Spherical k-means by Hartigan's method, which moves one point at a time.

It raises Σ_k |S_k|, where S_k is the sum of cluster k's points. A point x is taken out of its
cluster, and joins the one for which |S_k + x| − |S_k| is greatest. Lloyd's method compares x with
a mean that includes it, and so in a small cluster of sparse points hardly ever moves it.

References
----------
- Dhillon, Guan and Kogan (2002). Iterative clustering of high dimensional text data augmented by
  local search. ICDM.
- Telgarsky and Vattani (2010). Hartigan's method: k-means clustering without Voronoi. AISTATS.
"""

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import Csr, cluster_sums, kernel_arrays
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.chain import flat_table
from topicdrift.static.kernels.lanes import LANES, pointer, shifted
from topicdrift.static.kernels.table_rows import row_sum


def k_means(
    points: sparse.csr_matrix,
    cluster: np.ndarray,
    held: np.ndarray,
    n_passes: int,
    barred: np.ndarray | None = None,
) -> np.ndarray:
    """Return each point's cluster, starting from `cluster`.

    `held`, dimensions x clusters, is added to the sums. `barred` is points x clusters.
    """
    cluster, n_clusters = cluster.astype(np.int64), held.shape[1]
    sums = flat_table(*held.shape)
    np.add(held, cluster_sums(points, cluster, n_clusters), out=sums[:, :n_clusters])
    squares = np.einsum("ij,ij->j", sums, sums, dtype=np.float64)[:n_clusters]
    barred = np.zeros((0, n_clusters), bool) if barred is None else barred
    entries, weights = kernel_arrays(points), np.zeros(np.diff(points.indptr).max() + LANES, "f4")
    scratch = weights, np.zeros(sums.shape[1], np.float32), np.sqrt(squares), np.zeros(n_clusters)
    for _ in range(n_passes):
        if not _move(entries, cluster, sums, squares, barred, scratch):
            break
    return cluster


@kernel
def _move(
    points: Csr,
    cluster: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,  # of the sums' lengths
    barred: np.ndarray,  # without rows if nothing is
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
) -> int:
    """Pass once over the points, and return how many moved."""
    (starts, columns, values), (weights, products, lengths, gains) = points, scratch
    n_moved = 0
    for point in range(len(cluster)):
        square, old, begin = 0.0, cluster[point], starts[point]
        for at in range(begin, starts[point + 1]):
            weights[at - begin] = value = values[at]
            square += value * value
        size = starts[point + 1] - begin
        rows = pointer(sums), shifted(pointer(columns), begin), size, sums.shape[1]
        row_sum(rows, pointer(weights), pointer(products))
        products[old] -= square
        squares[old] = max(squares[old] - 2 * products[old] - square, 0)
        lengths[old] = np.sqrt(squares[old])
        for k in range(len(gains)):
            gains[k] = np.sqrt(max(squares[k] + 2 * products[k] + square, 0)) - lengths[k]
        new, most = old, -np.inf
        for k in range(len(gains)):
            if gains[k] > most and not (len(barred) and barred[point, k]):
                new, most = k, gains[k]
        squares[new] = max(squares[new] + 2 * products[new] + square, 0)
        lengths[new] = np.sqrt(squares[new])
        if new != old:
            cluster[point], n_moved = new, n_moved + 1
            for at in range(starts[point], starts[point + 1]):
                sums[columns[at], old] -= values[at]
                sums[columns[at], new] += values[at]
    return n_moved
