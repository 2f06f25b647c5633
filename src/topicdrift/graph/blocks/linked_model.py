"""Words and links together: a document's block explains both what it says and what it cites.

The model joins a mixture of multinomials to the degree-corrected block model. It is fitted by
mean-field EM from several starts, and those that explain the data best are averaged.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp, softmax
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicdrift.graph.blocks.estimator import Placement
from topicdrift.graph.blocks.period_blocks import observations
from topicdrift.graph.partitions.fitting import CORRECTED_FORMS, best_partition, check_blocks
from topicdrift.graph.partitions.spectral import cluster_rows, one_thread
from topicdrift.graph.readers.documents import read_linked
from topicdrift.runtime.compile import kernel
from topicdrift.runtime.progress import notice
from topicdrift.runtime.seeds import generator, root_seed

# A document's words repeat one another's evidence, so each counts for less than a link.
_WORD_WEIGHT = 0.4
_BETA = 0.2
_N_STEPS = 20


class LinkedDocuments(Placement, BaseEstimator):
    """Blocks of documents that share words and links, such as papers with citations.

    Parameters
    ----------
    n_blocks : int, optional
        The number of blocks. By default, that of the best degree-corrected `BlockModel`.
    random_state : int

    Attributes
    ----------
    memberships_ : array of shape (nodes, blocks)
        The probability of each block. Words place a document that has no links.
    components_ : array of shape (blocks, words)
        Each block's distribution over `vocabulary_`.
    labels_, nodes_, densities_, n_blocks_
        As in `BlockModel`. Only a node with neither words nor links is labelled -1.
    """

    def __init__(self, n_blocks: int | None = None, *, random_state: Any = 0) -> None:
        self.n_blocks = n_blocks
        self.random_state = random_state

    def fit(
        self,
        graph: Any,
        words: Any,
        *,
        text: str | list[str] | None = None,
        id: Any = None,
        language: str = "en",
        **options: Any,
    ) -> Self:
        """Fit `graph` with `words`: a count matrix, texts, or a table or file with `text`.

        `id` is a column, or one value per document, that names its node. Without it, documents
        are in the order of the nodes. The other options are those of `BlockModel.fit`.
        """
        network, counts, vocabulary = read_linked(graph, words, text, id, language, options)
        placed = np.flatnonzero(network.degrees + np.diff(counts.indptr))
        n_blocks = check_blocks(self.n_blocks, len(network.nodes), len(placed))
        rng = generator(root_seed(self.random_state), "blocks")
        for remark in network.remarks():
            notice(remark)
        asked = n_blocks and min(n_blocks, len(network.linked))
        by_links = best_partition(network, asked, CORRECTED_FORMS, rng)
        n_blocks = n_blocks or by_links.n_blocks
        edges = observations(network, by_links.links.dispersion)[placed][:, placed]
        damped = sparse.csr_array(counts[placed], dtype=float).sqrt()
        first = rng.integers(n_blocks, size=len(network.nodes))
        first[network.linked] = by_links.labels
        with one_thread():
            starts = [first[placed], *_smoothed_starts(edges, damped, n_blocks, rng)]
            shares = _consensus([_climb(edges, damped, start, n_blocks) for start in starts])
        order = self._share(network, placed, shares)
        topics = (counts[placed].T @ shares).T[order] + _BETA
        self.components_ = topics / topics.sum(axis=1, keepdims=True)
        self.vocabulary_ = vocabulary
        return self


@dataclass(frozen=True)
class _Fit:
    shares: np.ndarray
    score: float


def _consensus(fits: list[_Fit]) -> np.ndarray:
    """Average the better half of the fits, if they are variants of the best and not its rivals."""
    ranked = [fit.shares for fit in sorted(fits, key=lambda fit: -fit.score)]
    best, *others = ranked[: (len(fits) + 1) // 2]
    aligned = (other[:, linear_sum_assignment(-best.T @ other)[1]] for other in others)
    alike = [other for other in aligned if (other.argmax(1) == best.argmax(1)).mean() > 0.7]
    return np.asarray(np.mean([best, *alike], axis=0))


def _smoothed_starts(
    edges: sparse.csr_array, counts: sparse.csr_array, n_blocks: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Cluster the documents' TF-IDF directions, averaged over ever wider neighbourhoods."""
    weighted = TfidfTransformer().fit_transform(counts)
    n_directions = min(4 * n_blocks + 4, *counts.shape)
    vectors, values, _ = randomized_svd(weighted, n_directions, random_state=rng.integers(2**31))
    points, with_self = vectors * values, edges + sparse.eye_array(edges.shape[0])
    scale = 1 / np.sqrt(with_self.sum(axis=1))[:, None]
    for hops in range(9):
        for width in (2 * n_blocks + 2, n_directions) if hops in (0, 2, 4, 8) else ():
            directions = normalize(points[:, :width])
            yield cluster_rows(directions - directions.mean(axis=0), n_blocks, rng)
        points = scale * (with_self @ (scale * points))


def _climb(
    edges: sparse.csr_array, counts: sparse.csr_array, labels: np.ndarray, n_blocks: int
) -> _Fit:
    shares = 0.9 * np.eye(n_blocks)[labels] + 0.1 / n_blocks
    layout = counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data
    for _ in range(_N_STEPS):
        by_words = np.zeros_like(shares)
        word_scores(*layout, shares, counts.T @ shares + _BETA, by_words)
        cells = shares.T @ (edges @ shares) + 0.5
        affinities = cells * cells.sum() / np.outer(cells.sum(axis=1), cells.sum(axis=0))
        by_links = edges @ np.log(shares @ affinities)
        scores = _WORD_WEIGHT * by_words + by_links + np.log(shares.mean(axis=0))
        # Half steps, or two linked documents would swap blocks for ever.
        shares = (shares + softmax(scores, axis=1)) / 2
    # Both ends count a link, so each is credited with half.
    return _Fit(softmax(scores, axis=1), float(logsumexp(scores - by_links / 2, axis=1).sum()))


@kernel
def word_scores(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
    word_blocks: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add each document's log likelihood in each block, as the other documents define it."""
    totals, logs = word_blocks.sum(axis=0), np.log(word_blocks)
    for document in range(len(shares)):
        length = counts[starts[document] : starts[document + 1]].sum()
        for entry in range(starts[document], starts[document + 1]):
            word, count = words[entry], counts[entry]
            for k in range(len(totals)):
                own = count * shares[document, k] / word_blocks[word, k]
                # Most shares are too small for the logarithm to be worth its time.
                scores[document, k] += count * (
                    logs[word, k] + (np.log1p(-own) if own > 1e-3 else -own)
                )
        for k in range(len(totals)):
            scores[document, k] -= length * np.log(totals[k] - length * shares[document, k])
