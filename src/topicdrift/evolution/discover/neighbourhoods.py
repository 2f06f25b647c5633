"""Find rough topics among the passages' vectors, as communities of their nearest-neighbour graph.

Modularity sets the number of topics. It looks at which passages are near, and not at how near, so
it serves any encoder. Its resolution grows with the corpus, which can then bear finer topics.

References
----------
- Reichardt and Bornholdt (2006). Statistical mechanics of community detection. Physical Review E
  74.
- Levine et al. (2015). Data-driven phenotypic dissection of AML reveals progenitor-like cells that
  correlate with prognosis. Cell 162.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from topicdrift.corpus.stored.shard import centred, unit
from topicdrift.evolution.communities import communities
from topicdrift.evolution.discover.k_means import k_means
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.tuning import VECTORS

_ROWS_AT_ONCE = 512
_FAR = 4  # more than any two distances differ by


def neighbourhoods(
    vectors: np.ndarray,
    wording: sparse.csr_matrix,
    document: np.ndarray,
    n_topics: int | None,
    size: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return each passage's topic. `wording` has the passages as unit TF-IDF vectors.

    `size` is the corpus's, measured as `VECTORS.small` is.
    """
    fineness = float(np.clip((size / VECTORS.small) ** VECTORS.fineness, 1, VECTORS.most_fineness))
    points = centred(vectors)
    n_nearest = max(int(VECTORS.neighbours * len(points) / fineness), VECTORS.least_neighbours)
    graph = _graph(points, wording, document, min(n_nearest, len(points) - 1))
    degrees = np.asarray(graph.sum(axis=1), np.float64).ravel()
    resolution = VECTORS.resolution * fineness / max(degrees.sum(), 1)
    cluster = communities(graph, resolution, rng, degrees)
    if n_topics is None:
        # Modularity also cuts up an even cloud, by chance or by the language of its words.
        axes = unit(sum_rows(points, cluster, cluster.max() + 1))
        return np.asarray(connected_components(axes @ axes.T >= VECTORS.same)[1][cluster])
    rank = np.argsort(np.argsort(-np.bincount(cluster), kind="stable"))
    # Averaged with its neighbours, a point follows the shape of its community.
    smooth = sparse.csr_matrix(unit(graph @ unit(graph @ points) + points))
    held = np.zeros((points.shape[1], n_topics), np.float32)
    return k_means(smooth, rank[cluster] % n_topics, held, VECTORS.k_means_passes)


def _graph(
    points: np.ndarray, wording: sparse.csr_matrix, document: np.ndarray, n_nearest: int
) -> sparse.csr_matrix:
    """Join each passage to its nearest of other documents, by both its vector and its words."""
    n_points, by_word, nearest = len(points), wording.T.tocsr(), []
    for first in range(0, n_points, _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        distances = -points[rows] @ points.T - VECTORS.wording * (wording[rows] @ by_word).toarray()
        distances[document[rows, None] == document] += _FAR
        nearest.append(np.argpartition(distances, n_nearest, axis=1)[:, :n_nearest].ravel())
    columns, starts = np.concatenate(nearest), np.arange(n_points + 1) * n_nearest
    graph = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (n_points,) * 2)
    return sparse.csr_matrix(graph + graph.T)
