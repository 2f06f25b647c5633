"""Words and links together: a document's block explains both what it says and what it cites.

Where linked documents are more alike than their blocks explain, `word_diffusion` goes on from
this model's fit.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp, softmax
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicdrift.graph.blocks.estimator import BlockResults
from topicdrift.graph.blocks.link_rates import LinkRates
from topicdrift.graph.blocks.word_diffusion import link_scores, refined
from topicdrift.graph.partitions.fitting import CORRECTED_FORMS, best_partition, check_blocks
from topicdrift.graph.partitions.spectral import cluster_rows, one_thread
from topicdrift.graph.readers.documents import read_linked
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.compile import kernel
from topicdrift.runtime.progress import notice
from topicdrift.runtime.seeds import generator, root_seed

# A document's words are not independent, so their likelihood is tempered against the links'.
_WORD_WEIGHT = 0.4
_BETA = 0.2
_N_STEPS = 20


class LinkedDocuments(BlockResults):
    """Blocks of documents that share words and links, such as papers with citations.

    Parameters
    ----------
    n_blocks : int, optional
        The number of blocks. By default, that of the best degree-corrected `BlockModel`.
    random_state : int, default 0
        The seed of the starts.
    n_jobs : int, default -1
        Threads to use; -1 is every core. The result does not depend on it.

    Attributes
    ----------
    memberships_ : array of shape (nodes, blocks)
        The probability of each block. Words place a document that has no links.
    components_ : array of shape (blocks, words)
        Each block's distribution over `vocabulary_`.
    vocabulary_ : list of str
        The words.
    nodes_ : list
        The nodes' names.
    labels_ : array of shape (nodes,)
        The block of each node's largest membership; -1 for a node with neither words nor links.
    densities_ : array of shape (blocks, blocks)
        Edges per pair of nodes under `labels_`, from the row's block to the column's.
    n_blocks_ : int
        The number of blocks.

    Notes
    -----
    A mixture of multinomials is joined to the degree-corrected block model. Mean-field EM sets
    document i's memberships q from its damped word counts c and its links A:

        log q_ik = log π_k + 0.4 Σ_w c_iw log φ_kw + Σ_j A_ij log Σ_l q_jl B_lk + constant

    It runs from several starts, and the fits that explain the data best are averaged.

    References
    ----------
    - Nigam, McCallum, Thrun and Mitchell (2000). Text classification from labeled and unlabeled
      documents using EM. Machine Learning 39.
    - Karrer and Newman (2011). Stochastic blockmodels and community structure in networks. Physical
      Review E 83.

    Examples
    --------
    The methods' examples go on from this one.

    >>> import networkx as nx
    >>> from topicdrift.graph import LinkedDocuments
    >>> graph = nx.barbell_graph(10, 0)  # two cliques of ten, joined by an edge
    >>> texts = ["tax budget deficit"] * 10 + ["wheat farm soil"] * 10
    >>> model = LinkedDocuments().fit(graph, texts)
    >>> model.components_.shape
    (2, 6)
    """

    def __init__(
        self,
        n_blocks: int | None = None,
        *,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_blocks = n_blocks
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        graph: Any,
        words: Any,
        *,
        text: str | list[str] | None = None,
        id: Any = None,
        language: str = "en",
        directed: bool | None = None,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | None = None,
        time: Any = None,
        header: bool | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Find the blocks of a graph whose nodes are documents.

        Parameters
        ----------
        graph : matrix, networkx graph, data frame, list of tuples or path
            An adjacency matrix, or the edges.
        words : count matrix, list of texts, data frame or path
            The documents.
        text : str or list of str, optional
            The column of text in `words`, or several to join.
        id : str or array-like, optional
            A column, or one value per document, that names its node. Without it, documents are in
            the order of the nodes.
        language : str, default "en"
            As in `TopicEvolution`.
        directed, source, target, weight, time, header, encoding : optional
            How to read the graph, as in `BlockModel.fit`.

        Returns
        -------
        LinkedDocuments
            This model, fitted.

        Examples
        --------
        >>> model.fit(graph, [*texts, "farm soil"], id=list(range(21))).memberships_.shape
        (21, 2)
        """
        options = Options(directed, source, target, weight, time, header, encoding)
        network, counts, vocabulary = read_linked(graph, words, text, id, language, options)
        placed = np.flatnonzero(network.degrees + np.diff(counts.indptr))
        n_blocks = check_blocks(self.n_blocks, len(network.nodes), len(placed))
        rng = generator(root_seed(self.random_state), "blocks")
        for message in network.notices():
            notice(message)
        asked = n_blocks and min(n_blocks, len(network.linked))
        by_links = best_partition(network, asked, CORRECTED_FORMS, rng, self.n_jobs)
        n_blocks = n_blocks or by_links.n_blocks
        edges = network.observations(by_links.links.dispersion)[placed][:, placed]
        damped = sparse.csr_array(counts[placed], dtype=float).sqrt()
        first = rng.integers(n_blocks, size=len(network.nodes))
        first[network.linked] = by_links.labels
        with one_thread():
            starts = [first[placed], *_smoothed_starts(edges, damped, n_blocks, rng)]
            fits = [_mean_field_em(edges, damped, start, n_blocks) for start in starts]
            shares = refined(edges, damped, _consensus(fits), rng)
        order = self._share(network, placed, shares)
        self._link_rates = LinkRates.of_mixtures(network, self.memberships_)
        topics = (counts[placed].T @ shares).T[order] + _BETA
        self.components_ = topics / topics.sum(axis=1, keepdims=True)
        self.vocabulary_ = vocabulary
        return self


