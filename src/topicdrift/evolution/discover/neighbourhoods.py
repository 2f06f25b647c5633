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

from topicdrift.corpus.stored.shard import unit
from topicdrift.evolution.communities import communities
from topicdrift.evolution.discover.k_means import k_means
from topicdrift.evolution.matrices import with_values
from topicdrift.evolution.tuning import VECTORS

_ROWS_AT_ONCE = 512


def neighbourhoods(
    vectors: np.ndarray,
    wording: sparse.csr_matrix,
    document: np.ndarray,
    n_topics: int | None,
    n_words_topics: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return each passage's topic. `wording` has the passages as unit TF-IDF vectors."""
    points = unit(vectors)
    points = unit(points - points.mean(axis=0))
    variances, axes = np.linalg.eigh(points.T @ points)
    points = unit(
        points @ (axes * (variances / variances[-1].clip(1e-12)).clip(0) ** VECTORS.emphasis)
    )
    if VECTORS.coh:
        wording = _telling(wording, points)
    graph = _graph(points, wording, document)
    degrees = np.asarray(graph.sum(axis=1), np.float64).ravel()
    resolution = VECTORS.resolution * n_words_topics
    cluster = communities(graph, resolution / max(degrees.sum(), 1), rng, degrees + 1e-9)
    if n_topics is None and not VECTORS.km:
        return cluster
    n_topics = n_topics or cluster.max() + 1
    rank = np.argsort(np.argsort(-np.bincount(cluster), kind="stable"))
    # Averaged with its neighbours, a point follows the shape of its community.
    smooth = sparse.csr_matrix(unit(graph @ unit(graph @ points) + points))
    held = np.zeros((points.shape[1], n_topics), np.float32)
    return k_means(smooth, rank[cluster] % n_topics, held, VECTORS.k_means_passes)


def _telling(wording: sparse.csr_matrix, points: np.ndarray) -> sparse.csr_matrix:
    """Weigh each word by how alike the vectors of its passages are.

    A function word has no weight then, or it would join the passages of one language.
    """
    holders = with_values(wording, np.ones_like(wording.data)).T.tocsr()
    sizes, sums = np.diff(holders.indptr), holders @ points
    alike = (np.einsum("ij,ij->i", sums, sums) - sizes) / np.maximum(sizes * (sizes - 1.0), 1)
    weights = np.sqrt(alike.clip(0), dtype=np.float32)
    return with_values(wording, wording.data * weights[wording.indices])


def _graph(
    points: np.ndarray, wording: sparse.csr_matrix, document: np.ndarray
) -> sparse.csr_matrix:
    """Join each passage to its nearest of other documents, by both its vector and its words."""
    n_points, by_word = len(points), wording.T.tocsr()
    n_nearest = min(max(int(n_points * VECTORS.kk), VECTORS.least_neighbours), n_points - 1)
    nearest = []
    for first in range(0, n_points, _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        distances = -points[rows] @ points.T
        if VECTORS.wording:
            distances -= (VECTORS.coh or VECTORS.wording) * (wording[rows] @ by_word).toarray()
        distances[document[rows, None] == document] += 4
        nearest.append(np.argpartition(distances, n_nearest, axis=1)[:, :n_nearest].ravel())
    columns, starts = np.concatenate(nearest), np.arange(n_points + 1) * n_nearest
    graph = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (n_points,) * 2)
    return sparse.csr_matrix(graph + graph.T)
