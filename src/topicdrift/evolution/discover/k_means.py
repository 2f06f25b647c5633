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

from topicdrift.evolution.matrices import Csr, kernel_arrays, sum_rows
from topicdrift.runtime.compile import kernel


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
    sums = np.ascontiguousarray(held + sum_rows(points, cluster, n_clusters).T.toarray(), "f4")
    squares = np.einsum("ij,ij->j", sums, sums, dtype=np.float64)
    barred = np.zeros((0, n_clusters), bool) if barred is None else barred
    entries, products = kernel_arrays(points), np.zeros(n_clusters, np.float32)
    for _ in range(n_passes):
        if not _move(entries, cluster, sums, squares, barred, products):
            break
    return cluster


@kernel
def _move(
    points: Csr,
    cluster: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,  # of the sums' lengths
    barred: np.ndarray,  # without rows if nothing is
    products: np.ndarray,  # scratch
) -> int:
    """Pass once over the points, and return how many moved."""
    starts, columns, values = points
    n_moved = 0
    for point in range(len(cluster)):
        square, old = 0.0, cluster[point]
        for k in range(len(products)):
            products[k] = 0
        for at in range(starts[point], starts[point + 1]):
            value, row = values[at], sums[columns[at]]
            square += value * value
            for k in range(len(products)):
                products[k] += value * row[k]
        products[old] -= square
        squares[old] = max(squares[old] - 2 * products[old] - square, 0)
        new, most = old, -np.inf
        for k in range(len(products)):
            gain = np.sqrt(max(squares[k] + 2 * products[k] + square, 0)) - np.sqrt(squares[k])
            if gain > most and not (len(barred) and barred[point, k]):
                new, most = k, gain
        squares[new] = max(squares[new] + 2 * products[new] + square, 0)
        if new != old:
            cluster[point], n_moved = new, n_moved + 1
            for at in range(starts[point], starts[point + 1]):
                sums[columns[at], old] -= values[at]
                sums[columns[at], new] += values[at]
    return n_moved