def _consensus(fits: list[tuple[np.ndarray, float]]) -> np.ndarray:
    """Average those of the better half of the fits that, once aligned, agree with the best."""
    ranked = [shares for shares, _ in sorted(fits, key=lambda fit: -fit[1])]
    best, *others = ranked[: (len(fits) + 1) // 2]
    aligned = (other[:, linear_sum_assignment(-best.T @ other)[1]] for other in others)
    alike = [other for other in aligned if (other.argmax(1) == best.argmax(1)).mean() > 0.7]
    return np.mean([best, *alike], axis=0)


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


def _mean_field_em(
    edges: sparse.csr_array, counts: sparse.csr_array, labels: np.ndarray, n_blocks: int
) -> tuple[np.ndarray, float]:
    """Return the memberships, and how well they explain the data."""
    shares = 0.9 * np.eye(n_blocks)[labels] + 0.1 / n_blocks
    layout = counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data
    for _ in range(_N_STEPS):
        by_words = np.zeros_like(shares)
        word_scores(*layout, shares, counts.T @ shares + _BETA, by_words)
        by_links = link_scores(edges, shares)
        scores = _WORD_WEIGHT * by_words + by_links + np.log(shares.mean(axis=0))
        # Damping: with full parallel updates, two linked documents would oscillate.
        shares = (shares + softmax(scores, axis=1)) / 2
    # Both ends count a link, so each is credited with half.
    return softmax(scores, axis=1), float(logsumexp(scores - by_links / 2, axis=1).sum())


@kernel
def word_scores(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
    word_blocks: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add each document's leave-one-out log likelihood in each block."""
    totals, logs = word_blocks.sum(axis=0), np.log(word_blocks)
    for document in range(len(shares)):
        length = counts[starts[document] : starts[document + 1]].sum()
        for entry in range(starts[document], starts[document + 1]):
            word, count = words[entry], counts[entry]
            for k in range(len(totals)):
                left_out = count * shares[document, k] / word_blocks[word, k]
                # Most shares are too small for the logarithm to be worth its time.
                scores[document, k] += count * (
                    logs[word, k] + (np.log1p(-left_out) if left_out > 1e-3 else -left_out)
                )
        for k in range(len(totals)):
            scores[document, k] -= length * np.log(totals[k] - length * shares[document, k])
