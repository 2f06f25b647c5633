"""Join the pieces that tell one story.

A graph of neighbours cuts a big story into many pieces, and so do the ends of blocks. Pieces are
compared by the terms that their passages share, and rare terms weigh little more than others: it is
"syria" that they have in common, not the name of one town. First those with like terms are joined,
if their times overlap or adjoin. The many sides of an epidemic or a war may still share little but
its name, so those are then joined for as long as that name is far commoner than usual.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.communities import communities
from topicdrift.evolution.matrices import column_sums, with_values
from topicdrift.evolution.stories import rows
from topicdrift.evolution.stories.neighbours import Nearness, nearest
from topicdrift.evolution.stories.terms import Terms
from topicdrift.evolution.tuning import STORIES

_MOST_ROUNDS = 6


@dataclass(frozen=True)
class Summary:
    """What is known of each piece."""

    holders: sparse.csr_matrix  # pieces x terms: the passages that hold each
    # pieces x 5: sums over its passages of 1, position, its square, block and relative length
    moments: np.ndarray

    def __len__(self) -> int:
        return len(self.moments)

    @property
    def middles(self) -> np.ndarray:
        return np.asarray(self.moments[:, 1] / self.moments[:, 0])

    def summed(self, labels: np.ndarray) -> "Summary":
        summing = rows.by_label(labels, labels.max() + 1)
        return Summary(summing @ self.holders, summing.astype(np.float64) @ self.moments)

    def vectors(self, weights: np.ndarray) -> sparse.csr_matrix:
        """Counting pairs of holders leaves out the terms of single passages."""
        holders = self.holders
        values = np.sqrt(holders.data * (holders.data - 1)) * weights[holders.indices]
        return rows.unit_rows(rows.largest(with_values(holders, values), STORIES.n_terms // 2))


def join(
    pieces: Summary, holding: sparse.csr_matrix, sizes: np.ndarray, terms: Terms, seed: int
) -> np.ndarray:
    """Return each piece's story.

    Time is cut into stretches with these `sizes`. `holding` counts their passages with each term.
    """
    rng, stories = np.random.default_rng(seed), np.arange(len(pieces))
    if len(pieces) < 2:
        return stories
    rarity = np.log((sizes.sum() + 1) / (column_sums(holding) + 0.5))
    weights = rarity**STORIES.join_rarity * terms.boost(STORIES.join_names)
    for _ in range(_MOST_ROUNDS):
        by_time = np.argsort(np.argsort(pieces.middles, kind="stable"))
        pieces, stories = pieces.summed(by_time), by_time[stories]
        labels = communities(_graph(pieces, pieces.vectors(weights)), STORIES.join, rng)
        pieces, stories = pieces.summed(labels), labels[stories]
        if len(pieces) == len(labels):
            break
    return np.asarray(_by_episode(pieces.vectors(weights), pieces.middles, holding, sizes)[stories])


def _graph(pieces: Summary, vectors: sparse.csr_matrix) -> sparse.csr_matrix:
    n_pieces, every = len(pieces), np.ones(len(pieces), bool)
    found = nearest(vectors, Nearness.timeless(n_pieces), np.arange(n_pieces), every)
    graph = rows.from_ranking(*found, n_pieces)
    one, other = rows.entry_rows(graph), graph.indices

    sizes = pieces.moments[:, 0]
    middle, squares, block = pieces.moments[:, 1:4].T / sizes
    spread = STORIES.spread * np.sqrt(np.maximum(squares - np.square(middle), 1))
    gap = np.maximum(np.abs(middle[one] - middle[other]) - spread[one] - spread[other], 0)
    # The more nearly two pieces have the same words, the longer the lull that may part them.
    likeness = np.maximum((1 - STORIES.same_words) / np.maximum(1 - graph.data, 1e-3), 1)
    adjoining = np.exp(-np.square(gap / (2 * likeness * np.minimum(spread[one], spread[other]))))
    # Small pieces agree by chance, and those of one block have had their chance to be one.
    doubt = np.where(block[one] == block[other], STORIES.doubt, 1)
    smaller = np.minimum(sizes[one], sizes[other])
    graph.data *= (adjoining * smaller / (smaller + doubt)).astype(np.float32)
    graph = rows.largest(graph, STORIES.neighbours // 2)
    return graph.maximum(graph.T).tocsr()


def _by_episode(
    vectors: sparse.csr_matrix, middles: np.ndarray, holding: sparse.csr_matrix, sizes: np.ndarray
) -> np.ndarray:
    """Give one number to the pieces that are mostly about one term, in one episode of it.

    An episode is a run of stretches in which the term is commoner than in the median one. Only the
    pieces at its heights are joined.
    """
    main, filled = vectors.data >= STORIES.main_term, np.flatnonzero(sizes)
    piece = rows.entry_rows(vectors)[main]
    terms, term = np.unique(vectors.indices[main], return_inverse=True)
    counts, volume = holding[filled][:, terms].toarray(), sizes[filled, None]
    lift = counts / (np.median(counts / volume, axis=0) * volume + 0.5)
    at = np.searchsorted(np.cumsum(volume), middles, side="right")[piece]
    episode = term * (len(filled) + 1) + np.cumsum(lift <= STORIES.fold, axis=0)[at, term]
    joined = (
        pl.DataFrame({"piece": piece, "episode": episode})
        .filter(lift[at, term] >= STORIES.episode)
        .with_columns(size=pl.len().over("episode"))
        .filter(pl.col("size") >= STORIES.least_fragments)
        .sort("size", "episode", descending=True)
        .unique("piece", keep="first")
        .select("piece", lowest=pl.min("piece").over("episode"))
    )
    labels = np.arange(len(middles))
    labels[joined["piece"].to_numpy()] = joined["lowest"].to_numpy()
    return np.unique(labels, return_inverse=True)[1]
